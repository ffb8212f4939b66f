//! SQLite beyond the cases: conditions inside larger queries, indexes, and updates.

use filterc::{Canonical, Filter};
use filterc_sql::{Condition, Param, SideTable, Sqlite};
use rusqlite::{Connection, params_from_iter};
use serde_json::{Value, json};

fn parse(text: &str) -> Filter {
    Filter::parse(text).unwrap()
}

fn ids(connection: &Connection, select: &str, condition: &Condition<Param>) -> Vec<i64> {
    let mut statement =
        connection.prepare(&format!("{select} WHERE {} ORDER BY 1", condition.sql())).unwrap();
    statement
        .query_map(params_from_iter(condition.params()), |row| row.get(0))
        .unwrap()
        .map(Result::unwrap)
        .collect()
}

#[test]
fn any_column_or_alias_name_works_and_null_is_an_empty_document() {
    for column in ["value", "JSON", "order", "a \"b\""] {
        let connection = Connection::open_in_memory().unwrap();
        let quoted = column.replace('"', "\"\"");
        let rows =
            r#"(1, '{"t": ["x"]}'), (2, jsonb('{"t": "x"}')), (3, '{"t": ["X"]}'), (4, NULL)"#;
        connection.execute_batch(&format!(r#"CREATE TABLE docs (n, "{quoted}" COLLATE NOCASE); INSERT INTO docs VALUES {rows}"#)).unwrap();
        for (compiler, select) in [
            (Sqlite::new(column), "SELECT n FROM docs"),
            (Sqlite::new(column).table("FV"), "SELECT n FROM docs FV"),
        ] {
            assert_eq!(
                ids(&connection, select, &compiler.compile(&parse(r#"t = "x""#))),
                [1, 2],
                "{column}"
            );
            assert_eq!(
                ids(&connection, select, &compiler.compile(&parse(r#"t != "x""#))),
                [3, 4],
                "{column}"
            );
        }
    }
}

#[test]
fn the_suggested_indexes_serve_equality_lists_and_ranges() {
    let connection = Connection::open_in_memory().unwrap();
    let (compiler, side) = (Sqlite::new("metadata"), SideTable::new("side"));
    connection.execute_batch("CREATE TABLE docs (id INTEGER PRIMARY KEY, metadata TEXT)").unwrap();
    side.create(&connection).unwrap();
    for text in [
        r#"a = "x""#,
        "b in [2, 3]",
        "c contains [2, 3]",
        r#"`d d` >= "2024" and `d d` < "2025""#,
        "e > 5",
    ] {
        let filter = parse(text);
        connection.execute_batch(&compiler.indexes("docs", &filter).join(";")).unwrap();
        for condition in [compiler.compile(&filter), side.compile(&filter)] {
            let mut explain = connection
                .prepare(&format!(
                    "EXPLAIN QUERY PLAN SELECT * FROM docs WHERE {}",
                    condition.sql()
                ))
                .unwrap();
            let plan: Vec<String> = explain
                .query_map(params_from_iter(condition.params()), |row| row.get(3))
                .unwrap()
                .map(Result::unwrap)
                .collect();
            assert!(
                !plan
                    .iter()
                    .any(|step| step.starts_with("SCAN docs") || step.starts_with("SCAN side")),
                "{text}: {plan:?}"
            );
        }
    }
}

#[test]
fn no_index_is_advised_that_cannot_narrow_the_search() {
    let advised = |text| {
        let filter = parse(text);
        let on_sqlite = Sqlite::new("m").indexes("t", &filter).len();
        [on_sqlite, filterc_sql::Postgres::new("m").indexes("t", &filter).len()]
    };
    assert_eq!(advised("not a > 5 and b != 1"), [0, 0]);
    assert_eq!(advised("a > 5 or b != 1"), [0, 0]);
    assert_eq!(advised("a > 5 and b != 1"), [1, 1]);
    assert_eq!(advised("a > 5 or (b > 1 and not c > 1)"), [2, 2]);
    assert_eq!(advised("a > 5 or b exists"), [0, 2]);
}

#[test]
fn the_side_table_follows_replacing_and_deleting() {
    for key in ["id", "doc"] {
        let connection = Connection::open_in_memory().unwrap();
        connection
            .execute_batch(&format!(
                "CREATE TABLE docs ({key} INTEGER PRIMARY KEY); INSERT INTO docs VALUES (1), (2)"
            ))
            .unwrap();
        let side = SideTable::new("side").id_column(key).few_candidates();
        side.create(&connection).unwrap();
        let put =
            |id, metadata: Value| side.put(&connection, id, &Canonical::new(metadata).unwrap());
        let found = |text| ids(&connection, "SELECT * FROM docs", &side.compile(&parse(text)));

        put(1, json!({"a": 1, "b": 1})).unwrap();
        put(2, json!({"a": 1})).unwrap();
        put(1, json!({"a": [2, 3]})).unwrap();
        assert_eq!([found("a = 1"), found("a = 3"), found("b exists")], [vec![2], vec![1], vec![]]);
        side.delete(&connection, 2).unwrap();
        assert_eq!(found("a exists"), [1]);

        // A write that fails halfway leaves the old entry whole.
        let trigger = "CREATE TRIGGER fail BEFORE INSERT ON side WHEN new.field = 'z' BEGIN SELECT raise(ABORT, 'full'); END";
        connection.execute_batch(trigger).unwrap();
        assert!(put(1, json!({"a": 9, "z": 1})).unwrap_err().to_string().contains("full"));
        assert_eq!([found("a = 3"), found("a = 9")], [vec![1], vec![]]);
        assert!(connection.is_autocommit());
    }
}

#[test]
fn a_side_table_of_another_version_is_refused() {
    let connection = Connection::open_in_memory().unwrap();
    connection.execute_batch("CREATE TABLE side (field, kind, value_v2, doc)").unwrap();
    assert!(
        SideTable::new("side").create(&connection).unwrap_err().to_string().contains("value_v1")
    );
}
