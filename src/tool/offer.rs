//! The fields that a model is told of, in groups that take the same values, within a budget.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use super::Flavor;
use crate::field_name::is_field_name;
use crate::schema::{Schema, TimestampFormat, ValueType};

const MAX_FIELDS: usize = 600;
const NAME_BYTES: usize = 24_000;
const VALUE_BYTES: usize = 4_000;
/// For naming fields once more, as lists or with their date format.
const REMARK_BYTES: usize = 1_500;

pub(super) struct Offer<'a> {
    pub groups: Vec<Group<'a>>,
    /// Some or all of the fields that may hold lists.
    pub lists: Vec<&'a str>,
    /// How many fields the budget has no room for, or the provider refuses the name of.
    pub left_out: usize,
}

pub(super) struct Group<'a> {
    pub holds: Holds<'a>,
    pub fields: Vec<&'a str>,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Holds<'a> {
    /// These strings.
    Values(&'a [String]),
    Dates(TimestampFormat),
    Strings,
    Integers,
    Numbers,
    Booleans,
    Anything,
}

impl<'a> Offer<'a> {
    pub fn of(schema: &'a Schema, flavor: Flavor) -> Self {
        let mut names = NAME_BYTES;
        let mut values = VALUE_BYTES;
        let mut remarks = REMARK_BYTES;
        let fits = |room: &mut usize, json: Value| {
            room.checked_sub(json.to_string().len()).map(|left| *room = left).is_some()
        };
        let mut offer = Self { groups: Vec::new(), lists: Vec::new(), left_out: 0 };
        let fields = schema.fields().filter(|(name, _)| is_field_name(name));
        for (at, (name, field)) in fields.enumerate() {
            let is_refused = flavor == Flavor::OpenAiStrict && !suits_an_enum(name);
            if is_refused || at >= MAX_FIELDS || !fits(&mut names, name.into()) {
                offer.left_out += 1;
                continue;
            }
            let known = field.values();
            let shows_values = !known.is_empty() && fits(&mut values, json!([name, known]));
            let holds = match field.value_type() {
                _ if shows_values => Holds::Values(known),
                ValueType::Timestamp(format) => Holds::Dates(format),
                ValueType::String => Holds::Strings,
                ValueType::Integer => Holds::Integers,
                ValueType::Number => Holds::Numbers,
                ValueType::Boolean => Holds::Booleans,
                ValueType::Any => Holds::Anything,
            };
            if field.may_be_list() && holds != Holds::Anything && fits(&mut remarks, name.into()) {
                offer.lists.push(name);
            }
            match offer.groups.iter_mut().find(|group| group.holds == holds) {
                Some(group) => group.fields.push(name),
                None => offer.groups.push(Group { holds, fields: vec![name] }),
            }
        }
        offer
    }
}

/// Gemini refuses a request with an empty string in an enum, and OpenAI's strict mode one with a
/// character that JSON escapes.
fn suits_an_enum(text: &str) -> bool {
    !text.is_empty() && !text.contains(|c: char| c.is_control() || matches!(c, '"' | '\\'))
}

impl Holds<'_> {
    /// The JSON Schema of each kind of value.
    pub fn value_schemas(self) -> Vec<Value> {
        let of_types = |types: &[&str]| types.iter().map(|name| json!({"type": name})).collect();
        match self {
            Self::Values(values) if values.iter().all(|value| suits_an_enum(value)) => {
                let mut seen = BTreeSet::new();
                let distinct: Vec<_> = values.iter().filter(|value| seen.insert(*value)).collect();
                vec![json!({"type": "string", "enum": distinct})]
            }
            // The description still lists the values.
            Self::Values(_) | Self::Dates(_) | Self::Strings => of_types(&["string"]),
            Self::Integers => of_types(&["integer"]),
            Self::Numbers => of_types(&["number"]),
            Self::Booleans => of_types(&["boolean"]),
            Self::Anything => of_types(&["string", "number", "boolean"]),
        }
    }
}
