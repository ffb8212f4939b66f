use std::ops::Bound::{Excluded, Included, Unbounded};

use filterc::columns::{ColumnType, Columns, Narrowed, Set, Values, decimal_bounds, narrow};
use filterc::{Code, Filter, Number, explain};

const FILE: &str = r#"{
  "version": 1,
  "rest": {"column":"metadata","type":"json"},
  "fields": {
    "date": {"column":"created_at","type":"timestamp","format":"YYYY-MM-DDTHH:MM:SSZ"},
    "status": {"type":"enum","labels":["draft"]},
    "tags": {"type":"text","array":true,"items":"varchar"},
    "year": {"type":"int64"}
  },
  "left_out": {
    "embedding": "a vector"
  }
}"#;

#[track_caller]
fn assert_narrows(text: &str, column_type: ColumnType, expected: Option<Values<'_>>) {
    let plan = Filter::parse(text).unwrap().plan();
    let narrowed = narrow(plan.tests().next().unwrap().check(), column_type);
    assert_eq!(narrowed, expected.map_or(Narrowed::Never, Narrowed::Within), "{text}");
}

#[test]
fn a_check_is_restated_in_the_columns_type() {
    use ColumnType::{Date, Float32, Float64, Int64, Uuid};
    assert_narrows("a > 1.5", Int64, Some(Values::Integer(Set::Between(Included(2), Unbounded))));
    assert_narrows("a in [1.5, 2, true]", Int64, Some(Values::Integer(Set::OneOf(vec![2]))));
    for never in [r#"a = "1""#, r#"a > "1""#, "a > 1 and a < 2", "a > 9223372036854775807"] {
        assert_narrows(never, Int64, None);
    }
    assert_narrows("a = 9007199254740993", Float64, None);
    assert_narrows("a = 0.1", Float32, Some(Values::Float(Set::OneOf(vec![0.1_f32.into()]))));
    assert_narrows("a = 0.10000000149011612", Float32, None);
    assert_narrows(r#"a = "550E8400-E29B-41D4-A716-446655440000""#, Uuid, None);
    let day = 86_400_000_000;
    let january = std::iter::once(0..31 * day).collect();
    assert_narrows(r#"a > "1970" and a <= "1970-02""#, Date, Some(Values::Instant(january)));
}

#[test]
fn the_decimals_of_a_number_are_those_that_read_as_it() {
    let floats = [0.0, 0.1, -19.99, 1.0, 5e-324, 1e23, -1e19, 4_503_599_627_370_497.0, f64::MAX];
    for float in floats {
        let (least, greatest) = decimal_bounds(Number::from_f64(float).unwrap());
        for (bound, neighbour) in [(least, float.next_down()), (greatest, float.next_up())] {
            match bound {
                Included(edge) => assert_eq!(edge.parse(), Ok(float)),
                Excluded(edge) => assert_eq!(edge.parse(), Ok(neighbour)),
                Unbounded => unreachable!(),
            }
        }
    }
    let around = |low: &str, high: &str| (Included(low.into()), Excluded(high.into()));
    assert_eq!(
        decimal_bounds(i64::MAX.into()),
        around("9223372036854775806.5", "9223372036854775807.5")
    );
}

#[test]
fn a_file_prints_as_it_was_read() {
    assert_eq!(Columns::from_json(FILE).unwrap().to_string(), FILE);
}

#[test]
fn a_broken_file_is_refused_with_the_field_and_the_line() {
    for (right, wrong, said) in [
        ("int64", "integer", "the field `year`: `integer` is no type; use text, enum"),
        (r#""array""#, r#""list""#, "the field `tags`: unknown field `list`"),
        (r#""year""#, r#""tags""#, "the field `tags`: it is given twice at line "),
        (r#""year""#, r#""a.b""#, "no filter can name it"),
        ("THH:MM:SSZ", "THH", "is no timestamp format"),
        ("varchar", "smallint", r#""items" is varchar for"#),
        (r#""enum""#, r#""text""#, r#"only an enum has "labels""#),
        (r#""json""#, r#""xml""#, "expected `json` or `jsonb` at line 3"),
        ("created_at", "", "cannot be empty"),
        (r#""version": 1,"#, r#""version": 2, "new": 0,"#, "version 2 is unknown"),
        (r#""fields""#, r#""feilds""#, "unknown field `feilds`"),
    ] {
        let error = Columns::from_json(&FILE.replace(right, wrong)).unwrap_err().to_string();
        assert!(error.contains(said), "{error}");
        assert!(error.contains(" at line ") || said.starts_with("version"), "{error}");
    }
}

#[test]
fn a_field_without_a_place_is_refused_and_a_misspelt_one_draws_a_warning() {
    let mut columns = Columns::from_json(FILE).unwrap();
    let refusal = |columns: &Columns, text| {
        let plan = Filter::parse(text).unwrap().plan();
        columns.place(&plan, plan.tests().next().unwrap()).err().map(|error| error.to_string())
    };
    let warnings = |text| {
        let found = explain::warnings_with_columns(&Filter::parse(text).unwrap(), &columns, None);
        found.iter().map(|warning| warning.code()).collect::<Vec<_>>()
    };
    assert_eq!(warnings("yaer = 1"), [Code::UnknownField]);
    assert_eq!(warnings("department = 1"), []);
    assert_eq!(warnings(r#"year = "2024""#).len(), 1);

    assert_eq!(refusal(&columns, "owner != 1"), None);
    assert!(refusal(&columns, "embedding != 1").unwrap().contains("left out (a vector)"));
    columns.rest = None;
    assert!(
        refusal(&columns, "owner != 1").unwrap().contains("`owner` exactly: no column holds it")
    );
}
