//! Our terms as the lexemes of a `tsvector`, and their counts.

use std::collections::{BTreeMap, HashMap};
use std::fmt::Write as _;

use anyhow::Result;

use super::rows::Tables;
use super::snapshot::Snapshot;
use super::sql::Connection;
use crate::keywords::{TermKind, Terms};

/// PostgreSQL's limits on a `tsvector`.
const MAX_VECTOR_BYTES: usize = 1_000_000;
const MAX_POSITION: usize = 16_383;
const MAX_POSITIONS: usize = 255;
pub const LEVELS: u8 = 20;

/// A term with a letter for its kind. Terms hold only letters and digits, so none needs escaping.
pub fn lexeme(kind: TermKind, term: &str) -> String {
    format!("{}{term}", ["d", "e", "x", "g"][kind as usize])
}

/// A second lexeme for a German stem, which says how much it weighs in its chunk. By these the index
/// finds the best chunks for a word that most have.
pub fn with_level(stem: &str, level: u8) -> String {
    format!("l{}{stem}", char::from(b'a' + level))
}

/// BM25 grows with this ratio, given a mean length of 100 words. A level is a factor of 1.25.
fn level(frequency: usize, length: usize) -> u8 {
    let ratio = frequency as f32 / (0.25 + 0.75 * length as f32 / 100.0);
    ((ratio.log(1.25) + 4.0) as u8).min(LEVELS - 1)
}

/// The key under which all chunks are counted.
const ALL_CHUNKS: &str = "";

/// How many chunks hold each lexeme. A kind's letter alone counts all its terms.
#[derive(Default)]
pub struct Counts(HashMap<String, i64>);

impl Counts {
    /// Counts a chunk that comes, with `1`, or goes, with `-1`.
    pub fn add(&mut self, lexemes: impl IntoIterator<Item = String>, lengths: &[i32], sign: i64) {
        let totals =
            TermKind::ALL.iter().zip(lengths).map(|(kind, length)| (lexeme(*kind, ""), *length));
        let once = lexemes.into_iter().chain([ALL_CHUNKS.to_owned()]).map(|key| (key, 1));
        for (key, count) in once.chain(totals) {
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

    /// Those of these lexemes and the totals, among the chunks that the user may read. Counted over
    /// all, the order of the hits would tell which words a closed document has.
    pub fn readable(view: &Snapshot<'_>, lexemes: impl Iterator<Item = String>) -> Result<Self> {
        let mut counts = Self::load(&view.connection, &view.tables, lexemes)?;
        let (readable, closed) = view.readable_and_closed()?;
        if closed == 0 {
            return Ok(counts);
        }
        // The smaller side is counted.
        let counts_closed = closed < readable;
        let side =
            if counts_closed { "d.collection = $1 AND NOT ({READABLE})" } else { "{READABLE}" };
        let chunks = &view.tables.chunks;
        let totals = (1..)
            .zip(TermKind::ALL)
            .map(|(nth, kind)| format!("('{}', c.lengths[{nth}])", lexeme(kind, "")));
        let totals = Vec::from_iter(totals).join(", ");
        // `OFFSET 0` has the index find a lexeme's chunks, so that no `tsvector` is unpacked.
        let select = format!(
            "WITH side AS MATERIALIZED (SELECT id FROM filterc.documents d WHERE {side})
            SELECT key, count(*) FROM unnest($3::text[]) key, LATERAL (
                SELECT document FROM {chunks} WHERE terms @@ quote_literal(key)::tsquery OFFSET 0) c
            WHERE document IN (SELECT id FROM side) GROUP BY key
            UNION ALL SELECT key, sum(count) FROM {chunks} c,
                LATERAL (VALUES ('{ALL_CHUNKS}', 1), {totals}) AS totals (key, count)
            WHERE document IN (SELECT id FROM side) GROUP BY key"
        );
        let keys = counts.0.keys().filter(|key| key.len() > 1).map(String::as_str);
        let keys = Vec::from_iter(keys);
        let found =
            view.documents(&select, &[&keys], |row| Ok((row.try_get(0)?, row.try_get(1)?)))?;
        let found = Self(found.into_iter().collect());
        if !counts_closed {
            return Ok(found);
        }
        counts.0.iter_mut().for_each(|(key, count)| *count -= found.get(key));
        Ok(counts)
    }

    /// The same among all chunks.
    pub fn load(
        connection: &Connection,
        tables: &Tables,
        lexemes: impl Iterator<Item = String>,
    ) -> Result<Self> {
        let totals = TermKind::ALL.map(|kind| lexeme(kind, ""));
        let keys: Vec<_> = lexemes.chain(totals).chain([ALL_CHUNKS.to_owned()]).collect();
        let select = format!("SELECT key, count FROM {} WHERE key = ANY ($1)", tables.counts);
        let found = connection.all(&select, &[&keys], |row| Ok((row.try_get(0)?, row.try_get(1)?)));
        Ok(Self(found?.into_iter().collect()))
    }

    pub fn chunks(&self) -> i64 {
        self.get(ALL_CHUNKS)
    }

    pub fn get(&self, key: &str) -> i64 {
        self.0.get(key).copied().unwrap_or(0)
    }
}

/// The text of a chunk's `tsvector` and of its `lengths`. The chunk is added to `counts`.
pub fn encode(terms: &Terms, counts: &mut Counts) -> (String, String) {
    let mut text = String::new();
    let mut lexemes = Vec::new();
    let mut bytes = 0;
    for (kind, terms) in TermKind::ALL.into_iter().zip(terms) {
        let mut positions = BTreeMap::<_, Vec<_>>::new();
        for (position, term) in (1..).zip(terms) {
            let list = positions.entry(term).or_default();
            // Only phrases need the real place. For the others, the number of places is enough.
            let position = if kind == TermKind::Exact { position } else { list.len() + 1 };
            if list.len() < MAX_POSITIONS {
                list.push(position.min(MAX_POSITION));
            }
        }
        for (term, list) in positions {
            bytes +=
                (term.len() + 4) * if kind == TermKind::German { 2 } else { 1 } + 2 * list.len();
            if bytes <= MAX_VECTOR_BYTES {
                let lexeme = lexeme(kind, term);
                let _ = write!(text, " '{lexeme}'");
                for (nth, position) in list.iter().enumerate() {
                    let _ = write!(text, "{}{position}", if nth == 0 { ':' } else { ',' });
                }
                lexemes.push(lexeme);
                if kind == TermKind::German {
                    let graded = with_level(term, level(list.len(), terms.len()));
                    let _ = write!(text, " '{graded}'");
                    lexemes.push(graded);
                }
            }
        }
    }
    let lengths = terms.each_ref().map(|terms| terms.len() as i32);
    counts.add(lexemes, &lengths, 1);
    (text, format!("{{{}}}", lengths.map(|length| length.to_string()).join(",")))
}
