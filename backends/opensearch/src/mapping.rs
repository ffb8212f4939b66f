//! How an index's mapping has each field indexed.

use std::collections::BTreeSet;
use std::ops::RangeInclusive;

use filterc::plan::Refusal;
use filterc_backend::options::FromFile;
use serde_json::Value;

const REMAP: &str = "reindex it as keyword, long, double, boolean or date, or use `opensearch`";

/// The parameters that do not change which documents a query finds.
const HARMLESS: [&str; 13] = [
    "type",
    "fields",
    "copy_to",
    "doc_values",
    "store",
    "norms",
    "boost",
    "meta",
    "coerce",
    "similarity",
    "index_options",
    "eager_global_ordinals",
    "skip_list",
];

/// The formats that read a timestamp of ours as we do, or not at all.
const DATE_FORMATS: [&str; 10] = [
    "strict_date_optional_time",
    "date_optional_time",
    "strict_date_time",
    "strict_date_time_no_millis",
    "strict_date",
    "date",
    "yyyy-MM-dd",
    "yyyy-MM-dd HH:mm:ss",
    "epoch_millis",
    "epoch_second",
];

/// The mappings of one index, or of all behind an alias.
pub struct Mapping {
    indexes: Vec<Value>,
    /// The paths that also get other fields' values.
    copied_to: BTreeSet<String>,
}

/// How a field's values are indexed, and under which path.
#[derive(Clone, Debug, PartialEq)]
pub struct Indexed {
    pub path: String,
    pub mapped_type: MappedType,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum MappedType {
    /// Strings of more UTF-16 units than `longest` are left out.
    Keyword {
        longest: Option<u64>,
    },
    Integer {
        bits: u32,
    },
    Float,
    Double,
    Boolean,
    Date,
}

/// The values of an integer type.
pub fn of_width(bits: u32) -> RangeInclusive<i64> {
    i64::MIN >> (64 - bits)..=i64::MAX >> (64 - bits)
}

impl FromFile for Mapping {
    fn from_file(text: &str) -> Result<Self, String> {
        let file: Value = serde_json::from_str(text).map_err(|error| error.to_string())?;
        let by_index = file.as_object().into_iter().flat_map(|indexes| indexes.values());
        let mut indexes: Vec<_> = by_index.filter_map(|index| index.get("mappings")).collect();
        if indexes.is_empty() {
            indexes.extend(file.get("mappings").or(file.get("properties").map(|_| &file)));
        }
        if indexes.is_empty() || !indexes.iter().all(|index| index.is_object()) {
            return Err("expected the answer to GET /INDEX/_mapping".to_owned());
        }
        let mut copied_to = BTreeSet::new();
        collect_copies(&file, &mut copied_to);
        Ok(Self { indexes: indexes.into_iter().cloned().collect(), copied_to })
    }
}

impl Mapping {
    pub fn indexed(&self, path: &str) -> Result<Indexed, Refusal> {
        if self.copied_to.contains(path) {
            return Err(Refusal::new("`copy_to` adds other fields' values to it", REMAP));
        }
        let mut ways = self.indexes.iter().map(|index| indexed(entry(index, path)?, path));
        let first = ways.next().unwrap_or(Err(UNMAPPED))?;
        if ways.any(|other| other.as_ref() != Ok(&first)) {
            return Err(Refusal::new(
                "the indexes map it differently",
                "give the mapping of one index",
            ));
        }
        Ok(first)
    }

    /// Whether the field itself is indexed as `text`, which leaves no value out.
    pub fn is_text(&self, path: &str) -> bool {
        let is_text = |entry: &Value| entry["type"] == "text" && entry["index"] != false;
        self.indexes.iter().all(|index| entry(index, path).is_ok_and(is_text))
    }
}

const UNMAPPED: Refusal =
    Refusal::new("the mapping lacks it", "fetch the mapping again, or use `opensearch`");

fn collect_copies(mapping: &Value, paths: &mut BTreeSet<String>) {
    for (key, value) in mapping.as_object().into_iter().flatten() {
        if key == "copy_to" {
            let listed = value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice);
            paths.extend(listed.iter().filter_map(Value::as_str).map(str::to_owned));
        }
        collect_copies(value, paths);
    }
}

fn entry<'a>(index: &'a Value, path: &str) -> Result<&'a Value, Refusal> {
    if ["derived", "runtime"].iter().any(|scripts| index[scripts].get(path).is_some()) {
        return Err(Refusal::new("a script stands in for its stored values", "use `opensearch`"));
    }
    path.split('.').try_fold(index, |parent, name| {
        if parent["enabled"] == false || parent.get("type").is_some_and(|kind| kind != "object") {
            return Err(Refusal::new("it lies in no plain, indexed object", "use `opensearch`"));
        }
        parent["properties"].get(name).ok_or(UNMAPPED)
    })
}

/// A `text` field is tested through a keyword beneath it.
fn indexed(entry: &Value, path: &str) -> Result<Indexed, Refusal> {
    if entry["type"] != "text" {
        return Ok(Indexed { path: path.to_owned(), mapped_type: mapped_type(entry)? });
    }
    let beneath = entry["fields"].as_object().into_iter().flatten();
    let mut keywords = beneath.filter(|(_, entry)| entry["type"] == "keyword");
    let found = keywords.find_map(|(name, entry)| {
        Some(Indexed { path: format!("{path}.{name}"), mapped_type: mapped_type(entry).ok()? })
    });
    found.ok_or(Refusal::new("it is mapped as text, without a plain keyword", REMAP))
}

fn mapped_type(entry: &Value) -> Result<MappedType, Refusal> {
    let is_harmless = |(name, value): (&String, &Value)| match name.as_str() {
        "index" => value == true,
        "ignore_malformed" => value == false,
        "ignore_above" => value.is_u64(),
        "format" => (value.as_str())
            .is_some_and(|formats| formats.split("||").all(|each| DATE_FORMATS.contains(&each))),
        other => HARMLESS.contains(&other),
    };
    if !entry.as_object().into_iter().flatten().all(is_harmless) {
        return Err(Refusal::new(
            "its mapping changes or drops values, as a normalizer does",
            REMAP,
        ));
    }
    Ok(match entry["type"].as_str().unwrap_or_default() {
        "keyword" => MappedType::Keyword { longest: entry["ignore_above"].as_u64() },
        "byte" => MappedType::Integer { bits: 8 },
        "short" => MappedType::Integer { bits: 16 },
        "integer" => MappedType::Integer { bits: 32 },
        "long" => MappedType::Integer { bits: 64 },
        "float" => MappedType::Float,
        "double" => MappedType::Double,
        "boolean" => MappedType::Boolean,
        "date" => MappedType::Date,
        _ => return Err(Refusal::new("its mapped type cannot be tested exactly", REMAP)),
    })
}
