//! Columns written for this one collection: sorted dictionaries, the narrowest codes that fit, and
//! scans that the compiler vectorises. They allow no change.

use std::collections::HashMap;

use filterc::Canonical;

use super::contender::Contender;
use crate::data::{APRIL, MARCH, NOW, Query, long_list};

struct Column<C> {
    dictionary: Vec<String>,
    /// The dictionary's length where the field is missing.
    codes: Vec<C>,
}

impl<C: TryFrom<usize> + Default> Column<C> {
    fn new(documents: &[Canonical], pointers: &[&str], own: &str) -> Self {
        let text = |document: &Canonical, pointer: &str| {
            Some(document.as_value().pointer(pointer)?.as_str()?.to_owned())
        };
        let all = documents
            .iter()
            .flat_map(|one| pointers.iter().filter_map(|pointer| text(one, pointer)));
        let mut dictionary: Vec<_> = all.collect();
        dictionary.sort_unstable();
        dictionary.dedup();
        let mut this = Self { dictionary, codes: Vec::new() };
        let missing = || C::try_from(this.dictionary.len()).unwrap_or_default();
        this.codes = documents
            .iter()
            .map(|one| text(one, own).map_or_else(missing, |text| this.code(&text)))
            .collect();
        this
    }

    fn single(documents: &[Canonical], pointer: &str) -> Self {
        Self::new(documents, &[pointer], pointer)
    }

    /// Of the first value that is not below this one.
    fn code(&self, value: &str) -> C {
        C::try_from(self.dictionary.partition_point(|known| known.as_str() < value))
            .unwrap_or_default()
    }
}

impl<C: Copy> Column<C> {
    fn scan(&self, passes: impl Fn(C) -> bool) -> Vec<u64> {
        let word = |codes: &[C]| {
            let mut bytes = [0; 64];
            bytes.iter_mut().zip(codes).for_each(|(byte, code)| *byte = u8::from(passes(*code)));
            let gather = |eight: &[u8; 8]| {
                (u64::from_le_bytes(*eight).wrapping_mul(0x0102_0408_1020_4080) >> 56) as u8
            };
            u64::from_le_bytes(std::array::from_fn(|at| gather(&bytes.as_chunks().0[at])))
        };
        let (whole, rest) = self.codes.as_chunks::<64>();
        let mut words: Vec<_> = whole.iter().map(|codes| word(codes)).collect();
        words.extend((!rest.is_empty()).then(|| word(rest)));
        words
    }
}

pub struct Columns {
    team: Column<u8>,
    /// One for each place in the list.
    tags: [Column<u8>; 3],
    date: Column<u32>,
    status: Column<u8>,
    stale_after: Column<u32>,
    source: Column<u32>,
}

impl Columns {
    pub fn new(documents: &[Canonical]) -> Self {
        let tags = ["/tags/0", "/tags/1", "/tags/2"];
        Self {
            team: Column::single(documents, "/team"),
            tags: tags.map(|own| Column::new(documents, &tags, own)),
            date: Column::single(documents, "/date"),
            status: Column::single(documents, "/okf_status"),
            stale_after: Column::single(documents, "/okf_stale_after"),
            source: Column::single(documents, "/source"),
        }
    }

    pub fn contender(&self, query: Query) -> Contender<'_> {
        let join = |a: Vec<u64>, b: Vec<u64>, both: fn(u64, u64) -> u64| {
            a.into_iter().zip(b).map(|(a, b)| both(a, b)).collect::<Vec<_>>()
        };
        match query {
            Query::Equality => Box::new(|| {
                let wanted = self.team.code("team-7");
                self.team.scan(|code| code == wanted)
            }),
            Query::InTags => Box::new(move || {
                let [a, b] = ["tag-7", "tag-21"].map(|tag| self.tags[0].code(tag));
                let places =
                    self.tags.iter().map(|tags| tags.scan(|code| (code == a) | (code == b)));
                places.reduce(|a, b| join(a, b, |a, b| a | b)).unwrap_or_default()
            }),
            Query::DateRange => Box::new(|| {
                let [from, to] = [MARCH, APRIL].map(|date| self.date.code(date));
                self.date.scan(|code| code.wrapping_sub(from) < to - from)
            }),
            Query::Freshness => Box::new(move || {
                let (draft, later) =
                    (self.status.code("draft"), self.stale_after.code(&format!("{NOW}\0")));
                join(
                    self.status.scan(|code| code != draft),
                    self.stale_after.scan(|code| code >= later),
                    |a, b| a & b,
                )
            }),
            _ => {
                let codes: HashMap<_, _> = self.source.dictionary.iter().zip(0..).collect();
                let values = long_list();
                Box::new(move || {
                    let mut wanted = vec![false; codes.len() + 1];
                    values
                        .iter()
                        .filter_map(|value| codes.get(value))
                        .for_each(|code| wanted[*code] = true);
                    self.source.scan(|code| wanted[code as usize])
                })
            }
        }
    }
}
