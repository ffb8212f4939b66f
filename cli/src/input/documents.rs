//! Documents one at a time, from JSON Lines, a JSON array, or pretty-printed objects in a row.
//! Memory grows with the largest document, not with the file.

use std::fmt::Display;
use std::io::{Cursor, Read};
use std::path::{Path, PathBuf};

use filterc::schema::Schema;
use filterc::{Canonical, Filter};
use filterc_memory::{GaveUp, Scanned, Scanner};
use serde_json::{Deserializer, Value};

use super::decode::{self, line_breaks};
use super::record::{Parsed, Record};
use super::{lines, payload};
use crate::exit::{Result, Stop};
use crate::output;

const CHUNK: usize = 64 * 1024;
const SHOWN_BYTES: usize = 24;
/// How far to look for metadata that lies one level down.
const SAMPLE_BYTES: u64 = 256 << 10;
const SAMPLE_DOCUMENTS: usize = 20;

pub struct Documents {
    path: PathBuf,
    /// `None` after the end.
    source: Option<Box<dyn Read>>,
    buffer: Vec<u8>,
    /// Where the unread part of `buffer` starts, and its line.
    at: usize,
    line: usize,
    expecting: Expecting,
    payload_key: Option<String>,
    has_seen_payload: bool,
    is_array: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Expecting {
    Anything,
    Object,
    FirstItem,
    Item,
    CommaOrBracket,
    Nothing,
}

impl Documents {
    /// Warns if the fields of `filter`, or without one the metadata, seem to lie one level down.
    pub fn open(path: &Path, payload_key: Option<&str>, filter: Option<&Filter>) -> Result<Self> {
        let mut source = decode::open(path).map_err(|error| Stop::in_file(path, error))?;
        let mut start = Vec::new();
        source
            .by_ref()
            .take(SAMPLE_BYTES)
            .read_to_end(&mut start)
            .map_err(|error| Stop::in_file(path, error))?;

        let mut sample = Self::new(path, Cursor::new(start.clone()), payload_key);
        let first = || Some(sample.next().ok()??.metadata.into_value());
        let first: Vec<_> = std::iter::from_fn(first).take(SAMPLE_DOCUMENTS).collect();
        if let Some(key) = payload_key.filter(|_| !first.is_empty() && !sample.has_seen_payload) {
            // With a misspelt key, every document would pass each `$ne`.
            return Err(Stop::in_file(
                path,
                format!("--payload-key: none of the first documents has `{key}`"),
            ));
        }
        let hidden = match filter {
            Some(filter) => payload::hiding(&first, &filter.fields())
                .map(|(key, field)| (key, format!("`{field}`"))),
            None => payload::likely_key(&first).map(|key| (key, "the metadata".to_owned())),
        };
        if let Some((key, what)) = hidden {
            let key = payload_key.map_or(key.to_owned(), |above| format!("{above}.{key}"));
            output::warn(&format!(
                "{what} lies one level down; to read it there, pass --payload-key {key}"
            ));
        }
        let documents = Self::new(path, Cursor::new(start).chain(source), payload_key);
        Ok(Self { is_array: sample.is_array, ..documents })
    }

    fn new(path: &Path, source: impl Read + 'static, payload_key: Option<&str>) -> Self {
        Self {
            path: path.to_owned(),
            source: Some(Box::new(source)),
            buffer: Vec::new(),
            at: 0,
            line: 1,
            expecting: Expecting::Anything,
            payload_key: payload_key.map(str::to_owned),
            has_seen_payload: false,
            is_array: false,
        }
    }

    /// Emits each document that passes the filter, as it is written. Each must obey the schema.
    pub fn filter(
        mut self,
        filter: &Filter,
        schema: Option<&Schema>,
        emit: &mut dyn FnMut(&[u8]) -> Result,
    ) -> Result {
        let matcher = filter.matcher();
        let scanner = Scanner::for_filter(filter).with_schema(schema.unwrap_or(&Schema::default()));
        let scanner = self.at_payload(scanner);
        if let Some(source) = self.source.as_mut().filter(|_| !self.is_array) {
            let progress = lines::filter(source, &scanner, &matcher, emit)?;
            self.buffer = progress.rest;
            self.line = 1 + progress.lines;
            if progress.has_documents {
                self.expecting = Expecting::Object;
            }
            if let Some(error) = progress.read_error {
                *source = Box::new(Failed(Some(error)));
            }
        }
        let path = self.path.clone();
        self.each(scanner, |record| {
            if let Some(breach) = schema.and_then(|schema| record.breach(schema)) {
                return Err(Stop::in_file(&path, format!("line {}: {breach}", record.line)));
            }
            if matcher.matches(&record.metadata) {
                emit(record.metadata.text().as_bytes())?;
            }
            Ok(())
        })
    }

    /// Visits each document as the scanner sees it, which is far quicker than parsing it.
    pub fn each(mut self, scanner: Scanner, mut visit: impl FnMut(Record<'_>) -> Result) -> Result {
        let mut scanner = self.at_payload(scanner);
        let key = self.payload_key.clone();
        let mut visit = |metadata: Scanned<'_>, line| {
            visit(Record { metadata, line, payload_key: key.as_deref() })
        };
        while let Some(then) = self.move_to_document()? {
            match scanner.scan(&self.buffer[self.at..]) {
                Ok(metadata) => {
                    let length = metadata.text().len();
                    visit(metadata, self.line)?;
                    self.pass(length, then);
                }
                Err(GaveUp::AtEnd) if self.source.is_some() => self.read_more()?,
                Err(_) => {
                    let parsed = self.parse(then)?;
                    let text = String::from_utf8_lossy(parsed.written);
                    visit(scanner.adopt(&parsed.metadata, &text), parsed.line)?;
                }
            }
        }
        Ok(())
    }

    pub fn next(&mut self) -> Result<Option<Parsed<'_>>> {
        self.move_to_document()?.map(|then| self.parse(then)).transpose()
    }

    fn at_payload(&self, scanner: Scanner) -> Scanner {
        scanner.under(self.payload_key.iter().flat_map(|key| key.split('.')))
    }

    /// Stops in front of the next document, and says what must follow that.
    fn move_to_document(&mut self) -> Result<Option<Expecting>> {
        use Expecting::{Anything, CommaOrBracket, FirstItem, Item, Nothing, Object};
        loop {
            self.expecting = match (self.expecting, self.skip_blanks()?) {
                (Anything | Object | Nothing, None) => return Ok(None),
                (Anything | Object, Some(b'{')) => return Ok(Some(Object)),
                (FirstItem | Item, Some(b'{')) => return Ok(Some(CommaOrBracket)),
                (Anything, Some(b'[')) => {
                    self.is_array = true;
                    FirstItem
                }
                (CommaOrBracket, Some(b',')) => Item,
                (FirstItem | CommaOrBracket, Some(b']')) => Nothing,
                (_, None) => return Err(self.fault(self.line, "the file ends inside the array")),
                (expecting, Some(_)) => return Err(self.unexpected(expecting)),
            };
            self.at += 1;
        }
    }

    /// Moves behind a document.
    fn pass(&mut self, length: usize, then: Expecting) {
        self.line += line_breaks(&self.buffer[self.at..self.at + length]);
        self.at += length;
        self.expecting = then;
    }

    /// An error about the document in this line.
    pub fn fault(&self, line: usize, problem: impl Display) -> Stop {
        Stop::in_file(&self.path, format!("line {line}: {problem}"))
    }

    fn unexpected(&mut self, expecting: Expecting) -> Stop {
        if self.buffer.len() - self.at < SHOWN_BYTES {
            // Only to show more of the line.
            let _ = self.read_more();
        }
        let expected = match expecting {
            Expecting::CommaOrBracket => "`,` or `]` after a document",
            Expecting::Nothing => "nothing after the array",
            _ => "a document, which is a JSON object in { }",
        };
        let rest = &self.buffer[self.at..];
        if rest.starts_with("\u{fffd}".as_bytes()) {
            return Stop::in_file(
                &self.path,
                format!("the file is broken UTF-16 in line {}", self.line),
            );
        }
        let found = String::from_utf8_lossy(&rest[..rest.len().min(SHOWN_BYTES)]);
        self.fault(
            self.line,
            format!(
                "expected {expected}, found `{}`",
                found.split(['\r', '\n']).next().unwrap_or_default()
            ),
        )
    }

    /// Moves to the next byte that matters. Joined files leave byte order marks between documents.
    fn skip_blanks(&mut self) -> Result<Option<u8>> {
        loop {
            match self.buffer[self.at..] {
                [] | [b'\r' | 0xEF] | [0xEF, 0xBB] if self.source.is_some() => self.read_more()?,
                [0xEF, 0xBB, 0xBF, ..] => self.at += 3,
                [b' ' | b'\t', ..] | [b'\r', b'\n', ..] => self.at += 1,
                [b'\n' | b'\r', ..] => (self.at, self.line) = (self.at + 1, self.line + 1),
                ref rest => return Ok(rest.first().copied()),
            }
        }
    }

    fn parse(&mut self, then: Expecting) -> Result<Parsed<'_>> {
        let mut is_retry = false;
        let (value, length) = loop {
            let mut values = Deserializer::from_slice(&self.buffer[self.at..]).into_iter::<Value>();
            match values.next().transpose() {
                Ok(value) => break (value.unwrap_or_default(), values.byte_offset()),
                // Any error may come from the buffer ending inside a token.
                Err(error) if self.source.is_some() && (error.is_eof() || !is_retry) => {
                    is_retry = !error.is_eof();
                    self.read_more()?;
                }
                Err(error) => return Err(self.broken(&error)),
            }
        };
        let start = self.at;
        let line = self.line;
        let value = self.metadata_of(value)?;
        let metadata = Canonical::new(value).map_err(|error| self.fault(line, error))?;
        self.pass(length, then);
        Ok(Parsed { metadata, line, written: &self.buffer[start..self.at] })
    }

    /// A record without the payload key has no fields, as in a store.
    fn metadata_of(&mut self, record: Value) -> Result<Value> {
        let Some(key) = &self.payload_key else { return Ok(record) };
        let metadata =
            payload::take(record, key).map_err(|problem| self.fault(self.line, problem))?;
        self.has_seen_payload |= metadata.is_some();
        Ok(metadata.unwrap_or_else(|| serde_json::json!({})))
    }

    fn broken(&self, error: &serde_json::Error) -> Stop {
        let rest = &self.buffer[self.at..];
        let lines_before: usize = rest
            .split_inclusive(|byte| *byte == b'\n')
            .take(error.line().saturating_sub(1))
            .map(<[u8]>::len)
            .sum();
        let read = &rest[..rest.len().min(lines_before + error.column())];
        let message = error.to_string();
        let cause = message.split(" at line ").next().unwrap_or_default();
        if let Err(encoding) = std::str::from_utf8(&rest[..rest.len().min(read.len() + 4)])
            && encoding.error_len().is_some()
        {
            let (valid, invalid) = rest.split_at(encoding.valid_up_to());
            return self.fault(self.line + line_breaks(valid), decode::not_utf8(invalid[0]));
        }
        let place = match line_breaks(read.trim_ascii_end()) {
            0 => format!("column {}", String::from_utf8_lossy(read).chars().count()),
            later => format!("line {}", self.line + later),
        };
        let culprit = &rest[read.len().saturating_sub(1)..];
        let cause = if error.is_eof() {
            "the file ends inside it"
        } else if culprit.starts_with(b"NaN") || culprit.starts_with(b"Infinity") {
            "NaN and Infinity are no JSON, although Python writes them; write null or leave the field out"
        } else {
            cause
        };
        self.fault(self.line, format!("the document is not valid JSON: {cause} ({place})"))
    }

    /// Reads at least as much again as is unread, so that a large document is not parsed often.
    fn read_more(&mut self) -> Result {
        self.buffer.drain(..self.at);
        self.at = 0;
        let wanted = 2 * self.buffer.len() + 1;
        while let Some(source) = self.source.as_mut().filter(|_| self.buffer.len() < wanted) {
            let filled = self.buffer.len();
            self.buffer.resize(filled + CHUNK, 0);
            let length = source
                .read(&mut self.buffer[filled..])
                .map_err(|error| Stop::in_file(&self.path, error))?;
            self.buffer.truncate(filled + length);
            self.source.take_if(|_| length == 0);
        }
        Ok(())
    }
}

/// Holds an error back until what was read before it has been dealt with.
struct Failed(Option<std::io::Error>);

impl Read for Failed {
    fn read(&mut self, _: &mut [u8]) -> std::io::Result<usize> {
        self.0.take().map_or(Ok(0), Err)
    }
}
