//! A set of one segment's documents. Tantivy's own bit set has no union or complement.

use tantivy::{DocId, DocSet, TERMINATED};

pub(crate) struct DocBits {
    words: Vec<u64>,
    max_doc: DocId,
}

impl DocBits {
    pub(crate) fn none(max_doc: DocId) -> Self {
        Self { words: vec![0; max_doc.div_ceil(64) as usize], max_doc }
    }

    pub(crate) fn insert_all(&mut self, docs: &[DocId]) {
        for &doc in docs {
            if let Some(word) = self.words.get_mut(doc as usize / 64) {
                *word |= 1 << (doc % 64);
            }
        }
    }

    pub(crate) fn and(mut self, other: &Self) -> Self {
        self.words.iter_mut().zip(&other.words).for_each(|(word, other)| *word &= other);
        self
    }

    pub(crate) fn or(mut self, other: &Self) -> Self {
        self.words.iter_mut().zip(&other.words).for_each(|(word, other)| *word |= other);
        self
    }

    pub(crate) fn inverted(mut self) -> Self {
        self.words.iter_mut().for_each(|word| *word = !*word);
        // There is such a word only if the last one is not full.
        if let Some(partial) = self.words.get_mut(self.max_doc as usize / 64) {
            *partial &= (1 << (self.max_doc % 64)) - 1;
        }
        self
    }

    pub(crate) fn into_doc_set(self) -> Cursor {
        let size = self.words.iter().map(|word| word.count_ones()).sum();
        let mut cursor = Cursor { words: self.words, size, word: 0, unread: 0, doc: 0 };
        cursor.move_to(0);
        cursor
    }
}

pub(crate) struct Cursor {
    words: Vec<u64>,
    size: u32,
    word: usize,
    /// The bits of the current word after `doc`.
    unread: u64,
    doc: DocId,
}

impl Cursor {
    fn move_to(&mut self, target: DocId) -> DocId {
        self.word = target as usize / 64;
        self.unread =
            self.words.get(self.word).map_or(0, |word| word & (u64::MAX << (target % 64)));
        self.advance()
    }
}

impl DocSet for Cursor {
    #[inline]
    fn advance(&mut self) -> DocId {
        while self.unread == 0 {
            let Some(&next) = self.words.get(self.word + 1) else {
                self.doc = TERMINATED;
                return TERMINATED;
            };
            self.word += 1;
            self.unread = next;
        }
        self.doc = self.word as DocId * 64 + self.unread.trailing_zeros();
        self.unread &= self.unread - 1;
        self.doc
    }

    fn seek(&mut self, target: DocId) -> DocId {
        if target <= self.doc { self.doc } else { self.move_to(target) }
    }

    #[inline]
    fn doc(&self) -> DocId {
        self.doc
    }

    fn size_hint(&self) -> u32 {
        self.size
    }
}
