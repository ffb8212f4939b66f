//! What every contender in memory is: a function that gives a bitset.

/// With its filter compiled, where it has such a step.
pub type Contender<'a> = Box<dyn FnMut() -> Vec<u64> + 'a>;

pub fn bitset<T>(items: &[T], mut passes: impl FnMut(&T) -> bool) -> Vec<u64> {
    let word = |items: &[T]| {
        (0..).zip(items).fold(0, |word, (at, item)| word | u64::from(passes(item)) << at)
    };
    items.chunks(64).map(word).collect()
}
