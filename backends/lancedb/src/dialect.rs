//! LanceDB's SQL. It has no parameters, so values are literals, each of its column's type.

use std::ops::Bound::Unbounded;

use filterc::columns::{Column, ColumnType, Set, Values, narrow};
use filterc::plan::{Check, Junction, Refusal};
use filterc::schema::TimestampFormat;
use filterc_backend::sql::Bindings;
use filterc_sql::terms::{self, all, among, compared, quoted, whole_second};
use filterc_sql::{QualifiedColumn, SqlDialect};

const REMEDY: &str = "keep it as text or as a number";

#[derive(Debug)]
pub struct LanceDbDialect;

impl SqlDialect for LanceDbDialect {
    fn identifier(&self, name: &str) -> String {
        quoted(name, '`')
    }

    /// The parser allows few levels of brackets, so `AND` gets none.
    fn join(&self, junction: Junction, parts: Vec<String>) -> String {
        match junction {
            Junction::And if parts.len() > 1 => parts.join(" AND "),
            Junction::Or if parts.len() > 1 => format!("({})", parts.join(" OR ")),
            _ => terms::join(junction, parts),
        }
    }

    /// Each date or time is a period of its own, with the name at both ends.
    fn query_bytes(&self, column: &QualifiedColumn<'_>, declared: &Column, check: &Check) -> usize {
        let has_periods =
            matches!(declared.column_type, ColumnType::Date | ColumnType::Timestamp(_));
        if has_periods { check.operands().len() * 2 * (column.sql.len() + 80) } else { 0 }
    }

    fn on_column(
        &self,
        column: &QualifiedColumn<'_>,
        declared: &Column,
        check: &Check,
        _holds: bool,
        _: &mut Bindings,
    ) -> Result<Option<String>, Refusal> {
        let Some(values) = narrow(check, declared.column_type).values() else { return Ok(None) };
        let name = &column.sql;
        Ok(Some(match values {
            Values::Text(set) => within(name, declared, set, |text| quoted(text, '\'')),
            Values::Boolean(set) => within(name, declared, set, bool::to_string),
            Values::Integer(set) => within(name, declared, set, integer),
            Values::Float(set @ Set::Between(..)) if declared.is_array => {
                within(&finite_items(name), declared, set.with_both_zeros(), float)
            }
            Values::Float(set) => within(name, declared, set.with_both_zeros(), float),
            Values::Instant(_) if declared.is_array => {
                return Err(Refusal::new("it is a list of dates or times", REMEDY));
            }
            Values::Instant(periods) => {
                let edge = |sign, micros| instant(name, declared.column_type, sign, micros);
                let during = periods
                    .iter()
                    .map(|period| all(vec![edge(">=", period.start), edge("<", period.end)]));
                self.join(Junction::Or, during.collect())
            }
            Values::Decimal(_) | Values::Uuid(_) => {
                return Err(Refusal::new("LanceDB would cast the operand", REMEDY));
            }
        }))
    }
}

/// A bare literal is an error if the column is too narrow for it.
fn integer(value: &i64) -> String {
    if (0..=127).contains(value) { value.to_string() } else { format!("CAST('{value}' AS BIGINT)") }
}

fn float(value: &f64) -> String {
    format!("{value:?}")
}

/// The list without the items that are no values, and would stand for its least or greatest.
fn finite_items(list: &str) -> String {
    let without = |list, item| format!("array_remove_all({list}, CAST('{item}' AS DOUBLE))");
    ["NaN", "-NaN", "inf", "-inf"].into_iter().fold(list.to_owned(), without)
}

fn within<T>(name: &str, column: &Column, set: Set<T>, literal: impl Fn(&T) -> String) -> String {
    match set {
        Set::OneOf(values) if column.is_array => {
            let listed: Vec<_> = values.iter().map(literal).collect();
            format!("array_has_any({name}, [{}])", listed.join(", "))
        }
        Set::OneOf(values) => format!("{name} {}", among(values.iter().map(literal))),
        Set::Between(lower, upper) if column.is_array => {
            let mut terms = compared(&format!("array_max({name})"), &lower, &Unbounded, &literal);
            terms.extend(compared(&format!("array_min({name})"), &Unbounded, &upper, &literal));
            // An empty list has neither.
            format!("({}) IS TRUE", terms.join(" AND "))
        }
        Set::Between(lower, upper) => compared(name, &lower, &upper, literal).join(" AND "),
    }
}

/// A literal takes the column's unit, so it must be whole in each unit and within its range.
/// Without an offset it would take the column's time zone too.
fn instant(name: &str, column_type: ColumnType, sign: &str, micros: i64) -> String {
    if column_type == ColumnType::Date {
        let sign = if micros == TimestampFormat::INSTANTS.end { "<=" } else { sign };
        return format!("{name} {sign} date '{}'", TimestampFormat::DATE.format(micros));
    }
    match whole_second(micros) {
        Some(text) => format!("{name} {sign} timestamp '{text}+00:00'"),
        // Without the sum, the optimiser drops the cast and cuts the bound to the column's unit.
        None => format!("CAST(CAST({name} AS TIMESTAMP(6)) AS BIGINT) + 0 {sign} {micros}"),
    }
}
