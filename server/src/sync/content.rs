//! A surveyed document to its chunks and tables.

use anyhow::{Result, bail};
use filterc::Canonical;
use filterc_documents::{Format, Reader};

use super::chunking;
use super::extraction::{Extraction, extract};
use super::share::{InputFormat, Unread, read_file};
use super::task::Task;
use super::vectors::Embedding;
use crate::crypto::digest;
use crate::model::{Chunk, Content};
use crate::sandbox::TimedOut;
use crate::{fields, tables};

/// What came of reading one document. An error beside it is ours, and ends the run.
pub enum Read {
    Parts(Parts),
    Rejected(Unread),
    /// Its readers were worked out for other bytes, so it must wait for the next run.
    ChangedMeanwhile,
}

/// A document that is read, but whose pages are not yet split, which needs the model.
#[derive(Default)]
pub struct Parts {
    pages: Vec<(String, Canonical)>,
    is_markdown: bool,
    rest: Content,
    pub warnings: Vec<String>,
}

pub fn read(task: &Task<'_>, dimensions: Option<usize>) -> Result<Read> {
    let Task { input, settings, .. } = task;
    let mut is_converted = false;
    let parts = match &input.kind {
        InputFormat::Unconverted => bail!("{} has no converter", input.source),
        InputFormat::Lines(lines) => {
            let texts = lines.read().ok().filter(|texts| Some(&*texts.digest()) == input.digest());
            let Some(texts) = texts else { return Ok(Read::ChangedMeanwhile) };
            texts.chunks(&settings.metadata, dimensions).map(|chunks| Parts {
                rest: Content { chunks, ..Content::default() },
                ..Parts::default()
            })
        }
        InputFormat::File(format) => {
            let bytes = match read_file(&input.place, settings.max_file_bytes()) {
                Ok(bytes) if Some(&*digest(&bytes)) == input.digest() => bytes,
                Err(error) if input.place.exists() => return Ok(Read::Rejected(error.into())),
                _ => return Ok(Read::ChangedMeanwhile),
            };
            is_converted = matches!(format, Format::Converted(_)) && !bytes.is_empty();
            let reader = Reader { format: format.clone(), include_hidden: settings.include_hidden };
            extract(reader, &bytes)?.and_then(|extracted| describe(task, format, extracted, bytes))
        }
    };
    // A converter that fails may be at fault itself.
    let rejected = |cause: anyhow::Error| {
        let may_pass = is_converted || cause.is::<TimedOut>();
        Read::Rejected(Unread { may_pass, cause: format!("{cause:#}") })
    };
    Ok(parts.map_or_else(rejected, Read::Parts))
}

/// Gives each page and table its metadata.
fn describe(task: &Task<'_>, format: &Format, read: Extraction, bytes: Vec<u8>) -> Result<Parts> {
    let Extraction { pages, mut metadata, tables, warnings } = read;
    let source = &task.input.source;
    fields::add_those_of_file(&mut metadata, source);
    metadata.extend(task.settings.metadata.clone());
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
    Ok(Parts { pages: described, is_markdown: format.is_markdown(), rest, warnings })
}

impl Parts {
    pub fn split(self, embedding: &mut Embedding) -> Result<Content> {
        let mut content = self.rest;
        for (text, metadata) in self.pages {
            for text in chunking::split(&text, self.is_markdown, embedding.embedder()?) {
                content.chunks.push(Chunk { text, metadata: metadata.clone(), vector: None });
            }
        }
        Ok(content)
    }
}
