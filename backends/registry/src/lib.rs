//! Every [`filterc`] compiler behind one interface, for programs that choose a target by name.
//!
//! ```
//! use filterc_targets::{Options, Target};
//!
//! let target = Target::open("postgres", Options::new().with("column", "cmetadata"))?;
//! let query = target.compile(&filterc::Filter::parse("title exists")?)?;
//! assert_eq!(query.to_string(), r#"{"sql":"(\"cmetadata\" ? 'title' AND \"cmetadata\" IS NOT NULL)","params":[]}"#);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod list;
mod target;

pub use filterc_backend::{OptionError, Options, Query, Setup, Spec, Step, Stores, options};
pub use list::{ALL, find};
pub use target::Target;
