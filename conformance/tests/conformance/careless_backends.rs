//! Backends that are exact on records that are as declared. Only the dirty run catches them.

use filterc::Filter;
use filterc::plan::{Check, Test};
use filterc::schema::Schema;
use filterc_conformance::dirty::DirtyCollection;
use filterc_conformance::{Backend, Failure, Runner, Suite, reference};
use serde_json::{Value, json};

#[derive(Clone, Copy, Debug, PartialEq)]
enum Bug {
    Sound,
    UnencodedIsEmpty,
    DropsOperandsOutsideSchema,
    OverlooksUndeclaredLists,
    CastsToDeclaredType,
    NullLiesBelowNumbers,
    GuardLosesSoundRecords,
    NullUnderNot,
}
use Bug::*;

struct Careless {
    bug: Bug,
    schema: Schema,
    documents: Vec<Value>,
}

impl Careless {
    fn passes(&self, test: &Test, document: &Value) -> bool {
        let declared = self.schema.field(test.field());
        let specialized =
            test.specialize(&self.schema).filter(|_| self.bug == DropsOperandsOutsideSchema);
        let Some(check) =
            specialized.map_or(Some(test.check().clone()), |specialized| specialized.check)
        else {
            return false;
        };
        let Some(stored) = document.get(test.field()) else { return false };
        let is_numeric = declared
            .is_some_and(|field| field.value_type().admits(1.into()) && !field.may_be_null());
        let stored = match (self.bug, stored) {
            (OverlooksUndeclaredLists, Value::Array(_))
                if declared.is_some_and(|field| !field.may_be_list()) =>
            {
                Value::Null
            }
            (CastsToDeclaredType, Value::String(text)) if is_numeric => {
                text.parse::<i64>().ok().into()
            }
            (NullLiesBelowNumbers, Value::Null) if is_numeric => json!(-1e300),
            _ => stored.clone(),
        };
        let operators = match check {
            Check::Exists => json!({"$exists": true}),
            Check::OneOf(values) => json!({"$in": values}),
            Check::Range(range) => {
                range.comparisons().map(|(sign, bound)| (sign.operator(), json!(bound))).collect()
            }
        };
        reference::matches(&json!({"f": operators}), &json!({"f": stored}))
    }

    fn select(&self, filter: &Filter, wanted: bool) -> Vec<usize> {
        let plan = filter.plan();
        let answer = |document: &Value| {
            let has_fields = plan.tests().all(|test| document.get(test.field()).is_some());
            let has_schema = self.schema.fields().next().is_some();
            let passes = plan.fold(
                |test, holds| self.passes(test, document) == holds,
                |all| !all.contains(&false),
                |any| any.contains(&true),
            );
            match self.bug {
                GuardLosesSoundRecords if has_schema && !has_fields => Some(false),
                NullUnderNot if !passes && !has_fields => None,
                _ => Some(passes),
            }
        };
        (0..self.documents.len())
            .filter(|&at| answer(&self.documents[at]) == Some(wanted))
            .collect()
    }
}

impl Backend for Careless {
    fn name(&self) -> String {
        format!("{:?}", self.bug)
    }

    fn load(&mut self, documents: &[Value]) -> Result<(), Failure> {
        self.schema = Schema::default();
        self.documents = documents.to_vec();
        Ok(())
    }

    fn load_dirty(&mut self, collection: &DirtyCollection) -> Result<(), Failure> {
        self.load(&collection.documents)?;
        self.schema = collection.schema.clone();
        if self.bug == UnencodedIsEmpty {
            collection.unencoded().into_iter().for_each(|at| self.documents[at] = json!({}));
        }
        Ok(())
    }

    fn matches(&mut self, filter: &str) -> Result<Vec<usize>, Failure> {
        Ok(self.select(&Filter::from_json(filter)?, true))
    }

    fn matches_under_not(&mut self, filter: &str) -> Result<Option<Vec<usize>>, Failure> {
        Ok(Some(self.select(&Filter::from_json(filter)?, false)))
    }
}

#[test]
fn only_the_dirty_run_catches_a_careless_backend() {
    let clean = Runner::with_suite(Suite::builtin().retain(|case| case.filter.len() < 10_000))
        .random(200, 1);
    let dirty = Runner::with_suite(Suite::builtin().retain(|_| false)).dirty(0, 1);
    for bug in [
        Sound,
        UnencodedIsEmpty,
        DropsOperandsOutsideSchema,
        OverlooksUndeclaredLists,
        CastsToDeclaredType,
        NullLiesBelowNumbers,
        GuardLosesSoundRecords,
        NullUnderNot,
    ] {
        let mut backend = Careless { bug, schema: Schema::default(), documents: Vec::new() };
        let report = clean.run(&mut backend);
        assert!(report.passed(), "{report}");
        let report = dirty.run(&mut backend);
        assert_eq!(report.passed(), bug == Sound, "{report}");
    }
}
