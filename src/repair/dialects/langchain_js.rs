//! The filters of `PGVectorStore` in LangChain.js: `{"year": {"gte": 2020}, "type": {"in": ["memo"]}}`

use super::difference::Stored;
use super::reader::{Read, Reader, misshapen, number, unknown_operator};
use crate::repair::build::all;
use crate::syntax::{Json, Member, Node};

pub(crate) fn read(reader: &mut Reader<'_>, node: &Node<'_>) -> Read {
    let Json::Object(entries) = &node.kind else { return Err(misshapen(node, "an object")) };
    let mut parts = Vec::new();
    for entry in entries {
        let field = reader.field(&entry.key, entry.key_span)?;
        // The store compares the text of what is stored, in which `1` is `"1"` and is not `1.0`.
        for stored in [Stored::List, Stored::OtherType, Stored::WholeFloat] {
            reader.note(field, stored);
        }
        if entry.value.members().is_empty() {
            parts.push(reader.test(field, "$eq", &entry.value)?);
        }
        for operator in entry.value.members() {
            parts.push(test(reader, field, operator)?);
        }
    }
    Ok(all(parts))
}

/// The store skips an operator that it lacks, and one with the wrong operand. Here both are errors.
fn test(reader: &mut Reader<'_>, field: &str, operator: &Member<'_>) -> Read {
    let operand = &operator.value;
    let ours = match &*operator.key {
        "in" | "arrayContains" => "$in".to_owned(),
        "neq" => "$ne".to_owned(),
        "notIn" => {
            reader.note(field, Stored::Missing);
            reader.note(field, Stored::Null);
            "$nin".to_owned()
        }
        bound @ ("gt" | "gte" | "lt" | "lte") => {
            number(operand).ok_or_else(|| misshapen(operand, "a number"))?;
            format!("${bound}")
        }
        other => return Err(unknown_operator(operator.key_span, other)),
    };
    if operator.key == "arrayContains" && operand.items().iter().any(|item| item.text().is_none()) {
        return Err(misshapen(operand, "a list of strings"));
    }
    reader.test(field, &ours, operand)
}
