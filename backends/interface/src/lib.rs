//! The interface of a [`filterc`] compiler. A target is a [`Spec`], which names its options and opens
//! a [`Compiler`]. `filterc-targets` lists ours, and `filterc-conformance` tests anyone's.
//!
//! The folder `examples/own-target` of the repository has a whole target to copy.

mod chains;
mod compiler;
pub mod options;
mod output;
mod size;
mod spec;
pub mod sql;
mod superset;

pub use chains::join_in_groups;
pub use compiler::Compiler;
pub use options::{OptionError, Options};
pub use output::{Query, Setup, Step};
pub use size::{check_size, named_operand_bytes};
pub use spec::{Opened, Spec, Stores};
pub use superset::superset;
