//! The SQL that all dialects spell alike: the and/or skeleton, names and comparisons.

use std::cmp::Reverse;
use std::ops::{Bound, Range};

use filterc::plan::{Plan, Test};
use filterc::schema::TimestampFormat;

/// A chain of this many terms at most is left flat. Engines parse `a OR b OR …` into a tree as
/// deep as it is long, and SQLite refuses a depth of 1,000.
const FLAT_CHAIN: usize = 8;
/// Parts that nest deeper come first. There they take a third of the room on the parser's stack,
/// which has 100 places in SQLite before 3.46.
const SHALLOW: usize = 4;
/// Up to this many values are spelled out one by one.
pub(crate) const SHORT_LIST: usize = 8;

/// The whole condition, given the SQL for each test and whether it must hold. A test that
/// another one's SQL covers has none.
pub(crate) fn skeleton<E>(
    plan: &Plan,
    mut leaf: impl FnMut(&Test, bool) -> Result<String, E>,
) -> Result<String, E> {
    let joined = |join: fn(Vec<String>) -> String| {
        move |mut parts: Vec<(String, usize)>| {
            parts.retain(|(sql, _)| !sql.is_empty());
            parts.sort_by_key(|(_, depth)| Reverse(SHALLOW.max(*depth)));
            let depth = parts.iter().map(|(_, depth)| depth + 1).max().unwrap_or(0);
            (join(parts.into_iter().map(|(sql, _)| sql).collect()), depth)
        }
    };
    Ok(plan.try_fold(|test, holds| Ok((leaf(test, holds)?, 0)), joined(all), joined(any))?.0)
}

pub(crate) fn all(terms: Vec<String>) -> String {
    chain(terms, " AND ", "1 = 1")
}

pub(crate) fn any(terms: Vec<String>) -> String {
    chain(terms, " OR ", "1 = 0")
}

fn chain(mut terms: Vec<String>, operator: &str, empty: &str) -> String {
    while terms.len() > 1 {
        terms =
            terms.chunks(FLAT_CHAIN).map(|group| format!("({})", group.join(operator))).collect();
    }
    terms.pop().unwrap_or_else(|| empty.to_owned())
}

/// No engine has a name with U+0000, which marks our parameters.
pub(crate) fn identifier(name: &str) -> String {
    format!("\"{}\"", name.replace('"', "\"\"").replace('\0', "\u{fffd}"))
}

/// A column, qualified if there is a table.
pub(crate) fn column(table: Option<&str>, name: &str) -> String {
    table.into_iter().chain([name]).map(identifier).collect::<Vec<_>>().join(".")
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
pub(crate) fn compared<T>(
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
pub(crate) fn among(operands: impl IntoIterator<Item = String>) -> String {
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
    let (zero, length) = (TimestampFormat::INSTANTS.start, span(&periods[..1]));
    let length = length.end - length.start;
    let numbers = periods.iter().map(|period| ((period.start - zero) / length).to_string());
    format!("({micros} + {}) {over} {length} {}", -zero, among(numbers))
}
