//! JSON Lines in which each line is one chunk, stored as it is.

use std::collections::HashMap;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use anyhow::{Context, Result, anyhow, ensure};
use filterc::Canonical;
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use serde::Deserialize;
use serde::de::{DeserializeOwned, IgnoredAny};
use serde_json::{Map, Value};

use super::Word;
use super::sidecar::{check_metadata, never_null};
use crate::access::Readers;
use crate::decode;
use crate::model::Chunk;

/// The lines of one source, in order, each with its number.
pub struct Lines {
    file: Rc<str>,
    lines: Vec<(usize, Range<usize>)>,
}

#[derive(Deserialize)]
#[serde(expecting = r#"an object with "source" and "content""#)]
struct Head {
    source: String,
}

/// Unknown keys are refused, because a misspelt `readers` would leave a document open.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Access {
    #[serde(default, deserialize_with = "never_null")]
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

/// Where the memory keeps a source of this file: as if the file were a folder that holds it.
pub fn place(file: &Path, source: &str) -> PathBuf {
    file.join(format!("#{}", utf8_percent_encode(source, NON_ALPHANUMERIC)))
}

/// A line without a readable source fails the whole file: any document could be lacking it.
pub fn read(path: &Path) -> Result<Vec<(String, Lines)>> {
    let file: Rc<str> = decode::read_exactly(path)?.into();
    let (mut documents, mut positions, mut start) = (Vec::new(), HashMap::new(), 0);
    for (number, line) in (1..).zip(file.split_inclusive('\n')) {
        let range = start..start + line.len();
        start = range.end;
        if !line.trim().is_empty() {
            let Head { source } = parse(number, line)?;
            let at = *positions.entry(source.clone()).or_insert(documents.len());
            if at == documents.len() {
                documents.push((source, Lines { file: Rc::clone(&file), lines: Vec::new() }));
            }
            documents[at].1.lines.push((number, range));
        }
    }
    Ok(documents)
}

fn parse<T: DeserializeOwned>(number: usize, line: &str) -> Result<T> {
    ensure!(line.trim_start().starts_with('{'), "line {number}: expected one JSON object a line");
    serde_json::from_str(line).map_err(|error| {
        anyhow!(
            "line {number}: {}",
            error.to_string().split(" at line ").next().unwrap_or_default()
        )
    })
}

impl Lines {
    pub fn texts(&self) -> impl Iterator<Item = &str> {
        self.lines.iter().map(|(_, range)| self.file[range.clone()].trim())
    }

    fn parsed<T: DeserializeOwned>(&self) -> impl Iterator<Item = Result<(usize, T)>> {
        self.lines
            .iter()
            .zip(self.texts())
            .map(|((number, _), text)| Ok((*number, parse(*number, text)?)))
    }

    pub fn word(&self) -> Word {
        match self.readers() {
            Ok(readers) => {
                Word { stamp: serde_json::json!(readers).to_string(), readers, ..Word::default() }
            }
            Err(cause) => Word { doubt: Some(format!("{cause:#}")), ..Word::default() },
        }
    }

    fn readers(&self) -> Result<Option<Readers>> {
        let mut all: Vec<(usize, Access)> = self.parsed().collect::<Result<_>>()?;
        for (number, Access { metadata, .. }) in &all {
            check_metadata(metadata.iter().flat_map(HashMap::keys))
                .with_context(|| format!("line {number}"))?;
        }
        for pair in all.windows(2) {
            ensure!(
                pair[0].1.readers == pair[1].1.readers,
                "lines {} and {} disagree on its readers",
                pair[0].0,
                pair[1].0
            );
        }
        Ok(all.pop().and_then(|(_, access)| access.readers))
    }

    /// `dimensions` is `None` in a keyword-only collection, which has no use for vectors.
    pub fn chunks(
        &self,
        source: &str,
        defaults: &Map<String, Value>,
        dimensions: Option<usize>,
    ) -> Result<Vec<Chunk>> {
        let chunk = |line: Line| {
            ensure!(
                !line.content.trim().is_empty() && !line.content.contains('\0'),
                "the content is empty or holds U+0000"
            );
            let own = line.metadata.unwrap_or_default();
            let metadata = defaults
                .clone()
                .into_iter()
                .chain(own)
                .chain([("source".to_owned(), source.into())])
                .collect();
            let vector = line.vector.zip(dimensions).map(|(vector, dimensions)| {
                ensure!(
                    vector.len() == dimensions,
                    "the vector has {} numbers, and the collection's model gives {dimensions}",
                    vector.len()
                );
                filterc_encoder::unit(vector)
            });
            Ok(Chunk {
                text: line.content,
                metadata: Canonical::new(metadata)?,
                vector: vector.transpose()?,
            })
        };
        self.parsed()
            .map(|parsed| {
                parsed.and_then(|(number, line)| {
                    chunk(line).with_context(|| format!("line {number}"))
                })
            })
            .collect()
    }
}
