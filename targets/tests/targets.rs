//! Each target's queries, pinned, so that a change shows even where its engine runs on demand.
#![allow(clippy::unwrap_used)]

use filterc::{Canonical, Filter};
use filterc_targets::{ALL, OptionError, Options, Stores, Target};
use serde_json::{Value, json};

const FILTERS: [&str; 5] = [
    "false",
    r#"tags in ["hr", "it"] and type != "memo""#,
    r#"date >= "2024" and date < "2025-02""#,
    r#"amount <= 1.5 or not type exists"#,
    r#"type > "m""#,
];

fn schema() -> Value {
    json!({"version": 1, "fields": {
        "type": {"type": "string"}, "tags": {"type": "string", "list": true},
        "amount": {"type": "number"}, "date": {"type": "timestamp", "format": "YYYY-MM-DD"},
    }})
}

#[test]
fn every_target_compiles_as_pinned() {
    for spec in ALL {
        let target = Target::open(spec.name, Options::new().with("schema", schema())).unwrap();
        let mut pinned = String::new();
        for text in FILTERS {
            let filter = Filter::parse(text).unwrap();
            let query = target.compile(&filter);
            assert!(query.is_ok() || !spec.complete);
            pinned += &format!(
                "{text}\n  {}\n",
                query.map_or_else(|error| error.to_string(), |query| query.to_string())
            );
            pinned.extend(
                target.setup("docs", &filter).steps.iter().map(|step| format!("    {step}\n")),
            );
        }
        insta::assert_snapshot!(spec.name, pinned);
    }
}

#[test]
fn every_target_stores_what_its_entry_says_and_checks_the_schema() {
    let document = |fields| Canonical::new(fields).unwrap();
    for spec in ALL {
        let target = Target::open(spec.name, Options::new().with("schema", schema())).unwrap();
        let memo = document(json!({"type": "memo"}));
        assert_eq!(target.encode(&memo).unwrap().is_none(), spec.stores == Stores::AsIs);
        let has_document = target.record(&memo).unwrap()["type"] == "memo";
        assert_eq!(has_document, !matches!(spec.stores, Stores::Apart(_)));
        assert_eq!(target.encode(&document(json!({"type": 1}))).unwrap_err().field(), Some("type"));
        if let Stores::Beside(key) = spec.stores {
            assert_eq!(target.record(&document(json!({key: 1}))).unwrap_err().field(), Some(key));
        }
    }
}

#[test]
fn an_option_has_one_definition_and_no_target_ignores_one() {
    let every: Vec<_> = ALL.iter().flat_map(|spec| spec.options).collect();
    for option in &every {
        assert!(every.iter().all(|other| other.name != option.name || other == option));
        for spec in ALL.iter().filter(|spec| !spec.takes(option.name)) {
            let opened = Target::open(spec.name, Options::new().with(option.name, 1));
            assert_eq!(opened.unwrap_err(), OptionError::Unknown(option.name.into()));
        }
    }
}
