//! A compiled filter keeps its meaning beside another, however an engine or a framework joins them.

use filterc::schema::{Inference, Schema};
use filterc::{Canonical, Filter};
use filterc_conformance::generate::Scenario;
use filterc_conformance::reference;
use filterc_qdrant::{Derived, Native};
use serde_json::{Value, json};

/// Documents, two filters, and what passes both and what passes either.
struct Pair {
    documents: Vec<Canonical>,
    filters: [Filter; 2],
    both: Vec<usize>,
    either: Vec<usize>,
}

fn pairs() -> impl Iterator<Item = Pair> {
    Scenario::stream(5).take(150).map(|Scenario { documents, filters }| Pair {
        filters: [0, 1].map(|at| Filter::from_value(&filters[at]).unwrap()),
        both: reference::select(&json!({"$and": filters[..2]}), &documents),
        either: reference::select(&json!({"$or": filters[..2]}), &documents),
        documents: documents.into_iter().map(|fields| Canonical::new(fields).unwrap()).collect(),
    })
}

fn inferred(documents: &[Canonical]) -> Schema {
    let mut inference = Inference::default();
    documents.iter().for_each(|document| inference.add(document));
    inference.schema()
}

#[test]
fn a_qdrant_filter_has_only_must_at_its_top() {
    let mut native_answers = 0;
    for Pair { documents, filters: [filter, _], .. } in pairs() {
        let mut compiled = vec![Derived::new().max_bound_bytes(256).compile(&filter).unwrap()];
        match Native::new(inferred(&documents)).compile(&filter) {
            Ok(native) => compiled.push(native),
            Err(refusal) => assert_eq!(refusal.code(), filterc::Code::NotExpressible),
        }
        native_answers += compiled.len() - 1;
        for compiled in compiled {
            let Value::Object(lists) = json!(compiled) else { panic!("{compiled}") };
            assert!(lists.keys().all(|list| list == "must"), "{filter}: {compiled}");
        }
    }
    assert!(native_answers > 30, "{native_answers}");
}

#[test]
fn qdrant_keeps_the_filters_of_a_query_and_of_its_prefetch_apart() {
    let layout = Derived::new();
    let documents = [("anna", "2024-05-01"), ("anna", "2023-05-01"), ("bert", "2024-05-01")]
        .map(|(owner, date)| Canonical::new(json!({"owner": owner, "date": date})).unwrap());
    let request = json!({
        "payloads": documents.map(|document| layout.payload(&document).unwrap()),
        "filters": ([r#"owner = "anna" or public = true"#, r#"date >= "2024""#])
            .map(|text| layout.compile(&Filter::parse(text).unwrap()).unwrap()),
    });
    let program = "
import json, sys, qdrant_edge as edge
from qdrant_driver import Qdrant, group
request, qdrant = json.loads(sys.argv[1]), Qdrant('qdrant')
qdrant.store({'rows': [{'document': {}, 'derived': payload} for payload in request['payloads']]})
outer, inner = map(group, request['filters'])
prefetch = edge.Prefetch(9, edge.Query.Nearest([1.0]), filter=inner)
query = edge.QueryRequest(9, query=edge.Fusion.Rrf(60), prefetches=[prefetch], filter=outer)
print([point.id for point in qdrant.shard.query(query)])
qdrant.close()";
    let output =
        std::process::Command::new(crate::repository::path("target/tools/drivers/bin/python"))
            .args(["-c", program, &request.to_string()])
            .current_dir(crate::repository::path("conformance/drivers"))
            .output()
            .expect("scripts/test-tools installs Qdrant's engine");
    assert_eq!(String::from_utf8_lossy(&output.stdout), "[0]\n", "{output:?}");
}

#[cfg(feature = "sqlite")]
#[test]
fn sqlite_conditions_need_no_brackets() {
    use filterc_sql::{SideTable, Sqlite};
    for Pair { documents, filters: [a, b], both, either } in pairs() {
        let (connection, side) =
            (rusqlite::Connection::open_in_memory().unwrap(), SideTable::new("s"));
        connection.execute_batch("CREATE TABLE t (id INTEGER PRIMARY KEY, m TEXT)").unwrap();
        side.create(&connection).unwrap();
        for (id, document) in (0..).zip(&documents) {
            connection
                .execute("INSERT INTO t VALUES (?1, ?2)", (id, document.to_string()))
                .unwrap();
            side.put(&connection, id, document).unwrap();
        }
        let a = Sqlite::new("m").compile(&a);
        let b = side.first_parameter(a.params().len() + 1).compile(&b);
        for (operator, expected) in [("AND", both), ("OR", either)] {
            let sql =
                format!("SELECT id FROM t WHERE {} {operator} {} ORDER BY id", a.sql(), b.sql());
            let params = rusqlite::params_from_iter(a.params().iter().chain(b.params()));
            let mut select = connection.prepare(&sql).unwrap();
            let ids = select.query_map(params, |row| row.get::<_, u32>(0)).unwrap();
            assert_eq!(ids.map(|id| id.unwrap() as usize).collect::<Vec<_>>(), expected, "{sql}");
        }
    }
}

#[cfg(feature = "postgres")]
#[test]
fn postgres_conditions_need_no_brackets() {
    use filterc_sql::Postgres;
    let mut client = crate::postgres::connect();
    for Pair { documents, filters: [a, b], both, either } in pairs() {
        let texts: Vec<_> = documents.iter().map(Canonical::to_string).collect();
        let a = Postgres::new("m").first_parameter(2).compile(&a);
        let b = Postgres::new("m").first_parameter(a.params().len() + 2).compile(&b);
        let values = a.params().iter().chain(b.params()).map(|param| param as _);
        let params: Vec<_> = [&texts as _].into_iter().chain(values).collect();
        for (operator, expected) in [("AND", both), ("OR", either)] {
            let rows = "unnest($1::text[]::jsonb[]) WITH ORDINALITY AS t (m, n)";
            let sql = format!("SELECT n - 1 FROM {rows} WHERE {} {operator} {}", a.sql(), b.sql());
            let ids =
                client.query(&sql, &params).unwrap().into_iter().map(|row| row.get::<_, i64>(0));
            assert_eq!(ids.map(|id| id as usize).collect::<Vec<_>>(), expected, "{sql}");
        }
    }
}

#[cfg(feature = "tantivy")]
#[test]
fn tantivy_queries_join_as_clauses() {
    use tantivy::query::BooleanQuery;
    for Pair { documents, filters, both, either } in pairs().take(40) {
        let mut schema = tantivy::schema::Schema::builder();
        let field = filterc_tantivy::FilterField::add_to(&mut schema);
        let index = tantivy::Index::create_in_ram(schema.build());
        let mut writer = index.writer_with_num_threads(1, 15_000_000).unwrap();
        for metadata in &documents {
            let mut document = tantivy::TantivyDocument::new();
            field.write(&mut document, metadata);
            writer.add_document(document).unwrap();
        }
        writer.commit().unwrap();
        let (searcher, clauses) = (index.reader().unwrap().searcher(), || {
            filters.iter().map(|filter| field.compile(filter)).collect()
        });
        for (query, expected) in [
            (BooleanQuery::intersection(clauses()), both),
            (BooleanQuery::union(clauses()), either),
        ] {
            let found = searcher.search(&query, &tantivy::collector::DocSetCollector).unwrap();
            let mut ids: Vec<_> = found.iter().map(|address| address.doc_id as usize).collect();
            ids.sort_unstable();
            assert_eq!(ids, expected, "{filters:?}");
        }
    }
}
