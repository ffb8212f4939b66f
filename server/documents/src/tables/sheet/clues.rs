//! What a workbook tells beyond its values.

use std::collections::{HashMap, HashSet};
use std::ops::RangeInclusive;

use crate::tables::Row;

#[derive(Default)]
pub struct Clues {
    /// By line.
    pub sums: HashMap<usize, SumFormula>,
    /// The lines with any formula on several other rows of its column, such as an average.
    pub derived_lines: HashSet<usize>,
    /// They were left out, but a total may count them. In order.
    pub hidden_rows: Vec<Row>,
    pub unknown_cells: Vec<UnknownCell>,
}

/// A formula that adds up cells of its own column.
pub struct SumFormula {
    /// From the first that it adds to the last.
    pub lines: RangeInclusive<usize>,
    /// Its row also has an amount that is no formula, and so may be a record.
    pub is_beside_typed_amount: bool,
}

/// It is empty in the table, but not in the file.
pub struct UnknownCell {
    pub line: usize,
    pub column: usize,
    pub cause: Unknown,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Unknown {
    Error,
    Uncalculated,
    Hidden,
}

impl Unknown {
    pub fn described(self) -> &'static str {
        match self {
            Self::Error => "errors such as #DIV/0!",
            Self::Uncalculated => {
                "formulas that were never calculated; open and save the file to calculate them"
            }
            Self::Hidden => "cells whose content a person cannot see",
        }
    }
}
