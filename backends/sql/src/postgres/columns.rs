//! PostgreSQL, over typed columns. Each test has a form that the column's ordinary index serves.

use std::borrow::Borrow;
use std::ops::{Bound, Range};

use filterc::Number;
use filterc::columns::{Column, ColumnType, Items, Set, Values, decimal_bounds, narrow};
use filterc::plan::Check;
use filterc::schema::TimestampFormat;

use super::containment::LONGEST_LIST;
use super::{bind, bind_list, create_index, identifier, literal};
use crate::parameters::Bindings;
use crate::terms::{SHORT_LIST, all, among, any, compared, span};

/// `None` if no row can pass. An index is of use only if the test `holds`.
pub fn on_column(
    name: &str,
    column: &Column,
    check: &Check,
    holds: bool,
    bindings: &mut Bindings,
) -> Option<String> {
    Some(match &narrow(check, column.column_type).values()? {
        values if column.is_array => in_array(name, column, values, bindings),
        Values::Text(Set::OneOf(texts)) if holds => indexed_equality(name, column, texts, bindings),
        values => within(name, values, bindings),
    })
}

pub fn column_index(table: &[String], column: &Column, values: &Values<'_>) -> Option<String> {
    let (name, is_enum) = (identifier(&column.name), column.column_type == ColumnType::Enum);
    let (kind, definition) = match values {
        Values::Text(Set::OneOf(texts))
            if is_enum && !column.is_array && are_labels(column, texts) =>
        {
            ("btree", format!("({name})"))
        }
        _ if is_enum || (column.is_array && overlap_type(column, values).is_none()) => return None,
        _ if column.is_array => ("gin", format!("USING gin ({name})")),
        Values::Text(Set::Between(..)) => ("bytes", format!("({name} COLLATE \"C\")")),
        _ => ("btree", format!("({name})")),
    };
    Some(create_index(table, &[&column.name, kind], &definition))
}

fn are_labels(column: &Column, texts: &[&str]) -> bool {
    texts.iter().all(|text| column.labels.iter().any(|label| label == text))
}

/// The column's own equality finds the rows, and may ignore case. So their bytes are tested too.
fn indexed_equality(
    name: &str,
    column: &Column,
    texts: &[&str],
    bindings: &mut Bindings,
) -> String {
    if are_labels(column, texts) {
        return format!("{name} {}", among(texts.iter().map(|label| literal(label))));
    }
    let wanted = bind_any(bindings, texts, "");
    let by_bytes = format!("{} = {wanted}", as_bytes(name));
    with_recheck(&format!("{name}::text = {wanted}"), &unless_bytewise(name, &by_bytes))
}

/// The planner would take a bare `exact` to keep as few rows again as `indexed` does.
fn with_recheck(indexed: &str, exact: &str) -> String {
    format!("({indexed} AND COALESCE({exact}, false))")
}

/// A collation whose equality is not that of bytes always equates the two spellings of `ä`. The
/// `CASE` takes the collation of `value` and is a constant, so for any other the planner drops all.
fn unless_bytewise(value: &str, by_bytes: &str) -> String {
    format!(
        "(CASE WHEN false THEN {value}::text ELSE chr(228) END <> 'a' || chr(776) OR {by_bytes})"
    )
}

fn as_bytes(value: &str) -> String {
    format!("{value}::text COLLATE \"C\"")
}

/// The type of the array's items, if a GIN index can find these values.
fn overlap_type(column: &Column, values: &Values<'_>) -> Option<&'static str> {
    let (count, sql_type) = match (values, column.items) {
        (Values::Text(Set::OneOf(texts)), Some(Items::Varchar)) => (texts.len(), "varchar"),
        (Values::Text(Set::OneOf(texts)), _) => (texts.len(), "text"),
        (Values::Uuid(Set::OneOf(uuids)), _) => (uuids.len(), "uuid"),
        (Values::Integer(Set::OneOf(integers)), items) => {
            let fit = |most: i64| integers.iter().all(|integer| (!most..=most).contains(integer));
            match items {
                Some(Items::Smallint) if fit(i16::MAX.into()) => (integers.len(), "int2"),
                Some(Items::Integer) if fit(i32::MAX.into()) => (integers.len(), "int4"),
                _ => (integers.len(), "int8"),
            }
        }
        _ => return None,
    };
    (count <= LONGEST_LIST).then_some(sql_type)
}

fn in_array(name: &str, column: &Column, values: &Values<'_>, bindings: &mut Bindings) -> String {
    // The items of inner lists are no values.
    let is_flat = format!("array_ndims({name}) = 1");
    let (wanted, sql_type) = match (values, overlap_type(column, values)) {
        (Values::Text(Set::OneOf(texts)), Some(sql_type)) => {
            (bind_array(bindings, texts), sql_type)
        }
        (Values::Uuid(Set::OneOf(uuids)), Some(sql_type)) => {
            (bind_array(bindings, uuids), sql_type)
        }
        (Values::Integer(Set::OneOf(integers)), Some(sql_type)) => {
            (bind_array(bindings, &texts(integers, i64::to_string)), sql_type)
        }
        _ => {
            let item = within("fv.item", values, bindings);
            let found = format!("EXISTS (SELECT FROM unnest({name}) AS fv (item) WHERE {item})");
            return format!("COALESCE({is_flat} AND {found}, false)");
        }
    };
    let exact = match values {
        Values::Text(_) => {
            let by_bytes = format!("{name}::text[] COLLATE \"C\" && {wanted}");
            format!("{is_flat} AND {}", unless_bytewise(&format!("{name}[1]"), &by_bytes))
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
        let ((opening, lower), (closing, upper)) =
            (edge(lower, ['[', '(']), edge(upper, [']', ')']));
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
