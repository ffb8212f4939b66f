//! How German and English text becomes search terms, for documents and queries alike.

use tantivy::tokenizer::{Language, RawTokenizer, Stemmer, StopWordFilter, TextAnalyzer};
use unicode_normalization::UnicodeNormalization;

use crate::model::Chunk;

/// Above any BM25 score, so that a chunk with the identifier comes first.
pub const IDENTIFIER_SCORE: f32 = 10_000.0;
/// Longer runs of letters are data, not words.
const MAX_WORD_BYTES: usize = 80;
const GRAM: usize = 4;

/// The ways in which text is indexed. Each is scored on its own.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    /// Stems.
    German,
    English,
    /// Every token as it is, stop words too.
    Exact,
    /// Pieces of four letters, by which "Urlaub" finds "Urlaubsantrag".
    Grams,
}

impl Kind {
    pub const ALL: [Self; 4] = [Self::German, Self::English, Self::Exact, Self::Grams];
}

/// A chunk's terms in order, by [`Kind`].
pub type Terms = [Vec<String>; 4];

/// A chunk's score is the sum of its clauses' BM25, and [`IDENTIFIER_SCORE`] for each identifier.
pub struct Query {
    pub clauses: Vec<Clause>,
    /// Phrases of exact terms.
    pub identifiers: Vec<Vec<String>>,
}

/// Counts only for a chunk that has `needed` of the terms.
pub struct Clause {
    pub kind: Kind,
    pub terms: Vec<String>,
    pub needed: usize,
    pub weight: f32,
}

impl Query {
    pub fn new(text: &str) -> Self {
        let single = |kind, term, weight| Clause { kind, terms: vec![term], needed: 1, weight };
        let (tokens, mut clauses) = (tokens(text), Vec::new());
        for Word { german, english, grams } in Analyzer::new().words(&tokens) {
            // The two stemmers mostly agree, so each counts half.
            clauses
                .extend([single(Kind::German, german, 0.5), single(Kind::English, english, 0.5)]);
            // A few shared letters are chance; half a word is a part of a compound or a typo.
            let needed = grams.len().div_ceil(2).max(grams.len().min(2));
            if needed > 0 {
                clauses.push(Clause { kind: Kind::Grams, terms: grams, needed, weight: 1.0 });
            }
        }
        if clauses.is_empty() {
            clauses.extend(tokens.into_iter().map(|stop_word| single(Kind::Exact, stop_word, 1.0)));
        }
        Self { clauses, identifiers: identifiers(text) }
    }
}

/// A word that is no stop word.
struct Word {
    german: String,
    english: String,
    grams: Vec<String>,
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

    pub fn terms(&mut self, chunk: &Chunk) -> Terms {
        let title =
            chunk.metadata.as_value()["title"].as_str().filter(|title| !chunk.text.contains(title));
        let tokens = tokens(&format!("{}\n{}", chunk.text, title.unwrap_or_default()));
        let (mut german, mut english, mut grams) = (Vec::new(), Vec::new(), Vec::new());
        for word in self.words(&tokens) {
            german.push(word.german);
            english.push(word.english);
            grams.extend(word.grams);
        }
        [german, english, tokens, grams]
    }

    fn words(&mut self, tokens: &[String]) -> Vec<Word> {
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
            })
        };
        tokens.iter().filter_map(word).collect()
    }
}

/// Lower-case runs of letters or of digits, so `E-4711`, `E 4711` and `e4711` are the same two.
fn tokens(text: &str) -> Vec<String> {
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
fn identifiers(query: &str) -> Vec<Vec<String>> {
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
