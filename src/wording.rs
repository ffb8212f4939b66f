//! Small pieces that messages share. Users' text enters a message only through these.

use crate::{Scalar, ScalarRef};

/// Characters of a user's text that a message repeats.
const SHOWN_CHARS: usize = 60;
/// Values of a list that a message repeats.
const SHOWN_VALUES: usize = 6;

/// `text` cut short, on one line, without control characters.
pub(crate) fn excerpt(text: &str) -> String {
    cut(text, SHOWN_CHARS)
}

pub(crate) fn cut(text: &str, chars: usize) -> String {
    let mut out = String::new();
    for (index, c) in text.chars().enumerate() {
        if index == chars {
            out.push('…');
            break;
        } else if c.is_control() {
            out.push_str(&format!("\\u{:04x}", u32::from(c)));
        } else {
            out.push(c);
        }
    }
    out
}

/// A key or field name in backticks.
pub(crate) fn name(text: &str) -> String {
    format!("`{}`", excerpt(text))
}

pub(crate) fn value(value: ScalarRef<'_>) -> String {
    excerpt(&value.to_string())
}

/// The first few values, with commas.
pub(crate) fn values(list: &[Scalar]) -> String {
    let shown = list.iter().take(SHOWN_VALUES).map(|item| value(item.as_ref()));
    shown.chain((list.len() > SHOWN_VALUES).then(|| "…".to_owned())).collect::<Vec<_>>().join(", ")
}

/// A count with thousands separators.
pub(crate) fn count(n: usize) -> String {
    match n {
        ..1000 => n.to_string(),
        _ => format!("{},{:03}", count(n / 1000), n % 1000),
    }
}
