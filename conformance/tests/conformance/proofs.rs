//! The reasoner against the reference interpreter: on generated pairs, and on every document of a
//! small world. `FILTERC_CHECKS=1000000` runs the long form.

use fastrand::Rng;
use filterc::reason::{Reasoner, Relation};
use filterc::schema::{Field, Schema, ValueType};
use filterc::{Canonical, Code, Filter, explain};
use filterc_conformance::generate::seeded_bytes;
use filterc_conformance::proofs::Tally;
use filterc_conformance::reference;
use serde_json::{Value, json};

const FILTERS_PER_ROUND: usize = 24;

fn checks(usual: usize) -> usize {
    std::env::var("FILTERC_CHECKS").map_or(usual, |checks| checks.parse().unwrap())
}

#[test]
fn every_witness_is_accepted_and_no_proof_is_refuted() {
    let mut tally = Tally::default();
    // Each pair is checked freely, under a schema, and under columns.
    for bytes in seeded_bytes(1) {
        if tally.pairs >= 3 * checks(1_000) {
            break;
        }
        tally.check(&bytes);
    }
    println!("{tally:?}");
    assert!(tally.witnesses > tally.pairs && tally.proofs > tally.pairs / 2, "{tally:?}");
}

/// A filter on `a` with the operands 1, 2 and "m", and on `b` with 1 and true.
fn small_filter(random: &mut Rng, depth: usize) -> Value {
    if depth > 0 && random.u8(..4) > 0 {
        let parts: Vec<_> =
            (0..random.usize(2..4)).map(|_| small_filter(random, depth - 1)).collect();
        let group = json!({*random.choice(&["$and", "$or"]).unwrap(): parts});
        return if random.u8(..4) == 0 { json!({"$not": group}) } else { group };
    }
    let (field, operands) = if random.u8(..3) > 0 {
        ("a", vec![json!(1), json!(2), json!("m")])
    } else {
        ("b", vec![json!(1), json!(true)])
    };
    let operators = ["$eq", "$ne", "$gt", "$gte", "$lt", "$lte", "$in", "$contains", "$exists"];
    let operator = random.choice(operators).unwrap();
    let operand = match operator {
        "$exists" => json!(random.bool()),
        "$in" | "$contains" => json!([random.choice(&operands), random.choice(&operands)]),
        "$eq" | "$ne" => json!(random.choice(&operands)),
        _ => json!(random.choice(&operands).filter(|it| !it.is_boolean()).unwrap_or(&operands[0])),
    };
    json!({field: {operator: operand}})
}

/// Missing, and every set of the values.
fn states(values: &[Value]) -> Vec<Option<Value>> {
    let state = |bits: usize| {
        let is_chosen = |at: &usize| bits >> at & 1 == 1;
        let chosen: Vec<_> = (0..values.len()).filter(is_chosen).map(|at| &values[at]).collect();
        match chosen[..] {
            [] => Value::Null,
            [only] => only.clone(),
            _ => json!(chosen),
        }
    };
    (0..1 << values.len()).map(state).map(Some).chain([None]).collect()
}

/// There is a value at each operand and on each side of it, so no other document behaves anew.
fn every_document() -> Vec<Value> {
    let of_a = states(json!([0, 1, 1.5, 2, 3, "a", "m", "z"]).as_array().unwrap());
    let of_b = states(json!([0, 1, 2, true, false]).as_array().unwrap());
    let document = |a: &Option<Value>, b: &Option<Value>| {
        let fields = [("a", a.clone()), ("b", b.clone())].into_iter();
        fields.filter_map(|(name, stored)| Some((name, stored?))).collect()
    };
    of_a.iter().flat_map(|a| of_b.iter().map(|b| document(a, b))).collect()
}

fn schemas() -> [Schema; 5] {
    let both = |a, b| Schema::default().with("a", a).with("b", b);
    let [integer, number, string, boolean] =
        [ValueType::Integer, ValueType::Number, ValueType::String, ValueType::Boolean]
            .map(Field::new);
    [
        Schema::default(),
        both(integer.clone(), boolean.clone()),
        both(integer.list().nullable(), number.clone().nullable()),
        both(number.clone().list(), boolean.list()),
        both(string.nullable(), number.list()),
    ]
}

fn has_list(document: &Value) -> bool {
    document.as_object().unwrap().values().any(Value::is_array)
}

fn relation_of(kinds: [bool; 3]) -> Relation {
    match kinds {
        [false, false, _] => Relation::Equal,
        [false, true, _] => Relation::Narrower,
        [true, false, _] => Relation::Wider,
        [true, true, false] => Relation::Disjoint,
        [true, true, true] => Relation::Overlapping,
    }
}

/// A filter with its answer on each document.
struct Enumerated {
    json: Value,
    filter: Filter,
    answers: Vec<bool>,
}

impl Enumerated {
    fn new(json: &Value, documents: &[&Value]) -> Self {
        let answers = documents.iter().map(|document| reference::matches(json, document)).collect();
        Self { json: json.clone(), filter: Filter::from_value(json).unwrap(), answers }
    }
}

fn check_pair(first: &Enumerated, second: &Enumerated, lists: &[bool], schema: &Schema) {
    let mut exists = [false; 3];
    let mut exists_without_lists = [false; 3];
    for (at, has_list) in lists.iter().enumerate() {
        let kind = match (first.answers[at], second.answers[at]) {
            (true, false) => 0,
            (false, true) => 1,
            (true, true) => 2,
            (false, false) => continue,
        };
        exists[kind] = true;
        exists_without_lists[kind] |= !has_list;
    }
    let found = Reasoner::new().with_schema(schema).compare(&first.filter, &second.filter);
    let context = format!("{} | {} under {schema:?}: {found:?}", first.filter, second.filter);
    let witnesses = [&found.only_first, &found.only_second, &found.both];
    assert_eq!(found.relation, relation_of(exists), "{context}");
    assert_eq!(witnesses.map(Option::is_some), exists, "{context}");
    let is_single = witnesses.map(|witness| witness.as_ref().is_some_and(|it| !has_list(it)));
    assert_eq!(is_single, exists_without_lists, "{context}");
    let hangs_on_lists =
        schema.fields().next().is_none() && relation_of(exists_without_lists) != found.relation;
    assert_eq!(!found.list_fields.is_empty(), hangs_on_lists, "{context}");
}

/// The filter less one part of an `$and` or `$or`, in every way.
fn with_a_part_left_out(filter: &Value) -> Vec<Value> {
    let Some((key, operand)) = filter.as_object().unwrap().iter().next() else { return Vec::new() };
    let mut operands = Vec::new();
    if key == "$not" {
        operands = with_a_part_left_out(operand);
    }
    let parts = operand.as_array().map_or(&[][..], Vec::as_slice);
    for (at, part) in parts.iter().enumerate() {
        let with = |new: &[Value]| Value::from([&parts[..at], new, &parts[at + 1..]].concat());
        operands.push(with(&[]));
        operands.extend(with_a_part_left_out(part).into_iter().map(|smaller| with(&[smaller])));
    }
    operands.into_iter().map(|operand| json!({key: operand})).collect()
}

fn check_warnings(enumerated: &Enumerated, documents: &[&Value], schema: &Schema) {
    let Enumerated { json, filter, answers } = enumerated;
    let warnings = explain::warnings_with_schema(filter, schema);
    let says = |codes: &[Code]| warnings.iter().any(|warning| codes.contains(&warning.code()));
    let constant = [Code::NeverTrue, Code::AlwaysTrue, Code::TypeMismatch, Code::ReversedBounds];
    let needless = [Code::RedundantCondition, Code::RepeatedCondition];
    if !says(&constant) {
        let is_constant = !answers.contains(&true) || !answers.contains(&false);
        assert!(!is_constant, "{filter} is constant under {schema:?}");
    }
    if !says(&constant) && !says(&needless) {
        for smaller in with_a_part_left_out(json) {
            let differs = Enumerated::new(&smaller, documents).answers != *answers;
            assert!(differs, "{filter} is the same as {smaller} under {schema:?}");
        }
    }
    for warning in warnings.iter().filter(|warning| needless.contains(&warning.code())) {
        let without = Enumerated::new(&warning.fixes()[0].filter().to_value(), documents);
        assert!(without.answers == *answers, "{filter} under {schema:?}: {warning}");
    }
}

#[test]
fn all_answers_agree_with_enumeration() {
    let mut random = Rng::with_seed(2);
    let everything = every_document();
    let rounds = checks(1_000).div_ceil(2_500);
    for schema in schemas() {
        let obeys = |it: &&Value| schema.check(&Canonical::new(Value::clone(it)).unwrap()).is_ok();
        let documents: Vec<_> = everything.iter().filter(obeys).collect();
        let lists: Vec<_> = documents.iter().map(|document| has_list(document)).collect();
        for _ in 0..rounds {
            let filters: Vec<_> = (0..FILTERS_PER_ROUND)
                .map(|_| Enumerated::new(&small_filter(&mut random, 2), &documents))
                .collect();
            for (at, first) in filters.iter().enumerate() {
                check_warnings(first, &documents, &schema);
                filters[..at].iter().for_each(|second| check_pair(first, second, &lists, &schema));
            }
        }
    }
    let pairs = schemas().len() * rounds * FILTERS_PER_ROUND * (FILTERS_PER_ROUND - 1) / 2;
    println!("{pairs} pairs on up to {} documents", everything.len());
}
