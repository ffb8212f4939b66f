//! The largest valid filters compile, or are refused, within 256 MB on every target.

use filterc::{Code, Filter, limits};
use filterc_targets::{ALL, Options, Stores, Target};
use peak_alloc::PeakAlloc;
use serde_json::{Value, json};

#[global_allocator]
static ALLOCATOR: PeakAlloc = PeakAlloc;

const MAX_BYTES: usize = 256_000_000;

struct Large {
    /// As a schema, a columns file and a mapping name the field's type.
    types: [Value; 3],
    field: String,
    filter: Value,
}

fn large_filters() -> Vec<Large> {
    let text = [json!({"type": "string"}), json!({"type": "text"}), json!({"type": "keyword"})];
    let number = [
        json!({"type": "number", "list": true}),
        json!({"type": "decimal"}),
        json!({"type": "double"}),
    ];
    let day = [
        json!({"type": "timestamp", "format": "YYYY-MM-DD"}),
        json!({"type": "date"}),
        json!({"type": "date"}),
    ];
    let date = |n: usize| format!("{:04}-{:02}-{:02}", 1000 + n / 336, 1 + n / 28 % 12, 1 + n % 28);
    let mut large = Vec::new();
    for field in ["f".to_owned(), "ä".repeat(limits::FIELD_BYTES / 2)] {
        let list = |value: &dyn Fn(usize) -> Value| json!({&field: {"$in": Value::from_iter((0..limits::IN_VALUES).map(value))}});
        let ranges = |bound: &dyn Fn(usize) -> Value| {
            let range = |n| json!({&field: {"$gt": bound(3 * n), "$lt": bound(3 * n + 1)}});
            json!({"$or": Value::from_iter((0..limits::CONDITIONS / 2).map(range))})
        };
        for (types, filter) in [
            (&text, list(&|n| json!(format!("{n:032}")))),
            (&text, ranges(&|n| json!(format!("{n:0256}")))),
            (&number, list(&|n| json!(n as f64 + 0.1))),
            (&number, list(&|n| json!((n as f64 + 0.1) * 1e-290))),
            (&day, list(&|n| json!(date(n)))),
            (&day, ranges(&|n| json!(date(900 * n)))),
        ] {
            for filter in [json!({"$not": filter}), filter] {
                large.push(Large { types: types.clone(), field: field.clone(), filter });
            }
        }
    }
    large
}

#[test]
fn no_valid_filter_takes_more_than_the_limit() {
    let every = std::env::var_os("FILTERC_CHECKS").map_or(7, |_| 1);
    let mut too_large = Vec::new();
    for (number, Large { types, field, filter }) in
        large_filters().into_iter().enumerate().step_by(every)
    {
        let filter = Filter::from_value(&filter).unwrap();
        let [declared, column, mapped] = types;
        let files = [
            ("schema", json!({"version": 1, "fields": {&field: declared}})),
            ("mapping", json!({"properties": {&field: mapped}})),
            ("columns", json!({"version": 1, "fields": {&field: column}})),
        ];
        for spec in ALL {
            let with = |wanted: &dyn Fn(&str) -> bool| {
                let given = files.iter().filter(|(name, _)| wanted(name));
                given.fold(Options::new(), |options, (name, file)| options.with(name, file.clone()))
            };
            let least = with(&|name| spec.needs.contains(&name));
            let mut most = with(&|name| spec.takes(name));
            for (name, value) in [
                ("max_bound_bytes", json!(256)),
                ("max_clauses", json!(65_535)),
                ("vector_search", json!(true)),
            ] {
                most = if spec.takes(name) { most.with(name, value) } else { most };
            }
            for (options, label) in [(least, "plain"), (most, "with options")] {
                let target = Target::open(spec.name, options).unwrap();
                ALLOCATOR.reset_peak_usage();
                let before = ALLOCATOR.current_usage();
                let start = std::time::Instant::now();
                match target.compile(&filter) {
                    Ok(query) => drop(query.to_string()),
                    Err(refusal) => assert_eq!(refusal.code(), Code::NotExpressible),
                }
                if !spec.complete && spec.stores == Stores::AsIs {
                    drop(target.superset(&filter).unwrap().to_string());
                }
                let peak = ALLOCATOR.peak_usage() - before;
                let line = format!(
                    "{} MB, {} ms: filter {number} on {}, {label}",
                    peak / 1_000_000,
                    start.elapsed().as_millis(),
                    spec.name
                );
                println!("{line}");
                too_large.extend((peak > MAX_BYTES).then_some(line));
            }
        }
    }
    assert!(too_large.is_empty(), "{too_large:#?}");
}
