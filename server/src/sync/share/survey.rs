//! One look at everything that a run covers, before anything is decided.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::io::Read;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use serde_json::{Map, Value, json};
use sha2::{Digest, Sha256};

use super::ready_chunks::{self, Lines};
use super::{Scope, Sidecars, Word, walk};
use crate::crypto::digest;
use crate::sync::{Options, Report};
use crate::terminal;
use filterc_documents::{Format, utc};

/// That of JSON Lines, which are stored as they are.
const LINES_VERSION: u32 = 1;
/// Starts the fingerprint of what a converter has read.
const CONVERTED: &str = "converted:";
const MAX_SOURCE_BYTES: usize = 2_000;

#[derive(Default)]
pub struct Survey {
    pub inputs: Vec<Input>,
    pub folders: Vec<PathBuf>,
    pub unreadable: Vec<PathBuf>,
    pub unsupported: HashSet<PathBuf>,
    /// What was said of each place, also of folders and of what is missing.
    pub words: BTreeMap<PathBuf, Word>,
}

/// A document as it lies there.
pub struct Input {
    pub source: String,
    pub root: PathBuf,
    pub place: PathBuf,
    pub kind: InputFormat,
    pub version: Result<Version, Unread>,
    /// Why it is not known who may read it.
    pub doubt: Option<String>,
}

pub enum InputFormat {
    File(Format),
    Lines(Lines),
}

pub struct Version {
    /// Of the bytes alone.
    pub digest: String,
    /// Of everything that the content is made from.
    pub fingerprint: String,
    /// What flags, sidecars and the file system add to the document's own.
    pub metadata: Map<String, Value>,
}

pub struct Unread {
    pub cause: String,
    /// Whether the next run may read the same file.
    pub may_pass: bool,
}

impl Input {
    pub fn is_lines(&self) -> bool {
        matches!(self.kind, InputFormat::Lines(_))
    }

    /// Of a file that was read and is not empty, since all empty files are alike.
    pub fn telling_digest(&self) -> Option<&str> {
        let version = self.version.as_ref().ok().filter(|_| !self.is_lines())?;
        Some(version.digest.as_str()).filter(|own| *own != digest(b""))
    }
}

impl Survey {
    pub fn take(scopes: &[Scope], options: &Options, report: &mut Report) -> Result<Self> {
        let mut surveyor = Surveyor {
            survey: Self::default(),
            sidecars: Sidecars::new(scopes.iter().map(|scope| &scope.given)),
            places: HashMap::new(),
            options,
            report,
        };
        for scope in scopes {
            let path = scope.given.typed.display();
            let found = surveyor.add(scope).with_context(|| path.to_string())?;
            ensure!(
                found > 0 || !options.prune || options.force_prune,
                "{path} holds no documents, as a drive that is not mounted would; nothing was pruned"
            );
            if found == 0 {
                surveyor.report.warn(&path.to_string(), "it holds no documents".into());
            }
        }
        Ok(surveyor.survey)
    }
}

struct Surveyor<'a> {
    survey: Survey,
    sidecars: Sidecars,
    /// By source.
    places: HashMap<String, PathBuf>,
    options: &'a Options,
    report: &'a mut Report,
}

impl Surveyor<'_> {
    /// Says how many documents there are.
    fn add(&mut self, scope: &Scope) -> Result<usize> {
        for place in scope.given.place.ancestors() {
            self.listen(place);
        }
        if scope.given.is_lines {
            return self.add_lines(scope);
        }
        let listing = walk::list(scope, self.options, &mut self.sidecars, self.report);
        for place in listing.folders.iter().chain(&listing.missing_owners) {
            self.listen(place);
        }
        self.survey.folders.extend(listing.folders);
        self.survey.unreadable.extend(listing.unreadable);
        self.survey.unsupported.extend(listing.unsupported);

        let template = "{wide_bar} {pos}/{len} files looked at";
        let progress = terminal::progress(listing.files.len() as u64, template);
        for (place, format) in progress.wrap_iter(listing.files.iter()) {
            let source = scope.source(place);
            if !self.is_new(&source, place)? {
                continue;
            }
            // The sidecar after the bytes: whoever restricts a new text does that first.
            let file = read_file(place, self.options.max_file_bytes);
            self.listen(place);
            let (mut metadata, doubt) = self.inherited(place);
            let version = file.map(|(bytes, modified)| {
                metadata.entry("last_modified").or_insert(modified.into());
                metadata.insert("source".into(), source.clone().into());
                Version::of_file(&bytes, format, self.options.include_hidden, metadata)
            });
            let root = scope.root.clone();
            let place = place.clone();
            let kind = InputFormat::File(format.clone());
            self.survey.inputs.push(Input { source, root, place, kind, version, doubt });
        }
        Ok(listing.files.len())
    }

    fn add_lines(&mut self, scope: &Scope) -> Result<usize> {
        let mut found = 0;
        for (name, lines) in ready_chunks::read(&scope.given.place)? {
            let source = format!("{}{name}", scope.prefix);
            let place = ready_chunks::place(&scope.root, &name);
            if self.options.exclusions.cover(&source) {
                self.report.pass_over(&source, "it is excluded");
                continue;
            }
            found += 1;
            if self.is_new(&source, &place)? {
                let texts = lines.read()?;
                self.survey.words.insert(place.clone(), texts.word());
                let (metadata, doubt) = self.inherited(&place);
                let version = Ok(Version::of(&texts.bytes(), json!(LINES_VERSION), metadata));
                let root = scope.root.clone();
                let kind = InputFormat::Lines(lines);
                self.survey.inputs.push(Input { source, root, place, kind, version, doubt });
            }
        }
        Ok(found)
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

    fn listen(&mut self, place: &Path) {
        if !self.survey.words.contains_key(place) {
            self.survey.words.insert(place.to_owned(), self.sidecars.word(place));
        }
    }

    /// The metadata from the flags down to the place, and the first doubt on the way.
    fn inherited(&self, place: &Path) -> (Map<String, Value>, Option<String>) {
        let mut metadata = self.options.metadata.clone();
        let mut doubt = None;
        let words: Vec<_> =
            place.ancestors().filter_map(|place| self.survey.words.get(place)).collect();
        for word in words.into_iter().rev() {
            metadata.extend(word.metadata.clone());
            doubt = doubt.or(word.doubt.clone());
        }
        (metadata, doubt)
    }
}

impl Version {
    fn of_file(
        bytes: &[u8],
        format: &Format,
        include_hidden: bool,
        metadata: Map<String, Value>,
    ) -> Self {
        if let Format::Converted(converter) = format {
            let mut version =
                Self::of(&[bytes], json!([format.version(), converter.command]), metadata);
            version.fingerprint.insert_str(0, CONVERTED);
            return version;
        }
        let shows_hidden = include_hidden && format.may_hide();
        let reader = if shows_hidden {
            json!([format.version(), "hidden"])
        } else {
            json!(format.version())
        };
        Self::of(&[bytes], reader, metadata)
    }

    pub fn is_converted(fingerprint: &str) -> bool {
        fingerprint.starts_with(CONVERTED)
    }

    fn of(parts: &[&[u8]], reader: Value, metadata: Map<String, Value>) -> Self {
        let mut settings = json!([reader, metadata]);
        settings.sort_all_objects();
        let hash =
            |start: Sha256| hex::encode(parts.iter().fold(start, Digest::chain_update).finalize());
        Self {
            digest: hash(Sha256::new()),
            fingerprint: hash(Sha256::new_with_prefix(settings.to_string())),
            metadata,
        }
    }
}

/// The bytes, and the time of the last change.
pub fn read_file(path: &Path, max_bytes: u64) -> Result<(Vec<u8>, String), Unread> {
    let passing = |error: std::io::Error| Unread { cause: error.to_string(), may_pass: true };
    let lasting = |cause| Unread { cause, may_pass: false };
    let file = std::fs::File::open(path).map_err(passing)?;
    let facts = file.metadata().map_err(passing)?;
    let mut bytes = Vec::new();
    if facts.len() > max_bytes {
        let size = facts.len();
        let limit = max_bytes >> 20;
        return Err(lasting(format!(
            "it has {size} bytes, and the limit is {limit} MiB (--max-file-mib)"
        )));
    }
    file.take(max_bytes).read_to_end(&mut bytes).map_err(passing)?;
    let modified = jiff::Timestamp::try_from(facts.modified().map_err(passing)?)
        .map_err(|_| lasting("its time of change is out of range".into()))?;
    Ok((bytes, utc(modified)))
}
