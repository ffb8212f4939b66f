//! The case file format, which `case.schema.json` describes.

use std::collections::BTreeMap;
use std::fmt;
use std::sync::Arc;

use serde::Deserialize;
use serde_json::value::RawValue;
use serde_json::{Value, json};

use super::case::{Case, Expected, Level};
use crate::json_text;

const VERSION: u32 = 1;
/// Bytes that one text may expand to: far past the largest filter, far short of the memory.
const MAX_EXPANSION: usize = 64 << 20;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct File {
    #[serde(rename = "$schema")]
    _schema: Option<String>,
    version: u32,
    #[serde(default)]
    repeats: BTreeMap<String, Repeat>,
    groups: Vec<Group>,
}

/// Stands for a long text, so that files stay readable.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Repeat {
    /// A `#` in it counts from 0.
    text: String,
    times: usize,
    #[serde(default)]
    separator: String,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Group {
    documents: Box<RawValue>,
    cases: Vec<Entry>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Entry {
    id: String,
    purpose: String,
    rule: String,
    level: Level,
    filter: Option<Box<RawValue>>,
    filter_text: Option<String>,
    matches: Option<Vec<usize>>,
    error: Option<String>,
}

/// Why a case file or a known-failures file cannot be read.
#[derive(Clone, Debug)]
pub struct SuiteError(pub(crate) String);

impl fmt::Display for SuiteError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for SuiteError {}

pub(super) fn read(text: &str) -> Result<Vec<Case>, SuiteError> {
    let invalid = |error: serde_json::Error| SuiteError(error.to_string());
    let file: File = serde_json::from_str(text).map_err(invalid)?;
    if file.version != VERSION {
        let found = file.version;
        let problem = format!("case file version {found} is unknown; this release reads {VERSION}");
        return Err(SuiteError(problem));
    }
    let mut cases = Vec::new();
    for group in file.groups {
        let documents = expand(group.documents.get(), &file.repeats)?;
        let documents: Vec<Value> = serde_json::from_str(&documents).map_err(invalid)?;
        let documents: Arc<[Value]> = documents.into();
        for Entry { id, purpose, rule, level, filter, filter_text, matches, error } in group.cases {
            let needs_one = |keys: &str| SuiteError(format!("{id} needs one of {keys}"));
            let filter = match (&filter, &filter_text) {
                (Some(json), None) => expand(json.get(), &file.repeats)?,
                (None, Some(text)) => expand(text, &file.repeats)?,
                _ => return Err(needs_one(r#""filter" and "filter_text""#)),
            };
            let expected = match (matches, error) {
                (Some(indexes), None) => Expected::Matches(indexes),
                (None, Some(code)) if code == "any" => Expected::AnyError,
                (None, Some(code)) => Expected::Error(code),
                _ => return Err(needs_one(r#""matches" and "error""#)),
            };
            let documents = Arc::clone(&documents);
            cases.push(Case { id, purpose, rule, level, documents, filter, expected });
        }
    }
    Ok(cases)
}

/// Replaces each `<name>`, in the order of the names, so a repeat may use one that sorts after it.
fn expand(text: &str, repeats: &BTreeMap<String, Repeat>) -> Result<String, SuiteError> {
    repeats.iter().try_fold(text.to_owned(), |text, (name, repeat)| {
        let placeholder = format!("<{name}>");
        let uses = text.matches(&placeholder).count();
        if uses == 0 {
            return Ok(text);
        }
        let copy_bytes = repeat.text.len() + repeat.separator.len() + 1;
        if uses.saturating_mul(repeat.times).saturating_mul(copy_bytes) > MAX_EXPANSION {
            return Err(SuiteError(format!("{placeholder} expands to more than 64 MiB")));
        }
        let expansion = if repeat.text.contains('#') || !repeat.separator.is_empty() {
            let copy = |index: usize| repeat.text.replace('#', &index.to_string());
            (0..repeat.times).map(copy).collect::<Vec<_>>().join(&repeat.separator)
        } else {
            repeat.text.repeat(repeat.times)
        };
        Ok(text.replace(&placeholder, &expansion))
    })
}

impl Case {
    /// A case file that holds this case alone.
    pub fn to_file(&self) -> String {
        let expected = match &self.expected {
            Expected::Matches(indexes) => format!("\"matches\": {}", json!(indexes)),
            Expected::Error(code) => format!("\"error\": {}", json!(code)),
            Expected::AnyError => "\"error\": \"any\"".to_owned(),
        };
        let filter = match self.expected {
            Expected::Matches(_) => format!("\"filter\": {}", self.filter),
            _ => format!("\"filter_text\": {}", json!(self.filter)),
        };
        let [id, purpose, rule, level] =
            [json!(self.id), json!(self.purpose), json!(self.rule), json!(self.level)];
        let documents = json_text(&self.documents.to_vec().into());
        format!(
            "{{\"version\": {VERSION}, \"groups\": [{{\n  \"documents\": {documents},\n  \"cases\": [{{\n    \
             \"id\": {id}, \"rule\": {rule}, \"level\": {level},\n    \"purpose\": {purpose},\n    \
             {filter},\n    {expected}\n  }}]\n}}]}}"
        )
    }
}
