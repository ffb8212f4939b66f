//! OpenSearch's query clauses: on one derived field, or on an index as it is mapped.

mod clause;
mod derived;
mod mapping;
mod native;

use crate::options::{Kind, OptionSpec, PAYLOAD_KEY, SCHEMA, Values};
use crate::target::Compiler;
use crate::{OptionError, Spec, Stores};
use derived::Derived;
use mapping::Mapping;
use native::Native;

pub const DERIVED: Spec = Spec {
    name: "opensearch",
    engine: "opensearch",
    about: "One derived keyword field in OpenSearch",
    complete: false,
    stores: Stores::Beside(derived::FIELD),
    options: &[SCHEMA, MAX_CLAUSES],
    needs: &[],
    open: derived,
};

pub const NATIVE: Spec = Spec {
    name: "opensearch-native",
    engine: "opensearch",
    about: "An unchanged OpenSearch index",
    complete: false,
    stores: Stores::AsIs,
    options: &[SCHEMA, MAPPING, PAYLOAD_KEY, MAX_CLAUSES],
    needs: &[SCHEMA.name, MAPPING.name],
    open: native,
};

const MAPPING: OptionSpec = OptionSpec {
    name: "mapping",
    kind: Kind::File,
    help: "The index's mapping, as GET /INDEX/_mapping returns it",
};

const MAX_CLAUSES: OptionSpec = OptionSpec {
    name: "max_clauses",
    kind: Kind::Number { min: 1, max: u16::MAX, default: 1024 },
    help: "The cluster's indices.query.bool.max_clause_count, less the clauses of your own",
};

fn derived(values: &Values) -> Result<Box<dyn Compiler>, OptionError> {
    let schema = values.schema().cloned().unwrap_or_default();
    Ok(Box::new(Derived { schema, max_clauses: values.number(&MAX_CLAUSES) }))
}

fn native(values: &Values) -> Result<Box<dyn Compiler>, OptionError> {
    Ok(Box::new(Native {
        schema: values.schema().cloned().unwrap_or_default(),
        mapping: values.file(&MAPPING, Mapping::from_json)?,
        prefix: values.text(&PAYLOAD_KEY).map(|key| format!("{key}.")).unwrap_or_default(),
        max_clauses: values.number(&MAX_CLAUSES),
    }))
}
