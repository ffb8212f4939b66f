//! What a scanner noted of one document, and the view that decodes it on demand.

use std::cell::OnceCell;
use std::ops::Range;

use filterc::schema::Field;
use filterc::{Content, Document, Number, Record, ScalarRef, ScalarType};
use serde_json::Value;

use super::cursor::Token;
use super::names::Names;

#[derive(Clone, Debug, Default)]
pub struct Notes {
    pub names: Names,
    /// For each name, what the schema says.
    pub declared: Vec<Option<Field>>,
    /// For each name, its place in `entries`.
    places: Vec<Option<usize>>,
    entries: Vec<Entry>,
    items: Vec<Item>,
}

#[derive(Clone, Debug)]
struct Entry {
    name: usize,
    is_list: bool,
    items: Range<usize>,
}

#[derive(Clone, Debug)]
enum Item {
    InText(Token),
    Parsed(Box<Value>),
}

/// A document that a [`Scanner`](crate::Scanner) has read. It has the fields that the scanner keeps.
#[derive(Debug)]
pub struct Scanned<'a> {
    notes: &'a Notes,
    text: &'a str,
    /// For each item, its text without escapes. Most documents never need one.
    unescaped: OnceCell<Box<[OnceCell<Option<String>>]>>,
}

struct Held<'a> {
    document: &'a Scanned<'a>,
    entry: &'a Entry,
}

impl Notes {
    #[inline]
    pub fn clear(&mut self) {
        for entry in self.entries.drain(..) {
            self.places[entry.name] = None;
        }
        self.items.clear();
    }

    pub fn add_name(&mut self, name: &str) -> usize {
        let position = self.names.add(name);
        self.places.resize(self.names.len(), None);
        self.declared.resize(self.names.len(), None);
        position
    }

    pub fn forget_undeclared(&mut self) {
        let old = std::mem::take(self);
        for (position, field) in old.declared.into_iter().enumerate() {
            if field.is_some() {
                let kept = self.add_name(old.names.get(position));
                self.declared[kept] = field;
            }
        }
    }

    #[inline(always)]
    pub fn add_item(&mut self, token: Token) {
        self.items.push(Item::InText(token));
    }

    pub fn add_parsed(&mut self, name: usize, held: &Value) {
        let items = held.as_array().map_or(std::slice::from_ref(held), Vec::as_slice);
        self.items.extend(items.iter().cloned().map(Box::new).map(Item::Parsed));
        self.add_entry(name, held.is_array(), items.len());
    }

    /// Gives a field the last `count` items. Of a repeated key, the last counts.
    #[inline(always)]
    pub fn add_entry(&mut self, name: usize, is_list: bool, count: usize) {
        let entry = Entry { name, is_list, items: self.items.len() - count..self.items.len() };
        match self.places[name] {
            Some(place) => self.entries[place] = entry,
            None => {
                self.places[name] = Some(self.entries.len());
                self.entries.push(entry);
            }
        }
    }

    #[inline]
    pub fn view<'a>(&'a self, text: &'a str) -> Scanned<'a> {
        Scanned { notes: self, text, unescaped: OnceCell::new() }
    }
}

impl<'a> Scanned<'a> {
    /// The text that was scanned, up to the document's closing brace.
    pub fn text(&self) -> &'a str {
        self.text
    }

    /// Whether it obeys the scanner's [schema](crate::Scanner::with_schema).
    pub fn obeys_schema(&self) -> bool {
        self.notes.entries.iter().all(|entry| {
            let declared = self.notes.declared[entry.name].as_ref();
            declared.is_none_or(|field| field.admits(&Held { document: self, entry }))
        })
    }

    #[inline(always)]
    fn value(&self, item: usize) -> Option<ScalarRef<'_>> {
        match &self.notes.items[item] {
            Item::InText(Token::Verbatim(place)) => self.text.get(place.clone()).map(Into::into),
            Item::InText(Token::Escaped(place)) => self.unescape(item, place).map(Into::into),
            Item::InText(Token::Number(place)) => number(self.text.get(place.clone())?),
            Item::InText(Token::Bool(value)) => Some(ScalarRef::Bool(*value)),
            Item::InText(Token::Null | Token::Nested) => None,
            Item::Parsed(value) => ScalarRef::from_json(value),
        }
    }

    fn unescape(&self, item: usize, place: &Range<usize>) -> Option<&str> {
        let cells =
            self.unescaped.get_or_init(|| vec![OnceCell::new(); self.notes.items.len()].into());
        cells[item].get_or_init(|| unescape(self.text.as_bytes(), place)).as_deref()
    }
}

/// Decodes the string whose quotes stand around this place.
pub fn unescape(text: &[u8], place: &Range<usize>) -> Option<String> {
    serde_json::from_slice(text.get(place.start - 1..=place.end)?).ok()
}

#[inline]
fn number(text: &str) -> Option<ScalarRef<'static>> {
    match text.parse::<i64>() {
        Ok(integer) => Some(integer.into()),
        Err(_) => Number::from_f64(text.parse().ok()?).map(ScalarRef::Number),
    }
}

impl Document for Scanned<'_> {
    #[inline]
    fn any_value(&self, field: &str, test: impl FnMut(ScalarRef<'_>) -> bool) -> Option<bool> {
        let place = self.notes.places[self.notes.names.find(field.as_bytes())?]?;
        Some(Held { document: self, entry: &self.notes.entries[place] }.values().any(test))
    }
}

impl Record for Scanned<'_> {
    fn entries(&self) -> impl Iterator<Item = (&str, impl Content)> {
        let entries = self.notes.entries.iter();
        entries.map(|entry| (self.notes.names.get(entry.name), Held { document: self, entry }))
    }
}

impl Held<'_> {
    #[inline]
    fn items(&self) -> &[Item] {
        &self.document.notes.items[self.entry.items.clone()]
    }
}

impl Content for Held<'_> {
    #[inline]
    fn is_list(&self) -> bool {
        self.entry.is_list
    }

    #[inline]
    fn is_blank(&self) -> bool {
        match self.items() {
            items if self.is_list() => items.is_empty(),
            [Item::Parsed(value)] => value.is_null(),
            items => matches!(items, [Item::InText(Token::Null)]),
        }
    }

    #[inline]
    fn types(&self) -> impl Iterator<Item = Option<ScalarType>> {
        self.items().iter().map(|item| match item {
            Item::InText(Token::Verbatim(_) | Token::Escaped(_)) => Some(ScalarType::String),
            Item::InText(Token::Number(_)) => Some(ScalarType::Number),
            Item::InText(Token::Bool(_)) => Some(ScalarType::Bool),
            Item::InText(Token::Null | Token::Nested) => None,
            Item::Parsed(value) => ScalarRef::from_json(value).map(ScalarRef::scalar_type),
        })
    }

    #[inline]
    fn values(&self) -> impl Iterator<Item = ScalarRef<'_>> {
        self.entry.items.clone().filter_map(|item| self.document.value(item))
    }
}
