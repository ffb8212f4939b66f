//! An index that is being searched, and that another process may be writing.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use parking_lot::Mutex;
use tantivy::{Index, IndexReader, ReloadPolicy, Searcher};

use super::index::Fields;
use super::soundness::Checked;
use super::vectors::Blocks;

pub struct OpenIndex {
    folder: PathBuf,
    /// With the state that it was opened in.
    reader: Mutex<Option<(IndexReader, Vec<u8>)>>,
    pub checked: Checked,
    pub fields: Fields,
    pub vectors: Blocks,
}

impl OpenIndex {
    pub fn new(folder: &Path) -> Self {
        let fields = Fields::new().0;
        let vectors = Blocks::new(folder, fields.vector);
        let checked = Checked::default();
        Self { folder: folder.to_owned(), reader: Mutex::default(), checked, fields, vectors }
    }

    /// Changes with every commit and merge.
    pub fn state(&self) -> Result<Vec<u8>> {
        std::fs::read(self.folder.join("meta.json")).context("meta.json")
    }

    /// The store's last id at the last [`commit`](super::index::commit).
    pub fn last_id(&self) -> Option<u64> {
        let state: serde_json::Value = serde_json::from_slice(&self.state().ok()?).ok()?;
        state["payload"].as_str()?.parse().ok()
    }

    /// A searcher for this state, or a later one, if its files are sound.
    pub fn searcher(&self, state: &[u8]) -> Result<Searcher> {
        let mut open = self.reader.lock();
        // What it has mapped may be a damaged file, even once that is replaced.
        self.checked.files(&self.folder, state).inspect_err(|_| *open = None)?;
        let reader = match open.take() {
            Some((reader, known)) if known == state => reader,
            before => {
                let reader = match before {
                    Some((reader, _)) => reader.reload().map(|()| reader)?,
                    None => Index::open_in_dir(&self.folder)?
                        .reader_builder()
                        .reload_policy(ReloadPolicy::Manual)
                        .try_into()?,
                };
                self.vectors.keep_only(&reader.searcher());
                reader
            }
        };
        Ok(open.insert((reader, state.to_vec())).0.searcher())
    }
}
