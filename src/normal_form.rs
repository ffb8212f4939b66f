//! Unicode's canonical forms, NFD and NFC.
//!
//! The iterators of `unicode_normalization` also link its tables for the compatibility forms, which
//! would be a twentieth of the WebAssembly module. So these use only its functions on characters.

use unicode_normalization::char::{canonical_combining_class, compose, decompose_canonical};

/// Gives NFD.
pub(crate) fn decomposed(text: &str) -> String {
    let mut characters = Vec::new();
    for character in text.chars() {
        decompose_canonical(character, |part| characters.push(part));
    }
    for marks in characters.split_mut(|&each| canonical_combining_class(each) == 0) {
        marks.sort_by_key(|&mark| canonical_combining_class(mark));
    }
    characters.into_iter().collect()
}

/// Gives NFC.
pub(crate) fn composed(text: &str) -> String {
    let mut characters: Vec<char> = Vec::new();
    let mut base: Option<usize> = None;
    // Of the last mark that was left standing after the base.
    let mut blocking_class = None;
    for character in decomposed(text).chars() {
        let class = canonical_combining_class(character);
        if let Some(base) = base
            && blocking_class.is_none_or(|blocking| blocking < class)
            && let Some(joined) = compose(characters[base], character)
        {
            characters[base] = joined;
            continue;
        }
        if class == 0 {
            base = Some(characters.len());
        }
        blocking_class = (class != 0).then_some(class);
        characters.push(character);
    }
    characters.into_iter().collect()
}

#[cfg(test)]
mod tests {
    use unicode_normalization::UnicodeNormalization;

    use super::{composed, decomposed};

    #[test]
    fn both_forms_are_those_of_the_library() {
        let alphabet: Vec<char> =
            "asṩÅΩ\u{301}\u{307}\u{323}\u{344}\u{315}\u{1100}\u{1161}\u{11a8}가\u{b47}\u{b3e}\u{958}ﬁ"
                .chars()
                .collect();
        let size = alphabet.len();
        for number in 0..size.pow(4) {
            let text: String = (0..4).map(|at| alphabet[number / size.pow(at) % size]).collect();
            assert_eq!(decomposed(&text), text.nfd().collect::<String>(), "{text:?}");
            assert_eq!(composed(&text), text.nfc().collect::<String>(), "{text:?}");
        }
    }
}
