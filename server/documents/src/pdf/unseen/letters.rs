//! Sets a page's letters one by one, and joins them into spans again.

use std::sync::Arc;

use compact_str::CompactString;
use kurbo::{Affine, Point, Rect, Vec2};
use pdf_oxide::content::Operator;
use pdf_oxide::fonts::FontInfo;
use pdf_oxide::layout::TextSpan;
use unicode_normalization::UnicodeNormalization;

use crate::sight::Paint;

/// Text that is turned is read along its own lines, so far from the page's tables.
const ASIDE: f64 = 50_000.0;

pub struct Letter {
    pub text: CompactString,
    font: Arc<FontInfo>,
    /// From the font's square, whose corner is on the baseline, to the page.
    matrix: Affine,
    /// In that square.
    width: f64,
    pub size: f64,
    /// A stroke through its middle. It cannot be read where that is hidden.
    pub core: Rect,
    /// Of its inside and its outline.
    pub inks: [Paint; 2],
    /// How many shapes were painted before it.
    pub depth: usize,
    pub is_switched_off: bool,
}

/// How text is set. It is saved and restored with the rest of the graphics state.
#[derive(Clone)]
pub struct Typeface {
    pub font: Option<Arc<FontInfo>>,
    pub size: f64,
    pub mode: u8,
    letter_spacing: f64,
    word_spacing: f64,
    stretch: f64,
    leading: f64,
    rise: f64,
    line: Affine,
    cursor: Affine,
}

impl Typeface {
    pub fn new() -> Self {
        Self {
            font: None,
            size: 0.0,
            mode: 0,
            letter_spacing: 0.0,
            word_spacing: 0.0,
            stretch: 1.0,
            leading: 0.0,
            rise: 0.0,
            line: Affine::IDENTITY,
            cursor: Affine::IDENTITY,
        }
    }

    /// Does what an operator does before it shows any text.
    pub fn follow(&mut self, operator: &Operator) {
        use Operator::*;
        match *operator {
            BeginText => self.start_line(Affine::IDENTITY),
            Tm { a, b, c, d, e, f } => {
                self.start_line(Affine::new([a, b, c, d, e, f].map(f64::from)))
            }
            Td { tx, ty } => self.next_line(tx.into(), ty.into()),
            TD { tx, ty } => {
                self.leading = f64::from(-ty);
                self.next_line(tx.into(), ty.into());
            }
            TStar | Quote { .. } => self.next_line(0.0, -self.leading),
            DoubleQuote { word_space, char_space, .. } => {
                self.word_spacing = word_space.into();
                self.letter_spacing = char_space.into();
                self.next_line(0.0, -self.leading);
            }
            Tc { char_space } => self.letter_spacing = char_space.into(),
            Tw { word_space } => self.word_spacing = word_space.into(),
            Tz { scale } => self.stretch = f64::from(scale) / 100.0,
            TL { leading } => self.leading = leading.into(),
            Ts { rise } => self.rise = rise.into(),
            Tr { render } => self.mode = render,
            _ => {}
        }
    }

    fn start_line(&mut self, line: Affine) {
        self.line = line;
        self.cursor = line;
    }

    fn next_line(&mut self, across: f64, up: f64) {
        self.start_line(self.line.pre_translate(Vec2::new(across, up)));
    }

    /// By a share of the font's size.
    pub fn advance(&mut self, share: f64) {
        let step = share * self.size;
        let is_vertical = self.font.as_ref().is_some_and(|font| font.wmode == 1);
        let step =
            if is_vertical { Vec2::new(0.0, -step) } else { Vec2::new(step * self.stretch, 0.0) };
        self.cursor = self.cursor.pre_translate(step);
    }

    /// The letters of a string, without ink. `outer` leads to the page.
    pub fn set(&mut self, codes: &[u8], outer: Affine) -> Vec<Letter> {
        let Some(font) = self.font.clone().filter(|_| self.size != 0.0) else { return Vec::new() };
        let mut letters = Vec::new();
        for bytes in codes.chunks(if font.subtype == "Type0" { 2 } else { 1 }) {
            let code = bytes.iter().fold(0, |code, byte| code << 8 | u16::from(*byte));
            let width = f64::from(font.get_glyph_width(code) * font.font_matrix_a);
            let square =
                Affine::new([self.size * self.stretch, 0.0, 0.0, self.size, 0.0, self.rise]);
            let matrix = outer * self.cursor * square;
            let spacing = self.letter_spacing + if bytes == b" " { self.word_spacing } else { 0.0 };
            let step = if font.wmode == 1 { 1.0 } else { width } + spacing / self.size;
            self.advance(step);
            let text = font.char_to_unicode(code.into()).unwrap_or_default();
            let is_ligature = text.contains(|c| ('ﬀ'..='ﬆ').contains(&c));
            let text = if is_ligature { text.nfkc().collect() } else { text };
            letters.push(Letter {
                text: text.chars().filter(|c| !c.is_control()).collect(),
                font: font.clone(),
                matrix,
                // Wide spacing is a way to set the gap between two words or cells.
                width: step.min(width + 0.3),
                size: (matrix * Point::new(0.0, 1.0)).distance(matrix * Point::ZERO),
                core: matrix.transform_rect_bbox(Rect::new(width / 2.0, 0.1, width / 2.0, 0.55)),
                inks: [Paint::CLEAR; 2],
                depth: 0,
                is_switched_off: false,
            });
        }
        letters
    }
}

impl Letter {
    /// The same for a letter that is painted again in its place.
    pub fn key(&self) -> (&str, [i64; 2]) {
        let Point { x, y } = self.core.center();
        (&self.text, [x, y].map(|place| (20.0 * place / self.size).round() as i64))
    }

    pub fn bounds(&self) -> Rect {
        self.matrix.transform_rect_bbox(Rect::new(0.0, -0.2, self.width, 0.9))
    }

    /// Adds a text in this letter's place to the last span, or starts a new one.
    pub fn write(&self, text: &str, spans: &mut Vec<TextSpan>) {
        let start = self.matrix * Point::ZERO;
        let along = self.matrix * Point::new(1.0, 0.0) - start;
        let angle = along.angle() - if self.font.wmode == 1 { 90_f64.to_radians() } else { 0.0 };
        let start = if angle.abs() < 0.1 {
            start
        } else {
            Affine::rotate(-angle) * start + Vec2::new(ASIDE, 0.0)
        };
        let x = start.x as f32;
        let y = start.y as f32;
        let size = self.size as f32;
        let width = (self.width * along.length()) as f32;
        let goes_on = |last: &TextSpan| {
            last.font_name == self.font.base_font
                && (last.font_size - size).abs() + (last.bbox.y - y).abs() < 0.1
                && (x - last.bbox.right()).abs() < 0.15 * size
                && (text == " " || runs_leftwards(&last.text) == runs_leftwards(text))
        };
        if !spans.last().is_some_and(goes_on) {
            let bbox = pdf_oxide::geometry::Rect::new(x, y, 0.0, size);
            let font_name = self.font.base_font.clone();
            spans.push(TextSpan { bbox, font_name, font_size: size, ..TextSpan::default() });
        }
        if let Some(span) = spans.last_mut() {
            span.text += text;
            span.char_x_offsets.extend(text.chars().map(|_| x));
            span.bbox.width = x + width - span.bbox.x;
        }
    }
}

/// Hebrew and Arabic.
fn runs_leftwards(text: &str) -> bool {
    text.starts_with(|c: char| {
        c.is_alphabetic() && matches!(c, '\u{590}'..='\u{8ff}' | '\u{fb1d}'..='\u{fefc}')
    })
}

/// Their letters are painted from the left all the same.
pub fn turn_right_to_left(spans: &mut [TextSpan]) {
    for span in spans.iter_mut().filter(|span| runs_leftwards(&span.text)) {
        span.text = span.text.chars().rev().chain([' ']).collect();
    }
}
