//! MongoDB's shell: `db.docs.find({at: {$gte: ISODate("2024-01-01")}, title: /^Urlaub/})`.

use crate::repair::build::quoted;

const WRAPPERS: [&str; 11] = [
    "ISODate",
    "Date",
    "ObjectId",
    "UUID",
    "NumberInt",
    "NumberLong",
    "NumberDecimal",
    "Int32",
    "Double",
    "find",
    "findOne",
];

/// Whether a call of this function stands for its one argument.
pub(super) fn is_wrapper(function: &str) -> bool {
    WRAPPERS.contains(&function.rsplit('.').next().unwrap_or(function))
}

/// The length of the regular expression that the text starts with.
pub(super) fn pattern_length(text: &str) -> Option<usize> {
    let (_, after) = text.strip_prefix('/')?.split_once('/')?;
    let after = after.trim_start_matches(['i', 'm', 's', 'x']);
    (after.is_empty() || after.starts_with([',', '}', ']', ' ', '\n']))
        .then(|| text.len() - after.len())
}

pub(super) fn pattern(word: &str) -> Option<String> {
    let (pattern, options) = word.get(1..pattern_length(word)?)?.split_once('/')?;
    let options =
        if options.is_empty() { String::new() } else { format!(r#","$options":"{options}""#) };
    Some(format!(r#"{{"$regex":{}{options}}}"#, quoted(pattern)))
}
