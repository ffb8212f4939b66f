//! What a chunk gets from its file's name and place.

use std::path::Path;

use filterc_documents::Heading;
use serde_json::{Map, Value};
use unicode_normalization::UnicodeNormalization;

/// Without its folders and extension.
fn file_name(source: &str) -> String {
    Path::new(source).file_stem().unwrap_or_default().to_string_lossy().nfc().collect()
}

/// Adds `title`, `file_format` and `folders`, unless the document sets them itself.
pub fn add_those_of_file(metadata: &mut Map<String, Value>, source: &str) {
    let extension = Path::new(source).extension().unwrap_or_default().to_string_lossy();
    let mut folders: Vec<String> = source.split('/').map(|name| name.nfc().collect()).collect();
    folders.pop();
    metadata.entry("title").or_insert(file_name(source).into());
    metadata.entry("file_format").or_insert(extension.to_lowercase().into());
    metadata.entry("folders").or_insert(folders.into());
}

/// The text of the chunk that stands for a table.
pub fn sample(source: &str, heading: &Heading, summary: &str) -> String {
    let sheet = heading.sheet.as_ref().map(|sheet| format!(", {sheet}")).unwrap_or_default();
    format!("{}{sheet}\n{summary}", file_name(source))
}
