//! Which stored keys a filter can name.

use crate::limits;

pub(crate) enum Flaw {
    Operator,
    Empty,
    TooLong,
    Nul,
    Dot,
}

pub(crate) fn is_field_name(name: &str) -> bool {
    flaw(name).is_none()
}

pub(crate) fn flaw(name: &str) -> Option<Flaw> {
    if name.starts_with('$') {
        Some(Flaw::Operator)
    } else if name.is_empty() {
        Some(Flaw::Empty)
    } else if name.len() > limits::FIELD_BYTES {
        Some(Flaw::TooLong)
    } else {
        name.bytes().find_map(|byte| match byte {
            0 => Some(Flaw::Nul),
            b'.' => Some(Flaw::Dot),
            _ => None,
        })
    }
}
