//! API keys, in a file with one JSON object a line, and comments after `#`. Only their hashes are
//! kept, and the file is read for each request, so a key is revoked at once.

use std::fs::File;
use std::io::Write;
use std::path::Path;

use anyhow::{Context, Result, anyhow, ensure};
use serde::{Deserialize, Serialize};

use crate::access::{Identity, one_name};
use crate::crypto::{digest, random_key};
use crate::log;

/// So much of its hash names a key.
const ID_LENGTH: usize = 16;

/// Unknown fields are refused, because a misspelt `groups` would pass for none.
#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Key {
    #[serde(skip_serializing_if = "Option::is_none")]
    version: Option<u32>,
    user: Option<String>,
    #[serde(default)]
    groups: Vec<String>,
    sha256: String,
}

impl Key {
    /// `None` for a blank line or a comment.
    fn parse(line: &str) -> Result<Option<Self>> {
        let line = line.trim_matches(|c: char| c.is_whitespace() || "\u{feff}\u{1a}".contains(c));
        if line.is_empty() || line.starts_with('#') {
            return Ok(None);
        }
        ensure!(!line.contains(['\u{fffd}', '\0']), filterc_documents::NOT_UTF8);
        let mut values = serde_json::Deserializer::from_str(line).into_iter::<Self>();
        let key = values.next().context("it is empty")?.map_err(|error| {
            let message = error.to_string();
            anyhow!("{}", message.split(" at line ").next().unwrap_or_default())
        })?;
        let rest = line[values.byte_offset()..].trim_start();
        ensure!(rest.is_empty() || rest.starts_with('#'), "expected one JSON object a line");
        ensure!(key.version.is_none_or(|version| version == 1), "its version is not 1");
        key.user.iter().chain(&key.groups).try_for_each(|name| one_name(name).map(drop))?;
        Ok(Some(key))
    }

    fn id(&self) -> String {
        self.sha256.chars().take(ID_LENGTH).collect()
    }
}

pub struct KeyFile {
    keys: Vec<Key>,
    /// For each line that is neither a key nor a comment, what is wrong with it.
    pub faults: Vec<String>,
}

impl KeyFile {
    pub fn read(path: &Path) -> Result<Self> {
        let bytes = std::fs::read(path);
        let bytes =
            bytes.with_context(|| format!("cannot read the API keys in {}", path.display()))?;
        let text = encoding_rs::UTF_8.decode(&bytes).0.replace("\r\n", "\n");
        let mut file = Self { keys: Vec::new(), faults: Vec::new() };
        for (number, line) in (1..).zip(text.split(['\n', '\r'])) {
            match Key::parse(line) {
                Ok(key) => file.keys.extend(key),
                Err(cause) => {
                    file.faults.push(format!("{}, line {number}: {cause}", path.display()))
                }
            }
        }
        Ok(file)
    }

    /// Each key's id, user and groups.
    pub fn list(&self) -> impl Iterator<Item = String> {
        self.keys.iter().map(|key| {
            let user = key.user.as_deref().unwrap_or_default();
            format!("{}\t{user}\t{}", key.id(), key.groups.join(","))
        })
    }
}

/// Makes a key, adds its hash to the file, and returns it.
pub fn issue(path: &Path, Identity { user, groups, .. }: Identity) -> Result<String> {
    let secret = format!("fck_{}", hex::encode(random_key()?));
    let key = Key { version: Some(1), user, groups, sha256: digest(secret.as_bytes()) };
    let mut options = File::options();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    options.append(true).create(true).open(path).with_context(|| path.display().to_string())?;
    edit(path, |lines| {
        lines.push(serde_json::to_string(&key)?);
        Ok(())
    })?;
    Ok(secret)
}

pub fn revoke(path: &Path, id: &str) -> Result<()> {
    edit(path, |lines| {
        let before = lines.len();
        lines.retain(|line| {
            !Key::parse(line).is_ok_and(|key| key.is_some_and(|key| key.id() == id))
        });
        ensure!(lines.len() < before, "it has no key {id:?}; --list shows the ids");
        Ok(())
    })
}

/// Replaces the file whole, so that no request sees half of it. It keeps its owner and its links.
fn edit(path: &Path, change: impl FnOnce(&mut Vec<String>) -> Result<()>) -> Result<()> {
    let replace = || {
        let path = path.canonicalize()?;
        let folder = path.parent().context("it is no file")?;
        #[cfg(unix)]
        let _lock = File::open(folder).and_then(|folder| folder.lock().map(|()| folder))?;
        let text = filterc_documents::read_unicode(&path)?;
        let mut lines = text.lines().map(str::to_owned).collect();
        change(&mut lines)?;
        let mut file = tempfile::NamedTempFile::new_in(folder)?;
        lines.iter().try_for_each(|line| writeln!(file, "{line}"))?;
        let old = path.metadata()?;
        #[cfg(unix)]
        {
            use std::os::unix::fs::{MetadataExt, fchown};
            fchown(&file, Some(old.uid()), Some(old.gid())).context("it would lose its owner")?;
        }
        file.as_file().set_permissions(old.permissions())?;
        file.as_file().sync_all()?;
        anyhow::Ok(file.persist(&path).map(drop)?)
    };
    replace().with_context(|| format!("cannot change {}", path.display()))
}

pub fn identify(path: &Path, token: &str) -> Option<Identity> {
    let sha256 = digest(token.as_bytes());
    find(path, |key| key.sha256 == sha256)
}

/// Who the key with this [`Identity::key`] stands for now, unless it is revoked.
pub fn identify_again(path: &Path, id: &str) -> Option<Identity> {
    find(path, |key| key.id() == id)
}

fn find(path: &Path, is_wanted: impl Fn(&Key) -> bool) -> Option<Identity> {
    let file =
        KeyFile::read(path).inspect_err(|cause| log::error("No API key can be checked", cause));
    let key = file.ok()?.keys.into_iter().find(is_wanted)?;
    Some(Identity { key: Some(key.id()), user: key.user, groups: key.groups })
}
