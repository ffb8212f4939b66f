//! The letters of a page that a person cannot see. `pdf_oxide`'s spans join letters of different
//! colours and know no order of painting, so the page's operators are followed here.

mod letters;
mod painter;
mod paths;
mod resources;

use std::collections::HashSet;

use kurbo::{Point, Rect};
use pdf_oxide::PdfDocument;
use pdf_oxide::annotations::Annotation;
use pdf_oxide::layout::TextSpan;

use super::glyphs::BLOCK;
use crate::sight::{self, Paint, Shape};
use crate::{Losses, losses};
use letters::Letter;

/// If a page has text that cannot be seen, the rest of its text, in the order in which it is painted.
pub fn without(
    document: &PdfDocument,
    index: usize,
    annotations: &[Annotation],
    losses: &mut Losses,
) -> Option<Vec<TextSpan>> {
    if losses.includes_hidden() {
        return None;
    }
    let mut page = painter::paint(document, index);
    page.shapes.extend(annotations.iter().flat_map(covers));
    if page.is_cut_short || sight::is_too_crowded(page.letters.len(), &page.shapes) {
        losses.on_page(sight::UNCHECKED, index + 1);
        return None;
    }
    let verdicts: Vec<_> =
        page.letters.iter().map(|letter| hidden_as(letter, &page.shapes)).collect();
    // Some programs paint a text twice, first as a halo or under its cell's fill.
    let judged = || page.letters.iter().zip(&verdicts);
    let seen: HashSet<_> =
        judged().filter(|(_, kind)| kind.is_none()).map(|(letter, _)| letter.key()).collect();
    let is_secret = |letter: &Letter| {
        letter.text.contains(char::is_alphanumeric) && !seen.contains(&letter.key())
    };
    let kinds: HashSet<_> =
        judged().filter(|(letter, _)| is_secret(letter)).filter_map(|(_, kind)| *kind).collect();
    if !kinds.into_iter().fold(false, |_, kind| losses.hides(kind)) {
        return None;
    }

    let mut spans = Vec::new();
    let mut written = HashSet::new();
    for (letter, kind) in judged() {
        let is_black =
            || sight::backdrop(letter.core, Paint::WHITE, &page.shapes).vanishes_on(Paint::BLACK);
        if kind.is_none() && written.insert(letter.key()) {
            letter.write(&letter.text, &mut spans);
        } else if kind.is_some() && !seen.contains(&letter.key()) && is_black() {
            letter.write(BLOCK.encode_utf8(&mut [0; 4]), &mut spans);
        }
    }
    letters::turn_right_to_left(&mut spans);
    spans.extend(annotations.iter().filter_map(typed_text));
    Some(spans)
}

/// The kind of hidden content that a letter is, if any.
fn hidden_as(letter: &Letter, shapes: &[Shape]) -> Option<&'static str> {
    let (behind, in_front) = shapes.split_at(letter.depth);
    // Some scanners put the recognised text under the picture that shows it.
    let is_scan = |shape: &Shape| shape.paint == Paint::Unknown && shape.fills(letter.core);
    let scan = in_front.iter().rposition(is_scan);
    // A gradient may be painted as many thin strips.
    let is_covered = |step: u8| {
        let Rect { x0, y0, x1, y1 } = letter.core;
        let point = Point::new(x0, y0).lerp(Point::new(x1, y1), f64::from(step) / 4.0);
        sight::is_covered(Rect::from_points(point, point), &in_front[scan.unwrap_or(0)..])
    };
    if letter.text.trim().is_empty() {
        None
    } else if letter.is_switched_off {
        Some("text")
    } else if (0..=4).all(is_covered) {
        Some(losses::COVERED_TEXT)
    } else if scan.is_some() {
        None
    } else if letter.inks.iter().all(|ink| ink.is_clear()) {
        // The others give it no ink. It stands for what a picture or a drawing shows about there.
        let ground = sight::backdrop(letter.core, Paint::WHITE, shapes);
        let near =
            || sight::backdrop(letter.core.inflate(letter.size, letter.size), Paint::WHITE, shapes);
        let is_blank =
            matches!(ground, Paint::Plain(_)) && (ground != Paint::WHITE || near() == ground);
        is_blank.then_some(losses::UNSEEN_TEXT)
    } else {
        let ground = sight::backdrop(letter.core, Paint::WHITE, behind);
        letter.inks.iter().all(|ink| ink.vanishes_on(ground)).then_some(losses::UNSEEN_TEXT)
    }
}

/// The shapes that a viewer's tools for comments have drawn.
fn covers(annotation: &Annotation) -> Vec<Shape> {
    let paint = |colour: &Option<Vec<f64>>| {
        let parts: Vec<_> = colour.iter().flatten().map(|part| *part as f32).collect();
        if parts.is_empty() { Paint::CLEAR } else { resources::device_colour(&parts) }
    };
    let paint = match annotation.subtype.as_deref() {
        _ if annotation.flags.is_hidden() => return Vec::new(),
        Some("Square") => paint(&annotation.interior_color),
        // A highlight only darkens what is there.
        Some("Highlight") if paint(&annotation.color).vanishes_on(Paint::BLACK) => {
            paint(&annotation.color)
        }
        _ => return Vec::new(),
    };
    let paint = paint.with_opacity(annotation.opacity.unwrap_or(1.0) as f32);
    let shape = |places: &[f64]| {
        let bounds = paths::around(places.chunks_exact(2).map(|at| (at[0], at[1]).into()));
        Shape { paint, bounds, outline: sight::corners(bounds).to_vec() }
    };
    match &annotation.quad_points {
        Some(lines) => lines.iter().map(|line| shape(line)).collect(),
        None => annotation.rect.iter().map(|corners| shape(corners)).collect(),
    }
}

/// What was typed into a field or onto the page, and is not among the page's letters.
fn typed_text(annotation: &Annotation) -> Option<TextSpan> {
    use pdf_oxide::annotation_types::WidgetFieldType::{Choice, Text};
    let text = match (annotation.subtype.as_deref()?, &annotation.field_type) {
        _ if annotation.flags.is_hidden() => return None,
        ("FreeText", _) => annotation.contents.clone()?,
        ("Widget", Some(Text | Choice { .. })) => annotation.field_value.clone()?,
        _ => return None,
    };
    let [x0, y0, x1, y1] = annotation.rect?;
    let area = Rect::new(x0, y0, x1, y1).abs();
    let bbox =
        pdf_oxide::geometry::Rect::new(area.x0 as f32, area.y0 as f32, area.width() as f32, 0.0);
    Some(TextSpan { text, bbox, ..TextSpan::default() })
}
