//! What lowering simplifies, and what it must leave alone.

use filterc::{Code, Filter};

#[test]
fn simplifies_without_changing_the_meaning() {
    for (filter, plan) in [
        ("a = 1 and a = 2", "and(a one of 1, a one of 2)"),
        ("a = 1 and a = 1.0", "a one of 1"),
        ("a = 2 or b = 1 or a in [1, 2]", "or(a one of 1, 2, b one of 1)"),
        ("a != 2 and a != 1", "not(a one of 1, 2)"),
        ("a != 1 or a != 2", "or(not(a one of 1), not(a one of 2))"),
        ("not a > 1", "not(a > 1)"),
        ("not (a = 1 or not b exists)", "and(not(a one of 1), exists(b))"),
        ("b = 1 and a <= 9 and a > 1 and a >= 3 and a < 9", "and(b one of 1, a >= 3 < 9)"),
        ("a > 6 and a < 4", "a > 6 < 4"),
        (r#"a > 1 and a <= "x""#, r#"and(a > 1, a <= "x")"#),
        ("a > 1 or a > 2", "a > 1"),
        ("a >= 1 and a < 3 or a >= 3 and a < 5", "a >= 1 < 5"),
        ("a >= 1 and a < 3 or a > 3 and a < 5", "or(a >= 1 < 3, a > 3 < 5)"),
        (r#"a > 1 or a > "x""#, r#"or(a > 1, a > "x")"#),
        ("a exists and b = 1 and a = 1", "and(a one of 1, b one of 1)"),
        ("not a exists and a != 1", "not(exists(a))"),
        ("not a exists and a = 1", "false"),
        ("a exists or a != 1", "true"),
        ("a in [1, 2] and a != 1", "and(a one of 2, not(a one of 1))"),
        ("a in [1, 2] and a != 1 and a != 2", "false"),
        (r#"a > 5 and a > "x" and not a > 3"#, "false"),
        ("a > 5 and not a > 3", "false"),
        ("a > 3 and not a > 5", "and(a > 3, not(a > 5))"),
        (r#"a > 3 and not a < "x""#, r#"and(a > 3, not(a < "x"))"#),
        ("a contains [1, 2] and (b = 1 and true)", "and(a one of 1, a one of 2, b one of 1)"),
        ("a in [] or b = 1", "b one of 1"),
        ("a in [] and b = 1", "false"),
    ] {
        assert_eq!(Filter::parse(filter).unwrap().plan().root().to_string(), plan, "{filter}");
    }
}

#[test]
fn a_backend_can_point_at_what_it_refuses() {
    let filter = Filter::parse(r#"{"$or": [{"x": 1}, {"a/b": {"$gt": "m"}}]}"#).unwrap();
    let plan = filter.plan();
    let error =
        plan.not_expressible(plan.tests().nth(1).unwrap(), "no order", "use another layout");
    assert_eq!(error.code(), Code::NotExpressible);
    assert_eq!(
        error.to_string(),
        "this target cannot test `a/b` exactly: no order; use another layout"
    );
    assert_eq!(error.first().pointer(), "/$or/1/a~1b/$gt");
    assert_eq!(&error.filter_text()[error.first().span().range()], r#""$gt": "m""#);
}
