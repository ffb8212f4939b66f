//! Styled text for a terminal. All text passes through here, so none can act as a control code.

use std::fmt::Write as _;
use std::io::Write as _;

use anstyle::Style;
use textwrap::{Options, WordSplitter};

use super::style::{BOLD, PLAIN};
use crate::exit::Result;

pub struct Page {
    text: String,
    pub width: usize,
}

impl Page {
    pub fn new() -> Self {
        let width = terminal_size::terminal_size()
            .map_or(80, |(width, _)| usize::from(width.0).clamp(40, 100));
        Self { text: String::new(), width }
    }

    /// One line that is never wrapped, so that it can be copied.
    pub fn line<'a>(&mut self, pieces: impl IntoIterator<Item = (Style, &'a str)>) {
        for (style, text) in pieces {
            let _ = write!(self.text, "{style}{}{style:#}", visible(text));
        }
        self.text.push('\n');
    }

    /// Starts a block, with a blank line before it unless it is the first.
    pub fn gap(&mut self) {
        if !self.text.is_empty() {
            self.text.push('\n');
        }
    }

    pub fn heading(&mut self, title: &str) {
        self.gap();
        self.line([(BOLD, title)]);
    }

    /// Wraps `text` after `lead`; further lines start at column `indent`.
    pub fn wrapped(&mut self, lead: (Style, &str), indent: usize, style: Style, text: &str) {
        let first = " ".repeat(lead.1.chars().count());
        let further = " ".repeat(indent);
        let options = Options::new(self.width)
            .initial_indent(&first)
            .subsequent_indent(&further)
            .break_words(false)
            .word_splitter(WordSplitter::NoHyphenation);
        for (index, line) in textwrap::wrap(&visible(text), options).iter().enumerate() {
            let lead = if index == 0 { lead } else { (PLAIN, &*further) };
            self.line([lead, (style, line.trim_start())]);
        }
    }

    pub fn paragraph(&mut self, indent: usize, text: &str) {
        self.wrapped((PLAIN, &" ".repeat(indent)), indent, PLAIN, text);
    }

    pub fn to_stdout(&self) -> Result {
        let mut stdout = anstream::stdout().lock();
        Ok(stdout.write_all(self.text.as_bytes()).and_then(|()| stdout.flush())?)
    }

    pub fn to_stderr(&self) {
        // There is nowhere left to report a failure.
        let _ = anstream::stderr().write_all(self.text.as_bytes());
    }
}

/// Control characters and those that reorder text become JSON escapes.
pub fn visible(text: &str) -> String {
    let mut out = String::with_capacity(text.len());
    for c in text.chars() {
        if c.is_control()
            || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{feff}')
        {
            let _ = write!(out, "\\u{:04x}", u32::from(c));
        } else {
            out.push(c);
        }
    }
    out
}
