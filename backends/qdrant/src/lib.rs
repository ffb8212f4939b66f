//! Compiles [`filterc`] filters to Qdrant filters that select exactly the documents the language
//! says, or refuses.
//!
//! Qdrant cannot order strings, and compares numbers as `f64`. There are two ways around that:
//!
//! - [`Derived`] stores a second payload beside yours and runs the whole language.
//! - [`Native`] runs on a collection as it is, given a schema, and refuses what it cannot do.
//!
//! ```
//! use filterc::{Canonical, Filter};
//! use serde_json::json;
//!
//! let layout = filterc_qdrant::Derived::new();
//! let payload = layout.payload(&Canonical::new(json!({"type": "invoice"}))?)?;
//! assert_eq!(payload["type"], "invoice");
//!
//! let filter = layout.compile(&Filter::parse(r#"type = "invoice""#)?)?;
//! let request = json!({"query": [0.1, 0.9], "filter": filter});
//! assert_eq!(request["filter"]["must"][0]["key"], "filterc_v1.tokens");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod clause;
mod derived;
#[cfg(feature = "qdrant-client")]
mod grpc;
mod native;
mod rest;
mod storable;
mod targets;

pub use clause::QdrantFilter;
pub use derived::Derived;
pub use native::Native;
pub use rest::{IndexType, PayloadIndex};
pub use targets::{DERIVED, NATIVE};
