//! SQLite, over typed columns. Any column can hold anything there, and what is not of its type is
//! no value. Numbers sort below text, and text below blobs.

use std::ops::{Bound, Range};

use filterc::columns::{Column, ColumnType, Set, Values, narrow};
use filterc::plan::Check;
use filterc::schema::TimestampFormat;
use filterc::{Number, Scalar};
use filterc_backend::sql::{Bindings, Param};

use super::json_column::JsonSource;
use super::spelling::{create_index, identifier, one_of};
use crate::indexes::{Index, MAY_EXIST};
use crate::terms::{SHORT_LIST, all, among, any, compared, in_periods, span};

const SECOND: i64 = 1_000_000;
const DAY: i64 = 86_400 * SECOND;
/// More than any offset from UTC that SQLite reads.
const OFFSET: i64 = 15 * 3_600 * SECOND;
const ISO_8601: &str = "[0-9][0-9][0-9][0-9]-*";

/// SQLite compares any two numbers exactly, and keeps 2.5 in an integer column.
fn compared_as(column: &Column) -> ColumnType {
    match column.column_type {
        ColumnType::Int64 | ColumnType::Float32 | ColumnType::Float64 => ColumnType::Decimal,
        ColumnType::Enum => ColumnType::Text,
        other => other,
    }
}

/// `None` if no row can pass.
pub fn passes(
    name: &str,
    column: &Column,
    check: &Check,
    holds: bool,
    bindings: &mut Bindings,
) -> Option<String> {
    let own_type = compared_as(column);
    let mut arms = Vec::new();
    if let Some(values) = narrow(check, own_type).values() {
        arms.push(within(name, &values, holds, bindings));
    }
    // A negation must not return a cell of another type that equals the operand as it is stored.
    for stray_type in [ColumnType::Text, ColumnType::Decimal] {
        if !holds
            && matches!(check, Check::OneOf(_))
            && let Some(is_stray) = is_stray(name, own_type, stray_type)
            && let Some(values) = narrow(check, stray_type).values()
        {
            arms.push(format!("({is_stray} AND {})", within(name, &values, false, bindings)));
        }
    }
    (!arms.is_empty()).then(|| any(arms))
}

/// That a cell is text, or a number, and no value of the column's own type. `None` if none is.
fn is_stray(name: &str, own_type: ColumnType, stray_type: ColumnType) -> Option<String> {
    if own_type == stray_type {
        return None;
    }
    Some(match (own_type, stray_type) {
        (ColumnType::Boolean, ColumnType::Decimal) => format!("{name} NOT IN (0, 1)"),
        (_, ColumnType::Decimal) => is_number(name),
        (ColumnType::Uuid, _) => format!("length(replace({name}, '-', '')) <> 32"),
        (ColumnType::Date | ColumnType::Timestamp(_), _) => format!("{name} NOT GLOB '{ISO_8601}'"),
        _ => format!("typeof({name}) = 'text'"),
    })
}

/// Without the `+`, a column of text would compare the operand as text too.
fn is_number(value: &str) -> String {
    format!("+{value} < 9e999")
}

pub fn in_array(
    source: &JsonSource<'_>,
    column: &Column,
    check: &Check,
    bindings: &mut Bindings,
) -> Option<String> {
    let values = narrow(check, compared_as(column)).values()?;
    let items = source.each(None);
    Some(match values {
        Values::Instant(_) | Values::Uuid(_) => {
            items.has_item(&within(&items.row.value, &values, false, bindings))
        }
        _ => items.passes(&source.comparisons(check, bindings)),
    })
}

pub fn index(table: &[String], column: &Column, check: &Check) -> Option<Index> {
    let name = identifier(&column.name);
    let statement = match narrow(check, column.column_type).values().filter(|_| !column.is_array)? {
        Values::Uuid(Set::Between(..)) => return None,
        Values::Text(Set::Between(..)) => {
            create_index(table, &[&column.name, "bytes"], &format!("{name} COLLATE BINARY"))
        }
        _ => create_index(table, &[&column.name], &name),
    };
    Some(Index { statement: statement?, caveat: Some(MAY_EXIST) })
}

fn within(value: &str, values: &Values<'_>, is_indexed: bool, bindings: &mut Bindings) -> String {
    match values {
        Values::Text(Set::OneOf(texts)) => {
            let texts = texts.iter().map(|text| Param::Text((*text).to_owned())).collect();
            let wanted = one_of(bindings, texts, str::to_owned);
            // The column's own equality is the one that its index serves.
            let indexed = is_indexed.then(|| format!("{value} {wanted}"));
            all(indexed.into_iter().chain([format!("{} {wanted}", as_stored(value))]).collect())
        }
        Values::Text(Set::Between(lower, upper)) => text_range(value, *lower, *upper, bindings),
        Values::Decimal(set) => all(vec![numbers(value, set, bindings), is_number(value)]),
        Values::Boolean(Set::OneOf(booleans)) => {
            let wanted = among(booleans.iter().map(|boolean| u8::from(*boolean).to_string()));
            all(vec![format!("{value} {wanted}"), is_number(value)])
        }
        Values::Uuid(set) => uuids(value, set, bindings),
        Values::Instant(periods) => instants(value, periods),
        // Every number was narrowed as a decimal, and booleans have no range.
        Values::Integer(_) | Values::Float(_) | Values::Boolean(_) => any(Vec::new()),
    }
}

/// Free of the column's collation, and of its affinity, under which `'2024'` may be a number.
fn as_stored(value: &str) -> String {
    format!("+{value} COLLATE BINARY")
}

fn text_range(
    value: &str,
    lower: Bound<&str>,
    upper: Bound<&str>,
    bindings: &mut Bindings,
) -> String {
    let may_be_number = |bound| match bound {
        Bound::Included(text) | Bound::Excluded(text) => {
            !str::contains(text, |c: char| {
                !c.is_ascii_digit() && !"+-.eE \t\n\x0b\x0c\r".contains(c)
            }) && str::trim(text).parse::<f64>().is_ok()
        }
        Bound::Unbounded => false,
    };
    let mut bind = |text: &String| bindings.bind(Param::Text(text.clone()));
    let mut first = lower.map(str::to_owned);
    let mut last = upper.map(str::to_owned);
    let mut terms = Vec::new();
    if may_be_number(lower) || may_be_number(upper) {
        // U+0001 makes the very next string, which is no number.
        let next = |text| format!("{text}\u{1}");
        terms = compared(&as_stored(value), &first, &last, &mut bind);
        last = upper.map(next);
    }
    if first == Bound::Unbounded {
        first = Bound::Included(String::new());
    }
    let by_bytes = format!("{value} COLLATE BINARY");
    terms.splice(..0, compared(&by_bytes, &first, &last, bind));
    terms.extend((last == Bound::Unbounded).then(|| format!("{by_bytes} < x''")));
    all(terms)
}

fn numbers(value: &str, set: &Set<Number>, bindings: &mut Bindings) -> String {
    let param = |number: &Number| Param::from(&Scalar::Number(*number));
    match set {
        Set::OneOf(numbers) => {
            format!(
                "{value} {}",
                one_of(bindings, numbers.iter().map(param).collect(), str::to_owned)
            )
        }
        Set::Between(lower, upper) => {
            let mut terms = compared(value, lower, upper, |bound| bindings.bind(param(bound)));
            terms.extend((*lower == Bound::Unbounded).then(|| format!("{value} > -9e999")));
            terms.extend((*upper == Bound::Unbounded).then(|| format!("{value} < 9e999")));
            all(terms)
        }
    }
}

/// Libraries store them as 16 bytes, or as text in either case, with or without hyphens.
fn uuids(value: &str, set: &Set<String>, bindings: &mut Bindings) -> String {
    let hex = |uuid: &String| uuid.replace('-', "");
    let stored =
        format!("lower(iif(typeof({value}) = 'blob', hex({value}), replace({value}, '-', '')))");
    match set {
        Set::OneOf(uuids) if uuids.len() <= SHORT_LIST => {
            let spellings = uuids.iter().flat_map(|uuid| {
                let texts =
                    [uuid.clone(), uuid.to_uppercase(), hex(uuid), hex(uuid).to_uppercase()];
                texts
                    .map(|text| format!("'{text}'"))
                    .into_iter()
                    .chain([format!("x'{}'", hex(uuid))])
            });
            format!("{value} {}", among(spellings))
        }
        Set::OneOf(uuids) => {
            let digits = uuids.iter().map(|uuid| Param::Text(hex(uuid))).collect();
            format!("{stored} {}", one_of(bindings, digits, str::to_owned))
        }
        Set::Between(lower, upper) => {
            let terms = compared(&stored, lower, upper, |uuid| format!("'{}'", hex(uuid)));
            all([terms, vec![format!("length({stored}) = 32")]].concat())
        }
    }
}

/// The text may be any ISO 8601 date or time, with any offset. Its day narrows the search, and only
/// rows near an end of the period need to be read as a time.
fn instants(value: &str, periods: &[Range<i64>]) -> String {
    let day = |micros: i64| {
        if micros < TimestampFormat::INSTANTS.end {
            TimestampFormat::DATE.format(micros)
        } else {
            "9999-13".to_owned()
        }
    };
    let between = |first: &str, past: &str| format!("{value} >= '{first}' AND {value} < '{past}'");
    let near = |period: &Range<i64>| {
        let first = day(period.start - OFFSET);
        let past = day(period.end - 1 + OFFSET + DAY);
        let is_iso = format!(" AND {value} GLOB '{ISO_8601}'");
        between(&first, &past) + if first[..4] == past[..4] { "" } else { &is_iso }
    };
    // SQLite would round a fraction.
    let whole = format!("substr({value}, 1, 19) || ltrim(substr({value}, 20), '.0123456789')");
    let mut micros = format!("strftime('%s', {whole}) * {SECOND}");
    if periods.iter().any(|period| period.start % SECOND != 0 || period.end % SECOND != 0) {
        let fraction = format!("CAST(round(substr({value}, 20, 7) * {SECOND}) AS INTEGER)");
        micros += &format!(" + iif(substr({value}, 20, 1) = '.', {fraction}, 0)");
    }
    if periods.len() > SHORT_LIST {
        return format!(
            "({} AND ({}) IS 1)",
            near(&span(periods)),
            in_periods(&micros, "/", periods)
        );
    }
    let during = |period: &Range<i64>| {
        let first = day(period.start - 1 + OFFSET + DAY);
        let past = day(period.end - OFFSET);
        let well_inside = (first < past).then(|| format!("({})", between(&first, &past)));
        let exact = format!("({micros} BETWEEN {} AND {}) IS 1", period.start, period.end - 1);
        format!("({} AND {})", near(period), any(well_inside.into_iter().chain([exact]).collect()))
    };
    any(periods.iter().map(during).collect())
}
