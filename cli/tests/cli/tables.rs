//! Tables as people have them: `filterc columns` describes one, and compiled filters select the rows
//! whose documents pass.

use filterc::Filter;
use postgres::types::{ToSql, Type};
use postgres::{Client, NoTls};
use rusqlite::Connection;
use rusqlite::types::Value as Stored;
use serde_json::{Value, json};

use crate::{Scratch, filterc};

const UUID: &str = "550e8400-e29b-41d4-a716-446655440000";

/// Each is run as it is and negated.
const FILTERS: &[&str] = &[
    "year > 1.5",
    r#"year = "x""#,
    "year in [2024, 70000, 1e30]",
    "year < 1e30",
    r#"created >= "2024""#,
    r#"created < "2024-03-01T10:00:00Z""#,
    r#"created = "2024-03-01T10:00:00Z""#,
    r#"created > "2024-03-01T10:00:00Z""#,
    "created exists",
    r#"day <= "2024-02-29T00""#,
    r#"Title = "äpfel""#,
    r#"Title in ["Äpfel", "a\nb"]"#,
    r#"Title > "Z""#,
    r#"Title < "2025""#,
    r#"tags = "hr""#,
    r#"tags contains ["HR", "it"]"#,
    r#"tags > "i" and tags < "I""#,
    "pages in [7, 70000]",
    "pages = 7",
    "price = 19.99",
    "price > 19.99",
    "price <= 0.3333333333333333",
    "price in [1, 2, 3, 4, 5, 6, 7, 8, 19.99]",
    "score = 0.1",
    "score > 0.1",
    "open = true",
    "open = 1",
    r#"status = "stable""#,
    r#"status in ["draft", "unheard of"]"#,
    r#"status < "e""#,
    r#"owner = "550e8400-e29b-41d4-a716-446655440000""#,
    r#"owner = "550E8400-E29B-41D4-A716-446655440000""#,
    r#"owner > "5""#,
    r#"team = "it" or `größe` > 9"#,
];

fn documents() -> [Value; 4] {
    [
        json!({"year": 2024, "created": "2024-03-01T10:00:00Z", "day": "2024-02-29", "Title": "Äpfel",
            "tags": ["HR", "it"], "pages": [7], "price": 19.99, "score": 0.1, "open": true,
            "status": "stable", "owner": UUID, "team": "it"}),
        json!({"year": 1, "created": "2023-12-31T23:30:00Z", "day": "2024-03-01", "Title": "2024",
            "tags": ["hr", null], "pages": [], "price": 0.333_333_333_333_333_3, "score": 0.2,
            "open": false, "status": "draft", "größe": 10}),
        // Present, but with no value.
        json!({"created": null, "price": null, "score": null, "tags": [["hr"]]}),
        json!({}),
    ]
}

fn compile(target: &str, columns: &Scratch, table: &str, filter: &str) -> (String, Vec<Value>) {
    let flags = ["--target", target, "--columns", columns.path(), "--table", table];
    let query = filterc(&[&["compile", filter], &flags[..]].concat()).json();
    (query["sql"].as_str().unwrap().to_owned(), query["params"].as_array().unwrap().clone())
}

fn assert_selects_rightly(mut select: impl FnMut(&str) -> Vec<usize>) {
    for text in FILTERS.iter().flat_map(|text| [text.to_string(), format!("not ({text})")]) {
        let (matcher, documents) = (Filter::parse(&text).unwrap().matcher(), documents());
        let expected: Vec<_> = (0..4).filter(|at| matcher.matches(&documents[*at])).collect();
        assert_eq!(select(&text), expected, "{text}");
    }
}

/// A schema of its own, for as long as the value lasts.
struct Database {
    client: Client,
    schema: &'static str,
    url: String,
}

impl Database {
    fn with(schema: &'static str, statements: &str) -> Self {
        let url =
            std::env::var("FILTERC_POSTGRES_URL").unwrap_or_else(|_| panic!("run scripts/test"));
        let mut client = Client::connect(&url, NoTls).unwrap();
        let fresh = format!("DROP SCHEMA IF EXISTS {schema} CASCADE; CREATE SCHEMA {schema}");
        client
            .batch_execute(&format!("{fresh}; SET search_path = {schema}; {statements}"))
            .unwrap();
        Self { client, schema, url }
    }

    fn rows(
        &mut self,
        select: &str,
        params: &[Value],
    ) -> Result<Vec<postgres::Row>, postgres::Error> {
        let texts: Vec<_> = params.iter().map(|param| param.as_str().unwrap()).collect();
        let typed: Vec<_> =
            texts.iter().map(|text| (text as &(dyn ToSql + Sync), Type::TEXT)).collect();
        self.client.query_typed(select, &typed)
    }
}

impl Drop for Database {
    fn drop(&mut self) {
        let _ = self.client.batch_execute(&format!("DROP SCHEMA {} CASCADE", self.schema));
    }
}

#[test]
fn a_postgres_table_answers_alike_in_any_session() {
    let mut database = Database::with(
        "real_tables",
        &format!(
            r#"
        CREATE TYPE status AS ENUM ('stable', 'draft');
        CREATE COLLATION german (provider = icu, locale = 'de-u-ks-level1', deterministic = false);
        CREATE TABLE "My.Docs" (id int, year smallint, created timestamptz, day date,
            "Title" varchar(20) COLLATE german, tags varchar[] COLLATE german, pages smallint[], price numeric,
            score real, open boolean, status status, owner uuid, place point, "a.b" text, extra jsonb, metadata json);
        INSERT INTO "My.Docs" VALUES
            (0, 2024, '2024-03-01 11:00:00.999999+01', '2024-02-29', 'Äpfel', '{{HR,it}}', '{{7}}', 19.990,
                0.1, true, 'stable', '{UUID}', NULL, NULL, NULL, '{{"team": "it", "year": 2024}}'),
            (1, 1, '2024-01-01 00:30+01', '2024-03-01', '2024', '{{hr,NULL}}', '{{}}', 1.0 / 3,
                0.2, false, 'draft', NULL, NULL, NULL, NULL, '{{"gr\u00f6\u00dfe": 10}}');
        INSERT INTO "My.Docs" (id, created, price, score, tags) VALUES
            (2, 'infinity', 'NaN', 'NaN', '{{{{hr}}}}'), (3, NULL, NULL, NULL, NULL)"#
        ),
    );
    let table = r#"real_tables."My.Docs""#;
    let described = filterc(&["columns", "--url", &database.url, table]);
    for note in
        ["`place`: filters cannot test the type point", "`a.b`: no filter", "`extra`: only one"]
    {
        described.fails(0, &format!("left out {note}"));
    }
    let columns = Scratch::new(described.success());
    filterc(&["compile", "place != 1", "--target", "postgres", "--columns", columns.path()])
        .fails(1, "cannot test the type point");
    filterc(&["columns", "--url", &database.url, "nowhere"]).fails(2, "does not exist");

    for session in [
        "SET TimeZone = 'America/Adak'; SET DateStyle = 'German, DMY'",
        "ALTER TABLE \"My.Docs\" ALTER created TYPE timestamp USING created AT TIME ZONE 'UTC'",
    ] {
        database.client.batch_execute(session).unwrap();
        assert_selects_rightly(|filter| {
            let (sql, params) = compile("postgres", &columns, table, filter);
            let rows =
                database.rows(&format!("SELECT id FROM {table} WHERE {sql} ORDER BY id"), &params);
            rows.unwrap().iter().map(|row| row.get::<_, i32>(0) as usize).collect()
        });
    }
    database.client.batch_execute(r#"ALTER TABLE "My.Docs" DROP year"#).unwrap();
    let (sql, params) = compile("postgres", &columns, table, r#"year != "x""#);
    assert!(database.rows(&format!("SELECT 1 FROM {table} WHERE {sql}"), &params).is_err());
}

#[test]
fn postgres_uses_the_indexes_that_the_table_has_and_the_one_that_explain_names() {
    let mut database = Database::with("real_indexes", "
        CREATE EXTENSION IF NOT EXISTS citext;
        CREATE TYPE status AS ENUM ('stable', 'draft');
        CREATE TABLE docs AS SELECT n, ('team-' || n)::varchar AS team, ARRAY['t' || n]::varchar[] AS tags,
            ('Team-' || n)::citext AS loose, ARRAY['T' || n]::citext[] AS loose_tags, ('c' || n)::char(9) AS code,
            ARRAY['c' || n]::char(9)[] AS codes, ('n' || n)::name AS short, ARRAY[n / 2.0]::float8[] AS weights,
            ARRAY[date '2000-01-01' + n] AS days, ARRAY[(CASE n WHEN 5 THEN 'draft' ELSE 'stable' END)::status] AS states,
            ARRAY[n] AS pages, n / 100.0 AS price, n::real AS score, md5(n::text)::uuid AS owner,
            timestamptz '2024-01-01' + n * interval '1 hour' AS created, json_build_object('k', n) AS metadata,
            (CASE n WHEN 5 THEN 'draft' ELSE 'stable' END)::status AS status FROM generate_series(1, 20000) n;
        CREATE INDEX ON docs (n); CREATE INDEX ON docs (team); CREATE INDEX ON docs (price);
        CREATE INDEX ON docs (score); CREATE INDEX ON docs (owner); CREATE INDEX ON docs (created);
        CREATE INDEX ON docs (loose); CREATE INDEX ON docs (code); CREATE INDEX ON docs (short);
        CREATE INDEX ON docs USING gin (loose_tags); CREATE INDEX ON docs USING gin (codes);
        CREATE INDEX ON docs USING gin (weights); CREATE INDEX ON docs USING gin (days); CREATE INDEX ON docs USING gin (states);
        CREATE INDEX ON docs (status); CREATE INDEX ON docs USING gin (tags); CREATE INDEX ON docs USING gin (pages)");
    let table = "real_indexes.docs";
    let columns = Scratch::new(filterc(&["columns", "--url", &database.url, table]).success());
    let (advised, owner) = (r#"team >= "team-9999" or k = 7"#, format!(r#"owner = "{UUID}""#));
    let flags = ["--json", "--target", "postgres", "--columns", columns.path(), "--table", table];
    let explained = filterc(&[&["explain", advised], &flags[..]].concat()).json();
    for statement in explained["targets"][0]["setup"].as_array().unwrap() {
        database.client.batch_execute(statement.as_str().unwrap()).unwrap();
    }
    database.client.batch_execute("ANALYZE docs").unwrap();
    for filter in [
        "n < 10.5",
        r#"team in ["team-7", "team-8"]"#,
        r#"tags = "t7""#,
        "pages in [7, 8]",
        "price = 19.99",
        "score > 19990",
        r#"created < "2024-01-03""#,
        r#"status = "draft""#,
        r#"loose in ["Team-7", "team-8"]"#,
        r#"loose_tags = "T7""#,
        r#"code = "c7""#,
        r#"codes in ["c7", "c8"]"#,
        r#"short = "n7""#,
        "weights = 3.5",
        r#"days = "2000-01-08""#,
        r#"states = "draft""#,
        &owner,
        advised,
    ] {
        let (sql, params) = compile("postgres", &columns, table, filter);
        let plan =
            database.rows(&format!("EXPLAIN SELECT * FROM {table} WHERE {sql}"), &params).unwrap();
        let plan: String = plan.iter().map(|row| row.get::<_, &str>(0)).collect();
        assert!(plan.contains("Index Cond") && !plan.contains("Seq Scan"), "{filter}: {plan}");
    }
    for (filter, rows) in [
        (r#"loose in ["Team-7", "team-8"]"#, 1),
        (r#"loose_tags in ["T7", "t8"]"#, 1),
        (r#"code in ["c7", "c8 "]"#, 1),
        (r#"codes in ["c7", "c8 "]"#, 1),
        (r#"loose != "team-8""#, 20_000),
    ] {
        let (sql, params) = compile("postgres", &columns, table, filter);
        let found = database.rows(&format!("SELECT 1 FROM {table} WHERE {sql}"), &params);
        assert_eq!(found.unwrap().len(), rows, "{filter}");
    }
}

fn sqlite_rows(
    database: &Connection,
    select: &str,
    params: &[Value],
    at: usize,
) -> rusqlite::Result<Vec<Stored>> {
    let stored = |param: &Value| match (param.as_str(), param.as_i64()) {
        (Some(text), _) => Stored::Text(text.into()),
        (_, Some(integer)) => integer.into(),
        _ => param.as_f64().into(),
    };
    let params = rusqlite::params_from_iter(params.iter().map(stored));
    database.prepare(select)?.query_map(params, |row| row.get(at))?.collect()
}

#[test]
fn a_sqlite_table_answers_whatever_its_collations_and_spellings() {
    let file = Scratch::new("");
    let database = Connection::open(file.path()).unwrap();
    database.execute_batch(&format!(r#"
        CREATE TABLE docs (id INTEGER, year INT, created DATETIME, day DATE, Title TEXT COLLATE NOCASE, tags JSON,
            pages TEXT, price DECIMAL(9, 2), score REAL, open BOOLEAN, status, owner UUID, picture BLOB, mixed, meta TEXT);
        INSERT INTO docs VALUES
            (0, 2024, '2024-03-01 11:00:00.9999+01:00', '2024-02-29', 'Äpfel', '["HR", "it"]', '[7]', 19.99, 0.1, 1,
                'stable', x'{}', x'00ff', 1, '{{"team": "it"}}'),
            (1, 1, '2024-01-01T00:30+01:00', '2024-03-01', '2024', '["hr", null]', '[]', 1.0 / 3, 0.2, 0,
                'draft', NULL, NULL, 'one', '{{"gr\u00f6\u00dfe": 10}}');
        INSERT INTO docs (id) VALUES (2), (3);
        CREATE INDEX by_title ON docs (Title); CREATE INDEX by_time ON docs (created)"#, UUID.replace('-', ""))).unwrap();
    let described = filterc(&["columns", "--sqlite", file.path(), "docs"]);
    described.fails(0, "left out `picture`: filters cannot test a blob");
    described.fails(0, "left out `mixed`: it holds values of several types");
    let columns = Scratch::new(described.success());
    filterc(&["columns", "--sqlite", file.path(), "nowhere"]).fails(2, "no table `nowhere`");
    filterc(&["columns", "--sqlite", columns.path(), "docs"]).fails(2, "not a database");

    let strays = r#"UPDATE docs SET created = '31.12.2024', price = 'n/a', score = 9e999, tags = '[["hr"]]' WHERE id = 2"#;
    database.execute_batch(strays).unwrap();
    let run = |select: &str, filter: &str, at| {
        let (sql, params) = compile("sqlite", &columns, "main.docs", filter);
        sqlite_rows(&database, &format!("{select} FROM docs WHERE {sql}"), &params, at)
    };
    assert_selects_rightly(|filter| {
        let ids = run("SELECT id", filter, 0).unwrap();
        (0..4).filter(|id| ids.contains(&Stored::Integer(*id as i64))).collect()
    });
    for (filter, index) in [(r#"Title = "a""#, "by_title"), (r#"created > "2024""#, "by_time")] {
        assert!(format!("{:?}", run("EXPLAIN QUERY PLAN SELECT *", filter, 3)).contains(index));
    }
    database.execute_batch("ALTER TABLE docs DROP year; ALTER TABLE docs DROP meta").unwrap();
    for filter in ["year > 5", r#"year != "x""#, "team != 1"] {
        let query =
            filterc(&["compile", filter, "--target", "sqlite", "--columns", columns.path()]).json();
        let error = database
            .prepare(&format!("SELECT 1 FROM docs WHERE {}", query["sql"].as_str().unwrap()));
        assert!(error.unwrap_err().to_string().contains("no such column"), "{filter}");
    }
}

#[test]
fn text_in_a_sqlite_column_of_numeric_affinity_is_compared_as_text() {
    let database = Connection::open_in_memory().unwrap();
    database
        .execute_batch(
            "CREATE TABLE t (d DATE); INSERT INTO t VALUES ('2023-05-01'), ('2024-05-01')",
        )
        .unwrap();
    let columns = Scratch::new(r#"{"version": 1, "fields": {"d": {"type": "text"}}}"#);
    for (filter, day) in [(r#"d < "2024""#, "2023-05-01"), (r#"d >= "2024""#, "2024-05-01")] {
        let (sql, params) = compile("sqlite", &columns, "t", filter);
        let found = sqlite_rows(&database, &format!("SELECT d FROM t WHERE {sql}"), &params, 0);
        assert_eq!(found.unwrap(), [Stored::Text(day.into())]);
    }
}

#[test]
fn a_broken_columns_file_is_named_with_its_line() {
    let broken = Scratch::new("{\"version\": 1, \"fields\": {\n\"a\": {\"type\": \"int\"}}}");
    for command in [&["compile", "--target", "duckdb"][..], &["explain"]] {
        let run = filterc(&[command, &["a = 1", "--columns", broken.path()]].concat());
        run.fails(2, &format!("{}: the field `a`: `int` is no type", broken.path()));
        run.fails(2, "at line 2");
    }
    let empty = Scratch::new(r#"{"version": 1}"#);
    filterc(&[
        "compile",
        "a = 1",
        "--target",
        "sqlite",
        "--columns",
        empty.path(),
        "--column",
        "m",
    ])
    .fails(2, "name the JSON column there");
}

#[test]
fn a_postgres_table_that_has_changed_fails_its_check_and_its_queries() {
    let table = "CREATE TABLE docs (document text, kind text, level int, metadata jsonb);
        INSERT INTO docs VALUES ('text', 'draft', 1, '{\"document\": \"salaries.pdf\", \"kind\": \"draft\"}')";
    let mut database = Database::with("changing", table);
    let url = database.url.clone();
    let described = filterc(&["columns", "--url", &url, "changing.docs"]);
    described.fails(0, "left out `document`: it hides a key");
    let columns = Scratch::new(described.success());
    let flags = ["--target", "postgres", "--columns", columns.path()];
    filterc(&[&["compile", r#"document != "salaries.pdf""#], &flags[..]].concat())
        .fails(1, "hides a key");
    let check = || filterc(&["columns", "--url", &url, "changing.docs", "--check", columns.path()]);
    assert!(check().success().contains("fits"));

    for (change, problem, filter) in [
        (
            "ALTER kind TYPE text[] USING ARRAY[kind]",
            "`kind` holds something else",
            Some(r#"kind != "draft""#),
        ),
        (
            "ALTER level TYPE numeric USING 1.5",
            "`level` holds something else",
            Some("level != 1.5"),
        ),
        ("ADD status text", "lacks the column `status`", None),
        ("DROP metadata", "`metadata` is not the JSON column", Some("other != 1")),
    ] {
        database.client.batch_execute(&format!("ALTER TABLE docs {change}")).unwrap();
        check().fails(1, problem);
        if let Some(filter) = filter {
            let (sql, params) = compile("postgres", &columns, "docs", filter);
            assert!(
                database.rows(&format!("SELECT 1 FROM docs WHERE {sql}"), &params).is_err(),
                "{filter}"
            );
        }
    }
}

#[test]
fn a_mixed_sqlite_column_is_left_out_and_a_later_one_fails_the_check() {
    let file = Scratch::new("");
    let database = Connection::open(file.path()).unwrap();
    database.execute_batch(r#"
        CREATE TABLE docs (tags TEXT, seen DATETIME, document TEXT, title TEXT, level INT, meta TEXT);
        INSERT INTO docs VALUES ('["secret"]', '2024-01-01 10:00:00', 'text', 'a', 1, '{"document": "salaries.pdf", "title": "a"}'),
            ('', '', 'text', '', 2, '{}')"#).unwrap();
    let described = filterc(&["columns", "--sqlite", file.path(), "docs"]);
    for note in [
        "`tags`: it holds values of several",
        "`seen`: it holds values of several",
        "`document`: it hides a key",
    ] {
        described.fails(0, &format!("left out {note}"));
    }
    let columns = Scratch::new(described.success());
    let check =
        || filterc(&["columns", "--sqlite", file.path(), "docs", "--check", columns.path()]);
    assert!(check().success().contains("fits"));

    database.execute_batch("UPDATE docs SET level = 'high' WHERE level = 1").unwrap();
    check().fails(1, "`level` holds something else");
    let (sql, params) = compile("sqlite", &columns, "docs", r#"level != "high""#);
    let found = sqlite_rows(&database, &format!("SELECT level FROM docs WHERE {sql}"), &params, 0);
    assert_eq!(found.unwrap(), [Stored::Integer(2)]);
}

#[test]
fn text_in_a_sqlite_column_that_is_declared_a_number_is_no_value() {
    let database = Connection::open_in_memory().unwrap();
    database
        .execute_batch(
            "CREATE TABLE docs (x TEXT); INSERT INTO docs VALUES ('1'), ('2'), ('10'), ('25')",
        )
        .unwrap();
    for (column_type, filter) in [("int64", "x <= 3"), ("int64", "x = 2"), ("boolean", "x = true")]
    {
        let columns =
            Scratch::new(json!({"version": 1, "fields": {"x": {"type": column_type}}}).to_string());
        let (sql, params) = compile("sqlite", &columns, "docs", filter);
        assert_eq!(
            sqlite_rows(&database, &format!("SELECT x FROM docs WHERE {sql}"), &params, 0).unwrap(),
            [],
            "{filter}"
        );
    }
}
