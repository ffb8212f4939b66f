//! The warnings that rest on proofs.

use filterc::{Code, Diagnostic, Filter, explain};

use crate::reason::{columns, pigeons, schema};

fn described(warnings: &[Diagnostic], text: &str) -> String {
    let mut out = format!("{text}\n");
    for warning in warnings {
        let place = &text[warning.span().range()];
        out += &format!("  {}: {}\n    at: {place}\n", warning.code(), warning.message());
        out.extend(warning.help().map(|help| format!("    help: {help}\n")));
        out.extend(warning.fixes().iter().map(|fix| format!("    fix: {}\n", fix.filter())));
    }
    out
}

fn codes(warnings: &[Diagnostic]) -> Vec<Code> {
    warnings.iter().map(Diagnostic::code).collect()
}

#[test]
fn clashes_and_needless_conditions_are_named() {
    let mut transcript = String::new();
    for text in [
        "x = 1 and (a = 1 and c = 3 or b = 1) and a != 1 and y = 2 and b != 1",
        "(b = 1 or c = 1) and a > 5 and b != 1 and c != 1 and not a exists",
        "not a exists and (b = 1 or c = 1) and b != 1 and a > 5 and c != 1",
        "x = 1 or (a in [1, 2] and not a < 3)",
        "a = 1 or b = 1 or not (a in [1] or b = 1)",
        "a != 1 or x = 1 or a != 2",
        r#"a < """#,
        "a > 1 and b = 1 and a > 5",
        "a = 1 or (a = 1 and b = 2)",
        "a = 1 and (b = 2 or a != 1)",
        "a = 1 or b = 1 or a = 1",
    ] {
        transcript += &described(&explain::warnings(&Filter::parse(text).unwrap()), text);
    }
    for text in [
        r#"tenant = "a" and flag = true and tenant in ["b", "c"]"#,
        r#"tenant = "a" and tenant != "b""#,
        "year > 2024 and year < 2025",
        "year > 2025 and year < 2024",
        "year = 1.5",
        r#"year = "2024""#,
        "not flag exists or flag = true or flag = false",
    ] {
        let filter = Filter::parse(text).unwrap();
        transcript += &described(&explain::warnings_with_schema(&filter, &schema()), text);
    }
    insta::assert_snapshot!(transcript);
}

#[test]
fn what_makes_sense_on_lists_is_left_alone() {
    for text in [
        "a = 1 and a = 2",
        "not (a = 1 and a = 2)",
        "not a contains [1, 2] or b = 1",
        "a = 1 and a != 2",
        "a > 1 or a <= 1",
    ] {
        assert_eq!(codes(&explain::warnings(&Filter::parse(text).unwrap())), [], "{text}");
    }
}

#[test]
fn a_column_has_the_range_of_its_own_type() {
    let warnings = |text| {
        codes(&explain::warnings_with_columns(&Filter::parse(text).unwrap(), &columns(), None))
    };
    assert_eq!(warnings("id = 9007199254740993"), []);
    assert_eq!(warnings("id > 9223372036854775807"), [Code::NeverTrue]);
}

#[test]
fn large_filters_are_checked_and_intricate_ones_get_no_warning() {
    let warnings = |text: String| codes(&explain::warnings(&Filter::parse(text).unwrap()));
    let many: Vec<_> = (0..1_999).map(|number| format!("f{number} = 1")).collect();
    assert_eq!(warnings(many.join(" and ") + " and not f7 exists"), [Code::NeverTrue]);
    let list = Vec::from_iter(0..100_000);
    assert_eq!(warnings(format!("a in {list:?} and not a >= 0")), [Code::NeverTrue]);

    assert_eq!(codes(&explain::warnings(&pigeons(3))), [Code::NeverTrue]);
    assert!(!codes(&explain::warnings(&pigeons(11))).contains(&Code::NeverTrue));
}
