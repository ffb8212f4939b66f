//! DuckDB: conditions on typed columns and on a JSON column. Text is bound. Numbers are written into
//! the SQL with their type, which a client would guess.

mod columns;
mod json_column;

pub(crate) use columns::on_column;
pub(crate) use json_column::on_json;

use std::ops::Bound::Included;

use filterc::Scalar;
use filterc::columns::{ColumnType, Set, Values, narrow};
use filterc::plan::Check;

use crate::Param;
use crate::parameters::Bindings;
use crate::terms::{all, among, compared};

/// An item of a list, in a lambda or a subquery.
const ITEM: &str = "fv";
/// Longer lists are joined in a subquery. A filter then has too few of those to pass DuckDB's depth
/// of 1,000.
const LONG_LIST: usize = 500;
/// Once there are this many, a list is bound as one.
const MANY_PARAMS: usize = 1_000;
/// Below this, a double tells every integer from its neighbours.
const EXACT_IN_DOUBLE: f64 = 9_007_199_254_740_992.0;

fn has_number_from(check: &Check, size: f64) -> bool {
    let is_as_large = |operand| matches!(operand, &Scalar::Number(n) if n.to_f64().abs() >= size);
    check.operands().into_iter().any(is_as_large)
}

/// Whether an item of the list, named [`ITEM`], meets the condition. A lambda is faster, but can
/// hold no subquery and tries a list's values one by one.
fn some_item(list: &str, check: &Check, condition: &str) -> String {
    if check.operands().len() > LONG_LIST {
        format!(
            "EXISTS (SELECT 1 FROM (SELECT unnest({list})) AS {ITEM}_items ({ITEM}) WHERE {condition})"
        )
    } else {
        format!("list_bool_or(list_transform({list}, lambda {ITEM}: {condition}))")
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
fn passes(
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
        Values::Instant(periods) => columns::instants(value, periods),
        Values::Decimal(_) => return columns::decimal(value, check).passes(check, bindings),
    })
}

fn texts(value: &str, set: &Set<&str>, bindings: &mut Bindings) -> String {
    match set {
        Set::OneOf(texts) if texts.len() > LONG_LIST || bindings.count() > MANY_PARAMS => {
            let json = bindings.bind(Param::Text(serde_json::json!(texts).to_string()));
            let list = format!("from_json({json}, '[\"VARCHAR\"]')");
            match texts.len() > LONG_LIST {
                true => format!("{value} IN (SELECT unnest({list}) COLLATE C)"),
                false => format!("list_contains({list}, {value})"),
            }
        }
        _ => in_set(value, set, |text| bindings.bind(Param::Text((*text).to_owned()))),
    }
}

/// The SQL that reads a number of any kind.
struct AnyNumber {
    /// The nearest double.
    double: String,
    /// A `BIGINT` if that is the number, at least where the double is not. Otherwise null.
    integer: String,
}

impl AnyNumber {
    fn passes(&self, check: &Check, bindings: &mut Bindings) -> Option<String> {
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
