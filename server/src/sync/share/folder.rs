//! Which folder lies at a path.

use std::path::Path;
use std::time::SystemTime;

use serde::{Deserialize, Serialize};

/// What tells a folder from another of the same name, such as the mount point that it hides.
#[derive(Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct FolderFacts {
    inode: Option<u64>,
    created: Option<SystemTime>,
    pub is_mount: bool,
}

impl FolderFacts {
    pub fn of(place: &Path) -> Option<Self> {
        let facts = place.metadata().ok().filter(|facts| facts.is_dir())?;
        let created = facts.created().ok().filter(|time| *time > SystemTime::UNIX_EPOCH);
        #[cfg(unix)]
        {
            use std::os::unix::fs::MetadataExt;
            let parent = place.parent().and_then(|parent| parent.metadata().ok());
            let is_mount = parent.is_some_and(|parent| parent.dev() != facts.dev());
            Some(Self { inode: Some(facts.ino()), created, is_mount })
        }
        #[cfg(not(unix))]
        Some(Self { inode: None, created, is_mount: false })
    }
}
