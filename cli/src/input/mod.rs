//! Reading what users give us: filters, documents and small text files.

mod decode;
mod documents;
mod filters;
mod lines;
mod payload;
mod record;

use std::ffi::OsStr;
use std::io::Read;
use std::path::Path;

use filterc::columns::Columns;
use filterc::schema::Schema;
use filterc::{Filter, limits};

use crate::exit::{Result, Stop};
pub use documents::Documents;
pub use filters::filters;
pub use payload::PayloadFlag;
pub use record::one_line;

/// Far more than any schema, case file or list of known failures.
const MAX_TEXT_BYTES: usize = 64 << 20;

/// Reads a filter given as itself, as `@file`, or as `-` for standard input.
pub fn filter(argument: &OsStr) -> Result<Filter> {
    read_filter(argument, |bytes| Filter::parse(bytes))
}

/// The same for a filter that `parse` reads.
pub fn read_filter<T>(
    argument: &OsStr,
    parse: impl FnOnce(&[u8]) -> std::result::Result<T, filterc::Error>,
) -> Result<T> {
    let path = match argument.to_str() {
        Some("-") => Path::new("-"),
        Some(text) if text.starts_with('@') => Path::new(&text[1..]),
        _ => {
            let parsed = parse(argument.as_encoded_bytes());
            if parsed.is_err() && Path::new(argument).is_file() {
                return Err(Stop::Input(format!(
                    "{0} is a file, not a filter; to read the filter from it, write @{0}",
                    argument.display()
                )));
            }
            return Ok(parsed?);
        }
    };
    // One byte past the limit is enough for the parser to refuse it.
    Ok(parse(&bytes(path, limits::FILTER_BYTES + 1)?)?)
}

/// Refuses to read more than one of a command's inputs from standard input.
pub fn check_one_stdin<'a>(
    filter: Option<&OsStr>,
    files: impl IntoIterator<Item = &'a Path>,
) -> Result {
    let filters = usize::from(filter.is_some_and(|filter| filter == "-" || filter == "@-"));
    let is_stdin = |path: &&Path| *path == Path::new("-") || *path == Path::new("/dev/stdin");
    if filters + files.into_iter().filter(is_stdin).count() > 1 {
        return Err(Stop::Input("two inputs cannot both come from standard input".into()));
    }
    Ok(())
}

pub fn schema(path: &Path) -> Result<Schema> {
    Schema::from_json(&text(path)?).map_err(|error| Stop::in_file(path, error))
}

pub fn columns(path: &Path) -> Result<Columns> {
    Columns::from_json(&text(path)?).map_err(|error| Stop::in_file(path, error))
}

pub fn text(path: &Path) -> Result<String> {
    let bytes = bytes(path, MAX_TEXT_BYTES + 1)?;
    if bytes.len() > MAX_TEXT_BYTES {
        return Err(Stop::in_file(path, "the file is larger than 64 MiB"));
    }
    let text = String::from_utf8(bytes).map_err(|error| {
        let (before, rest) = error.as_bytes().split_at(error.utf8_error().valid_up_to());
        Stop::in_file(
            path,
            format!("line {}: {}", 1 + decode::line_breaks(before), decode::not_utf8(rest[0])),
        )
    })?;
    Ok(text.replace("\r\n", "\n").replace('\r', "\n"))
}

fn bytes(path: &Path, limit: usize) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    let read = decode::open(path).and_then(|file| file.take(limit as u64).read_to_end(&mut bytes));
    read.map(|_| bytes).map_err(|error| Stop::in_file(path, error))
}
