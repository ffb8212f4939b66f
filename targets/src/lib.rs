//! Every [`filterc`] compiler behind one interface, for programs that choose a target by name.
//!
//! ```
//! use filterc_targets::{Options, Target};
//!
//! let target = Target::open("postgres", Options::new().with("column", "cmetadata"))?;
//! let query = target.compile(&filterc::Filter::parse("title exists")?)?;
//! assert_eq!(query.to_string(), r#"{"sql":"\"cmetadata\" ? 'title'","params":[]}"#);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod chroma;
mod dollar;
mod duckdb;
mod lancedb;
mod mongodb;
mod opensearch;
pub mod options;
mod output;
mod postgres;
mod qdrant;
mod spec;
mod sqlite;
mod table;
#[cfg(feature = "tantivy")]
mod tantivy;
mod target;
mod tree;

pub use options::{OptionError, Options};
pub use output::{Query, Setup, Step};
pub use spec::{Spec, Stores};
pub use target::Target;

/// The only list of targets.
pub const ALL: &[Spec] = &[
    sqlite::AS_IT_IS,
    sqlite::SIDE_TABLE,
    postgres::AS_IT_IS,
    duckdb::AS_IT_IS,
    #[cfg(feature = "tantivy")]
    tantivy::FIELD,
    qdrant::DERIVED,
    qdrant::NATIVE,
    mongodb::AS_IT_IS,
    opensearch::DERIVED,
    opensearch::NATIVE,
    chroma::DERIVED,
    chroma::NATIVE,
    lancedb::AS_IT_IS,
];
