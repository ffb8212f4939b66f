//! Gives chunks their vectors: stored ones where the text is the same, and else the model's.

use std::collections::HashMap;

use anyhow::{Result, ensure};

use crate::embedding::{Embedder, Model};
use crate::model::{Chunk, Document};

/// The collection's model, loaded only if something is left to do for it.
#[derive(Default)]
pub struct Embedding {
    pub model: Option<Model>,
    pub loaded: Option<Embedder>,
}

impl Embedding {
    pub(super) fn dimensions(&self) -> Option<usize> {
        self.model.as_ref().map(Model::dimensions)
    }

    pub(super) fn embedder(&mut self) -> Result<Option<&Embedder>> {
        if let Self { model: Some(model), loaded: None } = &self {
            self.loaded = Some(Embedder::open(model, None)?);
        }
        Ok(self.loaded.as_ref())
    }

    /// Counts the chunks in `embedded`. Gives the sources that the model refused, with the cause.
    pub(super) fn embed(
        &mut self,
        documents: &mut [Document],
        embedded: &mut usize,
    ) -> Result<HashMap<String, String>> {
        let dimensions = self.dimensions();
        let mut refused = HashMap::new();
        let mut bare = Vec::new();
        for Document { entry, content } in documents {
            let numbered = (1..).zip(&mut content.chunks).filter(|(_, own)| own.vector.is_none());
            bare.extend(numbered.map(|(number, chunk)| (&entry.source, number, chunk)));
        }
        if bare.is_empty() {
            return Ok(refused);
        }
        let Some(embedder) = self.embedder()? else { return Ok(refused) };
        let texts: Vec<_> = bare.iter().map(|(.., chunk)| chunk.text.as_str()).collect();
        for (outcome, (source, number, chunk)) in embedder.passages(&texts)?.into_iter().zip(bare) {
            match outcome {
                Ok(vector) => {
                    let length = vector.len();
                    ensure!(
                        Some(length) == dimensions,
                        "the embedding model now gives vectors of another length, {length}"
                    );
                    chunk.vector = Some(vector);
                    *embedded += 1;
                }
                Err(cause) => {
                    let cause = format!("its chunk {number} cannot be embedded: {cause:#}");
                    refused.entry(source.clone()).or_insert(cause);
                }
            }
        }
        Ok(refused)
    }
}

/// Says how many chunks are left without a vector.
pub fn reuse(stored: Option<Document>, chunks: &mut [Chunk]) -> usize {
    let before = stored.into_iter().flat_map(|stored| stored.content.chunks);
    let vectors: HashMap<_, _> = before.filter_map(|own| Some((own.text, own.vector?))).collect();
    for chunk in chunks.iter_mut().filter(|chunk| chunk.vector.is_none()) {
        chunk.vector = vectors.get(&chunk.text).cloned();
    }
    chunks.iter().filter(|chunk| chunk.vector.is_none()).count()
}
