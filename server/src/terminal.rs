//! Text for an admin's terminal. File names and documents cannot send it control codes.

use std::io::{self, Write};

use indicatif::{ProgressBar, ProgressStyle};

fn visible(text: &str) -> String {
    let is_plain = |c: char| !c.is_control() || matches!(c, '\n' | '\t');
    let escape = |c: char| if is_plain(c) { c.to_string() } else { c.escape_unicode().to_string() };
    text.chars().map(escape).collect()
}

pub fn print(text: &str) -> io::Result<()> {
    writeln!(io::stdout(), "{}", visible(text))
}

/// JSON escapes the control codes of ASCII itself, but not the others.
pub fn print_json(value: &serde_json::Value) -> io::Result<()> {
    let escape =
        |c: char| if c.is_control() { format!("\\u{:04x}", u32::from(c)) } else { c.to_string() };
    writeln!(io::stdout(), "{}", value.to_string().chars().map(escape).collect::<String>())
}

/// To standard error, which is also the only safe place while serving on standard output.
pub fn note(text: &str) {
    let _ = writeln!(io::stderr(), "{}", visible(text));
}

pub const DOCUMENTS_DONE: &str = "{wide_bar} {pos}/{len} documents, {eta} left";

/// Drawn on standard error, if that is a terminal.
pub fn progress(length: u64, template: &str) -> ProgressBar {
    let style =
        ProgressStyle::with_template(template).unwrap_or_else(|_| ProgressStyle::default_bar());
    ProgressBar::new(length).with_style(style).with_finish(indicatif::ProgressFinish::AndClear)
}
