//! The cases themselves: complete, well formed, and in line with the reference interpreter.

use std::collections::BTreeSet;

use filterc::Code;
use filterc_conformance::{Expected, Rule, Suite, reference};

#[test]
fn every_rule_has_a_case_and_every_case_a_rule() {
    let suite = Suite::builtin();
    let tested: BTreeSet<_> = suite.cases().iter().map(|case| case.rule.as_str()).collect();
    assert_eq!(tested, Rule::all().iter().map(|rule| rule.id.as_str()).collect());
}

#[test]
fn every_error_code_of_the_language_has_a_case() {
    let suite = Suite::builtin();
    let errors = Code::ALL.iter().filter(|code| code.severity() == filterc::Severity::Error);
    let of_other_tools = [Code::NotExpressible, Code::Untranslatable];
    for code in errors.filter(|code| !of_other_tools.contains(code)) {
        assert!(
            suite.cases().iter().any(|case| case.expected == Expected::Error(code.to_string())),
            "{code}"
        );
    }
}

#[test]
fn ids_are_unique_and_every_file_is_embedded() {
    let suite = Suite::builtin();
    let ids: BTreeSet<_> = suite.cases().iter().map(|case| &case.id).collect();
    assert_eq!(ids.len(), suite.cases().len());

    let embedded: BTreeSet<_> =
        ids.iter().map(|id| format!("{}.json", id.split('/').next().unwrap())).collect();
    let folder = std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/cases")).unwrap();
    assert_eq!(
        embedded,
        folder.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect()
    );
}

#[test]
fn the_reference_interpreter_gives_every_expected_answer() {
    for case in Suite::builtin().cases() {
        if let Expected::Matches(expected) = &case.expected {
            let filter = serde_json::from_str(&case.filter).unwrap();
            assert_eq!(&reference::select(&filter, &case.documents), expected, "{}", case.id);
        }
    }
}

#[test]
fn an_invalid_filter_has_exactly_one_fault() {
    for case in Suite::builtin()
        .cases()
        .iter()
        .filter(|case| !matches!(case.expected, Expected::Matches(_)))
    {
        assert_eq!(
            filterc::Filter::from_json(&case.filter).unwrap_err().diagnostics().len(),
            1,
            "{}",
            case.id
        );
    }
}

#[test]
fn every_valid_filter_survives_the_text_form() {
    for case in
        Suite::builtin().cases().iter().filter(|case| matches!(case.expected, Expected::Matches(_)))
    {
        let filter = filterc::Filter::from_json(&case.filter).unwrap();
        assert!(
            filterc::Filter::from_text(filter.to_string()).is_ok_and(|copy| copy == filter),
            "{}",
            case.id
        );
    }
}
