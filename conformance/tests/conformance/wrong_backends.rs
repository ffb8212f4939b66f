//! Proof that the suite bites: one interpreter, with one realistic bug switched on at a time.

use std::cmp::Ordering;

use filterc::{Code, Filter};
use filterc_conformance::generate::Scenario;
use filterc_conformance::{Backend, Failure, Runner, Suite, reference};
use serde_json::{Value, json};

macro_rules! bugs {
    ($($bug:ident),+ $(,)?) => {
        #[derive(Clone, Copy, Debug, PartialEq)]
        enum Bug { Sound, $($bug),+ }
        const BUGS: &[Bug] = &[$(Bug::$bug),+];
    };
}
use Bug::*;

#[rustfmt::skip]
bugs![
    ThreeValuedNot, NeDropsMissing, NeOnAnyItem, NotFlipsComparison, OnlyNegationMatchesNothing,
    NumbersAsF64, NumbersAsF32, NumbersAsText, IntegerDiffersFromFloat, NegativeZeroBelowZero, FloatTolerance,
    Utf16Order, LocaleOrder, CaseInsensitive, TrailingSpaceIgnored, AccentsNormalised, StringsCutAt256, StringsCutAt8192,
    ParsedDates, DateMeansMidnight, NumericStringsCoerced, BooleansAsNumbers, TextAboveNumbers,
    SubstringContains, ContainsAny, ContainsNeedsList, EmptyInIgnored, InIgnoresLists,
    NullIsMissing, EmptyListIsMissing, FalsyIsMissing, NestedListsFlattened, ObjectValuesCount, ListEqualsItsText,
    OneItemMeetsBothBounds, FirstOperatorOnly, GteIsGt, TopLevelOr, EmptyFilterMatchesNothing, NamesCaseInsensitive,
    DuplicateKeysDropped, UnknownOperatorIgnored, DottedPathsAccepted, NoLimits, ResultsUnordered,
];

struct Wrong(Bug, Vec<Value>);

impl Backend for Wrong {
    fn name(&self) -> String {
        format!("{:?}", self.0)
    }

    fn load(&mut self, documents: &[Value]) -> Result<(), Failure> {
        self.1 = documents.to_vec();
        Ok(())
    }

    fn matches(&mut self, text: &str) -> Result<Vec<usize>, Failure> {
        if let Err(error) = Filter::from_json(text) {
            match (self.0, error.code()) {
                (DuplicateKeysDropped, Code::DuplicateKey)
                | (UnknownOperatorIgnored, Code::UnsupportedOperator)
                | (DottedPathsAccepted, Code::NestedPath)
                | (NoLimits, Code::LimitExceeded) => {}
                _ => return Err(error.into()),
            }
        }
        let filter: Value = serde_json::from_str(text).unwrap();
        let keys: Vec<_> = filter.as_object().unwrap().keys().collect();
        if (self.0 == OnlyNegationMatchesNothing && keys == ["$not"])
            || (self.0 == EmptyFilterMatchesNothing && keys.is_empty())
        {
            return Ok(Vec::new());
        }
        let mut found: Vec<_> = (0..self.1.len())
            .filter(|&at| self.filter(&filter, &self.1[at]) == Some(true))
            .collect();
        if self.0 == ResultsUnordered {
            found.reverse();
        }
        Ok(found)
    }
}

/// SQL's `AND` if `deciding` is false, its `OR` if true; `None` is null.
fn join(deciding: bool, parts: impl Iterator<Item = Option<bool>>) -> Option<bool> {
    let parts: Vec<_> = parts.collect();
    if parts.contains(&Some(deciding)) {
        Some(deciding)
    } else {
        (!parts.contains(&None)).then_some(!deciding)
    }
}

fn list(value: &Value) -> Vec<Value> {
    value.as_array().cloned().unwrap_or_else(|| vec![value.clone()])
}

impl Wrong {
    fn filter(&self, filter: &Value, document: &Value) -> Option<bool> {
        let entries = filter.as_object().unwrap();
        let each = entries.iter().map(|(key, operand)| match key.as_str() {
            "$and" | "$or" => {
                join(key == "$or", list(operand).iter().map(|part| self.filter(part, document)))
            }
            "$not"
                if self.0 == NotFlipsComparison
                    && operand.to_string().matches('$').eq(["$"])
                    && operand.to_string().contains("$gt\"") =>
            {
                self.filter(
                    &serde_json::from_str(&operand.to_string().replace("$gt", "$lte")).unwrap(),
                    document,
                )
            }
            "$not" => self.filter(operand, document).map(|holds| !holds),
            name => {
                let same = |key: &str| {
                    if self.0 == NamesCaseInsensitive {
                        key.eq_ignore_ascii_case(name)
                    } else {
                        key == name
                    }
                };
                self.field(
                    document
                        .as_object()
                        .unwrap()
                        .iter()
                        .find(|(key, _)| same(key))
                        .map(|(_, field)| field),
                    operand,
                )
            }
        });
        join(self.0 == TopLevelOr && entries.len() > 1, each)
    }

    fn field(&self, field: Option<&Value>, operand: &Value) -> Option<bool> {
        let Some(operators) = operand.as_object() else {
            return self.operator(field, "$eq", operand);
        };
        let counted = if self.0 == FirstOperatorOnly { 1 } else { usize::MAX };
        let all = |field: Option<&Value>| {
            join(
                false,
                operators
                    .iter()
                    .take(counted)
                    .map(|(name, operand)| self.operator(field, name, operand)),
            )
        };
        match field {
            Some(Value::Array(items))
                if self.0 == OneItemMeetsBothBounds && operators.len() == 2 =>
            {
                join(true, items.iter().map(|item| all(Some(&json!([item])))))
            }
            _ => all(field),
        }
    }

    fn operator(&self, field: Option<&Value>, name: &str, operand: &Value) -> Option<bool> {
        let values = field.map(|field| self.values(field)).unwrap_or_default();
        let some = |operand: &Value, wanted: fn(Ordering) -> bool| {
            values.iter().any(|value| self.compare(value, operand).is_some_and(wanted))
        };
        let (is_list, equals) =
            (field.is_some_and(Value::is_array), |operand: &Value| some(operand, Ordering::is_eq));
        Some(match (name, self.0) {
            ("$exists", bug) => {
                let absent = match bug {
                    NullIsMissing => vec![json!(null)],
                    EmptyListIsMissing => vec![json!([])],
                    FalsyIsMissing => vec![json!(false), json!(0), json!("")],
                    _ => vec![],
                };
                *operand == field.is_some_and(|field| !absent.contains(field))
            }
            ("$ne", NeDropsMissing) if field.is_none() => false,
            ("$ne", NeOnAnyItem) if is_list && !values.is_empty() => {
                values.iter().any(|value| self.compare(value, operand) != Some(Ordering::Equal))
            }
            ("$ne", _) => !equals(operand),
            (_, ThreeValuedNot) if field.is_none() => return None,
            ("$eq", _) => equals(operand),
            ("$gt", _) | ("$gte", GteIsGt) => some(operand, Ordering::is_gt),
            ("$gte", _) => some(operand, Ordering::is_ge),
            ("$lt", _) => some(operand, Ordering::is_lt),
            ("$lte", _) => some(operand, Ordering::is_le),
            ("$in", EmptyInIgnored) if *operand == json!([]) => true,
            ("$in", InIgnoresLists) | ("$contains", ContainsNeedsList)
                if is_list == (name == "$in") =>
            {
                false
            }
            ("$in", _) | ("$contains", ContainsAny) => list(operand).iter().any(equals),
            ("$contains", SubstringContains)
                if operand.is_string() && field.is_some_and(Value::is_string) =>
            {
                field?.as_str()?.contains(operand.as_str()?)
            }
            ("$contains", _) => list(operand).iter().all(equals),
            _ => true,
        })
    }

    fn values(&self, field: &Value) -> Vec<Value> {
        match (self.0, field) {
            (NestedListsFlattened, _) => list(field).iter().flat_map(list).collect(),
            (ObjectValuesCount, Value::Object(map)) => map.values().cloned().collect(),
            (ListEqualsItsText, Value::Array(items)) => {
                [items.clone(), vec![field.to_string().into()]].concat()
            }
            _ => list(field),
        }
    }

    fn compare(&self, stored: &Value, operand: &Value) -> Option<Ordering> {
        match (self.0, stored, operand) {
            (Utf16Order, Value::String(a), Value::String(b)) => {
                Some(a.encode_utf16().cmp(b.encode_utf16()))
            }
            (LocaleOrder, Value::String(a), Value::String(b)) => {
                Some((a.to_lowercase(), b).cmp(&(b.to_lowercase(), a)))
            }
            (TextAboveNumbers, Value::String(_), Value::Number(_)) => Some(Ordering::Greater),
            (NumbersAsText, Value::Number(a), Value::Number(b)) => {
                Some(a.to_string().cmp(&b.to_string()))
            }
            (IntegerDiffersFromFloat, Value::Number(a), Value::Number(b)) => {
                Some(reference::compare(stored, operand)?.then(a.is_f64().cmp(&b.is_f64())))
            }
            (NegativeZeroBelowZero, Value::Number(a), Value::Number(b)) => {
                Some(reference::compare(stored, operand)?.then(a.as_f64()?.total_cmp(&b.as_f64()?)))
            }
            (FloatTolerance, Value::Number(a), Value::Number(b))
                if a.is_f64() && (a.as_f64()? - b.as_f64()?).abs() < 1e-12 =>
            {
                Some(Ordering::Equal)
            }
            _ => reference::compare(&self.converted(stored), &self.converted(operand)),
        }
    }

    fn converted(&self, value: &Value) -> Value {
        match (self.0, value) {
            (NumbersAsF64, Value::Number(number)) => number.as_f64().into(),
            (NumbersAsF32, Value::Number(number)) => (number.as_f64().unwrap() as f32).into(),
            (BooleansAsNumbers, Value::Bool(value)) => i64::from(*value).into(),
            (NumericStringsCoerced, Value::String(text)) => {
                text.parse::<i64>().map_or(value.clone(), Value::from)
            }
            (CaseInsensitive, Value::String(text)) => text.to_lowercase().into(),
            (TrailingSpaceIgnored, Value::String(text)) => text.trim_end().into(),
            (AccentsNormalised, Value::String(text)) => text.replace("e\u{301}", "é").into(),
            (StringsCutAt256, Value::String(text)) => text[..text.floor_char_boundary(256)].into(),
            (StringsCutAt8192, Value::String(text)) => {
                text[..text.floor_char_boundary(8192)].into()
            }
            (ParsedDates, Value::String(text)) => {
                text.replace("+00:00", "Z").replace(".000Z", "Z").into()
            }
            (DateMeansMidnight, Value::String(text)) => text.trim_end_matches("T00:00:00Z").into(),
            _ => value.clone(),
        }
    }
}

#[test]
fn the_fixed_cases_catch_every_bug() {
    let whole = Runner::new();
    let report = whole.run(&mut Wrong(Sound, Vec::new()));
    assert!(report.passed(), "without a bug the interpreter must pass:\n{report}");

    // The large filters take most of the time, and no bug needs them.
    let small = Runner::with_suite(Suite::builtin().retain(|case| case.filter.len() < 10_000));
    for &bug in BUGS {
        let report = small.run(&mut Wrong(bug, Vec::new()));
        assert!(
            report.results.iter().any(|result| result.outcome.label() == "wrong"),
            "{bug:?} goes unnoticed"
        );
    }
}

#[test]
fn a_generated_failure_shrinks_to_a_case_file_that_reproduces_it() {
    let generated_only = Runner::with_suite(Suite::builtin().retain(|_| false)).random(5000, 1);
    let failure = generated_only.run(&mut Wrong(NullIsMissing, Vec::new())).random_failure.unwrap();

    let [document] = &failure.case.documents[..] else { panic!("{failure}") };
    assert_eq!(document.as_object().unwrap().values().collect::<Vec<_>>(), [&Value::Null]);
    assert_eq!(failure.case.filter.matches("\"$").count(), 1, "{failure}");

    let replay = Runner::with_suite(Suite::from_json(&failure.case.to_file()).unwrap());
    assert!(!replay.run(&mut Wrong(NullIsMissing, Vec::new())).passed());
    assert!(replay.run(&mut Wrong(Sound, Vec::new())).passed());
}

/// How many generated filters it takes to catch each of `BUGS`; `None` if more than `limit`.
fn filters_to_catch(scenarios: impl Iterator<Item = Scenario>, limit: usize) -> Vec<Option<usize>> {
    let mut needed = vec![None; BUGS.len()];
    let mut count = 0;
    for Scenario { documents, filters } in scenarios {
        let mut backend = Wrong(Sound, documents);
        for filter in filters {
            count += 1;
            if count > limit {
                return needed;
            }
            let text = filter.to_string();
            let expected = Ok(reference::select(&filter, &backend.1));
            for (&bug, needed) in BUGS.iter().zip(&mut needed).filter(|(_, it)| it.is_none()) {
                backend.0 = bug;
                *needed = (backend.matches(&text) != expected).then_some(count);
            }
        }
    }
    needed
}

/// With `FILTERC_CHECKS=5000` and `--nocapture`, this prints the table of the manual.
#[test]
fn deciding_documents_catch_bugs_sooner_than_random_ones() {
    let (limit, seeds) = match std::env::var("FILTERC_CHECKS") {
        Ok(checks) => (checks.parse().unwrap(), 11),
        Err(_) => (100, 3),
    };
    let medians = |prepare: fn(Scenario) -> Scenario| {
        let run = |seed| filters_to_catch(Scenario::stream(seed).map(prepare), limit);
        let runs: Vec<_> = (1..=seeds).map(run).collect();
        let median = |at: usize| {
            let mut counts: Vec<_> = runs.iter().map(|run| run[at]).collect();
            counts.sort_unstable_by_key(|count| (count.is_none(), *count));
            counts[counts.len() / 2]
        };
        Vec::from_iter((0..BUGS.len()).map(median))
    };
    let random = medians(std::convert::identity);
    let deciding = medians(Scenario::with_deciding_documents);
    let shown = |count: Option<usize>| count.map_or("not caught".to_owned(), |it| it.to_string());
    for (at, bug) in BUGS.iter().enumerate() {
        println!("| `{bug:?}` | {} | {} |", shown(random[at]), shown(deciding[at]));
    }
    let effort = |counts: &[Option<usize>]| counts.iter().map(|it| it.unwrap_or(limit)).sum();
    let [with_random, with_deciding]: [usize; 2] = [effort(&random), effort(&deciding)];
    assert!(with_deciding < with_random, "{with_deciding} against {with_random}");
}
