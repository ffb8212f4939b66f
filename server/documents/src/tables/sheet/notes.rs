//! Notes go with every answer, so those of one kind are kept few.

pub const MAX_OF_A_KIND: usize = 5;

/// The first notes, and how many more there are. `more` follows that number.
pub fn first_few(mut notes: impl Iterator<Item = String>, more: &str) -> Vec<String> {
    let mut few: Vec<_> = notes.by_ref().take(MAX_OF_A_KIND).collect();
    let rest = notes.count();
    few.extend((rest > 0).then(|| format!("{rest} more {more}")));
    few
}

/// Says that a column has so many unknown values, and why.
pub fn unknown(column: &str, count: usize, cause: &str) -> String {
    let values = if count == 1 { "value, which is" } else { "values, which are" };
    format!("the column {column:?} has {count} unknown {values} null and in no sum: {cause}")
}
