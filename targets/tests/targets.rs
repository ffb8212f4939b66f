//! Each target's queries, pinned, so that a change shows even where its engine runs on demand.
#![allow(clippy::unwrap_used)]

use filterc::{Canonical, Filter};
use filterc_targets::{ALL, OptionError, Options, Spec, Stores, Target};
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

fn open(spec: &Spec) -> Target {
    let columns = json!({"version": 1, "fields": {
        "type": {"type": "text"}, "tags": {"type": "text", "array": true},
        "amount": {"type": "float64"}, "date": {"type": "date"},
    }});
    let mapping = json!({"docs": {"mappings": {"properties": {
        "type": {"type": "keyword"}, "amount": {"type": "double"}, "date": {"type": "date"},
        "tags": {"type": "text", "fields": {"keyword": {"type": "keyword", "ignore_above": 256}}},
    }}}});
    let mut options = Options::new().with("schema", schema());
    for (name, file) in [("columns", columns), ("mapping", mapping)] {
        if spec.needs.contains(&name) {
            options = options.with(name, file);
        }
    }
    Target::open(spec.name, options).unwrap()
}

#[test]
fn every_target_compiles_as_pinned() {
    for spec in ALL {
        let target = open(spec);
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
        let target = open(spec);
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

/// A change here needs a new version of the format.
#[test]
fn every_derived_format_is_as_pinned() {
    let document = json!({"type": "memo", "amount": 0.1, "date": "2024-03-01", "x": [1, 9, null]});
    let document = Canonical::new(document).unwrap();
    let mut pinned = String::new();
    for spec in ALL.iter().filter(|spec| matches!(spec.stores, Stores::Beside(_))) {
        let (target, name) = (open(spec), spec.name);
        let mut record = target.record(&document).unwrap();
        record.sort_all_objects();
        pinned += &format!("{name}\n  {record}\n  {}\n", target.unencoded().unwrap());
    }
    insta::assert_snapshot!("derived", pinned);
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

fn with_mapping(declared: Value, mapped: Value) -> Target {
    let schema = json!({"version": 1, "fields": {"f": declared}});
    let options = Options::new().with("schema", schema).with("mapping", mapped);
    Target::open("opensearch-native", options).unwrap()
}

#[test]
fn opensearch_refuses_what_its_mapping_has_lost() {
    let of = |entry| json!({"properties": {"f": entry}});
    let (keyword, text) = (json!({"type": "keyword"}), json!({"type": "string"}));
    let short = of(json!({"type": "keyword", "ignore_above": 3}));
    let micros = json!({"type": "timestamp", "format": "YYYY-MM-DDTHH:MM:SS.ssssssZ"});
    let day = json!({"type": "timestamp", "format": "YYYY-MM-DD"});
    let copying = json!({"properties": {"f": keyword, "g": {"type": "keyword", "copy_to": "f"}}});
    let alias = json!({"a": {"mappings": of(keyword)}, "b": {"mappings": short}});
    for (declared, mapped, filter, reason) in [
        (json!({"type": "number"}), of(json!({"type": "long"})), "f = 10", "rounded"),
        (json!({"type": "number"}), of(json!({"type": "float"})), "f > 1", "rounded"),
        (json!({"type": "number"}), of(json!({"type": "double"})), "f = 1e16", "rounds"),
        (text.clone(), of(json!({"type": "text"})), "f = 'a'", "as text"),
        (text.clone(), of(json!({"type": "date"})), "f = 'a'", "not the declared"),
        (text.clone(), of(json!({"type": "keyword", "normalizer": "x"})), "f = 'a'", "changes"),
        (text.clone(), of(json!({"type": "keyword", "null_value": "a"})), "f = 'a'", "changes"),
        (text.clone(), short.clone(), "f = 'ab😀'", "ignore_above"),
        (text.clone(), short.clone(), "f > 'a'", "ignore_above"),
        (text.clone(), short, "f exists", "ignore_above"),
        (text.clone(), copying, "f = 'a'", "copy_to"),
        (text.clone(), alias, "f = 'a'", "differently"),
        (
            text.clone(),
            json!({"properties": {"mappings": {"derived": {"f": {}}}}}),
            "f = 'a'",
            "script",
        ),
        (text, json!({"mappings": {}}), "f != 'a'", "lacks"),
        (micros, of(json!({"type": "date"})), "f = '2024-01-01T00:00:00.000001Z'", "milli"),
        (day.clone(), of(json!({"type": "date", "ignore_malformed": true})), "f exists", "drops"),
        (day, of(json!({"type": "date", "format": "yyyy-dd-MM"})), "f > '2024'", "changes"),
    ] {
        let filter = Filter::parse(filter.replace('\'', "\"")).unwrap();
        let refusal = with_mapping(declared, mapped).compile(&filter).unwrap_err().to_string();
        assert!(refusal.contains(reason), "{refusal}");
    }
}

#[test]
fn a_document_that_the_engine_would_alter_is_refused() {
    let named = |name| open(Spec::find(name).unwrap());
    let as_long =
        with_mapping(json!({"type": "number"}), json!({"properties": {"f": {"type": "long"}}}));
    for (target, field, value) in [
        (&as_long, "f", json!(10.5)),
        (&named("chroma-native"), "amount", json!(0.300_000_000_000_000_04)),
        (&named("chroma-native"), "other", json!([1, "a"])),
        (&named("chroma-native"), "other", json!([9_007_199_254_740_991_i64, 0.5])),
        (&named("chroma-native"), "chroma:x", json!(1)),
        (&named("lancedb"), "tags", json!("hr")),
        (&named("lancedb"), "amount", json!(9_007_199_254_740_993_i64)),
        (&named("lancedb"), "other", json!(1)),
        (&named("mongodb"), "_id", json!([1])),
    ] {
        let fault = target.record(&Canonical::new(json!({field: value})).unwrap()).unwrap_err();
        assert_eq!(fault.field(), Some(field), "{target:?}");
    }
}

#[test]
fn a_query_past_its_engines_limit_is_refused() {
    let any = |count, field: &str, value: fn(i64) -> Value| {
        let parts = (0..count).map(|at| json!({field: value(at), format!("x{at}"): true}));
        Filter::from_value(&json!({"$or": Vec::from_iter(parts)})).unwrap()
    };
    let derived = open(Spec::find("opensearch").unwrap());
    assert!(derived.compile(&any(512, "f", Value::from)).is_ok());
    assert!(derived.compile(&any(512, "amount", |at| json!({"$gt": at}))).is_ok());
    let refusal = derived.compile(&any(513, "f", Value::from)).unwrap_err();
    assert!(refusal.to_string().contains("1026 clauses"), "{refusal}");
    let raised = Target::open("opensearch", Options::new().with("max_clauses", 1026)).unwrap();
    assert!(raised.compile(&any(513, "f", Value::from)).is_ok());
}

#[test]
fn lancedb_refuses_the_types_that_it_would_cast() {
    let filter = Filter::parse(r#"f > 0 or f > "0""#).unwrap();
    for column in [json!({"type": "decimal"}), json!({"type": "uuid"})] {
        let columns = json!({"version": 1, "fields": {"f": column}});
        let target = Target::open("lancedb", Options::new().with("columns", columns)).unwrap();
        assert!(target.compile(&filter).unwrap_err().to_string().contains("would cast"));
    }
}
