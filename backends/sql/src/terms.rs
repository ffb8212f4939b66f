//! The SQL that all dialects spell alike: the and/or skeleton, names and comparisons.

use std::cmp::Reverse;
use std::ops::{Bound, Range};

use filterc::plan::{Junction, Tree};
use filterc::schema::TimestampFormat;
use filterc_backend::join_in_groups;

/// A chain of this many terms at most is left flat. SQLite refuses a depth of 1,000.
const FLAT_CHAIN: usize = 8;
/// Parts that nest deeper come first. There they take a third of the room on the parser's stack,
/// which has 100 places in SQLite before 3.46.
const SHALLOW: usize = 4;
/// Up to this many values are spelled out one by one.
pub(crate) const SHORT_LIST: usize = 8;

const SECOND: i64 = 1_000_000;
/// The years from about 1680 to 2260, which even a timestamp in nanoseconds has.
const IN_EVERY_UNIT: Range<i64> = -9_100_000_000 * SECOND..9_100_000_000 * SECOND;

/// The whole condition. `leaf` gives a term that is never null for each test and whether it must
/// hold, and is negated here if it must not.
pub(crate) fn skeleton<T, E>(
    tests: &Tree<T>,
    join: impl Fn(Junction, Vec<String>) -> String,
    mut leaf: impl FnMut(&T, bool) -> Result<String, E>,
) -> Result<String, E> {
    struct Part {
        sql: String,
        depth: usize,
    }
    let group = |junction, mut parts: Vec<Part>| {
        parts.sort_by_key(|part| Reverse(SHALLOW.max(part.depth)));
        let depth = parts.iter().map(|part| part.depth + 1).max().unwrap_or(0);
        Part { sql: join(junction, parts.into_iter().map(|part| part.sql).collect()), depth }
    };
    let mut literal = |test, holds| {
        let not = if holds { "" } else { "NOT " };
        Ok(Part { sql: format!("{not}{}", leaf(test, holds)?), depth: 0 })
    };
    let all = |parts| group(Junction::And, parts);
    let any = |parts| group(Junction::Or, parts);
    Ok(tests.try_fold(&mut literal, &all, &any)?.sql)
}

/// One term that holds if all of these do.
pub fn all(terms: Vec<String>) -> String {
    join(Junction::And, terms)
}

/// One term that holds if any of these does.
pub fn any(terms: Vec<String>) -> String {
    join(Junction::Or, terms)
}

/// [`all`] or [`any`].
pub fn join(junction: Junction, terms: Vec<String>) -> String {
    let (operator, of_nothing) = match junction {
        Junction::And => (" AND ", "1 = 1"),
        Junction::Or => (" OR ", "1 = 0"),
    };
    join_in_groups(terms, FLAT_CHAIN, |mut group| match group.len() {
        0 => of_nothing.to_owned(),
        1 => group.remove(0),
        _ => format!("({})", group.join(operator)),
    })
}

/// A name or a string between these quotes. No engine has one with U+0000, which marks parameters.
pub fn quoted(text: &str, quote: char) -> String {
    let doubled = text.replace(quote, &String::from_iter([quote; 2]));
    format!("{quote}{}{quote}", doubled.replace('\0', "\u{fffd}"))
}

/// `YYYY-MM-DD HH:MM:SS` in UTC, if a timestamp column of any unit can hold the instant.
pub fn whole_second(micros: i64) -> Option<String> {
    let text = TimestampFormat::RFC_3339_MICROS.format(micros);
    let fits = micros % SECOND == 0 && IN_EVERY_UNIT.contains(&micros);
    fits.then(|| format!("{} {}", &text[..10], &text[11..19]))
}

/// The parts of `schema.table`. Double quotes keep a dot in a name.
pub(crate) fn name_parts(name: &str) -> Vec<String> {
    let mut is_quoted = false;
    let parts = name.split(|c| {
        is_quoted ^= c == '"';
        c == '.' && !is_quoted
    });
    let unquoted = |part: &str| match part.strip_prefix('"').and_then(|part| part.strip_suffix('"'))
    {
        Some(inside) => inside.replace("\"\"", "\""),
        None => part.to_owned(),
    };
    parts.map(unquoted).collect()
}

/// `value` against each bound that is there.
pub fn compared<T>(
    value: &str,
    lower: &Bound<T>,
    upper: &Bound<T>,
    mut operand: impl FnMut(&T) -> String,
) -> Vec<String> {
    let term = |(bound, sign): (&Bound<T>, char)| match bound {
        Bound::Included(bound) => Some(format!("{value} {sign}= {}", operand(bound))),
        Bound::Excluded(bound) => Some(format!("{value} {sign} {}", operand(bound))),
        Bound::Unbounded => None,
    };
    [(lower, '>'), (upper, '<')].into_iter().filter_map(term).collect()
}

/// The right-hand side of a test for one of these operands.
pub fn among(operands: impl IntoIterator<Item = String>) -> String {
    match Vec::from_iter(operands).as_slice() {
        [only] => format!("= {only}"),
        several => format!("IN ({})", several.join(", ")),
    }
}

/// From the first period's start to the last one's end.
pub(crate) fn span(periods: &[Range<i64>]) -> Range<i64> {
    periods.first().map_or(0, |first| first.start)..periods.last().map_or(0, |last| last.end)
}

/// Whether `micros` lies in one of these periods of equal length. `over` divides integers.
pub(crate) fn in_periods(micros: &str, over: &str, periods: &[Range<i64>]) -> String {
    let zero = TimestampFormat::INSTANTS.start;
    let length = periods[0].end - periods[0].start;
    let numbers = periods.iter().map(|period| ((period.start - zero) / length).to_string());
    format!("({micros} + {}) {over} {length} {}", -zero, among(numbers))
}
