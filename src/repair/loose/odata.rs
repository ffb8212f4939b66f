//! OData: `$filter=year ge 2020 and tags/any(t: t eq 'hr')`.

use super::cursor::{Cursor, without_path};
use super::tokens::Token;
use crate::repair::build::{any, condition, joined, quoted};

pub(super) fn after_parameter<'t>(tokens: &'t [Token<'t>]) -> &'t [Token<'t>] {
    match tokens {
        [Token::Word("$filter" | "?$filter"), Token::Sign("="), rest @ ..] => rest,
        whole => whole,
    }
}

pub(super) fn function(cursor: &mut Cursor<'_>) -> Option<String> {
    let Token::Word(name) = cursor.next()? else { return None };
    cursor.take(&["("])?;
    let json = match name.strip_suffix("/any") {
        Some(list) => some_item(cursor, &without_path(list))?,
        None => {
            let field = cursor.field()?;
            call(cursor, name, &field)?
        }
    };
    cursor.take(&[")"]).and(Some(json))
}

/// The arguments after the field. `contains` looks for a substring, which no filter can.
fn call(cursor: &mut Cursor<'_>, name: &str, field: &str) -> Option<String> {
    let mut text = || -> Option<String> {
        cursor.attempt(|cursor| {
            serde_json::from_str(&cursor.take(&[","]).and_then(|_| cursor.value())?).ok()
        })
    };
    match name {
        "startswith" => Some(condition(field, "$startswith", &quoted(&text()?))),
        "search.in" => {
            let list = text()?;
            let separators = text().unwrap_or_else(|| ", ".to_owned());
            let items = list.split(|c| separators.contains(c)).filter(|item| !item.is_empty());
            Some(condition(field, "$in", &format!("[{}]", joined(items.map(quoted)))))
        }
        _ => None,
    }
}

/// `t: t eq 'a' or t eq 'b'`. Bounds that one item must meet together have no equivalent.
fn some_item(cursor: &mut Cursor<'_>, list: &str) -> Option<String> {
    let Token::Word(variable) = cursor.next()? else { return None };
    let mut is_named = variable.split_once(':').is_some_and(|(_, first_use)| !first_use.is_empty());
    cursor.take(&[":"]);
    let mut parts = Vec::new();
    loop {
        parts.push(if cursor.take(&["search.in"]).is_some() {
            cursor.take(&["("]).and(cursor.next())?;
            call(cursor, "search.in", list).filter(|_| cursor.take(&[")"]).is_some())?
        } else {
            if !std::mem::take(&mut is_named) {
                cursor.next()?;
            }
            cursor.take(&["eq"])?;
            condition(list, "$eq", &cursor.value()?)
        });
        if cursor.take(&["or"]).is_none() {
            return any(parts);
        }
    }
}
