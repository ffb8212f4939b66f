//! The values of each type: which comes next, and which make good examples.

pub(super) mod numbers;
mod oddness;
mod set;
mod texts;
pub(super) mod times;

pub(super) use oddness::Oddness;
pub(super) use set::ValueSet;
