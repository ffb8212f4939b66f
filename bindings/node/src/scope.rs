//! The class behind `Scope`.

use filterc_bindings as shared;
use napi::Result;
use napi_derive::napi;

use crate::{Filter, throw};

#[napi]
pub struct Scope(shared::Scope);

#[napi]
impl Scope {
    #[napi(factory, catch_unwind)]
    pub fn from_values(json: String) -> Result<Self> {
        shared::Scope::from_values(&json).map(Self).map_err(throw)
    }

    #[napi(factory, catch_unwind)]
    pub fn from_filter(filter: &Filter) -> Result<Self> {
        shared::Scope::from_filter(&filter.0).map(Self).map_err(throw)
    }

    #[napi(factory, catch_unwind)]
    pub fn unrestricted() -> Self {
        Self(shared::Scope::unrestricted())
    }

    #[napi(catch_unwind)]
    pub fn with_schema(&self, json: String) -> Result<Scope> {
        let schema = shared::ScopeSchema::new(&json).map_err(throw)?;
        self.0.with_schema(&schema).map(Self).map_err(throw)
    }

    #[napi(catch_unwind)]
    pub fn narrow(&self, other: &Scope) -> Result<Scope> {
        self.0.narrow(&other.0).map(Self).map_err(throw)
    }

    #[napi(catch_unwind)]
    pub fn filter(&self) -> Filter {
        Filter(self.0.filter())
    }

    #[napi(catch_unwind)]
    pub fn values(&self) -> String {
        self.0.values()
    }

    #[napi(catch_unwind)]
    pub fn fields(&self) -> Vec<String> {
        self.0.core().fields().into_iter().map(str::to_owned).collect()
    }

    #[napi(catch_unwind)]
    pub fn restrict(&self, requested: &Filter) -> Result<Filter> {
        self.0.restrict(&requested.0).map(Filter).map_err(throw)
    }

    #[napi(catch_unwind)]
    pub fn may_read(&self, metadata: String) -> Result<bool> {
        self.0.may_read(&metadata).map_err(throw)
    }

    #[napi(catch_unwind)]
    pub fn may_change(&self, stored: String) -> Result<bool> {
        self.0.may_change(&stored).map_err(throw)
    }

    #[napi(catch_unwind)]
    pub fn check_overwrite(&self, id: String, stored: String) -> Result<()> {
        self.0.check_overwrite(&id, &stored).map_err(throw)
    }

    #[napi(catch_unwind)]
    pub fn stamp(&self, metadata: String) -> Result<String> {
        self.0.stamp(&metadata).map_err(throw)
    }
}
