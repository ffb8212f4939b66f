//! One field of one segment.

use std::ops::Range;

use filterc::ScalarRef;
use filterc::plan::Check;

use super::dictionary::Dictionary;
use super::size::bytes;
use crate::bitset;

/// A document's place in its segment.
pub type Row = u16;
const NO_CODE: u16 = u16::MAX;
/// From this share of a segment's rows on, going through all rows beats a list of some.
const DENSE: usize = 8;

/// What a column is made from.
#[derive(Default)]
pub struct Cells<'a> {
    /// The rows that have the field, with values or without.
    pub holders: Vec<Row>,
    pub values: Vec<(ScalarRef<'a>, Row)>,
}

#[derive(Clone, Debug)]
pub struct Column {
    dictionary: Dictionary,
    /// The rows of each code, one list after the other, so that a range is one stretch.
    postings: Vec<Row>,
    /// Where each code's list starts, and where the last ends.
    starts: Vec<usize>,
    /// Each row's code. Empty if the field is rare, or some row has several values.
    codes: Vec<u16>,
    has_lists: bool,
    holders: Holders,
}

#[derive(Clone, Debug)]
enum Holders {
    Few(Vec<Row>),
    Many(Vec<u64>),
}

impl Column {
    pub fn new(Cells { mut holders, mut values }: Cells<'_>, rows: usize) -> Self {
        // A stable sort finds the sorted runs of merged columns.
        values.sort_by_key(|(value, _)| *value);
        let runs: Vec<_> = values.chunk_by(|a, b| a.0 == b.0).collect();
        let mut starts = Vec::with_capacity(runs.len() + 1);
        starts.push(0);
        runs.iter().for_each(|run| starts.push(starts[starts.len() - 1] + run.len()));

        let mut valued: Vec<Row> = values.iter().map(|(_, row)| *row).collect();
        let postings = valued.clone();
        valued.sort_unstable();
        let has_lists = valued.windows(2).any(|pair| pair[0] == pair[1]);

        let mut codes = Vec::new();
        if !has_lists && DENSE * postings.len() >= rows {
            codes = vec![NO_CODE; rows];
            for (code, run) in (0..).zip(&runs) {
                run.iter().for_each(|(_, row)| codes[usize::from(*row)] = code);
            }
        }
        let holders = if 16 * holders.len() < rows {
            holders.shrink_to_fit();
            Holders::Few(holders)
        } else {
            let mut words = vec![0; rows / 64];
            mark(&holders, &mut words);
            Holders::Many(words)
        };
        let dictionary = Dictionary::new(runs.iter().map(|run| run[0].0));
        Self { dictionary, postings, starts, codes, has_lists, holders }
    }

    /// Adds the rows for which `place` has a new row.
    pub fn copy_into<'a>(&'a self, cells: &mut Cells<'a>, place: impl Fn(usize) -> Option<Row>) {
        let moved = |row: &Row| place(usize::from(*row));
        match &self.holders {
            Holders::Few(rows) => cells.holders.extend(rows.iter().filter_map(moved)),
            Holders::Many(words) => cells.holders.extend(bitset::ones(words).filter_map(&place)),
        }
        for code in 0..self.dictionary.len() {
            let rows = self.rows(code..code + 1).iter().filter_map(moved);
            cells.values.extend(rows.map(|row| (self.dictionary.get(code), row)));
        }
    }

    /// Sets the bit of each row that passes. `words` must be zero.
    pub fn select(&self, check: &Check, words: &mut [u64]) {
        match check {
            Check::Exists => match &self.holders {
                Holders::Few(rows) => mark(rows, words),
                Holders::Many(holders) => words.copy_from_slice(holders),
            },
            Check::OneOf(values) => {
                self.dictionary.find(values, |code| self.mark_codes(code..code + 1, words));
            }
            Check::Range(range) => {
                let typed = self.dictionary.of_type(range.scalar_type());
                let start = self.dictionary.start(typed.clone(), range.lower());
                let end = self.dictionary.end(typed.clone(), range.upper());
                if self.has_lists && start > typed.start && end < typed.end {
                    // Each bound may be met by another value of the row.
                    let mut below = vec![0; words.len()];
                    self.mark_codes(start..typed.end, words);
                    self.mark_codes(typed.start..end, &mut below);
                    bitset::combine(words, &below, |above, below| above & below);
                } else if start < end {
                    self.mark_codes(start..end, words);
                }
            }
        }
    }

    fn rows(&self, codes: Range<usize>) -> &[Row] {
        &self.postings[self.starts[codes.start]..self.starts[codes.end]]
    }

    fn mark_codes(&self, codes: Range<usize>, words: &mut [u64]) {
        let rows = self.rows(codes.clone());
        if self.codes.is_empty() || DENSE * rows.len() < self.codes.len() {
            return mark(rows, words);
        }
        let (first, count) = (codes.start as u16, codes.len() as u16);
        for (word, codes) in words.iter_mut().zip(self.codes.as_chunks::<64>().0) {
            // Bytes first, which the compiler vectorises; a product then gathers eight into one.
            let passing = codes.map(|code| u8::from(code.wrapping_sub(first) < count));
            for (at, eight) in passing.as_chunks().0.iter().enumerate() {
                *word |= u64::from_le_bytes(*eight).wrapping_mul(0x0102_0408_1020_4080) >> 56
                    << (8 * at);
            }
        }
    }

    pub fn memory_usage(&self) -> usize {
        let holders = match &self.holders {
            Holders::Few(rows) => bytes(rows),
            Holders::Many(words) => bytes(words),
        };
        self.dictionary.memory_usage()
            + bytes(&self.postings)
            + bytes(&self.starts)
            + bytes(&self.codes)
            + holders
    }
}

fn mark(rows: &[Row], words: &mut [u64]) {
    rows.iter().for_each(|row| bitset::insert(words, usize::from(*row)));
}
