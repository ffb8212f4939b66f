//! Tests on a value of a known type. Text is bound. Numbers are written into the SQL with their
//! type, which a client would guess.

use std::ops::Bound::Included;
use std::ops::Range;

use filterc::Scalar;
use filterc::columns::{ColumnType, Set, Values, narrow};
use filterc::plan::Check;
use filterc_backend::sql::{Bindings, Param};

use crate::terms::{SHORT_LIST, all, among, any, compared, in_periods, span, whole_second};

/// More than a plain cast from a decimal to a double is off by.
const CAST_ERROR: f64 = 1e-12;
/// An item of a list, in a lambda or a subquery.
pub const ITEM: &str = "fv";
/// Longer lists are joined in a subquery. A filter then has too few of those to pass DuckDB's depth
/// of 1,000.
pub const LONG_LIST: usize = 500;
/// Once there are this many, a list is bound as one.
pub const MANY_PARAMS: usize = 1_000;
/// Below this, a double tells every integer from its neighbours.
const EXACT_IN_DOUBLE: f64 = 9_007_199_254_740_992.0;

pub fn has_number_from(check: &Check, size: f64) -> bool {
    let is_as_large = |operand| matches!(operand, &Scalar::Number(n) if n.to_f64().abs() >= size);
    check.operands().into_iter().any(is_as_large)
}

/// Whether an item of the list, named [`ITEM`], meets the condition. A lambda is faster, but can
/// hold no subquery and tries a list's values one by one.
pub fn some_item(list: &str, check: &Check, condition: &str) -> String {
    if check.operands().len() > LONG_LIST {
        format!(
            "EXISTS (SELECT 1 FROM (SELECT unnest({list})) AS {ITEM}_items ({ITEM}) WHERE {condition})"
        )
    } else {
        format!("COALESCE(list_bool_or(list_transform({list}, lambda {ITEM}: {condition})), false)")
    }
}

fn in_set<T>(value: &str, set: &Set<T>, constant: impl FnMut(&T) -> String) -> String {
    match set {
        Set::OneOf(items) => format!("{value} {}", among(items.iter().map(constant))),
        Set::Between(lower, upper) => all(compared(value, lower, upper, constant)),
    }
}

fn double(float: &f64) -> String {
    format!("'{float:?}'::DOUBLE")
}

/// Whether `value`, which has this type, passes the check. `None` if none can.
pub fn passes(
    value: &str,
    of_type: ColumnType,
    check: &Check,
    bindings: &mut Bindings,
) -> Option<String> {
    Some(match &narrow(check, of_type).values()? {
        // The session or the column may ignore case.
        Values::Text(set) => texts(&format!("{value} COLLATE C"), set, bindings),
        Values::Boolean(set) => in_set(value, set, bool::to_string),
        Values::Integer(set) => in_set(value, set, i64::to_string),
        Values::Float(Set::Between(Included(low), Included(high))) => {
            format!("({value} BETWEEN {} AND {})", double(low), double(high))
        }
        Values::Float(set) => in_set(value, set, double),
        Values::Uuid(set) => in_set(value, set, |uuid| format!("'{uuid}'::UUID")),
        Values::Instant(periods) => instants(value, periods),
        Values::Decimal(_) => return decimal(value, check).passes(check, bindings),
    })
}

fn texts(value: &str, set: &Set<&str>, bindings: &mut Bindings) -> String {
    match set {
        Set::OneOf(texts) if texts.len() > LONG_LIST || bindings.count() > MANY_PARAMS => {
            let json = bindings.bind(Param::Text(serde_json::json!(texts).to_string()));
            let list = format!("from_json({json}, '[\"VARCHAR\"]')");
            if texts.len() > LONG_LIST {
                format!("{value} IN (SELECT unnest({list}) COLLATE C)")
            } else {
                format!("list_contains({list}, {value})")
            }
        }
        _ => in_set(value, set, |text| bindings.bind(Param::Text((*text).to_owned()))),
    }
}

/// The SQL that reads a number of any kind.
pub struct AnyNumber {
    /// The nearest double.
    pub double: String,
    /// A `BIGINT` if that is the number, at least where the double is not. Otherwise null.
    pub integer: String,
}

impl AnyNumber {
    pub fn passes(&self, check: &Check, bindings: &mut Bindings) -> Option<String> {
        let as_double = passes(&self.double, ColumnType::Float64, check, bindings);
        if !has_number_from(check, EXACT_IN_DOUBLE) {
            return as_double;
        }
        let as_integer = passes(&self.integer, ColumnType::Int64, check, bindings);
        let [as_double, as_integer] =
            [as_double, as_integer].map(|sql| sql.unwrap_or("false".into()));
        Some(format!("CASE WHEN {} IS NULL THEN {as_double} ELSE {as_integer} END", self.integer))
    }
}

/// Only its text casts to the nearest double. That is slow, so it is kept for values near an operand.
fn decimal(value: &str, check: &Check) -> AnyNumber {
    let rough = format!("{value}::DOUBLE");
    let exact = format!("{value}::VARCHAR::DOUBLE");
    let near = |operand: &&Scalar| {
        let Scalar::Number(number) = operand else { return None };
        let middle = number.to_f64();
        let room = middle.abs() * CAST_ERROR;
        Some(format!(
            "{rough} BETWEEN {} AND {}",
            double(&(middle - room)),
            double(&(middle + room))
        ))
    };
    let double = match check.operands() {
        few if few.len() <= SHORT_LIST => {
            let is_near = any(few.iter().filter_map(near).collect());
            format!("CASE WHEN {is_near} THEN {exact} ELSE {rough} END")
        }
        _ => exact.clone(),
    };
    let integer =
        format!("CASE WHEN abs({exact}) >= {EXACT_IN_DOUBLE} THEN TRY_CAST({value} AS BIGINT) END");
    AnyNumber { double, integer }
}

/// A constant without a type takes the column's, which lets DuckDB skip blocks. But it would be
/// rounded to that type's precision, and must lie in its range.
fn instants(value: &str, periods: &[Range<i64>]) -> String {
    // A coarser unit becomes microseconds. Left alone it becomes nanoseconds, which end in 2262.
    let micros = format!("epoch_us(COALESCE({value}, NULL::TIMESTAMP))");
    let edge = |sign: &str, at: i64| match whole_second(at) {
        Some(text) => format!("{value} {sign} '{text}+00'"),
        None => format!("COALESCE({micros} {sign} {at}, false)"),
    };
    let during = |period: &Range<i64>| all(vec![edge(">=", period.start), edge("<", period.end)]);
    if periods.len() <= SHORT_LIST {
        return any(periods.iter().map(during).collect());
    }
    all(vec![
        during(&span(periods)),
        format!("COALESCE({}, false)", in_periods(&micros, "//", periods)),
    ])
}
