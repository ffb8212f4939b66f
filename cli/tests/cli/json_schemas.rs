//! The JSON Schemas that we publish, against the code that reads the same files.

use filterc::{Code, Filter};
use filterc_conformance::Suite;
use filterc_conformance::generate::Scenario;
use jsonschema::Validator;
use serde_json::Value;

use crate::root;

fn read(path: impl AsRef<std::path::Path>) -> Value {
    serde_json::from_slice(&std::fs::read(root().join(path)).unwrap()).unwrap()
}

#[test]
fn the_filter_schema_agrees_with_the_validator() {
    let schema = Validator::new(&read("grammar/filter.schema.json")).unwrap();
    let suite = Suite::builtin();
    let faulty = std::fs::read_to_string(root().join("tests/core/faulty-filters.txt")).unwrap();
    let generated: Vec<_> = Scenario::stream(1)
        .take(50)
        .flat_map(|scenario| scenario.filters)
        .map(|filter| filter.to_string())
        .collect();
    let texts = suite
        .cases()
        .iter()
        .map(|case| &*case.filter)
        .chain(faulty.lines())
        .chain(generated.iter().map(|text| &**text));

    let mut verdicts = [0, 0];
    for value in texts.filter_map(|text| serde_json::from_str::<Value>(text).ok()) {
        match Filter::from_value(&value) {
            // As its description says, the schema cannot see these.
            Err(error)
                if error.code() == Code::LimitExceeded || error.to_string().contains("64-bit") => {}
            verdict => {
                assert_eq!(schema.is_valid(&value), verdict.is_ok(), "{value}");
                verdicts[usize::from(verdict.is_ok())] += 1;
            }
        }
    }
    assert!(verdicts.iter().all(|&count| count > 100), "{verdicts:?}");
}

#[test]
fn every_case_file_obeys_its_schema() {
    let schema = Validator::new(&read("conformance/case.schema.json")).unwrap();
    for file in root().join("conformance/cases").read_dir().unwrap() {
        let path = file.unwrap().path();
        schema.validate(&read(&path)).unwrap_or_else(|error| panic!("{}: {error}", path.display()));
    }
}
