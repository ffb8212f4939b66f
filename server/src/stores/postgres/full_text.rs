//! Keyword search. A `tsvector` of our own terms finds the candidates through a GIN index, and they
//! are ranked here by BM25, which PostgreSQL's ranking functions lack.

use std::collections::HashMap;

use anyhow::Result;
use filterc::Filter;

use super::lexemes::{Counts, LEVELS, lexeme, with_level};
use super::rows;
use super::snapshot::Snapshot;
use crate::keywords::{self, Clause, IDENTIFIER_SCORE, Query, TermKind};
use crate::model::ChunkId;
use crate::stores::KeywordHit;
use crate::stores::ranking::Best;

/// BM25's usual constants, as in the embedded store.
const K1: f32 = 1.2;
const B: f32 = 0.75;
/// About so many candidates come from the rarest terms, and as many from the commoner words.
const BUDGET: i64 = 1_500;

pub fn search(
    view: &Snapshot<'_>,
    query: &str,
    filter: &Filter,
    limit: usize,
) -> Result<Vec<KeywordHit>> {
    let query = Query::new(query);
    let lexemes: Vec<_> = query.terms().map(|(kind, term)| lexeme(kind, term)).collect();
    let levels =
        stems(&query).flat_map(|stem| (0..LEVELS).map(move |level| with_level(stem, level)));
    let counts = Counts::readable(view, levels.chain(lexemes.clone()))?;
    let phrases: Vec<_> = query.identifiers.iter().map(|tokens| phrase(tokens)).collect();

    // Only the query's lexemes come back, with their positions.
    let select =
        "SELECT document, position, lengths, ts_filter(setweight(terms, 'A', $1), '{a}')::text,
            (SELECT count(*) FROM unnest($2::tsquery[]) phrase WHERE terms @@ phrase)
        FROM {PERMITTED} AND terms @@ $3::tsquery";
    let scorer = Scorer::new(&query, &counts);
    let rank = |candidates: Vec<String>| {
        let any = [candidates, phrases.clone()].concat().join(" | ");
        let mut best = Best::new(limit);
        if !any.is_empty() {
            view.each_chunk(select, &[&lexemes, &phrases, &any], filter, |row| {
                let (chunk, found): (_, &str) = (rows::chunk_id(row)?, row.try_get(3)?);
                let score = scorer.score(&row.try_get::<_, Vec<_>>(2)?, &frequencies(found))
                    + IDENTIFIER_SCORE * row.try_get::<_, i64>(4)? as f32;
                if score > 0.0 {
                    best.offer(score, || (chunk, found.to_owned()));
                }
                Ok(())
            })?;
        }
        anyhow::Ok(best)
    };

    let telling = telling_lexemes(&query, &counts);
    let quoted = |some: &[(i64, String)]| {
        some.iter().map(|(_, lexeme)| format!("'{lexeme}'")).collect::<Vec<_>>()
    };
    let rare = affordable(telling.iter().map(|(count, _)| *count), BUDGET);
    if rare < telling.len() && counts.chunks() > 2 * BUDGET {
        let is_common = |stem: &&str| {
            telling[rare..].iter().any(|(_, common)| *common == lexeme(TermKind::German, stem))
        };
        let common: Vec<_> = stems(&query).filter(is_common).collect();
        let best = rank([quoted(&telling[..rare]), champions(&common, &counts)].concat())?;
        if best.is_full() {
            return Ok(with_coverages(best, &query, &counts));
        }
    }
    Ok(with_coverages(rank(quoted(&telling))?, &query, &counts))
}

/// Each chunk comes with the query's lexemes that it has.
fn with_coverages(
    best: Best<(ChunkId, String)>,
    query: &Query,
    counts: &Counts,
) -> Vec<KeywordHit> {
    let best = best.with_scores();
    let hits: Vec<_> =
        best.iter().map(|(score, (_, found))| (*score, frequencies(found))).collect();
    let coverages = query.coverages(
        &hits,
        |found, kind, term| found.contains_key(&*lexeme(kind, term)),
        |kind, term| counts.get(&lexeme(kind, term)) as f32,
        counts.chunks() as f32,
    );
    best.iter().map(|(_, (chunk, _))| *chunk).zip(coverages).collect()
}

fn stems(query: &Query) -> impl Iterator<Item = &str> {
    query.terms().filter(|(kind, _)| *kind == TermKind::German).map(|(_, stem)| stem)
}

fn phrase(tokens: &[String]) -> String {
    let quoted = tokens.iter().map(|token| format!("'{}'", lexeme(TermKind::Exact, token)));
    format!("({})", quoted.collect::<Vec<_>>().join(" <-> "))
}

/// How many of the first counts stay within the budget.
fn affordable(counts: impl Iterator<Item = i64>, budget: i64) -> usize {
    let sums = counts.scan(0, |sum, count| {
        *sum += count;
        Some(*sum)
    });
    sums.take_while(|sum| *sum <= budget).count()
}

/// Lexemes of which every match holds at least one, the rarest first, with their counts.
fn telling_lexemes(query: &Query, counts: &Counts) -> Vec<(i64, String)> {
    let mut telling = Vec::new();
    for Clause { kind, terms, needed, .. } in query.clauses() {
        let lexemes = terms.iter().map(|term| lexeme(*kind, term));
        let mut own: Vec<_> = lexemes.map(|own| (counts.get(&own), own)).collect();
        own.sort_unstable();
        // Without any of these, too few are left.
        telling
            .extend(own.into_iter().take(terms.len() + 1 - needed).filter(|(count, _)| *count > 0));
    }
    telling.sort_unstable();
    telling.dedup();
    telling
}

/// Queries for the chunks in which one of these common words weighs most, or all of them much.
fn champions(stems: &[&str], counts: &Counts) -> Vec<String> {
    let top = |stem: &&str, budget: i64| {
        let levels = (0..LEVELS).rev().map(|level| with_level(stem, level));
        let levels: Vec<_> = levels.filter(|own| counts.get(own) > 0).collect();
        let taken = affordable(levels.iter().map(|own| counts.get(own)), budget).max(1);
        let quoted: Vec<_> = levels.iter().take(taken).map(|own| format!("'{own}'")).collect();
        (!quoted.is_empty()).then(|| format!("({})", quoted.join(" | ")))
    };
    let words = stems.len() as i64;
    let chunks = counts.chunks() as f64;
    let mut queries: Vec<_> =
        stems.iter().filter_map(|stem| top(stem, BUDGET / 3 / words)).collect();
    if words > 1 && !queries.is_empty() {
        // If words are independent, so large a share of the chunks for each leaves the budget in all.
        let each = (chunks * (BUDGET as f64 / chunks).powf(1.0 / words as f64)) as i64;
        let together: Vec<_> = stems.iter().filter_map(|stem| top(stem, each)).collect();
        queries.push(format!("({})", together.join(" & ")));
    }
    queries
}

/// `found` is the text of a `tsvector`: `'dhaus':1A,2A 'ghaus':1A`.
fn frequencies(found: &str) -> HashMap<&str, f32> {
    let entries = found.split(' ').filter_map(|entry| entry.split_once(':'));
    entries
        .map(|(lexeme, places)| (lexeme.trim_matches('\''), places.split(',').count() as f32))
        .collect()
}

/// For each clause: its kind's mean length, and its lexemes.
struct Scorer<'a>(Vec<(&'a Clause, f32, Vec<Rated>)>);

/// A lexeme with its rarity.
type Rated = (String, f32);

impl<'a> Scorer<'a> {
    fn new(query: &'a Query, counts: &Counts) -> Self {
        let chunks = counts.chunks() as f32;
        let prepare = |clause: &'a Clause| {
            let lexemes = clause.terms.iter().map(|term| lexeme(clause.kind, term));
            let rated =
                lexemes.map(|own| (own.clone(), keywords::rarity(counts.get(&own) as f32, chunks)));
            (clause, counts.get(&lexeme(clause.kind, "")) as f32 / chunks, rated.collect())
        };
        Self(query.clauses().map(prepare).collect())
    }

    fn score(&self, lengths: &[i32], found: &HashMap<&str, f32>) -> f32 {
        let mut score = 0.0;
        for (clause, mean_length, lexemes) in &self.0 {
            let length = lengths.get(clause.kind as usize).map_or(0.0, |length| *length as f32);
            let saturation = K1 * (1.0 - B + B * length / mean_length);
            let mut matches = 0;
            let mut sum = 0.0;
            for (lexeme, rarity) in lexemes {
                if let Some(frequency) = found.get(lexeme.as_str()) {
                    sum += rarity * (K1 + 1.0) * frequency / (frequency + saturation);
                    matches += 1;
                }
            }
            score += if matches >= clause.needed { clause.weight * sum } else { 0.0 };
        }
        score
    }
}
