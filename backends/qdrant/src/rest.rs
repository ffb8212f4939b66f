//! The JSON of Qdrant's REST API.

use std::collections::BTreeMap;
use std::fmt;

use filterc::plan::Comparison;
use filterc::schema::TimestampFormat;
use serde::ser::{Serialize, SerializeMap, Serializer};
use serde_json::json;

use crate::clause::{Clause, Group, Predicate, QdrantFilter};

/// A payload index to create. It serialises to the body of `PUT /collections/{name}/index`.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub struct PayloadIndex {
    /// The payload key.
    pub field_name: String,
    /// The kind of index.
    pub index_type: IndexType,
}

/// The kinds of payload index that compiled filters use.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum IndexType {
    /// `keyword`.
    Keyword,
    /// `integer`. Only ranges are asked of it, so its look-up table can be switched off.
    Integer,
    /// `float`.
    Float,
    /// `bool`.
    Bool,
    /// `datetime`.
    Datetime,
}

impl Serialize for PayloadIndex {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let schema = match self.index_type {
            IndexType::Keyword => json!("keyword"),
            // In sorted order, so that the output does not depend on how maps are ordered.
            IndexType::Integer => json!({"lookup": false, "range": true, "type": "integer"}),
            IndexType::Float => json!("float"),
            IndexType::Bool => json!("bool"),
            IndexType::Datetime => json!("datetime"),
        };
        json!({"field_name": self.field_name, "field_schema": schema}).serialize(serializer)
    }
}

impl Serialize for QdrantFilter {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.0.serialize(serializer)
    }
}

/// The REST JSON, on one line.
impl fmt::Display for QdrantFilter {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&serde_json::to_string(self).map_err(|_| fmt::Error)?)
    }
}

impl Serialize for Group {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let lists = [("must", &self.must), ("should", &self.should), ("must_not", &self.must_not)];
        serializer.collect_map(lists.into_iter().filter(|(_, clauses)| !clauses.is_empty()))
    }
}

impl Serialize for Clause {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let (key, predicate) = match self {
            Self::Group(group) => return group.serialize(serializer),
            Self::IsEmpty(key) => {
                return json!({"is_empty": {"key": &**key}}).serialize(serializer);
            }
            Self::IsNull(key) => return json!({"is_null": {"key": &**key}}).serialize(serializer),
            Self::Field(key, predicate) => (&**key, predicate),
        };
        let mut map = serializer.serialize_map(Some(2))?;
        map.serialize_entry("key", key)?;
        match predicate {
            Predicate::Keywords(keywords) => match keywords.as_slice() {
                [only] => map.serialize_entry("match", &json!({"value": only})),
                _ => map.serialize_entry("match", &json!({"any": keywords})),
            },
            Predicate::Several => map.serialize_entry("values_count", &json!({"gt": 1})),
            Predicate::Bool(value) => map.serialize_entry("match", &json!({"value": value})),
            Predicate::Range(bounds) => {
                map.serialize_entry("range", &range(bounds, |number| *number))
            }
            Predicate::Instants(bounds) => map.serialize_entry("range", &range(bounds, rfc3339)),
        }?;
        map.end()
    }
}

fn range<T, B>(bounds: &[(Comparison, T)], spell: fn(&T) -> B) -> BTreeMap<&'static str, B> {
    let name = |comparison: &Comparison| comparison.operator().trim_start_matches('$');
    bounds.iter().map(|(comparison, bound)| (name(comparison), spell(bound))).collect()
}

fn rfc3339(micros: &i64) -> String {
    TimestampFormat::RFC_3339_MICROS.format(*micros).replace(".000000", "")
}
