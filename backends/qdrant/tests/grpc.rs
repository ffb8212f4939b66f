//! The gRPC form says what the REST form says.
#![cfg(feature = "qdrant-client")]
#![allow(clippy::unwrap_used)]

use filterc::Filter;
use filterc::schema::{Field, Schema, TimestampFormat, ValueType};
use filterc_qdrant::Native;
use qdrant_client::qdrant::{self, Condition, DatetimeRange, Range, Timestamp};

#[test]
fn every_kind_of_condition_converts_to_grpc() {
    let schema = (Schema::default().with("s", Field::new(ValueType::String)))
        .with("n", Field::new(ValueType::Number))
        .with("b", Field::new(ValueType::Boolean))
        .with("t", Field::new(ValueType::Timestamp(TimestampFormat::RFC_3339_MICROS)));
    let text = r#"s = "two words" and t >= "1969-12-31T23:59:58.25" and b exists and (n > 1 and n <= 2.5 or b = true and s = "x")"#;
    let converted: qdrant::Filter =
        Native::new(schema).compile(&Filter::parse(text).unwrap()).unwrap().into();

    let keyword = |text: &str| Condition::matches("s", vec![text.to_owned()]);
    let gte = Some(Timestamp { seconds: -2, nanos: 250_000_000 });
    let rest = qdrant::Filter {
        should: vec![
            Condition::range("n", Range { gt: Some(1.0), lte: Some(2.5), ..Default::default() }),
            qdrant::Filter::must([Condition::matches("b", true), keyword("x")]).into(),
        ],
        must_not: vec![Condition::is_empty("b")],
        ..Default::default()
    };
    let expected = qdrant::Filter::must([
        keyword("two words"),
        Condition::datetime_range("t", DatetimeRange { gte, ..Default::default() }),
        rest.into(),
    ]);
    assert_eq!(converted, expected);
}
