//! DuckDB, over a column of JSON or of text. A field is extracted once and judged by its JSON text,
//! because DuckDB's own casts and JSON tests convert between types.

use filterc::Scalar;
use filterc::columns::ColumnType;
use filterc::plan::Check;
use filterc_backend::sql::{Bindings, Param};

use super::values::{self, AnyNumber, ITEM, LONG_LIST, MANY_PARAMS, some_item};
use crate::dialect::{Lookup, QualifiedColumn};
use crate::terms::{SHORT_LIST, all, any};

pub fn passes(
    column: &QualifiedColumn<'_>,
    lookup: &Lookup<'_>,
    bindings: &mut Bindings,
) -> String {
    let test = lookup.test;
    let field = format!("{}, {}", column.sql, pointer(test.field(), bindings));
    let check = test.check();
    if *check == Check::Exists {
        return format!("COALESCE(json_exists({field}), false)");
    }
    let sides: Vec<_> = check.sides(true).iter().map(|side| item_passes(side, bindings)).collect();
    // A lambda gives the field a name.
    let by_shape = |of_list: &str, of_single: &str| {
        let body =
            format!("CASE WHEN starts_with({ITEM}, '[') THEN {of_list} ELSE {of_single} END");
        format!("list_transform([json_extract({field})], lambda {ITEM}: {body})[1]")
    };
    let items = format!("json_extract({ITEM}, '$[*]')");
    if check.operands().len() > LONG_LIST {
        return some_item(&by_shape(&items, &format!("[{ITEM}]")), check, &all(sides));
    }
    let in_list = all(sides.iter().map(|side| some_item(&items, check, side)).collect());
    let on_json = by_shape(&in_list, &all(sides));

    // Strings are quicker to compare as text. That needs the column again, which the lambda must not hide.
    let is_hidden =
        column.table.into_iter().chain([column.name]).any(|name| name.eq_ignore_ascii_case(ITEM));
    let has_only_strings = check.operands().iter().all(|operand| operand.as_str().is_some());
    if has_only_strings
        && !lookup.expects_list
        && !is_hidden
        && let Some(passes) = values::passes(ITEM, ColumnType::Text, check, bindings)
    {
        let is_string = format!("json_type({field}) = 'VARCHAR'");
        let in_list = match mentions_operand(check, bindings) {
            Some(mentions) => format!("CASE WHEN {mentions} THEN {on_json} END"),
            None => on_json,
        };
        let body = format!(
            "CASE WHEN starts_with({ITEM}, '[') THEN {in_list} WHEN {passes} THEN {is_string} END"
        );
        return format!(
            "COALESCE(list_transform([json_extract_string({field})], lambda {ITEM}: {body})[1], false)"
        );
    }
    format!("COALESCE({on_json}, false)")
}

/// That the text named [`ITEM`] has an operand or an escape in it. Other lists need no parsing.
fn mentions_operand(check: &Check, bindings: &mut Bindings) -> Option<String> {
    let Check::OneOf(operands) = check else { return None };
    if operands.len() > SHORT_LIST || bindings.count() > MANY_PARAMS {
        return None;
    }
    let texts = operands.iter().filter_map(Scalar::as_str);
    let mut parts: Vec<_> = texts.map(|text| bindings.bind(Param::Text(text.into()))).collect();
    parts.push("chr(92)".to_owned());
    Some(any(parts.iter().map(|part| format!("contains({ITEM} COLLATE C, {part})")).collect()))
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

/// That the JSON value named [`ITEM`] passes. It may be null where it does not.
fn item_passes(check: &Check, bindings: &mut Bindings) -> String {
    let json = format!("{ITEM}::VARCHAR");
    let text = format!(
        r#"CASE WHEN NOT starts_with({json}, '"') THEN NULL WHEN contains({json}, '\') THEN json_extract_string({ITEM}, '$') ELSE trim({json}, '"') END"#
    );
    let boolean = format!("CASE {json} WHEN 'true' THEN true WHEN 'false' THEN false END");
    let digits = format!("CASE WHEN regexp_full_match({json}, '-*[0-9]+') THEN {json} END");
    let number = AnyNumber {
        double: format!("TRY_CAST({json} AS DOUBLE)"),
        integer: format!("TRY_CAST({digits} AS BIGINT)"),
    };
    let arms = [
        values::passes(&format!("({text})"), ColumnType::Text, check, bindings),
        number.passes(check, bindings),
        values::passes(&boolean, ColumnType::Boolean, check, bindings),
    ];
    any(arms.into_iter().flatten().collect())
}
