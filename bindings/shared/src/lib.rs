//! What the Python and Node packages share: the library behind calls that take and give JSON text.
//!
//! Each package writes its language's values as JSON and reads the answers back. Everything in
//! between happens here, so the two cannot drift apart.

mod document;
mod explain;
mod failure;
mod filter;
mod index;
mod options;
mod reason;
mod scope;
mod target;
mod tool;
mod translate;

pub use document::DOCUMENT_DEPTH;
pub use failure::Failure;
pub use filter::Filter;
pub use filterc::limits::{BRACKET_DEPTH as FILTER_DEPTH, FILTER_BYTES};
pub use index::Index;
pub use scope::{Scope, ScopeSchema};
pub use target::{Target, targets};
pub use tool::{Tool, infer_schema};
pub use translate::translate;
