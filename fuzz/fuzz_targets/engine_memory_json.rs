#![no_main]

use filterc_conformance::properties::engine;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| engine("memory-json", bytes));
