//! Both layouts as targets, with their options.

use filterc::schema::Schema;
use filterc::{Canonical, DocumentError, Error, Filter, limits};
use filterc_backend::options::{CheckedOptions, OptionKind, OptionSpec, PAYLOAD_KEY, SCHEMA, file};
use filterc_backend::{Compiler, Opened, Query, Setup, Spec, Stores};
use serde::Deserialize;
use serde_json::{Value, json};

use crate::native::ExistingIndexes;
use crate::{Derived, Native, storable};

/// The target `qdrant`.
pub const DERIVED: Spec = Spec {
    name: "qdrant",
    engine: "qdrant",
    about: "A derived payload in Qdrant",
    complete: true,
    stores: Stores::Beside(Derived::KEY),
    options: &[SCHEMA, MAX_BOUND_BYTES],
    needs: &[],
    open: derived,
};

/// The target `qdrant-native`.
pub const NATIVE: Spec = Spec {
    name: "qdrant-native",
    engine: "qdrant",
    about: "An unchanged Qdrant collection",
    complete: false,
    stores: Stores::AsIs,
    options: &[SCHEMA, PAYLOAD_KEY, COLLECTION_INFO],
    needs: &[SCHEMA.name],
    open: native,
};

const MAX_BOUND_BYTES: OptionSpec = OptionSpec {
    name: "max_bound_bytes",
    kind: OptionKind::Number {
        min: 0,
        max: limits::BOUND_BYTES as u16,
        default: Derived::DEFAULT_BOUND_BYTES as u16,
    },
    help: "The longest string that a range may have as a bound",
};

const COLLECTION_INFO: OptionSpec = OptionSpec {
    name: "collection_info",
    kind: OptionKind::File,
    help: "The collection's payload indexes, as GET /collections/NAME returns them",
};

#[derive(Default, Deserialize)]
#[serde(default)]
struct Options {
    #[serde(deserialize_with = "file")]
    schema: Schema,
    max_bound_bytes: usize,
    payload_key: Option<String>,
    #[serde(deserialize_with = "file")]
    collection_info: ExistingIndexes,
}

fn derived(given: &CheckedOptions) -> Opened {
    let options: Options = given.read()?;
    Ok(Box::new(Derived::new().max_bound_bytes(options.max_bound_bytes).schema(options.schema)))
}

fn native(given: &CheckedOptions) -> Opened {
    let options: Options = given.read()?;
    let mut layout = Native::new(options.schema);
    layout.existing = options.collection_info;
    if let Some(key) = options.payload_key {
        layout = layout.under(key);
    }
    Ok(Box::new(layout))
}

impl Compiler for Derived {
    fn query(&self, filter: &Filter) -> Result<Query, Error> {
        Ok(Query::json(&self.compile(filter)?))
    }

    fn setup(&self, _: &str, filter: &Filter) -> Setup {
        Setup::requests(&self.indexes_for(filter))
    }

    fn derive(&self, document: &Canonical) -> Result<Option<Value>, DocumentError> {
        Ok(Some(json!({Self::KEY: self.encode(document)})))
    }

    fn find_unencoded(&self) -> Option<Query> {
        Some(Query::json(&self.unencoded()))
    }
}

impl Compiler for Native {
    fn query(&self, filter: &Filter) -> Result<Query, Error> {
        Ok(Query::json(&self.compile(filter)?))
    }

    fn superset(&self, filter: &Filter) -> Result<Query, Error> {
        Ok(Query::json(&Native::superset(self, filter)?))
    }

    fn setup(&self, _: &str, filter: &Filter) -> Setup {
        Setup::requests(&self.indexes(filter.fields()))
    }

    fn find_misfits(&self, filter: &Filter) -> Option<Query> {
        self.misfits(filter).map(|misfits| Query::json(&misfits))
    }

    fn derive(&self, document: &Canonical) -> Result<Option<Value>, DocumentError> {
        storable::check(document, &self.schema).map(|()| None)
    }
}
