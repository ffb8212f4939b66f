//! The fuzzers' checks, briefly and from a fixed seed.

use filterc_conformance::generate::{SCENARIO_BYTES, Scenario};
use filterc_conformance::{proofs, properties, reference};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::{Config, RngSeed};

use crate::repository::seeds;

fn scenario_bytes() -> impl Strategy<Value = Vec<u8>> {
    vec(any::<u8>(), SCENARIO_BYTES / 2)
}

/// Valid text with a few pieces put in or cut out.
fn damaged(text: &str, edits: &[(Index, Index, usize)]) -> Vec<u8> {
    let pieces = "{ } [ ] , : \" \\ \\u \\ud800 - . e 0 null true ' $ ( ) ` not and \u{0} \n ä"
        .split(' ')
        .chain([""; 8]);
    let pieces: Vec<_> = pieces.collect();
    let mut bytes = text.as_bytes().to_vec();
    for (place, piece, cut) in edits {
        let at = place.index(bytes.len() + 1);
        bytes.splice(at..bytes.len().min(at + cut), piece.get(&pieces).bytes());
    }
    bytes
}

proptest! {
    #![proptest_config(Config { cases: 200, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn both_forms_round_trip(bytes in scenario_bytes()) {
        properties::round_trip(&bytes);
    }

    #[test]
    fn simplification_keeps_the_meaning(bytes in scenario_bytes()) {
        properties::simplification(&bytes);
    }

    #[test]
    fn the_encoding_keeps_the_order(bytes in vec(any::<u8>(), 128)) {
        properties::encoding(&bytes);
    }

    #[test]
    fn the_parsers_survive_damaged_filters(bytes in scenario_bytes(), edits in vec((any::<Index>(), any::<Index>(), 0..3_usize), 0..3)) {
        for json in Scenario::from_bytes(&bytes).unwrap().filters {
            let filter = filterc::Filter::from_value(&json).unwrap();
            properties::json_parser(&damaged(&filter.to_json(), &edits));
            properties::text_parser(&damaged(&filter.to_string(), &edits));
        }
    }

    #[test]
    fn json_text_is_matched_as_if_parsed(bytes in scenario_bytes(), edits in vec((any::<Index>(), any::<Index>(), 0..3_usize), 0..3)) {
        for document in Scenario::from_bytes(&bytes).unwrap().documents {
            properties::document_parser(&damaged(&document.to_string(), &edits));
            properties::document_parser(&damaged(&format!("{document:#}"), &edits));
        }
    }
}

#[test]
fn odd_json_text_is_matched_as_if_parsed() {
    let nested = |depth| format!("{}1{}", "[".repeat(depth), "]".repeat(depth));
    let values = r#"01 1. .5 - -0 1e 1e999 1E-999 +1 tru nulll truefalse "\u0000" "\ud800" "\x" "\
        1e99 1e100 -1.5E+2 9223372036854775808 12345678: 1234567/ [] [null] null {}
        "\u0061" "\u00E4\n" "\u00g0" "\u00e" "\ud83d\ude00" "\ude00\ud83d" "\ud83d\n" "\ud83d\u0041""#;
    let more =
        [nested(63), nested(126), nested(127), "9".repeat(400), "\"\t\"".into(), "[1,]".into()];
    for value in values.split_whitespace().map(str::to_owned).chain(more) {
        for text in [
            r#"{"a": V}"#,
            r#"{"other": V}"#,
            r#"{"a": [V], "a": 1}"#,
            r#"{"a": 1} V"#,
            "{V: 1}",
            r#"{"a": 2, V: 1, "b": 3, V: [4]}"#,
            "V",
        ] {
            properties::document_parser(text.replace('V', &value).as_bytes());
        }
    }
}

#[test]
fn about_half_of_the_generated_filters_tell_documents_apart() {
    let mut telling = 0;
    for Scenario { documents, filters } in Scenario::stream(3).take(300) {
        let tells = |filter: &&_| {
            (1..documents.len()).contains(&reference::select(filter, &documents).len())
        };
        telling += filters.iter().filter(tells).count();
    }
    println!("{telling} of 3000 filters match some documents and not all");
    assert!((1350..2100).contains(&telling), "{telling} of 3000");
}

#[test]
fn the_fuzzers_seeds_pass() {
    let replay = |folder, check: fn(&[u8])| seeds(folder).iter().for_each(|bytes| check(bytes));
    replay("json_parser", properties::json_parser);
    replay("document_parser", properties::document_parser);
    replay("text_parser", properties::text_parser);
    for check in [
        properties::round_trip,
        properties::simplification,
        properties::encoding,
        proofs::comparison,
    ] {
        replay("scenario", check);
    }
}
