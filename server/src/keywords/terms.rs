//! The terms of a text.

use std::collections::HashMap;
use std::rc::Rc;

use tantivy::tokenizer::{Language, RawTokenizer, Stemmer, StopWordFilter, TextAnalyzer};
use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

use crate::model::Chunk;

/// Longer runs of letters are data, not words.
const MAX_WORD_BYTES: usize = 80;
const GRAM: usize = 4;
/// So many words are remembered, which are most of any text.
const MAX_KNOWN: usize = 8_000;
/// Fields that say what a page is about.
const SEARCHED_FIELDS: [&str; 3] = ["title", "description", "tags"];

/// The ways in which text is indexed. Each is scored on its own.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum TermKind {
    /// Stems.
    German,
    English,
    /// Every token as it is, stop words too.
    Exact,
    /// Pieces of four letters, by which "Urlaub" finds "Urlaubsantrag", and the [`part`]s at a word's ends.
    Grams,
}

impl TermKind {
    pub const ALL: [Self; 4] = [Self::German, Self::English, Self::Exact, Self::Grams];
}

/// A chunk's terms in order, by [`TermKind`].
pub type Terms = [Vec<Rc<str>>; 4];

/// A word that is no stop word.
pub struct Word {
    pub german: Rc<str>,
    pub english: Rc<str>,
    pub grams: Vec<Rc<str>>,
    /// The [`part`] that the whole word may be of another.
    pub part: Option<String>,
    /// The parts at its own ends.
    ends: Vec<Rc<str>>,
}

pub struct Analyzer {
    stop_words: TextAnalyzer,
    german: TextAnalyzer,
    english: TextAnalyzer,
    known: HashMap<String, Option<Rc<Word>>>,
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
            known: HashMap::new(),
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
        let mut german = Vec::new();
        let mut english = Vec::new();
        let mut grams = Vec::new();
        let tokens = tokens(&text);
        for word in self.words(&text, &tokens) {
            german.push(Rc::clone(&word.german));
            english.push(Rc::clone(&word.english));
            grams.extend(word.grams.iter().chain(&word.ends).cloned());
        }
        [german, english, tokens.into_iter().map(Rc::from).collect(), grams]
    }

    /// Those with a hyphen count in one piece too, since "Kfz-Steuer" is also spelt "Kfzsteuer".
    pub(super) fn words(&mut self, text: &str, its_tokens: &[String]) -> Vec<Rc<Word>> {
        let hyphenated =
            text.split(|c: char| !c.is_alphabetic() && !is_hyphen(c) && !is_combining_mark(c));
        let joined: Vec<_> = hyphenated
            .filter(|word| word.trim_matches(is_hyphen).contains(is_hyphen))
            .flat_map(|word| tokens(&word.replace(is_hyphen, "")))
            .collect();
        its_tokens.iter().chain(&joined).filter_map(|token| self.word(token)).collect()
    }

    fn word(&mut self, token: &str) -> Option<Rc<Word>> {
        if let Some(known) = self.known.get(token) {
            return known.clone();
        }
        if self.known.len() == MAX_KNOWN {
            self.known.clear();
        }
        let word = self.analyse(token).map(Rc::new);
        self.known.insert(token.to_owned(), word.clone());
        word
    }

    fn analyse(&mut self, token: &str) -> Option<Word> {
        let through = |analyzer: &mut TextAnalyzer, word: &str| {
            let mut stream = analyzer.token_stream(word);
            stream.next().filter(|stem| !stem.text.is_empty()).map(|stem| Rc::from(&*stem.text))
        };
        through(&mut self.stop_words, token)?;
        let spelled = with_umlauts(token);
        let german = through(&mut self.german, &spelled)?;
        let english = through(&mut self.english, token)?;
        // A part of a number is another number.
        let spelled = if token.starts_with(char::is_numeric) { "" } else { &spelled };
        let plain: Vec<char> =
            spelled.replace('ä', "a").replace('ö', "o").replace('ü', "u").chars().collect();
        let letters: Vec<char> = spelled.chars().collect();
        // The rest of a compound has three letters at least.
        let ends = (2..GRAM)
            .filter(|length| length + 3 <= letters.len())
            .flat_map(|length| [&letters[..length], &letters[letters.len() - length..]]);
        Some(Word {
            german,
            english,
            grams: plain.windows(GRAM).map(|gram| String::from_iter(gram).into()).collect(),
            part: part(&letters),
            ends: ends.filter_map(part).map(Rc::from).collect(),
        })
    }
}

fn is_hyphen(c: char) -> bool {
    matches!(c, '-' | '\u{2010}' | '\u{2011}')
}

/// The term for a word that is too short for grams, as the start or end of a longer one: "Öl" in
/// "Motoröl". Of two letters, few are nouns. No gram has a digit, so one sets these apart.
fn part(letters: &[char]) -> Option<String> {
    matches!(letters, [_, _, _] | ['ö', 'l'] | ['e', 'i'])
        .then(|| ['0'].iter().chain(letters).collect())
}

/// Lower-case runs of letters or of digits, so `E-4711`, `E 4711` and `e4711` are the same two.
pub fn tokens(text: &str) -> Vec<String> {
    // 500¹ and 6½ are not 5001 and 61/2.
    let apart = |c: char| is_small(c).then_some(' ').into_iter().chain([c]);
    let normal = text.chars().flat_map(apart).nfkc().filter(|c| *c != '\u{ad}');
    let chars: Vec<char> = normal.flat_map(char::to_lowercase).collect();
    let class = |c: &char| (c.is_alphabetic(), c.is_numeric());
    let runs = chars.chunk_by(|a, b| class(a) == class(b));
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
    let spellings = [("ß", "ss"), ("ae", "ä"), ("oe", "ö"), ("ue", "ü"), ("qü", "que")];
    spellings.iter().fold(token.to_owned(), |token, (from, to)| token.replace(from, to))
}
