//! What an ingest is asked to do.

use std::path::PathBuf;

use serde_json::{Map, Value};

use super::share::{Exclusions, Given};
use crate::access::Readers;

pub struct Options {
    pub collection: String,
    pub paths: Vec<Given>,
    /// For the given paths. `None` leaves them as they are, and so for the next two.
    pub readers: Option<Readers>,
    pub collection_readers: Option<Readers>,
    /// Empty, or a name and a slash.
    pub prefix: Option<String>,
    pub metadata: Map<String, Value>,
    pub exclusions: Exclusions,
    pub prune: bool,
    pub force_prune: bool,
    pub max_file_bytes: u64,
    pub include_hidden: bool,
    pub converters: Vec<filterc_documents::Converter>,
    /// The embedded store's folder, which may lie inside an ingested one.
    pub store_folder: Option<PathBuf>,
}
