//! Which entries of a folder an ingest looks at.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use super::{Scope, sidecar};
use crate::sync::{Options, Report};
use filterc_documents::Format;

/// Where file servers keep deleted files and old versions, out of reach of their readers.
const BINS: [&str; 13] = [
    "$RECYCLE.BIN",
    "RECYCLER",
    "#recycle",
    "@Recycle",
    "Network Trash Folder",
    "#snapshot",
    "~snapshot",
    "~snapsht",
    "@Recently-Snapshot",
    "DfsrPrivate",
    "System Volume Information",
    "@eaDir",
    "lost+found",
];

#[derive(Default)]
pub struct Listing {
    pub files: Vec<(PathBuf, Format)>,
    pub folders: Vec<PathBuf>,
    /// What sidecars are named after that is not there.
    pub missing_owners: Vec<PathBuf>,
    /// What lies below these could not be listed, so it must not be taken for gone.
    pub unreadable: Vec<PathBuf>,
    /// An earlier run may have had a converter for these.
    pub unsupported: Vec<PathBuf>,
}

fn is_bin(name: &OsStr) -> bool {
    BINS.iter().any(|bin| name.eq_ignore_ascii_case(bin))
}

/// Also the lock files that office programs put beside an open document.
fn is_hidden(name: &OsStr) -> bool {
    name.as_encoded_bytes().starts_with(b".") || name.as_encoded_bytes().starts_with(b"~$")
}

pub fn lies_in_bin(root: &Path, place: &Path) -> bool {
    place.strip_prefix(root).is_ok_and(|below| below.iter().any(is_bin))
}

/// Whether a walk from `root` comes to `place`.
pub fn reaches(root: &Path, place: &Path) -> bool {
    let is_entered = |name| !is_bin(name) && !is_hidden(name);
    place.strip_prefix(root).is_ok_and(|below| below.iter().all(is_entered))
}

pub fn list(
    scope: &Scope,
    Options { exclusions, store_folder, converters, .. }: &Options,
    sidecars: &mut sidecar::Sidecars,
    report: &mut Report,
) -> Listing {
    let mut listing = Listing::default();
    let mut entries = WalkDir::new(&scope.given.place).sort_by_file_name().into_iter();
    while let Some(entry) = entries.next() {
        let entry = match entry {
            Ok(entry) => entry,
            Err(error) => {
                let place = error.path().unwrap_or(&scope.given.place).to_owned();
                let cause = error.io_error().map(ToString::to_string).unwrap_or_default();
                report.reject(&scope.source(&place), cause);
                listing.unreadable.push(place);
                continue;
            }
        };
        let place = entry.path();
        let name = entry.file_name();
        let kind = entry.file_type();
        let source = scope.source(place);
        let is_given = entry.depth() == 0;
        let is_root_folder = kind.is_dir() && place == scope.root;
        let is_store = Some(place) == store_folder.as_deref();
        let is_skipped = if !is_given && (is_hidden(name) || is_store) {
            true
        } else if !is_given && is_bin(name) {
            report.pass_over(&source, "recycle bins and snapshots are not read");
            true
        } else if !is_root_folder && sidecar::owner(name).is_none() && exclusions.cover(&source) {
            report.pass_over(&source, "it is excluded");
            true
        } else {
            false
        };

        if is_skipped {
            if kind.is_dir() {
                entries.skip_current_dir();
            }
        } else if kind.is_dir() {
            listing.folders.extend(place.to_str().map(PathBuf::from));
        } else if let Some(owner) = sidecar::owner(name) {
            if !sidecars.has_owner(place) {
                let warning = "this sidecar has no file; was that renamed without it?";
                report.warn(&source, warning.into());
                let owner = place.with_file_name(owner);
                listing.missing_owners.extend(owner.to_str().map(PathBuf::from));
            }
        } else if !kind.is_file() {
            // Even inside the folder, a link would offer a file without that file's readers.
            report.pass_over(&source, "links and special files are not followed");
        } else {
            match Format::of(if is_given { &scope.given.typed } else { place }, converters) {
                Err(reason) => {
                    report.pass_over(&source, reason);
                    listing.unsupported.push(place.to_owned());
                }
                Ok(_) if place.to_str().is_none() => {
                    report.reject(&source, "its name is not UTF-8".into())
                }
                Ok(format) => listing.files.push((place.to_owned(), format)),
            }
        }
    }
    listing
}
