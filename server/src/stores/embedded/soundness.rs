//! Notices an index whose files are damaged, or that is of another time than its database. Either
//! would give wrong hits without an error.

use std::collections::HashMap;
use std::fs::File;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use anyhow::{Context, Result, ensure};
use parking_lot::Mutex;
use rusqlite::Connection;
use tantivy::Searcher;

use super::index;
use super::rows::{self, Ghosts};

/// What tells that a file has changed.
#[derive(Clone, Copy, PartialEq)]
pub struct Stamp(u64, SystemTime);

impl Stamp {
    pub fn of(path: &Path) -> io::Result<Self> {
        let facts = path.metadata()?;
        Ok(Self(facts.len(), facts.modified()?))
    }
}

/// What was found sound, so that it is not read again.
#[derive(Default)]
pub struct Checked {
    files: Mutex<HashMap<PathBuf, Stamp>>,
    /// The index's state, with the database's last id and number of retired documents.
    pair: Mutex<Option<(Vec<u8>, u64, usize)>>,
}

impl Checked {
    /// `state` is the index's `meta.json`, which names its segments.
    pub fn files(&self, folder: &Path, state: &[u8]) -> Result<()> {
        let state = serde_json::from_slice::<serde_json::Value>(state)?;
        let mut known = self.files.lock();
        let mut sound = HashMap::new();
        for segment in state["segments"].as_array().context("meta.json is damaged")? {
            let name = segment["segment_id"].as_str().unwrap_or_default().replace('-', "");
            let deletions =
                segment["deletes"]["opstamp"].as_u64().map(|stamp| format!("{stamp}.del"));
            let kinds = ["idx", "pos", "term", "fast", "fieldnorm", "store"];
            for kind in kinds.into_iter().chain(deletions.as_deref()) {
                let path = folder.join(format!("{name}.{kind}"));
                let stamp = Stamp::of(&path).with_context(|| format!("{name}.{kind}"))?;
                let is_known = known.get(&path) == Some(&stamp);
                ensure!(
                    is_known || has_its_checksum(&path).unwrap_or(false),
                    "{name}.{kind} is damaged"
                );
                sound.insert(path, stamp);
            }
        }
        *known = sound;
        Ok(())
    }

    /// Each chunk counts as a hash of its document's id, so a replaced document is noticed too.
    pub fn chunks(
        &self,
        (searcher, state): (&Searcher, &[u8]),
        database: &Connection,
        collection: i64,
        ghosts: &Ghosts,
    ) -> Result<()> {
        let pair = Some((state.to_vec(), ghosts.last_id, ghosts.retired.len()));
        let mut known = self.pair.lock();
        if *known == pair {
            return Ok(());
        }
        let mut indexed = 0;
        for segment in searcher.segment_readers() {
            let ids = segment.fast_fields().u64(index::DOCUMENT)?;
            let live = segment.doc_ids_alive().filter_map(|doc| ids.first(doc));
            let is_stored =
                |id: &u64| *id <= ghosts.last_id && ghosts.retired.binary_search(id).is_err();
            indexed += live.filter(is_stored).map(weight).sum::<u128>();
        }
        let sql = "SELECT id, (SELECT count(*) FROM chunks WHERE document = id) FROM documents WHERE collection = ?1";
        let stored = rows::all(database, sql, [collection], |row| {
            Ok(weight(rows::id(row, 0)?) * u128::from(rows::id(row, 1)?))
        })?;
        ensure!(
            stored.iter().sum::<u128>() == indexed,
            "it does not hold the database's documents, as after a restore of only one of the two"
        );
        *known = pair;
        Ok(())
    }
}

fn weight(document: u64) -> u128 {
    BuildHasherDefault::<DefaultHasher>::new().hash_one(document).into()
}

/// Tantivy ends a file with JSON that has its CRC, that JSON's length, and a magic number. Its own
/// check maps the whole file, which would crash on one that was cut, and count as our memory.
fn has_its_checksum(path: &Path) -> Result<bool> {
    let mut file = File::open(path)?;
    let mut length = [0; 4];
    file.seek(SeekFrom::End(-8))?;
    file.read_exact(&mut length)?;
    let length = u32::from_le_bytes(length);
    let body_length = file.seek(SeekFrom::End(-8 - i64::from(length)))?;
    let footer: serde_json::Value = serde_json::from_reader(file.by_ref().take(length.into()))?;
    file.rewind()?;
    let mut body = BufReader::with_capacity(256 << 10, file.take(body_length));
    let mut checksum = crc32fast::Hasher::new();
    while let piece @ [_, ..] = body.fill_buf()? {
        checksum.update(piece);
        let length = piece.len();
        body.consume(length);
    }
    Ok(footer["crc"] == checksum.finalize())
}
