//! CSV and Excel files as people save them, and SQL on them.

use std::collections::BTreeMap;

use serde_json::json;

use crate::documents::build::zipped;
use crate::documents::rows;
use crate::harness::{Outcome, Server, Site, Store, repository};

fn sql(server: &Server, sql: &str) -> Outcome {
    server.call("execute_sql", json!({"sql": sql}))
}

#[test]
fn german_excel_reads_the_same_as_csv_and_as_xlsx() {
    let site = Site::new();
    let csv = std::fs::read_to_string(repository("examples/handbuch/kostenstellen.csv"))
        .unwrap()
        .replace('\n', "\r\n");
    site.write("docs/2026/Kosten-Plan.csv", encoding_rs::WINDOWS_1252.encode(&csv).0);
    site.write(
        "docs/kosten.xlsx",
        std::fs::read(repository("server/tests/data/office/kostenstellen.xlsx")).unwrap(),
    );
    site.ingest(&[]).has(0, "stands above the header");
    let server = site.serve(&[]);
    server
        .call("list_datasets", "{}")
        .has(0, "t_2026_kosten_plan: 3 rows, 4 columns, from 2026/Kosten-Plan.csv\nkosten: 3 rows");
    server
        .call("get_schema", json!({"dataset": "t_2026_kosten_plan"}))
        .has(0, "\"Budget\" REAL (€), such as 84500\n  \"Gültig ab\" TEXT (ISO date)");
    for table in ["t_2026_kosten_plan", "kosten"] {
        let found = sql(
            &server,
            &format!("SELECT * FROM {table} WHERE Budget > 200000 OR \"Gültig ab\" > '2026-02'"),
        )
        .text;
        assert_eq!(
            found.split("\nNote on").next().unwrap(),
            "[\"Kostenstelle\",\"Bereich\",\"Budget\",\"Gültig ab\"]\n[\"0520\",\"IT\",212000.5,\"2026-01-01\"]\n[\"0730\",\"Vertrieb\",156250.0,\"2026-02-15\"]\n2 rows."
        );
    }
    server.keyword("Personal").has(1, "list_datasets, get_schema and execute_sql");
    server.call("search_content", json!({"query": "x"})).has(1, "only tables");
}

#[test]
fn values_are_read_rightly_or_kept_as_text_with_a_note() {
    let cases = [
        ("a,b\n\"x, y\",1.5\n\n,\nz,-2\n", r#"["a","b"] ["x, y",1.5] ["z",-2.0]"#, ""),
        ("sep=|\na|b\n1|2\n", r#"["a","b"] [1,2]"#, ""),
        (
            "a\tb\n1,5\tn/a\n2\t3\n",
            r#"["a","b"] [1.5,null] [2.0,3]"#,
            "1 unknown value, which is null",
        ),
        ("Preis\n1,5\n2,25\n", r#"["Preis"] [1.5] [2.25]"#, ""),
        ("a;b\n1.234;x\n", r#"["a","b"] ["1.234","x"]"#, "decimal or a thousands separator"),
        ("a;b\n1.234;0,5\n", r#"["a","b"] [1234,0.5]"#, "as the decimal mark, like others"),
        (
            "Menge;v\n1.200;8.8\n",
            r#"["Menge","v"] ["1.200",8.8]"#,
            "decimal or a thousands separator",
        ),
        (
            "a;b\nx;-10.765,50 €\ny; -   € \nz;12,- €\n",
            r#"["a","b"] ["x",-10765.5] ["y",0.0] ["z",12.0]"#,
            "",
        ),
        ("a,Version\nx,7.10\n", r#"["a","Version"] ["x","7.10"]"#, "7.10 may be a version"),
        (
            "a,b\n7.9,7.10\n7.10,7.25\n",
            r#"["a","b"] ["7.9",7.1] ["7.10",7.25]"#,
            "7.10 may be a version",
        ),
        ("a;b\nx;3. Mai 2024\n", r#"["a","b"] ["x","3. Mai 2024"]"#, "was not read as a date"),
        ("a;b\nx;31.12.30\n", r#"["a","b"] ["x","2030-12-31"]"#, "gives no century"),
        (
            ";Umsatz;;Kosten;\nOrt;Plan;Ist;Plan;Ist\nx;1;2;3;4\n",
            r#"["Ort","Umsatz Plan","Umsatz Ist","Kosten Plan","Kosten Ist"] ["x",1,2,3,4]"#,
            "",
        ),
        ("a,b\n\"1,234.50\",(7)\n", r#"["a","b"] [1234.5,-7]"#, ""),
        (
            "a;b\n01/02/2024;13/02/2024\n",
            r#"["a","b"] ["01/02/2024","2024-02-13"]"#,
            "day or its month first",
        ),
        ("a;b\n31.12.24 08:30;19 %\n", r#"["a","b"] ["2024-12-31 08:30:00",19]"#, "no century"),
        (
            "plz;tel;id\n01067;+4930123456;12345678901234567\n",
            r#"["plz","tel","id"] ["01067","+4930123456","12345678901234567"]"#,
            "",
        ),
        (
            "a;b\nx;1\ny;2\nz;viele\n",
            r#"["a","b","b_text"] ["x",1,null] ["y",2,null] ["z",null,"viele"]"#,
            "words such as \"viele\"",
        ),
        (
            "a;b\nx;1,5\ny;offen\nz;viele\n",
            r#"["a","b"] ["x","1,5"] ["y","offen"] ["z","viele"]"#,
            "its sums and ranges are wrong: offen is no number",
        ),
        (
            "Bericht;;\n;;\na;A;\nx;1;\ny;2;\nSumme;3;\n;;\nStand heute;;\n",
            r#"["a","A_2"] ["x",1] ["y",2]"#,
            "line 6 (Summe 3) is a total",
        ),
        ("a;b\n;€\nx;1\ny;#DIV/0!\n", r#"["a","b"] ["x",1] ["y",null]"#, "line 2 (€) gives units"),
        ("a;b;c\n;-;€\nx;1;2\n", r#"["a","b","c"] ["x",1,2]"#, "gives units"),
        ("x;1\ny;2\n", r#"["column_1","column_2"] ["x",1] ["y",2]"#, "looks like data"),
        ("Ort;2024;2025\nx;1;2\n", r#"["Ort","2024","2025"] ["x",1,2]"#, ""),
    ];
    let site = Site::new();
    cases.iter().enumerate().for_each(|(n, (csv, ..))| site.write(&format!("docs/t{n}x.csv"), csv));
    site.write("docs/ragged.csv", "a,b\nx,1\ny,1,5\nz,2\n");
    site.write("docs/quote.csv", "a,b\n\"x,1\ny,2\n");
    site.ingest(&[])
        .has(1, "ragged.csv: line 3 (y 1 5) has 3 fields, but the header has 2")
        .has(1, "quote.csv: line 2: a quote is not closed");
    let server = site.serve(&[]);
    for (n, (csv, expected, note)) in cases.into_iter().enumerate() {
        assert_eq!(rows(&server, &format!("SELECT * FROM t{n}x")), expected, "{csv}");
        let schema = server.call("get_schema", json!({"dataset": format!("t{n}x")})).has(0, note);
        assert_eq!(schema.text.contains("Note:"), !note.is_empty(), "{}", schema.text);
    }
}

pub fn sql_only_reads_within_limits_and_only_what_the_user_may(store: Store) {
    let site = Site::on(store);
    site.write("docs/open.csv", "n\n1\n2\n");
    site.write("docs/secret.csv", "n\n3\n");
    site.write("docs/secret.csv.meta.json", r#"{"readers": ["group:hr"]}"#);
    site.ingest(&[]).has(0, "2 added");
    let server = site.serve(&[]);
    for statement in [
        "DELETE FROM open",
        "CREATE TABLE x (a)",
        "PRAGMA database_list",
        "ATTACH 'x.db' AS x",
        "VACUUM INTO 'x.db'",
        "SELECT load_extension('x')",
        "BEGIN",
    ] {
        sql(&server, statement).has(1, "only SELECT is allowed");
    }
    sql(&server, "SELECT 1; SELECT 2").has(1, "one statement");
    sql(&server, "SELECT \"m\" FROM open").has(1, "no such column");
    sql(&server, "SELECT * FROM secret").has(1, "no such table: secret");
    assert_eq!(
        sql(&server, "SELECT name FROM sqlite_schema").text,
        "[\"name\"]\n[\"open\"]\n1 row."
    );
    assert!(
        server
            .call("get_schema", json!({"dataset": "secret"}))
            .has(1, "no such dataset")
            .text
            .ends_with("Available: open")
    );
    sql(
        &site.serve(&["--group", "hr"]),
        "SELECT sum(n) FROM (SELECT n FROM open UNION SELECT n FROM secret)",
    )
    .has(0, "[6]");

    let endless = "WITH RECURSIVE c(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM c)";
    sql(&server, &format!("{endless} SELECT n FROM c")).has(0, "first 100 rows");
    server
        .call("execute_sql", json!({"sql": format!("{endless} SELECT n FROM c"), "limit": 99_999}))
        .has(0, "first 10000 rows");
    sql(&server, &format!("{endless} SELECT count(*) FROM c")).has(1, "more than 5 seconds");
    sql(&server, "SELECT zeroblob(1000000000)").has(1, "too big");
    sql(&server, &format!("{endless} SELECT printf('%.900000c', 'x') || n FROM c ORDER BY n DESC"))
        .has(1, "The query failed");
}

#[test]
fn sql_knows_umlauts_and_refuses_a_date_in_another_spelling() {
    let site = Site::new();
    site.write(
        "docs/r.csv",
        "Kunde;Datum;Notiz\nÖkotec;01.06.2025;x\nMeier;31.05.2025;01.06.2025\n",
    );
    site.write("docs/z.csv", "Wer;Zeit\na;01.06.2025\nb;30.06.2025 14:00\n");
    site.ingest(&[]).has(0, "2 added");
    let server = site.serve(&[]);
    let select = |condition| {
        sql(&server, &format!("SELECT Kunde, Datum, 'Plan 2025' FROM r WHERE {condition}"))
    };
    for condition in [
        "Kunde LIKE '%ökotec%'",
        "Kunde LIKE 'o\u{308}_otec'",
        "lower(Kunde) = 'ökotec'",
        "upper('ökotec') = upper(Kunde)",
        "Kunde = 'ökotec' COLLATE NOCASE",
        "Datum >= '2025-06-01'",
        "Datum >= '2025-06' -- '01.06.2025'",
        "Datum LIKE '2025-06-%'",
        "Datum BETWEEN '2025-06-01' AND '2025-12-31'",
        "strftime('%Y-%m', Datum) = '2025-06'",
        "strftime('%m.%Y', Datum) = '06.2025'",
        "strftime('%Y%m', Datum) IN ('202506', '202507')",
        "strftime('%d.%m.%Y', Datum) = '01.06.2025'",
        "Notiz <> '01.06.2025'",
        "NOT instr(Notiz, '01.06.2025')",
        "CAST(strftime('%m', Datum) AS INTEGER) = 6",
        "7 - strftime('%m', Datum) = 1",
    ] {
        let answer = select(condition).has(0, "Ökotec").has(0, "1 row.").text;
        assert!(!answer.contains("Note on the query"), "{condition}: {answer}");
    }
    sql(&server, "SELECT count(*) FROM z WHERE Zeit BETWEEN '2025-06-01' AND '2025-06-30'")
        .has(0, "misses those that only start with '2025-06-30'");
    for (condition, note) in [
        ("Datum = '2025-06'", "use LIKE '2025-06%'"),
        ("Datum <= 2025", "use LIKE '2025%'"),
        ("Datum BETWEEN '2025-01' AND '2025-05'", "use LIKE '2025-05%'"),
        ("strftime('%Y', r.Datum) = 2025", "Note on the query: strftime gives text"),
    ] {
        select(condition).has(0, "0 rows.").has(0, note);
    }
    for (condition, advice) in [
        ("Datum >= '01.06.2025'", "write '2025-06-01' for '01.06.2025'"),
        ("'1.6.2025' <= r.\"Datum\"", "write '2025-06-01' for"),
        ("Notiz = 'x' AND '1.6.2025' <= Datum", "write '2025-06-01' for"),
        ("date(Datum) IN ('2025-01-01', '2025/06/01')", "write '2025-06-01' for"),
        ("Datum BETWEEN '2025-01-01' AND '30.06.25'", "write '2025-06-30' for"),
        ("Datum >= '06/01/2025'", "write '2025-01-06' or '2025-06-01' for"),
        ("Datum >= '2025-06-01T00:00:00'", "write '2025-06-01' for"),
        ("Datum >= 2025-06-01", "write '2025-06-01' for 2025-06-01, with the quotes"),
        ("Datum >= 20250601", "write '2025-06-01' for"),
        ("Datum LIKE '%.06.2025'", "a month as '2025-06'"),
        ("Datum LIKE '%.06.%'", "a month as '2025-06'"),
        ("Datum >= '1.6.25'", "as '2025-06-01'"),
        ("strftime('%Y-%m', Datum) = '06.2025'", "a month as '2025-06'"),
        ("strftime('%d.%m.%Y', Datum) > '' AND Datum >= '01.06.2025'", "write '2025-06-01' for"),
        ("Datum >= '2025-6'", "a month as '2025-06'"),
        ("Datum >= '1. Juni 2025'", "as '2025-06-01'"),
    ] {
        select(condition).has(1, advice);
    }
}

/// The name of each source's table, as these options list it.
fn names(site: &Site, options: &[&str]) -> BTreeMap<String, String> {
    let listed = site.serve(options).call("list_datasets", "{}").text;
    let pair =
        |line: &str| Some((line.split_once(" from ")?.1.into(), line.split_once(':')?.0.into()));
    listed.lines().filter_map(pair).collect()
}

pub fn a_table_keeps_its_name_for_life(store: Store) {
    let site = Site::on(store);
    site.write("docs/Umsatz_2026.csv", "n\n1\n");
    site.ingest(&[]).has(0, "1 added");
    site.write("docs/Umsatz 2026.csv", "n\n2\n");
    site.write("docs/Umsatz_2026.csv", "n\n10\n");
    site.ingest(&[]).has(0, "1 added, 1 updated");
    let given = names(&site, &[]);
    let younger = &given["Umsatz 2026.csv"];
    assert_eq!(given["Umsatz_2026.csv"], "umsatz_2026");
    let server = site.serve(&[]);
    sql(&server, &format!("SELECT * FROM umsatz_2026, {younger}")).has(0, "[10,2]");

    let copy = Site::new();
    site.run(&["copy", "--collection", "c", "--to", &copy.address()]).has(0, "2 copied");
    assert_eq!(names(&copy, &[]), given);

    site.remove("docs/Umsatz_2026.csv");
    site.ingest(&["--prune"]).has(0, "1 removed");
    assert_eq!(&names(&site, &[])["Umsatz 2026.csv"], younger);
    sql(&server, "SELECT * FROM umsatz_2026").has(1, "no such table");
}

#[test]
fn a_second_sheet_does_not_rename_the_first() {
    let site = Site::new();
    let workbook = |sheets: &[&str]| {
        let cell = |text: &str| {
            format!(
                "<table-row><table-cell value-type='string'><p>{text}</p></table-cell></table-row>"
            )
        };
        let sheet =
            |name: &&str| format!("<table name='{name}'>{}{}</table>", cell("Name"), cell(name));
        let sheets: String = sheets.iter().map(sheet).collect();
        zipped(vec![("content.xml".into(), format!("<spreadsheet>{sheets}</spreadsheet>"))])
    };
    site.write("docs/plan.ods", workbook(&["Alt"]));
    site.ingest(&[]).has(0, "1 added");
    site.write("docs/plan.ods", workbook(&["Neu", "Alt"]));
    site.ingest(&[]).has(0, "1 updated");
    sql(&site.serve(&[]), "SELECT * FROM plan, plan_neu").has(0, r#"["Alt","Neu"]"#);
}

pub fn no_name_or_page_betrays_a_closed_table(store: Store) {
    let site = Site::on(store);
    site.write("docs/hr/boni.csv", "Name;Wert\ngeheim;1\nSumme;5\n");
    site.write("docs/hr.meta.json", r#"{"readers": ["group:hr"]}"#);
    site.ingest(&[]).has(0, "1 added");
    let without = Site::new();
    for site in [&site, &without] {
        for file in ["a.csv", "hr boni.csv", "z.csv"] {
            site.write(&format!("docs/{file}"), "Wert\n2\n");
        }
        site.ingest(&[]).has(0, "3 added");
    }
    let for_hr = names(&site, &["--group", "hr"]);
    let younger = &for_hr["hr boni.csv"];
    let both = format!("SELECT a.Wert, b.Wert FROM hr_boni a, {younger} b");
    sql(&site.serve(&["--group", "hr"]), &both).has(0, "[1,2]");

    let servers = [&site, &without].map(|site| site.serve(&["--page-size", "2"]));
    for (tool, arguments) in [
        ("list_datasets", json!({})),
        ("list_datasets", json!({"offset": 2})),
        ("list_datasets", json!({"offset": 3})),
        ("get_schema", json!({"offset": 1})),
        ("get_schema", json!({"dataset": "hr/boni.csv"})),
        ("execute_sql", json!({"sql": both})),
        ("execute_sql", json!({"sql": "SELECT name FROM sqlite_schema"})),
    ] {
        let [actual, expected] =
            servers.each_ref().map(|server| server.call(tool, &arguments).text);
        assert_eq!(actual, expected, "{tool} {arguments}");
    }
}

#[test]
fn tables_are_listed_and_described_page_by_page() {
    let site = Site::new();
    (0..21).for_each(|n| site.write(&format!("docs/t{n:02}.csv"), "n\n1\n"));
    site.ingest(&[]).has(0, "21 added");
    let page = |options: &[&str], tool, offset| {
        site.serve(options).call(tool, json!({"offset": offset})).text
    };
    assert!(
        page(&[], "get_schema", 0)
            .ends_with("such as 1\n\nThere are more tables. Call again with offset=20")
    );
    assert_eq!(
        page(&[], "get_schema", 20),
        "t20: 1 rows, 1 columns, from t20.csv\n  \"n\" INTEGER, such as 1"
    );
    assert!(page(&[], "get_schema", 21).contains("past the end"));
    assert_eq!(page(&[], "list_datasets", 0).lines().count(), 21);
    assert!(
        page(&["--page-size", "3"], "list_datasets", 4)
            .ends_with("t06.csv\nThere are more tables. Call again with offset=7")
    );
    assert!(page(&["--page-bytes", "1"], "list_datasets", 4).ends_with("offset=5"));
    site.serve(&[]).call("get_schema", json!({"dataset": "x"})).has(1, "t19, and more");
}
