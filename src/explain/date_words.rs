//! Dates in English and German words.

use crate::schema::TimestampFormat;

#[rustfmt::skip]
const MONTHS: [&[&str]; 12] = [
    &["january", "januar", "jänner", "jan"], &["february", "februar", "feb"],
    &["march", "märz", "maerz", "mar", "mär", "mrz"], &["april", "apr"], &["may", "mai"], &["june", "juni", "jun"],
    &["july", "juli", "jul"], &["august", "aug"], &["september", "sept", "sep"], &["october", "oktober", "oct", "okt"],
    &["november", "nov"], &["december", "dezember", "dec", "dez"],
];

#[rustfmt::skip]
const MOMENTS: [&str; 14] = [
    "now", "today", "yesterday", "tomorrow", "current_date", "current_timestamp", "getdate", "jetzt", "heute",
    "gestern", "vorgestern", "morgen", "übermorgen", "vorjahr",
];

#[rustfmt::skip]
const DIRECTIONS: [&str; 10] = ["last", "past", "this", "next", "ago", "vor", "letzt", "dies", "nächst", "vergangen"];

#[rustfmt::skip]
const UNITS: [&str; 12] = [
    "hour", "day", "week", "month", "quarter", "year", "stunde", "tag", "woche", "monat", "quartal", "jahr",
];

/// A date with its month in words.
pub(super) enum Worded {
    Day(String),
    /// Its first day, and the first of the next month.
    Month(String, String),
    WithoutYear,
}

pub(super) fn words(text: &str) -> Vec<String> {
    let words =
        text.split(|c: char| !c.is_alphanumeric() && c != '_').filter(|word| !word.is_empty());
    words.map(str::to_lowercase).collect()
}

/// `now-30d`, `gestern`, `-7d`, `last week`, `vor 3 Tagen`.
pub(super) fn is_relative(text: &str) -> bool {
    let words = if text.len() <= 40 { words(text) } else { Vec::new() };
    let is_one_of = |word: &String, stems: &[&str]| {
        stems.iter().any(|stem| word.strip_prefix(stem).is_some_and(|ending| ending.len() <= 2))
    };
    let is_span = |word: &String| {
        let unit = word.trim_start_matches(|c: char| c.is_ascii_digit());
        unit.len() <= 1 || is_one_of(&unit.to_owned(), &UNITS) || word == "interval"
    };
    let is_known = |word: &String| is_span(word) || is_one_of(word, &DIRECTIONS);
    match words.as_slice() {
        [moment, rest @ ..] if MOMENTS.contains(&moment.as_str()) => rest.iter().all(is_span),
        [span] => {
            text.starts_with(['-', '+'])
                && span.len() > 1
                && span.ends_with(['h', 'd', 'w', 'm', 'y'])
                && is_span(span)
        }
        all => {
            let has = |stems: &[&str]| all.iter().any(|word| is_one_of(word, stems));
            all.iter().all(is_known) && has(&DIRECTIONS) && has(&UNITS)
        }
    }
}

/// `März 2024`, `1. März 2024`, `March 1st, 2024`.
pub(super) fn with_month(text: &str) -> Option<Worded> {
    let mut words = if text.len() <= 40 { words(text) } else { Vec::new() };
    let month_of = |word: &String| MONTHS.iter().position(|names| names.contains(&word.as_str()));
    let month =
        1 + month_of(&words.remove(words.iter().position(|word| month_of(word).is_some())?))?;
    let number = |word: &String| {
        let digits = ["st", "nd", "rd", "th"].iter().find_map(|ending| word.strip_suffix(ending));
        digits.unwrap_or(word).parse::<usize>().ok()
    };
    let mut numbers: Vec<_> = words.iter().map(number).collect::<Option<_>>()?;
    numbers.sort_unstable();
    let date = |year: usize, month: usize, day: usize| {
        Some(format!("{year}-{month:02}-{day:02}"))
            .filter(|iso| TimestampFormat::DATE.parse(iso).is_some())
    };
    match numbers[..] {
        [] | [1..=31] => Some(Worded::WithoutYear),
        [year @ ..9999] => {
            Some(Worded::Month(date(year, month, 1)?, date(year + month / 12, month % 12 + 1, 1)?))
        }
        [day, year] => date(year, month, day).map(Worded::Day),
        _ => None,
    }
}
