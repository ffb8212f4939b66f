//! What the parsers and the printers share.

/// The notation a filter is written in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Form {
    Json,
    Text,
}

/// Each operator of the text form with its JSON key.
pub(crate) const OPERATORS: [(&str, &str); 8] = [
    ("=", "$eq"),
    ("!=", "$ne"),
    (">", "$gt"),
    (">=", "$gte"),
    ("<", "$lt"),
    ("<=", "$lte"),
    ("in", "$in"),
    ("contains", "$contains"),
];

/// Words that name a field only in backticks.
pub(crate) const KEYWORDS: [&str; 9] =
    ["and", "or", "not", "in", "contains", "exists", "true", "false", "null"];
