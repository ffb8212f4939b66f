//! What is offered for filters as models write them.

use filterc::schema::Schema;
use filterc::{Code, Diagnostic, Filter, explain};

fn diagnostics(text: &str) -> Vec<Diagnostic> {
    match Filter::parse(text) {
        Ok(filter) => explain::warnings(&filter),
        Err(error) => error.diagnostics().to_vec(),
    }
}

fn first_repair(diagnostics: &[Diagnostic]) -> Option<String> {
    let fix = diagnostics.iter().flat_map(Diagnostic::fixes).next()?;
    Some(fix.filter().plan().root().to_string())
}

fn plan(text: &str) -> String {
    Filter::parse(text).unwrap().plan().root().to_string()
}

#[test]
fn the_first_repair_is_the_meant_filter() {
    let cases = include_str!("model-filters.txt").lines().filter_map(|line| line.split_once(" ⇒ "));
    let (mut wrong, mut repaired) = (Vec::new(), 0);
    for (written, meant) in cases {
        let found = diagnostics(&written.replace('⏎', "\n"));
        let (offered, meant) = (first_repair(&found), Some(meant).filter(|meant| *meant != "-"));
        repaired += usize::from(meant.is_some());
        if found.is_empty() || offered != meant.map(plan) {
            wrong.push(format!("{written}\n  gets {offered:?}"));
        }
    }
    assert!(wrong.is_empty() && repaired >= 100, "{repaired}\n{}", wrong.join("\n"));
}

#[test]
fn other_meanings_are_offered_after_the_likeliest() {
    for (written, meanings) in [
        (r#"a > "1.500""#, ["a > 1500", "a > 1.5"]),
        (r#"{"a": 1, "b": null}"#, ["a = 1", "a = 1 and not b exists"]),
    ] {
        let offered = diagnostics(written)[0].fixes().to_vec();
        let offered: Vec<_> =
            offered.iter().map(|fix| fix.filter().plan().root().to_string()).collect();
        assert_eq!(offered, meanings.map(plan));
    }
}

#[test]
fn a_label_names_the_documents_on_which_a_repair_changes_the_meaning() {
    for (written, documents) in [
        (r#"{"a": null}"#, "`a` is null"),
        (r#"{"a": {"$ne": null}}"#, "`a` is null"),
        (r#"{"a": {"$in": [1, null]}}"#, "`a` is null"),
        (r#"{"b": {"$nin": [1]}, "a": {"$ne": null}}"#, "`a` is null"),
        (r#"{"field": "meta.a", "operator": "!=", "value": null}"#, "`a` is null"),
        (r#"{"a__isnull": true}"#, "`a` is null"),
        ("a IS NOT NULL", "`a` is null"),
        (r#"{"must": [{"is_empty": {"key": "metadata.a"}}]}"#, "`a` is null, or `a` is empty"),
        (r#"{"a": {"$elemMatch": {"$gt": 1}}}"#, "`a` is no list"),
        (r#"{"a": {"$elemMatch": {"$gt": 1, "$lt": 5}}}"#, "`a` is a list, or `a` is no list"),
    ] {
        let found = diagnostics(written);
        let label = found[0].fixes()[0].label();
        assert!(label.contains(&format!("(may differ where {documents})")), "{written}: {label}");
    }
}

#[test]
fn a_label_says_where_sql_and_elasticsearch_mean_something_else() {
    let label = |text| diagnostics(text)[0].fixes()[0].label().to_owned();
    assert!(label("a <> 1 AND b = 2").contains("keeps documents without the field"));
    assert_eq!(label("a = 1 AND b = 2"), "the same in our language");

    let beside = r#"{"bool": {"must": {"term": {"a": 1}}, "should": {"term": {"b": 2}}}}"#;
    assert!(label(beside).contains("differs where no `should` holds"));
    assert!(!label(r#"{"bool": {"should": {"term": {"b": 2}}}}"#).contains("differs"));
}

#[test]
fn ordinary_filters_get_no_warning() {
    for text in [
        r#"key = "type" and value = "memo""#,
        r#"operator = "Telekom" and field = "radio" and value = 5"#,
        r#"term = "winter" and range >= 5 and must = true"#,
        r#"__id = 5 and first__name = "Mai""#,
        r#"tags = "today" and author = "August" and period = "last week""#,
        r#"name >= "May" and name < "Now playing""#,
        r#"version >= "1.2.3" and title < "this""#,
        r#"date >= "2024-03" and date < "2024-04-01T00:00:00Z""#,
    ] {
        assert_eq!(diagnostics(text).len(), 0, "{text}");
    }
}

#[test]
fn a_relative_date_is_pointed_out() {
    for date in [
        "now",
        "now-30d",
        "now-1M/M",
        "NOW()",
        "-7d",
        "gestern",
        "Today",
        "last week",
        "30 days ago",
        "vor 3 Tagen",
        "letzten Monat",
    ] {
        for text in [format!("x >= {date:?}"), format!("created_at = {date:?}")] {
            assert_eq!(
                diagnostics(&text).first().map(Diagnostic::code),
                Some(Code::RelativeDate),
                "{text}"
            );
        }
    }
}

#[test]
fn a_bound_is_rewritten_as_the_dates_are_stored() {
    const SECONDS: &str = "YYYY-MM-DDTHH:MM:SSZ";
    for (format, written, meant) in [
        (SECONDS, r#"d < "2026-03-01 10:00:00""#, Some(r#"d < "2026-03-01T10:00:00Z""#)),
        (SECONDS, r#"d >= "2026-03-01 10:00""#, Some(r#"d >= "2026-03-01T10:00:00Z""#)),
        (SECONDS, r#"d <= "2026-03-01T10:00:00+00:00""#, Some(r#"d <= "2026-03-01T10:00:00Z""#)),
        (SECONDS, r#"d > "2026-03-01T10:00:00.000Z""#, Some(r#"d > "2026-03-01T10:00:00Z""#)),
        (SECONDS, r#"d >= "2026-03-01T10:00:00.500Z""#, Some(r#"d > "2026-03-01T10:00:00Z""#)),
        (SECONDS, r#"d <= "2026-03-01T10:00:00""#, Some(r#"d <= "2026-03-01T10:00:00Z""#)),
        (SECONDS, r#"d >= "2026-03-01T10:00:00" and d < "2026-04""#, None),
        (SECONDS, r#"d >= "2026-03-01" and d <= "2026-03-31T23:59:59Z""#, None),
        ("YYYY-MM-DD", r#"d >= "2026-03-01T00:00:00Z""#, Some(r#"d >= "2026-03-01""#)),
        ("YYYY-MM-DD", r#"d < "2026-03-01T01:00:00+01:00""#, Some(r#"d < "2026-03-01""#)),
        ("YYYY-MM-DD", r#"d <= "2026-03-31T23:59:59Z""#, None),
    ] {
        let file = format!(
            r#"{{"version": 1, "fields": {{"d": {{"type": "timestamp", "format": "{format}"}}}}}}"#
        );
        let warnings = explain::warnings_with_schema(
            &Filter::parse(written).unwrap(),
            &Schema::from_json(&file).unwrap(),
        );
        assert_eq!(
            (warnings.len(), first_repair(&warnings)),
            (meant.iter().len(), meant.map(plan)),
            "{written}"
        );
    }
}
