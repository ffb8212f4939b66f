//! What one tenant may read and write.

use std::sync::Arc;

use filterc::schema::Schema;
use serde_json::Value;

use crate::{Failure, Filter, document};

/// A schema that was read once, for the many scopes that an application makes with it.
#[derive(Debug)]
pub struct ScopeSchema(Arc<Schema>);

impl ScopeSchema {
    /// Reads a schema file.
    pub fn new(json: &str) -> Result<Self, Failure> {
        let schema = Schema::from_json(json)
            .map_err(|error| Failure::in_argument(format!("`schema`: {error}")))?;
        Ok(Self(Arc::new(schema)))
    }
}

/// The library's scope.
#[derive(Debug)]
pub struct Scope(filterc::scope::Scope);

impl Scope {
    /// Reads any JSON, so that the library words the error for all that is no plain values.
    pub fn from_values(json: &str) -> Result<Self, Failure> {
        let values: Value = serde_json::from_str(json).map_err(Failure::in_scope)?;
        let scope = filterc::scope::Scope::from_values(&values)?;
        // Only the text shows an integer past 64 bits, which would be rounded to another tenant's.
        filterc::Filter::from_json(json).map_err(filterc::scope::ScopeError::from)?;
        Ok(Self(scope))
    }

    /// A scope with operators.
    pub fn from_filter(filter: &Filter) -> Result<Self, Failure> {
        Ok(Self(filterc::scope::Scope::from_filter(filter.core())?))
    }

    /// No scope.
    pub fn unrestricted() -> Self {
        Self(filterc::scope::Scope::unrestricted())
    }

    /// The same, where written documents must also obey the schema.
    pub fn with_schema(&self, schema: &ScopeSchema) -> Result<Self, Failure> {
        Ok(Self(self.0.clone().with_schema(Arc::clone(&schema.0))?))
    }

    /// The scope that allows only what both allow.
    pub fn narrow(&self, other: &Self) -> Result<Self, Failure> {
        Ok(Self(self.0.narrow(&other.0)?))
    }

    /// The filter of the documents that it may read.
    pub fn filter(&self) -> Filter {
        Filter::new(self.0.filter().clone())
    }

    /// The plain values, as a JSON object.
    pub fn values(&self) -> String {
        Value::from(self.0.values()).to_string()
    }

    /// The filter to give an engine for a search.
    pub fn restrict(&self, requested: &Filter) -> Result<Filter, Failure> {
        Ok(Filter::new(self.0.restrict(requested.core())?))
    }

    /// Whether a stored record may be replaced, updated or deleted.
    pub fn may_change(&self, stored: &str) -> Result<bool, Failure> {
        Ok(self.0.may_change(document::read(stored)?.as_value()))
    }

    /// Fails unless the record that has this id may be changed.
    pub fn check_overwrite(&self, id: &str, stored: &str) -> Result<(), Failure> {
        Ok(self.0.check_overwrite(id, document::read(stored)?.as_value())?)
    }

    /// Gives the metadata with the plain values that it lacked, or fails.
    pub fn stamp(&self, metadata: &str) -> Result<String, Failure> {
        Ok(self.0.stamp(document::read(metadata)?.into_value())?.to_string())
    }

    /// The library's scope.
    pub fn core(&self) -> &filterc::scope::Scope {
        &self.0
    }
}
