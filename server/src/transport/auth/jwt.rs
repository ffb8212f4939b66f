//! JSON Web Tokens, checked against an issuer's public keys.

use std::path::Path;
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use jsonwebtoken::jwk::Jwk;
use jsonwebtoken::{AlgorithmFamily, DecodingKey, Validation};
use serde_json::Value;

use crate::access::Identity;
use crate::{decode, embedding, log};

/// Keys are fetched again after the first time, or after the second if a token has an unknown one.
const KEY_LIFETIME: Duration = Duration::from_secs(600);
const RETRY_AFTER: Duration = Duration::from_secs(10);

#[derive(clap::Args)]
#[group(id = "jwt")]
pub struct Options {
    /// Accept JWTs that are signed with one of these keys: an https URL or a file
    #[arg(long, value_name = "URL|FILE", requires_all = ["jwt_issuer", "jwt_audience", "listen"])]
    jwks: Option<String>,
    /// The `iss` that a JWT must have
    #[arg(long, value_name = "TEXT", requires = "jwks")]
    jwt_issuer: Option<String>,
    /// The `aud` that a JWT must have
    #[arg(long, value_name = "TEXT", requires = "jwks")]
    jwt_audience: Option<String>,
    /// The claim with the user's name
    #[arg(long, value_name = "NAME", default_value = "sub")]
    jwt_user_claim: String,
    /// The claim with the user's groups
    #[arg(long, value_name = "NAME", default_value = "groups")]
    jwt_groups_claim: String,
}

type Keys = Vec<(Option<String>, DecodingKey)>;

pub struct Verifier {
    jwks: String,
    options: Options,
    keys: Mutex<(Keys, Instant)>,
}

impl Verifier {
    pub fn new(mut options: Options) -> Result<Option<Self>> {
        let Some(jwks) = options.jwks.take() else { return Ok(None) };
        Ok(Some(Self { keys: Mutex::new((fetch(&jwks)?, Instant::now())), jwks, options }))
    }

    pub fn identify(&self, token: &str) -> Option<Identity> {
        let header = jsonwebtoken::decode_header(token).ok()?;
        let mut validation = Validation::new(header.alg);
        validation.set_issuer(self.options.jwt_issuer.as_slice());
        validation.set_audience(self.options.jwt_audience.as_slice());
        validation.set_required_spec_claims(&["exp", "iss", "aud"]);
        (validation.validate_nbf, validation.leeway) = (true, 5);

        let keys = self.keys_for(header.kid.as_ref());
        let claims = keys
            .iter()
            .find_map(|key| jsonwebtoken::decode::<Value>(token, key, &validation).ok())?
            .claims;
        let user = claims[&self.options.jwt_user_claim].as_str().filter(|user| !user.is_empty())?;
        let groups = &claims[&self.options.jwt_groups_claim];
        let groups = groups.as_array().map_or(std::slice::from_ref(groups), Vec::as_slice);
        Some(Identity {
            user: Some(user.to_owned()),
            groups: groups.iter().filter_map(Value::as_str).map(str::to_owned).collect(),
            key: None,
        })
    }

    fn keys_for(&self, wanted: Option<&String>) -> Vec<DecodingKey> {
        let fitting = |keys: &Keys| {
            keys.iter()
                .filter(|(id, _)| wanted.is_none() || id.as_ref() == wanted)
                .map(|(_, key)| key.clone())
                .collect::<Vec<_>>()
        };
        let mut cache = self.keys.lock().unwrap_or_else(PoisonError::into_inner);
        if cache.1.elapsed() > if fitting(&cache.0).is_empty() { RETRY_AFTER } else { KEY_LIFETIME }
        {
            // Keys that cannot be confirmed may have been revoked, so they are not kept.
            let keys =
                fetch(&self.jwks).inspect_err(|cause| log::error("No token can be checked", cause));
            *cache = (keys.unwrap_or_default(), Instant::now());
        }
        fitting(&cache.0)
    }
}

fn fetch(jwks: &str) -> Result<Keys> {
    let load = || {
        let text = match jwks.parse::<ureq::http::Uri>().ok().filter(|uri| uri.scheme().is_some()) {
            Some(uri) => {
                let is_local = matches!(uri.host(), Some("localhost" | "127.0.0.1" | "[::1]"));
                let mut response = embedding::http_client(Duration::from_secs(10))
                    .https_only(!is_local)
                    .build()
                    .new_agent()
                    .get(uri)
                    .call()?;
                ensure!(response.status().is_success(), "it answered {}", response.status());
                response.body_mut().read_to_string()?
            }
            None => decode::read_exactly(Path::new(jwks))?,
        };
        // A shared secret in a public list would let anyone sign.
        let key = |entry: &Value| {
            let jwk: Jwk =
                serde_json::from_value(entry.clone()).ok().filter(|_| entry["use"] != "enc")?;
            Some((
                jwk.common.key_id.clone(),
                DecodingKey::from_jwk(&jwk)
                    .ok()
                    .filter(|key| key.family() != AlgorithmFamily::Hmac)?,
            ))
        };
        let keys: Keys = serde_json::from_str::<Value>(&text)?["keys"]
            .as_array()
            .into_iter()
            .flatten()
            .filter_map(key)
            .collect();
        ensure!(!keys.is_empty(), "it has no public signing key");
        Ok(keys)
    };
    load().with_context(|| format!("cannot load the JWKS from {jwks}"))
}
