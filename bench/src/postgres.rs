//! The peer uses the same indexes, in the forms that people write.

use filterc::Canonical;
use filterc_sql::Postgres;
use postgres::types::{ToSql, Type};
use postgres::{Client, NoTls};

use crate::Result;
use crate::data::{APRIL, Collection, MARCH, NOW, Query, long_list};
use crate::measure::{compare, peer_and_ours};

fn hand_written(query: Query) -> String {
    let text = |name| format!("(metadata ->> '{name}') COLLATE \"C\"");
    let contains = |patterns: &[&str]| {
        patterns.iter().map(|json| format!("metadata @> '{json}'")).collect::<Vec<_>>().join(" OR ")
    };
    match query {
        Query::Equality => contains(&[r#"{"team": "team-7"}"#]),
        Query::In => {
            contains(&[r#"{"team": "team-7"}"#, r#"{"team": "team-21"}"#, r#"{"team": "team-35"}"#])
        }
        Query::InTags => contains(&[r#"{"tags": ["tag-7"]}"#, r#"{"tags": ["tag-21"]}"#]),
        Query::NumberRange => "metadata -> 'amount' > '980000'".into(),
        Query::DateRange => format!("{0} >= '{MARCH}' AND {0} < '{APRIL}'", text("date")),
        Query::LongList => {
            format!(r#"metadata -> 'source' IN ('"{}"')"#, long_list().join(r#""','""#))
        }
        Query::Freshness => format!(
            "metadata ->> 'okf_status' IS DISTINCT FROM 'draft' AND (NOT metadata ? 'okf_stale_after' OR {} > '{NOW}')",
            text("okf_stale_after")
        ),
    }
}

pub fn run(collection: &Collection) -> Result<()> {
    let url = std::env::var("FILTERC_POSTGRES_URL")
        .map_err(|_| "run this through scripts/with-postgres")?;
    let mut client = Client::connect(&url, NoTls)?;
    client.batch_execute("SET temp_buffers = '2GB'; SET work_mem = '64MB'; CREATE TEMPORARY TABLE docs (one int, metadata jsonb)")?;
    for batch in collection.documents.chunks(10_000) {
        let lines: Vec<_> = batch.iter().map(Canonical::to_string).collect();
        client.execute("INSERT INTO docs SELECT 1, unnest($1::text[])::jsonb", &[&lines])?;
    }
    let plain = Postgres::new("metadata");
    for query in Query::ALL {
        client.batch_execute(&plain.indexes("docs", &query.filter()?).join(";"))?;
    }
    client.batch_execute("VACUUM ANALYZE docs")?;

    let typed = plain.clone().schema(collection.schema.clone());
    for query in Query::ALL {
        let filter = query.filter()?;
        let all = [
            (hand_written(query), Vec::new()),
            plain.compile(&filter).into_parts(),
            typed.compile(&filter).into_parts(),
        ];
        compare("postgres", query.name(), peer_and_ours(all.len()), |at| {
            let (sql, params) = &all[at];
            let params: Vec<_> =
                params.iter().map(|param| (param as &(dyn ToSql + Sync), Type::TEXT)).collect();
            let rows =
                client.query_typed(&format!("SELECT sum(one) FROM docs WHERE {sql}"), &params)?;
            Ok(u64::try_from(rows[0].try_get::<_, i64>(0)?)?)
        })?;
    }
    Ok(())
}
