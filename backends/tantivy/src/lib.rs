//! Compiles [`filterc`] filters to Tantivy queries that select exactly the documents the language
//! says, across segments, merges and deletes.
//!
//! Tantivy's own JSON field cannot do that: it reads dates into strings and coerces numbers. So
//! this crate adds one indexed field, [`FilterField`], to your schema.
//!
//! ```
//! use filterc::{Canonical, Filter};
//! use filterc_tantivy::FilterField;
//! use tantivy::{Index, TantivyDocument, collector::Count, schema::Schema};
//!
//! let mut schema = Schema::builder();
//! let field = FilterField::add_to(&mut schema);
//! let index = Index::create_in_ram(schema.build());
//!
//! let mut document = TantivyDocument::new();
//! field.write(&mut document, &Canonical::new(serde_json::json!({"pages": 10}))?);
//! let mut writer = index.writer(15_000_000)?;
//! writer.add_document(document)?;
//! writer.commit()?;
//!
//! let query = field.compile(&Filter::parse("pages > 9")?);
//! assert_eq!(index.reader()?.searcher().search(&query, &Count)?, 1);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod doc_bits;
mod field;
mod query;
mod selection;
mod target;

pub use field::{FilterField, query_tree};
pub use target::TARGET;
