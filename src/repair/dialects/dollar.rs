//! The frame that MongoDB and LangChain share: fields, `$and` and `$or`, and `$` operators.

use super::reader::{Read, Reader, misshapen, unknown_operator, untranslatable};
use crate::Diagnostic;
use crate::filter::notation::{FIELD_OPERATORS, LOGICAL_OPERATORS};
use crate::repair::build::{all, any, condition};
use crate::repair::spelling::nearest;
use crate::syntax::{Json, Member, Node};
use crate::wording::name;

/// What a dialect does in its own way.
pub(super) trait Operators: Sized {
    /// An entry of a filter whose key starts with `$`, other than `$and` and `$or`.
    fn logic(reader: &mut Reader<'_>, entry: &Member<'_>) -> Read;

    /// A field with a value instead of operators.
    fn equality(reader: &mut Reader<'_>, field: &str, value: &Node<'_>) -> Read;

    /// An operator under a field.
    fn test(reader: &mut Reader<'_>, field: &str, operator: &Member<'_>) -> Read;

    fn filter(reader: &mut Reader<'_>, node: &Node<'_>) -> Read {
        let Json::Object(entries) = &node.kind else { return Err(misshapen(node, "an object")) };
        let mut parts = Vec::new();
        for entry in entries {
            parts.push(match &*entry.key {
                "$and" => all(Self::filters(reader, &entry.value)?),
                "$or" => Self::any_of(reader, &entry.value)?,
                key if key.starts_with('$') => Self::logic(reader, entry)?,
                path => {
                    let field = reader.field(path, entry.key_span)?;
                    Self::on_field(reader, field, &entry.value)?
                }
            });
        }
        Ok(all(parts))
    }

    /// At least one.
    fn filters(reader: &mut Reader<'_>, list: &Node<'_>) -> Read<Vec<String>> {
        if list.items().is_empty() {
            return Err(misshapen(list, "a list of filters"));
        }
        list.items().iter().map(|item| Self::filter(reader, item)).collect()
    }

    fn any_of(reader: &mut Reader<'_>, list: &Node<'_>) -> Read {
        any(Self::filters(reader, list)?).ok_or_else(|| misshapen(list, "a list of filters"))
    }

    fn on_field(reader: &mut Reader<'_>, field: &str, value: &Node<'_>) -> Read {
        if !has_operators(value) {
            return Self::equality(reader, field, value);
        }
        let tests = value.members().iter().map(|operator| Self::test(reader, field, operator));
        tests.collect::<Read<_>>().map(all)
    }
}

pub(super) fn has_operators(value: &Node<'_>) -> bool {
    value.members().first().is_some_and(|first| first.key.starts_with('$'))
}

/// An operator under a field that we lack. A repair gets it as it is, and may know a near one.
pub(super) fn other_test(reader: &Reader<'_>, field: &str, operator: &Member<'_>) -> Read {
    if reader.is_guess() {
        Ok(condition(field, &operator.key, &operator.value.to_json()))
    } else {
        Err(other_operator(operator))
    }
}

/// Stores add operators of their own, so only a near miss of a common one counts as a mistake.
pub(super) fn other_operator(operator: &Member<'_>) -> Box<Diagnostic> {
    let common = [&FIELD_OPERATORS[..], &LOGICAL_OPERATORS[..]].concat();
    if nearest(&operator.key, &common).is_empty() {
        untranslatable(operator.key_span, &name(&operator.key))
    } else {
        unknown_operator(operator.key_span, &operator.key)
    }
}
