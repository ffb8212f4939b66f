//! The engines that run in this process. Any other target is tested through a driver.

use filterc_memory::Prepared;

use super::{Settings, Store, memory};
use crate::Failure;

/// The evaluator's forms, which are engines but no targets.
pub const IN_MEMORY: [&str; 4] = ["memory", "memory-prepared", "memory-json", "memory-indexed"];

pub fn in_memory(name: &str, settings: &Settings) -> Option<Box<dyn Store>> {
    Some(match name {
        "memory" => Box::new(memory::Evaluator::new(|document| document)),
        "memory-prepared" => Box::new(memory::Evaluator::new(|document| Prepared::new(&document))),
        "memory-json" => Box::new(memory::Json(Vec::new())),
        "memory-indexed" => Box::new(memory::Indexed::new(settings)),
        _ => return None,
    })
}

type Open = fn(&'static filterc_targets::Spec, &Settings) -> Result<Box<dyn Store>, Failure>;

/// By engine. Each is behind the feature of its name.
const CLIENTS: &[(&str, Open)] = &[
    #[cfg(feature = "sqlite")]
    ("sqlite", super::sqlite::open),
    #[cfg(feature = "postgres")]
    ("postgres", super::postgres::open),
    #[cfg(feature = "tantivy")]
    ("tantivy", super::tantivy::open),
    #[cfg(feature = "qdrant")]
    ("qdrant", super::qdrant::open),
];

/// How to open the engine, or what this build or the settings lack for it.
pub fn client(engine: &str, settings: &Settings) -> Result<Open, String> {
    match CLIENTS.iter().find(|(name, _)| *name == engine) {
        Some(("postgres", _)) if settings.postgres_url.is_none() => Err(
            "--url or FILTERC_POSTGRES_URL (in a checkout, scripts/with-postgres starts a server)"
                .into(),
        ),
        Some((_, open)) => Ok(*open),
        None => Err(match engine {
            "duckdb" => driver("", engine),
            "sqlite" | "qdrant" => {
                format!("a build with `--features {engine}`, or {}", driver("", engine))
            }
            "postgres" | "tantivy" => format!("a build with `--features {engine}`"),
            _ => driver("on_demand/", engine),
        }),
    }
}

fn driver(folder: &str, engine: &str) -> String {
    format!("--driver 'python conformance/drivers/{folder}{engine}_driver.py'")
}

/// Why a name is neither in memory nor in the registry.
pub fn absent(name: &str) -> String {
    match name {
        "tantivy" => format!("{name} needs a build with `--features {name}`"),
        _ => format!("there is no engine {name:?}"),
    }
}
