//! Options, refusals and what is stored.

use filterc::{Canonical, Filter};
use filterc_targets::{ALL, OptionError, Options, Spec, Stores, Target, find};
use serde_json::{Value, json};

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
    let named = |name| open(find(name).unwrap());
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
    let derived = open(find("opensearch").unwrap());
    assert!(derived.compile(&any(511, "f", Value::from)).is_ok());
    assert!(derived.compile(&any(511, "amount", |at| json!({"$gt": at}))).is_ok());
    let refusal = derived.compile(&any(512, "f", Value::from)).unwrap_err();
    assert!(refusal.to_string().contains("1025 clauses"), "{refusal}");
    let raised = Target::open("opensearch", Options::new().with("max_clauses", 1025)).unwrap();
    assert!(raised.compile(&any(512, "f", Value::from)).is_ok());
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

#[test]
fn qdrant_has_no_token_for_a_string_that_no_operand_can_equal() {
    let target = Target::open("qdrant", Options::new()).unwrap();
    let tokens = |bytes| {
        let record = target.record(&Canonical::new(json!({"a": "x".repeat(bytes)})).unwrap());
        record.unwrap()["filterc_v1"]["tokens"].as_array().unwrap().len()
    };
    assert_eq!([tokens(8192), tokens(8193), tokens(9000)], [3, 2, 2]);
}

/// PostgreSQL scans the index for every combination of the lists, which here would be 2^40 times.
#[test]
fn postgres_gives_its_index_only_a_few_of_many_conjoined_equalities() {
    let filter = json!({"a": {"$contains": Vec::from_iter(0..40)}, "$or": [{"b": 1}, {"c": 1}]});
    let target = Target::open("postgres", Options::new().with("column", "m")).unwrap();
    let query = json!(target.compile(&Filter::from_value(&filter).unwrap()).unwrap());
    assert_eq!(query["sql"].as_str().unwrap().matches(r#""m" @> ANY"#).count(), 8);
}

#[test]
fn a_json_column_compiles_alike_alone_and_as_the_rest_of_a_table() {
    let ranges: Vec<_> = (0..9).map(|n| json!({"a": {"$gte": 2 * n, "$lt": 2 * n + 1}})).collect();
    let filter = Filter::from_value(&json!({"$or": ranges, "b": {"$ne": 1}})).unwrap();
    let only_rest = json!({"version": 1, "rest": {"column": "metadata", "type": "jsonb"}});
    for name in ["postgres", "sqlite", "duckdb"] {
        let options = Options::new().with("table", "app.chunks");
        let [alone, as_rest] =
            [options.clone(), options.with("columns", only_rest.clone())].map(|options| {
                Target::open(name, options).unwrap().compile(&filter).unwrap().to_string()
            });
        assert_eq!(alone, as_rest);
        assert!(!alone.contains("app.chunks"), "{alone}");
    }
}

#[test]
fn qdrant_refuses_numbers_on_an_integer_index_and_sends_no_year_0000() {
    let info = json!({"result": {"payload_schema": {"m.amount": {"data_type": "integer"}}}});
    let options = Options::new()
        .with("schema", schema())
        .with("payload_key", "m")
        .with("collection_info", info);
    let target = Target::open("qdrant-native", options).unwrap();
    let compile = |text| target.compile(&Filter::parse(text).unwrap());
    assert!(compile("amount > 1").unwrap_err().to_string().contains("index it as a float"));
    for text in [r#"date <= "9999-12-31""#, r#"date > """#, r#"date = "0000-01-01""#] {
        assert!(!compile(text).unwrap().to_string().contains("0000-01-01T"), "{text}");
    }
}

#[test]
fn a_filter_for_mongodbs_vector_search_has_no_guard_and_no_fraction_in_a_list() {
    let target = Target::open("mongodb", Options::new().with("vector_search", true)).unwrap();
    let filter = Filter::parse(r#"a in [1, 2.5] and not d > "2024-01-01""#).unwrap();
    let either = json!({"$or": [{"a": {"$eq": 1}}, {"a": {"$eq": 2.5}}]});
    let expected = json!({"$and": [either, {"$nor": [{"d": {"$gt": "2024-01-01"}}]}]});
    assert_eq!(json!(target.compile(&filter).unwrap()), expected);
}
