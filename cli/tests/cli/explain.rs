//! `filterc explain`, for prompt authors and language models.

use filterc::Code;
use serde_json::{Value, json};

use crate::{DOCUMENTS, Scratch, filterc, with_input};

const FRESHNESS: &str = r#"{"$and":[{"okf_status":{"$ne":"draft"}},{"$or":[{"okf_stale_after":{"$exists":false}},{"okf_stale_after":{"$gt":"2026-10-23T00:00:00Z"}}]}]}"#;

fn codes(explanation: &Value) -> Vec<&str> {
    explanation["diagnostics"]
        .as_array()
        .unwrap()
        .iter()
        .map(|diagnostic| diagnostic["code"].as_str().unwrap())
        .collect()
}

#[test]
fn each_broken_or_misleading_filter_has_its_cause_named() {
    let mut transcript = String::new();
    for (code, filter) in
        include_str!("misleading-filters.txt").lines().filter_map(|line| line.split_once(' '))
    {
        let explanation = filterc(&["explain", filter, "--docs", DOCUMENTS, "--json"]).json();
        assert!(codes(&explanation).contains(&code), "{filter}: {:?}", codes(&explanation));

        let run = filterc(&["explain", filter, "--docs", DOCUMENTS, "--now", "2026-10-23"]);
        let text = run.stdout + &run.stderr;
        // Only a filter to paste may be wider than the terminal.
        assert!(
            text.lines().all(|line| line.chars().count() <= 80 || line.starts_with("        {")),
            "{text}"
        );
        let start = ["warning[", "error["].iter().find_map(|mark| text.find(mark)).unwrap();
        transcript += &format!("$ {filter}\n{}\n", &text[start..]);
    }
    insta::assert_snapshot!(transcript);
}

#[test]
fn ordinary_filters_get_no_warnings() {
    for filter in [
        FRESHNESS,
        "{}",
        r#"tags contains ["hr", "finance"] and type != "memo""#,
        r#"date >= "2024-01-01" and date < "2025-01-01""#,
        r#"tags = "hr" and tags = "urlaub""#,
    ] {
        assert_eq!(codes(&filterc(&["explain", filter, "--json"]).json()), [""; 0], "{filter}");
        assert_eq!(
            codes(&filterc(&["explain", filter, "--json", "--docs", DOCUMENTS]).json()),
            [""; 0],
            "{filter}"
        );
    }
    assert_eq!(
        codes(
            &with_input(&["explain", FRESHNESS, "--json", "--docs", "-"], r#"{"title": "x"}"#)
                .json()
        ),
        [""; 0]
    );
}

#[test]
fn the_meaning_in_both_languages() {
    let filter = r#"a = 1 and b in ["x", "y"] and not (c contains [1, 2] or d >= "m" or e < 5) and (f != true or not g exists)"#;
    let words = |language| {
        filterc(&["explain", filter, "--lang", language])
            .success()
            .split("\n\n")
            .next()
            .unwrap()
            .to_owned()
    };
    insta::assert_snapshot!(format!("{}\n\n{}", words("en"), words("de")));
}

#[test]
fn every_target_with_its_indexes() {
    let schema = Scratch::new(filterc(&["schema", DOCUMENTS]).success());
    let targets = ["sqlite", "sqlite-indexed", "postgres", "tantivy", "qdrant", "qdrant-native"]
        .map(|target| ["--target", target]);
    let arguments = [
        &["explain", r#"type = "invoice" and amount > 1000"#, "--schema", schema.path()],
        targets.as_flattened(),
    ]
    .concat();
    insta::assert_snapshot!(filterc(&arguments).success());
    filterc(&["explain", r#"title > "m""#, "--target", "qdrant-native", "--schema", schema.path()])
        .fails(1, "error[not_expressible]");
}

#[test]
fn counts_and_a_trace_show_which_clause_empties_the_result() {
    let filter =
        r#"type = "invoice" and (tags = "hr" or tags = "it") and not okf_status = "draft""#;
    insta::assert_snapshot!(
        filterc(&["explain", filter, "--docs", DOCUMENTS, "--why", "7"]).success()
    );

    let explanation =
        filterc(&["explain", filter, "--docs", DOCUMENTS, "--why", "7", "--json"]).json();
    let first = json!({"text": "type = \"invoice\"", "keeps": 3, "without": 3, "empties": true, "parts": []});
    assert_eq!(
        (&explanation["documents"]["matches"], &explanation["documents"]["clause"]["parts"][0]),
        (&json!(0), &first)
    );
    assert_eq!(explanation["why"]["trace"]["parts"][1]["parts"][0]["stored"], r#"["finance"]"#);
    filterc(&["explain", filter, "--docs", DOCUMENTS, "--why", "11"]).fails(2, "the file has 10");
}

#[test]
fn what_only_untidy_documents_show() {
    let documents = r#"{"d": "2024-01-05", "n": 5, "x": null} {"d": "05.01.2024", "n": "7", "x": []} {"d": "2024-01-05T10:00:00+01:00", "x": 1}"#;
    let explanation = with_input(
        &["explain", r#"d >= "2024" and n > 1 and x exists"#, "--docs", "-", "--json"],
        documents,
    )
    .json();
    assert_eq!(codes(&explanation), ["mixed_date_formats", "type_mismatch", "mostly_missing"]);
    // Where only bare dates are stored, a bare date is a fine upper bound.
    assert_eq!(
        codes(
            &with_input(
                &["explain", r#"d <= "2024-12-31""#, "--docs", "-", "--json"],
                r#"{"d": "2024-12-31"}"#
            )
            .json()
        ),
        [""; 0]
    );
}

#[test]
fn a_schema_shows_what_it_can() {
    let schema = Scratch::new(filterc(&["schema", DOCUMENTS]).success());
    let filter = r#"status = "x" and amount > "5" and date = "2024-12-31" and title contains "x""#;
    let checked = filterc(&["check", filter, "--schema", schema.path(), "--json"]).json();
    assert_eq!(
        codes(&checked),
        ["unknown_field", "type_mismatch", "unknown_value", "contains_substring"]
    );
}

#[test]
fn every_code_is_described() {
    for code in Code::ALL {
        assert!(filterc(&["explain", code.as_str()]).success().starts_with(&format!("{code} (")));
    }
    assert_eq!(filterc(&["explain", "empty_in", "--json"]).json()["severity"], "warning");
}
