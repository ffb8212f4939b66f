//! A surveyed document to its chunks and tables.

use std::thread::{Scope, ScopedJoinHandle};

use anyhow::{Context, Result};
use filterc::Canonical;
use filterc_documents::{Format, Reader};

use super::batch::Batch;
use super::chunking;
use super::extraction::{Extraction, extract};
use super::saved::{Origin, Settings};
use super::share::{InputFormat, Unread, read_file};
use super::task::Task;
use crate::crypto::digest;
use crate::model::{Chunk, Content};
use crate::sandbox::TimedOut;
use crate::{fields, tables};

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

/// A converter that fails may be at fault itself.
fn rejected(cause: anyhow::Error, is_converted: bool) -> Read {
    let may_pass = is_converted || cause.is::<TimedOut>();
    Read::Rejected(Unread { may_pass, cause: format!("{cause:#}") })
}

/// A document that another thread may be reading already.
pub enum Reading<'scope> {
    Begun(ScopedJoinHandle<'scope, Result<Read>>),
    Waiting(&'scope Task<'scope>),
}

impl<'scope> Reading<'scope> {
    /// Begins with a small file. A large one waits, so that no two are in memory at once.
    pub fn begin(threads: &'scope Scope<'scope, '_>, task: &'scope Task<'scope>) -> Self {
        let is_small = task.input.place.metadata().is_ok_and(|facts| facts.len() < SMALL_BYTES);
        match &task.input.kind {
            InputFormat::File(format) if is_small => {
                let Task { origin, settings, entry, .. } = task;
                Self::Begun(threads.spawn(move || file(&entry.source, origin, format, settings)))
            }
            _ => Self::Waiting(task),
        }
    }

    pub fn finish(self, dimensions: Option<usize>) -> Result<Read> {
        let Task { input, origin, settings, .. } = match self {
            Self::Begun(thread) => return thread.join().ok().context("a reader has crashed")?,
            Self::Waiting(task) => task,
        };
        let lines = match &input.kind {
            InputFormat::File(format) => return file(&input.source, origin, format, settings),
            InputFormat::Unconverted => anyhow::bail!("{} has no converter", input.source),
            InputFormat::Lines(lines) => lines,
        };
        let texts = lines.read().ok().filter(|texts| Some(&*texts.digest()) == input.digest());
        let Some(texts) = texts else { return Ok(Read::ChangedMeanwhile) };
        let chunks = texts.chunks(&settings.metadata, dimensions);
        Ok(chunks.map_or_else(
            |cause| rejected(cause, false),
            |chunks| Read::Parts(Parts::Chunks(chunks)),
        ))
    }
}

fn file(source: &str, origin: &Origin, format: &Format, settings: &Settings) -> Result<Read> {
    let bytes = match read_file(&origin.place, settings.max_file_bytes()) {
        Ok(bytes) if Some(digest(&bytes)) == origin.digest => bytes,
        Err(error) if origin.place.exists() => return Ok(Read::Rejected(error.into())),
        _ => return Ok(Read::ChangedMeanwhile),
    };
    let is_converted = matches!(format, Format::Converted(_)) && !bytes.is_empty();
    let reader = Reader { format: format.clone(), include_hidden: settings.include_hidden };
    let parts =
        extract(reader, &bytes)?.and_then(|read| pages(source, settings, format, read, bytes));
    Ok(parts.map_or_else(|cause| rejected(cause, is_converted), Read::Parts))
}

fn pages(
    source: &str,
    settings: &Settings,
    format: &Format,
    extracted: Extraction,
    bytes: Vec<u8>,
) -> Result<Parts> {
    let Extraction { pages, mut metadata, tables, warnings } = extracted;
    fields::add_those_of_file(&mut metadata, source);
    metadata.extend(settings.metadata.clone());
    let mut rest = Content { original: Some(bytes), ..Content::default() };
    for (position, (table, summary)) in tables.into_iter().enumerate() {
        let mut metadata = metadata.clone();
        metadata.insert(tables::POINTER.to_owned(), position.into());
        let text = fields::sample(source, &table.heading, &summary);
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
