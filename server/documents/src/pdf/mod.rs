//! PDF. `pdf_oxide` gives a page's text in reading order; what the page's lines and the places of
//! its glyphs say beyond that is worked in here.

mod glyphs;
mod mends;
mod rules;
mod tables;
mod unseen;

use anyhow::{Context, Result, ensure};
use pdf_oxide::PdfDocument;
use pdf_oxide::annotations::LinkAction;
use pdf_oxide::converters::ConversionOptions;
use pdf_oxide::layout::RectFilterMode;

use super::{Extracted, Losses, Page, losses};
use glyphs::{BLOCK, Glyph};
use rules::Rules;
use tables::Head;

/// A picture that covers so much of a page is a scan or a background.
const WHOLE_PAGE: f32 = 0.7;
/// Smaller ones are logos.
const LARGE_PICTURE: f32 = 0.1;
/// Page numbers, running heads and a scanner's stamp lie within this share of the page's edge.
const MARGIN: f32 = 0.12;
const FEW_LETTERS: usize = 200;

pub fn read(bytes: Vec<u8>, losses: &mut Losses) -> Result<Extracted> {
    // The reader would make do with what is there, and the rest would go missing unnoticed.
    let tail = &bytes[bytes.len().saturating_sub(64 * 1024)..];
    let has_end = tail.windows(5).any(|window| window == b"%%EOF");
    ensure!(has_end, "it is no PDF file, or a broken one that was cut short");
    if bytes.windows(14).any(|window| window == b"/EmbeddedFiles") {
        losses.unread("attachments");
    }
    let document =
        PdfDocument::from_bytes(bytes).context("it is a broken or encrypted PDF file")?;
    let is_locked = document.is_encrypted() && !document.is_authenticated();
    ensure!(!is_locked, "it is encrypted with a password");

    let mut texts = Vec::new();
    let mut are_scans = true;
    let mut open_table = None;
    for index in 0..document.page_count().context("it is a broken PDF file")? {
        let (text, is_scan) = page(&document, index, &mut open_table, losses)
            .with_context(|| format!("page {} is broken", index + 1))?;
        are_scans &= is_scan || text.trim().is_empty();
        texts.push((index + 1, text));
    }
    let extracted = Extracted::of_pages(texts, losses);
    ensure!(
        extracted.pages.iter().any(Page::has_text) && !are_scans,
        "it has no text, and is probably scanned; run OCR on it first, or name a --converter"
    );
    Ok(extracted)
}

/// Its text, and whether it is a scan with no more than a stamp.
fn page(
    document: &PdfDocument,
    index: usize,
    open_table: &mut Option<Head>,
    losses: &mut Losses,
) -> Result<(String, bool)> {
    let number = index + 1;
    let paths = document.extract_paths(index).unwrap_or_default();
    let rules = Rules::of(&paths);
    let annotations = document.get_annotations(index).unwrap_or_default();
    let seen = unseen::without(document, index, &annotations, losses);
    let is_redacted = seen.is_some();
    let spans = seen.map_or_else(|| document.extract_spans(index), Ok)?;
    let mut glyphs = glyphs::of(&spans, &rules, losses);
    glyphs.dedup_by(|next, last| {
        [next.raw, last.raw] == [BLOCK; 2] && !next.starts_word && is_redacted
    });
    for annotation in &annotations {
        if let (Some(LinkAction::Uri(target)), Some(area)) = (&annotation.action, annotation.rect) {
            glyphs::link(&mut glyphs, area.map(|edge| edge as f32), target);
        }
    }

    // The values of a form's fields are no glyphs, and would be lost with the table around them.
    let is_form =
        annotations.iter().any(|annotation| annotation.subtype.as_deref() == Some("Widget"));
    let mut tables = if is_form { Vec::new() } else { tables::find(&rules, &glyphs) };
    let (_, bottom, _, top) = document.get_page_media_box(index).unwrap_or_default();
    let margin = MARGIN * (top - bottom);
    let is_in_body = |glyph: &&Glyph| (bottom + margin..top - margin).contains(&glyph.y);
    *open_table =
        tables::continue_from(open_table.take(), &mut tables, glyphs.iter().filter(is_in_body));
    let areas: Vec<_> = tables.iter().map(|table| table.area).collect();
    let (inside, mut outside): (Vec<&Glyph>, Vec<_>) =
        glyphs.iter().partition(|glyph| areas.iter().any(|area| glyph.lies_in(area)));
    let options = ConversionOptions {
        // Its own tables would not heed the areas.
        extract_tables: areas.is_empty(),
        exclude_regions: areas,
        exclude_regions_mode: RectFilterMode::MinOverlap(0.5),
        ..ConversionOptions::default()
    };
    let mut text = document.extract_text_with_options(index, &options)?;
    let letters = |text: &str| text.chars().filter(|c| c.is_alphanumeric()).count();
    if !inside.is_empty()
        && letters(&text) < outside.iter().filter(|glyph| glyph.raw.is_alphanumeric()).count()
    {
        text = document.extract_text(index)?;
        outside = glyphs.iter().collect();
        tables.clear();
    }
    if is_redacted {
        text = glyphs::lines(&outside);
        if is_form {
            losses.unread(losses::FORM_FIELDS);
        }
    }
    if tables::has_columns(&outside) {
        losses.on_page(
            "these pages have columns that were read line by line, without marks for empty cells",
            number,
        );
    }
    let (text, is_whole) = mends::apply(&text, &outside, tables);
    if !is_whole {
        losses.on_page(
            "on these pages, struck or raised text, a symbol or a link may read as plain text",
            number,
        );
    }
    Ok((text, pictures(document, index, &glyphs, losses)))
}

/// Reports them, and says whether the page is a scan.
fn pictures(document: &PdfDocument, index: usize, glyphs: &[Glyph], losses: &mut Losses) -> bool {
    let Ok((left, bottom, right, top)) = document.get_page_media_box(index) else { return false };
    let width = right - left;
    let height = top - bottom;
    let pictures = document.page_image_handles(index).unwrap_or_default();
    let covered = pictures.iter().map(|picture| picture.bbox.area().abs()).sum::<f32>()
        / (width * height).abs();
    let is_at_edge = |glyph: &Glyph| {
        [(glyph.x - left) / width, (glyph.y - bottom) / height]
            .iter()
            .any(|share| !(MARGIN..1.0 - MARGIN).contains(share))
    };
    let is_scan = covered >= WHOLE_PAGE && glyphs.len() < FEW_LETTERS;
    // A whole picture behind much text is a scan that has had its OCR.
    if !glyphs.is_empty() && (is_scan || (LARGE_PICTURE..WHOLE_PAGE).contains(&covered)) {
        losses.on_page(
            "these pages have large pictures or are scans, of which only the text on top was read",
            index + 1,
        );
    }
    is_scan && glyphs.iter().all(is_at_edge)
}
