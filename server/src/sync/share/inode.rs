//! Which file or folder lies at a path.

use std::path::Path;
use std::time::SystemTime;

use serde::{Deserialize, Serialize};

/// What stays the same under a new name, and differs from whatever takes the old one.
#[derive(Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Inode {
    number: Option<u64>,
    created: Option<SystemTime>,
    pub is_mount: bool,
}

impl Inode {
    pub fn of(place: &Path) -> Option<Self> {
        let facts = place.metadata().ok()?;
        let created = facts.created().ok().filter(|time| *time > SystemTime::UNIX_EPOCH);
        #[cfg(unix)]
        {
            use std::os::unix::fs::MetadataExt;
            let parent = place.parent().and_then(|parent| parent.metadata().ok());
            let is_mount = facts.is_dir() && parent.is_some_and(|own| own.dev() != facts.dev());
            Some(Self { number: Some(facts.ino()), created, is_mount })
        }
        #[cfg(not(unix))]
        Some(Self { number: None, created, is_mount: false })
    }

    /// Some drives deal out their numbers anew each time that they are mounted.
    pub fn is_unique(&self) -> bool {
        self.number.is_some() && self.created.is_some()
    }
}
