//! What a scope may be made of, and what it then reads and writes.

use filterc::Filter;
use filterc::schema::Schema;
use filterc::scope::{Scope, ScopeError};
use serde_json::json;

fn acme() -> Scope {
    Scope::from_values(&json!({"tenant": "acme"})).unwrap()
}

fn of_filter(text: &str) -> Result<Scope, ScopeError> {
    Scope::from_filter(&Filter::parse(text).unwrap())
}

fn schema() -> Schema {
    let fields = json!({"tenant": {"type": "string"}, "year": {"type": "integer"}});
    Schema::from_json(&json!({"version": 1, "fields": fields}).to_string()).unwrap()
}

#[test]
fn only_plain_values_make_a_scope_without_a_filter() {
    for (values, advice) in [
        (json!(null), "leave it out"),
        (json!({}), "leave it out"),
        (json!("tenant = 1"), "pass a Filter"),
        (json!(7), "plain values"),
        (json!({"tenant": null}), "no value for `tenant`"),
        (json!({"tenant": {"$ne": ""}}), "pass a Filter"),
        (json!({"tenant": ["a", "b"]}), "pass a Filter"),
        (json!({"$or": [{"tenant": "a"}]}), "pass a Filter"),
        (json!({"a.b": 1}), "invalid"),
    ] {
        let message = Scope::from_values(&values).unwrap_err().to_string();
        assert!(message.contains(advice), "{values}: {message}");
    }
}

#[test]
fn a_filter_that_every_document_passes_is_no_scope() {
    for text in ["true", "a = 1 or a != 1", "not a in []", "not a > 2 or a > 1"] {
        assert!(of_filter(text).unwrap_err().to_string().contains("every document"), "{text}");
    }
    assert!(of_filter("false").is_ok());
    let wrong_type = of_filter("tenant != 7").unwrap().with_schema(schema());
    assert!(wrong_type.unwrap_err().to_string().contains("obeys the schema"));
}

#[test]
fn an_undecided_filter_is_no_scope() {
    // Every document passes, since 12 pigeons do not fit 11 holes. No solver shows that quickly.
    let mut ways = Vec::new();
    for pigeon in 0..12 {
        let homeless: Vec<_> = (0..11).map(|hole| format!("p{pigeon} != {hole}")).collect();
        ways.push(format!("({})", homeless.join(" and ")));
        for other in 0..pigeon {
            ways.extend((0..11).map(|hole| format!("(p{pigeon} = {hole} and p{other} = {hole})")));
        }
    }
    let pigeons = Filter::parse(ways.join(" or "));
    let message = Scope::from_filter(&pigeons.unwrap()).unwrap_err().to_string();
    assert!(message.contains("too intricate"), "{message}");
}

#[test]
fn a_written_document_names_this_tenant_alone() {
    assert_eq!(acme().stamp(json!({"a": 1.0})).unwrap(), json!({"a": 1.0, "tenant": "acme"}));
    assert!(acme().stamp(json!({"tenant": ["acme"]})).is_ok());
    for tenant in [json!("other"), json!(["acme", "other"]), json!([]), json!(null), json!({})] {
        let document = json!({"tenant": tenant});
        assert!(!acme().may_change(&document), "{document}");
        assert!(acme().stamp(document).unwrap_err().to_string().contains("`tenant`"));
    }
    assert!(acme().stamp(json!([])).is_err());
}

#[test]
fn a_filter_has_the_plain_values_that_all_of_it_depends_on() {
    let scope = of_filter("t = 1 and team in [2, 3] and tags contains 4 and (a = 5 or b = 6)");
    let scope = scope.unwrap();
    assert_eq!(json!(scope.values()), json!({"t": 1}));
    assert!(scope.stamp(json!({"team": [2, 3], "tags": [4, 9], "a": 5})).is_ok());
    assert!(scope.stamp(json!({"team": [2, 9], "tags": 4, "a": 5})).is_err());
    assert!(scope.stamp(json!({"team": 2, "tags": 4})).is_err());
}

#[test]
fn narrowing_never_widens() {
    let ann = acme().narrow(&Scope::from_values(&json!({"user": "ann"})).unwrap()).unwrap();
    assert_eq!(ann.stamp(json!({})).unwrap(), json!({"tenant": "acme", "user": "ann"}));
    assert!(!ann.may_read(&json!({"tenant": "other", "user": "ann"})));
    assert_eq!(acme().narrow(&Scope::unrestricted()).unwrap().filter(), acme().filter());

    let both = acme().narrow(&Scope::from_values(&json!({"tenant": "other"})).unwrap()).unwrap();
    assert!(both.stamp(json!({})).is_err());
    assert!(both.stamp(json!({"tenant": ["acme", "other"]})).is_err());
}

#[test]
fn a_schema_binds_new_documents_but_does_not_lock_old_ones() {
    let scope = Scope::unrestricted().with_schema(schema()).unwrap().narrow(&acme()).unwrap();
    let broken = json!({"tenant": "acme", "year": "2024"});
    assert!(scope.may_change(&broken));
    assert!(scope.stamp(broken).unwrap_err().to_string().contains("`year`"));
    assert_eq!(scope.fields(), ["tenant", "year"]);
}

#[test]
fn a_refused_id_tells_nothing_of_its_record() {
    let refusal = acme().check_overwrite("7", &json!({"tenant": "secret"})).unwrap_err();
    assert!(refusal.to_string().contains("`7`") && !refusal.to_string().contains("secret"));
    assert!(acme().check_overwrite("7", &json!({"tenant": "acme"})).is_ok());
}
