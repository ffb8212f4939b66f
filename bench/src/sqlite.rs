//! The peer uses expression indexes on the JSON column, and a table of its own for tags.

use filterc_sql::{Condition, Param, SideTable, Sqlite};
use rusqlite::{Connection, params_from_iter};
use serde_json::json;

use crate::Result;
use crate::data::{APRIL, Collection, MARCH, NOW, Query, long_list};
use crate::measure::{compare, peer_and_ours};

fn hand_written(query: Query, has_tag_table: bool) -> String {
    let field = |name| format!("json_extract(metadata, '$.{name}')");
    match query {
        Query::Equality => format!("{} = 'team-7'", field("team")),
        Query::In => format!("{} IN ('team-7', 'team-21', 'team-35')", field("team")),
        Query::InTags if has_tag_table => "id IN (SELECT doc FROM tags WHERE tag IN ('tag-7', 'tag-21'))".into(),
        Query::InTags => "EXISTS (SELECT 1 FROM json_each(metadata, '$.tags') WHERE value IN ('tag-7', 'tag-21'))".into(),
        Query::NumberRange => format!("{} > 980000", field("amount")),
        Query::DateRange => format!("{0} >= '{MARCH}' AND {0} < '{APRIL}'", field("date")),
        Query::LongList => format!("{} IN (SELECT value FROM json_each('{}'))", field("source"), json!(long_list())),
        Query::Freshness => {
            format!("{} IS NOT 'draft' AND ({1} IS NULL OR {1} > '{NOW}')", field("okf_status"), field("okf_stale_after"))
        }
    }
}

pub fn run(collection: &Collection) -> Result<()> {
    let connection = Connection::open_in_memory()?;
    let (plain, side) = (Sqlite::new("metadata"), SideTable::new("side"));
    connection.execute_batch(
        "CREATE TABLE docs (id INTEGER PRIMARY KEY, one INTEGER, metadata TEXT);
         CREATE TABLE tags (tag TEXT, doc INTEGER, PRIMARY KEY (tag, doc)) WITHOUT ROWID; BEGIN",
    )?;
    side.create(&connection)?;
    for (id, document) in (0..).zip(&collection.documents) {
        connection
            .prepare_cached("INSERT INTO docs VALUES (?1, 1, ?2)")?
            .execute((id, document.to_string()))?;
        side.put(&connection, id, document)?;
    }
    connection.execute_batch("INSERT INTO tags SELECT DISTINCT value, docs.id FROM docs, json_each(metadata, '$.tags'); COMMIT")?;
    for query in Query::ALL {
        connection.execute_batch(&plain.indexes("docs", &query.filter()?).join(";"))?;
    }
    connection.execute_batch("ANALYZE")?;

    // Reading a column makes every contender fetch its rows, as a search does.
    let count = |(sql, params): &(String, Vec<Param>)| -> Result<u64> {
        let sql = format!("SELECT sum(one) FROM docs WHERE {sql}");
        Ok(connection.query_row(&sql, params_from_iter(params), |row| row.get::<_, u32>(0))?.into())
    };
    let typed = plain.clone().schema(collection.schema.clone());
    for has_side_table in [false, true] {
        for query in Query::ALL {
            let filter = query.filter()?;
            let (target, ours) = if has_side_table {
                ("sqlite-indexed", vec![side.compile(&filter)])
            } else {
                ("sqlite", vec![plain.compile(&filter), typed.compile(&filter)])
            };
            let mut all = vec![(hand_written(query, has_side_table), Vec::new())];
            all.extend(ours.into_iter().map(Condition::into_parts));
            compare(target, query.name(), peer_and_ours(all.len()), |at| count(&all[at]))?;
        }
    }
    Ok(())
}
