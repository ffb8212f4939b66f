//! A page's characters in reading order, each with its place and with what it shows.

use compact_str::CompactString;
use pdf_oxide::geometry::Rect;
use pdf_oxide::layout::TextSpan;

use super::rules::{Rule, Rules};
use crate::Losses;
use crate::marks::{Line, Position};
use crate::symbols::{self, Font};

/// Stands for a word that is blacked out.
pub const BLOCK: char = '█';

pub struct Glyph {
    /// As it stands in the page's text. It is never a space.
    pub raw: char,
    /// If that is something else, such as a raised digit.
    pub shown: Option<CompactString>,
    pub is_struck: bool,
    pub starts_word: bool,
    /// Its middle, and its baseline.
    pub x: f32,
    pub y: f32,
    pub size: f32,
}

impl Glyph {
    pub fn lies_in(&self, area: &Rect) -> bool {
        (area.x..area.x + area.width).contains(&self.x)
            && (area.y..area.y + area.height).contains(&(self.y + self.size / 4.0))
    }

    pub fn is_on_line_of(&self, other: &Self) -> bool {
        (self.y - other.y).abs() < 0.6 * self.size.max(other.size)
    }

    pub fn write(&self, line: &mut Line) {
        match &self.shown {
            Some(shown) => line.push(shown, self.is_struck),
            None => line.push(self.raw.encode_utf8(&mut [0; 4]), self.is_struck),
        }
    }
}

pub fn of(spans: &[TextSpan], rules: &Rules, losses: &mut Losses) -> Vec<Glyph> {
    let mut glyphs = Vec::new();
    let mut before = None::<&TextSpan>;
    for span in spans {
        let y = span.bbox.y;
        let size = span.font_size;
        let count = span.text.chars().count();
        let has_offsets = span.char_x_offsets.len() == count;
        let left = |nth: usize| match span.char_x_offsets.get(nth).filter(|_| has_offsets) {
            Some(x) => *x,
            None => span.bbox.x + span.bbox.width * nth as f32 / count as f32,
        };
        let touches = |other: &&TextSpan| {
            (span.bbox.x - other.bbox.x - other.bbox.width).abs() < 0.15 * other.font_size
                && (y - other.bbox.y).abs() < 0.6 * other.font_size
        };
        let neighbour = before.filter(touches);
        let shift = neighbour
            .filter(|other| size < 0.85 * other.font_size)
            .map(|other| (y + span.text_rise - other.bbox.y) / other.font_size);
        let position = match shift {
            Some(shift) if shift < -0.05 => Position::Lowered,
            // `pdf_oxide` has put raised text onto the baseline.
            Some(_) if span.text.trim().len() <= 3 => Position::Raised,
            _ => Position::OnLine,
        };
        // A table's line is far longer than the text that it may touch.
        let first = rules.horizontal.partition_point(|rule| rule.place < y + 0.15 * size);
        let behind =
            rules.horizontal[first..].iter().take_while(|rule| rule.place < y + 0.5 * size);
        let is_free = |rule: &&Rule| !rules.vertical.iter().any(|other| other.crosses(rule));
        let strokes: Vec<_> =
            behind.filter(|_| span.rotation_degrees == 0.0).filter(is_free).collect();

        let mut starts_word =
            neighbour.is_none_or(|other| other.text.ends_with(char::is_whitespace));
        for (nth, raw) in span.text.chars().enumerate() {
            if raw.is_whitespace() {
                starts_word = true;
                continue;
            }
            let shown = if symbols::is_private(raw) {
                let font = Font::named(&span.font_name).unwrap_or(Font::Other);
                Some(symbols::read(raw.encode_utf8(&mut [0; 4]), Some(font), losses).into())
            } else if raw.is_ascii_digit() && position != Position::OnLine {
                Some(position.write(raw.encode_utf8(&mut [0; 4])).into())
            } else {
                None
            };
            // The next one may stand far away, in another cell.
            let x = left(nth) + (left(nth + 1) - left(nth)).min(size).max(0.0) / 2.0;
            let is_struck = strokes.iter().any(|rule| (rule.start..rule.end).contains(&x));
            glyphs.push(Glyph {
                raw,
                shown,
                is_struck,
                starts_word: std::mem::take(&mut starts_word),
                x,
                y,
                size,
            });
        }
        before = Some(span);
    }
    glyphs
}

/// Puts a link's target after the last glyph in its area, unless the glyphs spell it or are blacked out.
pub fn link(glyphs: &mut [Glyph], [x0, y0, x1, y1]: [f32; 4], target: &str) {
    let area = Rect::new(x0.min(x1), y0.min(y1), (x1 - x0).abs(), (y1 - y0).abs());
    let text: String =
        glyphs.iter().filter(|glyph| glyph.lies_in(&area)).map(|glyph| glyph.raw).collect();
    let is_spelt = text.contains(['.', '/']) && target.contains(text.trim_end_matches(['.', ',']));
    let last = glyphs.iter_mut().rfind(|glyph| glyph.lies_in(&area));
    if let Some(last) = last.filter(|_| !is_spelt && !text.contains(BLOCK)) {
        let own = last.shown.take().unwrap_or_else(|| last.raw.to_string().into());
        last.shown = Some(format!("{own} <{target}>").into());
    }
}

/// What stands for a hyphen at the end of a line: nothing if it only divides a word.
pub fn hyphen(before: &str, after: &str) -> &'static str {
    const CONJUNCTIONS: [&str; 10] =
        ["und", "oder", "bzw", "sowie", "bis", "u", "als", "and", "or", "to"];
    let is_address = |word: &str| {
        word.contains(['@', '/']) || word.trim_matches(|c: char| !c.is_alphanumeric()).contains('.')
    };
    let is_one_word = before.ends_with(char::is_lowercase) && after.starts_with(char::is_lowercase);
    if CONJUNCTIONS.contains(&after.trim_end_matches('.')) {
        "- "
    } else if is_address(before) || is_address(after) || !is_one_word {
        "-"
    } else {
        ""
    }
}

/// Whether a word ends its line with a hyphen.
pub fn is_divided(word: &[&Glyph], next: &[&Glyph]) -> bool {
    matches!((word, next), ([.., _, last], [first, ..]) if last.raw == '-' && !last.is_on_line_of(first))
}

pub fn words<'a>(glyphs: &'a [&'a Glyph]) -> Vec<&'a [&'a Glyph]> {
    glyphs.chunk_by(|_, next| !next.starts_word).collect()
}

pub fn raw(glyphs: &[&Glyph]) -> String {
    glyphs.iter().map(|glyph| glyph.raw).collect()
}

/// Line by line, but without the hyphens between two lines, as `pdf_oxide` gives a text.
pub fn lines(glyphs: &[&Glyph]) -> String {
    let words = words(glyphs);
    let mut text = String::new();
    for (nth, word) in words.iter().enumerate() {
        let next = words.get(nth + 1).copied().unwrap_or_default();
        text += &raw(word);
        if is_divided(word, next) {
            text.pop();
        } else if let Some((last, first)) = word.last().zip(next.first()) {
            text.push(if last.is_on_line_of(first) { ' ' } else { '\n' });
        }
    }
    text
}

/// As one line of text.
pub fn text(glyphs: &[&Glyph]) -> String {
    let words = words(glyphs);
    let mut line = Line::default();
    for (nth, word) in words.iter().enumerate() {
        let next = words.get(nth + 1).copied().unwrap_or_default();
        let (word, after) = if is_divided(word, next) {
            (&word[..word.len() - 1], hyphen(&raw(&word[..word.len() - 1]), &raw(next)))
        } else {
            (*word, " ")
        };
        word.iter().for_each(|glyph| glyph.write(&mut line));
        let are_struck = word.last().into_iter().chain(next.first()).all(|glyph| glyph.is_struck);
        line.push(after, are_struck && !next.is_empty());
    }
    line.finish()
}
