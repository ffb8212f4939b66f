//! `filterc compare`, and `filterc conformance --filters`.

use serde_json::json;

use crate::{Scratch, filterc, with_input};

const SCHEMA: &str = r#"{"version": 1, "fields": {"tenant": {"type": "string"}}}"#;
const ACME: &str = r#"tenant = "acme""#;
const GLOBEX: &str = r#"{"tenant": "globex"}"#;

#[test]
fn each_relation_in_both_languages() {
    let mut transcript = String::new();
    for (first, second) in [
        ("a in [1]", "a = 1"),
        ("a > 5", "a >= 5"),
        ("true", "a exists"),
        ("a = 1", "a != 1"),
        (ACME, GLOBEX),
    ] {
        transcript += &format!("$ {first} | {second}\n");
        for lang in ["en", "de"] {
            transcript += &filterc(&["compare", first, second, "--lang", lang]).success();
        }
    }
    insta::assert_snapshot!(transcript);
}

#[test]
fn a_schema_or_columns_settle_what_hangs_on_a_list() {
    let free = filterc(&["compare", ACME, GLOBEX, "--json"]);
    assert_eq!(free.json()["both"], json!({"tenant": ["acme", "globex"]}));
    assert!(free.stderr.contains("`tenant` may be a list"), "{}", free.stderr);

    let expected = json!({
        "relation": "disjoint",
        "only_first": {"tenant": "acme"},
        "only_second": {"tenant": "globex"},
        "both": null,
    });
    let columns = SCHEMA.replace("string", "text");
    for (flag, file) in [("--schema", SCHEMA), ("--columns", &columns)] {
        let settled = with_input(&["compare", ACME, GLOBEX, "--json", flag, "-"], file);
        assert_eq!((settled.json(), settled.stderr), (expected.clone(), String::new()));
    }
}

#[test]
fn the_status_guards_a_rule() {
    let guard = |new| filterc(&["compare", new, "level <= 2", "--expect", "equal,narrower"]);
    guard("level <= 1").success();
    guard("level <= 3").fails(1, "the relation is wider, not equal or narrower");
    guard("level <=").fails(1, "error[syntax]");
    filterc(&["compare", "a = 1", "a = 1", "--expect", "unknown"]).fails(2, "possible values");
    filterc(&["compare", "-", "-"]).fails(2, "standard input");
}

#[test]
fn past_the_budget_the_relation_is_unknown() {
    let holes = Vec::from_iter(0..11);
    let mut clauses = Vec::from_iter((0..12).map(|pigeon| format!("p{pigeon} in {holes:?}")));
    for (first, second) in (0..12).flat_map(|first| (0..first).map(move |second| (first, second))) {
        clauses
            .extend(holes.iter().map(|at| format!("not (p{first} = {at} and p{second} = {at})")));
    }
    let arguments = ["compare", "-", "true", "--json", "--expect", "narrower"];
    let run = with_input(&arguments, clauses.join(" and "));
    run.fails(2, "budget");
    assert_eq!(run.json()["relation"], "unknown");
}

#[test]
fn filters_come_as_lines_objects_or_an_array() {
    let listed = |file: &str| with_input(&["conformance", "--filters", "-", "--list"], file);
    let ids = |file| {
        let lines = listed(file).success();
        Vec::from_iter(lines.lines().map(|line| line.split(' ').next().unwrap().to_owned()))
    };
    let mixed = "\u{feff}# rules\r\na = 1\r\n\r\n{\r\n  \"b\": 2\r\n} {\"c\": 3}\r\n";
    assert_eq!(ids(mixed), ["filters/1-line-2", "filters/2-line-4", "filters/3-line-6"]);
    assert_eq!(ids("[{\"a\": 1},\n {}]"), ["filters/1-line-1", "filters/2-line-2"]);

    listed("a = 1\n{\"b\": 1, \"b\": 2}").fails(1, "line 2");
    listed("{\"a\": 1\n{\"b\": 1}").fails(1, "line 1");
    listed("[{\"a\": 1},").fails(2, "no JSON array");
    listed("# nothing\n").fails(2, "holds no filter");
}

#[test]
fn a_backend_is_tested_on_the_users_own_filters() {
    let filters =
        Scratch::new("tenant = \"acme\" and level <= 2\n{\"status\": {\"$ne\": \"draft\"}}\n");
    let run =
        |more: &[&str]| filterc(&[&["conformance", "--filters", filters.path()], more].concat());
    assert!(run(&["--engine", "sqlite"]).success().contains("sqlite: 2 passed"));

    // It takes `$lte` for `$lt`.
    let ours = format!("'{}' adapter --engine memory", env!("CARGO_BIN_EXE_filterc"));
    let wrong = format!(
        r#"while read -r line; do printf '%s\n' "$line" | sed 's/[$]lte/$lt/'; done | {ours}"#
    );
    let schema = Scratch::new(SCHEMA);
    let failed = run(&["--adapter", &wrong, "--schema", schema.path()]);
    failed.fails(1, r#"{"level":2,"tenant":"acme"}"#);
    failed.fails(1, "1 passed, 1 wrong");
}
