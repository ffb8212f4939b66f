//! SQLite compares dates as text, so one in another spelling would select all rows or none.

use std::collections::BTreeSet;

use anyhow::{Result, bail};
use filterc_documents::{Column, ColumnType, iso_date};
use jiff::fmt::strtime;

use super::tokens::Token;

/// These may stand between a column and what it is compared with.
const COMPARING: [&str; 7] = ["like", "glob", "in", "is", "not", "between", "and"];

/// Refuses a date that is not spelt like those in the columns which the query reads. Gives a note
/// for each comparison that is spelt right, but may miss rows.
pub fn check(tokens: &[Token], read: &[&Column]) -> Result<BTreeSet<String>> {
    let dates: Vec<_> = read.iter().filter(|column| column.kind == ColumnType::Date).collect();
    let mut notes = BTreeSet::new();
    if dates.is_empty() {
        return Ok(notes);
    }
    let examples: Vec<_> = dates.iter().filter_map(|column| column.example.as_str()).collect();
    let shortest_whole = if has_times(&examples) { "2025-06-01 00:00" } else { "2025-06-01" }.len();
    let kinds = |token: &Token| {
        let Token::Word(word) = token else { return Vec::new() };
        let named = read.iter().filter(|column| column.name.to_lowercase() == *word);
        Vec::from_iter(named.map(|column| column.kind))
    };
    // As in `strftime('%m.%Y', Datum) = '06.2025'`, a query may spell dates its own way.
    let formats = tokens.windows(3).filter_map(|call| match call {
        [Token::Word(name), _, Token::Text(format)] if name == "strftime" => Some(format),
        _ => None,
    });
    let formats: Vec<_> = formats.collect();
    let fits_a_format = |text: &str| formats.iter().any(|own| strtime::parse(own, text).is_ok());
    let mut is_after_call = false;
    // The types of the columns that the last name stands for, and whether a comparison follows it.
    let mut before = Vec::new();
    let mut is_compared = false;
    for (at, token) in tokens.iter().enumerate() {
        let is_left_side = tokens.get(at + 1).is_some_and(is_comparison);
        let is_right_side = is_compared && !is_left_side;
        let is_for_date = is_right_side && before.contains(&ColumnType::Date);
        let is_for_other =
            !is_left_side && !before.is_empty() && !before.contains(&ColumnType::Date);
        if let Token::Text(start) | Token::Digits(start) = token
            && is_for_date
            && !is_after_call
            && (1..shortest_whole).contains(&start.len())
            && ends_in_equal_or_at_most(&tokens[..at])
        {
            notes.insert(format!(
                "dates are compared as text, so this misses those that only start with '{start}'; use LIKE '{start}%', or < with the next day"
            ));
        }
        match token {
            Token::Word(word) if COMPARING.contains(&word.as_str()) => is_compared = true,
            Token::Word(_) => {
                before = kinds(token);
                is_compared = false;
                is_after_call = false;
            }
            Token::Sign(')') => is_after_call = true,
            Token::Sign(_) => is_compared |= is_comparison(token),
            Token::Text(text) if is_after_call && is_right_side && fits_a_format(text) => {}
            Token::Text(text) if !is_for_other => check_text(text, is_for_date, &examples)?,
            Token::Digits(digits) if !is_for_other => check_digits(digits, is_for_date)?,
            Token::Text(_) | Token::Digits(_) => {}
        }
    }
    if (1..tokens.len()).any(|at| compares_strftime_with_number(&tokens[at - 1..])) {
        notes.insert(
            "strftime gives text, which equals no number; write '2025' or '06' in quotes".into(),
        );
    }
    Ok(notes)
}

fn has_times(examples: &[&str]) -> bool {
    examples.iter().any(|own| own.contains(':'))
}

/// In `=`, `<=` or the `AND` of a `BETWEEN`.
fn ends_in_equal_or_at_most(tokens: &[Token]) -> bool {
    match tokens {
        [.., before, Token::Sign('=')] => *before != Token::Sign('>'),
        [.., Token::Word(word)] => word == "and",
        _ => false,
    }
}

/// The tokens start with the one before the call. Arithmetic would make a number of its result.
fn compares_strftime_with_number(tokens: &[Token]) -> bool {
    let [before, Token::Word(name), rest @ ..] = tokens else { return false };
    if name != "strftime" || matches!(before, Token::Sign('+' | '-' | '*' | '/')) {
        return false;
    }
    let mut after = rest.iter().skip_while(|token| **token != Token::Sign(')')).skip(1);
    after.next().is_some_and(is_comparison)
        && matches!(after.find(|token| !is_comparison(token)), Some(Token::Digits(_)))
}

fn is_comparison(token: &Token) -> bool {
    matches!(token, Token::Sign('=' | '<' | '>' | '!'))
}

fn check_text(text: &str, is_for_date: bool, examples: &[&str]) -> Result<()> {
    let bare = text.trim_matches(['%', '*']);
    let is_like_examples = bare.contains('T') && examples.iter().any(|own| own.contains('T'));
    let spelling = |day_first| {
        let date = iso_date(bare, day_first)?;
        // As text, midnight comes after the day that it begins.
        Some(if has_times(examples) { date } else { date.trim_end_matches(" 00:00:00").to_owned() })
    };
    let mut spellings: Vec<_> = [true, false].into_iter().filter_map(spelling).collect();
    spellings.dedup();
    if is_like_examples || spellings.iter().any(|right| right.starts_with(bare)) {
        return Ok(());
    } else if !spellings.is_empty() {
        bail!("dates are ISO text, so write '{}' for '{bare}'", spellings.join("' or '"));
    } else if is_for_date && is_misspelt(bare) {
        bail!("dates are ISO text, so write '{bare:.40}' as '2025-06-01', or a month as '2025-06'");
    }
    Ok(())
}

/// As `06.2025`, `1.6.25`, `.06.`, `1. Juni 2025`, `2025-6` and `20250601` are.
fn is_misspelt(text: &str) -> bool {
    let is_year = |digits: &str| {
        [4, 6, 8].contains(&digits.len()) && (digits.starts_with("19") || digits.starts_with("20"))
    };
    let (first, month) = text.split_once('-').unwrap_or((text, ""));
    let lacks_zero = matches!(month.as_bytes(), [b'2'..=b'9'] | [b'1'..=b'9', b'-', ..]);
    let starts_right = first.len() == 4 && is_year(first) && !lacks_zero;
    let has_other_separator =
        text.contains(['.', '/']) && text.contains(|c: char| c.is_ascii_digit());
    !starts_right && (has_other_separator || text.split(|c: char| !c.is_ascii_digit()).any(is_year))
}

/// Without quotes, 2025-06-01 is 2018.
fn check_digits(digits: &str, is_for_date: bool) -> Result<()> {
    let compact = || {
        let is_compact = is_for_date && digits.len() == 8;
        iso_date(&format!("{}-{}-{}", digits.get(..4)?, digits.get(4..6)?, digits.get(6..)?), true)
            .filter(|_| is_compact)
    };
    match iso_date(digits, true).or_else(compact) {
        Some(date) => bail!("dates are ISO text, so write '{date}' for {digits}, with the quotes"),
        None => Ok(()),
    }
}
