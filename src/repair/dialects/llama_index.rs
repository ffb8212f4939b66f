//! `{"filters": [{"key": "year", "operator": ">=", "value": 2020}], "condition": "and"}`

use super::difference::Stored;
use super::reader::{Read, Reader, misshapen, text, untranslatable};
use super::shapes::word;
use crate::repair::build::{all, any, condition, not};
use crate::syntax::{Json, Node};

const OPERATORS: [(&str, &str); 5] = [
    ("==", "$eq"),
    ("nin", "$nin"),
    ("any", "$in"),
    ("all", "$contains"),
    ("contains", "$contains"),
];

pub(crate) fn read(reader: &mut Reader<'_>, node: &Node<'_>) -> Read {
    // By itself, a key and a value may be two fields.
    if has(node, "operator") || (has(node, "key") && !reader.is_guess()) {
        return one(reader, node);
    }
    if let Some([Some(Node { kind: Json::List(filters), .. }), _]) = slots_of_group(node)
        && filters.is_empty()
    {
        reader.allow_empty(node)?;
        return Ok(all(Vec::new()));
    }
    group(reader, node)
}

fn has(node: &Node<'_>, key: &str) -> bool {
    node.members().iter().any(|member| member.key == key)
}

fn slots_of_group<'n, 'a>(node: &'n Node<'a>) -> Option<[Option<&'n Node<'a>>; 2]> {
    node.slots([&["filters"], &["condition"]])
}

fn group(reader: &mut Reader<'_>, node: &Node<'_>) -> Read {
    let Some([Some(filters), joiner]) = slots_of_group(node) else {
        return Err(misshapen(node, "`filters` and `condition`"));
    };
    let mut parts = Vec::new();
    for item in reader.list(filters)? {
        parts.push(if has(item, "filters") { group(reader, item)? } else { one(reader, item)? });
    }
    let joined = match joiner.map_or(Some("and".to_owned()), word).as_deref() {
        Some("and") => (!parts.is_empty()).then(|| all(parts)),
        Some("or") => any(parts),
        Some("not") => any(parts).map(not),
        _ => return Err(misshapen(joiner.unwrap_or(node), "`and`, `or` or `not`")),
    };
    // Some stores skip it, and others take it for "everything".
    joined.ok_or_else(|| untranslatable(node.span, "an empty group inside another"))
}

fn one(reader: &mut Reader<'_>, node: &Node<'_>) -> Read {
    let Some([Some(key), operator, value]) =
        node.slots([&["key", "field"], &["operator"], &["value"]])
    else {
        return Err(misshapen(node, "`key`, `operator` and `value`"));
    };
    let field = reader.field(text(key)?, key.span)?;
    let written = operator.and_then(word).unwrap_or_default();
    let span = operator.unwrap_or(node).span;
    if written == "is_empty" {
        reader.approximate(span, "`is_empty`")?;
        reader.note(field, Stored::Null);
        reader.note(field, Stored::Empty);
        return Ok(condition(field, "$exists", "false"));
    } else if written.starts_with("text_match") {
        return Err(untranslatable(span, "a search for text"));
    }
    let ours = operator.map_or(Ok("$eq"), |operator| reader.operator(operator, &OPERATORS))?;
    let operand = value.ok_or_else(|| untranslatable(node.span, "a comparison with null"))?;

    let takes_list = ["in", "nin", "any", "all"].contains(&written.as_str());
    if takes_list != matches!(operand.kind, Json::List(_)) {
        let what = format!("this operator with {}", operand.describe());
        reader.approximate(operand.span, &what)?;
    }
    // In a string, these look for a substring.
    let looks_inside = ["any", "all", "contains"].contains(&written.as_str());
    reader.note(field, if looks_inside { Stored::NotList } else { Stored::List });
    reader.note_python(field, ours, operand);
    reader.test(field, ours, operand)
}
