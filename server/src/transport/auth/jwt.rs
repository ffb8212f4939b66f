//! JSON Web Tokens, checked against an issuer's public keys.

use std::sync::Arc;

use anyhow::Result;
use jsonwebtoken::Validation;
use jsonwebtoken::errors::ErrorKind;
use serde_json::Value;

use super::jwks::Jwks;
use crate::access::Identity;

/// These steer the sign-in, and tokens need not repeat them.
const SIGN_IN_SCOPES: [&str; 5] = ["openid", "profile", "email", "offline_access", ".default"];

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
    /// The claim with the user's groups, or a path to it such as realm_access.roles
    #[arg(long, value_name = "NAME", default_value = "groups")]
    jwt_groups_claim: String,
    /// A scope that clients ask for when they sign in, and that a JWT must have; may be repeated
    #[arg(long, value_name = "SCOPE", requires = "jwks")]
    oauth_scope: Vec<String>,
}

/// Where clients sign in.
pub struct Issuer<'a> {
    pub url: &'a str,
    pub scopes: &'a [String],
}

pub struct Verifier {
    jwks: Arc<Jwks>,
    options: Options,
}

/// A name may hold dots itself, as Auth0's do.
fn claim<'a>(claims: &'a Value, name: &str) -> &'a Value {
    let nested = |(dot, _)| Some(claim(claims.get(&name[..dot])?, &name[dot + 1..]));
    claims.get(name).or_else(|| name.match_indices('.').find_map(nested)).unwrap_or(&Value::Null)
}

impl Verifier {
    pub fn new(mut options: Options) -> Result<Option<Self>> {
        let Some(address) = options.jwks.take() else { return Ok(None) };
        Ok(Some(Self { jwks: Jwks::load(address)?, options }))
    }

    pub fn issuer(&self) -> Option<Issuer<'_>> {
        Some(Issuer { url: self.options.jwt_issuer.as_ref()?, scopes: &self.options.oauth_scope })
    }

    /// Issuers write scopes as `scope` or `scp`, with spaces or as a list.
    pub fn missing_scope(&self, claims: &Value) -> Option<&String> {
        let lists = [&claims["scope"], &claims["scp"]];
        let lists =
            lists.map(|own| own.as_array().map_or(std::slice::from_ref(own), Vec::as_slice));
        let granted = lists.into_iter().flatten().filter_map(Value::as_str);
        let granted: Vec<_> = granted.flat_map(str::split_whitespace).collect();
        self.options.oauth_scope.iter().find(|scope| {
            // Entra is asked for `api://APP/NAME`, and writes `NAME`.
            let name = scope.rsplit_once('/').filter(|_| scope.contains("://"));
            let name = name.map_or(scope.as_str(), |(_, name)| name);
            let is_granted = granted.contains(&scope.as_str()) || granted.contains(&name);
            !is_granted && !SIGN_IN_SCOPES.contains(&name)
        })
    }

    /// The error is for the log.
    pub fn identify(&self, claims: &Value) -> Result<Identity, String> {
        let Options { jwt_user_claim, jwt_groups_claim, .. } = &self.options;
        let user = claim(claims, jwt_user_claim).as_str().filter(|user| !user.is_empty());
        let user = user.ok_or_else(|| {
            format!("the token has no text in {jwt_user_claim}, the --jwt-user-claim")
        })?;
        let groups = claim(claims, jwt_groups_claim);
        let has_overage =
            claims["_claim_names"].get(jwt_groups_claim).is_some() || claims["hasgroups"] == true;
        if groups.is_null() && has_overage {
            tracing::warn!(
                user,
                "The user has too many groups for a token (Entra's overage), and gets none; emit only the groups that are assigned to the application"
            );
        } else if groups.is_null() || groups.is_object() {
            tracing::info!(user, claim = jwt_groups_claim, "The token has no groups in this claim");
        }
        let groups = groups.as_array().map_or(std::slice::from_ref(groups), Vec::as_slice);
        Ok(Identity {
            user: Some(user.to_owned()),
            groups: groups.iter().filter_map(Value::as_str).map(str::to_owned).collect(),
            key: None,
        })
    }

    /// Those of a valid token. The error is for the log.
    pub fn claims(&self, token: &str) -> Result<Value, String> {
        let header = jsonwebtoken::decode_header(token).map_err(
            |_| "the token is no known API key, and no JWT of a supported algorithm; ES512 is none",
        )?;
        let mut validation = Validation::new(header.alg);
        validation.set_issuer(self.options.jwt_issuer.as_slice());
        validation.set_audience(self.options.jwt_audience.as_slice());
        validation.set_required_spec_claims(&["exp", "iss", "aud"]);
        validation.validate_nbf = true;
        validation.leeway = 5;

        // Only a token whose signature is right has its claims looked at, so these may be quoted.
        let wrong = |what, name| {
            let token = jsonwebtoken::dangerous::insecure_decode::<Value>(token);
            let own = token.map(|token| token.claims[name].to_string()).unwrap_or_default();
            format!("the token's {what} is {own:.200}, not the --jwt-{what}")
        };
        let mut cause = "the token's key is not in the JWKS";
        for key in self.jwks.keys_for(header.kid.as_ref()) {
            let error = match jsonwebtoken::decode::<Value>(token, &key, &validation) {
                Ok(token) => return Ok(token.claims),
                Err(error) => error.into_kind(),
            };
            return Err(match error {
                ErrorKind::ExpiredSignature => "the token has expired".into(),
                ErrorKind::ImmatureSignature => "the token is not valid yet".into(),
                ErrorKind::InvalidIssuer => wrong("issuer", "iss"),
                ErrorKind::InvalidAudience => wrong("audience", "aud"),
                ErrorKind::MissingRequiredClaim(name) => {
                    format!("the token lacks the claim {name}")
                }
                _ => {
                    cause = "the token's signature fits no key of the JWKS";
                    continue;
                }
            });
        }
        Err(cause.into())
    }
}
