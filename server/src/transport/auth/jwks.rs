//! An issuer's public keys. A token with a known key never waits for the issuer.

use std::path::Path;
use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use jsonwebtoken::jwk::Jwk;
use jsonwebtoken::{AlgorithmFamily, DecodingKey};
use parking_lot::Mutex;
use serde_json::Value;
use tokio::sync::Semaphore;

use crate::{http_client, log};

const REFRESH_EVERY: Duration = Duration::from_secs(600);
/// Keys that cannot be confirmed may have been revoked, so they are not kept for ever.
const KEPT_FOR: Duration = Duration::from_secs(24 * 3600);
/// A token with an unknown key has them fetched, but not more often than this.
const RETRY_AFTER: Duration = Duration::from_secs(10);
const TIME_LIMIT: Duration = Duration::from_secs(5);
/// Anyone can send such tokens, and each that waits takes a thread.
const MAX_WAITING: usize = 16;
const NO_KEY: &str = "it has no public signing key";

type Keys = Vec<(Option<String>, DecodingKey)>;

pub struct Jwks {
    address: String,
    /// With when they were fetched.
    keys: Mutex<(Keys, Instant)>,
    /// Held while fetching.
    last_try: Mutex<Instant>,
    waiting: Semaphore,
}

impl Jwks {
    pub fn load(address: String) -> Result<Arc<Self>> {
        let keys = fetch(&address)?;
        ensure!(!keys.is_empty(), "cannot load the JWKS from {address}: {NO_KEY}");
        let keys = Mutex::new((keys, Instant::now()));
        let last_try = Mutex::new(Instant::now());
        let jwks = Arc::new(Self { address, keys, last_try, waiting: Semaphore::new(MAX_WAITING) });
        let watched = Arc::downgrade(&jwks);
        std::thread::spawn(move || {
            loop {
                std::thread::sleep(REFRESH_EVERY);
                let Some(jwks) = watched.upgrade() else { return };
                jwks.refresh();
            }
        });
        Ok(jwks)
    }

    pub fn keys_for(&self, wanted: Option<&String>) -> Vec<DecodingKey> {
        let fitting = || -> Vec<_> {
            let (keys, fetched) = &*self.keys.lock();
            let fits = |(id, _): &&(Option<String>, _)| {
                (wanted.is_none() || id.as_ref() == wanted) && fetched.elapsed() < KEPT_FOR
            };
            keys.iter().filter(fits).map(|(_, key)| key.clone()).collect()
        };
        if fitting().is_empty()
            && let Ok(_place) = self.waiting.try_acquire()
        {
            self.refresh();
        }
        fitting()
    }

    fn refresh(&self) {
        let mut last_try = self.last_try.lock();
        if last_try.elapsed() > RETRY_AFTER {
            match fetch(&self.address) {
                Ok(keys) => {
                    if keys.is_empty() {
                        tracing::warn!(cause = NO_KEY, "The JWKS now lets no token in");
                    }
                    *self.keys.lock() = (keys, Instant::now());
                }
                Err(cause) => log::error("The known signing keys stay in use", &cause),
            }
            *last_try = Instant::now();
        }
    }
}

fn fetch(jwks: &str) -> Result<Keys> {
    let load = || {
        let text = match jwks.parse::<ureq::http::Uri>().ok().filter(|uri| uri.scheme().is_some()) {
            Some(uri) => {
                let is_local = matches!(uri.host(), Some("localhost" | "127.0.0.1" | "[::1]"));
                let client = http_client::builder(TIME_LIMIT).https_only(!is_local).build();
                let mut response = client.new_agent().get(uri).call()?;
                ensure!(response.status().is_success(), "it answered {}", response.status());
                response.body_mut().read_to_string()?
            }
            None => filterc_documents::read_unicode(Path::new(jwks))?,
        };
        // A shared secret in a public list would let anyone sign.
        let key = |entry: &Value| {
            let jwk: Jwk =
                serde_json::from_value(entry.clone()).ok().filter(|_| entry["use"] != "enc")?;
            let key = DecodingKey::from_jwk(&jwk).ok()?;
            (key.family() != AlgorithmFamily::Hmac).then_some((jwk.common.key_id, key))
        };
        // An empty list is an answer too: the issuer has withdrawn its keys.
        let set: Value = serde_json::from_str(&text)?;
        Ok(set["keys"].as_array().context(NO_KEY)?.iter().filter_map(key).collect())
    };
    load().with_context(|| format!("cannot load the JWKS from {jwks}"))
}
