//! Each segment's vectors in one block, in the order of its documents, and the search through them.
//!
//! A writer leaves the blocks in files, which searches map into memory, so a server's first answer
//! does not wait for a load. The files are a cache: a segment without a sound one is read from the index.
//!
//! A file has the vectors, each dimension's step, the vectors' codes, and a checksum.

use std::collections::HashMap;
use std::fs;
use std::io::{BufWriter, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use filterc_encoder::{Probe, Scale, code_bytes, dot};
use parking_lot::Mutex;
use tantivy::directory::{MmapDirectory, OwnedBytes};
use tantivy::index::SegmentId;
use tantivy::schema::{Field, Value};
use tantivy::{Directory, DocId, Index, Searcher, SegmentReader, TantivyDocument};

use super::index::REPAIR;
use super::rows::{from_bytes, to_bytes};
use super::soundness::Stamp;
use crate::stores::ranking::Best;

const FOLDER: &str = "vectors";
/// Up to so many of a segment's chunks, all vectors are compared in full.
const EXACT_UP_TO: usize = 2_000;
/// Beyond that, the codes propose so many more than are wanted.
const SPARE_CANDIDATES: usize = 200;
const SAMPLE: usize = 2_000;

pub enum Block {
    Mapped(OwnedBytes),
    Loaded(Vec<f32>),
}

impl Block {
    /// The nearest of these documents, with their dot products.
    pub fn nearest(
        &self,
        query: &[f32],
        segment: &SegmentReader,
        mut docs: Vec<DocId>,
        limit: usize,
    ) -> Result<Vec<(f32, DocId)>> {
        let rows = segment.max_doc() as usize;
        let dimensions = query.len();
        let (numbers, codes): (&[f32], &[u8]) = match self {
            Self::Loaded(values) => (values, &[]),
            Self::Mapped(bytes) => {
                let (numbers, codes) =
                    bytes.split_at_checked(4 * (rows + 1) * dimensions).unwrap_or_default();
                (bytemuck::try_cast_slice(numbers).unwrap_or_default(), codes)
            }
        };
        let fits =
            numbers.len() == rows * dimensions || codes.len() == rows * code_bytes(dimensions);
        ensure!(fits, "the embedding model gives vectors of another length than those stored");
        let (vectors, steps) = numbers.split_at(rows * dimensions);

        if docs.len() > EXACT_UP_TO && !codes.is_empty() {
            let mut candidates = Best::new(limit + SPARE_CANDIDATES);
            let probe = Probe::new(query, steps);
            probe.scores(codes, &docs, |doc, score| candidates.offer(score, || doc));
            docs = candidates.items();
        }
        let score = |doc: DocId| {
            Some((dot(query, vectors.chunks_exact(dimensions).nth(doc as usize)?), doc))
        };
        Ok(docs.into_iter().filter_map(score).collect())
    }
}

/// With the stamp that its file had, if there was one.
type Open = (Option<Stamp>, Arc<Block>);

/// Segments never change, so neither does a block, unless its file is damaged.
pub struct Blocks {
    folder: PathBuf,
    field: Field,
    open: Mutex<HashMap<SegmentId, Open>>,
}

impl Blocks {
    pub fn new(index_folder: &Path, field: Field) -> Self {
        Self { folder: index_folder.join(FOLDER), field, open: Mutex::default() }
    }

    pub fn get(&self, segment: &SegmentReader) -> Result<Arc<Block>> {
        // Held while loading, so that many searches do not all load the same block.
        let mut open = self.open.lock();
        let id = segment.segment_id();
        let stamp = Stamp::of(&self.folder.join(file_name(id))).ok();
        if let Some((_, block)) = open.get(&id).filter(|(known, _)| *known == stamp) {
            return Ok(Arc::clone(block));
        }
        let block = Arc::new(self.map(segment).map_or_else(|| self.load(segment), Ok)?);
        open.insert(id, (stamp, Arc::clone(&block)));
        Ok(block)
    }

    pub fn keep_only(&self, searcher: &Searcher) {
        self.open.lock().retain(|id, _| searcher.generation().segments().contains_key(id));
    }

    pub fn has_damaged_file(&self, segment: &SegmentReader) -> bool {
        self.folder.join(file_name(segment.segment_id())).exists() && self.map(segment).is_none()
    }

    /// Brings the files in line with the segments. Only the store's one writer may call this.
    pub fn save(&self, index: &Index) -> Result<()> {
        fs::create_dir_all(&self.folder)?;
        let segments = index.searchable_segments()?;
        let names: Vec<_> = segments.iter().map(|segment| file_name(segment.id())).collect();
        for file in fs::read_dir(&self.folder)? {
            let file = file?;
            if !names.iter().any(|name| file.file_name() == name.as_str()) {
                // Some systems refuse while a server has it mapped; the next run tries again.
                let _ = fs::remove_file(file.path());
            }
        }
        for (segment, name) in segments.iter().zip(names) {
            let path = self.folder.join(name);
            if !path.exists() {
                let draft = tempfile::Builder::new()
                    .make_in(&self.folder, |path| fs::File::create_new(path))?;
                let mut output = BufWriter::with_capacity(1 << 20, draft.as_file());
                self.write(&SegmentReader::open(segment)?, &mut output)?;
                output.into_inner().map_err(|error| error.into_error())?.sync_all()?;
                draft.persist(path)?;
            }
        }
        Ok(())
    }

    fn write(&self, segment: &SegmentReader, output: &mut dyn Write) -> Result<()> {
        let mut checksum = crc32fast::Hasher::new();
        let mut put = |bytes: &[u8]| {
            checksum.update(bytes);
            anyhow::Ok(output.write_all(bytes)?)
        };
        let mut sample = Vec::new();
        let mut turns = (0..=segment.max_doc() as usize / SAMPLE).cycle();
        self.each(segment, |bytes| {
            sample.extend((turns.next() == Some(0)).then(|| from_bytes(bytes).collect()));
            put(bytes)
        })?;
        let scale = Scale::of(&sample);
        put(&to_bytes(&scale.steps))?;
        self.each(segment, |bytes| {
            put(&scale.code(&from_bytes(bytes).collect::<Vec<_>>()).collect::<Vec<_>>())
        })?;
        Ok(output.write_all(&checksum.finalize().to_le_bytes())?)
    }

    fn map(&self, segment: &SegmentReader) -> Option<Block> {
        let folder = MmapDirectory::open(&self.folder).ok()?;
        let file = folder.open_read(file_name(segment.segment_id()).as_ref());
        let bytes = file.ok()?.read_bytes().ok()?;
        let (body, checksum) = bytes.split_last_chunk()?;
        let is_sound =
            cfg!(target_endian = "little") && crc32fast::hash(body).to_le_bytes() == *checksum;
        is_sound.then(|| Block::Mapped(bytes.slice(0..body.len())))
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
            let document = document.context(REPAIR)?;
            let bytes = document.get_first(self.field).and_then(|value| value.as_bytes());
            visit(bytes.unwrap_or_default())?;
        }
        Ok(())
    }
}

/// The name carries the file's version.
fn file_name(segment: SegmentId) -> String {
    format!("{}.v2", segment.uuid_string())
}
