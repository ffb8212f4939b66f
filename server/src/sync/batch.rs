//! Documents that wait to be embedded and committed together.

use std::collections::HashMap;

use anyhow::{Result, ensure};

use crate::embedding::{Embedder, Model};
use crate::model::{Chunk, Document};
use crate::stores::Store;

/// A batch ends at the first of these. Each is some seconds of work, which is all a crash loses.
const MAX_TO_EMBED: usize = 256;
const MAX_CHUNKS: usize = 2_500;
const MAX_BYTES: usize = 16 << 20;
/// Of documents that keep their content.
pub const MAX_ENTRIES: usize = 1_000;

/// The collection's model, loaded only if something is left to do for it.
#[derive(Default)]
pub struct Embedding {
    pub model: Option<Model>,
    pub loaded: Option<Embedder>,
}

pub struct Batch<'a> {
    store: &'a dyn Store,
    collection: &'a str,
    embedding: Embedding,
    waiting: Vec<Document>,
    load: Load,
    pub embedded: usize,
}

/// Of the waiting documents.
#[derive(Default)]
struct Load {
    to_embed: usize,
    chunks: usize,
    bytes: usize,
}

impl<'a> Batch<'a> {
    pub fn new(store: &'a dyn Store, collection: &'a str, embedding: Embedding) -> Self {
        let load = Load::default();
        Self { store, collection, embedding, waiting: Vec::new(), load, embedded: 0 }
    }

    pub fn is_full(&self) -> bool {
        let Load { to_embed, chunks, bytes } = self.load;
        to_embed >= MAX_TO_EMBED || chunks >= MAX_CHUNKS || bytes >= MAX_BYTES
    }

    pub fn dimensions(&self) -> Option<usize> {
        self.embedding.model.as_ref().map(Model::dimensions)
    }

    pub fn embedder(&mut self) -> Result<Option<&Embedder>> {
        if let Embedding { model: Some(model), loaded: None } = &self.embedding {
            self.embedding.loaded = Some(Embedder::open(model, None)?);
        }
        Ok(self.embedding.loaded.as_ref())
    }

    /// Chunks whose text the document had before, or that its twin has, keep their vectors.
    pub fn add(&mut self, mut document: Document, twin: Option<&str>) -> Result<()> {
        let chunks = &mut document.content.chunks;
        if self.embedding.model.is_some() && chunks.iter().any(|chunk| chunk.vector.is_none()) {
            let stored =
                self.store.document(self.collection, twin.unwrap_or(&document.entry.source))?;
            let before = stored.map(|stored| stored.content.chunks).unwrap_or_default();
            let vectors: HashMap<_, _> =
                before.into_iter().filter_map(|chunk| Some((chunk.text, chunk.vector?))).collect();
            for chunk in chunks.iter_mut().filter(|chunk| chunk.vector.is_none()) {
                chunk.vector = vectors.get(&chunk.text).cloned();
                self.load.to_embed += usize::from(chunk.vector.is_none());
            }
        }
        let size = |chunk: &Chunk| chunk.text.len() + 4 * chunk.vector.as_ref().map_or(0, Vec::len);
        self.load.chunks += chunks.len();
        self.load.bytes += chunks.iter().map(size).sum::<usize>()
            + document.content.tables.iter().map(|table| table.image.len()).sum::<usize>()
            + document.content.original.as_ref().map_or(0, Vec::len);
        self.waiting.push(document);
        Ok(())
    }

    /// The waiting documents, ready to commit, and the sources of those that the model refused, with the cause.
    pub fn take(&mut self) -> Result<(Vec<Document>, HashMap<String, String>)> {
        let mut documents = std::mem::take(&mut self.waiting);
        let mut refused = HashMap::new();
        let Load { to_embed, .. } = std::mem::take(&mut self.load);
        let dimensions = self.dimensions();
        if to_embed > 0
            && let Some(embedder) = self.embedder()?
        {
            let mut bare = Vec::new();
            for Document { entry, content } in &mut documents {
                let numbered =
                    (1..).zip(&mut content.chunks).filter(|(_, chunk)| chunk.vector.is_none());
                bare.extend(numbered.map(|(number, chunk)| (&entry.source, number, chunk)));
            }
            let texts: Vec<_> = bare.iter().map(|(.., chunk)| chunk.text.as_str()).collect();
            let outcomes = embedder.passages(&texts)?;
            for (outcome, (source, number, chunk)) in outcomes.into_iter().zip(bare) {
                match outcome {
                    Ok(vector) => {
                        let length = vector.len();
                        ensure!(
                            Some(length) == dimensions,
                            "the embedding model now gives vectors of another length, {length}"
                        );
                        chunk.vector = Some(vector);
                        self.embedded += 1;
                    }
                    Err(cause) => {
                        let cause = format!("its chunk {number} cannot be embedded: {cause:#}");
                        refused.entry(source.clone()).or_insert(cause);
                    }
                }
            }
        }
        documents.retain(|document| !refused.contains_key(&document.entry.source));
        self.store.make_way(self.collection, &documents)?;
        Ok((documents, refused))
    }
}
