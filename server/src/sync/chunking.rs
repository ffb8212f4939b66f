//! Splits text at its strongest boundaries (headings, paragraphs, sentences) into chunks that the
//! model reads whole, and that can be understood alone.

use std::collections::HashMap;
use std::ops::Range;

use filterc_encoder::Encoder;
use text_splitter::{ChunkConfig, ChunkSizer, MarkdownSplitter, TextSplitter};
use unicode_normalization::UnicodeNormalization;

use crate::embedding::Embedder;

/// A few paragraphs: enough to answer from, and still about one thing.
const MAX_TOKENS: usize = 384;

/// Tokens as the model counts them; without a model at hand, four characters each.
#[derive(Clone, Copy)]
struct Tokens<'a>(Option<&'a Encoder>);

impl Tokens<'_> {
    fn count(self, text: &str) -> usize {
        match self.0 {
            // A longer text is too long whatever its tokens, and counting them would take a while.
            Some(encoder) if text.len() < 16 * MAX_TOKENS => encoder.count_tokens(text),
            _ => text.chars().count().div_ceil(4),
        }
    }
}

/// Measures a chunk with the footnotes that it will get.
struct Sizer<'a> {
    tokens: Tokens<'a>,
    /// Their lines, by their marks.
    footnotes: HashMap<&'a str, &'a str>,
}

impl Sizer<'_> {
    fn with_footnotes(&self, chunk: &str) -> String {
        let mut lines: Vec<&str> = Vec::new();
        for line in marks(chunk).filter_map(|mark| self.footnotes.get(mark)) {
            lines.extend((!lines.contains(line)).then_some(line));
        }
        if lines.is_empty() { chunk.to_owned() } else { format!("{chunk}\n\n{}", lines.join("\n")) }
    }
}

impl ChunkSizer for &Sizer<'_> {
    fn size(&self, chunk: &str) -> usize {
        if self.footnotes.is_empty() {
            self.tokens.count(chunk)
        } else {
            self.tokens.count(&self.with_footnotes(chunk))
        }
    }
}

pub fn split(text: &str, is_markdown: bool, embedder: Option<&Embedder>) -> Vec<String> {
    let encoder = embedder.and_then(Embedder::encoder);
    let tokens = Tokens(encoder);
    let added = 2 + embedder.map_or(0, |embedder| tokens.count(&embedder.prefixes.passage_prefix));
    let most = encoder.map_or(MAX_TOKENS, |encoder| {
        encoder.max_tokens().saturating_sub(added).clamp(8, MAX_TOKENS)
    });
    let text: String = text.nfc().filter(|c| *c != '\0').collect();
    let (text, footnotes) =
        lift_footnotes(&text, |line| is_markdown && tokens.count(line) < most / 2);
    let tables = tables(&text);
    let headers = tables.iter().map(|(header, _)| tokens.count(&text[header.clone()]));
    let most = most - headers.max().unwrap_or(0).min(most / 2);

    let sizer = Sizer { tokens, footnotes };
    let config = ChunkConfig::new(most / 2..=most).with_sizer(&sizer);
    let chunks: Vec<_> = if is_markdown {
        MarkdownSplitter::new(config).chunk_indices(&text).collect()
    } else {
        TextSplitter::new(config).chunk_indices(&text).collect()
    };
    let whole = |(start, chunk): (usize, &str)| {
        let mut head = String::new();
        if let Some((header, _)) = tables.iter().find(|(_, rows)| rows.contains(&start)) {
            // A long row is split too. Its rest keeps its place under the header.
            let skipped = text[..start].rsplit('\n').next().unwrap_or_default().replace("\\|", "");
            head =
                format!("{}{}", &text[header.clone()], "| ".repeat(skipped.matches('|').count()));
        }
        sizer.with_footnotes(&(head + chunk))
    };
    chunks.into_iter().filter(|(_, chunk)| !chunk.trim().is_empty()).map(whole).collect()
}

/// Each `[^label]`.
fn marks(text: &str) -> impl Iterator<Item = &str> {
    let mark = |(at, _)| {
        let (length, _) = text[at..].char_indices().take(40).find(|(_, c)| *c == ']')?;
        Some(&text[at..=at + length])
    };
    text.match_indices("[^").filter_map(mark)
}

/// Takes out the footnotes of one line that are referred to, and that `fit` beside their mark.
fn lift_footnotes(text: &str, fit: impl Fn(&str) -> bool) -> (String, HashMap<&str, &str>) {
    fn defined(line: &str) -> Option<&str> {
        let mark = marks(line).next()?;
        line.strip_prefix(mark)?.starts_with(':').then_some(mark)
    }
    let lines: Vec<_> = text.split_inclusive('\n').collect();
    let prose = lines.iter().filter(|line| defined(line).is_none());
    let used: std::collections::HashSet<_> = prose.flat_map(|line| marks(line)).collect();
    let mut rest = String::new();
    let mut footnotes = HashMap::new();
    for (at, line) in lines.iter().enumerate() {
        let is_whole =
            lines.get(at + 1).is_none_or(|next| next.trim().is_empty() || defined(next).is_some());
        let mark =
            defined(line).filter(|mark| used.contains(mark) && !footnotes.contains_key(mark));
        match mark.filter(|_| is_whole && fit(line)) {
            Some(mark) => {
                footnotes.insert(mark, line.trim_end());
            }
            None => rest += line,
        }
    }
    (rest, footnotes)
}

/// Where the Markdown tables have their two lines of header, and their rows.
fn tables(text: &str) -> Vec<(Range<usize>, Range<usize>)> {
    let is_divider = |line: &str| line.contains('-') && line.chars().all(|c| "|-: \n".contains(c));
    let lines = text.split_inclusive('\n').collect::<Vec<_>>();
    let mut tables = Vec::new();
    let mut at = 0;
    for block in lines.chunk_by(|a, b| a.contains('|') && b.contains('|')) {
        let end = |lines: usize| at + block[..lines].iter().map(|line| line.len()).sum::<usize>();
        if let Some(divider @ 1..) = block.iter().position(|line| is_divider(line)) {
            tables.push((end(divider - 1)..end(divider + 1), end(divider + 1)..end(block.len())));
        }
        at = end(block.len());
    }
    tables
}
