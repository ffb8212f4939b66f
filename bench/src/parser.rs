//! From text to a plan, beside `serde_json` only parsing that text.

use std::hint::black_box;

use filterc::{Filter, limits};
use serde_json::{Value, json};

use crate::Result;
use crate::data::NOW;
use crate::measure::compare;

pub fn run() -> Result<()> {
    let freshness = json!({"$and": [
        {"okf_status": {"$ne": "draft"}},
        {"$or": [{"okf_stale_after": {"$exists": false}}, {"okf_stale_after": {"$gt": NOW}}]},
    ]});
    let mut cases = vec![("OKF freshness".to_owned(), freshness, 1000)];
    // Out of order, as sorting them is part of the work.
    let name = |n: usize| format!("name-{}", n * 7919 % 100_003);
    for (share, repeats) in [(10, 100), (1, 10)] {
        let (values, conditions) = (limits::IN_VALUES / share, limits::CONDITIONS / share);
        let list = json!({"a": {"$in": Vec::from_iter((0..values).map(name))}});
        let any =
            json!({"$or": Vec::from_iter((0..conditions).map(|n| json!({name(n): {"$gt": n}})))});
        cases.push((format!("`$in` of {values} values"), list, repeats));
        cases.push((format!("{conditions} conditions"), any, repeats));
    }
    for (case, filter, repeats) in cases {
        let (case, text) = (format!("{case}, {repeats} times"), filter.to_string());
        compare("parser", &case, &["serde_json", "ours"], |at| {
            for _ in 0..repeats {
                match at {
                    0 => drop(black_box(serde_json::from_str::<Value>(black_box(&text))?)),
                    _ => drop(black_box(Filter::from_json(black_box(&text))?.plan())),
                }
            }
            Ok(0)
        })?;
    }
    Ok(())
}
