//! One look at everything that a run covers, before anything is decided.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use anyhow::{Context, Result, bail};
use walkdir::WalkDir;

use super::file::{self, CHANGED_MEANWHILE, FileFacts};
use super::{Found, Inode, Input, InputFormat, Scope, Sidecars, ready_chunks, sidecar, walk};
use crate::sync::saved::{Failure, SavedState};
use crate::sync::{Options, Report};
use crate::terminal;

const MAX_SOURCE_BYTES: usize = 2_000;

#[derive(Default)]
pub struct Survey {
    pub scopes: Vec<Scope>,
    pub inputs: Vec<Input>,
    /// Of the folders, and of the files in `excluded`.
    pub inodes: BTreeMap<PathBuf, Inode>,
    /// The folders that are excluded, and the files that are excluded by name.
    pub excluded: BTreeSet<PathBuf>,
    /// What lies below these two could not be looked at, so it must not be taken for gone.
    pub unreadable: Vec<PathBuf>,
    pub unmounted: Vec<PathBuf>,
    /// Of each place, also of folders and of what is missing.
    pub sidecars: BTreeMap<PathBuf, Found>,
}

impl Survey {
    pub fn take(
        scopes: &[Scope],
        saved: &SavedState,
        options: &Options,
        report: &mut Report,
    ) -> Result<Self> {
        let unmounted = options.missing_mounts(saved);
        let mut surveyor = Surveyor {
            survey: Self { scopes: scopes.to_vec(), unmounted, ..Self::default() },
            started: SystemTime::now(),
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
            let before = saved.inodes.get(place).filter(|inode| !inode.is_mount);
            !survey.inodes.values().any(|inode| Some(inode) == before)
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
    started: SystemTime,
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
        let files = self.list(scope)?;
        let count = files.len();
        let progress = terminal::progress(count as u64, "{wide_bar} {pos}/{len} files looked at");
        for (place, kind) in progress.wrap_iter(files.into_iter()) {
            let source = scope.source(&place);
            if self.is_new(&source, &place)? {
                let max_bytes = self.saved.rules.settings(&place).max_file_bytes();
                let facts = file::look_at(&place, max_bytes, self.saved.files.get(&place));
                // Whoever restricts a new text does that first, but its folder may be listed by then.
                let digest = facts.as_ref().ok().map(|facts| &*facts.digest);
                if self.saved.has_new_bytes(&place, digest)
                    && file::has_changed(&place, self.started)
                {
                    self.report.warn(&source, CHANGED_MEANWHILE.into());
                    self.survey.unreadable.push(place);
                    continue;
                }
                self.find_sidecars(&place);
                let root = scope.root.clone();
                self.survey.inputs.push(Input { source, root, place, kind, facts });
            }
        }
        Ok(count)
    }

    /// Walks a given path, and gives the files to read.
    fn list(&mut self, scope: &Scope) -> Result<Vec<(PathBuf, InputFormat)>> {
        let Self { survey, sidecars, saved, options, report, .. } = self;
        let exclusions = saved.rules.exclusions()?;
        let mut files = Vec::new();
        // Folders, and whatever else a sidecar is named after.
        let mut others = Vec::new();
        let mut entries = WalkDir::new(&scope.given.place).sort_by_file_name().into_iter();
        while let Some(entry) = entries.next() {
            let entry = match entry {
                Ok(entry) => entry,
                Err(error) => {
                    let place = error.path().unwrap_or(&scope.given.place).to_owned();
                    let cause = error.io_error().map(ToString::to_string).unwrap_or_default();
                    report.reject(&scope.source(&place), cause);
                    survey.unreadable.push(place);
                    continue;
                }
            };
            let place = entry.path();
            let name = entry.file_name();
            let is_folder = entry.file_type().is_dir();
            let source = scope.source(place);
            let is_given = entry.depth() == 0;
            let is_store = Some(place) == options.store_folder.as_deref();
            // The saved state can hold only paths that are text.
            let key = place.to_str().map(PathBuf::from);
            let format = || {
                let name = if is_given { &scope.given.typed } else { place };
                walk::format(name, &saved.rules.settings(place), &options.converters)
            };

            if !is_given && (walk::is_hidden(name) || is_store) {
                // Not worth a line in the report.
            } else if !is_given && walk::is_bin(name) {
                report.pass_over(&source, "recycle bins and snapshots are not read");
            } else if sidecar::owner(name).is_none() && exclusions.cover(place) {
                report.pass_over(&source, "it is excluded");
                if is_folder || exclusions.name(place) && format().is_ok() {
                    survey.inodes.extend(key.clone().zip(Inode::of(place)));
                    survey.excluded.extend(key);
                }
            } else if is_folder {
                survey.inodes.extend(key.clone().zip(Inode::of(place)));
                others.extend(key);
                continue;
            } else if let Some(owner) = sidecar::owner(name) {
                if !sidecars.has_owner(place) {
                    let warning = "this sidecar has no file; was that renamed without it?";
                    report.warn(&source, warning.into());
                    others.extend(key.map(|sidecar| sidecar.with_file_name(owner)));
                }
            } else if !entry.file_type().is_file() {
                // Even inside the folder, a link would offer a file without that file's readers.
                report.pass_over(&source, "links and special files are not followed");
            } else {
                match (format(), key) {
                    (Err(reason), _) => report.pass_over(&source, reason),
                    (Ok(format), Some(place)) => files.push((place, format)),
                    (Ok(_), None) => {
                        let cause = "its name is not UTF-8".to_owned();
                        report.fail(&source, Failure::new(&scope.given.place, None, cause), false);
                    }
                }
            }
            if is_folder {
                entries.skip_current_dir();
            }
        }
        others.iter().for_each(|place| self.find_sidecars(place));
        Ok(files)
    }

    fn add_lines(&mut self, scope: &Scope) -> Result<usize> {
        let exclusions = self.saved.rules.exclusions()?;
        let mut count = 0;
        for (name, lines) in ready_chunks::read(&scope.given.place)? {
            let source = format!("{}{name}", scope.prefix);
            let place = ready_chunks::place(&scope.root, &name);
            if exclusions.cover(&place) {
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
            self.report.reject(source, cause);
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
