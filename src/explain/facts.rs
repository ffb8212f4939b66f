//! What is known of a collection, from a schema or from its documents, for warnings to draw on.

use std::collections::{BTreeMap, BTreeSet};

use super::analysis::Profile;
use super::dates::Spelling;
use crate::ScalarType;
use crate::reason::{Lists, Shape};
use crate::schema::{Schema, ValueType};

pub(super) struct Facts<'a> {
    /// How to say that a field is unknown, such as "no document has the field".
    pub lacks: &'static str,
    pub names: BTreeSet<&'a str>,
    pub others: Others,
    /// At least the filter's fields, as far as they exist.
    pub fields: BTreeMap<&'a str, FieldFacts<'a>>,
}

/// What to think of a field that is not among the names.
#[derive(Clone, Copy)]
pub(super) enum Others {
    Expected,
    Unlikely,
    Forbidden,
}

pub(super) struct FieldFacts<'a> {
    /// The types that values have; `None` if any may occur.
    pub types: Option<Vec<ScalarType>>,
    /// What proofs may take for granted.
    pub shape: Shape<'a>,
    /// How its strings are written, if all are dates.
    pub dates: Vec<Spelling>,
    /// The strings that a schema lists for it.
    pub values: &'a [String],
    pub profile: Option<&'a Profile>,
}

impl<'a> FieldFacts<'a> {
    pub(super) fn observed(profile: &'a Profile) -> Self {
        let types = profile.types.iter().map(|(example, _)| example.scalar_type()).collect();
        let spellings = profile.dates.iter().map(|(spelling, ..)| *spelling);
        let dates = if profile.has_other_text { Vec::new() } else { spellings.collect() };
        let lists = if profile.has_list { Lists::Sometimes } else { Lists::Never };
        let shape = Shape::UNKNOWN.with_lists(lists);
        Self { types: Some(types), shape, dates, values: &[], profile: Some(profile) }
    }
}

impl<'a> Facts<'a> {
    pub(super) fn declared(schema: &'a Schema) -> Self {
        let fields = schema.fields().map(|(name, field)| {
            let dates = match field.value_type() {
                ValueType::Timestamp(format) => vec![Spelling::Iso(format)],
                _ => Vec::new(),
            };
            let types = field.value_type().scalar_type().map(|only| vec![only]);
            let shape = Shape::of_field(field);
            (name, FieldFacts { types, shape, dates, values: field.values(), profile: None })
        });
        let names = schema.fields().map(|(name, _)| name).collect();
        let lacks = "the schema does not declare the field";
        Self { lacks, names, others: Others::Unlikely, fields: fields.collect() }
    }
}
