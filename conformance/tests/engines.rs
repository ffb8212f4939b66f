//! Every engine against the fixed cases, generated cases and the fuzzers' seeds.
#![allow(clippy::unwrap_used, clippy::panic)]

use filterc_conformance::engines::{Engine, Settings};
use filterc_conformance::generate::SCENARIO_BYTES;
use filterc_conformance::properties::Differential;
use filterc_conformance::report::Outcome;
use filterc_conformance::{Failure, Runner, Suite};

fn open(name: &str, schema_and_indexes: bool) -> Engine {
    let mut settings = Settings::default();
    settings.postgres_url = std::env::var("FILTERC_POSTGRES_URL").ok();
    (settings.infer_schema, settings.indexes) = (schema_and_indexes, schema_and_indexes);
    Engine::open(name, &settings).unwrap_or_else(|failure| panic!("{failure}"))
}

/// `FILTERC_CHECKS=100000 scripts/test --release generated` runs the long comparison.
fn compare_generated(name: &str) {
    let wanted = std::env::var("FILTERC_CHECKS").map_or(1500, |checks| checks.parse().unwrap());
    let (mut differential, mut random) = (Differential::new(name), fastrand::Rng::with_seed(7));
    while differential.checks < wanted {
        let mut bytes = [0; SCENARIO_BYTES];
        random.fill(&mut bytes);
        differential.check(&bytes);
    }
}

macro_rules! engines {
    ($($(#[$feature:meta])* $module:ident = $name:literal;)+) => {$(
        $(#[$feature])*
        mod $module {
            use super::*;

            #[test]
            fn passes_every_case() {
                let report = Runner::new().run(&mut open($name, false));
                assert!(report.passed(), "{report}");
            }

            #[test]
            fn passes_with_a_schema_and_indexes() {
                let report = Runner::new().run(&mut open($name, true));
                assert!(report.passed(), "{report}");
            }

            #[test]
            fn agrees_on_generated_cases() {
                compare_generated($name);
            }
        }
    )+};
}

engines! {
    memory = "memory";
    memory_prepared = "memory-prepared";
    memory_json = "memory-json";
    memory_indexed = "memory-indexed";
    #[cfg(feature = "sqlite")] sqlite = "sqlite";
    #[cfg(feature = "sqlite")] sqlite_indexed = "sqlite-indexed";
    #[cfg(feature = "postgres")] postgres = "postgres";
    #[cfg(feature = "tantivy")] tantivy = "tantivy";
    #[cfg(feature = "qdrant")] qdrant = "qdrant";
}

#[cfg(feature = "qdrant")]
mod qdrant_native {
    use super::*;

    #[test]
    fn is_exact_or_refuses() {
        for indexes in [false, true] {
            let report =
                Runner::with_suite(Suite::builtin()).run(&mut open("qdrant-native", indexes));
            let refuses = |outcome: &Outcome| matches!(outcome, Outcome::Failed(Failure::Refused { code, .. }) if code == "not_expressible");
            for result in &report.results {
                assert!(
                    result.outcome == Outcome::Passed || refuses(&result.outcome),
                    "{}\n{result}",
                    result.case.id
                );
            }
            let answered = |id: &str| {
                report.results.iter().any(|result| result.case.id == id && result.is_acceptable())
            };
            assert!(
                answered("description/okf-freshness")
                    && answered("description/date-range")
                    && answered("description/tags-in")
            );
        }
    }

    #[test]
    fn agrees_on_generated_cases() {
        compare_generated("qdrant-native");
    }
}
