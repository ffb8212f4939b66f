//! PostgreSQL beyond the cases: the collation, the plans, and conditions inside larger queries.

use filterc::Filter;
use filterc::columns::Columns;
use filterc_sql::{Dialect, Fragment, Postgres, Table};
use postgres::{Client, NoTls};
use sqlx::Connection;

fn url() -> String {
    std::env::var("FILTERC_POSTGRES_URL").expect("run scripts/test, or set FILTERC_POSTGRES_URL")
}

pub fn connect() -> Client {
    Client::connect(&url(), NoTls).unwrap()
}

#[test]
fn the_test_server_does_not_order_by_bytes() {
    assert!(
        connect().query_one("SELECT 'a' < 'B'", &[]).unwrap().get::<_, bool>(0),
        "use a database whose collation is not C"
    );
}

#[test]
fn the_planner_chooses_the_suggested_indexes() {
    let mut client = connect();
    let fill = "CREATE TEMPORARY TABLE docs AS SELECT jsonb_build_object(
            'team', 'team-' || n % 1000, 'tags', jsonb_build_array('t' || n % 997, 'u' || n % 11), 'n', n,
            'date', to_char(date '2000-01-01' + n / 4, 'YYYY-MM-DD'), 'it''s', n, 'rare' || n % 1000, repeat('x', 200)) AS metadata
        FROM generate_series(1, 20000) n";
    client.batch_execute(fill).unwrap();
    let compiler = Postgres::new("metadata").table("d");
    let long_list = format!("n in {:?}", (1..=120).collect::<Vec<_>>());
    for (text, matches) in [
        (r#"team = "team-7""#, 20),
        (r#"team in ["team-7", "team-8"]"#, 40),
        (r#"tags contains ["t7", "u7"]"#, 2),
        (r#"date >= "2001-03-01" and date < "2001-04-01""#, 124),
        ("n > 19900", 100),
        ("`it's` <= 50", 50),
        ("rare5 exists", 20),
        (&long_list, 120),
    ] {
        let filter = Filter::parse(text).unwrap();
        client
            .batch_execute(&format!(
                "{}; ANALYZE docs",
                compiler.indexes("docs", &filter).join(";")
            ))
            .unwrap();
        let condition = compiler.compile(&filter);
        let params: Vec<_> = condition.params().iter().map(|param| param as _).collect();
        let query = format!("SELECT 1 FROM docs d WHERE {}", condition.sql());
        let plan: Vec<String> = client
            .query(&format!("EXPLAIN {query}"), &params)
            .unwrap()
            .iter()
            .map(|row| row.get(0))
            .collect();
        assert!(
            plan.concat().contains("Index Scan") && !plan.concat().contains("Seq Scan"),
            "{text}: {plan:#?}"
        );
        assert_eq!(client.query(&query, &params).unwrap().len(), matches, "{text}");
    }
}

#[test]
fn a_condition_drops_into_a_prepared_query_whatever_the_settings() {
    let mut client = connect();
    let table = r#"CREATE TEMPORARY TABLE docs (id int, "order" jsonb);
        INSERT INTO docs VALUES (1, '{"a\\''": [5]}'), (2, '{"a\\''": 5}'), (3, '{"a\\''": "n/a"}'), (4, NULL), (5, 'null')"#;
    client.batch_execute(table).unwrap();
    client
        .batch_execute(
            "SET standard_conforming_strings = off; SET plan_cache_mode = force_generic_plan",
        )
        .unwrap();
    for (text, expected) in
        [(r"`a\'` > 1", vec![2]), (r"not `a\'` > 1", vec![3, 4, 5]), (r"`a\'` != 5", vec![3, 4, 5])]
    {
        let condition =
            Postgres::new("order").first_parameter(2).compile(&Filter::parse(text).unwrap());
        let params: Vec<_> = [&1_i32 as _]
            .into_iter()
            .chain(condition.params().iter().map(|param| param as _))
            .collect();
        let rows = client
            .query(
                &format!("SELECT id FROM docs WHERE id > $1 AND {} ORDER BY id", condition.sql()),
                &params,
            )
            .unwrap();
        assert_eq!(rows.iter().map(|row| row.get(0)).collect::<Vec<i32>>(), expected, "{text}");
    }
}

#[test]
fn sqlx_runs_a_condition_whole_and_in_fragments() {
    let file = r#"{"version": 1, "rest": {"column": "m", "type": "json"},
        "fields": {"n": {"column": "a :b%?$1", "type": "int64"}}}"#;
    let filter = Filter::parse(r#"`a :b%?$1` = "50%?$1" and n > 1.5"#).unwrap();
    let table = Table::new(Dialect::Postgres, Columns::from_json(file).unwrap());
    let condition = table.compile(&filter).unwrap();
    let select = r#"SELECT "a :b%?$1" FROM (VALUES (1, '{"a :b%?$1": "50%?$1"}'::json),
        (2, '{"a :b%?$1": ["50%?$1"]}'), (3, '{}')) AS t ("a :b%?$1", m) WHERE "#;

    let mut whole = sqlx::query_scalar(sqlx::AssertSqlSafe(format!("{select}{}", condition.sql())));
    for param in condition.params() {
        whole = whole.bind(param.to_string());
    }
    let mut built = sqlx::QueryBuilder::new(select);
    for fragment in condition.fragments() {
        match fragment {
            Fragment::Sql(sql) => built.push(sql),
            Fragment::Param(param) => built.push_bind(param.to_string()),
        };
    }
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap();
    let found: [Vec<i32>; 2] = runtime.block_on(async {
        let mut connection = sqlx::PgConnection::connect(&url()).await.unwrap();
        let whole = whole.fetch_all(&mut connection).await.unwrap();
        [whole, built.build_query_scalar().fetch_all(&mut connection).await.unwrap()]
    });
    assert_eq!(found, [[2], [2]]);
}
