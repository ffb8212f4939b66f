//! Sentence embeddings on the CPU, from a BERT or XLM-RoBERTa model in the folder layout of
//! sentence-transformers. This crate serves `filterc-server` and promises no stable API.

mod codes;
mod description;
mod dot;
mod transformer;
mod weights;

use std::path::Path;

use anyhow::{Context, Result, anyhow, bail, ensure};
use rayon::prelude::*;
use tokenizers::Tokenizer;

pub use codes::{Probe, Scale, code_bytes};
pub use description::Description;
pub use dot::dot;
use transformer::{Config, Transformer};

/// A model, ready to embed.
pub struct Encoder {
    tokenizer: Tokenizer,
    transformer: Transformer,
    max_tokens: usize,
    description: Description,
}

impl Encoder {
    /// Loads the model in `folder`. `weights` is the content of its `model.safetensors`.
    pub fn load(folder: &Path, weights: &[u8]) -> Result<Self> {
        let config: Config =
            serde_json::from_value(description::read_json(&folder.join("config.json"))?)
                .context("config.json is missing or incomplete")?;
        let mut description = Description::read(folder)?;
        let mut tokenizer = Tokenizer::from_file(folder.join("tokenizer.json"))
            .map_err(|error| anyhow!("tokenizer.json: {error}"))?;
        tokenizer
            .with_padding(None)
            .with_truncation(None)
            .map_err(|error| anyhow!("tokenizer.json: {error}"))?;
        let transformer = Transformer::load(config, weights).context("model.safetensors")?;
        let max_tokens = description.max_tokens.unwrap_or(usize::MAX).min(transformer.max_tokens());
        ensure!(max_tokens >= 16, "the model takes only {max_tokens} tokens");
        let ids =
            |text| tokenizer.encode_fast(text, false).ok().map(|tokens| tokens.get_ids().to_vec());
        description.lacking.extend(
            (description.wants_lower_case && ids("A") != ids("a")).then(|| "do_lower_case".into()),
        );
        Ok(Self { tokenizer, transformer, max_tokens, description })
    }

    /// What its folder says about it.
    pub fn description(&self) -> &Description {
        &self.description
    }

    /// The length of a vector.
    pub fn dimensions(&self) -> usize {
        self.transformer.width()
    }

    /// How many tokens of a text count, the two that mark its ends included.
    pub fn max_tokens(&self) -> usize {
        self.max_tokens
    }

    /// The tokens in a text, without those two.
    pub fn count_tokens(&self, text: &str) -> usize {
        self.tokenizer.encode_fast(text, false).map_or(text.len(), |encoding| encoding.len())
    }

    /// One unit vector per text, computed on all cores.
    pub fn embed(&self, texts: &[&str]) -> Result<Vec<Vec<f32>>> {
        texts.par_iter().map(|text| self.embed_one(text)).collect()
    }

    fn embed_one(&self, text: &str) -> Result<Vec<f32>> {
        // Trimmed, because a trailing space is a token. Cut, because no token has 64 bytes.
        let text = text.trim();
        let text = &text[..text.floor_char_boundary(64 * self.max_tokens)];
        let mut tokens = self
            .tokenizer
            .encode_fast(text, true)
            .map_err(|error| anyhow!("{error}"))?
            .get_ids()
            .to_vec();
        if tokens.len() > self.max_tokens {
            tokens.drain(self.max_tokens - 1..tokens.len() - 1);
        }

        let mut states = self.transformer.run(&tokens, self.description.pools_by_mean)?;
        let rest = states.split_off(self.dimensions());
        for token in rest.chunks_exact(self.dimensions()) {
            states.iter_mut().zip(token).for_each(|(sum, value)| *sum += value);
        }
        unit(states)
    }
}

/// The vector scaled to length 1.
pub fn unit(mut vector: Vec<f32>) -> Result<Vec<f32>> {
    let length = dot(&vector, &vector).sqrt();
    if !length.is_normal() {
        bail!("a vector must have finite numbers, not all of them zero");
    }
    vector.iter_mut().for_each(|value| *value /= length);
    vector.shrink_to_fit();
    Ok(vector)
}
