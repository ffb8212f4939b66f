//! Headers that a proxy such as LibreChat sets, believed only beside a shared secret.

use anyhow::{Result, ensure};
use axum::http::{HeaderMap, HeaderValue};
use base64::prelude::{BASE64_STANDARD, Engine};

use crate::access::Identity;
use crate::crypto::digest;

const SECRET_VARIABLE: &str = "FILTERC_PROXY_SECRET";
const SECRET: &str = "x-filterc-secret";
const USER: &str = "x-filterc-user";
const GROUPS: &str = "x-filterc-groups";

pub struct Proxy {
    /// Hashes are compared, so the time that takes tells nothing about the secret.
    secret_sha256: String,
}

pub fn is_claimed(headers: &HeaderMap) -> bool {
    headers.contains_key(SECRET)
}

impl Proxy {
    pub fn from_environment() -> Result<Option<Self>> {
        let Some(secret) = std::env::var_os(SECRET_VARIABLE) else { return Ok(None) };
        ensure!(secret.len() >= 16, "{SECRET_VARIABLE} must have at least 16 characters");
        Ok(Some(Self { secret_sha256: digest(secret.as_encoded_bytes()) }))
    }

    pub fn identify(&self, headers: &HeaderMap) -> Result<Identity, &'static str> {
        let secret = headers.get(SECRET).map(|secret| digest(secret.as_bytes()));
        if secret.as_ref() != Some(&self.secret_sha256) {
            return Err("the proxy's secret is wrong");
        }
        // With two, one may be the client's own.
        let single = |name| match headers.get_all(name).iter().collect::<Vec<_>>()[..] {
            [] => Ok(String::new()),
            [value] => decoded(value).ok_or("a header of the proxy is unresolved or badly encoded"),
            _ => Err("a header of the proxy is given twice"),
        };
        let user =
            Some(single(USER)?).filter(|user| !user.is_empty()).ok_or("the proxy named no user")?;
        let groups = single(GROUPS)?;
        let groups = groups.split(',').map(str::trim).filter(|group| !group.is_empty());
        let groups = groups.map(str::to_owned).collect();
        Ok(Identity { user: Some(user), groups, key: None })
    }
}

/// LibreChat sends Latin-1, and anything beyond that as `b64:` and base64 of UTF-8. Other proxies
/// send UTF-8. A placeholder that was not filled in would make all users one.
fn decoded(value: &HeaderValue) -> Option<String> {
    let bytes = value.as_bytes();
    let latin_1 = |_| encoding_rs::mem::decode_latin1(bytes).into_owned();
    let text = match bytes.strip_prefix(b"b64:") {
        Some(encoded) => String::from_utf8(BASE64_STANDARD.decode(encoded).ok()?).ok()?,
        None => String::from_utf8(bytes.to_vec()).unwrap_or_else(latin_1),
    };
    (!text.contains("{{") && !text.contains("${")).then(|| text.trim().to_owned())
}
