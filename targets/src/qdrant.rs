use filterc::{Canonical, DocumentError, Error, Filter, limits};
use filterc_qdrant::{Derived, Native};
use serde_json::{Value, json};

use crate::options::{Kind, OptionSpec, PAYLOAD_KEY, SCHEMA, Values};
use crate::target::Compiler;
use crate::{OptionError, Query, Setup, Spec, Stores};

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

pub const NATIVE: Spec = Spec {
    name: "qdrant-native",
    engine: "qdrant",
    about: "An unchanged Qdrant collection",
    complete: false,
    stores: Stores::AsIs,
    options: &[SCHEMA, PAYLOAD_KEY],
    needs: &[SCHEMA.name],
    open: native,
};

const MAX_BOUND_BYTES: OptionSpec = OptionSpec {
    name: "max_bound_bytes",
    kind: Kind::Number {
        min: 0,
        max: limits::BOUND_BYTES as u16,
        default: Derived::DEFAULT_BOUND_BYTES as u16,
    },
    help: "The longest string that a range may have as a bound",
};

fn derived(values: &Values) -> Result<Box<dyn Compiler>, OptionError> {
    let layout = Derived::new().max_bound_bytes(values.number(&MAX_BOUND_BYTES));
    Ok(Box::new(layout.schema(values.schema().cloned().unwrap_or_default())))
}

fn native(values: &Values) -> Result<Box<dyn Compiler>, OptionError> {
    let mut layout = Native::new(values.schema().cloned().unwrap_or_default());
    if let Some(key) = values.text(&PAYLOAD_KEY) {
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

    fn setup(&self, _: &str, filter: &Filter) -> Setup {
        Setup::requests(&self.indexes(filter.fields()))
    }
}
