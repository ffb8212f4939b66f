//! The JSON Schemas for models: each keeps its provider's rules, and all that it admits reads back.

use std::collections::BTreeSet;

use fastrand::Rng;
use filterc::explain::Language;
use filterc::schema::Schema;
use filterc::tool::{Flavor, Tool};
use filterc::{Diagnostic, Filter};
use serde_json::{Map, Value, json};

use crate::{DOCUMENTS, Scratch, filterc};

/// Fields of every kind, many with values, under awkward names.
fn collection(fields: usize) -> Schema {
    let formats = ["YYYY-MM-DD", "YYYY-MM-DDTHH:MM:SSZ", "YYYY-MM-DD HH:MM:SS"];
    let field = |at: usize| match at % 8 {
        0 | 1 => {
            let values: Vec<_> = (0..2 + at % 19).map(|n| format!("v{at} {n}")).collect();
            json!({"type": "string", "values": values, "list": at.is_multiple_of(3)})
        }
        2 => json!({"type": "timestamp", "format": formats[at % 3]}),
        kind => json!({"type": (["string", "integer", "number", "boolean", "any"][kind - 3])}),
    };
    let name = |at: usize| match ["all_of", "filter", "größe \"x\"", "a__gte", "operator"].get(at)
    {
        Some(name) => name.to_string(),
        None => format!("a rather long name of field number {at}"),
    };
    let fields: Map<_, _> = (0..fields).map(|at| (name(at), field(at))).collect();
    Schema::from_json(&json!({"version": 1, "fields": fields}).to_string()).unwrap()
}

fn instance(schema: &Value, root: &Value, random: &mut Rng, depth: usize) -> Value {
    let pick =
        |random: &mut Rng, list: &Value| random.choice(list.as_array().unwrap()).unwrap().clone();
    if let Some(reference) = schema["$ref"].as_str() {
        return instance(root.pointer(&reference[1..]).unwrap(), root, random, depth + 1);
    } else if schema["anyOf"].is_array() {
        return instance(&pick(random, &schema["anyOf"]), root, random, depth);
    } else if schema["enum"].is_array() {
        return pick(random, &schema["enum"]);
    }
    match schema["type"].as_str().unwrap() {
        "object" => {
            let properties = schema["properties"].as_object().unwrap();
            let least = schema["minProperties"].as_u64().unwrap_or(0) as usize;
            let count = if depth > 5 { least } else { random.usize(least..3) };
            let keys: Vec<_> = match schema["required"].is_array() {
                true => properties.keys().collect(),
                false => random.choose_multiple(properties.keys(), count),
            };
            keys.into_iter()
                .map(|key| (key, instance(&properties[key], root, random, depth)))
                .collect()
        }
        "array" => {
            let count = random.u64(schema["minItems"].as_u64().unwrap_or(0)..3);
            (0..count).map(|_| instance(&schema["items"], root, random, depth)).collect()
        }
        "string" => pick(random, &json!(["", "2024", "ä \"$x\"", "null"])),
        "integer" => pick(random, &json!([0, -7, 2024, 3.0])),
        "number" => pick(random, &json!([0, -0.5, 1e18])),
        _ => random.bool().into(),
    }
}

#[test]
fn whatever_a_schema_admits_reads_as_a_filter_on_known_fields() {
    for (fields, name) in
        [0, 1, 16, 500].into_iter().flat_map(|fields| Flavor::NAMES.map(|name| (fields, name)))
    {
        let (schema, mut random) = (collection(fields), Rng::with_seed(1));
        let (tool, mut seen) = (Tool::new(schema.clone()), BTreeSet::new());
        let json_schema = tool.json_schema(Flavor::from_name(name).unwrap());
        let as_parameter = json!({"type": "object", "properties": {"where": json_schema}});
        let validator = jsonschema::validator_for(&as_parameter).unwrap();
        for _ in 0..300 {
            let sent = instance(&json_schema, &json_schema, &mut random, 0);
            assert!(validator.is_valid(&json!({"where": sent})), "{name}: {sent}");
            let filter = match tool.read(&sent.to_string()) {
                Ok(filter) => filter,
                // A JSON Schema does not know the calendar, so it admits any string as a date.
                Err(error) => {
                    for fault in error.diagnostics().iter().map(Diagnostic::message) {
                        let is_no_date =
                            fault.contains("holds dates") && !fault.contains("\"2024\"");
                        assert!(is_no_date, "{name}: {sent}: {fault}");
                    }
                    continue;
                }
            };
            assert!(filter.fields().iter().all(|field| schema.field(field).is_some()));
            seen.extend(filter.expr().conditions().map(|condition| condition.operator().key()));
            seen.extend(
                ["$or", "$not"].into_iter().filter(|logic| filter.to_json().contains(logic)),
            );
        }
        assert!(fields != 16 || seen.len() == 11, "{name} reaches only {seen:?}");
        assert!(
            !validator.is_valid(&json!({"where": {"all_of": [{"any_of": [{"field": "other"}]}]}}))
        );
    }
}

/// Each schema in this one, with how many objects and arrays it lies in.
fn parts(schema: &Value, depth: usize) -> Vec<(&Value, usize)> {
    let properties = schema["properties"].as_object().into_iter().flat_map(Map::values);
    let inner = properties.chain(schema.get("items")).flat_map(|inner| parts(inner, depth + 1));
    let options =
        schema["anyOf"].as_array().into_iter().flatten().flat_map(|option| parts(option, depth));
    inner.chain(options).chain([(schema, depth)]).collect()
}

#[test]
fn each_flavour_keeps_its_providers_rules_and_our_sizes() {
    for (fields, name) in
        [0, 16, 500, 3000].into_iter().flat_map(|fields| Flavor::NAMES.map(|name| (fields, name)))
    {
        let (tool, flavor) = (Tool::new(collection(fields)), Flavor::from_name(name).unwrap());
        let (schema, prompt) = (tool.json_schema(flavor), tool.prompt(flavor, Language::German));
        assert!(schema.to_string().len() <= 64 << 10, "{name}: {}", schema.to_string().len());
        assert!(prompt.len() <= 40 << 10);
        // One name has quotes, which OpenAI refuses in an enum.
        let leaves_some_out = fields > 600 || (fields > 0 && flavor == Flavor::OpenAiStrict);
        assert_eq!(
            [schema.to_string().contains("not shown"), prompt.contains("nicht aufgeführt")],
            [leaves_some_out; 2]
        );
        if flavor == Flavor::Plain {
            continue;
        }
        let (mut enum_values, mut unions) = (0, 0);
        for (part, depth) in parts(&schema, 0) {
            let keywords = [
                "type",
                "description",
                "enum",
                "anyOf",
                "items",
                "minItems",
                "properties",
                "required",
            ];
            let is_closed =
                |key: &String| key == "additionalProperties" && flavor != Flavor::Gemini;
            assert!(
                part.as_object()
                    .unwrap()
                    .keys()
                    .all(|key| keywords.contains(&key.as_str()) || is_closed(key))
            );
            assert!(depth < 10 && part["type"].is_string() != part["anyOf"].is_array());
            assert!(part["minItems"].as_u64().unwrap_or(0) <= 1);
            if let Some(properties) = part["properties"].as_object() {
                assert_eq!(part["required"], Value::from_iter(properties.keys().cloned()));
                assert!(
                    properties
                        .keys()
                        .all(|key| key.chars().all(|c| c.is_ascii_lowercase() || c == '_'))
                );
                assert!(flavor == Flavor::Gemini || part["additionalProperties"] == false);
            }
            let values = part["enum"].as_array().map_or(&[][..], Vec::as_slice);
            assert!(values.len() <= 250 && values.iter().all(Value::is_string));
            enum_values += values.len();
            unions += usize::from(part["anyOf"].is_array());
        }
        assert!(enum_values <= 1000 && unions <= 16, "{fields}: {enum_values}, {unions}");
    }
}

#[test]
fn the_command_describes_a_collection_and_reads_what_a_model_sent() {
    assert!(!filterc(&["schema", DOCUMENTS]).success().contains("invoice"));
    let schema = Scratch::new(filterc(&["schema", "--values", DOCUMENTS]).success());
    let tool =
        |arguments: &[&str]| filterc(&[&["tool", "--schema", schema.path()], arguments].concat());
    assert!(tool(&["--flavor", "openai-strict"]).success().contains(r#""invoice""#));
    assert!(tool(&["--prompt", "--lang", "de"]).success().contains(r#""type": einer von "#));

    let flat = |condition: Value| json!({"all_of": [{"any_of": [condition]}]}).to_string();
    let above = |field, value: Value| {
        flat(json!({"field": field, "not": null, "test": {"op": "gt", "value": value}}))
    };
    for (sent, meant) in [
        (above("amount", json!(5)), "amount > 5"),
        (above("amount", json!(u64::MAX)), "amount > 18446744073709551615.0"),
        (r#"{"filter": {"type": "invoice"}}"#.into(), r#"type = "invoice""#),
        (r#"{"all_of": null}"#.into(), "true"),
    ] {
        assert_eq!(tool(&["--read", &sent]).json(), Filter::parse(meant).unwrap().to_value());
    }
    for (sent, said) in [
        (above("amont", json!(5)), r#"{"amount":{"$gt":5}}"#),
        (above("amount", json!("1.500")), r#"{"amount":{"$gt":1500}}"#),
        (above("amount", Value::Null), "do not fit the tool's schema"),
        (
            json!({"all_of": [{"field": "amount", "op": ">", "value": 5}]}).to_string(),
            r#"{"amount":{"$gt":5}}"#,
        ),
        (json!({"all_of": [], "type": "invoice"}).to_string(), "do not fit"),
        (json!({"all_of": [{"any_of": []}]}).to_string(), "do not fit"),
        (r#"{"owner": {"$ne": "x"}}"#.into(), "the collection has no field `owner`"),
        (r#"{"amount__gte": 5}"#.into(), r#"{"amount":{"$gte":5}}"#),
        ("amount BETWEEN 1 AND 2".into(), "amount >= 1 and amount <= 2"),
        ("null".into(), "must be an object"),
        (String::new(), "syntax"),
    ] {
        tool(&["--read", &sent]).fails(1, said);
    }
}
