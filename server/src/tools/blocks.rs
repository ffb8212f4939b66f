//! A hit as a block of `[label]: value` lines, which stored text cannot forge.

use std::fmt::Write as _;

use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

use crate::model::Hit;
use crate::tables;

const LABELS: [&str; 3] = ["Source", "Content", "Download Link"];

/// Whatever some reader takes for the end of a line.
fn ends_line(c: char) -> bool {
    matches!(
        c,
        '\n' | '\r' | '\u{b}' | '\u{c}' | '\u{1c}'..='\u{1e}' | '\u{85}' | '\u{2028}' | '\u{2029}'
    )
}

/// Line ends and other control characters become JSON escapes.
pub fn one_line(text: &str) -> String {
    let escape = |c: char| match c {
        '\n' => "\\n".to_owned(),
        c if c.is_control() || ends_line(c) => format!("\\u{:04x}", u32::from(c)),
        c => c.to_string(),
    };
    text.chars().map(escape).collect()
}

/// What a reader sees of a line's signs, letters and digits: no blanks, nothing invisible, and
/// look-alikes such as full-width brackets as the plain ones.
fn outline(line: &str) -> String {
    // Unicode counts the Hangul fillers as letters, but they are blank.
    let is_seen = |c: &char| {
        c.is_ascii_graphic() || c.is_alphanumeric() && !matches!(c, '\u{115f}' | '\u{1160}')
    };
    line.nfkd().filter(|c| is_seen(c) && !is_combining_mark(*c)).collect()
}

/// Whether a stored line could pass for a label, or for the line that names the next page.
fn looks_like_ours(line: &str) -> bool {
    if line.starts_with("  ") {
        return false;
    }
    let outline = outline(line).to_ascii_lowercase();
    outline.starts_with('[') && outline.contains("]:") || outline.contains("offset=")
}

/// Text in which every line that looks like one of ours is indented.
pub fn content(text: &str) -> String {
    let text = text.replace("\r\n", "\n");
    let lines = text
        .split(ends_line)
        .map(|line| format!("{}{line}", if looks_like_ours(line) { "  " } else { "" }));
    lines.collect::<Vec<_>>().join("\n")
}

pub fn block(hit: &Hit, with_source: bool, link: Option<String>) -> String {
    let mut block =
        if with_source { format!("[Source]: {}\n", one_line(&hit.source)) } else { String::new() };
    // A blank line at the end would part the block from its own fields.
    let _ = write!(block, "[Content]: {}", content(&hit.text).trim_end());
    block.extend(link.map(|link| format!("\n[Download Link]: {link}")));

    let mut metadata = tables::without_pointer(hit.metadata.clone());
    metadata.sort_all_objects();
    for (name, value) in metadata.as_object().into_iter().flatten() {
        let prefix =
            if LABELS.iter().any(|label| outline(label) == outline(name)) { "meta " } else { "" };
        let name = one_line(&name.replace('\\', "\\\\")).replace('[', "\\[").replace(']', "\\]");
        let value = one_line(&value.as_str().map_or_else(|| value.to_string(), str::to_owned));
        let _ = write!(block, "\n[{prefix}{name}]: {value}");
    }
    block
}
