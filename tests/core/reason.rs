//! Examples, implications and comparisons, on cases worked out from the rules.

use filterc::Filter;
use filterc::columns::Columns;
use filterc::reason::Relation::{Disjoint, Equal, Narrower, Overlapping, Unknown, Wider};
use filterc::reason::{Reasoner, Relation};
use filterc::schema::Schema;
use serde_json::{Value, json};

pub fn schema() -> Schema {
    let fields = json!({
        "tenant": {"type": "string", "values": ["acme", "globex"]},
        "year": {"type": "integer"},
        "price": {"type": "number"},
        "flag": {"type": "boolean"},
        "maybe": {"type": "boolean", "nullable": true},
        "tags": {"type": "string", "list": true},
        "day": {"type": "timestamp", "format": "YYYY-MM-DD"},
        "time": {"type": "timestamp", "format": "YYYY-MM-DDTHH:MM:SSZ"},
    });
    Schema::from_json(&json!({"version": 1, "fields": fields}).to_string()).unwrap()
}

pub fn columns() -> Columns {
    let fields = json!({
        "id": {"type": "int64"},
        "real": {"type": "float32"},
        "double": {"type": "float64"},
        "key": {"type": "uuid"},
        "labels": {"type": "text", "array": true},
        "state": {"type": "enum", "labels": ["open", "closed"]},
    });
    Columns::from_json(&json!({"version": 1, "fields": fields}).to_string()).unwrap()
}

/// More pigeons than holes: no document matches, and every proof of that is long.
pub fn pigeons(holes: usize) -> Filter {
    let mut clauses = Vec::new();
    let all_holes: Vec<_> = (0..holes).collect();
    for pigeon in 0..=holes {
        clauses.push(format!("p{pigeon} in {all_holes:?}"));
        for other in 0..pigeon {
            let apart = |hole| format!("(p{pigeon} != {hole} or p{other} != {hole})");
            clauses.extend((0..holes).map(apart));
        }
    }
    filter(&clauses.join(" and "))
}

fn filter(text: &str) -> Filter {
    Filter::parse(text).unwrap()
}

fn assert_examples(reasoner: Reasoner<'_>, cases: &[(&str, Value)]) {
    for (text, expected) in cases {
        assert_eq!(json!(reasoner.example(&filter(text)).unwrap()), *expected, "{text}");
    }
}

fn assert_relations(reasoner: Reasoner<'_>, cases: &[(&str, &str, Relation)]) {
    for (first, second, expected) in cases {
        let comparison = reasoner.compare(&filter(first), &filter(second));
        assert_eq!(comparison.relation, *expected, "{first} | {second}: {comparison:?}");
        let implies = reasoner.implies(&filter(first), &filter(second));
        assert_eq!(implies, Ok(matches!(expected, Equal | Narrower)), "{first} | {second}");
    }
}

#[test]
fn examples_are_small_and_natural() {
    let cases = [
        ("true", json!({})),
        (r#"status != "draft""#, json!({})),
        ("year > 2024", json!({"year": 2025})),
        ("year < 2024", json!({"year": 2023})),
        ("year >= 2024 and year <= 2030", json!({"year": 2024})),
        ("year > 2024 and year < 2025", json!({"year": 2024.5})),
        ("year > 1 and not year in [2, 3, 4]", json!({"year": 5})),
        ("price > 0.1 and price < 0.2", json!({"price": 0.15})),
        ("a > 6 and a < 4", json!({"a": [3, 7]})),
        ("a in [1, 2] and a in [2, 3]", json!({"a": 2})),
        ("a contains [1, 2] or (b = 1 and a = 1)", json!({"a": 1, "b": 1})),
        (r#"date > "2024-12-31""#, json!({"date": "2025-01-01"})),
        (r#"date < "2024""#, json!({"date": "2023-12-31"})),
        (r#"at > "2024-02-28T10:00:00Z""#, json!({"at": "2024-02-29T10:00:00Z"})),
        (r#"d > "2024-12-31" and d < "2025-01-01""#, json!({"d": "2024-12-31T00:00:00Z"})),
        (r#"name > "x""#, json!({"name": "y"})),
        (r#"name > "ab" and name < "ac""#, json!({"name": "aba"})),
        (r#"name in ["\n", "x"]"#, json!({"name": "x"})),
        (r#"a exists and not a <= "x" and not a > "x\u0001""#, json!({"a": null})),
        ("a exists", json!({"a": "other"})),
        ("a exists and not a >= 5", json!({"a": 4})),
    ];
    assert_examples(Reasoner::new(), &cases);
}

#[test]
fn the_narrowest_gaps_are_found_and_no_others() {
    let cases = [
        (r#"a > "x" and not a >= "x\u0002""#, json!({"a": "x\u{1}"})),
        (r#"a > "x" and not a >= "x\u0001""#, json!(null)),
        (r#"a < """#, json!(null)),
        (r#"a < "\u0001""#, json!({"a": ""})),
        ("a > 0 and not a >= 1e-323", json!({"a": 5e-324})),
        ("a > 0 and not a >= 5e-324", json!(null)),
        ("a > 9007199254740992 and not a >= 9007199254740994", json!({"a": 9007199254740993_i64})),
        ("a > 9007199254740992 and not a >= 9007199254740993", json!(null)),
        ("a > 9223372036854775807 and not a >= 9223372036854775808.0", json!(null)),
        ("a < -9223372036854775808 and not a <= -9223372036854777856.0", json!(null)),
        ("a > 1.7976931348623157e308", json!(null)),
        ("a < -1.7976931348623157e308", json!(null)),
        ("a = 1 and a != 1.0", json!(null)),
    ];
    assert_examples(Reasoner::new(), &cases);
}

#[test]
fn examples_obey_a_schema() {
    let cases = [
        ("year > 2024 and year < 2025", json!(null)),
        ("year > 9007199254740991", json!(null)),
        (r#"year = "2024""#, json!(null)),
        (r#"tenant exists and tenant != "acme""#, json!({"tenant": "globex"})),
        (r#"tenant contains ["a", "b"]"#, json!(null)),
        (r#"tags contains ["a", "b"]"#, json!({"tags": ["a", "b"]})),
        ("flag exists and not flag in [true, false]", json!(null)),
        ("maybe exists and not maybe in [true, false]", json!({"maybe": null})),
        (r#"day > "2023-02-28" and day < "2023-03-01""#, json!(null)),
        (r#"day > "2024-02-28" and day < "2024-03-01""#, json!({"day": "2024-02-29"})),
        (r#"day > "9999-12-31""#, json!(null)),
        (r#"time >= "2024-06""#, json!({"time": "2024-06-01T00:00:00Z"})),
        ("time exists", json!({"time": "2025-01-01T00:00:00Z"})),
    ];
    assert_examples(Reasoner::new().with_schema(&schema()), &cases);
}

#[test]
fn examples_are_documents_that_a_row_stands_for() {
    let last = "ffffffff-ffff-ffff-ffff-ffffffffffff";
    let cases = [
        ("id > 9223372036854775806", json!({"id": i64::MAX})),
        ("id > 1 and id < 2", json!(null)),
        ("real > 0.1 and real < 0.10000001", json!(null)),
        ("real > 0.1 and real < 0.10000002", json!({"real": 0.10000001})),
        ("double = 9007199254740993", json!(null)),
        ("double exists and not double > 0 and not double <= 0", json!({"double": null})),
        (r#"key > "ffffffff-ffff-ffff-ffff-fffffffffffe""#, json!({"key": last})),
        (r#"key > "g" or key = "FFFFFFFF-FFFF-FFFF-FFFF-FFFFFFFFFFFF""#, json!(null)),
        (r#"labels = "a""#, json!({"labels": ["a"]})),
        (r#"labels exists and not labels >= """#, json!({"labels": []})),
        (r#"state exists and not state in ["open", "closed"]"#, json!({"state": "other"})),
        ("no_column exists", json!(null)),
    ];
    assert_examples(Reasoner::new().with_columns(&columns()), &cases);
}

#[test]
fn the_relation_is_the_first_that_holds() {
    let cases = [
        ("a = 1 or a = 2", "a in [2, 1.0]", Equal),
        ("a in []", "b = 1 and b != 1", Equal),
        ("a in []", "b = 1", Narrower),
        ("a > 5", "a >= 5", Narrower),
        ("not a > 1", "a <= 1 and not a > 1", Wider),
        ("a = 1", "a != 1", Disjoint),
        ("a = 1", "a = 2", Overlapping),
        ("year > 2024", "year >= 2025", Wider),
    ];
    assert_relations(Reasoner::new(), &cases);
    let cases = [
        ("year > 2024", "year >= 2025", Equal),
        ("price > 2024", "price >= 2025", Wider),
        (r#"tenant = "a""#, r#"tenant = "b""#, Disjoint),
        (r#"day <= "2024-12-31""#, r#"day < "2025""#, Equal),
        (r#"time <= "2024-12-31""#, r#"time < "2025""#, Narrower),
    ];
    assert_relations(Reasoner::new().with_schema(&schema()), &cases);
}

#[test]
fn an_answer_that_hangs_on_a_list_names_the_field() {
    let list_fields = |reasoner: Reasoner<'_>, first, second| {
        reasoner.compare(&filter(first), &filter(second)).list_fields
    };
    let anything = Reasoner::new();
    assert_eq!(list_fields(anything, r#"tenant = "a""#, r#"tenant != "b""#), ["tenant"]);
    assert_eq!(list_fields(anything, "a = 1 and b in [1, 2]", "a = 2 and b in [2, 3]"), ["a"]);
    assert!(list_fields(anything, "a in [1, 2]", "a in [2, 3]").is_empty());
    let schema = schema();
    assert!(
        list_fields(anything.with_schema(&schema), r#"tags = "a""#, r#"tags = "b""#).is_empty()
    );
}

#[test]
fn past_the_budget_there_is_no_answer() {
    let reasoner = Reasoner::new();
    assert_eq!(reasoner.example(&pigeons(5)), Ok(None));
    let comparison = reasoner.compare(&pigeons(11), &filter("a = 1"));
    assert_eq!(comparison.relation, Unknown);
    assert_eq!(json!(comparison)["only_second"], Value::Null);
}

#[test]
fn the_largest_filters_are_decided() {
    let list = |count: i64| filter(&format!("a in {:?}", Vec::from_iter(0..count)));
    let comparison = Reasoner::new().compare(&list(100_000), &list(99_999));
    assert_eq!(comparison.relation, Wider);
    assert_eq!(comparison.only_first, Some(json!({"a": 99_999})));

    let ranges = |width: i64| {
        let range = |at: i64| format!("(year >= {} and year < {})", 10 * at, 10 * at + width);
        filter(&(0..1_000).map(range).collect::<Vec<_>>().join(" or "))
    };
    let schema = schema();
    let comparison = Reasoner::new().with_schema(&schema).compare(&ranges(3), &ranges(4));
    assert_eq!(comparison.relation, Narrower);
}

#[test]
fn each_condition_gets_the_documents_on_which_it_alone_decides() {
    let rule = filter(r#"tenant = "acme" and (year >= 2024 or not flag exists)"#);
    let found = Reasoner::new().deciding_documents(&rule);
    assert!(found.is_complete);
    let deciding_years: Vec<_> = (found.documents.iter())
        .filter(|document| document["tenant"] == "acme" && document.get("flag").is_some())
        .map(|document| document.get("year"))
        .collect();
    assert!(deciding_years.contains(&None));
    for year in [json!(2023), json!(2024), json!(2025), json!([2024]), json!("2024"), json!(null)] {
        assert!(deciding_years.contains(&Some(&year)), "{year}");
    }

    let schema = schema();
    let fitting = Reasoner::new().with_schema(&schema).deciding_documents(&rule).documents;
    assert!(fitting.len() > 10);
    for document in fitting {
        schema.check(&filterc::Canonical::new(document).unwrap()).unwrap();
    }
}
