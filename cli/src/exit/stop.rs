//! Why a command stops early.

use std::fmt::Display;
use std::io;
use std::path::Path;

use filterc_conformance::Failure;

pub type Result<T = ()> = std::result::Result<T, Stop>;

pub enum Stop {
    /// The filter is invalid or inexpressible.
    Filter(filterc::Error),
    /// The command has already said what failed.
    Failed,
    /// A usage, input or connection error.
    Input(String),
    /// Whoever reads our output has stopped.
    ClosedPipe,
}

impl Stop {
    pub fn in_file(path: &Path, problem: impl Display) -> Self {
        let name =
            if path == Path::new("-") { "standard input".into() } else { path.to_string_lossy() };
        Self::Input(format!("{name}: {problem}"))
    }
}

impl From<filterc::Error> for Stop {
    fn from(error: filterc::Error) -> Self {
        Self::Filter(error)
    }
}

impl From<Failure> for Stop {
    fn from(failure: Failure) -> Self {
        Self::Input(failure.to_string())
    }
}

/// For writing; reading names its file.
impl From<io::Error> for Stop {
    fn from(error: io::Error) -> Self {
        match error.kind() {
            io::ErrorKind::BrokenPipe => Self::ClosedPipe,
            _ => Self::Input(format!("cannot write the output: {error}")),
        }
    }
}
