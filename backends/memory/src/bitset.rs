/// A set of document ids, one bit each.
#[derive(Clone, Debug, Default)]
pub struct Bitset {
    pub(crate) words: Vec<u64>,
}

impl Bitset {
    /// Whether the set holds this id.
    #[inline]
    pub fn contains(&self, id: usize) -> bool {
        contains(&self.words, id)
    }

    /// How many ids it holds.
    pub fn len(&self) -> usize {
        count(&self.words)
    }

    /// Whether it holds none.
    pub fn is_empty(&self) -> bool {
        self.words.iter().all(|word| *word == 0)
    }

    /// The ids, ascending.
    pub fn iter(&self) -> impl Iterator<Item = usize> {
        ones(&self.words)
    }

    /// The bits themselves: id `n` is bit `n % 64` of word `n / 64`.
    pub fn into_words(self) -> Vec<u64> {
        self.words
    }
}

#[inline]
pub(crate) fn contains(words: &[u64], bit: usize) -> bool {
    words.get(bit / 64).is_some_and(|word| word >> (bit % 64) & 1 == 1)
}

#[inline]
pub(crate) fn insert(words: &mut [u64], bit: usize) {
    words[bit / 64] |= 1 << (bit % 64);
}

pub(crate) fn count(words: &[u64]) -> usize {
    words.iter().map(|word| word.count_ones() as usize).sum()
}

pub(crate) fn ones(words: &[u64]) -> impl Iterator<Item = usize> {
    words.iter().enumerate().flat_map(|(at, word)| {
        let nonzero = |rest: u64| (rest != 0).then_some(rest);
        std::iter::successors(nonzero(*word), move |rest| nonzero(rest & (rest - 1)))
            .map(move |rest| 64 * at + rest.trailing_zeros() as usize)
    })
}

pub(crate) fn combine(words: &mut [u64], others: &[u64], operation: impl Fn(u64, u64) -> u64) {
    words.iter_mut().zip(others).for_each(|(word, other)| *word = operation(*word, *other));
}
