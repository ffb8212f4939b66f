//! The peer is a second collection with the plain payload and Qdrant's usual indexes.

use filterc_conformance::engines::Shard;
use filterc_qdrant::Derived;
use serde_json::{Value, json};

use crate::Result;
use crate::data::{APRIL, Collection, MARCH, NOW, Query, long_list};
use crate::measure::{compare, peer_and_ours};

fn hand_written(query: Query) -> Value {
    let must = |condition| json!({"must": [condition]});
    match query {
        Query::Equality => must(json!({"key": "team", "match": {"value": "team-7"}})),
        Query::In => {
            must(json!({"key": "team", "match": {"any": ["team-7", "team-21", "team-35"]}}))
        }
        Query::InTags => must(json!({"key": "tags", "match": {"any": ["tag-7", "tag-21"]}})),
        Query::NumberRange => must(json!({"key": "amount", "range": {"gt": 980_000}})),
        Query::DateRange => must(json!({"key": "date", "range": {"gte": MARCH, "lt": APRIL}})),
        Query::LongList => must(json!({"key": "source", "match": {"any": long_list()}})),
        Query::Freshness => json!({
            "must_not": [{"key": "okf_status", "match": {"value": "draft"}}],
            "should": [{"is_empty": {"key": "okf_stale_after"}}, {"key": "okf_stale_after", "range": {"gt": NOW}}],
        }),
    }
}

pub fn run(collection: &Collection) -> Result<()> {
    let layout = Derived::new();
    let plain: Vec<Value> =
        collection.documents.iter().map(|document| document.as_value().clone()).collect();
    let encoded: Vec<Value> = collection
        .documents
        .iter()
        .map(|document| layout.payload(document))
        .collect::<std::result::Result<_, _>>()?;
    let [plain_bytes, encoded_bytes] = [&plain, &encoded].map(|payloads| {
        payloads.iter().map(|payload| payload.to_string().len()).sum::<usize>()
            / payloads.len().max(1)
    });

    let (mut native, mut derived) = (Shard::new()?, Shard::new()?);
    native.load(plain.into_iter())?;
    derived.load(encoded.into_iter())?;
    let native_indexes = [
        ("team", "keyword"),
        ("tags", "keyword"),
        ("source", "keyword"),
        ("okf_status", "keyword"),
        ("amount", "integer"),
        ("date", "datetime"),
        ("okf_stale_after", "datetime"),
    ];
    for (field, kind) in native_indexes {
        native.create_index(json!({"field_name": field, "field_schema": kind}))?;
    }
    for index in layout.indexes(["amount", "date", "okf_stale_after"]) {
        derived.create_index(json!(index))?;
    }

    let typed = layout.clone().schema(collection.schema.clone());
    for query in Query::ALL {
        let filter = query.filter()?;
        let all = [
            (&native, hand_written(query).to_string()),
            (&derived, layout.compile(&filter)?.to_string()),
            (&derived, typed.compile(&filter)?.to_string()),
        ];
        compare("qdrant", query.name(), peer_and_ours(all.len()), |at| {
            Ok(all[at].0.count(&all[at].1)? as u64)
        })?;
    }
    let ratio = encoded_bytes as f64 / plain_bytes as f64;
    println!("\nOur payload is {ratio:.2} times the plain one of {plain_bytes} bytes.");
    Ok(())
}
