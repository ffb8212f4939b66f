//! DuckDB, over a column of JSON or of text. Values are extracted as text and cast with their JSON
//! type in hand, because DuckDB's own casts and JSON tests convert between types.

use filterc::ScalarType;
use filterc::columns::ColumnType;
use filterc::plan::{Check, Test};

use super::{AnyNumber, ITEM, passes, some_item};
use crate::Param;
use crate::parameters::Bindings;
use crate::shape::Shape;
use crate::terms::{all, any};

const JSON_TYPES: [(ScalarType, &str); 3] = [
    (ScalarType::String, "= 'VARCHAR'"),
    (ScalarType::Number, "IN ('BIGINT', 'UBIGINT', 'DOUBLE')"),
    (ScalarType::Bool, "= 'BOOLEAN'"),
];

pub fn on_json(
    column: &str,
    test: &Test,
    holds: bool,
    shape: Shape,
    bindings: &mut Bindings,
) -> String {
    let field = format!("{column}, {}", pointer(test.field(), bindings));
    let sql = match test.check() {
        Check::Exists => format!("json_exists({field})"),
        check => {
            let sides = check.sides(shape.may_be_list);
            let each: Option<_> =
                sides.iter().map(|side| some_value(&field, side, shape, bindings)).collect();
            each.map_or_else(|| format!("({column} IS NULL AND 1 = 0)"), all)
        }
    };
    if holds { sql } else { format!("({sql}) IS NOT TRUE") }
}

/// A JSON Pointer has no wildcards, and reads a name of digits as a key.
fn pointer(field: &str, bindings: &mut Bindings) -> String {
    let pointer = format!("/{}", field.replace('~', "~0").replace('/', "~1"));
    if field.chars().all(|c| c.is_alphanumeric() || "_- ".contains(c)) {
        format!("'{pointer}'")
    } else {
        format!("CAST({} AS VARCHAR)", bindings.bind(Param::Text(pointer)))
    }
}

fn some_value(field: &str, check: &Check, shape: Shape, bindings: &mut Bindings) -> Option<String> {
    let json = format!("json_extract({field})");
    let (items, condition) = match shape.only_type {
        Some(only) if !shape.may_be_list => {
            return on_text(&format!("json_extract_string({field})"), only, check, bindings);
        }
        // This reads the column once, whether it has a flat list or a single value.
        Some(only) => (
            format!("json_extract_string('[' || trim({json}, '[]') || ']', '$[*]')"),
            on_text(ITEM, only, check, bindings)?,
        ),
        None => {
            let text = format!("json_extract_string({ITEM}, '$')");
            let arms = JSON_TYPES.into_iter().filter_map(|(scalar_type, json_types)| {
                let condition = on_text(&text, scalar_type, check, bindings)?;
                Some(format!("(json_type({ITEM}) {json_types} AND {condition})"))
            });
            let list = format!("json_extract({json}, '$[*]')");
            (
                format!("CASE json_type({json}) WHEN 'ARRAY' THEN {list} ELSE [{json}] END"),
                any(arms.collect()),
            )
        }
    };
    Some(some_item(&items, check, &condition))
}

/// `text` is a JSON value of this type, without its quotes.
fn on_text(
    text: &str,
    of_type: ScalarType,
    check: &Check,
    bindings: &mut Bindings,
) -> Option<String> {
    match of_type {
        ScalarType::String => passes(text, ColumnType::Text, check, bindings),
        ScalarType::Bool => {
            passes(&format!("({text} = 'true')"), ColumnType::Boolean, check, bindings)
        }
        ScalarType::Number => {
            let digits = format!("CASE WHEN regexp_full_match({text}, '-*[0-9]+') THEN {text} END");
            let [double, integer] = [(text, "DOUBLE"), (&digits, "BIGINT")]
                .map(|(text, sql_type)| format!("TRY_CAST({text} AS {sql_type})"));
            AnyNumber { double, integer }.passes(check, bindings)
        }
    }
}
