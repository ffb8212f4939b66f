//! SQLite compares dates as text, so one in another spelling would select all rows or none.

use anyhow::{Result, bail};
use filterc_documents::{Column, ColumnType, iso_date};

use super::tokens::Token;

/// These may stand between a column and what it is compared with.
const COMPARING: [&str; 7] = ["like", "glob", "in", "is", "not", "between", "and"];

/// Refuses a date that is not spelt like those in the columns which the query reads.
pub fn check(tokens: &[Token], read: &[&Column]) -> Result<()> {
    let dates: Vec<_> = read.iter().filter(|column| column.kind == ColumnType::Date).collect();
    if dates.is_empty() {
        return Ok(());
    }
    let examples: Vec<_> = dates.iter().filter_map(|column| column.example.as_str()).collect();
    let kinds = |token: &Token| {
        let Token::Word(word) = token else { return Vec::new() };
        let named = read.iter().filter(|column| column.name.to_lowercase() == *word);
        Vec::from_iter(named.map(|column| column.kind))
    };
    // The types of the columns that the last name stands for, and whether a comparison follows it.
    let mut before = Vec::new();
    let mut is_compared = false;
    for (at, token) in tokens.iter().enumerate() {
        let is_left_side = tokens.get(at + 1).is_some_and(is_comparison);
        let is_right_side = is_compared && !is_left_side;
        let is_for_date = is_right_side && before.contains(&ColumnType::Date);
        let is_for_other = is_right_side && !before.is_empty() && !is_for_date;
        match token {
            Token::Word(word) if COMPARING.contains(&word.as_str()) => is_compared = true,
            Token::Word(_) => {
                before = kinds(token);
                is_compared = false;
            }
            Token::Sign(_) => is_compared |= is_comparison(token),
            Token::Text(text) if !is_for_other => check_text(text, is_for_date, &examples)?,
            Token::Digits(digits) if !is_for_other => check_digits(digits, is_for_date)?,
            Token::Text(_) | Token::Digits(_) => {}
        }
    }
    Ok(())
}

fn is_comparison(token: &Token) -> bool {
    matches!(token, Token::Sign('=' | '<' | '>' | '!'))
}

fn check_text(text: &str, is_for_date: bool, examples: &[&str]) -> Result<()> {
    let bare = text.trim_matches(['%', '*']);
    let is_like_examples = bare.contains('T') && examples.iter().any(|own| own.contains('T'));
    let has_times = examples.iter().any(|own| own.contains(':'));
    let spelling = |day_first| {
        let date = iso_date(bare, day_first)?;
        // As text, midnight comes after the day that it begins.
        Some(if has_times { date } else { date.trim_end_matches(" 00:00:00").to_owned() })
    };
    let mut spellings: Vec<_> = [true, false].into_iter().filter_map(spelling).collect();
    spellings.dedup();
    if is_like_examples || spellings.iter().any(|right| right.starts_with(bare)) {
        return Ok(());
    } else if !spellings.is_empty() {
        bail!("dates are ISO text, so write '{}' for '{bare}'", spellings.join("' or '"));
    } else if is_for_date && has_misplaced_year(bare) {
        bail!("dates are ISO text, so write '{bare:.40}' as '2025-06-01', or a month as '2025-06'");
    }
    Ok(())
}

/// As in `06.2025`, `1. Juni 2025`, `2025-6` or `20250601`.
fn has_misplaced_year(text: &str) -> bool {
    let is_year = |digits: &str| {
        [4, 6, 8].contains(&digits.len()) && (digits.starts_with("19") || digits.starts_with("20"))
    };
    let (first, month) = text.split_once('-').unwrap_or((text, ""));
    let lacks_zero = matches!(month.as_bytes(), [b'2'..=b'9'] | [b'1'..=b'9', b'-', ..]);
    let starts_right = first.len() == 4 && is_year(first) && !lacks_zero;
    !starts_right && text.split(|c: char| !c.is_ascii_digit()).any(is_year)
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
