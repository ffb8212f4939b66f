//! SQL: `WHERE amount BETWEEN 10 AND 20 AND metadata->>'owner' IS NOT NULL`.

use super::infix::Cursor;
use super::tokens::Token;
use crate::repair::build::{comparison, condition, not};
use crate::repair::keys::WRAPPERS;

fn is(token: &Token<'_>, words: &[&str]) -> bool {
    matches!(token, Token::Word(word) if words.iter().any(|wanted| wanted.eq_ignore_ascii_case(word)))
}

pub(super) fn after_where<'t>(tokens: &'t [Token<'t>]) -> &'t [Token<'t>] {
    match tokens {
        [first, rest @ ..] if is(first, &["where"]) => rest,
        [select, _, from, _, clause, rest @ ..]
            if is(select, &["select"]) && is(from, &["from"]) && is(clause, &["where"]) =>
        {
            rest
        }
        whole => whole,
    }
}

/// What follows a field and is no plain comparison.
pub(super) fn predicate(cursor: &mut Cursor<'_>, field: &str) -> Option<String> {
    let is_test = cursor.take(&["is"]).is_some();
    let is_negated = cursor.take(&["not"]).is_some();
    let json = if is_test {
        match cursor.take(&["null", "none", "true", "false"])? {
            "null" | "none" => return Some(condition(field, "$exists", &is_negated.to_string())),
            truth => condition(field, "$eq", truth),
        }
    } else {
        match cursor.take(&["between", "like", "@"])? {
            "between" => {
                let (low, _, high) = (cursor.value()?, cursor.take(&["and"])?, cursor.value()?);
                comparison(field, "between", &format!("[{low},{high}]"))?
            }
            "like" => condition(field, "$like", &cursor.value()?),
            _ => {
                condition(field, "$contains", &cursor.take(&[">"]).and_then(|_| cursor.operand())?)
            }
        }
    };
    Some(if is_negated { not(json) } else { json })
}

/// The key in `metadata->>'key'`, `(metadata->>'key')::int` or `metadata['key']`.
pub(super) fn json_key(cursor: &mut Cursor<'_>) -> Option<String> {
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
pub(super) fn without_type<'t>(tokens: &'t [Token<'t>]) -> &'t [Token<'t>] {
    match tokens {
        [name, Token::String(_), ..] if is(name, &["date", "timestamp", "timestamptz"]) => {
            &tokens[1..]
        }
        whole => whole,
    }
}

pub(super) fn without_cast<'t>(tokens: &'t [Token<'t>]) -> &'t [Token<'t>] {
    match tokens {
        [Token::Word(cast), rest @ ..] if cast.starts_with("::") => rest,
        whole => whole,
    }
}
