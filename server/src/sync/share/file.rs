//! Reads a file, unless the file system says that it is unchanged.

use std::io::Read;
use std::path::Path;
use std::time::SystemTime;

use filterc_documents::utc;
use serde::{Deserialize, Serialize};

use crate::crypto::digest;

/// The coarsest clock of a file system. A file may change again within it, and keep its times.
const TICK_SECONDS: u64 = 2;

#[derive(Clone, Serialize, Deserialize)]
pub struct FileFacts {
    pub digest: String,
    pub modified: Option<String>,
    /// Its size and times, if they will tell the next run of a change.
    pub stamp: Option<String>,
}

#[derive(Clone)]
pub struct Unread {
    pub cause: String,
    /// Whether the next run may read the same file.
    pub may_pass: bool,
}

impl From<std::io::Error> for Unread {
    fn from(error: std::io::Error) -> Self {
        Self { cause: error.to_string(), may_pass: true }
    }
}

pub fn look_at(path: &Path, max_bytes: u64, last: Option<&FileFacts>) -> Result<FileFacts, Unread> {
    let lasting = |cause| Unread { cause, may_pass: false };
    let facts = path.metadata()?;
    let size = facts.len();
    if size > max_bytes {
        let limit = max_bytes >> 20;
        return Err(lasting(format!(
            "it has {size} bytes, and the limit is {limit} MiB (--max-file-mib)"
        )));
    }
    let modified = jiff::Timestamp::try_from(facts.modified()?);
    let modified = modified.map_err(|_| lasting("its time of change is out of range".into()))?;
    // A program can set the time of modification back, but not this one.
    #[cfg(unix)]
    let changed = std::os::unix::fs::MetadataExt::ctime(&facts);
    #[cfg(not(unix))]
    let changed = modified.as_second();
    let now = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_secs().cast_signed();
    let stamp =
        (now.abs_diff(changed) > TICK_SECONDS).then(|| format!("{size} {modified} {changed}"));
    let digest = match last.filter(|last| stamp.is_some() && last.stamp == stamp) {
        Some(last) => last.digest.clone(),
        None => digest(&read_file(path, max_bytes)?),
    };
    Ok(FileFacts { digest, modified: Some(utc(modified)), stamp })
}

pub fn read_file(path: &Path, max_bytes: u64) -> std::io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    std::fs::File::open(path)?.take(max_bytes).read_to_end(&mut bytes)?;
    Ok(bytes)
}
