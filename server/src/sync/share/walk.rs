//! Which entries of a folder an ingest looks at.

use std::ffi::OsStr;
use std::path::Path;

use filterc_documents::{Converter, Format};

use super::{InputFormat, extension};
use crate::sync::saved::Settings;

/// Where file servers keep deleted files and old versions, out of reach of their readers.
const BINS: [&str; 13] = [
    "$RECYCLE.BIN",
    "RECYCLER",
    "#recycle",
    "@Recycle",
    "Network Trash Folder",
    "#snapshot",
    "~snapshot",
    "~snapsht",
    "@Recently-Snapshot",
    "DfsrPrivate",
    "System Volume Information",
    "@eaDir",
    "lost+found",
];

pub fn is_bin(name: &OsStr) -> bool {
    BINS.iter().any(|bin| name.eq_ignore_ascii_case(bin))
}

/// Also the lock files that office programs put beside an open document.
pub fn is_hidden(name: &OsStr) -> bool {
    name.as_encoded_bytes().starts_with(b".") || name.as_encoded_bytes().starts_with(b"~$")
}

pub fn lies_in_bin(root: &Path, place: &Path) -> bool {
    place.strip_prefix(root).is_ok_and(|below| below.iter().any(is_bin))
}

/// Whether a walk from `root` comes to `place`.
pub fn reaches(root: &Path, place: &Path) -> bool {
    let is_entered = |name| !is_bin(name) && !is_hidden(name);
    place.strip_prefix(root).is_ok_and(|below| below.iter().all(is_entered))
}

/// The error is why such a file is passed over.
pub fn format(
    name: &Path,
    settings: &Settings,
    converters: &[Converter],
) -> Result<InputFormat, &'static str> {
    let format = Format::of(name, converters);
    if settings.converted.contains(&extension(name)) && !matches!(format, Ok(Format::Converted(_)))
    {
        return Ok(InputFormat::Unconverted);
    }
    format.map(InputFormat::File)
}
