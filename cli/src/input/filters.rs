//! A file of filters: one a line in either form, JSON objects over several lines, or a JSON array.

use std::path::Path;

use filterc::Filter;
use serde::de::IgnoredAny;
use serde_json::Deserializer;
use serde_json::value::RawValue;

use crate::exit::{Result, Stop};
use crate::output;

/// The filters in the text of a file, each with the line on which it starts.
pub fn filters(path: &Path, text: &str) -> Result<Vec<(usize, Filter)>> {
    let pieces = if text.trim_start().starts_with('[') {
        items(text).map_err(|error| Stop::in_file(path, format!("it is no JSON array: {error}")))?
    } else {
        lines_and_objects(text)
    };
    if pieces.is_empty() {
        return Err(Stop::in_file(path, "the file holds no filter"));
    }
    let mut filters = Vec::new();
    let mut line = 1;
    let mut counted = 0;
    for piece in pieces {
        let start = piece.as_ptr().addr() - text.as_ptr().addr();
        line += text[counted..start].matches('\n').count();
        counted = start;
        let filter = Filter::parse(piece).inspect_err(|_| {
            output::note(&format!("{}: the filter in line {line} is invalid", path.display()));
        })?;
        filters.push((line, filter));
    }
    Ok(filters)
}

/// They stay text, since only the filter's own parser sees a key that stands twice.
fn items(text: &str) -> serde_json::Result<Vec<&str>> {
    let items: Vec<&RawValue> = serde_json::from_str(text)?;
    Ok(items.into_iter().map(RawValue::get).collect())
}

/// Skips blank lines, lines that start with `#`, and the byte order marks of joined files.
fn lines_and_objects(mut text: &str) -> Vec<&str> {
    let mut pieces = Vec::new();
    loop {
        text = text.trim_start_matches(|c: char| c.is_whitespace() || c == '\u{feff}');
        let Some(line) = text.lines().next() else { return pieces };
        let (piece, rest) = text.split_at(object_length(text).unwrap_or(line.len()));
        if !piece.starts_with('#') {
            pieces.push(piece);
        }
        text = rest;
    }
}

/// The bytes of the JSON object at the start. A broken one ends with the line of its fault.
fn object_length(text: &str) -> Option<usize> {
    if !text.starts_with('{') {
        return None;
    }
    let mut values = Deserializer::from_str(text).into_iter::<IgnoredAny>();
    Some(match values.next()? {
        Ok(_) => values.byte_offset(),
        Err(error) => text.split_inclusive('\n').take(error.line().max(1)).map(str::len).sum(),
    })
}
