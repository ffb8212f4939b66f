//! From paths on the command line to the documents in them, before anything is written.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, bail, ensure};
use walkdir::{DirEntry, WalkDir};

use super::formats::Format;
use super::ready_chunks::{self, Lines};
use super::{Report, sidecar};

const MAX_SOURCE_BYTES: usize = 2_000;

#[derive(Default)]
pub struct Inputs {
    pub(super) documents: Vec<Input>,
    pub(super) origins: BTreeSet<String>,
    /// Sources below these could not be listed, so they must not be taken for gone.
    pub(super) unreadable: Vec<String>,
    pub(super) report: Report,
}

pub struct Input {
    pub source: String,
    pub origin: String,
    pub kind: Kind,
}

pub enum Kind {
    File(PathBuf, Format),
    Lines(Lines),
}

/// `store` is the server's own folder, which may lie inside an ingested one.
pub fn discover(paths: &[PathBuf], store: Option<&Path>, prune: bool) -> Result<Inputs> {
    let mut inputs = Inputs::default();
    for given in paths {
        let before = inputs.documents.len();
        inputs.add_path(given, store).with_context(|| given.display().to_string())?;
        let is_empty = inputs.documents.len() == before;
        ensure!(
            !(prune && is_empty),
            "{} holds no documents, as a drive that is not mounted would; nothing was pruned",
            given.display()
        );
        if is_empty {
            inputs.report.warn(&given.to_string_lossy(), "it holds no documents".into());
        }
    }
    let mut origins = BTreeMap::new();
    for input in &inputs.documents {
        if let Some(other) = origins.insert(&input.source, &input.origin) {
            bail!(
                "{other} and {} both give the source {:?}; ingest a folder that holds both",
                input.origin,
                input.source
            );
        }
    }
    Ok(inputs)
}

impl Inputs {
    fn add_path(&mut self, given: &Path, store: Option<&Path>) -> Result<()> {
        let path = given.canonicalize()?;
        let origin = path.to_string_lossy().into_owned();
        if path.is_dir() {
            self.add_folder(
                &path,
                &origin,
                &store.and_then(|store| store.canonicalize().ok()).unwrap_or_default(),
            );
        } else if given.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("jsonl"))
        {
            for (source, lines) in ready_chunks::read(&path)? {
                self.add(source, &origin, Kind::Lines(lines));
            }
        } else {
            ensure!(path.is_file(), "it is no regular file");
            self.add_file(given, Path::new(given.file_name().unwrap_or_default()), &origin);
        }
        self.origins.insert(origin);
        Ok(())
    }

    fn add_folder(&mut self, root: &Path, origin: &str, store: &Path) {
        // Hidden files, and the lock files that office programs put beside an open document.
        let is_wanted = |entry: &DirEntry| {
            let name = entry.file_name().as_encoded_bytes();
            entry.depth() == 0
                || !(name.starts_with(b".") || name.starts_with(b"~$") || entry.path() == store)
        };
        for entry in WalkDir::new(root).sort_by_file_name().into_iter().filter_entry(is_wanted) {
            let below = |path: &Path| path.strip_prefix(root).unwrap_or(path).to_owned();
            match entry {
                Ok(entry) if entry.file_type().is_dir() => {}
                Ok(entry) if entry.file_type().is_file() => {
                    self.add_file(entry.path(), &below(entry.path()), origin)
                }
                // Even inside the folder, a link would offer a file without that file's readers.
                Ok(entry) => self.report.pass_over(
                    &below(entry.path()).to_string_lossy(),
                    "links and special files are not followed",
                ),
                Err(error) => {
                    let folder =
                        error.path().map(below).unwrap_or_default().to_string_lossy().into_owned();
                    self.report.reject(
                        &folder,
                        &anyhow!(
                            "{}",
                            error.io_error().map(ToString::to_string).unwrap_or_default()
                        ),
                        false,
                    );
                    self.unreadable.push(folder);
                }
            }
        }
    }

    fn add_file(&mut self, path: &Path, below: &Path, origin: &str) {
        let source = below.iter().map(|part| part.to_string_lossy()).collect::<Vec<_>>().join("/");
        match (sidecar::owner(path), Format::of(path)) {
            (Some(owner), _) if owner.exists() => {}
            (Some(_), _) => self
                .report
                .warn(&source, "this sidecar has no file; was that renamed without it?".into()),
            (_, Err(reason)) => self.report.pass_over(&source, reason),
            (_, Ok(_)) if below.to_str().is_none() => {
                self.report.reject(&source, &anyhow!("its name is not UTF-8"), false)
            }
            (_, Ok(format)) => self.add(source, origin, Kind::File(path.to_owned(), format)),
        }
    }

    fn add(&mut self, source: String, origin: &str, kind: Kind) {
        if source.is_empty() || source.len() > MAX_SOURCE_BYTES || source.contains('\0') {
            self.report.reject(
                &source,
                &anyhow!("a source must have 1 to {MAX_SOURCE_BYTES} bytes and no U+0000"),
                false,
            );
        } else {
            self.documents.push(Input { source, origin: origin.to_owned(), kind });
        }
    }
}
