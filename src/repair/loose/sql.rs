//! SQL: `WHERE amount BETWEEN 10 AND 20 AND metadata->>'owner' IS NOT NULL`.

use super::cursor::Cursor;
use super::tokens::Token;
use crate::repair::build::{comparison, condition, not};

pub(super) fn after_where<'t>(tokens: &'t [Token<'t>]) -> &'t [Token<'t>] {
    match tokens {
        [first, rest @ ..] if first.is_one_of(&["where"]) => rest,
        [select, _, from, _, clause, rest @ ..]
            if select.is_one_of(&["select"])
                && from.is_one_of(&["from"])
                && clause.is_one_of(&["where"]) =>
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
            "null" | "none" if is_negated => return Some(condition(field, "$ne", "null")),
            "null" | "none" => return Some(condition(field, "$eq", "null")),
            truth => condition(field, "$eq", truth),
        }
    } else {
        match cursor.take(&["between", "like", "@"])? {
            "between" => {
                let low = cursor.value()?;
                cursor.take(&["and"])?;
                let high = cursor.value()?;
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
