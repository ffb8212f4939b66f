//! A form without recursion, `$` in names or optional properties: all of some lists of
//! alternatives. Every filter can be written so.

use serde_json::{Value, json};

use super::offer::{Group, Holds, Offer};
use super::{Flavor, words};
use crate::explain::Language;
use crate::filter::notation::is_integer;
use crate::repair::build::{all, any, condition, joined, not};
use crate::syntax::{Json, Node};

const COMPARISONS: [&str; 6] = ["eq", "ne", "gt", "gte", "lt", "lte"];
const LIST_TESTS: [&str; 2] = ["in", "contains"];
/// With `exists`.
const OPERATOR_COUNT: usize = COMPARISONS.len() + LIST_TESTS.len() + 1;
/// OpenAI limits the length of a longer enum.
const LONGEST_ENUM: usize = 250;
/// OpenAI allows 1,000 in all. Fields take up to 600, and the plain kinds' operators some more.
const ENUM_VALUES: usize = 250;
/// Each kind of condition is a union, of which Anthropic allows 16 in a request.
const NARROW_KINDS: usize = 6;

pub(super) fn json_schema(offer: &Offer<'_>, flavor: Flavor) -> Value {
    let object = |properties: Value| {
        let required: Vec<_> =
            properties.as_object().into_iter().flatten().map(|(key, _)| key).collect();
        let mut object = json!({"type": "object", "required": required, "properties": properties});
        if flavor != Flavor::Gemini {
            object["additionalProperties"] = false.into();
        }
        object
    };
    let test = |ops: &[&str], slot: &str, operand: Value| {
        object(json!({"op": {"type": "string", "enum": ops}, slot: operand}))
    };
    let mut conditions = Vec::new();
    for (group, description) in kinds(offer) {
        let mut tests = vec![test(&["exists"], "value", json!({"type": "boolean"}))];
        for value in group.holds.value_schemas() {
            let comparisons =
                if value["type"] == "boolean" { &COMPARISONS[..2] } else { &COMPARISONS };
            tests.push(test(&LIST_TESTS, "values", list(value.clone())));
            tests.push(test(comparisons, "value", value));
        }
        tests.reverse();
        conditions.extend(group.fields.chunks(LONGEST_ENUM).map(|fields| {
            let field = json!({"type": "string", "enum": fields, "description": description});
            object(json!({"field": field, "not": {"type": "boolean"}, "test": {"anyOf": tests}}))
        }));
    }
    let mut groups = json!({"type": "array", "items": object(json!({"any_of": list(json!({"anyOf": conditions}))}))});
    if conditions.is_empty() {
        groups = json!({"type": "string", "enum": [NO_FIELDS]});
    }
    let mut schema = object(json!({"all_of": groups}));
    schema["description"] = words::description(offer, flavor).into();
    schema
}

/// All that a model can say of a collection without fields.
const NO_FIELDS: &str = "none";

fn list(item: Value) -> Value {
    json!({"type": "array", "items": item, "minItems": 1})
}

/// The groups with their descriptions. Those that the limits leave no room for count as text.
fn kinds<'a>(offer: &Offer<'a>) -> Vec<(Group<'a>, String)> {
    let mut kinds = Vec::new();
    let mut kinds_left = NARROW_KINDS;
    let mut values_left = ENUM_VALUES;
    let mut text = Group { holds: Holds::Strings, fields: Vec::new() };
    let mut text_description = "text".to_owned();
    let mut groups: Vec<_> = offer.groups.iter().collect();
    groups.sort_by_key(|group| {
        (!matches!(group.holds, Holds::Dates(_)), std::cmp::Reverse(group.fields.len()))
    });
    for Group { holds, fields } in groups {
        let (kind_count, values) = match holds {
            Holds::Values(values) => (1, 2 * values.len() + OPERATOR_COUNT),
            Holds::Dates(_) => (1, OPERATOR_COUNT),
            _ => (0, 0),
        };
        let description = words::holds(*holds, Language::English);
        if *holds == Holds::Strings {
            text.fields.extend(fields);
        } else if kind_count <= kinds_left && values <= values_left {
            kinds_left -= kind_count;
            values_left -= values;
            kinds.push((Group { holds: *holds, fields: fields.clone() }, description));
        } else {
            text.fields.extend(fields);
            text_description += &format!("; {}: {description}", words::quoted(fields));
        }
    }
    kinds.extend((!text.fields.is_empty()).then_some((text, text_description)));
    kinds
}

/// The same filter in the language's own JSON. `None` unless every part has its place in this form.
pub(super) fn translate(arguments: &Node<'_>) -> Option<String> {
    let [groups] = given(arguments, ["all_of"])?;
    let alternatives = |group: &Node<'_>| {
        let [conditions] = given(group, ["any_of"])?;
        any(items(conditions?)?.map(one_condition).collect::<Option<_>>()?)
    };
    match groups.filter(|groups| groups.text() != Some(NO_FIELDS)) {
        Some(groups) => items(groups)?.map(alternatives).collect::<Option<_>>().map(all),
        None => Some(all(Vec::new())),
    }
}

/// What a model meant that left out a level of this form, or gave a test no value. It may have faults.
pub(super) fn loosely(node: &Node<'_>) -> Option<String> {
    let parts = |list: &Node<'_>| items(list)?.map(loosely).collect::<Option<Vec<_>>>();
    match given(node, ["all_of", "any_of"]) {
        Some([Some(list), None]) => return parts(list).filter(|parts| !parts.is_empty()).map(all),
        Some([None, Some(list)]) => return any(parts(list)?),
        _ => {}
    }
    let [field, is_negated, test, op, value, values] =
        given(node, ["field", "not", "test", "op", "value", "values"])?;
    let [op, value, values] = match (test, op.or(value).or(values)) {
        (Some(test), None) => given(test, ["op", "value", "values"])?,
        (None, _) => [op, value, values],
        _ => return None,
    };
    let operand =
        value.xor(values).map(Node::to_json).or(value.is_none().then(|| "null".to_owned()))?;
    tested(field?, op?, &operand, is_negated)
}

fn one_condition(node: &Node<'_>) -> Option<String> {
    let [field, is_negated, test] = given(node, ["field", "not", "test"])?;
    let [op, value, values] = given(test?, ["op", "value", "values"])?;
    let operand = match value.xor(values)? {
        Node { kind: Json::List(items), .. } => format!("[{}]", joined(items.iter().map(fitting))),
        single => fitting(single),
    };
    tested(field?, op?, &operand, is_negated)
}

fn tested(
    field: &Node<'_>,
    op: &Node<'_>,
    operand: &str,
    is_negated: Option<&Node<'_>>,
) -> Option<String> {
    let json =
        condition(field.text()?, &format!("${}", op.text()?.trim_start_matches('$')), operand);
    match is_negated.map(|node| &node.kind) {
        None | Some(Json::Bool(false)) => Some(json),
        Some(Json::Bool(true)) => Some(not(json)),
        Some(_) => None,
    }
}

/// An integer beyond 64 bits is the nearest float, as it is in a stored document.
fn fitting(value: &Node<'_>) -> String {
    match value.kind {
        Json::Number(digits) if is_integer(digits) && digits.parse::<i64>().is_err() => {
            format!("{digits}.0")
        }
        _ => value.to_json(),
    }
}

fn items<'n, 'a>(list: &'n Node<'a>) -> Option<impl Iterator<Item = &'n Node<'a>>> {
    let Json::List(items) = &list.kind else { return None };
    Some(items.iter().filter(|item| !matches!(item.kind, Json::Null)))
}

fn given<'n, 'a, const N: usize>(
    node: &'n Node<'a>,
    keys: [&str; N],
) -> Option<[Option<&'n Node<'a>>; N]> {
    node.slots(keys.each_ref().map(std::slice::from_ref))
}
