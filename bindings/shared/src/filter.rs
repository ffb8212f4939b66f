//! A filter together with its matcher.

use std::sync::OnceLock;

use filterc::Matcher;

use crate::{Failure, document, options};

/// A valid filter.
#[derive(Debug)]
pub struct Filter {
    core: filterc::Filter,
    /// Built on first use: most filters only go to a database.
    matcher: OnceLock<Matcher>,
    fields: OnceLock<Vec<String>>,
}

impl Filter {
    pub(crate) fn new(core: filterc::Filter) -> Self {
        Self { core, matcher: OnceLock::new(), fields: OnceLock::new() }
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
        Ok(self.matcher().matches(&document::read(document)?))
    }

    /// For documents that a package reads without JSON.
    #[inline]
    pub fn matcher(&self) -> &Matcher {
        self.matcher.get_or_init(|| self.core.matcher())
    }

    /// The fields that it tests, sorted.
    #[inline]
    pub fn fields(&self) -> &[String] {
        self.fields.get_or_init(|| self.core.fields().into_iter().map(str::to_owned).collect())
    }

    /// A field's place among the [`fields`](Self::fields).
    #[inline]
    pub fn position(&self, field: &str) -> Option<usize> {
        match self.fields() {
            // Equality fails on the length alone, which order cannot.
            few if few.len() <= 8 => few.iter().position(|name| name == field),
            many => many.binary_search_by(|name| name.as_str().cmp(field)).ok(),
        }
    }

    /// The library's filter, for printing and comparing.
    pub fn core(&self) -> &filterc::Filter {
        &self.core
    }
}
