//! Every engine against the fixed cases, generated cases and the fuzzers' seeds: on the client that
//! is built in, and through its driver if it has one.
#![allow(clippy::unwrap_used, clippy::panic)]

#[path = "conformance/repository.rs"]
mod repository;

use filterc_conformance::{Runner, Suite};
use std::collections::BTreeSet;

use filterc_conformance::engines::{self, Engine, Settings};
use filterc_conformance::generate::seeded_bytes;
use filterc_conformance::properties::Differential;
use filterc_conformance::report::Outcome;
use filterc_targets::Stores;
use libtest_mimic::{Arguments, Trial};

type Test = fn(&str, &Settings);

const TESTS: [(&str, Test); 5] = [
    ("passes_every_case", passes_every_case),
    ("passes_with_a_schema_and_indexes", passes_with_a_schema_and_indexes),
    ("agrees_on_generated_cases", agrees_on_generated_cases),
    ("fails_closed_on_dirty_data", fails_closed_on_dirty_data),
    ("agrees_on_the_fuzzers_seeds", agrees_on_the_fuzzers_seeds),
];

const SUPERSET_TEST: (&str, Test) = ("its_superset_loses_nothing", its_superset_loses_nothing);

/// `scripts/test-engine` installs and starts these engines, and runs their tests.
const ON_DEMAND: &str = "on_demand";

fn main() {
    let mut trials = Vec::new();
    for name in engines::names() {
        for (label, settings) in ways_to_run(name) {
            let has_superset = settings.driver.is_some() && is_for_unchanged_stores(name);
            let more = has_superset.then_some(SUPERSET_TEST);
            for (test_name, test) in TESTS.into_iter().chain(more) {
                let settings = settings.clone();
                let trial = Trial::test(format!("{label}::{test_name}"), move || {
                    test(name, &settings);
                    Ok(())
                });
                trials.push(trial.with_ignored_flag(label.contains(ON_DEMAND)));
            }
        }
    }
    libtest_mimic::run(&Arguments::from_args(), trials).exit();
}

fn is_for_unchanged_stores(name: &str) -> bool {
    filterc_targets::find(name).is_some_and(|spec| !spec.complete && spec.stores == Stores::AsIs)
}

/// At least one, so that the tests of a missing engine fail and say what it needs.
fn ways_to_run(name: &str) -> Vec<(String, Settings)> {
    let mut built_in = Settings::default();
    built_in.postgres_url = std::env::var("FILTERC_POSTGRES_URL").ok();
    let mut ways = Vec::new();
    if let Some(spec) = filterc_targets::find(name) {
        let (drivers, engine) = (repository::path("conformance/drivers"), spec.engine);
        for (way, folder, tools) in [("driver", ".", "drivers"), (ON_DEMAND, ON_DEMAND, engine)] {
            let driver = drivers.join(format!("{folder}/{engine}_driver.py"));
            if driver.exists() {
                let python = repository::path(&format!("target/tools/{tools}/bin/python"));
                let mut settings = Settings::default();
                settings.driver = Some(format!("'{}' '{}'", python.display(), driver.display()));
                ways.push((format!("{name}::{way}"), settings));
            }
        }
    }
    if ways.is_empty() || engines::lacks(name, &built_in).is_none() {
        ways.push((name.to_owned(), built_in));
    }
    let needs_columns =
        filterc_targets::find(name).is_some_and(|spec| spec.needs.contains(&"columns"));
    if engines::has_typed_columns(name) && !needs_columns {
        for (label, mut settings) in ways.clone() {
            settings.typed_columns = true;
            ways.push((format!("{label}::typed"), settings));
        }
    }
    ways
}

/// A partial target must refuse exactly the cases that its file in `refusals/` lists.
fn passes_every_case(name: &str, settings: &Settings) {
    let mut engine = Engine::open(name, settings).unwrap_or_else(|failure| panic!("{failure}"));
    let report = Runner::new().may_refuse().run(&mut engine);
    assert!(report.passed(), "{report}");
    let refused: String = (report.results.iter())
        .filter(|result| matches!(result.outcome, Outcome::NotExpressible(_)))
        .map(|result| format!("{}\n", result.case.id))
        .collect();
    if engines::is_complete(name) {
        return assert_eq!(refused, "");
    }
    let pinned = repository::path(&format!("conformance/refusals/{name}.txt"));
    if std::env::var_os("FILTERC_PIN_REFUSALS").is_some() {
        std::fs::write(&pinned, &refused).unwrap();
    }
    assert_eq!(
        refused,
        std::fs::read_to_string(pinned).unwrap(),
        "FILTERC_PIN_REFUSALS=1 pins them"
    );
}

fn passes_with_a_schema_and_indexes(name: &str, settings: &Settings) {
    let mut settings = settings.clone();
    (settings.infer_schema, settings.indexes) = (true, true);
    passes_every_case(name, &settings);
}

/// `FILTERC_CHECKS=100000` runs the long comparison.
fn agrees_on_generated_cases(name: &str, settings: &Settings) {
    let usual = if settings.driver.is_some() { 400 } else { 1500 };
    let wanted = std::env::var("FILTERC_CHECKS").map_or(usual, |checks| checks.parse().unwrap());
    let mut differential = Differential::new(name, settings);
    // A scenario has ten filters, so this allows nine refusals for each answer.
    for bytes in seeded_bytes(7).take(wanted) {
        differential.check(&bytes);
        if differential.checks >= wanted {
            return;
        }
    }
    panic!("it refuses nearly everything");
}

/// With a schema and without, on indexes and without, and no filter may be refused.
fn its_superset_loses_nothing(name: &str, settings: &Settings) {
    let wanted: usize =
        std::env::var("FILTERC_CHECKS").map_or(600, |checks| checks.parse().unwrap());
    let ways = [(false, false), (false, true), (true, true)];
    for (seed, (infer_schema, indexes)) in (1..).zip(ways) {
        let mut settings = settings.clone();
        settings.superset = true;
        settings.infer_schema = infer_schema;
        settings.indexes = indexes;
        let mut engine =
            Engine::open(name, &settings).unwrap_or_else(|failure| panic!("{failure}"));
        let report = Runner::new().random(wanted / ways.len(), seed).run(&mut engine);
        assert!(report.passed(), "schema: {infer_schema}, indexes: {indexes}\n{report}");
    }
}

/// Half of the generated filters run on indexes. Each blind spot that is listed must be one.
fn fails_closed_on_dirty_data(name: &str, settings: &Settings) {
    let wanted: usize =
        std::env::var("FILTERC_CHECKS").map_or(300, |checks| checks.parse().unwrap());
    let blind_spots = engines::blind_spots(name);
    let mut unmet: BTreeSet<_> = blind_spots.lines().collect();
    for (seed, indexes) in [(1, false), (2, true)] {
        let mut settings = settings.clone();
        settings.indexes = indexes;
        let mut engine =
            Engine::open(name, &settings).unwrap_or_else(|failure| panic!("{failure}"));
        let mut runner = Runner::with_suite(Suite::builtin().retain(|_| false))
            .dirty(wanted / 2, seed)
            .blind_spots(blind_spots.clone());
        if !engines::is_complete(name) {
            runner = runner.may_refuse();
        }
        let report = runner.run(&mut engine).dirty;
        println!("{name}: {} passed, {} refused", report.passed, report.refused);
        report.failure.inspect(|failure| panic!("{failure}"));
        assert!(report.passed > 100, "it refuses nearly everything");
        unmet.retain(|line| !report.blind_spots_met.contains(line));
    }
    assert!(unmet.is_empty(), "{name} is not blind there: {unmet:?}");
}

fn agrees_on_the_fuzzers_seeds(name: &str, settings: &Settings) {
    let mut differential = Differential::new(name, settings);
    repository::seeds("scenario").iter().for_each(|bytes| differential.check(bytes));
}
