//! What a compiler for SQL gives: text, and the values to bind.

mod bindings;
mod condition;
mod param;

pub use bindings::{Bindings, PlaceholderSigns, Placeholders};
pub use condition::{Condition, Fragment};
pub use param::Param;
