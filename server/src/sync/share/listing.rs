//! The files and folders below one given path.

use std::path::PathBuf;

use anyhow::Result;
use walkdir::WalkDir;

use super::walk::{format, is_bin, is_hidden};
use super::{FolderFacts, InputFormat, Scope, sidecar};
use crate::sync::saved::SavedState;
use crate::sync::{Options, Report};

#[derive(Default)]
pub struct Listing {
    pub files: Vec<(PathBuf, InputFormat)>,
    /// Folders, and whatever else a sidecar is named after.
    pub others: Vec<PathBuf>,
    pub folders: Vec<(PathBuf, FolderFacts)>,
    pub excluded_folders: Vec<PathBuf>,
    pub unreadable: Vec<PathBuf>,
}

pub fn list(
    scope: &Scope,
    saved: &SavedState,
    Options { store_folder, converters, .. }: &Options,
    sidecars: &mut sidecar::Sidecars,
    report: &mut Report,
) -> Result<Listing> {
    let is_excluded = saved.rules.exclusions()?;
    let mut listing = Listing::default();
    let mut entries = WalkDir::new(&scope.given.place).sort_by_file_name().into_iter();
    while let Some(entry) = entries.next() {
        let entry = match entry {
            Ok(entry) => entry,
            Err(error) => {
                let place = error.path().unwrap_or(&scope.given.place).to_owned();
                let cause = error.io_error().map(ToString::to_string).unwrap_or_default();
                report.reject(&scope.source(&place), None, cause);
                listing.unreadable.push(place);
                continue;
            }
        };
        let place = entry.path();
        let name = entry.file_name();
        let kind = entry.file_type();
        let source = scope.source(place);
        let is_given = entry.depth() == 0;
        let is_store = Some(place) == store_folder.as_deref();
        let is_skipped = if !is_given && (is_hidden(name) || is_store) {
            true
        } else if !is_given && is_bin(name) {
            report.pass_over(&source, "recycle bins and snapshots are not read");
            true
        } else if sidecar::owner(name).is_none() && is_excluded(place) {
            listing
                .excluded_folders
                .extend(place.to_str().filter(|_| kind.is_dir()).map(PathBuf::from));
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
            let folder = place.to_str().map(PathBuf::from);
            listing.folders.extend(folder.clone().zip(FolderFacts::of(place)));
            listing.others.extend(folder);
        } else if let Some(owner) = sidecar::owner(name) {
            let owner = place.with_file_name(owner);
            if !sidecars.has_owner(place) {
                report
                    .warn(&source, "this sidecar has no file; was that renamed without it?".into());
                listing.others.extend(owner.to_str().map(PathBuf::from));
            }
        } else if !kind.is_file() {
            // Even inside the folder, a link would offer a file without that file's readers.
            report.pass_over(&source, "links and special files are not followed");
        } else {
            let name = if is_given { &scope.given.typed } else { place };
            match format(name, &saved.rules.settings(place), converters) {
                Err(reason) => report.pass_over(&source, reason),
                Ok(_) if place.to_str().is_none() => {
                    report.reject(&source, Some(&scope.given.place), "its name is not UTF-8".into())
                }
                Ok(format) => listing.files.push((place.to_owned(), format)),
            }
        }
    }
    Ok(listing)
}
