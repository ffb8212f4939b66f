//! datalogic-rs at its best: compiled logic, and all documents parsed into one arena.

use datalogic_rs::bumpalo::Bump;
use datalogic_rs::{DataValue, Engine};
use serde_json::json;

use super::contender::{Contender, bitset};
use crate::Result;
use crate::data::{APRIL, MARCH, NOW, Query, long_list};

pub fn documents<'a>(texts: &'a [String], arena: &'a Bump) -> Result<Vec<DataValue<'a>>> {
    texts.iter().map(|text| Ok(DataValue::from_str(text, arena)?)).collect()
}

pub fn contender<'a>(query: Query, documents: &'a [DataValue<'a>]) -> Result<Contender<'a>> {
    let field = |name: &str| json!({"var": name});
    let rule = match query {
        Query::Equality => json!({"===": [field("team"), "team-7"]}),
        Query::InTags => {
            json!({"or": [{"in": ["tag-7", field("tags")]}, {"in": ["tag-21", field("tags")]}]})
        }
        Query::DateRange => {
            json!({"and": [{">=": [field("date"), MARCH]}, {"<": [field("date"), APRIL]}]})
        }
        Query::Freshness => json!({"and": [
            {"!==": [field("okf_status"), "draft"]},
            {"or": [{"!": field("okf_stale_after")}, {">": [field("okf_stale_after"), NOW]}]},
        ]}),
        _ => json!({"in": [field("source"), long_list()]}),
    };
    let (engine, mut scratch) = (Engine::new(), Bump::new());
    let logic = engine.compile(rule.to_string().as_str())?;
    Ok(Box::new(move || {
        bitset(documents, |document| {
            scratch.reset();
            engine
                .evaluate(&logic, document, &scratch)
                .is_ok_and(|result| result.as_bool() == Some(true))
        })
    }))
}
