//! Reads a file, unless the file system says that it is unchanged.

use std::fs::Metadata;
use std::io::Read;
use std::path::Path;
use std::time::{Duration, SystemTime};

use filterc_documents::utc;
use serde::{Deserialize, Serialize};

use crate::crypto::digest;

/// The coarsest clock of a file system. A file may change again within it, and keep its times.
const TICK: Duration = Duration::from_secs(2);

pub const CHANGED_MEANWHILE: &str = "it changed during this run, and is left for the next";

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
    let changed = changed_at(&facts)?;
    let distance = changed.elapsed().unwrap_or_else(|ahead| ahead.duration());
    let changed = changed.duration_since(SystemTime::UNIX_EPOCH).unwrap_or_default().as_secs();
    let stamp = (distance > TICK).then(|| format!("{size} {modified} {changed}"));
    let digest = match last.filter(|last| stamp.is_some() && last.stamp == stamp) {
        Some(last) => last.digest.clone(),
        None => digest(&read_file(path, max_bytes)?),
    };
    Ok(FileFacts { digest, modified: Some(utc(modified)), stamp })
}

/// A time that is still to come shows only that the drive's clock is wrong.
pub fn has_changed(path: &Path, since: SystemTime) -> bool {
    let changed = path.metadata().and_then(|facts| changed_at(&facts));
    changed.is_ok_and(|time| (since..=SystemTime::now()).contains(&time))
}

/// A program can set the time of modification back, but not this one.
fn changed_at(facts: &Metadata) -> std::io::Result<SystemTime> {
    #[cfg(unix)]
    {
        use std::os::unix::fs::MetadataExt;
        let seconds = Duration::from_secs(facts.ctime().try_into().unwrap_or_default());
        let time = seconds.saturating_add(Duration::from_nanos(facts.ctime_nsec().unsigned_abs()));
        SystemTime::UNIX_EPOCH.checked_add(time).ok_or(std::io::ErrorKind::InvalidData.into())
    }
    #[cfg(not(unix))]
    facts.modified()
}

pub fn read_file(path: &Path, max_bytes: u64) -> std::io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    std::fs::File::open(path)?.take(max_bytes).read_to_end(&mut bytes)?;
    Ok(bytes)
}
