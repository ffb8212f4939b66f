//! One look at everything that a run covers, before anything is decided.

use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};

use super::file::{self, FileFacts};
use super::ready_chunks;
use super::{FolderFacts, Found, Input, InputFormat, Scope, Sidecars, listing};
use crate::sync::saved::SavedState;
use crate::sync::{Options, Report};
use crate::terminal;

const MAX_SOURCE_BYTES: usize = 2_000;

#[derive(Default)]
pub struct Survey {
    pub scopes: Vec<Scope>,
    pub inputs: Vec<Input>,
    pub folders: BTreeMap<PathBuf, FolderFacts>,
    pub excluded_folders: Vec<PathBuf>,
    /// What lies below these two could not be looked at, so it must not be taken for gone.
    pub unreadable: Vec<PathBuf>,
    pub unmounted: Vec<PathBuf>,
    /// Of each place, also of folders and of what is missing.
    pub sidecars: BTreeMap<PathBuf, Found>,
}

impl Survey {
    /// Knows only which drives are missing.
    pub fn of_mounts(scopes: &[Scope], saved: &SavedState, options: &Options) -> Self {
        Self {
            scopes: scopes.to_vec(),
            unmounted: options.missing_mounts(saved),
            ..Self::default()
        }
    }

    pub fn take(
        scopes: &[Scope],
        saved: &SavedState,
        options: &Options,
        report: &mut Report,
    ) -> Result<Self> {
        let mut surveyor = Surveyor {
            survey: Self::of_mounts(scopes, saved, options),
            sidecars: Sidecars::new(&options.paths, saved.roots.keys().cloned().collect()),
            places: HashMap::new(),
            saved,
            options,
            report,
        };
        for scope in scopes {
            let path = scope.given.typed.display().to_string();
            if surveyor.add(scope).context(path.clone())? == 0 {
                surveyor.report.warn(&path, "it holds no documents".into());
            }
        }
        let mut survey = surveyor.survey;
        // A drive may have gone meanwhile. And a folder that is found elsewhere was only moved.
        survey.unmounted.extend(options.missing_mounts(saved));
        survey.unmounted.retain(|place| {
            // The top folders of two drives may look alike.
            let before = saved.folders.get(place).filter(|facts| !facts.is_mount);
            !survey.folders.values().any(|facts| Some(facts) == before)
        });
        // What was saved into a bare mount point lacks the drive's sidecars.
        survey
            .inputs
            .retain(|input| !survey.unmounted.iter().any(|mount| input.place.starts_with(mount)));
        Ok(survey)
    }

    /// Whether the survey would have found something at this place.
    pub fn covers(&self, place: &Path) -> bool {
        let mut unseen = self.unreadable.iter().chain(&self.unmounted);
        self.scopes.iter().any(|scope| place.starts_with(&scope.given.place))
            && !unseen.any(|folder| place.starts_with(folder))
    }

    pub fn is_in_lines(&self, place: &Path) -> bool {
        let mut lines = self.scopes.iter().filter(|scope| scope.given.is_lines);
        lines.any(|scope| place.starts_with(&scope.given.place))
    }
}

struct Surveyor<'a> {
    survey: Survey,
    sidecars: Sidecars,
    /// By source.
    places: HashMap<String, PathBuf>,
    saved: &'a SavedState,
    options: &'a Options,
    report: &'a mut Report,
}

impl Surveyor<'_> {
    /// Says how many documents there are.
    fn add(&mut self, scope: &Scope) -> Result<usize> {
        scope.given.place.ancestors().for_each(|place| self.find_sidecars(place));
        if scope.given.is_lines {
            return self.add_lines(scope);
        }
        let listing =
            listing::list(scope, self.saved, self.options, &mut self.sidecars, self.report)?;
        self.survey.folders.extend(listing.folders);
        self.survey.excluded_folders.extend(listing.excluded_folders);
        self.survey.unreadable.extend(listing.unreadable);
        listing.others.iter().for_each(|place| self.find_sidecars(place));
        let count = listing.files.len();
        let progress = terminal::progress(count as u64, "{wide_bar} {pos}/{len} files looked at");
        for (place, kind) in progress.wrap_iter(listing.files.into_iter()) {
            let source = scope.source(&place);
            if self.is_new(&source, &place)? {
                let max_bytes = self.saved.rules.settings(&place).max_file_bytes();
                let facts = file::look_at(&place, max_bytes, self.saved.files.get(&place));
                // The sidecar after the bytes: whoever restricts a new text does that first.
                self.find_sidecars(&place);
                let root = scope.root.clone();
                self.survey.inputs.push(Input { source, root, place, kind, facts });
            }
        }
        Ok(count)
    }

    fn add_lines(&mut self, scope: &Scope) -> Result<usize> {
        let is_excluded = self.saved.rules.exclusions()?;
        let mut count = 0;
        for (name, lines) in ready_chunks::read(&scope.given.place)? {
            let source = format!("{}{name}", scope.prefix);
            let place = ready_chunks::place(&scope.root, &name);
            if is_excluded(&place) {
                self.report.pass_over(&source, "it is excluded");
            } else if self.is_new(&source, &place)? {
                count += 1;
                let texts = lines.read()?;
                self.survey.sidecars.insert(place.clone(), texts.as_sidecar(&place));
                let facts = Ok(FileFacts { digest: texts.digest(), modified: None, stamp: None });
                let root = scope.root.clone();
                let kind = InputFormat::Lines(lines);
                self.survey.inputs.push(Input { source, root, place, kind, facts });
            }
        }
        Ok(count)
    }

    /// Whether this is a valid source that no other path has given yet.
    fn is_new(&mut self, source: &str, place: &Path) -> Result<bool> {
        if source.is_empty() || source.len() > MAX_SOURCE_BYTES || source.contains('\0') {
            let cause = format!("a source must have 1 to {MAX_SOURCE_BYTES} bytes and no U+0000");
            self.report.reject(source, None, cause);
            return Ok(false);
        }
        match self.places.insert(source.to_owned(), place.to_owned()) {
            None => Ok(true),
            Some(other) if other == place => Ok(false),
            Some(other) => bail!(
                "{} and {} both give the source {source:?}; ingest a folder that holds both, or each with a --prefix",
                other.display(),
                place.display()
            ),
        }
    }

    fn find_sidecars(&mut self, place: &Path) {
        let found = self.survey.sidecars.entry(place.to_owned());
        for warning in found.or_insert_with(|| self.sidecars.find(place)).warnings.drain(..) {
            self.report.warn(&place.to_string_lossy(), format!("in its sidecar, {warning}"));
        }
    }
}
