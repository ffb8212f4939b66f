//! A surveyed document to its chunks and tables.

use std::path::Path;
use std::thread::{Scope, ScopedJoinHandle};

use anyhow::{Context, Result};
use filterc::Canonical;
use filterc_documents::{Format, Reader};
use unicode_normalization::UnicodeNormalization;

use super::batch::Batch;
use super::extraction::{Extraction, extract};
use super::share::{Input, InputFormat, Unread, Version, read_file};
use super::{Options, chunking};
use crate::crypto::digest;
use crate::model::{Chunk, Content};
use crate::sandbox::TimedOut;
use crate::tables;

const SMALL_BYTES: u64 = 4 << 20;

/// What came of reading one document. An error beside it is ours, and ends the run.
pub enum Read {
    Parts(Parts),
    Rejected(Unread),
    /// Its readers were worked out for other bytes, so it must wait for the next run.
    ChangedMeanwhile,
}

/// A document that is read, but not yet split, which needs the model.
pub enum Parts {
    Pages {
        pages: Vec<(String, Canonical)>,
        is_markdown: bool,
        rest: Content,
        warnings: Vec<String>,
    },
    Chunks(Vec<Chunk>),
}

fn rejected(cause: anyhow::Error) -> Read {
    Read::Rejected(Unread { may_pass: cause.is::<TimedOut>(), cause: format!("{cause:#}") })
}

/// A document that another thread may be reading already.
pub enum Reading<'scope> {
    Begun(ScopedJoinHandle<'scope, Result<Read>>),
    Waiting(&'scope Input, &'scope Version),
}

impl<'scope> Reading<'scope> {
    /// Begins with a small file. A large one waits, so that no two are in memory at once.
    pub fn begin(
        threads: &'scope Scope<'scope, '_>,
        input: &'scope Input,
        version: &'scope Version,
        options: &'scope Options,
    ) -> Self {
        let is_small = input.place.metadata().is_ok_and(|facts| facts.len() < SMALL_BYTES);
        match &input.kind {
            InputFormat::File(format) if is_small => {
                Self::Begun(threads.spawn(move || file(input, format, version, options)))
            }
            _ => Self::Waiting(input, version),
        }
    }

    pub fn finish(self, options: &Options, dimensions: Option<usize>) -> Result<Read> {
        match self {
            Self::Begun(thread) => thread.join().ok().context("a reader has crashed")?,
            Self::Waiting(input, version) => {
                let lines = match &input.kind {
                    InputFormat::File(format) => return file(input, format, version, options),
                    InputFormat::Lines(lines) => lines,
                };
                let texts = lines.read().ok().filter(|texts| texts.digest() == version.digest);
                let Some(texts) = texts else { return Ok(Read::ChangedMeanwhile) };
                let chunks = texts.chunks(&input.source, &version.metadata, dimensions);
                Ok(chunks.map_or_else(rejected, |chunks| Read::Parts(Parts::Chunks(chunks))))
            }
        }
    }
}

fn file(input: &Input, format: &Format, version: &Version, options: &Options) -> Result<Read> {
    let Input { source, place, .. } = input;
    let bytes = match read_file(place, options.max_file_bytes) {
        Ok((bytes, _)) if digest(&bytes) == version.digest => bytes,
        Err(unread) if place.exists() => return Ok(Read::Rejected(unread)),
        _ => return Ok(Read::ChangedMeanwhile),
    };
    let reader = Reader { format: format.clone(), include_hidden: options.include_hidden };
    let parts = extract(reader, &bytes)?
        .and_then(|extracted| pages(source, version, format, extracted, bytes));
    Ok(parts.map_or_else(rejected, Read::Parts))
}

fn pages(
    source: &str,
    version: &Version,
    format: &Format,
    extracted: Extraction,
    bytes: Vec<u8>,
) -> Result<Parts> {
    let Extraction { pages, mut metadata, tables, warnings } = extracted;
    let name = Path::new(source).file_stem().unwrap_or_default();
    let name: String = name.to_string_lossy().nfc().collect();
    metadata.entry("title").or_insert(name.clone().into());
    metadata.extend(version.metadata.clone());
    let mut rest = Content { original: Some(bytes), ..Content::default() };
    for (position, (table, summary)) in tables.into_iter().enumerate() {
        let mut metadata = metadata.clone();
        metadata.insert(tables::POINTER.to_owned(), position.into());
        let sheet =
            table.heading.sheet.as_ref().map(|sheet| format!(", {sheet}")).unwrap_or_default();
        let text = format!("{name}{sheet}\n{summary}");
        let metadata = Canonical::new(metadata.into())?;
        rest.chunks.push(Chunk { text, metadata, vector: None });
        rest.tables.push(table);
    }
    let mut described = Vec::new();
    for page in pages {
        metadata.extend(page.number.map(|number| ("pageNumber".to_owned(), number.into())));
        described.push((page.text, Canonical::new(metadata.clone().into())?));
    }
    Ok(Parts::Pages { pages: described, is_markdown: format.is_markdown(), rest, warnings })
}

impl Parts {
    pub fn warnings(&self) -> &[String] {
        match self {
            Self::Pages { warnings, .. } => warnings,
            Self::Chunks(_) => &[],
        }
    }

    pub fn split(self, batch: &mut Batch<'_>) -> Result<Content> {
        let (pages, is_markdown, mut content) = match self {
            Self::Chunks(chunks) => return Ok(Content { chunks, ..Content::default() }),
            Self::Pages { pages, is_markdown, rest, .. } => (pages, is_markdown, rest),
        };
        for (text, metadata) in pages {
            for text in chunking::split(&text, is_markdown, batch.embedder()?) {
                content.chunks.push(Chunk { text, metadata: metadata.clone(), vector: None });
            }
        }
        Ok(content)
    }
}
