//! The `$` operators of LangChain's stores, as PGVector, Chroma and FAISS have them:
//! `{"year": {"$between": [2020, 2024]}, "status": {"$nin": ["draft"]}}`

use super::difference::Stored;
use super::dollar::{Operators, other_operator, other_test};
use super::reader::{Read, Reader, misshapen, number};
use super::self_query::date;
use crate::repair::build::{all, condition, joined, not};
use crate::syntax::{Json, Member, Node};

struct LangChain;

pub(crate) fn read(reader: &mut Reader<'_>, node: &Node<'_>) -> Read {
    LangChain::filter(reader, node)
}

impl Operators for LangChain {
    fn logic(reader: &mut Reader<'_>, entry: &Member<'_>) -> Read {
        if entry.key != "$not" {
            return Err(other_operator(entry));
        }
        let earlier = std::mem::take(&mut reader.differences);
        let negated = match entry.value.kind {
            Json::List(_) => Self::any_of(reader, &entry.value)?,
            _ => Self::filter(reader, &entry.value)?,
        };
        for inner in reader.differences.clone() {
            note_negation(reader, &inner.field);
        }
        reader.differences.extend(earlier);
        Ok(not(negated))
    }

    fn equality(reader: &mut Reader<'_>, field: &str, value: &Node<'_>) -> Read {
        compare(reader, field, "$eq", value)
    }

    fn test(reader: &mut Reader<'_>, field: &str, operator: &Member<'_>) -> Read {
        let operand = &operator.value;
        match &*operator.key {
            same @ ("$eq" | "$gt" | "$gte" | "$lt" | "$lte") => {
                compare(reader, field, same, operand)
            }
            "$ne" | "$neq" => {
                note_negation(reader, field);
                compare(reader, field, "$ne", operand)
            }
            "$in" => one_of(reader, field, operand),
            "$nin" => {
                note_negation(reader, field);
                one_of(reader, field, operand).map(not)
            }
            "$between" => {
                let [low, high] = operand.items() else {
                    return Err(misshapen(operand, "a list of two bounds"));
                };
                let from = compare(reader, field, "$gte", low)?;
                let to = compare(reader, field, "$lte", high)?;
                Ok(all(vec![from, to]))
            }
            "$exists" => match operand.kind {
                Json::Bool(exists) => Ok(condition(field, "$exists", &exists.to_string())),
                _ => Err(misshapen(operand, "true or false")),
            },
            "$contains" => contains(reader, field, operand),
            "$not_contains" => {
                note_negation(reader, field);
                contains(reader, field, operand).map(not)
            }
            // Self-query's word, which most stores take for a substring.
            "$contain" => {
                reader.approximate(operator.key_span, "`$contain`")?;
                contains(reader, field, operand)
            }
            _ => other_test(reader, field, operator),
        }
    }
}

/// SQL has a third truth value, so PGVector leaves these documents out of a negation too.
fn note_negation(reader: &mut Reader<'_>, field: &str) {
    for stored in [Stored::Missing, Stored::Null, Stored::OtherType] {
        reader.note(field, stored);
    }
}

/// Chroma compares a stored integer with the operand's whole part, and large numbers as floats.
fn note_number(reader: &mut Reader<'_>, field: &str, operand: &Node<'_>) {
    if number(operand).is_some_and(|number| number.fract() != 0.0) {
        reader.note(field, Stored::Integer);
    }
    reader.note_large_number(field, operand);
}

fn compare(reader: &mut Reader<'_>, field: &str, operator: &str, operand: &Node<'_>) -> Read {
    let operand = date(operand).unwrap_or(operand);
    reader.note(field, Stored::List);
    reader.note_python(field, operator, operand);
    note_number(reader, field, operand);
    reader.test(field, operator, operand)
}

/// PGVector compares these as text, where `1` is `"1"` and is not `1.0`.
fn one_of(reader: &mut Reader<'_>, field: &str, list: &Node<'_>) -> Read {
    let mut items = Vec::new();
    for item in reader.list(list)? {
        let item = date(item).unwrap_or(item);
        reader.check_value(item)?;
        if matches!(item.kind, Json::Number(_)) {
            reader.note(field, Stored::WholeFloat);
        }
        note_number(reader, field, item);
        items.push(item.to_json());
    }
    reader.note(field, Stored::List);
    reader.note(field, Stored::OtherType);
    Ok(condition(field, "$in", &format!("[{}]", joined(items))))
}

fn contains(reader: &mut Reader<'_>, field: &str, operand: &Node<'_>) -> Read {
    reader.note(field, Stored::NotList);
    note_number(reader, field, operand);
    reader.test(field, "$contains", operand)
}
