//! One module per command, each with its arguments.

pub mod adapter;
pub mod check;
#[cfg(feature = "engines")]
pub mod columns;
pub mod compare;
pub mod compile;
pub mod conformance;
pub mod encode;
pub mod explain;
pub mod matching;
pub mod schema;
pub mod targets;
pub mod tool;
pub mod translate;
