//! What the tests take from the rest of the checkout.

use std::path::{Path, PathBuf};

pub fn path(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("..").join(name)
}

/// The fuzzers' seeds of one kind.
pub fn seeds(folder: &str) -> Vec<Vec<u8>> {
    let files = path("fuzz/seeds").join(folder).read_dir().unwrap();
    let seeds: Vec<_> = files.map(|entry| std::fs::read(entry.unwrap().path()).unwrap()).collect();
    assert!(!seeds.is_empty());
    seeds
}
