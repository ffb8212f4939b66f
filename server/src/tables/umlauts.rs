//! SQLite's `LIKE`, `lower`, `upper` and `NOCASE` know the case of ASCII letters only. These know all.

use std::borrow::Cow;

use rusqlite::functions::{Context, FunctionFlags};
use rusqlite::types::ValueRef;
use rusqlite::{Connection, Error, Result};
use unicode_normalization::UnicodeNormalization;

enum Piece {
    Letter(char),
    AnyLetter,
    AnyText,
}

pub fn teach(connection: &Connection) -> Result<()> {
    let flags = FunctionFlags::SQLITE_UTF8 | FunctionFlags::SQLITE_DETERMINISTIC;
    connection.create_scalar_function("lower", 1, flags, |call| {
        Ok(text(call.get_raw(0)).map(|text| text.to_lowercase()))
    })?;
    connection.create_scalar_function("upper", 1, flags, |call| {
        Ok(text(call.get_raw(0)).map(|text| text.to_uppercase()))
    })?;
    connection.create_scalar_function("like", 2, flags, like)?;
    connection.create_scalar_function("like", 3, flags, like)?;
    connection.create_collation("NOCASE", |a, b| a.chars().map(fold).cmp(b.chars().map(fold)))
}

fn text(value: ValueRef<'_>) -> Option<Cow<'_, str>> {
    match value {
        ValueRef::Null => None,
        ValueRef::Integer(number) => Some(number.to_string().into()),
        ValueRef::Real(number) => Some(format!("{number:?}").into()),
        ValueRef::Text(bytes) | ValueRef::Blob(bytes) => Some(String::from_utf8_lossy(bytes)),
    }
}

fn fold(letter: char) -> char {
    letter.to_lowercase().next().unwrap_or(letter)
}

/// Its arguments are the pattern, the text, and perhaps the escape.
fn like(call: &mut Context<'_>) -> Result<Option<bool>> {
    let arguments: Option<Vec<_>> = (0..call.len()).map(|at| text(call.get_raw(at))).collect();
    let Some(arguments) = arguments else { return Ok(None) };
    let escape = arguments.get(2).map(|escape| escape.parse::<char>()).transpose();
    let escape =
        escape.map_err(|_| Error::UserFunctionError("ESCAPE must be one character".into()))?;
    let letters: Vec<_> = arguments[1].chars().map(fold).collect();
    Ok(Some(pieces(&arguments[0], escape).is_some_and(|pattern| matches(&pattern, &letters))))
}

/// `None` if the pattern ends in its escape. Tables hold their umlauts composed.
fn pieces(pattern: &str, escape: Option<char>) -> Option<Vec<Piece>> {
    let mut pieces = Vec::new();
    let mut signs = pattern.nfc();
    while let Some(sign) = signs.next() {
        pieces.push(match sign {
            _ if Some(sign) == escape => Piece::Letter(fold(signs.next()?)),
            '%' => Piece::AnyText,
            '_' => Piece::AnyLetter,
            _ => Piece::Letter(fold(sign)),
        });
    }
    Some(pieces)
}

/// Between its `%`s, a pattern has parts of fixed length, and each may take the first place that fits.
fn matches(pattern: &[Piece], mut letters: &[char]) -> bool {
    let fits = |part: &[Piece], letters: &[char]| {
        let differs =
            |(piece, letter): (&Piece, &char)| matches!(piece, Piece::Letter(own) if own != letter);
        part.len() <= letters.len() && !part.iter().zip(letters).any(differs)
    };
    let mut parts = pattern.split(|piece| matches!(piece, Piece::AnyText));
    let first = parts.next().unwrap_or_default();
    if !fits(first, letters) {
        return false;
    }
    letters = &letters[first.len()..];
    let Some(last) = parts.next_back() else { return letters.is_empty() };
    for part in parts {
        let Some(at) = (0..=letters.len()).find(|at| fits(part, &letters[*at..])) else {
            return false;
        };
        letters = &letters[at + part.len()..];
    }
    fits(last, &letters[letters.len().saturating_sub(last.len())..])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn on_ascii_like_answers_as_sqlites_own() {
        let theirs = Connection::open_in_memory().unwrap();
        let ours = Connection::open_in_memory().unwrap();
        teach(&ours).unwrap();
        let mut random = fastrand::Rng::with_seed(1);
        let mut word = |signs: &[u8]| -> String {
            (0..random.usize(..6)).map(|_| char::from(signs[random.usize(..signs.len())])).collect()
        };
        let sql = "SELECT json_array(?1 LIKE ?2, ?1 LIKE ?2 ESCAPE '!', NULL LIKE ?2, 1.0 LIKE '1._', upper(7))";
        for _ in 0..3_000 {
            let pair = (word(b"aaAb%!"), word(b"aAb%%_!"));
            let [ours, theirs] = [&ours, &theirs].map(|connection| {
                let mut statement = connection.prepare_cached(sql).unwrap();
                statement.query_row(pair.clone(), |row| row.get::<_, String>(0)).unwrap()
            });
            assert_eq!(ours, theirs, "{pair:?}");
        }
    }
}
