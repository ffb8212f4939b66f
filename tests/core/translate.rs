//! Other systems' filters. `bindings/python/frameworks/test_dialects.py` asks the systems too.

use filterc::translate::{Dialect, Translator};
use filterc::{Code, Filter};

#[test]
fn a_filter_is_translated_whole_or_refused_at_its_place() {
    let cases =
        include_str!("foreign-filters.txt").lines().filter_map(|line| line.split_once(" ⇒ "));
    let mut wrong = Vec::new();
    let mut checked = 0;
    for (case, expected) in cases {
        let (dialect, source) = case.split_once(' ').unwrap();
        let found = match Translator::new(Dialect::from_name(dialect).unwrap()).translate(source) {
            Ok(translation) => translation.filter().plan().root().to_string(),
            Err(error) => format!("{} {}", error.code(), error.first().pointer()),
        };
        let expected = Filter::parse(expected)
            .map_or(expected.to_owned(), |filter| filter.plan().root().to_string());
        if found.trim_end() != expected {
            wrong.push(format!("{case}\n  gets {found}"));
        }
        checked += 1;
    }
    assert!(wrong.is_empty() && checked >= 70, "{checked}\n{}", wrong.join("\n"));
}

#[test]
fn the_label_names_the_documents_on_which_the_source_differs() {
    let label = |dialect, source: &str| {
        Translator::new(dialect).translate(source).unwrap().label().to_owned()
    };
    assert_eq!(label(Dialect::MongoDb, r#"{"a": {"$nin": [1]}}"#), "read as MongoDB's query");
    assert_eq!(
        label(Dialect::Haystack, r#"{"field": "meta.a", "operator": "==", "value": "x"}"#),
        "read as Haystack's conditions (may differ where `a` is a list)"
    );
    assert_eq!(
        label(Dialect::LangChain, r#"{"a": "x", "$not": {"b": "y"}}"#),
        "read as LangChain's filter (may differ where `b` is missing, or `b` is null, or `a` or \
         `b` is a list, or `b` has another type than the operand)"
    );
}

#[test]
fn a_near_counterpart_is_only_offered_as_a_repair() {
    let translator = Translator::new(Dialect::MongoDb);
    let error = translator.translate(r#"{"a": {"$nin": [1]}, "b": {"$ne": null}}"#).unwrap_err();
    let fix = &error.first().fixes()[0];
    assert_eq!(error.code(), Code::Untranslatable);
    assert_eq!(fix.filter().to_string(), "not (a in [1]) and b exists");
    assert!(fix.label().ends_with("(may differ where `b` is null)"), "{}", fix.label());

    let only_these = r#"{"labels": {"$not": {"$elemMatch": {"$nin": ["a", "b"]}}}}"#;
    assert!(translator.translate(only_these).unwrap_err().first().fixes().is_empty());
}

#[test]
fn only_paths_under_the_metadata_key_are_fields() {
    let translator = Translator::new(Dialect::Qdrant).with_metadata_key(Some("metadata"));
    let on = |key: &str| {
        translator
            .translate(format!(r#"{{"must": [{{"key": "{key}", "match": {{"value": 1}}}}]}}"#))
    };
    assert_eq!(on("metadata.a").unwrap().filter().to_string(), "a = 1");
    for outside in ["page_content", "metadata", "metadata_a", "metadata.a.b"] {
        assert_eq!(on(outside).unwrap_err().code(), Code::Untranslatable, "{outside}");
    }
}
