//! What a tool works with.

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::Arc;

use super::arguments::Arguments;
use super::{Answer, AuditLog, Fusion, Links};
use crate::access::Identity;
use crate::embedding::Embedders;
use crate::model::Collection;
use crate::stores::{Store, View};

#[derive(Clone, clap::Args)]
pub struct Settings {
    /// The collection for calls that name none [default: the only one]
    #[arg(long, value_name = "NAME")]
    pub default_collection: Option<String>,
    /// Use this collection for every call, whatever it names
    #[arg(long, value_name = "NAME", conflicts_with = "default_collection")]
    pub pin_collection: Option<String>,
    /// The most chunks in one answer of find_content_by_metadata
    #[arg(long, value_name = "N", default_value_t = 1000, value_parser = clap::value_parser!(u16).range(1..=1000))]
    pub page_size: u16,
    /// End such a page early once it has so many bytes, for clients that cut long answers
    #[arg(long, value_name = "N", default_value_t = 8 << 20)]
    pub page_bytes: usize,
    /// Declare `filter` as a string of JSON, for model providers that refuse free-form objects
    #[arg(long)]
    pub filter_as_string: bool,
    /// Add the tool describe_filter, which lists the fields and values that its user may read
    #[arg(long)]
    pub describe_filter: bool,
    /// How a hybrid search joins its two rankings
    #[arg(long, default_value = "weighted")]
    pub fusion: Fusion,
}

pub struct Tools {
    pub store: Arc<dyn Store>,
    pub embedders: Embedders,
    pub links: Option<Links>,
    pub audit: Option<AuditLog>,
    pub settings: Settings,
}

impl Tools {
    /// `model_dir` is where a local model lies now, if not where it did at ingest.
    pub fn new(store: Arc<dyn Store>, model_dir: Option<PathBuf>, settings: Settings) -> Self {
        Self { store, embedders: Embedders::new(model_dir), links: None, audit: None, settings }
    }
}

/// One call, with its collection found and its reader admitted.
pub struct Call<'a> {
    pub tools: &'a Tools,
    pub who: &'a Identity,
    pub collection: Collection,
    pub arguments: Arguments<'a>,
    /// The sources that the answer draws on.
    pub given: RefCell<BTreeSet<String>>,
    pub is_abandoned: &'a dyn Fn() -> bool,
}

impl Call<'_> {
    pub fn gives(&self, source: &str) {
        self.given.borrow_mut().insert(source.to_owned());
    }

    pub fn view(&self) -> Answer<Box<dyn View + '_>> {
        Ok(self.tools.store.view(&self.collection.name, self.who)?)
    }
}
