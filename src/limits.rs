//! The limits of the language. A target may refuse a filter within them that is too large for it.

/// Bytes of filter text.
pub const FILTER_BYTES: usize = 4 * 1024 * 1024;
/// How deep `$and`, `$or` and `$not` nest.
pub const DEPTH: usize = 24;
/// How deep brackets of any kind nest.
pub const BRACKET_DEPTH: usize = 64;
/// Conditions in a filter. An operator on a field is one, and so is each `$contains` value and
/// each empty filter: `{}`, or `true` or `false` in the text form.
pub const CONDITIONS: usize = 2_000;
/// `$in` values in a whole filter.
pub const IN_VALUES: usize = 100_000;
/// Bytes of a string in a filter. Stored strings have no limit.
pub const STRING_BYTES: usize = 8_192;
/// Bytes of a string that is a range bound.
pub const BOUND_BYTES: usize = 256;
/// Bytes of a field name in a filter.
pub const FIELD_BYTES: usize = 1_024;
/// Diagnostics reported for one filter.
pub const DIAGNOSTICS: usize = 20;
/// Bytes of filter text up to which repairs are offered.
pub const REPAIR_BYTES: usize = 64 * 1024;
