//! Works what the glyphs show into a page's text. A place is found by the characters around it,
//! without spaces and hyphens, which the text and the glyphs do not have alike.

use std::ops::Range;

use super::glyphs::{self, Glyph};
use super::tables::Table;
use crate::tables::grid;

/// How many characters beside a place tell it from others, the surest first.
const CONTEXTS: [(usize, usize); 3] = [(12, 12), (12, 0), (0, 12)];

fn counts(c: char) -> bool {
    !c.is_whitespace() && !matches!(c, '-' | '\u{ad}')
}

struct Finder<'a> {
    /// The characters that count, and where each lies in the text.
    bare: Vec<char>,
    places: Vec<Range<usize>>,
    glyphs: &'a [&'a Glyph],
}

impl Finder<'_> {
    /// The text of some glyphs. Of several like places, it takes the one of the same rank.
    fn find(&self, wanted: Range<usize>) -> Option<Range<usize>> {
        let bare = |glyphs: &[&Glyph]| -> Vec<char> {
            glyphs.iter().map(|glyph| glyph.raw).filter(|c| counts(*c)).collect()
        };
        let all = bare(self.glyphs);
        let start = bare(&self.glyphs[..wanted.start]).len();
        let length = bare(&self.glyphs[wanted]).len();
        CONTEXTS.into_iter().filter(|_| length > 0).find_map(|(before, after)| {
            let first = start.saturating_sub(before);
            let pattern = &all[first..all.len().min(start + length + after)];
            let matches = |text: &[char]| -> Vec<usize> {
                let windows = text.windows(pattern.len()).enumerate();
                windows.filter(|(_, own)| *own == pattern).map(|(at, _)| at).collect()
            };
            let in_glyphs = matches(&all);
            let in_text = matches(&self.bare);
            let rank = in_glyphs.iter().position(|at| *at == first);
            let rank = rank.filter(|_| in_glyphs.len() == in_text.len())?;
            let at = in_text[rank] + start - first;
            Some(self.places[at].start..self.places[at + length - 1].end)
        })
    }
}

/// Also says whether every place was found.
pub fn apply(text: &str, glyphs: &[&Glyph], tables: Vec<Table>) -> (String, bool) {
    let counting = text.char_indices().filter(|(_, c)| counts(*c));
    let (bare, places) = counting.map(|(at, c)| (c, at..at + c.len_utf8())).unzip();
    let finder = Finder { bare, places, glyphs };
    let mut edits = Vec::new();
    let mut is_whole = true;

    let mut start = 0;
    let look = |glyph: &Glyph| (glyph.is_struck, glyph.shown.is_some());
    for run in glyphs.chunk_by(|a, b| look(a) == look(b)) {
        let is_marked = run[0].is_struck || run[0].shown.is_some();
        if is_marked && run.iter().any(|glyph| counts(glyph.raw)) {
            if let Some(place) = finder.find(start..start + run.len()) {
                let runs_on = text[place.end..].starts_with(char::is_alphanumeric);
                let gap = if run[0].is_struck && runs_on { " " } else { "" };
                edits.push((place, glyphs::text(run) + gap));
            } else {
                is_whole = false;
            }
        }
        start += run.len();
    }

    // `pdf_oxide` drops every hyphen between two lines.
    let words = glyphs::words(glyphs);
    let mut end = 0;
    for pair in words.windows(2) {
        end += pair[0].len();
        if glyphs::is_divided(pair[0], pair[1]) {
            let hyphen =
                glyphs::hyphen(&glyphs::raw(&pair[0][..pair[0].len() - 1]), &glyphs::raw(pair[1]));
            if !hyphen.is_empty()
                && let Some(seam) = finder.find(end - 2..end + 1)
            {
                edits.push((seam, format!("{}{hyphen}{}", glyphs[end - 2].raw, glyphs[end].raw)));
            }
        }
    }

    for Table { area, rows, .. } in tables {
        let is_above = |glyph: &&Glyph| {
            glyph.y > area.y + area.height && glyph.x < area.x + area.width && counts(glyph.raw)
        };
        let at = glyphs.iter().rposition(is_above).map_or(0, |last| {
            let end = finder.find(last..last + 1).map_or(text.len(), |place| place.end);
            text[end..].find('\n').map_or(text.len(), |rest| end + rest)
        });
        edits.push((at..at, format!("\n\n{}", grid::markdown(rows, 0))));
    }

    edits.sort_by_key(|(place, _)| (place.start, place.end));
    let mut mended = String::new();
    let mut done = 0;
    for (place, new) in edits {
        if place.start >= done || place.is_empty() {
            mended.extend([&text[done..place.start.max(done)], &new]);
            done = done.max(place.end);
        }
    }
    (mended + &text[done..], is_whole)
}
