//! What a query asks for, and how much of that a chunk has.

use super::terms::{Analyzer, TermKind, Word, tokens};

/// Above any BM25 score, so that a chunk with the identifier comes first.
pub const IDENTIFIER_SCORE: f32 = 10_000.0;
/// A short word at the edge of a longer one is often chance, as "Amt" is in "gesamt".
const PART_WEIGHT: f32 = 0.5;

/// A chunk's score is the sum of its clauses' BM25, and [`IDENTIFIER_SCORE`] for each identifier.
pub struct Query {
    /// For each word, the ways in which a chunk may have it. The first is the word itself.
    pub words: Vec<Vec<Clause>>,
    /// Phrases of exact terms.
    pub identifiers: Vec<Vec<String>>,
}

/// Counts only for a chunk that has `needed` of the terms.
pub struct Clause {
    pub kind: TermKind,
    pub terms: Vec<String>,
    pub needed: usize,
    pub weight: f32,
}

/// How well a chunk answers a keyword query, whatever its rank.
#[derive(Clone, Copy)]
pub enum Coverage {
    /// The share of the query's rarity that its words have, from 0 to 1.
    Words(f32),
    Identifier,
}

/// BM25's inverse document frequency.
pub fn rarity(holders: f32, chunks: f32) -> f32 {
    (1.0 + (chunks - holders + 0.5).max(0.0) / (holders + 0.5)).ln()
}

impl Query {
    pub fn new(text: &str) -> Self {
        let single = |kind, term, weight| Clause { kind, terms: vec![term], needed: 1, weight };
        let tokens = tokens(text);
        let mut words = Vec::new();
        for word in Analyzer::new().words(text, &tokens) {
            let Word { german, english, grams, part, .. } = &*word;
            // The two stemmers mostly agree, so each counts half.
            let mut ways = vec![
                single(TermKind::German, german.to_string(), 0.5),
                single(TermKind::English, english.to_string(), 0.5),
            ];
            // A few shared letters are chance; half a word is a part of a compound or a typo.
            let needed = grams.len().div_ceil(2).max(grams.len().min(2));
            if needed > 0 {
                let terms = grams.iter().map(ToString::to_string).collect();
                ways.push(Clause { kind: TermKind::Grams, terms, needed, weight: 1.0 });
            }
            ways.extend(part.clone().map(|part| single(TermKind::Grams, part, PART_WEIGHT)));
            words.push(ways);
        }
        if words.is_empty() {
            let exact = |stop_word| vec![single(TermKind::Exact, stop_word, 1.0)];
            words.extend(tokens.into_iter().map(exact));
        }
        Self { words, identifiers: identifiers(text) }
    }

    pub fn clauses(&self) -> impl Iterator<Item = &Clause> {
        self.words.iter().flatten()
    }

    pub fn terms(&self) -> impl Iterator<Item = (TermKind, &str)> {
        self.clauses()
            .flat_map(|clause| clause.terms.iter().map(|term| (clause.kind, term.as_str())))
    }

    /// Of each hit, given with its score. `holders` counts the chunks with a term among all `chunks`.
    ///
    /// A word that no hit has counts most, so that a query in another language is hardly covered by
    /// the names in it.
    pub fn coverages<H>(
        &self,
        hits: &[(f32, H)],
        has: impl Fn(&H, TermKind, &str) -> bool,
        holders: impl Fn(TermKind, &str) -> f32,
        chunks: f32,
    ) -> Vec<Coverage> {
        let weight = |ways: &Vec<Clause>| {
            let word = ways.first().and_then(|word| Some((word.kind, word.terms.first()?)));
            let word = word.filter(|(kind, term)| hits.iter().any(|hit| has(&hit.1, *kind, term)));
            rarity(word.map_or(0.0, |(kind, term)| holders(kind, term)), chunks)
        };
        let weights: Vec<_> = self.words.iter().map(weight).collect();
        let all = weights.iter().sum::<f32>() + f32::MIN_POSITIVE;
        let cover = |(score, hit): &(f32, H)| {
            if *score >= IDENTIFIER_SCORE {
                return Coverage::Identifier;
            }
            let share = |clause: &Clause| clause.share(|term| has(hit, clause.kind, term));
            let shares = self.words.iter().map(|ways| ways.iter().map(share).fold(0.0, f32::max));
            Coverage::Words(shares.zip(&weights).map(|(a, b)| a * b).sum::<f32>() / all)
        };
        hits.iter().map(cover).collect()
    }
}

impl Clause {
    /// How much of its word a chunk has in this way, from 0 to 1.
    fn share(&self, has: impl Fn(&str) -> bool) -> f32 {
        let found = self.terms.iter().filter(|term| has(term)).count();
        if found < self.needed {
            return 0.0;
        }
        let share = found as f32 / self.terms.len() as f32;
        if self.kind == TermKind::Grams { self.weight * share.powi(2) } else { 1.0 }
    }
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
