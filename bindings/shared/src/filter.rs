//! A filter together with its matcher.

use std::sync::OnceLock;

use filterc::Matcher;
use serde_json::value::RawValue;

use crate::{Failure, document, options};

/// A valid filter.
#[derive(Debug)]
pub struct Filter {
    core: filterc::Filter,
    /// Built on first use: most filters only go to a database.
    matcher: OnceLock<Matcher>,
}

impl Filter {
    pub(crate) fn new(core: filterc::Filter) -> Self {
        Self { core, matcher: OnceLock::new() }
    }

    /// Reads JSON or the text form.
    pub fn parse(text: &str) -> Result<Self, Failure> {
        Ok(Self::new(filterc::Filter::parse(text)?))
    }

    /// Reads JSON only.
    pub fn from_json(text: &str) -> Result<Self, Failure> {
        Ok(Self::new(filterc::Filter::from_json(text)?))
    }

    /// Rewrites the points in time at these pointers as the options `schema` and `columns` say.
    pub fn with_instants(&self, pointers: &[String], options: &str) -> Result<Self, Failure> {
        let fields = options::fields(options)?;
        let schema = fields.schema.as_ref();
        Ok(Self::new(self.core.with_instants(pointers, schema, fields.columns.as_ref())?))
    }

    /// The filter that matches what both match.
    pub fn and(&self, other: &Self) -> Result<Self, Failure> {
        Ok(Self::new(self.core.and(&other.core)?))
    }

    /// Whether a document passes.
    pub fn matches(&self, document: &str) -> Result<bool, Failure> {
        let document = document::read(document)?;
        Ok(self.matcher.get_or_init(|| self.core.matcher()).matches(&document))
    }

    /// The same for each document of a JSON array.
    pub fn matches_each(&self, documents: &str) -> Result<Vec<bool>, Failure> {
        let each: Vec<&RawValue> = serde_json::from_str(documents).map_err(Failure::in_document)?;
        each.into_iter().map(|document| self.matches(document.get())).collect()
    }

    /// The library's filter, for printing and comparing.
    pub fn core(&self) -> &filterc::Filter {
        &self.core
    }
}
