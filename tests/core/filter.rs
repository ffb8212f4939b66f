//! Making, joining, printing and converting filters.

use filterc::ast::{Expr, Operator};
use filterc::{Builder, Code, Filter, Scalar, field, limits};
use serde_json::{Value, json};

fn parse(text: &str) -> Filter {
    Filter::parse(text).unwrap()
}

fn code(text: &str) -> Code {
    Filter::parse(text).unwrap_err().code()
}

#[test]
fn the_two_forms_print_as_each_other() {
    let pairs = [
        ("true", "{}"),
        ("false", r#"{"$not":{}}"#),
        ("a = 1 and b != true", r#"{"a":1,"b":{"$ne":true}}"#),
        (
            "a > 1 and a >= 2.5 and a < \"x\" and a <= -3",
            r#"{"a":{"$gt":1,"$gte":2.5,"$lt":"x","$lte":-3}}"#,
        ),
        (
            "a in [] or a in [1] or a in [1, \"b\"]",
            r#"{"$or":[{"a":{"$in":[]}},{"a":{"$in":[1]}},{"a":{"$in":[1,"b"]}}]}"#,
        ),
        ("a contains 1 and b contains [1, 2]", r#"{"a":{"$contains":1},"b":{"$contains":[1,2]}}"#),
        (
            "a exists and not b exists and not (c exists)",
            r#"{"a":{"$exists":true},"b":{"$exists":false},"$not":{"c":{"$exists":true}}}"#,
        ),
        ("a = 1 or (b = 2 and c = 3)", r#"{"$or":[{"a":1},{"b":2,"c":3}]}"#),
        ("a = 1 and a = 2", r#"{"a":1,"$and":[{"a":2}]}"#),
        ("a = 1 and a != 2", r#"{"a":{"$eq":1,"$ne":2}}"#),
        (
            "`and` = 1 and `a ``b` = 2 and größe_2 = 3 and `2a` = 4",
            r#"{"and":1,"a `b":2,"größe_2":3,"2a":4}"#,
        ),
        (
            "a in [1,2,3,4,5,6,7,8,9,10,11,12,13]",
            r#"{"a":{"$in":[1,2,3,4,5,6,7,8,9,10,11,12,13]}}"#,
        ),
    ];
    for (text, json) in pairs {
        assert_eq!(parse(text).to_json(), json);
        assert_eq!(parse(json).to_string(), text);
        assert_eq!(parse(json), text.parse().unwrap());
    }
    assert_ne!(parse("a = 1"), parse("a = 2"));
    assert_ne!(parse("a = 1"), parse("b = 1"));
    assert_eq!(format!("{:?}", Filter::default()), "Filter(true)");
}

#[test]
fn not_binds_tighter_than_and_and_and_than_or() {
    assert_eq!(parse("not a = 1 and b = 2 or c = 3"), parse("((not (a = 1)) and b = 2) or c = 3"));
    assert_eq!(parse("a = 1 or (b = 2 or c = 3)"), parse("a = 1 or b = 2 or c = 3"));
    assert_eq!(
        parse("notes = 1 and index in[1]and true_x=1").fields(),
        ["index", "notes", "true_x"]
    );
}

#[test]
fn the_text_form_has_the_same_error_codes() {
    for (text, expected) in [
        ("a.b = 1", Code::NestedPath),
        ("$x = 1", Code::UnsupportedOperator),
        ("`$not` = 1", Code::InvalidField),
        ("`$gt` = 1", Code::InvalidField),
        ("`` = 1", Code::InvalidField),
        ("a = null", Code::InvalidOperand),
        ("a = [1]", Code::InvalidOperand),
        ("a in 1", Code::InvalidOperand),
        ("a > true", Code::InvalidOperand),
        ("a = 9223372036854775808", Code::InvalidOperand),
        ("a contains []", Code::EmptyOperand),
        (r#"a = "\ud800""#, Code::Syntax),
        (r#"{"a": "\u+041"}"#, Code::Syntax),
        ("", Code::Syntax),
        ("null", Code::InvalidOperand),
        ("42", Code::InvalidOperand),
    ] {
        assert_eq!(code(text), expected, "{text}");
    }
}

#[test]
fn the_depth_of_a_text_filter_is_that_of_its_shallowest_json() {
    let nots = |count: usize, inner: &str| format!("{}{inner}", "not ".repeat(count));
    parse(&nots(24, "a = 1"));
    parse(&nots(25, "a exists"));
    assert_eq!(code(&nots(25, "a = 1")), Code::LimitExceeded);

    // The deeper of two `not` gets the one place beside the conditions; two deep ones do not fit.
    parse(&format!("b = 1 and {} and {}", nots(23, "a = 1"), nots(24, "a = 2")));
    assert_eq!(
        code(&format!("{} and {}", nots(24, "a = 1"), nots(24, "a = 2"))),
        Code::LimitExceeded
    );
    parse(&nots(23, "(a = 1 and a = 2)"));
    assert_eq!(code(&nots(24, "(a = 1 and a = 2)")), Code::LimitExceeded);
    assert_eq!(code(&nots(24, "(a = 1 or a = 2)")), Code::LimitExceeded);
}

#[test]
fn the_text_form_is_limited_like_json() {
    let brackets = |count: usize| format!("{}a = 1{}", "(".repeat(count), ")".repeat(count));
    parse(&format!("{0} and {0} or {0}", brackets(64)));
    parse(&vec!["not (not a = 1)"; 100].join(" and "));
    parse(&format!(r#"`{0}` = "\"{0}" and a = "\\" and b = "{0}""#, "(".repeat(70)));
    parse(&vec!["a_not-in.x >= 1".replace('.', "_"); limits::CONDITIONS].join(" or "));
    let list = |count: usize| format!("[{}1]", "1,".repeat(count - 1));
    parse(&format!(
        "a in {} and b contains {}",
        list(limits::IN_VALUES),
        list(limits::CONDITIONS - 1)
    ));

    let past = [
        brackets(65),
        "(".repeat(1 << 20),
        "not ".repeat(1 << 19),
        "[".repeat(1 << 20),
        format!("a in {}", list(limits::IN_VALUES + 1)),
    ];
    for text in past {
        assert_eq!(code(&text), Code::LimitExceeded, "{}", &text[..20]);
    }
    // Quotes hide brackets up to their end, and no further.
    for start in [r#"a = "x" and "#, r"`a\` = 1 and "] {
        assert_eq!(code(&format!("{start}{}", brackets(65))), Code::LimitExceeded, "{start}");
    }
    assert_eq!(code(r#"a = "x"#), Code::Syntax);
    assert_eq!(code(&format!("a in [{}[1]]", "[1],".repeat(100))), Code::InvalidOperand);
    assert_eq!(code(&format!("a in [{}", "1,".repeat(102_000))), Code::Syntax);
    // These end in a syntax error, so only a refusal before parsing gives this code.
    for text in [
        "a = 1 or ".repeat(2001),
        "a exists or ".repeat(2001),
        "true or ".repeat(2001),
        "not\n(false) and ".repeat(2001),
        format!("a in [{}", "1,".repeat(102_001)),
    ] {
        assert_eq!(code(&text), Code::LimitExceeded, "{}", &text[..20]);
    }
}

#[test]
fn empty_filters_count_as_conditions() {
    let json = |key: &str, item: &str, count: usize| {
        format!(r#"{{"{key}":[{}]}}"#, vec![item; count].join(","))
    };
    let at_and_past_the_limit = |filter: &dyn Fn(usize) -> String| {
        let full = parse(&filter(limits::CONDITIONS));
        assert_eq!(parse(&full.to_json()), full);
        assert_eq!(parse(&full.to_string()), full);
        assert_eq!(full.and(&Filter::default()).unwrap(), full);
        assert_eq!(Filter::default().and(&full).unwrap(), full);
        assert_eq!(code(&filter(limits::CONDITIONS + 1)), Code::LimitExceeded, "{}", filter(2));
    };
    for item in ["{}", r#"{"$not":{}}"#, r#"{"$or":[{}]}"#, r#"{"a":true}"#] {
        at_and_past_the_limit(&|count| json("$and", item, count));
        at_and_past_the_limit(&|count| json("$or", item, count));
    }
    for item in ["true", "false", "not (false)", "a = true", "a in [true, false]"] {
        at_and_past_the_limit(&|count| vec![item; count].join(" and "));
        at_and_past_the_limit(&|count| vec![item; count].join(" or "));
    }
    at_and_past_the_limit(&|count| format!("{}true", "a = 1 or ".repeat(count - 1)));

    let error = Filter::parse(json("$or", r#"{"$not":{}}"#, 300_000)).unwrap_err();
    assert_eq!(error.diagnostics().len(), 1);
    assert_eq!(error.first().pointer(), "/$or/2000/$not");
}

#[test]
fn json_nests_64_deep_before_the_validator_looks() {
    let lists = |count: usize| format!("{}{}", "[".repeat(count), "]".repeat(count));
    assert_eq!(code(&lists(64)), Code::InvalidOperand);
    assert_eq!(code(&lists(65)), Code::LimitExceeded);
    assert_eq!(code(&"[1,".repeat(65)), Code::LimitExceeded);

    let nested = |count| {
        (0..count).fold(
            json!(1),
            |inner, at| if at % 2 == 0 { json!([inner]) } else { json!({"a": inner}) },
        )
    };
    assert_eq!(Filter::from_value(&nested(64)).unwrap_err().code(), Code::InvalidOperand);
    assert_eq!(Filter::from_value(&nested(65)).unwrap_err().code(), Code::LimitExceeded);
    assert!(
        serde_json::from_value::<Filter>(nested(64))
            .unwrap_err()
            .to_string()
            .starts_with("invalid_operand")
    );
    assert!(
        serde_json::from_value::<Filter>(nested(65))
            .unwrap_err()
            .to_string()
            .starts_with("limit_exceeded")
    );
}

#[test]
fn serde_reads_and_writes_the_json_form() {
    let value = json!({"a": {"$in": [-1, 2, 0.5, 1e300, true, "x\n"]}, "$not": {}});
    let filter: Filter = serde_json::from_value(value.clone()).unwrap();
    assert_eq!(filter.to_value(), value);
    assert_eq!(Filter::from_value(&json!({"b": 1, "a": 2})).unwrap().source(), r#"{"a":2,"b":1}"#);

    let refused = |text| serde_json::from_str::<Filter>(text).unwrap_err().to_string();
    assert!(refused(r#"{"a": 1, "a": 2}"#).starts_with("duplicate_key"));
    assert!(refused(r#"{"a": null}"#).starts_with("invalid_operand"));
    assert!(refused(r#"{"a": 18446744073709551615}"#).starts_with("invalid_operand"));
}

#[test]
fn the_builder_has_every_operator() {
    let built = Builder::all([
        field("a").eq("x").or(field("a").ne(String::from("y"))),
        field("b")
            .gt(1)
            .and(field("b").gte(2_u32))
            .and(field("b").lt(3.5))
            .and(field("b").lte(4_usize)),
        field("c").is_in([true]).and(field("c").contains([1_i64, 2])),
        !Builder::any([field("d").exists(), field("e").missing(), parse("f = 1").into()]),
    ]);
    let text = r#"(a = "x" or a != "y") and b > 1 and b >= 2 and b < 3.5 and b <= 4 and c in [true] and c contains [1, 2] and not (d exists or not e exists or f = 1)"#;
    assert_eq!(built.build().unwrap(), parse(text));
}

#[test]
fn the_builder_cannot_make_an_invalid_filter() {
    let negated = |count| (0..count).fold(field("a").eq(1), |inner, _| !inner);
    let alternating = |count| {
        (0..count)
            .fold(field("a").eq(1).and(field("b").eq(1)), |inner, _| field("a").eq(1).and(!inner))
    };
    negated(24).build().unwrap();
    alternating(24).build().unwrap();
    for (builder, expected) in [
        (field("a.b").eq(1), Code::NestedPath),
        (field("$or").is_in([1]), Code::InvalidField),
        (field("a").eq(f64::NAN), Code::InvalidOperand),
        (field("a").is_in([u64::MAX]), Code::InvalidOperand),
        (field("a").gt(true), Code::InvalidOperand),
        (field("a").contains(Vec::<i64>::new()), Code::EmptyOperand),
        (Builder::any(Vec::<Builder>::new()), Code::EmptyOperand),
        (negated(25), Code::LimitExceeded),
        (negated(1_000_000), Code::LimitExceeded),
    ] {
        assert_eq!(builder.build().unwrap_err().code(), expected);
    }
}

#[test]
fn a_users_filter_cannot_weaken_the_tenant_condition() {
    let tenant = field("tenant").eq("acme").build().unwrap();
    for user in [
        "{}",
        r#"{"tenant": "other"}"#,
        r#"{"$or": [{}, {"tenant": "other"}]}"#,
        r#"tenant != "acme""#,
        "not tenant exists",
    ] {
        let matcher = parse(user).and(&tenant).unwrap().matcher();
        assert!(
            !matcher.matches(&json!({"tenant": "other"})) && !matcher.matches(&json!({})),
            "{user}"
        );
    }
    assert!(
        parse("a = 1").and(&tenant).unwrap().matcher().matches(&json!({"tenant": "acme", "a": 1}))
    );

    parse(&format!("{}a = 1", "not ".repeat(24))).and(&tenant).unwrap();
    let full = parse(&vec!["a = 1"; limits::CONDITIONS].join(" or "));
    assert_eq!(full.and(&tenant).unwrap_err().code(), Code::LimitExceeded);
}

#[test]
fn the_syntax_tree_can_be_read() {
    let filter = parse(r#"{"b": {"$gt": 1}, "$not": {"a": "x", "b": {"$exists": true}}}"#);
    assert_eq!(filter.fields(), ["a", "b"]);
    assert!(matches!(filter.expr().parts(), [Expr::Condition(_), Expr::Not(_)]));
    let conditions: Vec<_> = filter.expr().conditions().collect();
    assert_eq!(conditions[1].operator(), &Operator::Eq(Scalar::String("x".into())));
    let written: Vec<_> =
        conditions.iter().map(|condition| &filter.source()[condition.span().range()]).collect();
    assert_eq!(written, [r#""$gt": 1"#, r#""a": "x""#, r#""$exists": true"#]);
    assert!(parse("a = 1 and a != 2 and not b exists").matcher().matches(&&json!({"a": 1})));
    assert!(!parse("a exists").matcher().matches(&Value::from("a")));
}
