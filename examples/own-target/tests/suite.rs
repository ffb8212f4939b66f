use filterc::columns::Columns;
use filterc_backend::{Options, Query, Step};
use filterc_conformance::engines::{Engine, Harness, Row, Settings};
use filterc_conformance::{Failure, Runner};
use serde_json::{Value, json};

/// The store itself: each document's labels. A real harness would call an engine's client.
#[derive(Default)]
struct LabelStore(Vec<Vec<Value>>);

fn passes(query: &Value, labels: &[Value]) -> bool {
    let (operator, operand) = query.as_object().unwrap().iter().next().unwrap();
    let mut parts = operand.as_array().into_iter().flatten();
    match operator.as_str() {
        "has" => labels.contains(operand),
        "lacks" => !labels.contains(operand),
        "all" => parts.all(|part| passes(part, labels)),
        "any" => parts.any(|part| passes(part, labels)),
        other => panic!("the store has no operator {other}"),
    }
}

impl Harness for LabelStore {
    fn options(&self) -> Options {
        Options::new().with("prefix", "test/")
    }

    fn store(&mut self, rows: Vec<Row>, _: Option<&Columns>) -> Result<(), Failure> {
        let labels = |row: Row| row.derived?[own_target::KEY].as_array().cloned();
        self.0 = rows.into_iter().map(|row| labels(row).unwrap_or_default()).collect();
        Ok(())
    }

    fn query(&mut self, _: &[Step], query: &Query) -> Result<Vec<usize>, Failure> {
        let query = json!(query);
        Ok((0..self.0.len()).filter(|&at| passes(&query, &self.0[at])).collect())
    }
}

#[test]
fn the_target_is_exact_or_refuses() {
    let settings = Settings::default();
    let mut engine =
        Engine::with_harness(&own_target::TARGET, LabelStore::default(), &settings).unwrap();
    let report = Runner::new().may_refuse().random(500, 1).dirty(500, 1).run(&mut engine);
    assert!(report.passed(), "{report}");
    assert!(report.random_passed > 100 && report.random_refused > 100, "{report}");
}
