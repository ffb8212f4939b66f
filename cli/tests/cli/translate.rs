//! `filterc translate`. The core's tests have the dialects in detail.

use serde_json::json;

use crate::{filterc, with_input};

#[test]
fn only_the_filter_goes_to_standard_output() {
    let source = r#"{"must": [{"key": "metadata.a", "range": {"gt": 1, "lt": 5}}]}"#;
    let arguments = ["translate", "--from", "qdrant", "--metadata-key", "metadata", "-"];
    let run = with_input(&arguments, source);
    assert_eq!(run.json(), json!({"a": {"$gt": 1, "$lt": 5}}));
    assert!(run.stderr.contains("may differ where `a` is a list"), "{}", run.stderr);

    let report = with_input(&[&arguments[..], &["--json"]].concat(), source).json();
    assert_eq!(report["filter"], run.json());
    assert_eq!(report["differences"], json!([{"field": "a", "stored": "list"}]));
}

#[test]
fn nothing_is_printed_of_a_filter_with_an_untranslatable_part() {
    let run = filterc(&["translate", "--from", "langchain", r#"{"a": 1, "b": {"$like": "x%"}}"#]);
    assert_eq!(run.stdout, "");
    run.fails(1, "error[untranslatable]: `$like` has no exact counterpart");
    filterc(&["translate", "--from", "sql", "{}"]).fails(2, "llama-index");
}
