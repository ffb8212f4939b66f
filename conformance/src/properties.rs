//! What must hold for all input, as checks that panic. The fuzzers and the property tests both
//! call these with raw bytes.

#![allow(clippy::panic, clippy::unwrap_used, reason = "a failed check is reported by panicking")]

use std::sync::Mutex;

use arbitrary::{Arbitrary, Unstructured};
use filterc::plan::{Check, Plan, Test};
use filterc::schema::{Inference, Schema};
use filterc::{Canonical, Code, Diagnostic, Error, Filter, Record, ScalarRef, limits, ordered};
use filterc_memory::{JsonMatcher, Scanner};
use serde_json::{Value, json};

use crate::dirty::{BlindSpots, DirtyScenario};
use crate::engines::{Engine, Settings, blind_spots, is_complete};
use crate::generate::{Family, Scenario};
use crate::proofs::assert_same_meaning;
use crate::runner::check_dirty;
use crate::{Backend, json_text, reference};

/// The JSON parser takes exactly the texts that `serde_json` takes, and reads them alike.
pub fn json_parser(bytes: &[u8]) {
    let (ours, theirs) = (Filter::from_json(bytes), serde_json::from_slice::<Value>(bytes));
    let code = ours.as_ref().err().map(Error::code);
    match theirs {
        Ok(value) => {
            assert_ne!(code, Some(Code::Syntax), "serde_json reads this");
            if let Ok(filter) = &ours {
                assert_eq!(Filter::from_value(&value).unwrap().fields(), filter.fields());
                let operands: Vec<_> = filter
                    .expr()
                    .conditions()
                    .flat_map(|condition| condition.operator().values())
                    .collect();
                for field in filter.fields().into_iter().take(8) {
                    for operand in operands.iter().take(8) {
                        let document = json!({field: operand});
                        assert_eq!(
                            filter.matcher().matches(&document),
                            reference::matches(&value, &document)
                        );
                    }
                }
            }
        }
        // To us that is a well-formed number, which the validator refuses.
        Err(error) if error.to_string().contains("number out of range") => assert!(code.is_some()),
        Err(error) => assert!(
            matches!(code, Some(Code::Syntax | Code::LimitExceeded)),
            "{error}, but we say {code:?}"
        ),
    }
    parsed(ours);
}

/// Testing a document's text gives the errors and answers of parsing it first.
pub fn document_parser(bytes: &[u8]) {
    let Ok(text) = std::str::from_utf8(bytes) else { return };
    let parsed = serde_json::from_str(text).ok().and_then(|value| Canonical::new(value).ok());
    let mut filters = vec![json!({}), json!({"a": {"$gt": 0}}), json!({"b": {"$exists": true}})];
    for field in parsed.iter().flat_map(Canonical::fields).take(8) {
        let values = field.values().into_iter().take(4).map(Value::from);
        filters.extend(values.map(|value| json!({field.name(): value})));
        filters.extend([json!(""), json!(0)].map(|bound| json!({field.name(): {"$gte": bound}})));
    }
    for json in filters {
        // A stored string may be too long for a filter.
        let Ok(filter) = Filter::from_value(&json) else { continue };
        let expected =
            parsed.as_ref().map(|document| reference::matches(&json, document.as_value()));
        assert_eq!(JsonMatcher::new(&filter).matches(text).ok(), expected, "{json} on {text}");
    }
    scanned_like_parsed(text, &[]);
    scanned_like_parsed(&format!(r#"{{"a": 0, "m": {text}}}"#), &["m"]);
}

/// What the scanner takes is valid, and schemas see in it what they see in the parsed document.
fn scanned_like_parsed(text: &str, path: &[&str]) {
    let mut scanner = Scanner::for_all_fields().under(path.iter().copied());
    let Ok(scanned) = scanner.scan(text.as_bytes()) else { return };
    let whole: Value = serde_json::from_str(scanned.text()).unwrap();
    let parsed = Canonical::new(path.iter().fold(&whole, |at, key| &at[key]).clone()).unwrap();
    let schema = schema_of(&parsed);
    assert_eq!(schema_of(&scanned), schema, "{text}");

    // Each declaration is tried on each field, so that most are broken.
    for (_, field) in schema.fields().take(8) {
        for (name, _) in schema.fields().take(8) {
            let schema = Schema::default().with(name, field.clone());
            let obeys = schema.check(&parsed).is_ok();
            let mut scanner = Scanner::default().with_schema(&schema).under(path.iter().copied());
            assert_eq!(scanner.scan(text.as_bytes()).unwrap().obeys_schema(), obeys, "{text}");
            assert_eq!(scanner.adopt(&parsed, text).obeys_schema(), obeys, "{text}");
        }
    }
}

fn schema_of(document: &impl Record) -> Schema {
    let mut inference = Inference::default();
    // Twice, since only values that repeat are listed.
    inference.add(document);
    inference.add(document);
    inference.schema_with_values()
}

/// The text parser gives a filter that prints and reads back, or a well-formed error.
pub fn text_parser(bytes: &[u8]) {
    parsed(Filter::from_text(bytes));
    parsed(Filter::parse(bytes));
}

fn parsed(result: Result<Filter, Error>) {
    match result {
        Ok(filter) => {
            assert_eq!(Filter::from_text(filter.to_string()).unwrap(), filter);
            let mut analysis = filterc::explain::Analysis::new(&filter);
            for condition in filter.expr().conditions().take(8) {
                analysis.add(&json!({condition.field().to_uppercase(): 1, condition.field(): condition.operator().values()}));
            }
            well_formed(filter.source(), &analysis.finish().warnings);
            well_formed(filter.source(), &filterc::explain::warnings(&filter));
            let copy = Filter::from_json(filter.to_json()).unwrap();
            assert_eq!(copy.expr().conditions().count(), filter.expr().conditions().count());
            assert_same_meaning(&filter, &copy);
        }
        Err(error) => well_formed(error.filter_text(), error.diagnostics()),
    }
}

fn well_formed(text: &str, diagnostics: &[Diagnostic]) {
    assert!(diagnostics.len() <= limits::DIAGNOSTICS);
    assert!(diagnostics.is_sorted_by_key(|diagnostic| diagnostic.span().range().start));
    for diagnostic in diagnostics {
        assert!(text.get(diagnostic.span().range()).is_some(), "{diagnostic:?}");
        assert!(!diagnostic.message().contains(char::is_control), "{diagnostic:?}");
        for fix in diagnostic.fixes() {
            Filter::from_json(fix.filter().to_json()).unwrap();
        }
    }
}

/// Every way to print or convert a filter keeps its meaning.
pub fn round_trip(bytes: &[u8]) {
    for_each_filter(bytes, |json, filter, documents| {
        let copies = [
            Filter::from_json(filter.to_json()),
            Filter::from_text(filter.to_string()),
            Filter::from_value(json),
            Ok(serde_json::from_value(filter.to_value()).unwrap()),
            filter.and(&Filter::default()),
        ];
        for copy in copies {
            let copy = copy.unwrap();
            assert_same_meaning(filter, &copy);
            let copy = copy.to_value();
            assert_eq!(
                reference::select(&copy, documents),
                reference::select(json, documents),
                "{json} became {copy}"
            );
        }
    });
}

/// The simplified plan, read by the reference interpreter, and the evaluator both keep the meaning.
pub fn simplification(bytes: &[u8]) {
    for_each_filter(bytes, |json, filter, documents| {
        let (plan, matcher) = (plan_as_filter(&filter.plan()), filter.matcher());
        assert_same_meaning(filter, &Filter::from_value(&plan).unwrap());
        for document in documents {
            let expected = reference::matches(json, document);
            assert_eq!(
                reference::matches(&plan, document),
                expected,
                "{json} became {plan}, on {document}"
            );
            assert_eq!(matcher.matches(document), expected, "{json} on {document}");
        }
    });
}

fn plan_as_filter(plan: &Plan) -> Value {
    let leaf = |test: &Test, holds| {
        let filter = json!({test.field(): match test.check() {
            Check::Exists => json!({"$exists": true}),
            Check::OneOf(values) => json!({"$in": values}),
            Check::Range(range) => {
                range.comparisons().map(|(sign, bound)| (sign.operator(), json!(bound))).collect()
            }
        }});
        if holds { filter } else { json!({"$not": filter}) }
    };
    plan.fold(
        leaf,
        |all| if all.is_empty() { json!({}) } else { json!({"$and": all}) },
        |any| if any.is_empty() { json!({"$not": {}}) } else { json!({"$or": any}) },
    )
}

/// Encoded values sort as the values do, as long as one of the two could be an operand.
pub fn encoding(bytes: &[u8]) {
    let mut u = Unstructured::new(bytes);
    let Ok(family) = Family::arbitrary(&mut u) else { return };
    let values: Vec<_> = (0..12).filter_map(|_| family.value(&mut u).ok()).collect();
    let encode = |value| ordered::encode(ScalarRef::from_json(value).unwrap());
    for stored in &values {
        for operand in values
            .iter()
            .filter(|value| value.as_str().is_none_or(|text| text.len() <= limits::STRING_BYTES))
        {
            assert_eq!(
                Some(encode(stored).cmp(&encode(operand))),
                reference::compare(stored, operand),
                "{stored} and {operand}"
            );
        }
    }
}

fn for_each_filter(bytes: &[u8], check: impl Fn(&Value, &Filter, &[Value])) {
    let Some(scenario) = Scenario::from_bytes(bytes) else { return };
    let scenario = scenario.with_deciding_documents();
    for json in &scenario.filters {
        check(json, &Filter::from_json(json_text(json)).unwrap(), &scenario.documents);
    }
}

/// One [`Differential`] check for the fuzz target, on the engine in `FILTERC_ENGINE`, which stays
/// open between calls. `FILTERC_POSTGRES_URL` and `FILTERC_DRIVER` say where it runs.
pub fn engine(bytes: &[u8]) {
    static OPEN: Mutex<Option<Differential>> = Mutex::new(None);
    let open = || {
        let variable = |name| std::env::var(name).ok().filter(|value| !value.is_empty());
        let (postgres_url, driver) = (variable("FILTERC_POSTGRES_URL"), variable("FILTERC_DRIVER"));
        let settings = Settings { postgres_url, driver, ..Settings::default() };
        Differential::new(&variable("FILTERC_ENGINE").unwrap_or_default(), &settings)
    };
    OPEN.lock().unwrap().get_or_insert_with(open).check(bytes);
}

/// Compares one engine with the reference interpreter, with and without a schema and indexes, on
/// dirty data too, and with SQL also under `NOT`.
pub struct Differential {
    engines: Vec<Engine>,
    /// Filters that the engine answered.
    pub checks: usize,
    blind_spots: BlindSpots,
}

impl Differential {
    /// `settings` say where the engine runs.
    pub fn new(engine: &str, settings: &Settings) -> Self {
        let open = |(infer_schema, indexes)| {
            let settings = Settings { infer_schema, indexes, ..settings.clone() };
            Engine::open(engine, &settings).unwrap_or_else(|failure| panic!("{failure}"))
        };
        Self {
            engines: [(false, false), (true, false), (false, true), (true, true)].map(open).into(),
            checks: 0,
            blind_spots: blind_spots(engine),
        }
    }

    /// The first byte picks the settings, and the rest makes the scenario.
    pub fn check(&mut self, bytes: &[u8]) {
        let Some((settings, rest)) = bytes.split_first() else { return };
        let engine = &mut self.engines[usize::from(settings % 4)];
        if settings / 4 % 4 == 3 {
            let Some(scenario) = DirtyScenario::from_bytes(rest) else { return };
            let may_refuse = !is_complete(&engine.name());
            let report = check_dirty(engine, &scenario, may_refuse, &self.blind_spots);
            report.failure.inspect(|failure| panic!("settings {settings}: {failure}"));
            self.checks += report.passed;
            return;
        }
        let Some(scenario) = Scenario::from_bytes(rest) else { return };
        let Scenario { documents, filters } = scenario.with_deciding_documents();
        engine.load(&documents).unwrap();
        for filter in &filters {
            match engine.matches(&json_text(filter)) {
                Err(failure) if failure.is_not_expressible() && !is_complete(&engine.name()) => {}
                answer => {
                    let expected = Ok(reference::select(filter, &documents));
                    assert_eq!(
                        answer,
                        expected,
                        "settings {}: {filter} on {}",
                        settings % 4,
                        json!(documents)
                    );
                    if let Some(negated) = engine.matches_under_not(&json_text(filter)).unwrap() {
                        let expected = reference::select(&json!({"$not": filter}), &documents);
                        assert_eq!(negated, expected, "NOT {filter} on {}", json!(documents));
                    }
                    self.checks += 1;
                }
            }
        }
    }
}
