//! PostgreSQL beyond the cases: the collation, the plans, and conditions inside larger queries.

use filterc::Filter;
use filterc_sql::Postgres;
use postgres::{Client, NoTls};

pub fn connect() -> Client {
    let url = std::env::var("FILTERC_POSTGRES_URL")
        .expect("run scripts/test, or set FILTERC_POSTGRES_URL");
    Client::connect(&url, NoTls).unwrap()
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
