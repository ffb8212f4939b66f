//! Dirty collections with their filters: a fixed set, and one for each generated scenario.

use filterc::schema::{Inference, ValueType};
use filterc::{Canonical, Filter};
use serde_json::{Value, json};

use super::collection::{DirtyCollection, Fault, Misfit};
use crate::generate::{Scenario, seeded_bytes};
use crate::json_text;

/// The misfits that a generated scenario gets at most.
const MISFITS: usize = 12;

pub struct DirtyScenario {
    pub collection: DirtyCollection,
    pub filters: Vec<Value>,
}

impl DirtyScenario {
    /// For each type, alone and in lists: every kind of misfit under every single test.
    pub fn fixed() -> impl Iterator<Item = Self> {
        // Sound values, and others that an engine may take for one.
        let fields = [
            (json!(["2", "acme", "draft"]), json!([2, true, "zzz"])),
            (
                json!(["2024-01-01", "2024-03-01", "2024-06-01"]),
                json!(["unknown", "2024-03-01T00:00:00Z", 2024]),
            ),
            (json!([1, 3, 5]), json!([3.5, "2", "high", 1e18])),
            (json!([0.5, 3, 5.5]), json!(["3", "high", true])),
            (json!([false, true]), json!(["true", 1])),
        ];
        fields.into_iter().flat_map(|(sound, strays)| {
            [false, true].map(|lists| Self::on_one_field(&sound, &strays, lists))
        })
    }

    fn on_one_field(sound: &Value, strays: &Value, has_lists: bool) -> Self {
        let sound = sound.as_array().cloned().unwrap_or_default();
        let values = [sound.clone(), strays.as_array().cloned().unwrap_or_default()].concat();
        let mut documents: Vec<_> =
            sound.iter().map(|value| json!({"f": value})).chain([json!({})]).collect();
        documents.extend(has_lists.then(|| json!({"f": [sound[0], sound[sound.len() - 1]]})));

        let mut tests = vec![json!({"$exists": true})];
        tests.extend(values.iter().map(|value| json!({"$eq": value})));
        for bound in values[1..].iter().filter(|value| !value.is_boolean()) {
            tests.extend([json!({"$gte": bound}), json!({"$lte": bound})]);
        }
        tests.extend(sound.get(2).map(|last| json!({"$gt": sound[0], "$lt": last})));
        let filters = tests
            .iter()
            .flat_map(|test| [json!({"f": test}), json!({"$not": {"f": test}})])
            .collect();

        let mut collection = sound_collection(documents);
        for stored in values.iter().flat_map(|value| shapes(value, &sound[0])) {
            add_misfit(&mut collection, json!({}), "f", stored);
        }
        add_unencoded(&mut collection, 0..sound.len());
        Self { collection, filters }
    }

    /// Declares what a generated scenario's documents hold, and adds some that break that. Their values are
    /// the filters' operands, so that the filters have something to exclude.
    pub fn from_bytes(bytes: &[u8]) -> Option<Self> {
        let Scenario { documents, filters } = Scenario::tidy_from_bytes(bytes)?;
        let seed = bytes
            .iter()
            .fold(0_u64, |seed, byte| seed.wrapping_mul(31).wrapping_add((*byte).into()));
        let mut random = fastrand::Rng::with_seed(seed);
        let sound = documents.len();
        let mut collection = sound_collection(documents);
        let mut operands = Vec::new();
        for filter in filters.iter().filter_map(|filter| Filter::from_json(json_text(filter)).ok())
        {
            for condition in filter.expr().conditions() {
                let values = condition.operator().values().iter().take(3);
                operands.extend(values.map(|value| (condition.field().to_owned(), json!(value))));
            }
        }
        for _ in 0..MISFITS {
            let Some((field, operand)) = random.choice(&operands) else { break };
            let others: Vec<_> = operands.iter().filter(|(other, _)| other == field).collect();
            let other = random.choice(others).map_or(operand, |(_, other)| other);
            let mut stored = shapes(operand, other).to_vec();
            stored.extend(near(operand));
            let document = collection.documents[random.usize(..sound)].clone();
            add_misfit(
                &mut collection,
                document,
                field,
                stored.swap_remove(random.usize(..stored.len())),
            );
        }
        add_unencoded(&mut collection, (0..3).map(|_| random.usize(..sound)));
        Some(Self { collection, filters })
    }

    /// Endless scenarios; the same seed gives the same ones.
    pub fn stream(seed: u64) -> impl Iterator<Item = Self> {
        seeded_bytes(seed).filter_map(|bytes| Self::from_bytes(&bytes))
    }
}

fn sound_collection(documents: Vec<Value>) -> DirtyCollection {
    let mut inference = Inference::default();
    for document in documents.iter().filter_map(|document| Canonical::new(document.clone()).ok()) {
        inference.add(&document);
    }
    DirtyCollection { schema: inference.schema(), faults: vec![None; documents.len()], documents }
}

/// Ways to store a value, alone or with another.
fn shapes(value: &Value, other: &Value) -> [Value; 7] {
    [
        Value::Null,
        json!([]),
        value.clone(),
        json!([value]),
        json!([other, value]),
        json!([[value]]),
        json!({"k": value}),
    ]
}

/// What a careless writer stores in place of a value.
fn near(value: &Value) -> Vec<Value> {
    match value {
        Value::String(text) => {
            let as_number = text.parse::<i64>().map_or(json!(7), Value::from);
            vec![
                as_number,
                json!(format!("{text}T00:00:00Z")),
                json!(text.get(..10).unwrap_or("unknown")),
            ]
        }
        other => {
            vec![json!(other.to_string()), json!(other.as_f64().unwrap_or(1.0) + 0.5), json!(true)]
        }
    }
}

/// Adds the document with this in the field, unless the schema admits it.
fn add_misfit(collection: &mut DirtyCollection, mut document: Value, field: &str, stored: Value) {
    let Some(declared) =
        collection.schema.field(field).filter(|declared| declared.value_type() != ValueType::Any)
    else {
        return;
    };
    document[field] = stored;
    let Ok(document) = Canonical::new(document) else { return };
    if collection.schema.check(&document).is_err()
        && !collection.documents.contains(document.as_value())
    {
        let misfit = Misfit::of(declared, &document.as_value()[field]);
        collection.faults.push(Some(Fault::Misfit(field.to_owned(), misfit)));
        collection.documents.push(document.into_value());
    }
}

fn add_unencoded(collection: &mut DirtyCollection, originals: impl Iterator<Item = usize>) {
    for original in originals {
        collection.documents.push(collection.documents[original].clone());
        collection.faults.push(Some(Fault::Unencoded));
    }
}
