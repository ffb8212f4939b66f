//! One pass over a JSON object that checks all of it and notes where its fields stand.

use std::borrow::Cow;
use std::ops::Range;

use filterc::schema::Schema;
use filterc::{Canonical, Filter, limits};
use foldhash::HashMap;

use super::cursor::{Cursor, MAX_DEPTH, Token};
use super::notes::{Notes, Scanned, unescape};

/// A scanner of all fields forgets the names of earlier documents past this many.
const MAX_NAMES: usize = 10_000;
/// The longest token that is read in one step: a `\u` escape.
const LONGEST_STEP: usize = 6;

/// Reads documents from JSON text without building them. It reuses its buffers, so give each
/// thread a clone.
///
/// It gives up on whatever is broken or rare. Parse that text with `serde_json`, which has the
/// verdict, and [`adopt`](Self::adopt) the result.
#[derive(Clone, Debug, Default)]
pub struct Scanner {
    notes: Notes,
    keeps_all: bool,
    /// The keys under which the metadata lies.
    path: Vec<String>,
    /// The position of each escaped key so far. Python escapes every umlaut.
    spellings: HashMap<Box<[u8]>, Option<usize>>,
}

/// Why a [`Scanner`] has no document.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum GaveUp {
    /// It came to the end of the text, so more of that may help.
    AtEnd,
    /// The text is broken, or holds something rare.
    Inside,
}

impl Scanner {
    /// Keeps the fields that the filter names.
    pub fn for_filter(filter: &Filter) -> Self {
        let mut scanner = Self::default();
        for name in filter.fields() {
            scanner.notes.add_name(name);
        }
        scanner
    }

    /// Keeps every field that a filter can name.
    pub fn for_all_fields() -> Self {
        Self { keeps_all: true, ..Self::default() }
    }

    /// Also keeps the fields of a schema, for [`Scanned::obeys_schema`].
    #[must_use]
    pub fn with_schema(mut self, schema: &Schema) -> Self {
        for (name, field) in schema.fields() {
            let position = self.notes.add_name(name);
            self.notes.declared[position] = Some(field.clone());
        }
        self.spellings.clear();
        self
    }

    /// Reads the fields of the object that lies under these keys, one inside the other.
    #[must_use]
    pub fn under<'k>(self, keys: impl IntoIterator<Item = &'k str>) -> Self {
        Self { path: keys.into_iter().map(str::to_owned).collect(), ..self }
    }

    /// Reads the object at the start of the bytes. Anything may follow it.
    pub fn scan<'a>(&'a mut self, bytes: &'a [u8]) -> Result<Scanned<'a>, GaveUp> {
        self.start();
        let mut cursor = Cursor { bytes, at: 0 };
        if self.object(&mut cursor, 0).is_none() {
            let is_at_end = cursor.at + LONGEST_STEP > bytes.len();
            return Err(if is_at_end { GaveUp::AtEnd } else { GaveUp::Inside });
        }
        let text = simdutf8::basic::from_utf8(&bytes[..cursor.at]).map_err(|_| GaveUp::Inside)?;
        Ok(self.notes.view(text))
    }

    /// Takes metadata that was parsed from `text`, in place of scanning that.
    pub fn adopt<'a>(&'a mut self, metadata: &Canonical, text: &'a str) -> Scanned<'a> {
        self.start();
        for field in metadata.fields() {
            if let Some(name) = self.position(field.name().as_bytes()) {
                self.notes.add_parsed(name, field.json());
            }
        }
        self.notes.view(text)
    }

    #[inline]
    fn start(&mut self) {
        self.notes.clear();
        if self.keeps_all && self.notes.names.len() > MAX_NAMES {
            self.notes.forget_undeclared();
            self.spellings.clear();
        }
    }

    /// `depth` keys of the path lead to this object.
    fn object(&mut self, cursor: &mut Cursor<'_>, depth: usize) -> Option<()> {
        if depth == self.path.len() {
            return cursor.object(|cursor, key| self.field(cursor, &key, depth + 1));
        } else if depth == MAX_DEPTH {
            return None;
        }
        let mut found = 0;
        cursor.object(|cursor, key| {
            if *name(cursor.bytes, &key)? != *self.path[depth].as_bytes() {
                return cursor.value(depth + 1).map(drop);
            }
            found += 1;
            self.object(cursor, depth + 1)
        })?;
        (found == 1).then_some(())
    }

    #[inline(always)]
    fn field(&mut self, cursor: &mut Cursor<'_>, key: &Token, depth: usize) -> Option<()> {
        let position = match key {
            Token::Verbatim(place) => self.position(cursor.bytes.get(place.clone())?),
            Token::Escaped(place) => self.position_of_escaped(cursor.bytes, place),
            _ => None,
        };
        let Some(name) = position else { return cursor.value(depth).map(drop) };
        if cursor.peek()? == b'[' {
            return self.list(cursor, name, depth);
        }
        self.notes.add_item(cursor.value(depth)?);
        self.notes.add_entry(name, false, 1);
        Some(())
    }

    fn list(&mut self, cursor: &mut Cursor<'_>, name: usize, depth: usize) -> Option<()> {
        let mut count = 0;
        cursor.list(|cursor| {
            count += 1;
            cursor.value(depth + 1).map(|token| self.notes.add_item(token))
        })?;
        self.notes.add_entry(name, true, count);
        Some(())
    }

    fn position_of_escaped(&mut self, bytes: &[u8], place: &Range<usize>) -> Option<usize> {
        let spelling = bytes.get(place.clone())?;
        if let Some(known) = self.spellings.get(spelling) {
            return *known;
        }
        let position = self.position(unescape(bytes, place)?.as_bytes());
        if self.spellings.len() < MAX_NAMES && spelling.len() <= limits::FIELD_BYTES {
            self.spellings.insert(spelling.into(), position);
        }
        position
    }

    /// `None` for a field that is not kept.
    #[inline(always)]
    fn position(&mut self, key: &[u8]) -> Option<usize> {
        match self.notes.names.find(key) {
            None if self.keeps_all && key.len() <= limits::FIELD_BYTES => {
                Some(self.notes.add_name(str::from_utf8(key).ok()?))
            }
            known => known,
        }
    }
}

fn name<'a>(bytes: &'a [u8], key: &Token) -> Option<Cow<'a, [u8]>> {
    match key {
        Token::Verbatim(place) => bytes.get(place.clone()).map(Cow::from),
        Token::Escaped(place) => Some(unescape(bytes, place)?.into_bytes().into()),
        _ => None,
    }
}
