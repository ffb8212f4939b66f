//! Who an HTTP request comes from. Once any method is set up, a request must pass one.

pub mod api_keys;
mod jwks;
mod jwt;
mod proxy;

use std::path::PathBuf;

use anyhow::{Result, ensure};
use axum::http::{HeaderMap, header};

use crate::access::Identity;

#[derive(clap::Args)]
#[command(
    next_help_heading = "Authentication over HTTP; FILTERC_PROXY_SECRET also admits a proxy's headers"
)]
pub struct Options {
    /// Accept the keys that `filterc-server key` has put into this file
    #[arg(long, value_name = "FILE", requires = "listen")]
    api_keys: Option<PathBuf>,
    #[command(flatten)]
    jwt: jwt::Options,
}

pub struct Authenticator {
    api_keys: Option<PathBuf>,
    jwt: Option<jwt::Verifier>,
    proxy: Option<proxy::Proxy>,
    /// Who everyone is when no method is set up.
    default_user: Identity,
}

/// Why a request is turned away.
pub struct Denial {
    /// For the client.
    pub answer: &'static str,
    /// For the log.
    pub cause: String,
    /// What is wrong with the token, if there is one.
    pub error: Option<TokenError>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum TokenError {
    Invalid,
    InsufficientScope,
}

impl Denial {
    fn invalid_token(cause: String) -> Self {
        Self {
            answer: "the token is invalid or has expired",
            cause,
            error: Some(TokenError::Invalid),
        }
    }
}

impl From<&'static str> for Denial {
    fn from(answer: &'static str) -> Self {
        Self { answer, cause: answer.to_owned(), error: None }
    }
}

impl Authenticator {
    pub fn new(options: Options, default_user: Identity) -> Result<Self> {
        let this = Self {
            api_keys: options.api_keys,
            jwt: jwt::Verifier::new(options.jwt)?,
            proxy: proxy::Proxy::from_environment()?,
            default_user,
        };
        ensure!(
            this.default_user.is_anonymous() || !this.is_required(),
            "with authentication, each request has its own identity; leave out --user and --group"
        );
        for fault in this.key_faults()? {
            tracing::warn!(fault, "A line of the key file is passed over");
        }
        Ok(this)
    }

    /// The bad lines of the key file. It fails if the file cannot be read at all.
    pub fn key_faults(&self) -> Result<Vec<String>> {
        let file = self.api_keys.as_deref().map(api_keys::KeyFile::read).transpose()?;
        Ok(file.map(|file| file.faults).unwrap_or_default())
    }

    pub fn is_required(&self) -> bool {
        self.api_keys.is_some() || self.jwt.is_some() || self.proxy.is_some()
    }

    pub fn has_keys(&self) -> bool {
        self.api_keys.is_some()
    }

    pub fn issuer(&self) -> Option<jwt::Issuer<'_>> {
        self.jwt.as_ref()?.issuer()
    }

    /// Who someone from an earlier request is now, if they would still be let in. May block.
    pub fn identify_again(&self, who: Identity) -> Option<Identity> {
        match (&who.key, &self.api_keys) {
            (Some(key), Some(path)) => api_keys::identify_again(path, key),
            (Some(_), None) => None,
            (None, Some(_)) if self.jwt.is_none() && self.proxy.is_none() => None,
            (None, _) => Some(who),
        }
    }

    /// May block, to read keys.
    pub fn identify(&self, headers: &HeaderMap) -> Result<Identity, Denial> {
        if !self.is_required() {
            return Ok(self.default_user.clone());
        } else if let Some(proxy) = self.proxy.as_ref().filter(|_| proxy::is_claimed(headers)) {
            return Ok(proxy.identify(headers)?);
        }
        let token = bearer_token(headers).ok_or("credentials are required")?;
        let by_key = self.api_keys.as_ref().and_then(|path| api_keys::identify(path, token));
        match (by_key, &self.jwt) {
            (Some(who), _) => Ok(who),
            (None, Some(jwt)) => {
                let claims = jwt.claims(token).map_err(Denial::invalid_token)?;
                if let Some(scope) = jwt.missing_scope(&claims) {
                    return Err(Denial {
                        answer: "the token lacks a scope",
                        cause: format!("the token lacks the --oauth-scope {scope}"),
                        error: Some(TokenError::InsufficientScope),
                    });
                }
                jwt.identify(&claims).map_err(Denial::invalid_token)
            }
            (None, None) => Err(Denial::invalid_token("the token is no known API key".into())),
        }
    }
}

fn bearer_token(headers: &HeaderMap) -> Option<&str> {
    let (scheme, token) = headers.get(header::AUTHORIZATION)?.to_str().ok()?.split_once(' ')?;
    scheme.eq_ignore_ascii_case("bearer").then(|| token.trim())
}
