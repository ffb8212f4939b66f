//! What an ingest is asked to do, and whether that can be meant.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use walkdir::WalkDir;

use super::saved::{Clear, Exclusion, SavedState, Settings};
use super::share::{Given, mounts, ready_chunks};
use crate::access::Readers;

pub struct Options {
    pub collection: String,
    pub paths: Vec<Given>,
    /// For the given paths. `None` leaves them as they are, and so for the next two.
    pub readers: Option<Readers>,
    pub collection_readers: Option<Readers>,
    /// Empty, or a name and a slash.
    pub prefix: Option<String>,
    /// These are cleared for the given paths, and then `settings` are added.
    pub clear: Vec<Clear>,
    pub settings: Settings,
    pub prune: bool,
    pub force_prune: bool,
    pub converters: Vec<filterc_documents::Converter>,
    /// The embedded store's folder, which may lie inside an ingested one.
    pub store_folder: Option<PathBuf>,
}

impl Options {
    pub(super) fn missing_mounts(&self, saved: &SavedState) -> Vec<PathBuf> {
        let paths = self.paths.iter().filter(|_| !self.force_prune);
        paths.flat_map(|given| mounts::missing(saved, &given.place)).collect()
    }

    /// Refuses a run before it has changed anything.
    pub(super) fn check(&self, saved: &SavedState) -> Result<()> {
        let missing = self.missing_mounts(saved);
        for Given { place, .. } in &self.paths {
            ensure!(!missing.contains(place), mounts::complaint(place));
        }
        for typed in &self.settings.exclude {
            let mut fits = false;
            for given in &self.paths {
                let pattern = pattern(typed, given);
                fits = fits
                    || saved.rules.settings(&given.place).exclude.contains(&pattern)
                    || fits_something(&Exclusion::new(&given.place, &pattern)?, given)?;
            }
            ensure!(fits, "--exclude {typed} fits nothing, so nothing was changed");
        }
        Ok(())
    }

    pub(super) fn save_settings(&self, given: &Given, saved: &mut SavedState) {
        let exclude = self.settings.exclude.iter().map(|typed| pattern(typed, given)).collect();
        let settings = &mut saved.rules.at(&given.place).settings;
        self.clear.iter().for_each(|what| settings.clear(*what));
        settings.add(&Settings { exclude, ..self.settings.clone() });
    }
}

/// A pattern that starts with the ingested path, as typed or in full, counts from there.
fn pattern(typed: &str, given: &Given) -> String {
    let absolute = |path: &Path| std::path::absolute(path).unwrap_or_default();
    let is_path = typed.starts_with('/') || given.typed.file_name().is_some();
    let path = absolute(typed.as_ref());
    let below = path.strip_prefix(absolute(&given.typed)).or(path.strip_prefix(&given.place));
    match below.ok().filter(|below| is_path && below.file_name().is_some()) {
        Some(below) => format!("/{}", below.display()),
        None => typed.trim_start_matches("./").trim_matches('/').to_owned(),
    }
}

fn fits_something(exclusion: &Exclusion, Given { place, is_lines, .. }: &Given) -> Result<bool> {
    if *is_lines {
        let sources = ready_chunks::read(place)?;
        return Ok(sources
            .iter()
            .any(|(name, _)| exclusion.covers(&ready_chunks::place(place, name))));
    }
    Ok(WalkDir::new(place).into_iter().flatten().any(|entry| exclusion.covers(entry.path())))
}
