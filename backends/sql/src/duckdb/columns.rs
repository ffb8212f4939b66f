//! DuckDB, over typed columns, those of Parquet files included.

use std::ops::Range;

use filterc::Scalar;
use filterc::columns::{Column, ColumnType};
use filterc::plan::Check;
use filterc::schema::TimestampFormat;

use super::{AnyNumber, EXACT_IN_DOUBLE, ITEM, double, has_number_from, passes, some_item};
use crate::parameters::Bindings;
use crate::terms::{SHORT_LIST, all, any, in_periods, span};

const SECOND: i64 = 1_000_000;
/// The years from about 1680 to 2260, which even a timestamp in nanoseconds has.
const IN_EVERY_TYPE: Range<i64> = -9_100_000_000 * SECOND..9_100_000_000 * SECOND;
/// More than a plain cast from a decimal to a double is off by.
const CAST_ERROR: f64 = 1e-12;

/// `None` if no row can pass.
pub fn on_column(
    name: &str,
    column: &Column,
    check: &Check,
    bindings: &mut Bindings,
) -> Option<String> {
    let value = if column.is_array { ITEM } else { name };
    let condition = match column.column_type {
        ColumnType::Text | ColumnType::Enum => {
            passes(&format!("{value}::VARCHAR"), ColumnType::Text, check, bindings)
        }
        // `UBIGINT` and `HUGEINT` go further.
        ColumnType::Int64 if has_number_from(check, i64::MAX as f64) => {
            passes(value, ColumnType::Decimal, check, bindings)
        }
        other => passes(value, other, check, bindings),
    }?;
    Some(if column.is_array { some_item(name, check, &condition) } else { condition })
}

/// Only its text casts to the nearest double. That is slow, so it is kept for values near an operand.
pub fn decimal(value: &str, check: &Check) -> AnyNumber {
    let (rough, exact) = (format!("{value}::DOUBLE"), format!("{value}::VARCHAR::DOUBLE"));
    let near = |operand: &&Scalar| {
        let Scalar::Number(number) = operand else { return None };
        let (middle, room) = (number.to_f64(), number.to_f64().abs() * CAST_ERROR);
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
pub fn instants(value: &str, periods: &[Range<i64>]) -> String {
    let micros = format!("epoch_us({value})");
    let edge = |sign: &str, at: i64| {
        if at % SECOND != 0 || !IN_EVERY_TYPE.contains(&at) {
            return format!("{micros} {sign} {at}");
        }
        let text = TimestampFormat::RFC_3339_MICROS.format(at);
        format!("{value} {sign} '{} {}+00'", &text[..10], &text[11..19])
    };
    let during = |period: &Range<i64>| all(vec![edge(">=", period.start), edge("<", period.end)]);
    if periods.len() <= SHORT_LIST {
        return any(periods.iter().map(during).collect());
    }
    all(vec![during(&span(periods)), in_periods(&micros, "//", periods)])
}
