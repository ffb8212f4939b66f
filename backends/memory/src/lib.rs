//! Fast ways to run a filter without a database. All select the same documents as
//! [`filterc::Matcher`].
//!
//! - An [`Index`] holds a whole collection and answers with a [`Bitset`].
//! - A [`Prepared`] is one document in a form that a `Matcher` reads quickly.
//! - A [`JsonMatcher`] tests JSON text, decoding only the fields that the filter names.
//! - A [`Scanner`] is the reader behind it, for schemas and explanations too.
//!
//! ```
//! use filterc::{Canonical, Filter};
//! use filterc_memory::Index;
//! use serde_json::json;
//!
//! let mut index = Index::new();
//! let invoice = index.insert(&Canonical::new(json!({"type": "invoice", "amount": 1200}))?);
//! let memo = index.insert(&Canonical::new(json!({"type": "memo"}))?);
//!
//! let passing = index.select(&Filter::parse("amount > 1000")?);
//! assert!(passing.contains(invoice) && !passing.contains(memo));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod bitset;
mod index;
mod json;
mod prepared;

pub use bitset::Bitset;
pub use index::Index;
pub use json::{GaveUp, JsonError, JsonMatcher, Scanned, Scanner};
pub use prepared::Prepared;
