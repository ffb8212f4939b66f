//! What one tenant may read and write in a store that it shares with others.
//!
//! ```
//! use filterc::Filter;
//! use filterc::scope::Scope;
//! use serde_json::json;
//!
//! let scope = Scope::from_values(&json!({"tenant": "acme"}))?;
//! let search = scope.restrict(&Filter::parse("year > 2023")?)?;
//! assert_eq!(search.to_string(), r#"tenant = "acme" and year > 2023"#);
//!
//! assert_eq!(scope.stamp(json!({"year": 2024}))?, json!({"tenant": "acme", "year": 2024}));
//! assert!(scope.stamp(json!({"tenant": "other"})).is_err());
//!
//! let shared = json!({"tenant": ["acme", "other"]});
//! assert!(scope.may_read(&shared) && !scope.may_change(&shared));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! Like a policy of PostgreSQL's row security, a scope has a side for reading and one for writing.
//! It touches no store: the caller runs the filter, and looks up the records that it asks about.

mod claim;
mod error;
mod making;

use std::sync::Arc;

use serde_json::{Map, Value};

use crate::schema::Schema;
use crate::wording::{excerpt, name};
use crate::{Canonical, Document, Error, Filter, Matcher};
use claim::Claim;
pub use error::ScopeError;

/// The documents of one tenant, or of one user within a tenant.
#[derive(Clone, Debug)]
pub struct Scope {
    filter: Filter,
    matcher: Matcher,
    claims: Vec<Claim>,
    schemas: Vec<Arc<Schema>>,
}

impl Scope {
    /// A scope of plain values, such as `{"tenant": "acme"}`. Operators are errors here, so a value
    /// may come from a request.
    pub fn from_values(values: &Value) -> Result<Self, ScopeError> {
        Ok(Self::of(making::filter_of_values(values)?, Vec::new()))
    }

    /// A scope with operators. Fails if every document passes, or if that cannot be ruled out.
    ///
    /// Its plain values are the equalities that the whole filter depends on: those outside any
    /// `or` and `not`.
    pub fn from_filter(filter: &Filter) -> Result<Self, ScopeError> {
        let scope = Self::of(filter.clone(), Vec::new());
        making::check_excludes_some(filter, &scope.matcher, None)?;
        Ok(scope)
    }

    /// No scope: it reads and changes every document. There is no other way to get that.
    pub fn unrestricted() -> Self {
        Self::of(Filter::default(), Vec::new())
    }

    fn of(filter: Filter, schemas: Vec<Arc<Schema>>) -> Self {
        Self { matcher: filter.matcher(), claims: Claim::all_in(&filter), filter, schemas }
    }

    /// Documents that are written must also obey the schema. Fails if all of those would pass.
    pub fn with_schema(mut self, schema: impl Into<Arc<Schema>>) -> Result<Self, ScopeError> {
        let schema = schema.into();
        if !self.is_unrestricted() {
            making::check_excludes_some(&self.filter, &self.matcher, Some(&schema))?;
        }
        self.schemas.push(schema);
        Ok(self)
    }

    /// The scope that allows only what both allow.
    pub fn narrow(&self, other: &Self) -> Result<Self, ScopeError> {
        let filter = self.restrict(&other.filter)?;
        Ok(Self::of(filter, [&self.schemas[..], &other.schemas[..]].concat()))
    }

    /// Whether this is [no scope](Self::unrestricted).
    pub fn is_unrestricted(&self) -> bool {
        self.filter.expr().is_always()
    }

    /// The filter of the documents that it may read.
    pub fn filter(&self) -> &Filter {
        &self.filter
    }

    /// The plain values, which [`stamp`](Self::stamp) adds.
    pub fn values(&self) -> Map<String, Value> {
        let mut values = Map::new();
        for (field, value) in self.claims.iter().filter_map(Claim::plain_value) {
            values.entry(field).or_insert(value);
        }
        values
    }

    /// The fields that the filter or a schema names, sorted. No other has a say in any answer.
    pub fn fields(&self) -> Vec<&str> {
        let mut fields = self.filter.fields();
        for schema in &self.schemas {
            fields.extend(schema.fields().map(|(field, _)| field));
        }
        fields.sort_unstable();
        fields.dedup();
        fields
    }

    /// The filter to give an engine for a search. Nothing in `requested` can widen the scope.
    pub fn restrict(&self, requested: &Filter) -> Result<Filter, Error> {
        if self.is_unrestricted() {
            return Ok(requested.clone());
        }
        self.filter.and(requested)
    }

    /// Whether a document may be shown. Ask it of each hit, whatever the engine was told.
    pub fn may_read(&self, metadata: &(impl Document + ?Sized)) -> bool {
        self.matcher.matches(metadata)
    }

    /// Whether a stored record may be replaced, updated or deleted: the scope could have written it.
    ///
    /// Schemas have no say, so that a tenant can still mend or delete a record that breaks one.
    pub fn may_change(&self, stored: &Value) -> bool {
        self.may_read(stored) && self.claims.iter().all(|claim| claim.is_met_by(stored))
    }

    /// Refuses to write under an id that has the record `stored`, unless that may be changed.
    pub fn check_overwrite(&self, id: &str, stored: &Value) -> Result<(), ScopeError> {
        if self.may_change(stored) {
            return Ok(());
        }
        Err(ScopeError::new(format!(
            "the id {} belongs to a record that this scope may not change; \
             make ids unique across tenants",
            name(id)
        )))
    }

    /// The metadata to store for a new or updated document: with the plain values that it lacked.
    /// Fails unless the scope may change the result, and that obeys the schemas.
    pub fn stamp(&self, mut metadata: Value) -> Result<Value, ScopeError> {
        if let Value::Object(fields) = &mut metadata {
            for (field, value) in self.values() {
                fields.entry(field).or_insert(value);
            }
        }
        let canonical = Canonical::new(metadata.clone())?;
        for claim in &self.claims {
            claim.check(canonical.as_value())?;
        }
        if !self.may_read(&canonical) {
            let scope = excerpt(&self.filter.to_string());
            return Err(ScopeError::new(format!("the metadata does not pass the scope `{scope}`")));
        }
        for schema in &self.schemas {
            schema.check(&canonical)?;
        }
        Ok(metadata)
    }
}
