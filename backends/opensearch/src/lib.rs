//! Compiles [`filterc`] filters to OpenSearch's query clauses: on one derived field, or on an index
//! as it is mapped.

mod clause;
mod derived;
mod mapping;
mod native;
mod untyped;

use filterc_backend::options::{OptionKind, OptionSpec, PAYLOAD_KEY, SCHEMA};
use filterc_backend::{Spec, Stores};

use derived::Derived;
use native::Native;

/// The target `opensearch`.
pub const DERIVED: Spec = Spec {
    name: "opensearch",
    engine: "opensearch",
    about: "One derived keyword field in OpenSearch",
    complete: false,
    stores: Stores::Beside(derived::FIELD),
    options: &[SCHEMA, MAX_CLAUSES],
    needs: &[],
    open: |options| Ok(Box::new(options.read::<Derived>()?)),
};

/// The target `opensearch-native`.
pub const NATIVE: Spec = Spec {
    name: "opensearch-native",
    engine: "opensearch",
    about: "An unchanged OpenSearch index",
    complete: false,
    stores: Stores::AsIs,
    options: &[SCHEMA, MAPPING, PAYLOAD_KEY, MAX_CLAUSES],
    needs: &[SCHEMA.name, MAPPING.name],
    open: |options| Ok(Box::new(options.read::<Native>()?)),
};

const MAPPING: OptionSpec = OptionSpec {
    name: "mapping",
    kind: OptionKind::File,
    help: "The index's mapping, as GET /INDEX/_mapping returns it",
};

const MAX_CLAUSES: OptionSpec = OptionSpec {
    name: "max_clauses",
    kind: OptionKind::Number { min: 1, max: u16::MAX, default: 1024 },
    help: "The cluster's indices.query.bool.max_clause_count, less the clauses of your own",
};
