//! A position in the tokens, and how SQL and OData write a field or a value there.

use super::mongo_shell;
use super::tokens::{Token, value};
use crate::repair::build::joined;
use crate::repair::keys::WRAPPERS;

#[derive(Clone, Copy)]
pub(super) struct Cursor<'t> {
    pub rest: &'t [Token<'t>],
    pub depth: usize,
}

impl<'t> Cursor<'t> {
    pub fn next(&mut self) -> Option<&'t Token<'t>> {
        self.rest.split_off_first()
    }

    /// Takes the next token if it is one of these words or signs, in any case.
    pub fn take(&mut self, wanted: &[&'static str]) -> Option<&'static str> {
        let (Token::Word(text) | Token::Sign(text)) = self.rest.first()? else { return None };
        let found = wanted.iter().find(|wanted| wanted.eq_ignore_ascii_case(text))?;
        self.next().and(Some(found))
    }

    /// Moves on only if `read` succeeds.
    pub fn attempt<T>(&mut self, read: impl FnOnce(&mut Self) -> Option<T>) -> Option<T> {
        let mut ahead = *self;
        read(&mut ahead).inspect(|_| *self = ahead)
    }

    pub fn field(&mut self) -> Option<String> {
        if let Some(key) = self.attempt(json_key) {
            return Some(key);
        }
        match self.next()? {
            Token::String(json) => serde_json::from_str(json).ok(),
            Token::Word(word) => Some(without_path(word.trim_matches('`'))),
            Token::Sign(_) => None,
        }
    }

    /// A value, or a list of values, as JSON.
    pub fn operand(&mut self) -> Option<String> {
        self.take(&["array"]);
        if self.take(&["(", "["]).is_none() {
            return self.value();
        }
        let mut items = Vec::new();
        while self.take(&[")", "]"]).is_none() {
            items.push(self.value()?);
            self.take(&[","]);
        }
        Some(format!("[{}]", joined(items)))
    }

    pub fn value(&mut self) -> Option<String> {
        let (json, rest) = match without_sql_type(self.rest) {
            [
                Token::Word(name),
                Token::Sign("("),
                Token::String(json),
                Token::Sign(")"),
                rest @ ..,
            ] if mongo_shell::is_wrapper(name) => (json.clone(), rest),
            [Token::Word(_), Token::Sign("("), ..] | [Token::Sign(_), ..] | [] => return None,
            [Token::String(json), rest @ ..] => (json.clone(), rest),
            [Token::Word(word), rest @ ..] => (value(without_odata_type(word)), rest),
        };
        self.rest = without_cast(rest);
        Some(json)
    }
}

/// The key in `metadata->>'key'`, `(metadata->>'key')::int` or `metadata['key']`.
fn json_key(cursor: &mut Cursor<'_>) -> Option<String> {
    let is_bracketed = cursor.take(&["("]).is_some();
    let Token::Word(column) = cursor.next()? else { return None };
    cursor.take(&["-"]);
    let opener =
        cursor.take(&[">>", ">", "["]).filter(|sign| *sign != ">" || column.ends_with('-'))?;
    let Token::String(key) = cursor.next()? else { return None };
    let is_closed = (opener != "[" || cursor.take(&["]"]).is_some())
        && (!is_bracketed || cursor.take(&[")"]).is_some());
    cursor.rest = without_cast(cursor.rest);
    let is_metadata = WRAPPERS.contains(&column.trim_end_matches(['-', '_']));
    serde_json::from_str(key).ok().filter(|_| is_closed && is_metadata)
}

/// `DATE '2024-01-01'` is that string.
fn without_sql_type<'t>(tokens: &'t [Token<'t>]) -> &'t [Token<'t>] {
    match tokens {
        [name, Token::String(_), ..] if name.is_one_of(&["date", "timestamp", "timestamptz"]) => {
            &tokens[1..]
        }
        whole => whole,
    }
}

fn without_cast<'t>(tokens: &'t [Token<'t>]) -> &'t [Token<'t>] {
    match tokens {
        [Token::Word(cast), rest @ ..] if cast.starts_with("::") => rest,
        whole => whole,
    }
}

pub(super) fn without_path(field: &str) -> String {
    field.strip_prefix("metadata/").unwrap_or(field).to_owned()
}

/// `datetime'2024-01-01'` is that text.
fn without_odata_type(word: &str) -> &str {
    let text =
        ["datetime'", "datetimeoffset'", "guid'"].iter().find_map(|name| word.strip_prefix(name));
    text.and_then(|text| text.strip_suffix('\'')).unwrap_or(word)
}
