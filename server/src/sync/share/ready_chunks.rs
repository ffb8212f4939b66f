//! JSON Lines in which each line is one chunk, stored as it is.

use std::collections::HashMap;
use std::fs::File;
use std::io::{BufRead, BufReader, Read, Seek, SeekFrom};
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result, anyhow, ensure};
use filterc::Canonical;
use filterc_documents::NOT_UTF8;
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use serde::Deserialize;
use serde::de::{DeserializeOwned, IgnoredAny};
use serde_json::{Map, Value};
use sha2::{Digest, Sha256};

use super::sidecar::{check_metadata, checked_readers};
use super::{Found, Grant};
use crate::access::Readers;
use crate::model::Chunk;

/// Where the lines of one source lie, in order.
pub struct Lines {
    file: Arc<File>,
    stretches: Vec<Stretch>,
}

/// Lines that follow each other.
struct Stretch {
    first_number: usize,
    bytes: Range<u64>,
}

/// Those lines, as the file holds them at one moment.
pub struct Texts(Vec<(usize, String)>);

#[derive(Deserialize)]
#[serde(expecting = r#"an object with "source" and "content""#)]
struct Head {
    source: String,
}

/// Unknown keys are refused, because a misspelt `readers` would leave a document open.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Access {
    #[serde(default, deserialize_with = "checked_readers")]
    readers: Option<Readers>,
    metadata: Option<HashMap<String, IgnoredAny>>,
    #[serde(rename = "source")]
    _source: IgnoredAny,
    #[serde(rename = "content")]
    _content: Option<IgnoredAny>,
    #[serde(rename = "vector")]
    _vector: Option<IgnoredAny>,
}

#[derive(Deserialize)]
struct Line {
    content: String,
    metadata: Option<Map<String, Value>>,
    vector: Option<Vec<f32>>,
}

/// Where the saved state keeps a source of this file: as if the file were a folder that holds it.
pub fn place(file: &Path, source: &str) -> PathBuf {
    file.join(format!("#{}", utf8_percent_encode(source, NON_ALPHANUMERIC)))
}

/// A line without a readable source fails the whole file: any document could be lacking it.
pub fn read(path: &Path) -> Result<Vec<(String, Lines)>> {
    let file = Arc::new(as_utf8(File::open(path)?)?);
    let mut documents = Vec::new();
    let mut positions = HashMap::new();
    let mut previous = None;
    each_line(BufReader::new(&*file), 1, |number, bytes, line| {
        let Head { source } = parse(number, line)?;
        let at = *positions.entry(source.clone()).or_insert(documents.len());
        if at == documents.len() {
            let stretches = Vec::with_capacity(1);
            documents.push((source, Lines { file: Arc::clone(&file), stretches }));
        }
        let stretches = &mut documents[at].1.stretches;
        let goes_on = previous.replace(at) == Some(at);
        match stretches.last_mut().filter(|_| goes_on) {
            Some(stretch) => stretch.bytes.end = bytes.end,
            None => stretches.push(Stretch { first_number: number, bytes }),
        }
        Ok(())
    })?;
    Ok(documents)
}

/// Visits each line that is not blank, with its number and its place in the input.
fn each_line(
    input: impl BufRead,
    mut number: usize,
    mut visit: impl FnMut(usize, Range<u64>, &str) -> Result<()>,
) -> Result<()> {
    let mut start = 0;
    for piece in input.split(b'\n') {
        let piece = piece?;
        let next = start + piece.len() as u64 + 1;
        // A carriage return alone ends a line too.
        for line in piece.trim_ascii_end().split(|byte| *byte == b'\r') {
            let end = start + line.len() as u64;
            let line = text(number, line)?;
            if !line.is_empty() {
                visit(number, start..end, line)?;
            }
            start = end + 1;
            number += 1;
        }
        start = next;
    }
    Ok(())
}

/// Lines are found again by their places, so UTF-16 is copied into a temporary file first.
fn as_utf8(mut file: File) -> Result<File> {
    let mut start = Vec::new();
    file.by_ref().take(2).read_to_end(&mut start)?;
    file.rewind()?;
    if encoding_rs::Encoding::for_bom(&start).is_none() {
        return Ok(file);
    }
    let mut copy = tempfile::tempfile()?;
    std::io::copy(&mut encoding_rs_io::DecodeReaderBytes::new(file), &mut copy)?;
    copy.rewind()?;
    Ok(copy)
}

fn text(number: usize, line: &[u8]) -> Result<&str> {
    let text = str::from_utf8(line).map_err(|_| anyhow!("line {number}: {}", NOT_UTF8))?;
    let text = text.trim_matches(|c: char| c.is_whitespace() || matches!(c, '\u{feff}' | '\u{1a}'));
    let advice = "it may be UTF-16 without a byte order mark; save it as UTF-8";
    ensure!(!text.contains('\0'), "line {number}: {advice}");
    Ok(text)
}

fn parse<T: DeserializeOwned>(number: usize, line: &str) -> Result<T> {
    ensure!(line.trim_start().starts_with('{'), "line {number}: expected one JSON object a line");
    serde_json::from_str(line).map_err(|error| {
        let message = error.to_string();
        anyhow!("line {number}: {}", message.split(" at line ").next().unwrap_or_default())
    })
}

impl Lines {
    pub fn read(&self) -> Result<Texts> {
        let mut texts = Vec::new();
        for Stretch { first_number, bytes: Range { start, end } } in &self.stretches {
            let mut file = &*self.file;
            let mut bytes = vec![0; (end - start) as usize];
            file.seek(SeekFrom::Start(*start))?;
            file.read_exact(&mut bytes).context("it changed during this run")?;
            each_line(&*bytes, *first_number, |number, _, line| {
                texts.push((number, line.to_owned()));
                Ok(())
            })?;
        }
        Ok(Texts(texts))
    }
}

impl Texts {
    pub fn digest(&self) -> String {
        let texts = self.0.iter().map(|(_, text)| text);
        hex::encode(texts.fold(Sha256::new(), Digest::chain_update).finalize())
    }

    fn parsed<T: DeserializeOwned>(&self) -> impl Iterator<Item = Result<(usize, T)>> {
        self.0.iter().map(|(number, text)| Ok((*number, parse(*number, text)?)))
    }

    /// Lines are the admin's own export, so their readers replace those of their file.
    pub fn as_sidecar(&self, place: &Path) -> Found {
        match self.readers() {
            Ok(readers) => Found {
                digest: Some(serde_json::json!(readers).to_string()),
                grant: readers.map(|readers| Grant { readers, widen: Some(place.to_owned()) }),
                ..Found::default()
            },
            Err(cause) => Found { error: Some(format!("{cause:#}")), ..Found::default() },
        }
    }

    fn readers(&self) -> Result<Option<Readers>> {
        let mut all: Vec<(usize, Access)> = self.parsed().collect::<Result<_>>()?;
        for (number, Access { metadata, .. }) in &all {
            check_metadata(metadata.iter().flat_map(HashMap::keys))
                .with_context(|| format!("line {number}"))?;
        }
        for [(first, a), (second, b)] in all.array_windows() {
            ensure!(a.readers == b.readers, "lines {first} and {second} disagree on its readers");
        }
        Ok(all.pop().and_then(|(_, access)| access.readers))
    }

    /// `dimensions` is `None` in a keyword-only collection, which has no use for vectors.
    pub fn chunks(
        &self,
        given: &Map<String, Value>,
        dimensions: Option<usize>,
    ) -> Result<Vec<Chunk>> {
        let chunk = |line: Line| {
            let is_text = !line.content.trim().is_empty() && !line.content.contains('\0');
            ensure!(is_text, "the content is empty or holds U+0000");
            let mut metadata = line.metadata.unwrap_or_default();
            metadata.extend(given.clone());
            let vector = line.vector.zip(dimensions).map(|(vector, dimensions)| {
                ensure!(
                    vector.len() == dimensions,
                    "the vector has {} numbers, and the collection's model gives {dimensions}",
                    vector.len()
                );
                filterc_encoder::unit(vector)
            });
            let metadata = Canonical::new(metadata.into())?;
            Ok(Chunk { text: line.content, metadata, vector: vector.transpose()? })
        };
        let numbered = |(number, line)| chunk(line).with_context(|| format!("line {number}"));
        self.parsed().map(|parsed| parsed.and_then(numbered)).collect()
    }
}
