//! How German and English text becomes search terms, for documents and queries alike.

use tantivy::tokenizer::{Language, RawTokenizer, Stemmer, StopWordFilter, TextAnalyzer};
use unicode_normalization::UnicodeNormalization;

/// Longer runs of letters are data, not words.
const MAX_WORD_BYTES: usize = 80;
const GRAM: usize = 4;

/// A word that is no stop word.
pub struct Word {
    pub german: String,
    pub english: String,
    /// Its pieces of four letters, by which "Urlaub" finds "Urlaubsantrag".
    pub grams: Vec<String>,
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

    pub fn words(&mut self, tokens: &[String]) -> Vec<Word> {
        let through = |analyzer: &mut TextAnalyzer, word: &str| {
            analyzer.token_stream(word).next().map(|token| token.text.clone())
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
            })
        };
        tokens.iter().filter_map(word).collect()
    }
}

/// Lower-case runs of letters or of digits, so `E-4711`, `E 4711` and `e4711` are the same two.
pub fn tokens(text: &str) -> Vec<String> {
    let chars: Vec<char> =
        text.nfkc().filter(|c| *c != '\u{ad}').flat_map(char::to_lowercase).collect();
    let runs = chars.chunk_by(|a, b| {
        (a.is_alphabetic(), a.is_numeric()) == (b.is_alphabetic(), b.is_numeric())
    });
    runs.filter(|run| run[0].is_alphanumeric())
        .map(String::from_iter)
        .filter(|token| token.len() <= MAX_WORD_BYTES)
        .collect()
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

/// The tokens of each identifier in a query: a run of words in capitals or with digits, such as
/// `DIN EN ISO 9001`, or the whole of a short query with a digit.
pub fn identifiers(query: &str) -> Vec<Vec<String>> {
    let has_digit = |text: &str| text.contains(char::is_numeric);
    let is_part = |word: &&str| {
        has_digit(word) || (word.contains(char::is_uppercase) && !word.contains(char::is_lowercase))
    };
    let words: Vec<&str> = query.split_whitespace().collect();
    let runs = words.chunk_by(|a, b| is_part(a) && is_part(b)).map(|run| run.join(" "));
    let mut found: Vec<_> = runs
        .chain((words.len() <= 4).then(|| query.to_owned()))
        .filter(|run| has_digit(run))
        .map(|run| tokens(&run))
        .collect();
    found.retain(|tokens| tokens.len() > 1);
    found.dedup();
    found
}
