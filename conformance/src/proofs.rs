//! Holds the reasoner's answers against the reference interpreter, for the fuzzers and the tests.

#![allow(clippy::unwrap_used, reason = "a failed check is reported by panicking")]

use filterc::columns::{Column, ColumnType, Columns, Rest};
use filterc::reason::{Reasoner, Relation};
use filterc::schema::{Field, Schema, TimestampFormat, ValueType};
use filterc::{Canonical, Filter, ScalarRef};
use serde_json::{Value, json};

use crate::generate::Scenario;
use crate::{json_text, reference};

/// Documents that mix the fields of others, to refute a proof with.
const MIXED_DOCUMENTS: usize = 100;

/// What was checked.
#[derive(Clone, Copy, Debug, Default)]
pub struct Tally {
    pub pairs: usize,
    pub witnesses: usize,
    /// Claims that no document of a kind exists.
    pub proofs: usize,
}

/// Proves that two filters match the same documents. Past the budget it says nothing.
#[track_caller]
pub fn assert_same_meaning(original: &Filter, copy: &Filter) {
    let comparison = Reasoner::new().compare(original, copy);
    assert!(
        matches!(comparison.relation, Relation::Equal | Relation::Unknown),
        "{original} became {copy}: {comparison:?}"
    );
}

/// The check for the fuzz target.
pub fn comparison(bytes: &[u8]) {
    Tally::default().check(bytes);
}

/// Which documents are considered.
#[derive(Debug)]
enum World {
    Everything,
    Schema(Schema),
    Table(Columns),
}

impl Tally {
    /// Compares every two filters of a scenario: freely, under a schema, and under typed columns.
    pub fn check(&mut self, bytes: &[u8]) {
        let Some(scenario) = Scenario::from_bytes(bytes) else { return };
        let mut random = fastrand::Rng::with_seed(bytes.iter().copied().map(u64::from).sum());
        let (schema, columns) = declarations(&scenario, &mut random);
        for world in [World::Everything, World::Schema(schema), World::Table(columns)] {
            self.check_in(&world, &scenario, &mut random);
        }
    }

    fn check_in(&mut self, world: &World, scenario: &Scenario, random: &mut fastrand::Rng) {
        let reasoner = world.reasoner();
        let parse = |json| Filter::from_json(json_text(json)).unwrap();
        let filters: Vec<_> = scenario.filters.iter().map(parse).collect();
        let refuters = world.refuters(scenario, &filters, random);
        let subjects: Vec<_> = (scenario.filters.iter().zip(filters))
            .map(|(json, filter)| Subject::new(json, filter, &refuters))
            .collect();

        for (at, first) in subjects.iter().enumerate() {
            let example = reasoner.example(&first.filter).unwrap();
            check_claim(world, &refuters, &[(first, true)], example.as_ref());
            for second in &subjects[..at] {
                let found = reasoner.compare(&first.filter, &second.filter);
                let implies = reasoner.implies(&first.filter, &second.filter).unwrap();
                assert_ne!(found.relation, Relation::Unknown);
                assert_eq!(implies, found.only_first.is_none(), "{} | {}", first.json, second.json);
                for (witness, claim) in [
                    (found.only_first, [(first, true), (second, false)]),
                    (found.only_second, [(first, false), (second, true)]),
                    (found.both, [(first, true), (second, true)]),
                ] {
                    check_claim(world, &refuters, &claim, witness.as_ref());
                    self.witnesses += usize::from(witness.is_some());
                    self.proofs += usize::from(witness.is_none());
                }
                self.pairs += 1;
            }
        }
    }
}

/// A filter, with the reference interpreter's answer on each refuter.
struct Subject<'a> {
    json: &'a Value,
    filter: Filter,
    answers: Vec<bool>,
}

impl<'a> Subject<'a> {
    fn new(json: &'a Value, filter: Filter, refuters: &[Value]) -> Self {
        let answers = refuters.iter().map(|refuter| reference::matches(json, refuter)).collect();
        Self { json, filter, answers }
    }
}

/// `witness` claims to be a document on which the filters give these answers, or that none exists.
fn check_claim(
    world: &World,
    refuters: &[Value],
    wanted: &[(&Subject<'_>, bool)],
    witness: Option<&Value>,
) {
    let fits = |at: &usize| wanted.iter().all(|(subject, holds)| subject.answers[*at] == *holds);
    let mut fitting = (0..refuters.len()).filter(fits).map(|at| &refuters[at]);
    let claim = || {
        let wanted = Vec::from_iter(wanted.iter().map(|(subject, holds)| (&subject.filter, holds)));
        format!("{witness:?} for {wanted:?} in {world:?}")
    };
    let Some(witness) = witness else { return assert_eq!(fitting.next(), None, "{}", claim()) };
    let is_accepted = |(subject, holds): &(&Subject<'_>, bool)| {
        reference::matches(subject.json, witness) == *holds
    };
    assert!(wanted.iter().all(is_accepted) && world.has(witness), "{}", claim());
    if has_control_character(witness) {
        let plainer = fitting.find(|refuter| !has_control_character(refuter));
        assert_eq!(plainer, None, "{}", claim());
    }
}

fn has_control_character(value: &Value) -> bool {
    match value {
        Value::String(text) => text.contains(char::is_control),
        Value::Array(items) => items.iter().any(has_control_character),
        Value::Object(fields) => fields.values().any(has_control_character),
        _ => false,
    }
}

impl World {
    fn reasoner(&self) -> Reasoner<'_> {
        match self {
            Self::Everything => Reasoner::new(),
            Self::Schema(schema) => Reasoner::new().with_schema(schema),
            Self::Table(columns) => Reasoner::new().with_columns(columns),
        }
    }

    fn has(&self, document: &Value) -> bool {
        let Ok(document) = Canonical::new(document.clone()) else { return false };
        match self {
            Self::Everything => true,
            Self::Schema(schema) => schema.check(&document).is_ok(),
            Self::Table(columns) => document.fields().all(|field| {
                columns.fields.get(field.name()).is_none_or(|it| column_has(it, field.json()))
            }),
        }
    }

    /// Documents of this world: the scenario's, the deciding ones, and mixtures of their fields.
    fn refuters(
        &self,
        scenario: &Scenario,
        filters: &[Filter],
        random: &mut fastrand::Rng,
    ) -> Vec<Value> {
        let mut documents = scenario.documents.clone();
        for filter in filters {
            let deciding = self.reasoner().deciding_documents(filter).documents;
            assert!(deciding.iter().all(|document| self.has(document)), "{filter} in {self:?}");
            documents.extend(deciding);
        }
        let entries = documents.iter().filter_map(Value::as_object).flatten();
        let fitting: Vec<_> =
            entries.filter(|(name, stored)| self.has(&json!({*name: stored}))).collect();
        let mut mixture = || {
            let entries = (0..random.usize(1..6)).filter_map(|_| random.choice(&fitting));
            entries.map(|(name, stored)| (name.to_string(), Value::clone(stored))).collect()
        };
        let mut refuters: Vec<Value> = (0..MIXED_DOCUMENTS).map(|_| mixture()).collect();
        refuters.extend(documents.into_iter().filter(|document| self.has(document)));
        refuters
    }
}

/// Whether a row whose column holds its declared type can stand for this field.
fn column_has(column: &Column, stored: &Value) -> bool {
    use ColumnType::{Date, Decimal, Float32, Float64, Timestamp};
    let is_value = |item| ScalarRef::from_json(item).is_some_and(|it| column.column_type.holds(it));
    let has_infinity =
        matches!(column.column_type, Float32 | Float64 | Decimal | Date | Timestamp(_));
    match stored {
        Value::Array(items) => column.is_array && items.iter().all(is_value),
        Value::Null => !column.is_array && has_infinity,
        single => !column.is_array && is_value(single),
    }
}

/// A schema and columns that give each field a type that one of its stored values suggests.
fn declarations(scenario: &Scenario, random: &mut fastrand::Rng) -> (Schema, Columns) {
    let mut schema = Schema::default();
    let mut columns = Columns::default();
    columns.rest = Some(Rest::new("rest", false));
    for (name, stored) in scenario.documents.iter().filter_map(Value::as_object).flatten() {
        let choices = types_for(stored);
        let Some((value_type, column_type)) = random.choice(choices) else { continue };
        let mut field = Field::new(value_type);
        let mut column = Column::new(name, column_type);
        if random.u8(..3) == 0 {
            field = field.list();
            column.is_array = true;
        }
        if random.u8(..3) == 0 {
            field = field.nullable();
        }
        schema = schema.with(name, field);
        columns.fields.insert(name.clone(), column);
    }
    (schema, columns)
}

fn types_for(stored: &Value) -> Vec<(ValueType, ColumnType)> {
    match stored {
        Value::Bool(_) => vec![(ValueType::Boolean, ColumnType::Boolean)],
        Value::Number(_) => vec![
            (ValueType::Integer, ColumnType::Int64),
            (ValueType::Integer, ColumnType::Float32),
            (ValueType::Number, ColumnType::Float64),
            (ValueType::Number, ColumnType::Decimal),
        ],
        Value::String(text) => {
            let format = TimestampFormat::of(text);
            let mut types = vec![(ValueType::String, ColumnType::Text)];
            types.extend(format.map(|it| (ValueType::Timestamp(it), ColumnType::Timestamp(it))));
            if format.is_some() || text.starts_with("20") {
                types.push((ValueType::Timestamp(TimestampFormat::DATE), ColumnType::Date));
            }
            if ColumnType::Uuid.holds(text.as_str().into()) {
                types.push((ValueType::String, ColumnType::Uuid));
            }
            types
        }
        Value::Null | Value::Array(_) | Value::Object(_) => Vec::new(),
    }
}
