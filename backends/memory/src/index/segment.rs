//! The columns of a stretch of ids.

use std::collections::BTreeMap;
use std::ops::Range;

use filterc::plan::{Node, Test};

use super::column::{Cells, Column, Row};
use super::size::bytes;
use crate::{Prepared, bitset};

#[derive(Clone, Debug)]
pub struct Segment {
    ids: Range<usize>,
    /// Sorted by name.
    columns: Vec<(Box<str>, Column)>,
    /// How many documents the columns hold, and how many of those have been removed since.
    held: usize,
    removed: usize,
}

impl Segment {
    pub fn of_documents(first_id: usize, documents: &[Prepared]) -> Self {
        let mut fields = BTreeMap::<_, Cells<'_>>::new();
        for (row, document) in (0..).zip(documents) {
            for (name, values) in document.fields() {
                let cells = fields.entry(name).or_default();
                cells.holders.push(row);
                cells.values.extend(values.map(|value| (value, row)));
            }
        }
        Self::new(first_id..first_id + documents.len(), fields, documents.len())
    }

    /// Joins neighbours, leaving out what is no longer `live`.
    pub fn merged(parts: &[Self], live: &[u64]) -> Self {
        let ids = parts[0].ids.start..parts[parts.len() - 1].ids.end;
        let mut fields = BTreeMap::<_, Cells<'_>>::new();
        for part in parts {
            let place = |row| {
                let id = part.ids.start + row;
                bitset::contains(live, id).then_some((id - ids.start) as Row)
            };
            for (name, column) in &part.columns {
                column.copy_into(fields.entry(&**name).or_default(), place);
            }
        }
        fields.retain(|_, cells| !cells.holders.is_empty());
        let held = parts.iter().map(|part| bitset::count(&live[part.words()])).sum();
        Self::new(ids, fields, held)
    }

    fn new(ids: Range<usize>, fields: BTreeMap<&str, Cells<'_>>, held: usize) -> Self {
        let columns =
            fields.into_iter().map(|(name, cells)| (name.into(), Column::new(cells, ids.len())));
        Self { columns: columns.collect(), ids, held, removed: 0 }
    }

    /// Frees what removed documents take once they are half of all.
    pub fn note_removal(&mut self, live: &[u64]) {
        self.removed += 1;
        if 2 * self.removed >= self.held {
            *self = Self::merged(std::slice::from_ref(self), live);
        }
    }

    pub fn ids(&self) -> Range<usize> {
        self.ids.clone()
    }

    /// Its part of a bitset of all ids.
    pub fn words(&self) -> Range<usize> {
        self.ids.start / 64..self.ids.end / 64
    }

    /// Sets the bit of each row that passes, and perhaps of removed ones. `words` must be zero.
    pub fn select(&self, node: &Node, words: &mut [u64]) {
        match node {
            Node::Constant(holds) => words.fill(if *holds { !0 } else { 0 }),
            Node::And(parts) => self.join(parts, words, |a, b| a & b),
            Node::Or(parts) => self.join(parts, words, |a, b| a | b),
            Node::Is(test) => self.test(test, words),
            Node::Not(test) => {
                self.test(test, words);
                words.iter_mut().for_each(|word| *word = !*word);
            }
        }
    }

    fn join(&self, parts: &[Node], words: &mut [u64], operation: impl Fn(u64, u64) -> u64 + Copy) {
        let Some((first, others)) = parts.split_first() else { return };
        self.select(first, words);
        for part in others {
            let mut passing = vec![0; words.len()];
            self.select(part, &mut passing);
            bitset::combine(words, &passing, operation);
        }
    }

    fn test(&self, test: &Test, words: &mut [u64]) {
        if let Ok(at) = self.columns.binary_search_by_key(&test.field(), |(name, _)| name) {
            self.columns[at].1.select(test.check(), words);
        }
    }

    pub fn memory_usage(&self) -> usize {
        let columns = self.columns.iter().map(|(name, column)| name.len() + column.memory_usage());
        bytes(&self.columns) + columns.sum::<usize>()
    }
}
