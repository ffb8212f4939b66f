//! A table's cell.

use compact_str::CompactString;
use unicode_normalization::UnicodeNormalization;

pub const UNITS: [&str; 9] = ["€", "EUR", "Euro", "$", "USD", "£", "CHF", "GBP", "%"];

#[derive(Clone, Copy, PartialEq)]
pub struct Unit(u8);

impl Unit {
    /// The first known one that the text holds.
    pub fn find(text: &str) -> Option<Self> {
        (0..).zip(UNITS).find(|(_, sign)| text.contains(sign)).map(|(at, _)| Self(at))
    }

    pub fn sign(self) -> &'static str {
        UNITS[usize::from(self.0)]
    }
}

#[derive(Clone, PartialEq)]
pub enum Cell {
    Empty,
    Text(CompactString),
    /// A spreadsheet's own number, which needs no reading.
    Number(f64, Option<Unit>),
    /// Merged with the cell to its left.
    Left,
    /// Merged with the cell above, in the first column of the merge.
    Up,
}

impl Cell {
    pub fn from_text(text: &str) -> Self {
        // `="007"` is how exports keep Excel from dropping zeros.
        let text = text.trim();
        match text.strip_prefix("=\"").and_then(|rest| rest.strip_suffix('"')).unwrap_or(text) {
            "" => Self::Empty,
            text if text.is_ascii() && !text.contains('\0') => Self::Text(text.into()),
            text => Self::Text(text.nfc().filter(|c| *c != '\0').collect()),
        }
    }

    /// What stands in a place of a merge that begins so many rows above and columns to the left.
    pub fn covered(down: usize, across: usize) -> Option<Self> {
        match (down, across) {
            (0, 0) => None,
            (_, 0) => Some(Self::Up),
            _ => Some(Self::Left),
        }
    }

    pub fn is_filled(&self) -> bool {
        matches!(self, Self::Text(_) | Self::Number(..))
    }

    pub fn text(&self) -> CompactString {
        match self {
            Self::Text(text) => text.clone(),
            Self::Number(number, None) => format!("{number}").into(),
            Self::Number(number, Some(unit)) => format!("{number} {}", unit.sign()).into(),
            _ => CompactString::default(),
        }
    }
}
