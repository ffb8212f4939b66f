//! `{"operator": "AND", "conditions": [{"field": "meta.year", "operator": ">=", "value": 2020}]}`

use super::difference::Stored;
use super::reader::{Read, Reader, is_range, misshapen, text, unknown_operator, values};
use super::shapes::word;
use crate::repair::build::{all, any, never, not};
use crate::schema::TimestampFormat;
use crate::syntax::{Json, Node};
use crate::wording::name;

const OPERATORS: [(&str, &str); 2] = [("==", "$eq"), ("not in", "$nin")];
/// Any other name without `meta.` is metadata too.
const DOCUMENT_ATTRIBUTES: [&str; 7] =
    ["id", "content", "blob", "meta", "score", "embedding", "sparse_embedding"];
const SHAPES: &str = "`field`, `operator` and `value`, or `operator` and `conditions`";

pub(crate) fn read(reader: &mut Reader<'_>, node: &Node<'_>) -> Read {
    if matches!(&node.kind, Json::Object(members) if members.is_empty()) {
        reader.allow_empty(node)?;
        return Ok(all(Vec::new()));
    }
    part(reader, node)
}

fn part(reader: &mut Reader<'_>, node: &Node<'_>) -> Read {
    let value = node.members().iter().find(|entry| ["value", "values"].contains(&&*entry.key));
    match (node.slots([&["field"], &["operator", "op"], &["value", "values"]]), value) {
        (Some([Some(field), Some(operator), _]), Some(value)) => {
            comparison(reader, field, operator, &value.value)
        }
        _ => group(reader, node),
    }
}

fn group(reader: &mut Reader<'_>, node: &Node<'_>) -> Read {
    let Some([operator, Some(conditions)]) = node.slots([&["operator", "logic"], &["conditions"]])
    else {
        return Err(misshapen(node, SHAPES));
    };
    let joiner = match operator {
        Some(operator) => word(operator).ok_or_else(|| misshapen(operator, "a string"))?,
        None if reader.is_guess() => "and".to_owned(),
        None => return Err(misshapen(node, SHAPES)),
    };
    let conditions = reader.list(conditions)?;
    if conditions.is_empty() {
        reader.allow_empty(node)?;
    }
    let parts = conditions.iter().map(|item| part(reader, item)).collect::<Read<Vec<_>>>()?;
    match joiner.as_str() {
        "and" => Ok(all(parts)),
        "or" => Ok(any(parts).unwrap_or_else(never)),
        "not" => Ok(not(all(parts))),
        other => Err(unknown_operator(operator.unwrap_or(node).span, other)),
    }
}

fn comparison(
    reader: &mut Reader<'_>,
    path: &Node<'_>,
    operator: &Node<'_>,
    operand: &Node<'_>,
) -> Read {
    let written = text(path)?;
    if DOCUMENT_ATTRIBUTES.contains(&written) {
        reader.approximate(path.span, &format!("the document's own {}", name(written)))?;
    }
    let field = reader.field(written.strip_prefix("meta.").unwrap_or(written), path.span)?;
    let operator = reader.operator(operator, &OPERATORS)?;
    let test = reader.test(field, operator, operand)?;

    reader.note(field, Stored::List);
    reader.note_python(field, operator, operand);
    if is_range(operator) {
        reader.note_time_bound(field, operand)?;
    } else if values(operand).iter().filter_map(Node::text).any(starts_with_date) {
        reader.note(field, Stored::OtherDateFormat);
    }
    Ok(test)
}

/// Haystack takes two such strings for equal if they are the same point in time.
fn starts_with_date(text: &str) -> bool {
    text.get(..10).and_then(|day| TimestampFormat::DATE.parse(day)).is_some()
}
