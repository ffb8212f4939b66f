//! A hit as a block of `[label]: value` lines, which stored text cannot forge.

use std::fmt::Write as _;

use serde_json::Value;

use crate::model::Hit;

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
        _ if c.is_control() || ends_line(c) => format!("\\u{:04x}", u32::from(c)),
        _ => c.to_string(),
    };
    text.chars().map(escape).collect()
}

/// Text in which no line starts like a label.
pub fn content(text: &str) -> String {
    let looks_like_label = |line: &str| {
        let start = line.trim_start_matches(|c: char| {
            !c.is_ascii_graphic() && !c.is_alphanumeric() && c != ' '
        });
        start.starts_with('[') && start.replace(' ', "").contains("]:")
    };
    let text = text.replace("\r\n", "\n");
    let lines = text
        .split(ends_line)
        .map(|line| format!("{}{line}", if looks_like_label(line) { "  " } else { "" }));
    lines.collect::<Vec<_>>().join("\n")
}

pub fn block(hit: &Hit, with_source: bool, link: Option<String>) -> String {
    let mut block =
        if with_source { format!("[Source]: {}\n", one_line(&hit.source)) } else { String::new() };
    // A blank line at the end would part the block from its own fields.
    let _ = write!(block, "[Content]: {}", content(&hit.text).trim_end());
    block.extend(link.map(|link| format!("\n[Download Link]: {link}")));

    let mut metadata = hit.metadata.clone();
    metadata.sort_all_objects();
    for (name, value) in metadata.as_object().into_iter().flatten() {
        let prefix = if LABELS.contains(&name.trim()) { "meta " } else { "" };
        let name = one_line(&name.replace('\\', "\\\\")).replace('[', "\\[").replace(']', "\\]");
        let value = if let Value::String(text) = value {
            one_line(text)
        } else {
            one_line(&value.to_string())
        };
        let _ = write!(block, "\n[{prefix}{name}]: {value}");
    }
    block
}
