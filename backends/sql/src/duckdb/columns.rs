//! DuckDB, over typed columns, those of Parquet files included.

use filterc::columns::{Column, ColumnType};
use filterc::plan::Check;
use filterc::{Scalar, ScalarRef};
use filterc_backend::sql::Bindings;

use super::values::{self, ITEM, has_number_from, some_item};
use crate::dialect::QualifiedColumn;
use crate::terms::all;

const INTEGERS: &str = "U*(TINY|SMALL|BIG|HUGE)INT|U*INTEGER";

/// Where the table lacks such a column, DuckDB calls the function of this name.
const FUNCTIONS: [&str; 11] = [
    "user",
    "current_user",
    "session_user",
    "current_role",
    "current_catalog",
    "current_schema",
    "current_date",
    "current_time",
    "current_timestamp",
    "localtime",
    "localtimestamp",
];

/// DuckDB casts nearly anything, and reads the table's name as a struct. So this fails unless the
/// column has its declared type. The planner works that out once. The terms stand inside the
/// test, because one beside it could decide a row before the test is reached.
pub fn guarded(column: &QualifiedColumn<'_>, declared: &Column, mut terms: Vec<String>) -> String {
    let name = &column.sql;
    let types = match declared.column_type {
        ColumnType::Int64 => INTEGERS,
        ColumnType::Float32 => "FLOAT",
        ColumnType::Float64 => "DOUBLE",
        ColumnType::Decimal => &format!(r"DECIMAL\(.*\)|{INTEGERS}"),
        ColumnType::Boolean => "BOOLEAN",
        ColumnType::Date => "DATE",
        ColumnType::Timestamp(_) => r"DATE|TIMESTAMP[\w ]*",
        ColumnType::Uuid => "UUID",
        _ => r"VARCHAR[\w .]*|UUID|ENUM\([\s\S]*\)",
    };
    let types = if declared.is_array { &format!(r"({types})\[\d*\]") } else { types };
    let mut fits = format!("typeof({name}) SIMILAR TO '{types}'");
    if let Some(function) = FUNCTIONS.iter().find(|known| known.eq_ignore_ascii_case(column.name)) {
        fits += &format!(" AND lower(alias({name})) = '{function}'");
    }
    terms.push(format!("{name} IS NOT NULL"));
    format!("CASE WHEN {fits} THEN {} ELSE error('the columns file does not fit') END", all(terms))
}

/// `None` if no row can pass.
pub fn passes(
    name: &str,
    column: &Column,
    check: &Check,
    bindings: &mut Bindings,
) -> Option<String> {
    let value = if column.is_array { ITEM } else { name };
    let condition = match column.column_type {
        ColumnType::Text | ColumnType::Enum => {
            values::passes(&format!("{value}::VARCHAR"), ColumnType::Text, check, bindings)
        }
        ColumnType::Int64 => integer(value, check, bindings),
        ColumnType::Decimal => decimal(value, check, bindings),
        other => values::passes(value, other, check, bindings),
    }?;
    Some(if column.is_array { some_item(name, check, &condition) } else { condition })
}

/// Numbers of up to 15 digits are in the same order as their nearest doubles, and so need no cast.
fn decimal(value: &str, check: &Check, bindings: &mut Bindings) -> Option<String> {
    let of_any_width = values::passes(value, ColumnType::Decimal, check, bindings)?;
    let Check::Range(range) = check else { return Some(of_any_width) };
    let side = |(sign, bound): (_, &Scalar)| {
        let number = bound.as_number().filter(|number| number.is_short())?;
        Some(format!("{value} {sign} {}", number.to_f64()))
    };
    let Some(sides) = range.comparisons().map(side).collect() else { return Some(of_any_width) };
    let is_narrow = format!(r"typeof({value}) SIMILAR TO 'DECIMAL\((\d|1[0-5]),.*'");
    Some(format!("CASE WHEN {is_narrow} THEN {} ELSE {of_any_width} END", all(sides)))
}

/// The unsigned and huge types go further than our integers.
fn integer(value: &str, check: &Check, bindings: &mut Bindings) -> Option<String> {
    if has_number_from(check, i64::MAX as f64) {
        return values::passes(value, ColumnType::Decimal, check, bindings);
    }
    let plain = values::passes(value, ColumnType::Int64, check, bindings)?;
    let may_be_negative = |operand: &Scalar| operand.as_ref() <= ScalarRef::from(0);
    if !check.operands().into_iter().any(may_be_negative) {
        return Some(plain);
    }
    // No type holds both a negative operand and the largest of these.
    let capped = format!("least({value}, {})::BIGINT", i64::MAX);
    let capped = values::passes(&capped, ColumnType::Int64, check, bindings)?;
    Some(format!(
        "CASE typeof({value}) WHEN 'UHUGEINT' THEN {value} IS NOT NULL AND {capped} ELSE {plain} END"
    ))
}
