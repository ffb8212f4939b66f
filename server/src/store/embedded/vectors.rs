//! Each segment's vectors in one block, in the order of its documents.
//!
//! A writer leaves the blocks in files, which searches map into memory, so a server's first answer
//! does not wait for a load. The files are a cache: a segment without one is read from the index.

use std::collections::HashMap;
use std::fs;
use std::io::{BufWriter, Write};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use anyhow::{Context, Result, ensure};
use tantivy::directory::{MmapDirectory, OwnedBytes};
use tantivy::index::SegmentId;
use tantivy::schema::{Field, Value};
use tantivy::{Directory, Searcher, SegmentReader, TantivyDocument};

use crate::store::pool::locked;

const FOLDER: &str = "vectors";

pub fn to_bytes(vector: &[f32]) -> Vec<u8> {
    vector.iter().flat_map(|value| value.to_le_bytes()).collect()
}

pub fn from_bytes(bytes: &[u8]) -> impl Iterator<Item = f32> {
    bytes.as_chunks().0.iter().map(|value| f32::from_le_bytes(*value))
}

pub enum Block {
    Mapped(OwnedBytes),
    Loaded(Vec<f32>),
}

impl Block {
    pub fn values(&self) -> &[f32] {
        match self {
            Self::Mapped(bytes) => bytemuck::try_cast_slice(bytes).unwrap_or_default(),
            Self::Loaded(values) => values,
        }
    }
}

/// Segments never change, so neither does a block.
pub struct Blocks {
    folder: PathBuf,
    field: Field,
    open: Mutex<HashMap<SegmentId, Arc<Block>>>,
}

impl Blocks {
    pub fn new(index_folder: &Path, field: Field) -> Self {
        Self { folder: index_folder.join(FOLDER), field, open: Mutex::default() }
    }

    pub fn get(&self, segment: &SegmentReader, dimensions: usize) -> Result<Arc<Block>> {
        let length = segment.max_doc() as usize * dimensions;
        // Held while loading, so that many searches do not all load the same block.
        let mut open = locked(&self.open);
        let known = open.get(&segment.segment_id()).cloned();
        let block = match known {
            Some(block) if matches!(*block, Block::Mapped(_)) => block,
            // The file may have been written since, and frees the memory of a loaded block.
            _ => match self.map(segment).filter(|block| block.values().len() == length) {
                Some(block) => Arc::new(block),
                None => known.map_or_else(|| self.load(segment).map(Arc::new), Ok)?,
            },
        };
        ensure!(
            block.values().len() == length,
            "the embedding model gives vectors of another length than those stored"
        );
        open.insert(segment.segment_id(), Arc::clone(&block));
        Ok(block)
    }

    pub fn keep_only(&self, searcher: &Searcher) {
        locked(&self.open).retain(|id, _| {
            searcher.segment_readers().iter().any(|segment| segment.segment_id() == *id)
        });
    }

    /// Brings the files in line with the segments. Only the store's one writer may call this.
    pub fn save(&self, searcher: &Searcher) -> Result<()> {
        fs::create_dir_all(&self.folder)?;
        let names: Vec<_> = searcher.segment_readers().iter().map(file_name).collect();
        for file in fs::read_dir(&self.folder)? {
            let file = file?;
            if !names.iter().any(|name| file.file_name() == name.as_str()) {
                // Some systems refuse while a server has it mapped; the next run tries again.
                let _ = fs::remove_file(file.path());
            }
        }
        for (segment, name) in searcher.segment_readers().iter().zip(names) {
            let path = self.folder.join(name);
            if !path.exists() {
                let draft = tempfile::Builder::new()
                    .make_in(&self.folder, |path| fs::File::create_new(path))?;
                let mut output = BufWriter::with_capacity(1 << 20, draft.as_file());
                self.each(segment, |bytes| Ok(output.write_all(bytes)?))?;
                output.into_inner().map_err(|error| error.into_error())?.sync_all()?;
                draft.persist(path)?;
            }
        }
        Ok(())
    }

    fn map(&self, segment: &SegmentReader) -> Option<Block> {
        let file = MmapDirectory::open(&self.folder).ok()?.open_read(file_name(segment).as_ref());
        cfg!(target_endian = "little").then_some(Block::Mapped(file.ok()?.read_bytes().ok()?))
    }

    fn load(&self, segment: &SegmentReader) -> Result<Block> {
        let mut values = Vec::new();
        self.each(segment, |bytes| {
            values.extend(from_bytes(bytes));
            Ok(())
        })?;
        Ok(Block::Loaded(values))
    }

    fn each(
        &self,
        segment: &SegmentReader,
        mut visit: impl FnMut(&[u8]) -> Result<()>,
    ) -> Result<()> {
        for document in segment.get_store_reader(0)?.iter::<TantivyDocument>(None) {
            let document = document.context(super::index::REPAIR)?;
            visit(
                document
                    .get_first(self.field)
                    .and_then(|value| value.as_bytes())
                    .unwrap_or_default(),
            )?;
        }
        Ok(())
    }
}

fn file_name(segment: &SegmentReader) -> String {
    format!("{}.f32", segment.segment_id().uuid_string())
}
