//! Hashes and random keys.

use anyhow::{Context, Result};
use sha2::{Digest, Sha256};

/// SHA-256, in hexadecimal.
pub fn digest(bytes: &[u8]) -> String {
    hex::encode(Sha256::digest(bytes))
}

pub fn random_key() -> Result<[u8; 32]> {
    let mut key = [0; 32];
    getrandom::fill(&mut key).ok().context("the system has no random numbers")?;
    Ok(key)
}
