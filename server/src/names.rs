//! File systems differ in how they store an umlaut: as one character, or as a letter and two dots.

use unicode_normalization::UnicodeNormalization;

/// Beyond so many spellings, the folders of a path are no longer tried one by one.
const MAX_SPELLINGS: usize = 64;

/// The ways in which a source may be stored, the given one first. Each folder may have its own.
pub fn spellings(source: &str) -> Vec<String> {
    let mut all = vec![String::new()];
    for name in source.split_inclusive('/') {
        let forms: [String; 2] = [name.nfc().collect(), name.nfd().collect()];
        if forms[0] != forms[1] && all.len() < MAX_SPELLINGS {
            all.extend(all.clone());
        }
        let half = all.len().div_ceil(2);
        (0..).zip(&mut all).for_each(|(nth, start)| *start += &forms[usize::from(nth >= half)]);
    }
    all.retain(|spelling| spelling != source);
    all.insert(0, source.to_owned());
    all
}

/// The same for names that Windows or macOS take for one.
pub fn folded(name: &str) -> String {
    name.to_lowercase().nfc().collect()
}
