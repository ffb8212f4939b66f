//! Text to a syntax tree with spans. Both forms give the same tree, in the shape of JSON.

mod error;
pub(crate) mod json;
mod lexer;
mod prescan;
pub(crate) mod text;
mod tree;

pub(crate) use tree::{Json, Member, Node};

use crate::filter::notation::Form;
use error::Parsed;

impl Form {
    /// JSON if the text starts like JSON or is a JSON value that the text form does not have.
    pub(crate) fn detect(text: &str) -> Self {
        match text.trim_start_matches(['\u{feff}', ' ', '\t', '\r', '\n']).as_bytes().first() {
            Some(b'{' | b'[') => Self::Json,
            Some(b'"' | b'-' | b'0'..=b'9' | b'n') if json::parse(text).is_ok() => Self::Json,
            _ => Self::Text,
        }
    }

    pub(crate) fn parse(self, text: &str) -> Parsed<Node<'_>> {
        match self {
            Self::Json => json::parse(text),
            Self::Text => text::parse(text),
        }
    }
}
