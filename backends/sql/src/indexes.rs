//! Advice on indexes.

use filterc::plan::{Plan, Test};

use crate::terms::identifier;

/// The statements for the indexes that can narrow the search. `index` gives the one that serves a
/// test. None serves a negated test, and alternatives need one each.
pub(crate) fn useful_indexes(plan: &Plan, index: impl Fn(&Test) -> Option<String>) -> Vec<String> {
    let mut statements = plan.fold(
        |test, holds| index(test).filter(|_| holds).into_iter().collect(),
        |all| all.concat(),
        |any| if any.iter().any(Vec::is_empty) { Vec::new() } else { any.concat() },
    );
    statements.sort_unstable();
    statements.dedup();
    statements
}

/// An index name that differs for different parts and fits PostgreSQL's 63 bytes.
pub(crate) fn index_name(parts: &[&str]) -> String {
    let readable: String = (parts.join("_").chars())
        .map(|c| if c.is_ascii_alphanumeric() { c.to_ascii_lowercase() } else { '_' })
        .take(50)
        .collect();
    // FNV-1a, because the name must stay the same between releases.
    let hash = (parts.join("\0").bytes())
        .fold(0x811c_9dc5_u32, |hash, byte| (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193));
    identifier(&format!("{readable}_{hash:08x}"))
}
