//! Files into a collection: find them, skip the unchanged, read, split, embed, and commit in batches.

mod batch;
mod chunking;
mod discover;
pub mod formats;
mod ready_chunks;
mod report;
mod sidecar;

use std::collections::{BTreeMap, BTreeSet};
use std::io::Read;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use filterc::Canonical;
use serde_json::{Map, Value, json};
use sha2::{Digest, Sha256};

use crate::access::Readers;
use crate::model::{Chunk, Content, Document, Entry, Grant};
use crate::sandbox;
use crate::store::{Store, Writer};
use crate::terminal;
pub use batch::{Batch, Embedding};
use discover::{Input, Kind};
pub use discover::{Inputs, discover};
use formats::{Extracted, Format};
pub use report::Report;

/// Raise it when files would now be read or split differently, so that a rerun redoes them.
const PIPELINE: u32 = 1;

pub struct Options {
    pub collection: String,
    /// For documents that name none of their own. `None` leaves them as they are.
    pub readers: Option<Readers>,
    pub metadata: Map<String, Value>,
    pub prune: bool,
    pub max_file_bytes: u64,
}

pub fn run(
    store: &dyn Store,
    writer: &mut dyn Writer,
    embedding: Embedding,
    inputs: Inputs,
    options: &Options,
) -> Result<Report> {
    let Inputs { documents, origins, unreadable, report } = inputs;
    let known = store.entries(&options.collection)?;
    let mut run = Run {
        former: store.former_grants(&options.collection)?,
        known: known.into_iter().map(|entry| (entry.source.clone(), entry)).collect(),
        batch: Batch::new(store, writer, &options.collection, embedding),
        options,
        report,
    };
    let progress = terminal::progress(documents.len() as u64, terminal::DOCUMENTS_DONE);
    for input in progress.wrap_iter(documents.iter()) {
        run.document(input)?;
    }
    run.batch.flush(&[])?;

    let present: BTreeSet<_> = documents.iter().map(|input| &input.source).collect();
    let is_gone = |entry: &&Entry| {
        let was_seen =
            !unreadable.iter().any(|folder| Path::new(&entry.source).starts_with(folder));
        origins.contains(&entry.origin) && was_seen && !present.contains(&entry.source)
    };
    let gone: Vec<_> =
        run.known.values().filter(is_gone).map(|entry| entry.source.clone()).collect();
    if options.prune {
        run.batch.flush(&gone)?;
        run.report.removed = gone.len();
    } else {
        run.report.gone = gone.len();
    }
    Ok(Report { chunks: run.batch.chunks, embedded: run.batch.embedded, ..run.report })
}

struct Run<'a> {
    batch: Batch<'a>,
    options: &'a Options,
    known: BTreeMap<String, Entry>,
    former: BTreeMap<String, Grant>,
    report: Report,
}

/// What is wrong with one document. Any other error ends the run.
type Rejection = anyhow::Error;

impl Run<'_> {
    fn document(&mut self, input: &Input) -> Result<()> {
        let old = self.known.get(&input.source).cloned();
        let extras = match &input.kind {
            Kind::File(path, _) => sidecar::read(path),
            Kind::Lines(lines) => {
                lines.readers().map(|readers| sidecar::Sidecar { readers, metadata: Map::new() })
            }
        };
        let extras = match extras {
            Ok(extras) => extras,
            Err(cause) => {
                self.report.reject(&input.source, &cause, old.is_some());
                return Ok(());
            }
        };
        let grant = self.grant(&input.source, extras.readers);
        let metadata: Map<_, _> =
            self.options.metadata.clone().into_iter().chain(extras.metadata).collect();

        let read = match &input.kind {
            Kind::File(path, format) => self.file(input, path, *format, metadata)?,
            Kind::Lines(lines) => {
                let fingerprint = fingerprint(lines.texts().map(str::as_bytes), &metadata);
                let content = || {
                    lines
                        .chunks(&input.source, &metadata, self.batch.dimensions())
                        .map(|chunks| Content { chunks, ..Content::default() })
                };
                self.is_changed(input, &fingerprint)
                    .then(|| Ok((fingerprint, content()?)))
                    .transpose()
            }
        };
        let (source, origin) = (input.source.clone(), input.origin.clone());
        match read {
            Ok(Some((fingerprint, content))) => {
                if let Some(old) = old.as_ref().filter(|old| {
                    old.origin != origin && Path::new(&old.origin).join(&source).exists()
                }) {
                    self.report.warn(
                        &source,
                        format!("it replaces the file of the same name from {}", old.origin),
                    );
                }
                *if old.is_some() { &mut self.report.updated } else { &mut self.report.added } += 1;
                return self.batch.add(Document {
                    entry: Entry { source, grant, origin, fingerprint },
                    content,
                });
            }
            Ok(None) if old.as_ref().is_some_and(|old| old.grant != grant) => {
                self.report.updated += 1
            }
            Ok(None) => self.report.unchanged += 1,
            Err(cause) => self.report.reject(&source, &cause, old.is_some()),
        }
        // New readers count at once, even for the earlier version of a file that is broken now.
        match old.filter(|old| old.grant != grant || old.origin != origin) {
            Some(old) => self.batch.keep_content(Entry { grant, origin, ..old }),
            None => Ok(()),
        }
    }

    /// Readers change only on purpose: without any word on them, they stay.
    fn grant(&self, source: &str, own: Option<Readers>) -> Grant {
        let earlier = self.known.get(source).map(|entry| &entry.grant).or(self.former.get(source));
        match (own, earlier, &self.options.readers) {
            (Some(readers), ..) => Grant { readers, is_own: true },
            (_, Some(earlier), flag) if earlier.is_own || flag.is_none() => earlier.clone(),
            (_, _, flag) => Grant { readers: flag.clone().unwrap_or_default(), is_own: false },
        }
    }

    fn is_changed(&self, input: &Input, fingerprint: &str) -> bool {
        self.known.get(&input.source).is_none_or(|old| old.fingerprint != fingerprint)
    }

    /// `None` if the file is as it was.
    fn file(
        &mut self,
        input: &Input,
        path: &Path,
        format: Format,
        mut given: Map<String, Value>,
    ) -> Result<Result<Option<(String, Content)>, Rejection>> {
        let (bytes, modified) = match read_file(path, self.options.max_file_bytes) {
            Ok(file) => file,
            Err(cause) => return Ok(Err(cause)),
        };
        given.entry("last_modified").or_insert(modified.into());
        given.insert("source".into(), input.source.clone().into());
        let fingerprint = fingerprint([&bytes[..]], &given);
        if !self.is_changed(input, &fingerprint) {
            return Ok(Ok(None));
        }

        let extracted = if format.is_risky() {
            sandbox::run(&format, &bytes)?
        } else {
            formats::extract(format, bytes.clone())
        };
        let Extracted { pages, mut metadata, tables, warnings } = match extracted {
            Ok(extracted) => extracted,
            Err(cause) => return Ok(Err(cause)),
        };
        warnings.into_iter().for_each(|warning| self.report.warn(&input.source, warning));
        metadata
            .entry("title")
            .or_insert(path.file_stem().unwrap_or_default().to_string_lossy().into());
        metadata.extend(given);

        let mut chunks = Vec::new();
        for page in &pages {
            metadata.extend(page.number.map(|number| ("pageNumber".to_owned(), number.into())));
            let metadata = match Canonical::new(metadata.clone().into()) {
                Ok(metadata) => metadata,
                Err(cause) => return Ok(Err(cause.into())),
            };
            let texts = chunking::split(&page.text, format.is_markdown(), self.batch.embedder()?);
            chunks.extend(texts.into_iter().map(|text| Chunk {
                text,
                metadata: metadata.clone(),
                vector: None,
            }));
        }
        Ok(Ok(Some((fingerprint, Content { chunks, tables, original: Some(bytes) }))))
    }
}

/// The bytes, and the time of the last change.
fn read_file(path: &Path, max_bytes: u64) -> Result<(Vec<u8>, String), Rejection> {
    let file = std::fs::File::open(path)?;
    let (facts, mut bytes) = (file.metadata()?, Vec::new());
    ensure!(
        facts.len() <= max_bytes,
        "it has {} bytes, and the limit is {} MiB (--max-file-mib)",
        facts.len(),
        max_bytes >> 20
    );
    file.take(max_bytes).read_to_end(&mut bytes)?;
    let modified = jiff::Timestamp::try_from(facts.modified()?)
        .context("its time of change is out of range")?;
    Ok((bytes, formats::utc(modified)))
}

fn fingerprint<'a>(
    parts: impl IntoIterator<Item = &'a [u8]>,
    metadata: &Map<String, Value>,
) -> String {
    let mut settings = json!([PIPELINE, metadata]);
    settings.sort_all_objects();
    hex::encode(
        parts
            .into_iter()
            .fold(Sha256::new_with_prefix(settings.to_string()), Digest::chain_update)
            .finalize(),
    )
}
