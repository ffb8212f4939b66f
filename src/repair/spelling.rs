//! The names of operators: other spellings, near misses, and what each means in words.

/// Other spellings of our operators, in lower case and without `$`, `_` or spaces.
const ALIASES: [(&str, &[&str]); 12] = [
    ("$eq", &["=", "==", "equal", "===", "equals", "is"]),
    ("$ne", &["!=", "!==", "<>", "neq", "noteq", "notequal", "notequals"]),
    ("$gt", &[">", "greaterthan", "after"]),
    ("$gte", &[">=", "ge", "greaterthanorequal", "min", "from", "since"]),
    ("$lt", &["<", "lessthan", "before"]),
    ("$lte", &["<=", "le", "lessthanorequal", "max", "to", "until"]),
    ("$in", &["any", "anyof", "oneof", "containsany", "overlap"]),
    ("$contains", &["all", "has", "includes", "containsall", "contain"]),
    ("$exists", &["exist", "present"]),
    ("$nin", &["nin", "notin", "noneof"]),
    ("$ncontains", &["notcontains", "ncontains"]),
    ("$between", &["between", "range"]),
];

pub(super) fn bare(key: &str) -> String {
    key.to_lowercase().replace(['$', '_', ' '], "").replace("&gt;", ">").replace("&lt;", "<")
}

/// The operator that a key is another spelling of. It may be one that needs a repair itself.
pub(super) fn spelled_differently(key: &str) -> Option<&'static str> {
    let bare = bare(key);
    let is_meant = |name: &str, aliases: &[&str]| name[1..] == bare || aliases.contains(&&*bare);
    ALIASES.iter().find(|(name, aliases)| is_meant(name, aliases)).map(|(name, _)| *name)
}

/// The operator that `ngt` or `notexists` negates.
pub(super) fn opposite(bare: &str) -> Option<&'static str> {
    spelled_differently(bare.strip_prefix("not").or(bare.strip_prefix('n'))?)
}

/// The names that are one or, in a long key, two slips away. Ties are all plausible.
pub(super) fn nearest(key: &str, names: &[&'static str]) -> Vec<&'static str> {
    let bare = bare(key);
    if bare.len() > 12 {
        return Vec::new();
    }
    let distance = |name: &&str| strsim::osa_distance(&bare, &name[1..]);
    let is_near = |slips: &usize| *slips <= 1 + bare.len() / 6 && *slips < bare.len();
    let best = names.iter().map(distance).min().filter(is_near);
    let mut found: Vec<_> =
        names.iter().copied().filter(|name| Some(distance(name)) == best).collect();
    found.sort_by_key(|name| !bare.starts_with(&name[1..]));
    found
}

pub(super) fn meaning(operator: &str) -> &'static str {
    match operator {
        "$eq" => "equal to it",
        "$ne" => "not equal to it",
        "$gt" => "above it",
        "$gte" => "at least it",
        "$lt" => "below it",
        "$lte" => "at most it",
        "$in" => "any of these",
        "$contains" => "all of these",
        "$exists" => "whether the field is present",
        "$and" => "all of these hold",
        "$or" => "at least one of these holds",
        "$not" => "this does not hold",
        "$nin" => "none of these",
        "$between" => "between these, ends included",
        _ => "not all of these",
    }
}
