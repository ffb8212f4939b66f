//! Documents that wait to be embedded and committed together.

use std::collections::HashMap;

use anyhow::{Result, ensure};

use crate::embedding::{Embedder, Model};
use crate::model::{Content, Document, Entry};
use crate::store::Store;

/// A batch ends at the first of these. Each is some seconds of work, which is all a crash loses.
const MAX_TO_EMBED: usize = 256;
const MAX_CHUNKS: usize = 10_000;
const MAX_BYTES: usize = 64 << 20;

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
        Self {
            store,
            collection,
            embedding,
            waiting: Vec::new(),
            load: Load::default(),
            embedded: 0,
        }
    }

    pub fn is_empty(&self) -> bool {
        self.waiting.is_empty()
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

    /// Chunks whose text the document had before keep their vectors.
    pub fn add(&mut self, mut document: Document) -> Result<()> {
        let chunks = &mut document.content.chunks;
        if self.embedding.model.is_some() && chunks.iter().any(|chunk| chunk.vector.is_none()) {
            let before = self.stored(&document.entry.source)?.unwrap_or_default().chunks;
            let vectors: HashMap<_, _> =
                before.into_iter().filter_map(|chunk| Some((chunk.text, chunk.vector?))).collect();
            for chunk in chunks.iter_mut().filter(|chunk| chunk.vector.is_none()) {
                chunk.vector = vectors.get(&chunk.text).cloned();
                self.load.to_embed += usize::from(chunk.vector.is_none());
            }
        }
        self.load.chunks += chunks.len();
        self.load.bytes += chunks.iter().map(|chunk| chunk.text.len()).sum::<usize>()
            + document.content.tables.iter().map(|table| table.image.len()).sum::<usize>()
            + document.content.original.as_ref().map_or(0, Vec::len);
        self.waiting.push(document);
        Ok(())
    }

    /// Gives a stored document a new entry. Says whether it is still there.
    pub fn keep_content(&mut self, entry: Entry) -> Result<bool> {
        match self.stored(&entry.source)? {
            Some(content) => self.add(Document { entry, content }).map(|()| true),
            None => Ok(false),
        }
    }

    fn stored(&self, source: &str) -> Result<Option<Content>> {
        Ok(self.store.document(self.collection, source)?.map(|document| document.content))
    }

    /// The waiting documents in their order, embedded.
    pub fn take(&mut self) -> Result<Vec<Document>> {
        let mut documents = std::mem::take(&mut self.waiting);
        let Load { to_embed, .. } = std::mem::take(&mut self.load);
        let dimensions = self.dimensions();
        if to_embed > 0
            && let Some(embedder) = self.embedder()?
        {
            let bare: Vec<_> = documents
                .iter_mut()
                .flat_map(|document| &mut document.content.chunks)
                .filter(|chunk| chunk.vector.is_none())
                .collect();
            let vectors = embedder
                .embed(&bare.iter().map(|chunk| chunk.text.as_str()).collect::<Vec<_>>())?;
            for (chunk, vector) in bare.into_iter().zip(vectors) {
                ensure!(
                    Some(vector.len()) == dimensions,
                    "the embedding model now gives vectors of another length, {}",
                    vector.len()
                );
                chunk.vector = Some(vector);
            }
        }
        self.embedded += to_embed;
        Ok(documents)
    }
}
