/// Joins parts in groups of at most `size`, then those groups likewise, until one is left. Engines
/// parse a flat chain into a tree as deep as it is long, and limit that depth.
pub fn join_in_groups<T>(mut parts: Vec<T>, size: usize, join: impl Fn(Vec<T>) -> T) -> T {
    let size = size.max(2);
    while parts.len() > size {
        let groups = parts.len().div_ceil(size);
        let mut rest = parts.into_iter();
        parts = (0..groups).map(|_| join(rest.by_ref().take(size).collect())).collect();
    }
    join(parts)
}
