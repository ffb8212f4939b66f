//! A MongoDB-like filter language for document metadata, with one meaning on every engine.
//!
//! ```
//! use filterc::{Filter, field};
//! use serde_json::json;
//!
//! let from_agent = Filter::from_json(r#"{"status": {"$ne": "draft"}}"#)?;
//! let filter = from_agent.and(&field("tenant").eq("acme").build()?)?;
//!
//! let matcher = filter.matcher();
//! assert!(matcher.matches(&json!({"tenant": "acme"})));
//! assert!(!matcher.matches(&json!({"tenant": "acme", "status": "draft"})));
//! # Ok::<(), filterc::Error>(())
//! ```
//!
//! A filter travels one way. Text becomes a [`Filter`], which is always valid. A `Filter` lowers
//! to a [`plan::Plan`] of a few primitives. A [`Matcher`] runs that plan in memory. The crate
//! `filterc-targets` compiles it for SQLite, PostgreSQL, DuckDB, MongoDB, OpenSearch, Chroma,
//! LanceDB, Qdrant and Tantivy, and `filterc-backend` is the interface for a compiler of your own.

pub mod columns;
mod construct;
pub mod derived;
mod diagnostic;
mod document;
pub mod explain;
mod field_name;
mod filter;
pub mod limits;
mod matcher;
mod normal_form;
pub mod ordered;
pub mod plan;
pub mod reason;
mod repair;
pub mod schema;
pub mod scope;
mod span;
mod syntax;
pub mod tool;
pub mod translate;
mod validate;
mod value;
mod wording;

pub use construct::{Builder, FieldBuilder, Operand, field};
pub use diagnostic::{Code, Diagnostic, Error, Fix, Severity};
pub use document::{Canonical, Content, Document, DocumentError, Record, StoredField};
pub use filter::{Filter, ast};
pub use matcher::Matcher;
pub use span::Span;
pub use value::{Number, Scalar, ScalarRef, ScalarType};
