//! Splits text at its strongest boundaries (headings, paragraphs, sentences) into chunks that the
//! model reads whole.

use filterc_encoder::Encoder;
use text_splitter::{ChunkConfig, ChunkSizer, MarkdownSplitter, TextSplitter};
use unicode_normalization::UnicodeNormalization;

use crate::embedding::Embedder;

/// A few paragraphs: enough to answer from, and still about one thing.
const MAX_TOKENS: usize = 384;

/// Tokens as the model counts them; without a model at hand, four characters each.
struct Tokens<'a>(Option<&'a Encoder>);

impl ChunkSizer for Tokens<'_> {
    fn size(&self, chunk: &str) -> usize {
        let estimate = || chunk.chars().count().div_ceil(4);
        // A text this long is too long whatever its tokens, and counting them would take a while.
        self.0
            .filter(|_| chunk.len() < 16 * MAX_TOKENS)
            .map_or_else(estimate, |encoder| encoder.count_tokens(chunk))
    }
}

pub fn split(text: &str, is_markdown: bool, embedder: Option<&Embedder>) -> Vec<String> {
    let encoder = match embedder {
        Some(Embedder::Local(encoder)) => Some(&**encoder),
        _ => None,
    };
    let most = encoder.map_or(MAX_TOKENS, |encoder| MAX_TOKENS.min(encoder.max_tokens() - 2));
    let config = ChunkConfig::new(most / 2..=most).with_sizer(Tokens(encoder));
    let text: String = text.nfc().filter(|c| *c != '\0').collect();
    let owned = |chunks: &mut dyn Iterator<Item = &str>| {
        chunks.filter(|chunk| !chunk.trim().is_empty()).map(str::to_owned).collect()
    };
    if is_markdown {
        owned(&mut MarkdownSplitter::new(config).chunks(&text))
    } else {
        owned(&mut TextSplitter::new(config).chunks(&text))
    }
}
