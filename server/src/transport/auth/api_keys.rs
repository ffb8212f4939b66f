//! API keys, in a file with one JSON object a line. Only their hashes are kept, and the file is
//! read for each request, so deleting a line revokes a key at once.

use std::io::Write;
use std::path::Path;

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};

use crate::access::Identity;
use crate::crypto::{digest, random_key};
use crate::log;

#[derive(Serialize, Deserialize)]
pub struct Key {
    #[serde(flatten)]
    who: Identity,
    sha256: String,
}

/// Makes a key, adds its hash to the file, and returns it.
pub fn issue(path: &Path, who: Identity) -> Result<String> {
    let key = format!("fck_{}", hex::encode(random_key()?));
    let mut keys = if path.exists() { read(path)? } else { Vec::new() };
    keys.push(Key { who, sha256: digest(key.as_bytes()) });

    // Rewritten whole, since an editor may have left it in another encoding or without a line end.
    let mut file =
        tempfile::NamedTempFile::new_in(std::path::absolute(path)?.parent().unwrap_or(path))?;
    keys.iter()
        .try_for_each(|key| anyhow::Ok(writeln!(file, "{}", serde_json::to_string(key)?)?))?;
    if let Ok(old) = path.metadata() {
        file.as_file().set_permissions(old.permissions())?;
    }
    file.persist(path)?;
    Ok(key)
}

pub fn read(path: &Path) -> Result<Vec<Key>> {
    let parse = |(number, line): (usize, &str)| {
        serde_json::from_str(line).with_context(|| format!("line {number}"))
    };
    let keys = filterc_documents::read_unicode(path).and_then(|text| {
        (1..).zip(text.lines()).filter(|(_, line)| !line.trim().is_empty()).map(parse).collect()
    });
    keys.with_context(|| format!("cannot read the API keys in {}", path.display()))
}

pub fn identify(path: &Path, token: &str) -> Option<Identity> {
    let sha256 = digest(token.as_bytes());
    find(path, |key| key.sha256 == sha256)
}

/// Who the key with this [`Identity::key`] stands for now, unless it is revoked.
pub fn identify_again(path: &Path, start_of_hash: &str) -> Option<Identity> {
    find(path, |key| key.sha256.starts_with(start_of_hash))
}

fn find(path: &Path, is_wanted: impl Fn(&Key) -> bool) -> Option<Identity> {
    let keys =
        read(path).inspect_err(|cause| log::error("No API key can be checked", cause)).ok()?;
    let Key { who, sha256 } = keys.into_iter().find(is_wanted)?;
    Some(Identity { key: Some(sha256.chars().take(16).collect()), ..who })
}
