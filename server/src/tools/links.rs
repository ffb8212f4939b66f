//! Download links. A link names the user it was made for, so that their rights are checked again.

use base64::prelude::{BASE64_URL_SAFE_NO_PAD as BASE64, Engine};
use hmac::{Hmac, Mac};
use serde::{Deserialize, Serialize};
use sha2::Sha256;

use crate::access::Identity;

pub struct Links {
    base_url: String,
    key: Hmac<Sha256>,
    seconds: u32,
}

#[derive(Serialize, Deserialize)]
pub struct Claim {
    #[serde(rename = "c")]
    pub collection: String,
    #[serde(rename = "s")]
    pub source: String,
    #[serde(rename = "w")]
    pub who: Identity,
    #[serde(rename = "e")]
    expires: i64,
}

impl Links {
    pub fn new(base_url: &str, key: &[u8], seconds: u32) -> anyhow::Result<Self> {
        let base_url = base_url.trim_end_matches('/').to_owned();
        Ok(Self { base_url, key: Hmac::new_from_slice(key)?, seconds })
    }

    pub fn sign(&self, collection: &str, source: &str, who: &Identity) -> String {
        let expires = jiff::Timestamp::now().as_second() + i64::from(self.seconds);
        let who = who.clone();
        let claim = Claim { collection: collection.into(), source: source.into(), who, expires };
        let claim = BASE64.encode(serde_json::to_vec(&claim).unwrap_or_default());
        let signature =
            BASE64.encode(self.key.clone().chain_update(&claim).finalize().into_bytes());
        format!("{}/download/{claim}.{signature}", self.base_url)
    }

    pub fn verify(&self, token: &str) -> Option<Claim> {
        let (claim, signature) = token.split_once('.')?;
        self.key.clone().chain_update(claim).verify_slice(&BASE64.decode(signature).ok()?).ok()?;
        let claim: Claim = serde_json::from_slice(&BASE64.decode(claim).ok()?).ok()?;
        (jiff::Timestamp::now().as_second() < claim.expires).then_some(claim)
    }
}
