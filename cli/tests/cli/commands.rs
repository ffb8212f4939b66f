//! `check`, `compile`, `match`, `schema`, `encode` and `adapter`.

use std::io::{Read, Write};

use serde_json::json;

use crate::{DOCUMENTS, Scratch, command, filterc, finish, with_input};

#[test]
fn check_tells_valid_from_invalid_by_status_and_as_json() {
    assert_eq!(
        filterc(&["check", "a = 1", "--json"]).json(),
        json!({"valid": true, "diagnostics": []})
    );
    assert_eq!(with_input(&["check", "-"], "a = 1\n").success(), "valid\n");

    let invalid = filterc(&["check", r#"{"ä": ["x", "y"]}"#, "--json"]);
    assert_eq!((invalid.status, &*invalid.stderr), (1, ""));
    let expected = json!({"valid": false, "diagnostics": [{
        "severity": "error", "code": "invalid_operand", "message": "`ä` cannot be compared with a list",
        "help": "`$in` tests for any of several values, `$contains` for all", "pointer": "/ä", "span": [7, 17],
        "fixes": [{"ä": {"$in": ["x", "y"]}}, {"ä": {"$contains": ["x", "y"]}}], "fix_labels": ["any of these", "all of these"],
    }]});
    assert_eq!(invalid.json(), expected);

    let text = filterc(&["check", r#"{"a.b": 1}"#]);
    assert_eq!(text.stdout, "");
    text.fails(1, "error[nested_path]");
}

#[test]
fn warnings_fail_a_check_only_when_denied() {
    let filter = r#"date <= "2024-12-31""#;
    filterc(&["check", filter]).fails(0, "warning[date_only_upper_bound]");
    let denied = filterc(&["check", filter, "--deny-warnings", "--json"]);
    assert_eq!(
        (denied.status, &denied.json()["valid"], &denied.json()["diagnostics"][0]["severity"]),
        (1, &json!(true), &json!("warning"))
    );
}

#[test]
fn usage_and_connection_errors_exit_with_2() {
    filterc(&["check", "@no-such-file"]).fails(2, "no-such-file");
    filterc(&["match", DOCUMENTS]).fails(2, "write @examples/documents.jsonl");
    filterc(&["match", "-"]).fails(2, "both come from standard input");
    filterc(&["match", "a = 1", "examples"]).fails(2, "examples: ");
    filterc(&["compile", "a = 1", "--target", "qdrant-native"]).fails(2, "needs --schema");
    filterc(&["match", "a = 1", "--engine", "postgres", "--url", ""])
        .fails(2, "FILTERC_POSTGRES_URL");
    filterc(&[
        "match",
        "a = 1",
        "--engine",
        "postgres",
        "--url",
        "postgres://x@%2Fno-such-folder/x",
    ])
    .fails(2, "connecting");
}

#[test]
fn compile_takes_the_options_of_its_target() {
    let compile = |options: &[&str]| filterc(&[&["compile", "a > 5"], options].concat()).json();
    let sqlite =
        compile(&["--target", "sqlite", "--column", "m", "--table", "d", "--first-parameter", "4"]);
    assert!(
        sqlite["sql"].as_str().unwrap().contains("json_extract(`d`.`m`, '$.a') > ?4"),
        "{sqlite}"
    );
    assert_eq!(sqlite["params"], json!([5]));
    assert!(
        compile(&["--target", "postgres", "--placeholders", "percent"])["sql"]
            .as_str()
            .unwrap()
            .contains("> %s::")
    );
    assert!(
        compile(&["--target", "sqlite-indexed", "--side-table", "s"])["sql"]
            .as_str()
            .unwrap()
            .contains("FROM `s`")
    );
    assert!(compile(&["--target", "tantivy"])["any"].is_array());

    let long = format!("a > \"{}\"", "x".repeat(41));
    filterc(&["compile", &long, "--target", "qdrant"]).fails(1, "error[not_expressible]");
    assert!(filterc(&["compile", &long, "--target", "qdrant", "--max-bound-bytes", "41"]).json()["must"][0]["should"].is_array());
}

#[test]
fn an_inferred_schema_drives_the_native_layout() {
    let schema = Scratch::new(filterc(&["schema", DOCUMENTS]).success());
    let native = |filter| {
        filterc(&[
            "compile",
            filter,
            "--target",
            "qdrant-native",
            "--schema",
            schema.path(),
            "--payload-key",
            "m",
        ])
    };
    assert_eq!(
        native(r#"date >= "2025""#).json(),
        json!({"must": [{"key": "m.date", "range": {"gte": "2025-01-01T00:00:00Z"}}]})
    );
    native(r#"title > "m""#).fails(1, "order free text");
    let broken = "{}\n{\"amount\": \"5\"}\n";
    with_input(&["encode", "--target", "qdrant-native", "--schema", schema.path()], broken)
        .fails(2, "line 2: the field `amount`");
    for engine in ["memory", "memory-json", "sqlite", "tantivy"] {
        with_input(&["match", "true", "--engine", engine, "--schema", schema.path()], broken)
            .fails(2, "line 2: the field `amount`");
    }
    with_input(&["explain", "true", "--docs", "-", "--schema", schema.path()], broken)
        .fails(0, "line 2: the field `amount`");
}

#[test]
fn any_input_may_be_a_pipe() {
    let (schema, documents) = (format!("<($0 schema {DOCUMENTS})"), format!("<(cat {DOCUMENTS})"));
    for arguments in [
        format!("match @<(echo true) {documents} --schema {schema}"),
        format!("match true {documents} --engine sqlite --schema {schema}"),
        format!("explain true --docs {documents} --schema {schema} --target sqlite --target qdrant-native"),
        format!("compile true --target qdrant-native --schema {schema}"),
        format!("encode {documents} --target qdrant-native --schema {schema}"),
        format!("check true --schema {schema}"),
        r#"conformance --engine memory --engine sqlite --case eq --known-failures <(echo) --schema <(echo '{"version": 1, "fields": {}}')"#.into(),
    ] {
        let mut shell = std::process::Command::new("bash");
        shell.args(["-c", &format!("$0 {arguments}"), env!("CARGO_BIN_EXE_filterc")]);
        assert!(!finish(crate::piped(shell), b"").success().is_empty(), "{arguments}");
    }
    filterc(&["match", "true", "--schema", "-"]).fails(2, "both come from standard input");
}

#[test]
fn a_flag_of_another_target_or_engine_is_an_error() {
    let stray = filterc(&["compile", "a = 1", "--target", "tantivy", "--column", "m"]);
    stray.fails(2, "--column is only for --target sqlite, postgres");
    filterc(&["compile", "a = 1", "--target", "postgres", "--alias", "d"]).fails(2, "--alias");
    let percent = filterc(&["compile", "a = 5", "--target", "sqlite", "--placeholders", "percent"]);
    assert!(percent.success().contains(" IS %s"));
    filterc(&["encode", "--target", "sqlite", "--max-bound-bytes", "40"])
        .fails(2, "only for --target qdrant");
    filterc(&["explain", "a = 1", "--payload-key", "m"]).fails(2, "--payload-key is only for");
    assert_eq!(filterc(&["explain", "a = 1", "--placeholders", "percent"]).stderr, "");
    filterc(&["compile", "a = 1", "--target", "sqlite", "--few-candidates"]).fails(2, "only for");
    filterc(&["match", "true", "--url", "postgres://x"]).fails(2, "--url is only for");
    filterc(&["match", "true", "--engine", "memory", "--driver", "true"])
        .fails(2, "--driver is for");
}

#[test]
fn every_listed_target_compiles_and_encodes() {
    let documents = Scratch::new(r#"{"amount": 9.5}"#);
    let schema = Scratch::new(filterc(&["schema", documents.path()]).success());
    let columns = Scratch::new(r#"{"version": 1, "fields": {"amount": {"type": "float64"}}}"#);
    let mapping = Scratch::new(r#"{"properties": {"amount": {"type": "double"}}}"#);
    let (listed, text) = (filterc(&["targets", "--json"]).json(), filterc(&["targets"]).success());
    assert!(listed.as_array().unwrap().len() >= 6);
    for target in listed.as_array().unwrap() {
        let name = target["name"].as_str().unwrap();
        assert!(target["complete"].is_boolean() && text.contains(name));
        let mut flags = vec!["--target", name, "--schema", schema.path()];
        for (option, file) in [("--columns", &columns), ("--mapping", &mapping)] {
            if target["needs"].as_array().unwrap().contains(&option[2..].into()) {
                flags.extend([option, file.path()]);
            }
        }
        for [verb, input] in [["compile", "amount > 5"], ["encode", documents.path()]] {
            let run = filterc(&[&[verb, input], &flags[..]].concat());
            assert_eq!((run.status, &*run.stderr), (0, ""), "{verb} for {name}");
        }
    }
}

#[test]
fn every_engine_prints_the_same_lines_as_they_were_written() {
    let filter = r#"okf_status != "draft" and tags in ["hr", "it"] and date >= "2024-06""#;
    let file = std::fs::read_to_string(crate::root().join(DOCUMENTS)).unwrap();
    let lines: Vec<_> = file.split_inclusive('\n').collect();
    let qdrant: &[&str] = if cfg!(feature = "qdrant") { &["qdrant", "qdrant-native"] } else { &[] };
    for engine in ["memory", "sqlite", "sqlite-indexed", "postgres", "tantivy"].iter().chain(qdrant)
    {
        assert_eq!(
            filterc(&["match", filter, DOCUMENTS, "--engine", engine]).success(),
            [lines[2], lines[5]].concat(),
            "{engine}"
        );
        assert_eq!(
            filterc(&["match", "false", DOCUMENTS, "--engine", engine, "--count"]).success(),
            "0\n"
        );
        with_input(&["match", "true", "--engine", engine], "{}\n{\"a\": \"\\u0000\"}")
            .fails(2, "line 2: the field `a` holds U+0000");
    }
}

#[test]
fn batches_keep_the_order() {
    let documents: String = (0..3000)
        .map(|n| format!("{{\"n\":{n},\"odd\":{},\"pad\":\"{}\"}}\n", n % 2, "x".repeat(3000)))
        .collect();
    let run = |engine| with_input(&["match", "odd = 1", "--engine", engine], &documents).success();
    assert_eq!(run("memory").lines().count(), 1500);
    assert!(run("sqlite") == run("memory"));
}

#[test]
fn encode_writes_what_each_layout_stores() {
    let encode =
        |target| with_input(&["encode", "--target", target], r#"{"ok": true, "x.y": 1.0}"#).json();
    assert_eq!(encode("postgres"), json!({"ok": true, "x.y": 1}));
    assert_eq!(
        encode("qdrant"),
        json!({"ok": true, "x.y": 1, "filterc_v1": {"order": {}, "tokens": ["$40", "ok", "ok.true"]}})
    );
    assert_eq!(encode("tantivy"), json!({"filterc_v1": ["b2sAcAA=", "b2sAMQBiAQ=="]}));
    let rows = json!([{"field": "ok", "kind": 0, "value": ""}, {"field": "ok", "kind": 1, "value": "6201"}]);
    assert_eq!(encode("sqlite-indexed"), json!({"version": 1, "rows": rows}));
}

#[test]
fn the_adapter_answers_every_line_and_survives_bad_ones() {
    let requests = r#"{"op": "hello", "protocol": 1}
        {"op": "load", "documents": [{"a": 1}, {}]}

        nonsense
        {"op": "load", "documents": [1]}
        {"op": "match", "filter": "{\"a\": {\"$ne\": 1}}"}
        {"op": "match", "filter": "{\"a.b\": 1}"}"#;
    let replies = with_input(&["adapter", "--engine", "sqlite"], requests).success();
    let replies: Vec<serde_json::Value> =
        replies.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    let gist: Vec<_> = replies
        .iter()
        .map(|reply| reply.get("error").map_or(reply, |error| &error["code"]))
        .collect();
    let expected = json!([{"protocol": 1, "name": "sqlite"}, {"ok": true}, "bad_request", "invalid_document", {"matches": [1]}, "nested_path"]);
    assert_eq!(json!(gist), expected);
}

#[test]
fn a_closed_pipe_ends_quietly() {
    let mut child = command(&["match", "true"]).spawn().unwrap();
    drop(child.stdout.take());
    let _ = child.stdin.take().unwrap().write_all("{}\n".repeat(100_000).as_bytes());
    let mut stderr = String::new();
    child.stderr.take().unwrap().read_to_string(&mut stderr).unwrap();
    assert_eq!((child.wait().unwrap().code(), &*stderr), (Some(0), ""));
}

#[test]
fn colour_is_for_terminals_and_users_text_never_controls_one() {
    let filter = "`\u{1b}[2J\u{9b}\u{202e}` = \"\\u001b]0;x\" and `\u{1b}` in []";
    let plain = filterc(&["explain", filter, "--target", "sqlite", "--target", "qdrant"]).success();
    assert!(!plain.contains(['\u{1b}', '\u{9b}', '\u{202e}']), "{plain:?}");

    let with = |variables: &[(&str, &str)]| {
        let mut command = command(&["explain", filter]);
        command.envs(variables.iter().copied());
        finish(command, b"").success()
    };
    assert!(
        with(&[("CLICOLOR_FORCE", "1")]).contains("\u{1b}[1m")
            && !with(&[("CLICOLOR_FORCE", "1")]).contains("\u{1b}[2J")
    );
    assert!(!with(&[("CLICOLOR_FORCE", "1"), ("NO_COLOR", "1")]).contains('\u{1b}'));
}

#[test]
fn help_version_and_completions() {
    assert!(filterc(&["--help"]).success().contains("Examples:"));
    assert!(filterc(&["--version"]).success().starts_with("filterc 0."));
    assert!(filterc(&["completions", "bash"]).success().contains("--deny-warnings"));
}
