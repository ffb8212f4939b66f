//! The terms of a text.

use tantivy::tokenizer::{Language, RawTokenizer, Stemmer, StopWordFilter, TextAnalyzer};
use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

use crate::model::Chunk;

/// Longer runs of letters are data, not words.
const MAX_WORD_BYTES: usize = 80;
const GRAM: usize = 4;
/// Fields that say what a page is about.
const SEARCHED_FIELDS: [&str; 3] = ["title", "description", "tags"];

/// The ways in which text is indexed. Each is scored on its own.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Kind {
    /// Stems.
    German,
    English,
    /// Every token as it is, stop words too.
    Exact,
    /// Pieces of four letters, by which "Urlaub" finds "Urlaubsantrag", and the [`part`]s at a word's ends.
    Grams,
}

impl Kind {
    pub const ALL: [Self; 4] = [Self::German, Self::English, Self::Exact, Self::Grams];
}

/// A chunk's terms in order, by [`Kind`].
pub type Terms = [Vec<String>; 4];

/// A word that is no stop word.
pub struct Word {
    pub german: String,
    pub english: String,
    pub grams: Vec<String>,
    pub spelled: Vec<char>,
}

pub struct Analyzer {
    stop_words: TextAnalyzer,
    german: TextAnalyzer,
    english: TextAnalyzer,
}

impl Analyzer {
    pub fn new() -> Self {
        let raw = || TextAnalyzer::builder(RawTokenizer::default());
        let stop_words =
            [Language::German, Language::English].into_iter().filter_map(StopWordFilter::new);
        Self {
            stop_words: stop_words
                .fold(raw().dynamic(), |builder, filter| builder.filter_dynamic(filter))
                .build(),
            german: raw().filter(Stemmer::new(Language::German)).build(),
            english: raw().filter(Stemmer::new(Language::English)).build(),
        }
    }

    pub fn terms(&mut self, source: &str, chunk: &Chunk) -> Terms {
        let file = source.rsplit('/').next().unwrap_or(source);
        let has_extension = |(_, extension): &(&str, &str)| {
            extension.len() <= 5 && extension.starts_with(char::is_alphabetic)
        };
        let name = file.rsplit_once('.').filter(has_extension).map_or(file, |(stem, _)| stem);
        let fields = SEARCHED_FIELDS.iter().map(|field| &chunk.metadata.as_value()[field]);
        let values = fields
            .flat_map(|field| field.as_array().map_or(std::slice::from_ref(field), Vec::as_slice));
        let mut text = chunk.text.clone();
        for about in values.filter_map(|value| value.as_str()).chain([name]) {
            if !text.contains(about) {
                text.extend(["\n", about]);
            }
        }
        let (mut german, mut english, mut grams) = (Vec::new(), Vec::new(), Vec::new());
        for word in self.words(&text) {
            german.push(word.german);
            english.push(word.english);
            grams.extend(word.grams);
            // The rest of a compound has three letters at least.
            for length in (2..GRAM).filter(|length| length + 3 <= word.spelled.len()) {
                let ends = [&word.spelled[..length], &word.spelled[word.spelled.len() - length..]];
                grams.extend(ends.into_iter().filter_map(part));
            }
        }
        [german, english, tokens(&text), grams]
    }

    /// Those with a hyphen count in one piece too, since "Kfz-Steuer" is also spelt "Kfzsteuer".
    pub(super) fn words(&mut self, text: &str) -> Vec<Word> {
        let hyphenated =
            text.split(|c: char| !c.is_alphabetic() && !is_hyphen(c) && !is_combining_mark(c));
        let joined = hyphenated.filter(|word| word.trim_matches(is_hyphen).contains(is_hyphen));
        let mut tokens = tokens(text);
        tokens.extend(joined.flat_map(|word| self::tokens(&word.replace(is_hyphen, ""))));
        let through = |analyzer: &mut TextAnalyzer, word: &str| {
            analyzer
                .token_stream(word)
                .next()
                .map(|token| token.text.clone())
                .filter(|stem| !stem.is_empty())
        };
        let word = |token: &String| {
            through(&mut self.stop_words, token)?;
            let spelled = with_umlauts(token);
            let letters: Vec<char> =
                spelled.replace('ä', "a").replace('ö', "o").replace('ü', "u").chars().collect();
            // A part of a number is another number.
            let has_grams = !token.starts_with(char::is_numeric);
            Some(Word {
                german: through(&mut self.german, &spelled)?,
                english: through(&mut self.english, token)?,
                grams: letters.windows(GRAM).filter(|_| has_grams).map(String::from_iter).collect(),
                spelled: spelled.chars().filter(|_| has_grams).collect(),
            })
        };
        tokens.iter().filter_map(word).collect()
    }
}

fn is_hyphen(c: char) -> bool {
    matches!(c, '-' | '\u{2010}' | '\u{2011}')
}

/// The term for a word that is too short for grams, as the start or end of a longer one: "Öl" in
/// "Motoröl". Of two letters, few are nouns. No gram has a digit, so one sets these apart.
pub fn part(letters: &[char]) -> Option<String> {
    matches!(letters, [_, _, _] | ['ö', 'l'] | ['e', 'i'])
        .then(|| ['0'].iter().chain(letters).collect())
}

/// Lower-case runs of letters or of digits, so `E-4711`, `E 4711` and `e4711` are the same two.
pub fn tokens(text: &str) -> Vec<String> {
    // 500¹ and 6½ are not 5001 and 61/2.
    let apart = |c: char| is_small(c).then_some(' ').into_iter().chain([c]);
    let chars: Vec<char> = text
        .chars()
        .flat_map(apart)
        .nfkc()
        .filter(|c| *c != '\u{ad}')
        .flat_map(char::to_lowercase)
        .collect();
    let runs = chars.chunk_by(|a, b| {
        (a.is_alphabetic(), a.is_numeric()) == (b.is_alphabetic(), b.is_numeric())
    });
    runs.filter(|run| run[0].is_alphanumeric())
        .map(String::from_iter)
        .filter(|token| token.len() <= MAX_WORD_BYTES)
        .collect()
}

/// Raised and lowered digits, and fractions.
fn is_small(c: char) -> bool {
    matches!(c, '²' | '³' | '¹' | '¼'..='¾' | '⁰'..='₉' | '⅐'..='⅞')
}

/// Müller, Mueller, Straße and Strasse in one spelling.
fn with_umlauts(token: &str) -> String {
    token
        .replace('ß', "ss")
        .replace("ae", "ä")
        .replace("oe", "ö")
        .replace("ue", "ü")
        .replace("qü", "que")
}
