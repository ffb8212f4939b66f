//! The wording, place and repairs of each error.

use std::fmt::Write as _;

use filterc::{Code, Filter};
use serde_json::json;

fn describe(text: &[u8]) -> String {
    let error = Filter::parse(text).unwrap_err();
    let short = |text: &str| text.chars().take(100).collect::<String>();
    let mut out = format!(
        "{}\n",
        short(error.filter_text())
            .escape_debug()
            .to_string()
            .replace("\\\"", "\"")
            .replace("\\'", "'")
    );
    for diagnostic in error.diagnostics() {
        let underlined = short(&error.filter_text()[diagnostic.span().range()]);
        writeln!(
            out,
            "  {} at {:?}, ‹{underlined}›: {diagnostic}",
            diagnostic.code(),
            short(diagnostic.pointer())
        )
        .unwrap();
        diagnostic.help().into_iter().for_each(|help| writeln!(out, "    help: {help}").unwrap());
        for fix in diagnostic.fixes() {
            writeln!(out, "    fix, {}: {}", fix.label(), short(&fix.filter().to_json())).unwrap();
        }
    }
    out
}

#[test]
fn faulty_filters() {
    let described: Vec<_> =
        include_str!("faulty-filters.txt").lines().map(|line| describe(line.as_bytes())).collect();
    insta::assert_snapshot!(described.join("\n"));
}

#[test]
fn filters_past_a_limit_or_not_text() {
    let long = |bytes| "x".repeat(bytes);
    let filters = [
        " ".repeat((4 << 20) + 1),
        "[".repeat(65),
        format!("{}{{}}{}", r#"{"$not":"#.repeat(25), "}".repeat(25)),
        json!({"a": long(8193)}).to_string(),
        json!({"a": {"$gt": long(257)}}).to_string(),
        json!({long(1025): 1}).to_string(),
        json!({"a": {"$contains": vec![1; 2500]}}).to_string(),
        json!({"a": {"$in": vec![1; 100_001]}, "b": {"$in": [1]}}).to_string(),
        json!({format!("{}.\u{1b}", long(57)): 1}).to_string(),
        json!({format!("{}.", long(61)): 1}).to_string(),
        "\u{feff}{}".into(),
        "{\"a\":\u{a0}1}".into(),
        "{\"a\": \"x\ny\"}".into(),
    ];
    let described: Vec<_> = filters
        .iter()
        .map(String::as_bytes)
        .chain([&b"{\"a\": \"M\xfcller\"}"[..]])
        .map(describe)
        .collect();
    insta::assert_snapshot!(described.join("\n"));
}

#[test]
fn errors_come_together_in_source_order_and_twenty_at_most() {
    let nulls = json!({"a": {"$in": vec![(); 30]}});
    let error = Filter::from_value(&nulls).unwrap_err();
    let pointers: Vec<_> =
        error.diagnostics().iter().map(|diagnostic| diagnostic.pointer().to_owned()).collect();
    assert_eq!(pointers, (0..20).map(|index| format!("/a/$in/{index}")).collect::<Vec<_>>());
}

#[test]
fn errors_serialise_and_render_with_miette() {
    let error = Filter::from_json(r#"{"ä": {"$exists": "no"}, "b.c": 1}"#).unwrap_err();
    let first = &serde_json::to_value(&error).unwrap()[0];
    let keys = ["severity", "code", "pointer", "span"].map(|key| first[key].clone());
    assert_eq!(json!(keys), json!(["error", "invalid_operand", "/ä/$exists", [19, 23]]));
    assert_eq!(first["message"], error.first().message());

    let mut rendered = String::new();
    let error = Filter::from_json(r#"{"a.b": 1, "c": {}}"#).unwrap_err();
    miette::NarratableReportHandler::new().render_report(&mut rendered, &error).unwrap();
    let warnings = filterc::explain::warnings(&Filter::parse("a in []").unwrap());
    miette::NarratableReportHandler::new().render_report(&mut rendered, &warnings[0]).unwrap();
    insta::assert_snapshot!(rendered);
}

#[test]
fn only_filters_up_to_64_kib_get_repairs() {
    for faulty in [r#"{"a": null}"#, "{'a': 1}"] {
        let fixes = |bytes: usize| {
            Filter::parse(faulty.to_owned() + &" ".repeat(bytes - faulty.len()))
                .unwrap_err()
                .first()
                .fixes()
                .len()
        };
        assert_eq!([fixes(65_536), fixes(65_537)], [1, 0]);
    }
}

#[test]
fn every_code_has_a_name_and_a_description() {
    for &code in Code::ALL {
        assert_eq!(Code::from_name(code.as_str()), Some(code));
        assert!(
            code.description().starts_with(char::is_uppercase)
                || code.description().starts_with('`')
        );
    }
    assert_eq!(Code::from_name("other"), None);
}
