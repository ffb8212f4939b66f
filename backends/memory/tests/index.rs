//! Inserts and removals across merges. The conformance suite covers the operators.
#![allow(clippy::unwrap_used)]

use filterc::{Canonical, Filter};
use filterc_memory::Index;
use serde_json::json;

fn document(random: &mut fastrand::Rng) -> Canonical {
    let mut fields = json!({
        "n": random.u32(..100_000),
        "kind": (["a", "b", "c"][random.usize(..3)]),
        "list": Vec::from_iter((0..random.usize(..3)).map(|_| random.u8(..50))),
    });
    if random.u8(..50) == 0 {
        fields["rare"] =
            [json!(null), json!(true), json!(1.5), json!("x")][random.usize(..4)].clone();
    }
    Canonical::new(fields).unwrap()
}

#[test]
fn the_index_agrees_with_the_evaluator_while_documents_come_and_go() {
    let many = Vec::from_iter((0..100_000).step_by(37).map(|n| n.to_string())).join(",");
    let filters = [
        "n >= 20000 and n < 70000",
        "n > 99900 or kind != \"a\"",
        "list > 30 and list < 10",
        "not (list in [1, 2, 49]) and list exists",
        "rare exists and not (rare > 1)",
        "rare in [true, \"x\"]",
        &format!("n in [{many}]"),
    ]
    .map(|text| Filter::parse(text).unwrap());
    let (mut random, mut index) = (fastrand::Rng::with_seed(1), Index::new());
    let mut documents: Vec<Option<Canonical>> = Vec::new();
    let check = |index: &Index, documents: &[Option<Canonical>]| {
        assert_eq!(index.len(), documents.iter().flatten().count());
        for filter in &filters {
            let matcher = filter.matcher();
            let passes =
                |id: &usize| documents[*id].as_ref().is_some_and(|one| matcher.matches(one));
            let expected = (0..documents.len()).filter(passes);
            assert!(
                index.select(filter).iter().eq(expected),
                "{:.60} at {}",
                filter.to_string(),
                documents.len()
            );
        }
    };

    for size in [0, 1, 128, 200, 2048, 5000, 32_768 + 2048 + 130] {
        while documents.len() < size {
            let new = document(&mut random);
            assert_eq!(index.insert(&new), documents.len());
            documents.push(Some(new));
            if random.u8(..10) == 0 {
                let id = random.usize(..documents.len());
                assert_eq!(index.remove(id), documents[id].take().is_some());
            }
        }
        check(&index, &documents);
    }

    let full = index.memory_usage();
    for id in (0..documents.len()).filter(|id| id % 100 != 0) {
        assert_eq!(index.remove(id), documents[id].take().is_some());
    }
    check(&index, &documents);
    assert!(!index.remove(usize::MAX));
    assert!(index.memory_usage() < full / 10, "{} of {full}", index.memory_usage());
}
