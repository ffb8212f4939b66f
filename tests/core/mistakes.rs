//! Relative dates, patterns, and what a schema turns into errors.

use filterc::columns::Columns;
use filterc::explain::Checker;
use filterc::schema::{Schema, TimestampFormat};
use filterc::tool::{Flavor, Tool};
use filterc::{Code, Filter, explain};
use serde_json::{Value, json};

fn schema(fields: Value) -> Schema {
    Schema::from_json(&json!({"version": 1, "fields": fields}).to_string()).unwrap()
}

fn timestamps() -> Schema {
    schema(json!({"at": {"type": "timestamp", "format": "YYYY-MM-DDTHH:MM:SSZ"}}))
}

/// A Wednesday.
fn now() -> Option<i64> {
    TimestampFormat::RFC_3339_MICROS.parse("2026-03-18T12:30:00.250000Z")
}

fn repairs(checker: Checker<'_>, text: &str) -> Vec<String> {
    let warnings = checker.warnings(&Filter::parse(text).unwrap());
    warnings[0].fixes().iter().map(|fix| fix.filter().to_string()).collect()
}

#[test]
fn a_relative_date_is_worked_out_from_the_callers_clock() {
    let checker = Checker::new().with_now(now());
    for (written, days) in [
        ("now", &["2026-03-18"][..]),
        ("now-30d", &["2026-02-16"]),
        ("now-1M/M", &["2026-02-01"]),
        ("now/y", &["2026-01-01"]),
        ("NOW() - INTERVAL '7 days'", &["2026-03-11"]),
        ("+2w", &["2026-04-01"]),
        ("gestern", &["2026-03-17"]),
        ("30 days ago", &["2026-02-16"]),
        ("a year ago", &["2025-03-18"]),
        ("vor 3 Tagen", &["2026-03-15"]),
        ("last 7 days", &["2026-03-11"]),
        ("next 7 days", &["2026-03-25"]),
        ("last week", &["2026-03-09", "2026-03-11"]),
        ("letztes Quartal", &["2025-10-01", "2025-12-18"]),
        ("this month", &["2026-03-01"]),
        ("-3m", &[]),
        ("now-1d-2d", &[]),
        ("now-99999999999999999y", &[]),
        ("9000 years ago", &[]),
    ] {
        let meant: Vec<_> = days.iter().map(|day| format!("at >= {day:?}")).collect();
        assert_eq!(repairs(checker, &format!("at >= {written:?}")), meant, "{written}");
    }
    assert_eq!(
        repairs(checker, r#"at >= "this year" and at <= "today""#),
        [r#"at >= "2026-01-01" and at < "2026-03-19""#]
    );
    assert_eq!(
        repairs(checker, r#"date = "last month""#)[0],
        r#"date >= "2026-02-01" and date < "2026-03-01""#
    );
    assert_eq!(
        repairs(checker.with_schema(Some(&timestamps())), r#"at > "now-2h""#),
        [r#"at > "2026-03-18T10:30:00Z""#]
    );
    assert!(repairs(Checker::new(), r#"at >= "now-30d""#).is_empty());
}

#[test]
fn a_pattern_as_a_plain_value_is_pointed_out() {
    let codes = |value: &str| {
        let filter = Filter::from_value(&json!({"a": {"$in": [1, value]}})).unwrap();
        explain::warnings(&filter).iter().map(|warning| warning.code()).collect::<Vec<_>>()
    };
    for pattern in ["%plan%", "plan%", "*.pdf", "hr/*", "^hr", "a.*b", "/plan/i"] {
        assert_eq!(codes(pattern), [Code::PatternAsValue], "{pattern}");
    }
    for value in ["50%", "Rabatt 10 %", "A*", "*", "5*", "/usr/bin/", "^GSPC", "a%20b"] {
        assert_eq!(codes(value), [], "{value}");
    }
    assert_eq!(repairs(Checker::new(), r#"a = "hr/*""#), [r#"a >= "hr/" and a < "hr0""#]);
    assert!(repairs(Checker::new(), r#"a = "*plan*""#).is_empty());

    let hosts = schema(json!({"a": {"type": "string", "values": ["*.example.org"]}}));
    let stored = Filter::parse(r#"a = "*.example.org""#).unwrap();
    assert!(explain::warnings_with_schema(&stored, &hosts).is_empty());
}

#[test]
fn a_bound_on_a_field_of_dates_must_be_a_date() {
    let tool = Tool::new(timestamps());
    let read = |bound: &str| tool.read(&json!({"at": {"$gte": bound}}).to_string());
    for date in ["2024", "2024-03", "2024-03-01", "2024-03-01T10:00", "2024-03-01T10:00:00+02:00"] {
        assert!(read(date).is_ok(), "{date}");
    }
    for other in ["now-30d", "last week", "31.12.2024", "März 2024", "soon", "2024-02-30", ""] {
        let error = read(other).unwrap_err();
        assert_eq!((error.code(), error.first().pointer()), (Code::InvalidOperand, "/at/$gte"));
    }
}

#[test]
fn a_table_has_only_its_columns_unless_one_holds_the_rest() {
    let check = |file: Value, text: &str| {
        let columns = Columns::from_json(&file.to_string()).unwrap();
        let filter = Filter::parse(text).unwrap();
        Checker::new().with_columns(Some(&columns)).check(&filter)
    };
    let closed = json!({"version": 1, "fields": {"day": {"type": "date"}}});
    let mut open = closed.clone();
    open["rest"] = json!({"column": "extra", "type": "jsonb"});
    assert_eq!(check(closed, "a = 1").unwrap_err().code(), Code::InvalidField);
    assert!(check(open.clone(), "a = 1").is_ok());
    assert_eq!(check(open, r#"day > "soon""#).unwrap_err().code(), Code::InvalidOperand);
}

fn enum_values(schema: &Value) -> Vec<&str> {
    match schema {
        Value::Array(items) => items.iter().flat_map(enum_values).collect(),
        Value::Object(entries) => {
            let own = entries.get("enum").and_then(Value::as_array).into_iter().flatten();
            own.filter_map(Value::as_str).chain(entries.values().flat_map(enum_values)).collect()
        }
        _ => Vec::new(),
    }
}

#[test]
fn no_stored_value_makes_a_provider_refuse_a_tool() {
    for awkward in ["", "12\" pipe", "two\nlines", "C:\\temp"] {
        let tool = Tool::new(schema(json!({
            "kind": {"type": "string", "values": ["memo", awkward]},
            "team": {"type": "string", "values": ["hr", "it"]},
        })));
        for flavor in Flavor::NAMES.into_iter().filter_map(Flavor::from_name) {
            let offered = tool.json_schema(flavor);
            let values = enum_values(&offered);
            assert!(values.contains(&"hr") && !values.contains(&awkward), "{offered}");
            // A model can still learn of the values, and ask for each.
            assert!(offered.to_string().contains("memo") && !values.contains(&"memo"));
        }
        let named = Tool::new(schema(json!({awkward: {"type": "string"}})));
        assert!(!enum_values(&named.json_schema(Flavor::OpenAiStrict)).contains(&awkward));
    }
}
