//! Each target's output and each stored format, pinned. A change to a stored format needs a new
//! version, not a new snapshot.

use filterc::schema::Schema;
use filterc::{Canonical, Filter};
use filterc_qdrant::{Derived, Native};
use filterc_sql::{Condition, Placeholders, Postgres, SideTable, Sqlite};
use insta::assert_snapshot;
use serde_json::json;

const FILTERS: &[&str] = &[
    "true",
    "false",
    r#"type = "invoice""#,
    r#"tags in ["hr", 1, 2.5, true]"#,
    r#"date >= "2024-01-01" and date < "2025-01-01""#,
    r#"type = "invoice" and amount > 1000 and not owner exists"#,
    r#"amount <= 1.5 or type < "m""#,
    r#"status != "draft" and (not expires exists or expires > "2026-10-23T00:00:00Z")"#,
];

fn schema() -> Schema {
    let fields = r#"{
        "type": {"type": "string"}, "status": {"type": "string"}, "owner": {"type": "string"},
        "tags": {"type": "string", "list": true}, "amount": {"type": "number", "nullable": true},
        "date": {"type": "timestamp", "format": "YYYY-MM-DD"},
        "expires": {"type": "timestamp", "format": "YYYY-MM-DDTHH:MM:SSZ"}
    }"#;
    Schema::from_json(&format!(r#"{{"version": 1, "fields": {fields}}}"#)).unwrap()
}

fn each_filter(more: &[&str], compile: impl Fn(&Filter) -> String) -> String {
    let entry = |text: &&str| format!("{text}\n{}\n", compile(&Filter::parse(text).unwrap()));
    FILTERS.iter().chain(more).map(entry).collect::<Vec<_>>().join("\n")
}

fn sql<P: serde::Serialize>(condition: Condition<P>) -> String {
    let (sql, params) = condition.into_parts();
    format!("  {sql}\n  {}", json!(params))
}

fn document() -> Canonical {
    let metadata = json!({
        "date": "2024-03-01T10:00:00Z", "id": "4711-abcdef", "page n": [-2, 19.99, 3], "ok": true, "none": null,
        "tags": ["#hash", "human resources", 7], "x.y": 1,
    });
    Canonical::new(metadata).unwrap()
}

#[test]
fn sqlite() {
    let plain = Sqlite::new("metadata");
    let more = [r#"`it's "x"` in [2,3,4,5,6,7,8,9,10]"#, "a in [2,3,4,5,6,7,8,9]", "a > 1"];
    assert_snapshot!(each_filter(&more, |filter| format!(
        "{}\n  {:?}",
        sql(plain.compile(filter)),
        plain.indexes("docs", filter)
    )));
    let typed = Sqlite::new("meta").table("d").first_parameter(3).schema(schema());
    assert_snapshot!("sqlite_with_options", each_filter(&[], |filter| sql(typed.compile(filter))));
}

#[test]
fn sqlite_indexed() {
    let side = SideTable::new("side").table("d").id_column("key").first_parameter(2);
    assert_snapshot!(each_filter(&[], |filter| sql(side.compile(filter))));
    let probing = side.clone().few_candidates();
    assert_snapshot!(
        "sqlite_indexed_few_candidates",
        each_filter(&[], |filter| sql(probing.compile(filter)))
    );

    let sql_of = |side: SideTable| {
        side.few_candidates().compile(&Filter::parse("a = 1").unwrap()).sql().to_owned()
    };
    assert!(
        sql_of(SideTable::new("s")).starts_with("EXISTS")
            && sql_of(side.clone().id_column("doc")).starts_with("EXISTS")
    );

    let document = document();
    let rows = SideTable::rows(&document)
        .into_iter()
        .map(|row| format!("{} {} {}", row.field, row.kind, row.value));
    let lines: Vec<_> = side
        .create_sql()
        .into_iter()
        .chain([side.insert_sql(), side.delete_sql()])
        .chain(rows)
        .collect();
    assert_snapshot!("stored_side_table_v1", lines.join("\n"));
}

#[test]
fn postgres() {
    let plain = Postgres::new("metadata");
    let lists = [100, 101].map(|length| format!("a in {}", json!((0..length).collect::<Vec<_>>())));
    let shown = |filter: &Filter| {
        format!("{}\n  {}", sql(plain.compile(filter)), plain.indexes("docs", filter).join("\n  "))
    };
    assert_snapshot!(each_filter(&[&lists[0], &lists[1], r"`it's 100%?\` exists"], shown));
    let typed =
        Postgres::new("100%").table("d").placeholders(Placeholders::Percent).schema(schema());
    assert_snapshot!(
        "postgres_with_options",
        each_filter(&[], |filter| sql(typed.compile(filter)))
    );
    assert!(
        plain.first_parameter(7).compile(&Filter::parse("a != 1").unwrap()).sql().contains("$7::")
    );
}

#[cfg(feature = "tantivy")]
#[test]
fn tantivy() {
    assert_snapshot!(each_filter(&[], |filter| format!(
        "  {}",
        filterc_tantivy::query_tree(filter)
    )));
    let terms = filterc_tantivy::FilterField::terms(&document());
    assert_snapshot!(
        "stored_tantivy_v1",
        terms.iter().map(|term| format!("{}\n", term.escape_ascii())).collect::<String>()
    );
}

fn qdrant_or_refusal(compiled: Result<filterc_qdrant::QdrantFilter, filterc::Error>) -> String {
    compiled
        .map_or_else(|error| format!("  {}: {error}", error.code()), |filter| format!("  {filter}"))
}

#[test]
fn qdrant() {
    let layout = Derived::new();
    let too_long = format!("a > \"{}\"", "x".repeat(41));
    let longest = format!("a > \"{}\"", "x".repeat(40));
    let more = [
        &too_long,
        r#"a > "abcdefghijk""#,
        "a = 1 and (a = 1 or b = 1)",
        &longest,
        r#"a <= "2024-01-01 x""#,
        "not (a > 1 or b >= 2 and b < 3)",
        "(a = 1 or b = 1) and (c = 1 or d = 1 and (e = 1 or f = 1)) and (g = 1 or h = 1)",
    ];
    let shown = |filter: &Filter| {
        format!(
            "{}\n  {}",
            qdrant_or_refusal(layout.compile(filter)),
            json!(layout.indexes_for(filter))
        )
    };
    assert_snapshot!(each_filter(&more, shown));
    let typed = layout.clone().schema(schema());
    assert_snapshot!(
        "qdrant_with_schema",
        each_filter(&[], |filter| qdrant_or_refusal(typed.compile(filter)))
    );

    let short = Derived::new().max_bound_bytes(4);
    assert_snapshot!(
        "stored_qdrant_v1",
        format!(
            "{}\n{}\n{}",
            layout.encode(&document()),
            short.encode(&document()),
            short.unencoded()
        )
    );
    let tokens = |bytes| {
        layout.encode(&Canonical::new(json!({"a": "x".repeat(bytes)})).unwrap())["tokens"]
            .as_array()
            .unwrap()
            .len()
    };
    assert_eq!([tokens(8192), tokens(8193), tokens(9000)], [3, 2, 2]);
    let payload = layout.payload(&document()).unwrap();
    assert_eq!((&payload["x.y"], &payload[Derived::KEY]), (&json!(1), &layout.encode(&document())));
    assert_eq!(
        layout.payload(&Canonical::new(payload).unwrap()).unwrap_err().field(),
        Some(Derived::KEY)
    );
}

#[test]
fn qdrant_native() {
    use filterc::schema::{Field, ValueType};
    let schema = (schema().with("page n", Field::new(ValueType::Integer).list()))
        .with("ok", Field::new(ValueType::Boolean))
        .with("mixed", Field::new(ValueType::Any))
        .with("a\"b", Field::new(ValueType::String));
    let native = Native::new(schema).under("metadata");
    let more = [
        "`page n` > -1.5 and `page n` < 7",
        "`page n` > 1e30 or `page n` <= -9007199254740992",
        "`page n` in [1, 2.5] and ok != true",
        r#"date > "2024" and date <= "2024-02-30" or expires < "2000" or expires <= "x""#,
        r#"date > "2025" and date < "2024""#,
        r#"date in ["2024-01-01", "soon"] and type > 1"#,
        "amount >= 0.123456789012345 and amount < 1.5e-21",
        "amount = 0.1234567890123456",
        "amount > 1.5e-22",
        "amount > 9007199254740992",
        "amount exists",
        "other = 1",
        "mixed = 1",
        "`a\"b` = 1",
    ];
    let shown = |filter: &Filter| {
        format!(
            "{}\n  {}",
            qdrant_or_refusal(native.compile(filter)),
            json!(native.indexes(filter.fields()))
        )
    };
    assert_snapshot!(each_filter(&more, shown));
}

/// PostgreSQL scans the index for every combination of the lists, which here would be 2^40 times.
#[test]
fn postgres_gives_its_index_only_a_few_of_many_conjoined_equalities() {
    let values = Vec::from_iter(0..40);
    let filter = serde_json::json!({"a": {"$contains": values}, "$or": [{"b": 1}, {"c": 1}]});
    let condition = Postgres::new("m").compile(&Filter::from_value(&filter).unwrap());
    assert_eq!(condition.sql().matches(r#""m" @> ANY"#).count(), 8);
}
