//! Proves things about filters: whether any document passes one, and how two relate.
//!
//! ```
//! use filterc::Filter;
//! use filterc::reason::{Reasoner, Relation};
//! use serde_json::json;
//!
//! let before = Filter::parse("level <= 2")?;
//! let after = Filter::parse("level <= 3")?;
//!
//! let comparison = Reasoner::new().compare(&after, &before);
//! assert_eq!(comparison.relation, Relation::Wider);
//! assert_eq!(comparison.only_first, Some(json!({"level": 3})));
//! # Ok::<(), filterc::Error>(())
//! ```
//!
//! The operands of the filters cut each field's values into a few cells, within which no condition
//! sees a difference. Each cell becomes a variable, "the field has such a value", and a SAT solver
//! looks for a document. It reads the syntax tree and not the plan, so it can check the planner.

mod atom;
mod budget;
mod cells;
mod circuit;
mod comparison;
mod conflict;
mod deciding;
mod field;
mod probes;
mod problem;
mod reasoner;
mod review;
mod shape;
mod values;
mod witness;

pub use budget::OverBudget;
pub use comparison::{Comparison, Relation};
pub use deciding::DecidingDocuments;
pub use reasoner::Reasoner;
pub(crate) use review::{Constant, Flaw, Redundant, review};
pub(crate) use shape::{Lists, Shape};
