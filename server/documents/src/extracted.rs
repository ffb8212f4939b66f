//! What a reader gives.

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::{Losses, Table};

/// What a file holds.
#[derive(Default)]
pub struct Extracted {
    /// Its text.
    pub pages: Vec<Page>,
    /// What it says about itself, such as its `title`.
    pub metadata: Map<String, Value>,
    /// Those of a spreadsheet. Other formats have their tables in the text.
    pub tables: Vec<Table>,
    /// What was left out, guessed or not read.
    pub warnings: Vec<String>,
}

/// A page or slide, or all the text of a format that has neither.
#[derive(Serialize, Deserialize)]
pub struct Page {
    /// From 1.
    pub number: Option<usize>,
    /// Markdown, if [`Format::is_markdown`](crate::Format::is_markdown).
    pub text: String,
}

impl Page {
    pub(crate) fn has_text(&self) -> bool {
        self.text.contains(char::is_alphanumeric)
    }
}

impl Extracted {
    pub(crate) fn of_text(text: String) -> Self {
        Self { pages: vec![Page { number: None, text }], ..Self::default() }
    }

    /// Warns of the pages without text.
    pub(crate) fn of_pages(texts: Vec<(usize, String)>, losses: &mut Losses) -> Self {
        let page = |(number, text)| Page { number: Some(number), text };
        let pages: Vec<_> = texts.into_iter().map(page).collect();
        for number in pages.iter().filter(|page| !page.has_text()).filter_map(|page| page.number) {
            losses.on_page("these pages have no text and may be pictures", number);
        }
        Self { pages, ..Self::default() }
    }

    /// Takes the first heading as the title, unless there is one.
    pub(crate) fn titled(mut self) -> Self {
        let text = self.pages.first().map_or("", |page| &page.text);
        let lines = text.lines().take_while(|line| !line.starts_with("```"));
        let headings = lines.filter_map(|line| line.strip_prefix("# "));
        let heading = headings.map(str::trim).find(|heading| !heading.is_empty());
        if let Some(heading) = heading.map(Value::from) {
            self.metadata.entry("title").or_insert(heading);
        }
        self
    }
}

/// The one form in which times are stored, because filters compare them as text.
pub fn utc(time: jiff::Timestamp) -> String {
    time.strftime("%Y-%m-%dT%H:%M:%SZ").to_string()
}
