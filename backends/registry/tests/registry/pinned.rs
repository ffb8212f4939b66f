//! Each target's queries and stored format, pinned, so that a change shows even where its engine runs
//! on demand. A backend lists its cases in `snapshots/cases.json`, and the snapshots lie beside that.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;

use filterc::{Canonical, Filter};
use filterc_targets::{ALL, Stores, Target};
use serde::Deserialize;
use serde_json::{Map, Value, json};

const FILTERS: [&str; 8] = [
    "true",
    "false",
    r#"type = "invoice""#,
    r#"tags in ["hr", 1, 2.5, true]"#,
    r#"date >= "2024-01-01" and date < "2025-01-01""#,
    r#"type = "invoice" and amount > 1000 and not owner exists"#,
    r#"amount <= 1.5 or type < "m""#,
    r#"status != "draft" and (not expires exists or expires > "2026-10-23T00:00:00Z")"#,
];

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Case {
    target: String,
    /// A value that ends in `.json` names a file beside this one.
    #[serde(default)]
    options: Map<String, Value>,
    /// Filters besides the usual ones.
    #[serde(default)]
    more: Vec<String>,
}

impl Case {
    fn open(&self) -> Target {
        let mut options = self.options.clone();
        for value in options.values_mut() {
            if let Some(name) = value.as_str().filter(|name| name.ends_with(".json")) {
                *value = fs::read_to_string(Path::new("tests/registry").join(name)).unwrap().into();
            }
        }
        Target::open(&self.target, options.into()).unwrap()
    }
}

fn queries(target: &Target, more: &[String]) -> String {
    let mut pinned = String::new();
    for text in FILTERS.into_iter().chain(more.iter().map(String::as_str)) {
        let filter = Filter::parse(text).unwrap();
        pinned += &match target.compile(&filter) {
            Ok(query) => format!("{text}\n  {query}\n"),
            Err(refusal) => format!("{text}\n  {}: {refusal}\n", refusal.code()),
        };
        pinned
            .extend(target.setup("docs", &filter).steps.iter().map(|step| format!("    {step}\n")));
    }
    pinned
}

/// A change here needs a new version of the format, not a new snapshot.
fn stored(target: &Target) -> String {
    let document = json!({
        "at": "2024-03-01T10:00:00Z", "id": "4711-abcdef", "page m": [-2, 19.99, 3], "ok": true,
        "none": null, "labels": ["#hash", "human resources", 7], "x.y": 1,
        "long": "more than the forty bytes that a bound has by default",
    });
    let mut record = target.record(&Canonical::new(document).unwrap()).unwrap();
    record.sort_all_objects();
    record.to_string()
}

#[test]
fn every_target_compiles_and_stores_as_pinned() {
    let mut unpinned: BTreeSet<_> = ALL.iter().map(|spec| spec.name).collect();
    let backends = Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap();
    for backend in backends.read_dir().unwrap() {
        let folder = backend.unwrap().path().join("snapshots");
        let Ok(file) = fs::read_to_string(folder.join("cases.json")) else { continue };
        let mut settings = insta::Settings::new();
        settings.set_snapshot_path(folder);
        settings.set_prepend_module_to_snapshot(false);
        settings.set_omit_expression(true);
        let _bound = settings.bind_to_scope();
        for (name, case) in serde_json::from_str::<BTreeMap<String, Case>>(&file).unwrap() {
            if case.target == "tantivy" && !cfg!(feature = "tantivy") {
                continue;
            }
            let target = case.open();
            unpinned.remove(target.spec().name);
            insta::assert_snapshot!(name.clone(), queries(&target, &case.more));
            if target.spec().stores != Stores::AsIs {
                insta::assert_snapshot!(format!("stored_{name}"), stored(&target));
            }
        }
    }
    assert!(unpinned.is_empty(), "{unpinned:?} have no case in snapshots/cases.json");
}
