//! `{"year": {"$not": {"$lt": 2020}}, "tags": {"$all": ["hr", "it"]}, "$nor": […]}`

use super::dollar::{Operators, has_operators, other_operator, other_test};
use super::reader::{Read, Reader, misshapen, untranslatable};
use crate::repair::build::{all, condition, never, not};
use crate::syntax::{Json, Member, Node};

struct MongoDb;

pub(crate) fn read(reader: &mut Reader<'_>, node: &Node<'_>) -> Read {
    MongoDb::filter(reader, node)
}

impl Operators for MongoDb {
    fn logic(reader: &mut Reader<'_>, entry: &Member<'_>) -> Read {
        match &*entry.key {
            "$nor" => Self::any_of(reader, &entry.value).map(not),
            "$comment" => Ok(all(Vec::new())),
            _ => Err(other_operator(entry)),
        }
    }

    fn equality(reader: &mut Reader<'_>, field: &str, value: &Node<'_>) -> Read {
        reader.test(field, "$eq", value)
    }

    fn test(reader: &mut Reader<'_>, field: &str, operator: &Member<'_>) -> Read {
        let operand = &operator.value;
        match &*operator.key {
            same @ ("$eq" | "$ne" | "$gt" | "$gte" | "$lt" | "$lte" | "$in" | "$nin") => {
                reader.test(field, same, operand)
            }
            "$all" if reader.list(operand)?.is_empty() => Ok(never()),
            "$all" => reader.test(field, "$contains", operand),
            "$exists" => Ok(condition(field, "$exists", &is_true(operand)?.to_string())),
            "$not" if has_operators(operand) => Self::on_field(reader, field, operand).map(not),
            "$not" => Err(misshapen(operand, "an object of operators")),
            _ => other_test(reader, field, operator),
        }
    }
}

fn is_true(operand: &Node<'_>) -> Read<bool> {
    match operand.kind {
        Json::Bool(value) => Ok(value),
        Json::Number(literal) => Ok(literal.parse() != Ok(0.0)),
        _ => Err(untranslatable(operand.span, &format!("`$exists` with {}", operand.describe()))),
    }
}
