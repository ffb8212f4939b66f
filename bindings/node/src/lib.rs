//! The addon behind the Node package. The TypeScript beside it is the public interface.

// The macro's generated items are public, and carry no documentation.
#![allow(missing_docs)]

pub mod scope;

use filterc_bindings as shared;
use napi::{Error, Result};
use napi_derive::napi;

#[napi]
pub const DOCUMENT_DEPTH: u32 = shared::DOCUMENT_DEPTH as u32;
#[napi]
pub const FILTER_BYTES: u32 = shared::FILTER_BYTES as u32;
#[napi]
pub const FILTER_DEPTH: u32 = shared::FILTER_DEPTH as u32;

/// The message of the thrown error is a JSON report.
fn throw(failure: shared::Failure) -> Error {
    Error::from_reason(failure.to_string())
}

#[napi]
pub struct Filter(shared::Filter);

#[napi]
impl Filter {
    #[napi(factory, catch_unwind)]
    pub fn parse(text: String) -> Result<Self> {
        shared::Filter::parse(&text).map(Self).map_err(throw)
    }

    #[napi(factory, catch_unwind)]
    pub fn from_json(text: String) -> Result<Self> {
        shared::Filter::from_json(&text).map(Self).map_err(throw)
    }

    #[napi(catch_unwind)]
    pub fn and(&self, other: &Filter) -> Result<Filter> {
        self.0.and(&other.0).map(Self).map_err(throw)
    }

    #[napi(catch_unwind)]
    pub fn matches(&self, document: String) -> Result<bool> {
        self.0.matches(&document).map_err(throw)
    }

    #[napi(catch_unwind)]
    pub fn explain(
        &self,
        options: String,
        documents: Option<Vec<String>>,
        now: i64,
    ) -> Result<String> {
        self.0.explain(&options, documents.as_deref(), now).map_err(throw)
    }

    #[napi(catch_unwind)]
    pub fn warnings(&self, options: String, now: i64) -> Result<String> {
        self.0.warnings(&options, now).map_err(throw)
    }

    #[napi(catch_unwind)]
    pub fn check(&self, options: String, now: i64) -> Result<()> {
        self.0.check(&options, now).map_err(throw)
    }

    #[napi(catch_unwind)]
    pub fn with_instants(&self, pointers: Vec<String>, options: String) -> Result<Filter> {
        self.0.with_instants(&pointers, &options).map(Self).map_err(throw)
    }

    #[napi(catch_unwind)]
    pub fn example(&self, options: String) -> Result<String> {
        self.0.example(&options).map_err(throw)
    }

    #[napi(catch_unwind)]
    pub fn implies(&self, other: &Filter, options: String) -> Result<bool> {
        self.0.implies(&other.0, &options).map_err(throw)
    }

    #[napi(catch_unwind)]
    pub fn compare(&self, other: &Filter, options: String) -> Result<String> {
        self.0.compare(&other.0, &options).map_err(throw)
    }

    #[napi(catch_unwind)]
    pub fn fields(&self) -> Vec<String> {
        self.0.core().fields().into_iter().map(str::to_owned).collect()
    }

    #[napi(catch_unwind)]
    pub fn json(&self) -> String {
        self.0.core().to_json()
    }

    #[napi(catch_unwind)]
    pub fn text(&self) -> String {
        self.0.core().to_string()
    }
}

#[napi(catch_unwind)]
pub fn targets() -> Result<String> {
    shared::targets().map_err(throw)
}

#[napi]
pub struct Target(shared::Target);

#[napi]
impl Target {
    #[napi(constructor, catch_unwind)]
    pub fn new(name: String, options: String) -> Result<Self> {
        shared::Target::new(&name, &options).map(Self).map_err(throw)
    }

    #[napi(catch_unwind)]
    pub fn compile(&self, filter: &Filter) -> Result<String> {
        self.0.compile(&filter.0).map_err(throw)
    }

    #[napi(catch_unwind)]
    pub fn fragments(&self, filter: &Filter) -> Result<String> {
        self.0.fragments(&filter.0).map_err(throw)
    }

    #[napi(catch_unwind)]
    pub fn setup(&self, filter: &Filter, table: String) -> Result<String> {
        self.0.setup(&filter.0, &table).map_err(throw)
    }

    #[napi(catch_unwind)]
    pub fn encode(&self, document: String) -> Result<String> {
        self.0.encode(&document).map_err(throw)
    }

    #[napi(catch_unwind)]
    pub fn record(&self, document: String) -> Result<String> {
        self.0.record(&document).map_err(throw)
    }

    #[napi(catch_unwind)]
    pub fn unencoded(&self) -> Result<String> {
        self.0.unencoded().map_err(throw)
    }

    #[napi(catch_unwind)]
    pub fn superset(&self, filter: &Filter) -> Result<String> {
        self.0.superset(&filter.0).map_err(throw)
    }

    #[napi(catch_unwind)]
    pub fn misfits(&self, filter: &Filter) -> Result<String> {
        self.0.misfits(&filter.0).map_err(throw)
    }
}

#[napi(catch_unwind)]
pub fn infer_schema(documents: Vec<String>, with_values: bool) -> Result<String> {
    shared::infer_schema(&documents, with_values).map_err(throw)
}

#[napi(catch_unwind)]
pub fn translate(source: String, dialect: String, metadata_key: Option<String>) -> Result<String> {
    shared::translate(&source, &dialect, metadata_key.as_deref()).map_err(throw)
}

#[napi]
pub struct Tool(shared::Tool);

#[napi]
impl Tool {
    #[napi(constructor, catch_unwind)]
    pub fn new(options: String) -> Result<Self> {
        shared::Tool::new(&options).map(Self).map_err(throw)
    }

    #[napi(catch_unwind)]
    pub fn json_schema(&self) -> String {
        self.0.json_schema()
    }

    #[napi(catch_unwind)]
    pub fn prompt(&self, options: String) -> Result<String> {
        self.0.prompt(&options).map_err(throw)
    }

    #[napi(catch_unwind)]
    pub fn read(&self, sent: String, now: i64) -> Result<Filter> {
        self.0.read(&sent, now).map(Filter).map_err(throw)
    }
}
