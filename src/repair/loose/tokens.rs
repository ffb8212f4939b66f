//! Strings in any quotes, words and signs.

use super::mongo_shell;
use crate::repair::build::quoted;
use crate::syntax::json;

const OPENING_QUOTES: &str = "\"'„“”‚‘’«»";

#[derive(Debug, PartialEq)]
pub(super) enum Token<'a> {
    /// As strict JSON.
    String(String),
    Word(&'a str),
    Sign(&'a str),
}

impl Token<'_> {
    /// Whether this is one of these words, in any case.
    pub fn is_one_of(&self, words: &[&str]) -> bool {
        matches!(self, Self::Word(own) if words.iter().any(|word| word.eq_ignore_ascii_case(own)))
    }
}

/// A colon parts a key from its value, or belongs to a time without quotes.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Colon {
    IsSign,
    InWords,
}

pub(super) fn tokens(mut rest: &str, colon: Colon) -> Option<Vec<Token<'_>>> {
    let is_comparison = |c: char| "=!<>&|".contains(c);
    let is_sign = |c: char| {
        "{}[](),~".contains(c) || (c == ':' && colon == Colon::IsSign) || is_comparison(c)
    };
    let mut tokens = Vec::new();
    loop {
        rest = rest.trim_start();
        let Some(first) = rest.chars().next() else { return Some(tokens) };
        let length = if rest.starts_with("//") {
            rest.find('\n').unwrap_or(rest.len())
        } else if rest.starts_with("/*") {
            rest.find("*/")? + 2
        } else if OPENING_QUOTES.contains(first) {
            let (string, length) = string(rest, first)?;
            tokens.push(Token::String(string));
            length
        } else if is_sign(first) {
            let run = rest.find(|c| !is_comparison(c)).unwrap_or(rest.len());
            tokens.push(Token::Sign(&rest[..run.max(1)]));
            run.max(1)
        } else {
            let in_backticks =
                rest.strip_prefix('`').and_then(|inner| inner.find('`')).map(|at| at + 2);
            let length = (in_backticks.or(mongo_shell::pattern_length(rest)))
                .or(rest.find(|c: char| c.is_whitespace() || is_sign(c)))
                .unwrap_or(rest.len());
            tokens.push(Token::Word(&rest[..length]));
            length
        };
        rest = &rest[length..];
    }
}

/// The string at the start of `text` as JSON, and its length there.
fn string(text: &str, opening: char) -> Option<(String, usize)> {
    let closing = match opening {
        '"' => "\"",
        '\'' => "'",
        '‚' | '‘' | '’' => "‘’'",
        _ => "“”«»\"",
    };
    let mut json = String::from('"');
    let mut chars = text.char_indices().skip(1).peekable();
    loop {
        match chars.next()? {
            // SQL doubles a quote.
            (_, '\'') if opening == '\'' && chars.next_if(|(_, next)| *next == '\'').is_some() => {
                json.push('\'');
            }
            (at, c) if closing.contains(c) => return Some((json + "\"", at + c.len_utf8())),
            (_, '\\') => match chars.next_if(|(_, next)| "\"'\\/bfnrtu".contains(*next)) {
                Some((_, '\'')) => json.push('\''),
                Some((_, escape)) => json.extend(['\\', escape]),
                None => json.push_str(r"\\"),
            },
            (_, c) => {
                let escaped = quoted(&c.to_string());
                json.push_str(&escaped[1..escaped.len() - 1]);
            }
        }
    }
}

/// A bare word where a value belongs.
pub(super) fn value(word: &str) -> String {
    match word.to_lowercase().as_str() {
        literal @ ("true" | "false" | "null") => literal.to_owned(),
        "none" => "null".to_owned(),
        // These were meant as no string, so they stay errors.
        "nan" | "infinity" | "-infinity" | "undefined" => word.to_owned(),
        _ if json::parse(word).is_ok() => word.to_owned(),
        _ => mongo_shell::pattern(word).unwrap_or_else(|| quoted(word)),
    }
}
