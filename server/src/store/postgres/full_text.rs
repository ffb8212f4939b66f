//! Keyword search. A `tsvector` of our own terms finds the candidates through a GIN index, and they
//! are ranked here by BM25, which PostgreSQL's ranking functions lack.

use std::collections::{BTreeMap, HashMap};
use std::fmt::Write as _;

use anyhow::Result;
use filterc::Filter;

use super::rows::{self, Tables};
use super::sql::Connection;
use super::view::Snapshot;
use crate::keywords::{Clause, IDENTIFIER_SCORE, Kind, Query, Terms};
use crate::model::ChunkId;
use crate::store::ranking::Best;

/// BM25's usual constants, as in the embedded store.
const K1: f32 = 1.2;
const B: f32 = 0.75;
/// PostgreSQL's limits on a `tsvector`.
const MAX_VECTOR_BYTES: usize = 1_000_000;
const MAX_POSITION: usize = 16_383;
const MAX_POSITIONS: usize = 255;
/// Candidates come from the rarest terms, as long as these occur in so many chunks in all.
const CANDIDATE_BUDGET: i64 = 10_000;

/// A term with a letter for its kind. Terms hold only letters and digits, so none needs escaping.
fn lexeme(kind: Kind, term: &str) -> String {
    format!("{}{term}", ["d", "e", "x", "g"][kind as usize])
}

/// How many chunks hold each lexeme. A kind's letter alone counts all its terms, and the empty key
/// the chunks.
#[derive(Default)]
pub struct Counts(HashMap<String, i64>);

impl Counts {
    /// Counts a chunk that comes, with `1`, or goes, with `-1`.
    pub fn add(&mut self, lexemes: impl IntoIterator<Item = String>, lengths: &[i32], sign: i64) {
        let totals =
            Kind::ALL.iter().zip(lengths).map(|(kind, length)| (lexeme(*kind, ""), *length));
        for (key, count) in
            lexemes.into_iter().chain([String::new()]).map(|key| (key, 1)).chain(totals)
        {
            *self.0.entry(key).or_default() += sign * i64::from(count);
        }
    }

    /// Adds these counts to the stored ones.
    pub fn save(self, connection: &Connection, Tables { counts, .. }: &Tables) -> Result<()> {
        let (keys, changes): (Vec<_>, Vec<_>) =
            self.0.into_iter().filter(|(_, change)| *change != 0).unzip();
        let add = format!(
            "WITH saved AS (INSERT INTO {counts} AS old SELECT * FROM unnest($1, $2)
                ON CONFLICT (key) DO UPDATE SET count = old.count + excluded.count RETURNING *)
            SELECT key FROM saved WHERE count = 0"
        );
        let gone: Vec<String> =
            connection.all(&add, &[&keys, &changes], |row| Ok(row.try_get(0)?))?;
        connection.run(&format!("DELETE FROM {counts} WHERE key = ANY ($1)"), &[&gone])
    }

    fn load(view: &Snapshot<'_>, lexemes: &[String]) -> Result<Self> {
        let totals = Kind::ALL.map(|kind| lexeme(kind, ""));
        let keys = [lexemes, &totals, &[String::new()]].concat();
        let select = format!("SELECT key, count FROM {} WHERE key = ANY ($1)", view.tables.counts);
        let found =
            view.connection.all(&select, &[&keys], |row| Ok((row.try_get(0)?, row.try_get(1)?)));
        Ok(Self(found?.into_iter().collect()))
    }

    fn get(&self, key: &str) -> i64 {
        self.0.get(key).copied().unwrap_or(0)
    }
}

/// The text of a chunk's `tsvector` and of its `lengths`. The chunk is added to `counts`.
pub fn encode(terms: &Terms, counts: &mut Counts) -> (String, String) {
    let (mut text, mut lexemes, mut bytes) = (String::new(), Vec::new(), 0);
    for (kind, terms) in Kind::ALL.into_iter().zip(terms) {
        let mut positions = BTreeMap::<_, Vec<_>>::new();
        for (position, term) in (1..).zip(terms) {
            let list = positions.entry(term).or_default();
            // Only phrases need the real place. For the others, the number of places is enough.
            let position = if kind == Kind::Exact { position } else { list.len() + 1 };
            if list.len() < MAX_POSITIONS {
                list.push(position.min(MAX_POSITION));
            }
        }
        for (term, list) in positions {
            bytes += term.len() + 4 + 2 * list.len();
            if bytes <= MAX_VECTOR_BYTES {
                let lexeme = lexeme(kind, term);
                let _ = write!(text, " '{lexeme}'");
                for (nth, position) in list.iter().enumerate() {
                    let _ = write!(text, "{}{position}", if nth == 0 { ':' } else { ',' });
                }
                lexemes.push(lexeme);
            }
        }
    }
    let lengths = terms.each_ref().map(|terms| terms.len() as i32);
    counts.add(lexemes, &lengths, 1);
    (text, format!("{{{}}}", lengths.map(|length| length.to_string()).join(",")))
}

pub fn search(
    view: &Snapshot<'_>,
    query: &str,
    filter: &Filter,
    limit: usize,
) -> Result<Vec<ChunkId>> {
    let Query { clauses, identifiers } = Query::new(query);
    let clauses: Vec<_> = clauses
        .into_iter()
        .map(|clause| {
            let terms = clause.terms.iter().map(|term| lexeme(clause.kind, term)).collect();
            Clause { terms, ..clause }
        })
        .collect();
    let lexemes: Vec<_> = clauses.iter().flat_map(|clause| clause.terms.clone()).collect();
    let counts = Counts::load(view, &lexemes)?;
    let phrases: Vec<_> = identifiers.iter().map(|tokens| phrase(tokens)).collect();

    // Only the query's lexemes come back, with their positions.
    let select =
        "SELECT document, position, lengths, ts_filter(setweight(terms, 'A', $1), '{a}')::text,
            (SELECT count(*) FROM unnest($2::tsquery[]) phrase WHERE terms @@ phrase)
        FROM {PERMITTED} AND terms @@ $3::tsquery";
    let rank = |telling: &[(i64, &str)]| {
        let quoted = telling.iter().map(|(_, lexeme)| format!("'{lexeme}'"));
        let any: Vec<_> = quoted.chain(phrases.iter().cloned()).collect();
        let mut best = Best::new(limit);
        if !any.is_empty() {
            view.each_chunk(select, &[&lexemes, &phrases, &any.join(" | ")], filter, |row| {
                let score = bm25(&clauses, &counts, &row.try_get::<_, Vec<_>>(2)?, row.try_get(3)?)
                    + IDENTIFIER_SCORE * row.try_get::<_, i64>(4)? as f32;
                let chunk = rows::chunk_id(row)?;
                if score > 0.0 {
                    best.offer(score, || chunk);
                }
                Ok(())
            })?;
        }
        anyhow::Ok(best)
    };

    let telling = telling_lexemes(&clauses, &counts);
    let mut sum = 0;
    let is_affordable = |(count, _): &&(i64, &str)| {
        sum += count;
        sum <= CANDIDATE_BUDGET
    };
    let rare = telling.iter().take_while(is_affordable).count().max(1).min(telling.len());
    let best = rank(&telling[..rare])?;
    Ok(if best.is_full() || rare == telling.len() { best } else { rank(&telling)? }.chunks())
}

fn phrase(tokens: &[String]) -> String {
    let quoted = tokens.iter().map(|token| format!("'{}'", lexeme(Kind::Exact, token)));
    format!("({})", quoted.collect::<Vec<_>>().join(" <-> "))
}

/// Lexemes of which every match holds at least one, the rarest first, with their counts.
fn telling_lexemes<'a>(clauses: &'a [Clause], counts: &Counts) -> Vec<(i64, &'a str)> {
    let mut telling = Vec::new();
    for Clause { terms, needed, .. } in clauses {
        let mut own: Vec<_> = terms.iter().map(|term| (counts.get(term), term.as_str())).collect();
        own.sort_unstable();
        // Without any of these, too few are left.
        telling
            .extend(own.into_iter().take(terms.len() + 1 - needed).filter(|(count, _)| *count > 0));
    }
    telling.sort_unstable();
    telling.dedup();
    telling
}

/// `found` is the text of a `tsvector`: `'dhaus':1A,2A 'ghaus':1A`.
fn bm25(clauses: &[Clause], counts: &Counts, lengths: &[i32], found: &str) -> f32 {
    let frequencies: HashMap<_, _> = found
        .split(' ')
        .filter_map(|entry| entry.split_once(':'))
        .map(|(lexeme, places)| (lexeme.trim_matches('\''), places.split(',').count() as f32))
        .collect();
    let chunks = counts.get("") as f32;
    let score = |clause: &Clause| {
        let mean_length = counts.get(&lexeme(clause.kind, "")) as f32 / chunks;
        let length = *lengths.get(clause.kind as usize)? as f32;
        let saturation = K1 * (1.0 - B + B * length / mean_length);
        let (mut matches, mut sum) = (0, 0.0);
        for term in &clause.terms {
            if let Some(frequency) = frequencies.get(term.as_str()) {
                let holders = counts.get(term) as f32;
                let rarity = (1.0 + (chunks - holders + 0.5) / (holders + 0.5)).ln();
                sum += rarity * (K1 + 1.0) * frequency / (frequency + saturation);
                matches += 1;
            }
        }
        (matches >= clause.needed).then_some(clause.weight * sum)
    };
    clauses.iter().filter_map(score).sum()
}
