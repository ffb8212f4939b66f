//! The conformance suite of the [`filterc`] language: fixed cases, generated cases, and a runner
//! that tells where a backend departs from the rules.
//!
//! To test a Rust backend, implement [`Backend`] and run the suite in a test:
//!
//! ```
//! use filterc_conformance::{Backend, Failure, Runner};
//! use serde_json::Value;
//!
//! #[derive(Default)]
//! struct MyStore(Vec<Value>);
//!
//! impl Backend for MyStore {
//!     fn name(&self) -> String {
//!         "my-store".into()
//!     }
//!
//!     fn load(&mut self, documents: &[Value]) -> Result<(), Failure> {
//!         self.0 = documents.to_vec();
//!         Ok(())
//!     }
//!
//!     fn matches(&mut self, filter: &str) -> Result<Vec<usize>, Failure> {
//!         let matcher = filterc::Filter::from_json(filter)?.matcher();
//!         Ok((0..self.0.len()).filter(|&index| matcher.matches(&self.0[index])).collect())
//!     }
//! }
//!
//! let report = Runner::new().random(200, 1).run(&mut MyStore::default());
//! assert!(report.passed(), "{report}");
//! ```
//!
//! A backend in another language speaks the [`adapter`] protocol instead.

pub mod adapter;
mod backend;
mod deciding;
pub mod dirty;
pub mod engines;
#[doc(hidden)]
pub mod generate;
#[cfg(feature = "mcp")]
pub mod mcp;
#[doc(hidden)]
pub mod proofs;
#[doc(hidden)]
pub mod properties;
pub mod reference;
pub mod report;
mod runner;
mod suite;

pub use backend::{Backend, Failure};
pub use report::Report;
pub use runner::{KnownFailures, Runner};
pub use suite::{Case, Expected, Level, Rule, Suite, SuiteError};

/// Compact JSON with sorted keys, whichever way this build orders maps.
fn json_text(value: &serde_json::Value) -> String {
    let mut sorted = value.clone();
    sorted.sort_all_objects();
    sorted.to_string()
}

/// Runs the Rust examples of the manual.
#[cfg(all(doctest, feature = "postgres", feature = "sqlite", feature = "tantivy"))]
mod manual {
    #[doc = include_str!("../../docs/libraries/library.md")]
    struct Library;
    #[doc = include_str!("../../docs/libraries/memory.md")]
    struct Memory;
    #[doc = include_str!("../../docs/targets/sqlite.md")]
    struct Sqlite;
    #[doc = include_str!("../../docs/targets/postgres.md")]
    struct Postgres;
    #[doc = include_str!("../../docs/targets/tantivy.md")]
    struct Tantivy;
    #[cfg(feature = "qdrant")]
    #[doc = include_str!("../../docs/targets/qdrant.md")]
    struct Qdrant;
}
