//! Tells a drive that is not mounted from files that were deleted.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use serde::{Deserialize, Serialize};
use walkdir::WalkDir;

use super::{is_gone, sidecar, walk};
use crate::sync::saved::SavedState;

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

/// The folders at or below `top` that documents came from, and that are no longer a mount, or have
/// given way to another, empty folder. A folder that was emptied is still the same one.
pub fn missing(saved: &SavedState, top: &Path) -> Vec<PathBuf> {
    let is_missing = |place: &PathBuf| match (saved.folders.get(place), FolderFacts::of(place)) {
        (Some(before), Some(now)) if before.is_mount && !now.is_mount => true,
        (before, Some(now)) => before != Some(&now) && !holds_documents(saved, place),
        (Some(before), None) => before.is_mount && is_gone(place),
        (None, None) => false,
    };
    let stored = saved
        .origins
        .values()
        .filter(|origin| !origin.is_gone)
        .filter_map(|origin| origin.file().parent());
    let folders = stored.flat_map(Path::ancestors).filter(|place| place.starts_with(top));
    let folders = BTreeSet::from_iter(folders);
    folders.into_iter().map(Path::to_owned).filter(is_missing).collect()
}

/// A mount point may hold sidecars, and a marker such as `NOT_MOUNTED`.
fn holds_documents(saved: &SavedState, folder: &Path) -> bool {
    WalkDir::new(folder).into_iter().flatten().any(|entry| {
        let place = entry.path();
        let is_read = walk::reaches(folder, place) && sidecar::owner(entry.file_name()).is_none();
        let format = || walk::format(place, &saved.rules.settings(place), &[]);
        entry.file_type().is_file() && is_read && format().is_ok()
    })
}
