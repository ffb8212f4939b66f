//! What a reader left out or could not read, for the ingest report.

use std::collections::{BTreeMap, BTreeSet};

pub const PICTURES: &str = "pictures";
pub const OBJECTS: &str = "embedded objects";
pub const CHARTS: &str = "charts";
pub const FORM_FIELDS: &str = "form fields";
pub const CHECK_BOXES: &str = "check boxes";
pub const UNSEEN_TEXT: &str = "text in the colour of its background";
pub const COVERED_TEXT: &str = "text under a shape";

#[derive(Default)]
pub struct Losses {
    include_hidden: bool,
    hidden: BTreeSet<&'static str>,
    unread: BTreeSet<&'static str>,
    pages: BTreeMap<&'static str, BTreeSet<usize>>,
    warnings: Vec<String>,
    has_doubtful_text: bool,
}

impl Losses {
    pub fn new(include_hidden: bool) -> Self {
        Self { include_hidden, ..Self::default() }
    }

    pub fn includes_hidden(&self) -> bool {
        self.include_hidden
    }

    /// Call it for hidden content of this kind. Says whether to leave that out.
    pub fn hides(&mut self, kind: &'static str) -> bool {
        self.hidden.extend((!self.include_hidden).then_some(kind));
        !self.include_hidden
    }

    /// Call it for text that would be hidden on a blank page, if its page may not be blank.
    pub fn doubt_text(&mut self) {
        self.has_doubtful_text = !self.include_hidden;
    }

    pub fn has_hidden(&self) -> bool {
        !self.hidden.is_empty()
    }

    pub fn unread(&mut self, kind: &'static str) {
        self.unread.insert(kind);
    }

    pub fn on_page(&mut self, warning: &'static str, number: usize) {
        self.pages.entry(warning).or_default().insert(number);
    }

    pub fn warn(&mut self, warning: String) {
        self.warnings.push(warning);
    }

    pub fn into_warnings(mut self) -> Vec<String> {
        let list = |kinds: BTreeSet<&str>| Vec::from_iter(kinds).join(", ");
        if !self.hidden.is_empty() {
            self.warnings.push(format!("hidden content was left out: {}", list(self.hidden)));
        }
        if self.has_doubtful_text {
            self.warnings.push(
                "text in the page's colour was read, since something may lie behind it".into(),
            );
        }
        if !self.unread.is_empty() {
            self.warnings.push(format!("not read: {}", list(self.unread)));
        }
        for (warning, numbers) in self.pages {
            let numbers: Vec<_> = numbers.iter().map(usize::to_string).collect();
            self.warnings.push(format!("{warning}: {:.200}", numbers.join(", ")));
        }
        self.warnings
    }
}
