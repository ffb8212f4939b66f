//! What the parsers, the validator and the printers share.

/// The notation a filter is written in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Form {
    Json,
    Text,
}

pub(crate) const LOGICAL_OPERATORS: [&str; 3] = ["$and", "$or", "$not"];
pub(crate) const FIELD_OPERATORS: [&str; 9] =
    ["$eq", "$ne", "$gt", "$gte", "$lt", "$lte", "$in", "$contains", "$exists"];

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

/// Whether a JSON number is written without a fraction or an exponent.
pub(crate) fn is_integer(literal: &str) -> bool {
    !literal.contains(['.', 'e', 'E'])
}
