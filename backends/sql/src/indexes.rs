//! Advice on indexes.

use filterc::plan::Tree;

use crate::terms::quoted;

/// An index to create.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Index {
    /// The `CREATE INDEX` statement.
    pub statement: String,
    /// What to know before running it.
    pub caveat: Option<&'static str>,
}

/// The caveat of an index on a typed column.
pub const MAY_EXIST: &str = "The table may have some under other names.";

/// The indexes that can narrow the search. `index` gives the one that serves a test. None serves a
/// negated test, and alternatives need one each.
pub fn useful_indexes<T>(tests: &Tree<T>, index: impl Fn(&T) -> Option<Index>) -> Vec<Index> {
    let mut indexes = tests.fold(
        |test, holds| index(test).filter(|_| holds).into_iter().collect(),
        |all| all.concat(),
        |any| if any.iter().any(Vec::is_empty) { Vec::new() } else { any.concat() },
    );
    indexes.sort_unstable();
    indexes.dedup();
    indexes
}

/// An index name that differs for different parts and fits PostgreSQL's 63 bytes.
pub fn index_name(parts: &[&str]) -> String {
    let readable: String = (parts.join("_").chars())
        .map(|c| if c.is_ascii_alphanumeric() { c.to_ascii_lowercase() } else { '_' })
        .take(50)
        .collect();
    // FNV-1a, because the name must stay the same between releases.
    let hash = (parts.join("\0").bytes())
        .fold(0x811c_9dc5_u32, |hash, byte| (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193));
    quoted(&format!("{readable}_{hash:08x}"), '"')
}
