//! Printing for people and for programs.

mod diagnostic;
mod explanation;
mod page;
mod style;

use std::io::Write;

use anstyle::Style;
use serde::Serialize;

use crate::exit::Result;
pub use diagnostic::diagnostics;
pub use explanation::{counts, meaning, target, trace};
pub use page::Page;
pub use style::{BOLD, ERROR, FAINT, GOOD, PLAIN, WARNING};

pub fn print(text: &str) -> Result {
    let mut stdout = std::io::stdout().lock();
    Ok(stdout.write_all(text.as_bytes()).and_then(|()| stdout.flush())?)
}

pub fn note(text: &str) {
    aside(BOLD, "note", text);
}

pub fn warn(text: &str) {
    aside(WARNING, "warning", text);
}

/// One of several reasons for the status 1.
pub fn fault(text: &str) {
    aside(ERROR, "error", text);
}

fn aside(style: Style, label: &str, text: &str) {
    let mut page = Page::new();
    page.line([(style, label), (PLAIN, ": "), (PLAIN, text)]);
    page.to_stderr();
}

/// Our types always serialise.
pub fn json(value: &impl Serialize) -> String {
    serde_json::to_string(value).unwrap_or_default()
}

pub fn print_json(value: &impl Serialize) -> Result {
    print(&(json(value) + "\n"))
}
