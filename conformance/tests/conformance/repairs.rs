//! Random filters in other languages and with slips: a repair keeps the meaning, and never drops a
//! condition without saying so.

use fastrand::Rng;
use filterc::{Diagnostic, Filter, Fix, explain};
use filterc_conformance::reference;
use serde_json::{Value, json};

/// Ours, as a sign, and as a word.
const OPERATORS: [[&str; 3]; 5] = [
    ["$eq", "==", "eq"],
    ["$gt", ">", "gt"],
    ["$gte", ">=", "gte"],
    ["$lt", "<", "lt"],
    ["$lte", "<=", "lte"],
];

/// Each leaf has a field of its own, so a lost one shows.
enum Tree {
    Leaf(String, [&'static str; 3], u8),
    Group(&'static str, Vec<Tree>),
}

type Leaf = fn(&str, [&str; 3], u8) -> String;
type Group = fn(&str, Vec<String>) -> String;

fn tree(random: &mut Rng, depth: usize, fields: &mut usize) -> Tree {
    let (word, parts) = [("and", 2), ("and", 3), ("or", 2), ("not", 1)][random.usize(..4)];
    if depth == 0 || (*fields > 0 && random.bool()) {
        *fields += 1;
        return Tree::Leaf(format!("f{fields}"), OPERATORS[random.usize(..5)], random.u8(..4));
    }
    Tree::Group(word, (0..parts).map(|_| tree(random, depth - 1, fields)).collect())
}

fn write(
    tree: &Tree,
    leaf: &mut impl FnMut(&str, [&str; 3], u8) -> String,
    group: Group,
) -> String {
    match tree {
        Tree::Leaf(field, operator, value) => leaf(field, *operator, *value),
        Tree::Group(word, parts) => {
            group(word, parts.iter().map(|part| write(part, leaf, group)).collect())
        }
    }
}

const OUR_LEAF: Leaf = |field, [ours, ..], value| json!({field: {ours: value}}).to_string();
const OUR_GROUP: Group = |word, parts| match word {
    "not" => format!(r#"{{"$not":{}}}"#, parts[0]),
    _ => format!(r#"{{"${word}":[{}]}}"#, parts.join(",")),
};
const INFIX: Group = |word, parts| match word {
    "not" => format!("NOT ({})", parts[0]),
    _ => format!("({})", parts.join(&format!(" {} ", word.to_uppercase()))),
};
const CLAUSES: Group = |word, parts| {
    let key = ["must", "should", "must_not"]
        [["and", "or", "not"].iter().position(|own| *own == word).unwrap()];
    format!(r#"{{"{key}":[{}]}}"#, parts.join(","))
};

const LANGUAGES: [(Leaf, Group); 9] = [
    (
        |field, [_, sign, _], value| {
            json!({"field": format!("meta.{field}"), "operator": sign, "value": value}).to_string()
        },
        |word, parts| {
            format!(
                r#"{{"operator":"{}","conditions":[{}]}}"#,
                word.to_uppercase(),
                parts.join(",")
            )
        },
    ),
    (
        |field, [_, sign, _], value| {
            json!({"key": field, "operator": sign, "value": value}).to_string()
        },
        |word, parts| format!(r#"{{"filters":[{}],"condition":"{word}"}}"#, parts.join(",")),
    ),
    (
        |field, [.., word], value| match word {
            "eq" => json!({"key": field, "match": {"value": value}}).to_string(),
            _ => json!({"key": field, "range": {word: value}}).to_string(),
        },
        CLAUSES,
    ),
    (
        |field, [.., word], value| match word {
            "eq" => json!({"term": {field: value}}).to_string(),
            _ => json!({"range": {field: {word: value}}}).to_string(),
        },
        |word, parts| format!(r#"{{"bool":{}}}"#, CLAUSES(word, parts)),
    ),
    (
        |field, [.., word], value| format!("{word}('{field}', {value})"),
        |word, parts| format!("{word}({})", parts.join(", ")),
    ),
    (|field, [.., word], value| format!("{field} {} {value}", word.replace("te", "e")), INFIX),
    (|field, [_, sign, _], value| format!("\"{field}\" {sign} {value}"), INFIX),
    (|field, [.., word], value| json!({format!("{field}__{word}"): value}).to_string(), OUR_GROUP),
    (|field, [ours, ..], value| format!("{{{field}: {{{ours}: NumberInt({value})}}}}"), OUR_GROUP),
];

fn fixes(text: &str) -> Vec<Fix> {
    let diagnostics = match Filter::parse(text) {
        Ok(filter) => explain::warnings(&filter),
        Err(error) => error.diagnostics().to_vec(),
    };
    diagnostics.iter().flat_map(Diagnostic::fixes).cloned().collect()
}

#[test]
fn the_first_repair_of_any_language_has_the_meaning() {
    let mut random = Rng::with_seed(1);
    let document = |_| (1..=27).map(|number| (format!("f{number}"), random.u8(..4))).collect();
    let documents: Vec<Value> = (0..40).map(document).collect();
    for _ in 0..100 {
        let tree = tree(&mut random, 3, &mut 0);
        let meant: Value = write(&tree, &mut { OUR_LEAF }, OUR_GROUP).parse().unwrap();
        for (mut leaf, group) in LANGUAGES {
            let text = write(&tree, &mut leaf, group);
            let offered = fixes(&text).first().expect(&text).filter().to_value();
            let select = |filter| reference::select(filter, &documents);
            assert_eq!(select(&offered), select(&meant), "{text}");
        }
    }
}

#[test]
fn no_repair_drops_a_condition_without_naming_it() {
    let (mut random, mut offered, mut dropped) = (Rng::with_seed(2), 0, 0);
    for _ in 0..3000 {
        let mut fields = 0;
        let tree = tree(&mut random, 2, &mut fields);
        let (leaf, group) =
            if random.bool() { (OUR_LEAF, OUR_GROUP) } else { LANGUAGES[random.usize(..9)] };
        let mut with_slips = |field: &str, operator @ [ours, _, word]: [&str; 3], value: u8| {
            let slips: [Value; 14] = [
                json!({field: null}),
                json!({field: {ours: null}}),
                json!({field: {}}),
                json!({field: {"$not": {word: value}}}),
                json!({field: {"$or": [{word: value}, {"$regex": "x"}]}}),
                json!({field: {"$in": [value, null]}}),
                json!({field: [value, 1]}),
                json!({field: {"$size": value}}),
                json!({field: {"$elemMatch": {"x": value}}}),
                json!({"metadata": {field: {word: value}}}),
                json!({ours: {field: value}}),
                json!({"$xor": [{field: value}, {field: 0}]}),
                json!({"key": field, "geo_radius": {"radius": value}}),
                json!({"wildcard": {field: "x*"}}),
            ];
            slips
                .get(random.usize(..40))
                .map_or_else(|| leaf(field, operator, value), Value::to_string)
        };
        let text = write(&tree, &mut with_slips, group);
        for fix in fixes(&text) {
            offered += 1;
            let kept = fix.filter().to_json();
            for field in (1..=fields)
                .map(|number| format!("f{number}"))
                .filter(|field| !kept.contains(field))
            {
                dropped += 1;
                assert!(
                    fix.label().contains(&format!("`{field}`")),
                    "{text}\n{}: {kept}",
                    fix.label()
                );
            }
        }
    }
    assert!(offered > 1000 && dropped > 100, "{offered}, {dropped}");
}
