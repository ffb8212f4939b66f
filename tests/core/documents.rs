//! Canonical documents, schemas, and the stored encoding of values.

use filterc::schema::{Field, Inference, Schema, TimestampFormat, ValueType};
use filterc::{Canonical, ScalarRef, ordered};
use serde_json::{Value, json};

fn canonical(text: &str) -> Canonical {
    Canonical::new(serde_json::from_str(text).unwrap()).unwrap()
}

#[test]
fn numbers_and_keys_become_canonical() {
    let document = canonical(
        r#"{"b": 0, "b": [1.0, -0.0, 0.5, {"z": 1e2, "y": null}], "a": 9223372036854775809, "c.d": 1}"#,
    );
    let huge = json!(9_223_372_036_854_775_808.0);
    assert_eq!(
        document.to_string(),
        format!(r#"{{"a":{huge},"b":[1,0,0.5,{{"y":null,"z":100}}],"c.d":1}}"#)
    );
    assert_eq!(document.fields().map(|field| field.name()).collect::<Vec<_>>(), ["a", "b"]);
    assert_eq!(document.as_value()["a"], huge);
    assert_eq!(document.into_value()["c.d"], 1);

    let mixed = canonical(r#"{"f": ["b", 2, "a", 2.0, null, [3]]}"#);
    let by_type = mixed.fields().next().unwrap().values_by_type();
    assert_eq!(by_type, [vec![ScalarRef::from(2)], vec!["a".into(), "b".into()]]);
}

#[test]
fn what_cannot_be_stored_is_refused_with_its_field() {
    let nested = |depth| {
        (1..depth).fold(
            json!(1),
            |inner, at| if at % 2 == 0 { json!([inner]) } else { json!({"k": inner}) },
        )
    };
    Canonical::new(json!({"f": nested(127)})).unwrap();
    for bad in [json!("\0"), json!(["x\0"]), json!({"\0": 1}), nested(128)] {
        assert_eq!(Canonical::new(json!({"ok": 1, "f": bad})).unwrap_err().field(), Some("f"));
    }
    let message = |value| Canonical::new(value).unwrap_err().to_string();
    assert_eq!(
        message(json!({"a\0": 1})),
        r"the field `a\u0000` holds U+0000, which cannot be stored"
    );
    assert_eq!(message(json!([1])), "a document must be a JSON object");
}

/// Indexes on disk hold these bytes.
#[test]
fn the_ordered_encoding_is_fixed() {
    for (value, expected) in [
        (json!(true), "6201"),
        (json!(0), "6e80000000000000000000"),
        (json!(-1.5), "6e40080000000000000000"),
        (json!(9_007_199_254_740_995_i64), "6ec3400000000000010001"),
        (json!("ä"), "73c3a4"),
    ] {
        let bytes = ordered::encode(ScalarRef::from_json(&value).unwrap());
        assert_eq!(bytes.iter().map(|byte| format!("{byte:02x}")).collect::<String>(), expected);
    }
    assert_eq!(ordered::encode("x".repeat(9000).as_str().into()).len(), 1 + 8193);
    assert_eq!(ordered::all_of(filterc::ScalarType::Number), b"n".to_vec()..b"o".to_vec());
}

#[test]
fn inference_finds_the_narrowest_schema_that_the_documents_obey() {
    let documents = [
        r#"{"n": 1, "x": 1, "big": 9007199254740992, "d": "2024-02-29", "t": "2024-01-01", "tags": ["a"], "m": 1, "o": {}, "b": true, "e": []}"#,
        r#"{"n": -9007199254740991, "x": 0.5, "d": null, "t": "2024-01-01T00:00:00Z", "tags": "b", "m": "1", "e": [1], "z": null}"#,
    ]
    .map(canonical);
    let mut inference = Inference::default();
    documents.iter().for_each(|document| inference.add(document));
    let schema = inference.schema();

    let described: Vec<_> =
        schema.fields().map(|(name, field)| format!("{name}: {field}")).collect();
    assert_eq!(
        described.join("; "),
        "b: boolean; big: number; d: timestamp (YYYY-MM-DD), nullable; e: integer, list, nullable; m: any; \
         n: integer; o: any; t: string; tags: string, list; x: number; z: any"
    );
    documents.iter().for_each(|document| schema.check(document).unwrap());
    assert_eq!(Schema::from_json(&schema.to_string()).unwrap(), schema);
    let shape =
        |name| schema.field(name).map(|field| (field.may_be_list(), field.may_be_null())).unwrap();
    assert_eq!(
        ["n", "d", "tags", "m"].map(shape),
        [(false, false), (false, true), (true, false), (true, true)]
    );
}

#[test]
fn a_schema_refuses_documents_that_break_it() {
    let schema = (Schema::default().with("n", Field::new(ValueType::Integer)))
        .with("tags", Field::new(ValueType::String).list())
        .with("d", Field::new(ValueType::Timestamp(TimestampFormat::DATE)).nullable());
    schema.check(&canonical(r#"{"other": {}, "tags": ["a"], "d": null}"#)).unwrap();
    for broken in [
        r#"{"n": 0.5}"#,
        r#"{"n": null}"#,
        r#"{"n": [1]}"#,
        r#"{"tags": []}"#,
        r#"{"tags": ["a", 1]}"#,
        r#"{"d": "2023-02-29"}"#,
    ] {
        assert!(schema.check(&canonical(broken)).is_err(), "{broken}");
    }
    let error = schema.check(&canonical(r#"{"n": "1"}"#)).unwrap_err();
    assert_eq!(error.to_string(), r#"the field `n` holds "1", but the schema declares integer"#);
}

#[test]
fn a_faulty_schema_file_names_its_fault() {
    let fault = |version, field: Value| {
        Schema::from_json(&json!({"version": version, "fields": {"f": field}}).to_string())
            .unwrap_err()
            .to_string()
    };
    for (message, cause) in [
        (fault(2, json!({"type": "string"})), "version 2 is unknown"),
        (fault(1, json!({"type": "text"})), "`f`: `text` is no type"),
        (fault(1, json!({"type": "timestamp"})), "needs a \"format\""),
        (fault(1, json!({"type": "timestamp", "format": "DD.MM.YYYY"})), "no timestamp format"),
        (fault(1, json!({"type": "string", "format": "YYYY-MM-DD"})), "only a timestamp"),
        (fault(1, json!({"type": "string", "lst": true})), "unknown field `lst`"),
    ] {
        assert!(message.contains(cause), "{message}");
    }
}

#[test]
fn timestamps_convert_to_instants_and_back() {
    for (text, name, micros) in [
        ("1970-01-01", "YYYY-MM-DD", 0),
        ("0000-01-01 00:00:00", "YYYY-MM-DD HH:MM:SS", -62_167_219_200_000_000),
        ("1900-03-01T00:00:01Z", "YYYY-MM-DDTHH:MM:SSZ", -2_203_891_199_000_000),
        ("2000-02-29T13:14:15.12+00:00", "YYYY-MM-DDTHH:MM:SS.ss+00:00", 951_830_055_120_000),
        ("9999-12-31T23:59:59.999999Z", "YYYY-MM-DDTHH:MM:SS.ssssssZ", 253_402_300_799_999_999),
    ] {
        let format = TimestampFormat::of(text).unwrap();
        assert_eq!((format.to_string().as_str(), format.parse(text)), (name, Some(micros)));
        assert_eq!(name.parse(), Ok(format));
        assert_eq!(format.first_instant(|candidate| candidate >= text), Some(micros));
    }
    for text in [
        "1900-02-29",
        "2024-13-01",
        "2024-00-10",
        "2024-1-5",
        "+024-01-01",
        "2024-01-01T24:00:00Z",
        "2024-01-01T00:00:00+02:00",
        "2024-01-01T00:00:00.1234567Z",
        "2024-01-01x00:00:00",
        "2024-01-ä1",
    ] {
        assert_eq!(TimestampFormat::of(text), None, "{text}");
    }
    assert_eq!(TimestampFormat::DATE.first_instant(|text| text > "9999-12-31"), None);
    assert_eq!(TimestampFormat::RFC_3339_MICROS.format(i64::MAX), "9999-12-31T23:59:59.999999Z");
    assert_eq!(TimestampFormat::DATE.format(i64::MIN), "0000-01-01");
}
