//! How German and English text becomes search terms, for documents and queries alike.

mod query;
mod terms;

pub use query::{Clause, Coverage, IDENTIFIER_SCORE, Query, rarity};
pub use terms::{Analyzer, TermKind, Terms};

/// Raise it when a chunk would get other terms. A store keeps it for each collection, serves older
/// terms as they are, and makes them anew at the end of the next run.
pub const VERSION: i32 = 2;
