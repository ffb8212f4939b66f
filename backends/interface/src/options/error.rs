use std::fmt;

/// Why a target cannot be set up.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the fields say what they are")]
pub enum OptionError {
    /// The registry has no such name.
    NoTarget { name: String, known: Vec<&'static str> },
    /// The target takes no such option. A misspelt one must not pass for a default.
    Unknown(String),
    /// The target cannot do without this option.
    Missing { target: &'static str, option: &'static str },
    /// An option has a wrong value.
    Invalid { option: String, problem: String },
}

impl fmt::Display for OptionError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::NoTarget { name, known } => {
                write!(f, "there is no target `{name}`; there are {}", known.join(", "))
            }
            Self::Unknown(option) => write!(f, "there is no option `{option}`"),
            Self::Missing { target, option } => write!(f, "{target} needs a `{option}`"),
            Self::Invalid { option, problem } => write!(f, "`{option}`: {problem}"),
        }
    }
}

impl std::error::Error for OptionError {}
