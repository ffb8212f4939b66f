use serde::Serialize;

use crate::Compiler;
use crate::options::{CheckedOptions, OptionError, OptionSpec};

/// What a target is and takes. It serialises as in `filterc targets --json`.
#[derive(Debug, Serialize)]
pub struct Spec {
    /// One name is one layout of the data.
    pub name: &'static str,
    /// The engine that runs it. Several targets may share one.
    pub engine: &'static str,
    /// A few words on the data that it reads.
    pub about: &'static str,
    /// Whether it runs the whole language. If not, it refuses some filters as `not_expressible`.
    pub complete: bool,
    /// What must be written for it.
    pub stores: Stores,
    /// The options that it takes.
    pub options: &'static [OptionSpec],
    /// The names of those that it cannot do without.
    pub needs: &'static [&'static str],
    /// Makes the compiler.
    #[serde(skip)]
    pub open: fn(&CheckedOptions) -> Opened,
}

/// A compiler, or what is wrong with its options.
pub type Opened = Result<Box<dyn Compiler>, OptionError>;

/// What a target needs in the store. Derived data is named with the version of its format.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(tag = "kind", content = "format", rename_all = "snake_case")]
#[non_exhaustive]
pub enum Stores {
    /// The documents as they are.
    AsIs,
    /// Derived keys beside the document's own.
    Beside(&'static str),
    /// Derived data in a table or field of its own.
    Apart(&'static str),
}

impl Spec {
    /// Whether it has the option with this name.
    pub fn takes(&self, option: &str) -> bool {
        self.options.iter().any(|own| own.name == option)
    }
}
