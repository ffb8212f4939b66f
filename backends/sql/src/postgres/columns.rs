//! PostgreSQL, over typed columns. Each test has a form that the column's ordinary index serves.

use std::borrow::Borrow;
use std::ops::{Bound, Range};

use filterc::Number;
use filterc::columns::{Column, ColumnType, Items, Set, Values, decimal_bounds};
use filterc::schema::TimestampFormat;
use filterc_backend::sql::Bindings;

use super::containment::LONGEST_LIST;
use super::spelling::{bind, bind_list, create_index, identifier, literal};
use crate::indexes::{Index, MAY_EXIST};
use crate::terms::{SHORT_LIST, all, among, any, compared, span};

/// A cast to the type `name` cuts longer text.
const NAME_BYTES: usize = 60;

/// Names a function that takes only the declared type, and that the planner drops. Without it, a cast to
/// text or an operand narrowed for an integer would go on giving rows after the column's type has changed.
pub fn guard(name: &str, column: &Column) -> String {
    let value = if column.is_array { format!("{name}[1]") } else { name.to_owned() };
    let typed = match column.column_type {
        ColumnType::Int64 => format!("int8abs({value})"),
        ColumnType::Float32 => format!("float4abs({value})"),
        ColumnType::Float64 => format!("float8abs({value})"),
        ColumnType::Decimal => format!("scale({value})"),
        ColumnType::Boolean => format!("(NOT {value})"),
        ColumnType::Date => format!("date_mii({value}, 0)"),
        ColumnType::Timestamp(_) => format!("isfinite({value})"),
        ColumnType::Uuid => format!("uuid_hash({value})"),
        // COALESCE looks through a domain.
        ColumnType::Enum => format!("hashenum(COALESCE({value}, NULL))"),
        _ => format!("textlen({value})"),
    };
    format!("{name} IS NOT NULL AND (true OR {typed} IS NULL)")
}

/// An index is of use only if the test `holds`.
pub fn passes(
    name: &str,
    column: &Column,
    values: &Values<'_>,
    holds: bool,
    bindings: &mut Bindings,
) -> String {
    if column.is_array {
        return in_array(name, column, values, bindings);
    }
    match values {
        Values::Text(Set::OneOf(texts)) if holds => indexed_equality(name, column, texts, bindings),
        values => within(name, values, bindings),
    }
}

pub fn index(table: &[String], column: &Column, values: &Values<'_>) -> Option<Index> {
    let name = identifier(&column.name);
    let (kind, definition) = if column.is_array {
        Overlap::of(column, values)?;
        ("gin", format!("USING gin ({name})"))
    } else {
        let is_enum = column.column_type == ColumnType::Enum;
        match values {
            Values::Text(Set::OneOf(texts)) if is_enum && !are_labels(column, texts) => {
                return None;
            }
            Values::Text(Set::Between(..)) if is_enum => return None,
            Values::Text(Set::Between(..)) => ("bytes", format!("(({}))", as_bytes(&name))),
            _ => ("btree", format!("({name})")),
        }
    };
    let statement = create_index(table, &[&column.name, kind], &definition);
    Some(Index { statement, caveat: Some(MAY_EXIST) })
}

fn are_labels(column: &Column, texts: &[&str]) -> bool {
    texts.iter().all(|text| column.labels.iter().any(|label| label == text))
}

/// The column's own equality finds the rows. It may ignore case or trailing spaces, so their bytes
/// are tested too.
fn indexed_equality(
    name: &str,
    column: &Column,
    texts: &[&str],
    bindings: &mut Bindings,
) -> String {
    if are_labels(column, texts) {
        return format!("{name} {}", among(texts.iter().map(|label| literal(label))));
    }
    let by_bytes = format!("{} = {}", as_bytes(name), bind_any(bindings, texts, ""));
    if column.column_type == ColumnType::Enum {
        return by_bytes;
    }
    // Against `varchar`, each of `text`, `char` and `name` keeps its own equality.
    let own_type = if column.is_citext { "::citext" } else { "::varchar" };
    let indexed = format!("{name} = {}", bind_any(bindings, texts, own_type));
    with_recheck(&indexed, &unless_bytewise(name, column, texts, by_bytes))
}

/// The planner would take a bare `exact` to keep as few rows again as `indexed` does.
fn with_recheck(indexed: &str, exact: &str) -> String {
    format!("({indexed} AND COALESCE({exact}, false))")
}

/// A collation whose equality is not that of bytes always equates the two spellings of `ä`. The
/// `CASE` takes the collation of `value` and is a constant, so for any other the planner drops all.
fn unless_bytewise(value: &str, column: &Column, texts: &[&str], by_bytes: String) -> String {
    if column.is_citext || texts.iter().any(|text| text.ends_with(' ') || text.len() >= NAME_BYTES)
    {
        return by_bytes;
    }
    format!(
        "(CASE WHEN false THEN {value}::text ELSE chr(228) END <> 'a' || chr(776) OR {by_bytes})"
    )
}

fn as_bytes(value: &str) -> String {
    format!("{value}::text COLLATE \"C\"")
}

/// Wanted items in the form for `&&`, which a GIN index serves.
struct Overlap {
    items: Vec<String>,
    /// `None` for an enum, whose name we do not know.
    sql_type: Option<&'static str>,
}

impl Overlap {
    fn of(column: &Column, values: &Values<'_>) -> Option<Self> {
        let (items, sql_type) = match values {
            Values::Text(Set::OneOf(wanted)) => {
                let sql_type = match column.items {
                    Some(Items::Varchar) => "varchar",
                    Some(Items::Char) => "bpchar",
                    Some(Items::Name) => "name",
                    _ => {
                        if column.is_citext {
                            "citext"
                        } else {
                            "text"
                        }
                    }
                };
                (
                    texts(wanted, |text| (*text).to_owned()),
                    (!are_labels(column, wanted)).then_some(sql_type),
                )
            }
            Values::Integer(Set::OneOf(integers)) => {
                let fit =
                    |most: i64| integers.iter().all(|integer| (!most..=most).contains(integer));
                let sql_type = match column.items {
                    Some(Items::Smallint) if fit(i16::MAX.into()) => "int2",
                    Some(Items::Integer) if fit(i32::MAX.into()) => "int4",
                    _ => "int8",
                };
                (texts(integers, i64::to_string), Some(sql_type))
            }
            Values::Float(Set::OneOf(floats)) if column.column_type == ColumnType::Float32 => {
                (texts(floats, |float| format!("{:?}", *float as f32)), Some("float4"))
            }
            Values::Float(Set::OneOf(floats)) => {
                (texts(floats, |float| format!("{float:?}")), Some("float8"))
            }
            Values::Boolean(Set::OneOf(booleans)) => {
                (texts(booleans, bool::to_string), Some("bool"))
            }
            Values::Uuid(Set::OneOf(uuids)) => (uuids.clone(), Some("uuid")),
            Values::Instant(days)
                if column.column_type == ColumnType::Date && days.iter().all(is_one_day) =>
            {
                (texts(days, |day| instant(day.start).replace('\'', "")), Some("date"))
            }
            _ => return None,
        };
        (items.len() <= LONGEST_LIST).then_some(Self { items, sql_type })
    }
}

fn is_one_day(period: &Range<i64>) -> bool {
    period.end - period.start == 86_400_000_000
}

fn in_array(name: &str, column: &Column, values: &Values<'_>, bindings: &mut Bindings) -> String {
    // The items of inner lists are no values.
    let is_flat = format!("array_ndims({name}) = 1");
    let Some(Overlap { items, sql_type }) = Overlap::of(column, values) else {
        let item = within("fv.item", values, bindings);
        let found = format!("EXISTS (SELECT FROM unnest({name}) AS fv (item) WHERE {item})");
        return format!("COALESCE({is_flat} AND {found}, false)");
    };
    let Some(sql_type) = sql_type else {
        let quote =
            |label: &String| format!("\"{}\"", label.replace('\\', "\\\\").replace('"', "\\\""));
        let labels = literal(&format!("{{{}}}", texts(&items, quote).join(",")));
        return with_recheck(&format!("{name} && {labels}"), &is_flat);
    };
    let wanted = bind_array(bindings, &items);
    let exact = match values {
        Values::Text(Set::OneOf(texts)) => {
            let by_bytes = format!("{name}::text[] COLLATE \"C\" && {wanted}");
            format!(
                "{is_flat} AND {}",
                unless_bytewise(&format!("{name}[1]"), column, texts, by_bytes)
            )
        }
        _ => is_flat,
    };
    with_recheck(&format!("{name}::{sql_type}[] && {wanted}::{sql_type}[]"), &exact)
}

fn within(value: &str, values: &Values<'_>, bindings: &mut Bindings) -> String {
    match values {
        Values::Text(set) => in_set(&as_bytes(value), set, "", |text| (*text).to_owned(), bindings),
        Values::Boolean(set) => in_set(value, set, "::bool", bool::to_string, bindings),
        Values::Integer(set) => in_set(value, set, "::int8", i64::to_string, bindings),
        Values::Float(set) => {
            in_set(value, set, "::float8", |float| format!("{float:?}"), bindings)
        }
        Values::Uuid(set) => in_set(value, set, "::uuid", String::clone, bindings),
        Values::Decimal(set) => decimals(value, set, bindings),
        Values::Instant(periods) => instants(value, periods, bindings),
    }
}

fn in_set<T>(
    value: &str,
    set: &Set<T>,
    cast: &str,
    text: impl Fn(&T) -> String,
    bindings: &mut Bindings,
) -> String {
    match set {
        Set::OneOf(items) => format!("{value} = {}", bind_any(bindings, &texts(items, text), cast)),
        Set::Between(lower, upper) => {
            all(compared(value, lower, upper, |bound| bind(bindings, text(bound)) + cast))
        }
    }
}

fn texts<T>(items: &[T], text: impl Fn(&T) -> String) -> Vec<String> {
    items.iter().map(text).collect()
}

fn bind_any(bindings: &mut Bindings, items: &[impl Borrow<str>], cast: &str) -> String {
    match items {
        [only] => bind(bindings, only.borrow().to_owned()) + cast,
        _ if cast.is_empty() => format!("ANY ({})", bind_list(bindings, items)),
        _ => format!("ANY ({}{cast}[])", bind_list(bindings, items)),
    }
}

fn bind_array(bindings: &mut Bindings, items: &[impl Borrow<str>]) -> String {
    match items {
        [only] => format!("ARRAY[{}]", bind(bindings, only.borrow().to_owned())),
        _ => bind_list(bindings, items),
    }
}

type Stretch = (Bound<String>, Bound<String>);

fn decimals(value: &str, set: &Set<Number>, bindings: &mut Bindings) -> String {
    let beyond = |bound| match bound {
        Bound::Included(edge) => Bound::Excluded(edge),
        Bound::Excluded(edge) => Bound::Included(edge),
        open => open,
    };
    // NaN lies above infinity.
    let stretches: Vec<Stretch> = match set {
        Set::OneOf(numbers) => numbers.iter().copied().map(decimal_bounds).collect(),
        Set::Between(lower, upper) => vec![(
            match *lower {
                Bound::Included(number) => decimal_bounds(number).0,
                Bound::Excluded(number) => beyond(decimal_bounds(number).1),
                Bound::Unbounded => Bound::Excluded("-Infinity".into()),
            },
            match *upper {
                Bound::Included(number) => decimal_bounds(number).1,
                Bound::Excluded(number) => beyond(decimal_bounds(number).0),
                Bound::Unbounded => Bound::Excluded("Infinity".into()),
            },
        )],
    };
    let mut between = |lower: &Bound<String>, upper: &Bound<String>| {
        all(compared(value, lower, upper, |edge| bind(bindings, edge.clone()) + "::numeric"))
    };
    match stretches.as_slice() {
        [(first, _), .., (_, last)] if stretches.len() > SHORT_LIST => {
            all(vec![between(first, last), in_stretches(value, &stretches, bindings)])
        }
        few => any(few.iter().map(|(lower, upper)| between(lower, upper)).collect()),
    }
}

fn instants(value: &str, periods: &[Range<i64>], bindings: &mut Bindings) -> String {
    let during = |period: &Range<i64>| {
        format!("({value} >= {} AND {value} < {})", instant(period.start), instant(period.end))
    };
    if periods.len() <= SHORT_LIST {
        return any(periods.iter().map(during).collect());
    }
    let seconds = |micros: i64| format!("{micros}e-6");
    let stretch = |period: &Range<i64>| {
        (Bound::Included(seconds(period.start)), Bound::Excluded(seconds(period.end)))
    };
    let stretches: Vec<_> = periods.iter().map(stretch).collect();
    let epoch = format!("extract(epoch FROM {value})");
    all(vec![during(&span(periods)), in_stretches(&epoch, &stretches, bindings)])
}

/// A binary search. The subquery has the list read once, not for each row.
fn in_stretches(value: &str, stretches: &[Stretch], bindings: &mut Bindings) -> String {
    let edge = |bound: &Bound<String>, [closed, open]: [char; 2]| match bound {
        Bound::Included(edge) => (closed, edge.clone()),
        Bound::Excluded(edge) => (open, edge.clone()),
        Bound::Unbounded => (open, String::new()),
    };
    let range = |(lower, upper): &Stretch| {
        let (opening, lower) = edge(lower, ['[', '(']);
        let (closing, upper) = edge(upper, [']', ')']);
        format!("{opening}{lower},{upper}{closing}")
    };
    let ranges = bind(bindings, format!("{{{}}}", texts(stretches, range).join(",")));
    format!("{value} <@ (SELECT {ranges}::nummultirange)")
}

/// A constant without a type takes the column's, so one form serves a date and a timestamp with or
/// without a zone, whatever the session's.
fn instant(micros: i64) -> String {
    if micros == TimestampFormat::INSTANTS.end {
        return "'10000-01-01 00:00:00+00'".to_owned();
    }
    let text = TimestampFormat::RFC_3339_MICROS.format(micros);
    let text = text.replace('T', " ").replace(".000000", "").replace('Z', "+00");
    match text.strip_prefix("0000") {
        Some(rest) => format!("'0001{rest} BC'"),
        None => format!("'{text}'"),
    }
}
