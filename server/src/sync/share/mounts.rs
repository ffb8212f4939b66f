//! Tells a drive that is not mounted from files that were deleted.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use super::{Inode, is_gone, sidecar, walk};
use crate::sync::saved::SavedState;

/// The folders at or below `top` that documents came from, and that are no longer a mount, or have
/// given way to another, empty folder. A folder that was emptied is still the same one.
pub fn missing(saved: &SavedState, top: &Path) -> Vec<PathBuf> {
    let is_missing = |place: &PathBuf| match (
        saved.inodes.get(place),
        Inode::of(place).filter(|_| place.is_dir()),
    ) {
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

/// What to tell the admin about a [`missing`] folder.
pub fn complaint(folder: &Path) -> String {
    let folder = folder.display();
    format!(
        "{folder} looks like a drive that is not mounted, so nothing was changed there; --force-prune takes its files for deleted"
    )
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
