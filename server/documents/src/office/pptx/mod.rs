//! PPTX: a page for each slide, with its speaker notes labelled.

mod paints;
mod places;
mod unseen;

use anydoc::model::{Block, Inline, inlines_to_plain_text};
use anyhow::{Context, Result};
use roxmltree::Node;

use super::charts;
use super::render::Renderer;
use crate::marks::Position;
use crate::symbols::{self, Font};
use crate::xml::{self, Edits, attribute, child, name};
use crate::{Extracted, Losses, Package, losses, sight};
use unseen::{Templates, Unseen};

/// `anydoc` runs all slides together, so each gets a first shape with this text.
const START: &str = "\u{e000}";
/// Each slide reads its layout, master and theme anew.
const MAX_TEMPLATE_BYTES: usize = 256 << 20;
const DRAWING: &str = "http://schemas.openxmlformats.org/drawingml/2006/main";

pub fn read(mut package: Package, losses: &mut Losses) -> Result<Extracted> {
    let main = package.main_part("ppt/presentation.xml")?;
    let presentation = package.part(&main)?;
    let relations = package.relations(&main)?;
    let mut are_shown = Vec::new();
    let mut template_bytes = 0;
    // The order of the slides is this list's, not that of their file names.
    let presentation = xml::parse(&presentation)?;
    let list = child(presentation.root_element(), "sldIdLst");
    for (number, slide) in (1..).zip(list.iter().flat_map(Node::children).filter(Node::is_element))
    {
        let slide = relations.iter().find(|relation| Some(&*relation.id) == xml::relation(slide));
        let path = &slide.context("it is broken: a slide is missing")?.path;
        let mut is_shown = true;
        let layout = package.relations(path)?.into_iter().find(|own| own.kind == "slideLayout");
        let mut templates = None;
        let mut unseen = Unseen::default();
        if template_bytes > MAX_TEMPLATE_BYTES {
            unseen.warning = Some(sight::UNCHECKED);
        } else if !losses.includes_hidden() {
            // A slide whose layout is broken can still be read.
            templates = Templates::of(&package, layout.as_ref().map(|own| &*own.path)).ok();
            template_bytes += templates.as_ref().map_or(0, |own| own.size);
            unseen.warning = templates.is_none().then_some(sight::UNCHECKED);
        }
        package.mend(path, |node, edits| match name(node) {
            "sld" if node.parent_element().is_none() => {
                is_shown = !matches!(attribute(node, "show"), Some("0" | "false"))
                    || !losses.hides("slides");
                if is_shown && let Some(templates) = &templates {
                    unseen = unseen::find(node, templates, presentation.root_element());
                }
            }
            "spTree" => mark_start(node, edits),
            _ if !is_shown => {}
            _ => match unseen.nodes.get(&node.id()) {
                Some(kind) if losses.hides(kind) => leave_out(node, edits),
                _ => mend(node, edits, losses),
            },
        })?;
        if let Some(warning) = unseen.warning {
            losses.on_page(warning, number);
        }
        for notes in package.relations(path)?.iter().filter(|own| own.kind == "notesSlide") {
            package.mend(&notes.path, |node, edits| mend(node, edits, losses))?;
        }
        are_shown.push(is_shown);
    }
    charts::mend(&mut package, losses)?;

    let mut document = super::parse(&package.into_archive()?, anydoc::Format::Pptx, losses)?;
    for block in &mut document.blocks {
        match block {
            Block::Heading { level, .. } => *level = 1,
            Block::BlockQuote(notes) => {
                notes.insert(0, Block::Paragraph(vec![Inline::plain("Speaker notes:")]));
            }
            _ => {}
        }
    }
    let is_start = |block: &Block| matches!(block, Block::Paragraph(text) if inlines_to_plain_text(text) == START);
    let slides: Vec<_> = document.blocks.split(is_start).skip(1).collect();
    anyhow::ensure!(slides.len() == are_shown.len(), "it is broken: a slide cannot be read");
    let shown = (1..).zip(slides).zip(are_shown).filter(|(_, is_shown)| *is_shown);
    let texts = shown
        .map(|((number, blocks), _)| (number, Renderer::new(&document, losses).markdown(blocks)));
    Ok(Extracted::of_pages(texts.collect(), losses).titled())
}

/// A run still keeps its neighbours apart.
fn leave_out(node: Node<'_, '_>, edits: &mut Edits) {
    match child(node, "t") {
        Some(text) => edits.replace(node, xml::nested(text, &["r", "t"], " ")),
        None => edits.remove(node),
    }
}

fn mark_start(shapes: Node<'_, '_>, edits: &mut Edits) {
    let namespace = xml::escape(shapes.tag_name().namespace().unwrap_or_default());
    let shape = format!(
        "<sp xmlns=\"{namespace}\"><txBody><p xmlns=\"{DRAWING}\"><pPr><buNone/></pPr><r><t>{START}</t></r></p></txBody></sp>"
    );
    match shapes.first_child() {
        Some(first) => edits.insert(first.range().start, shape),
        None => edits.replace(shapes, format!("<spTree xmlns=\"{namespace}\">{shape}</spTree>")),
    }
}

fn mend(node: Node<'_, '_>, edits: &mut Edits, losses: &mut Losses) {
    match name(node) {
        "cNvPr" if xml::is_true(attribute(node, "hidden")) && losses.hides("shapes") => {
            node.ancestors().nth(2).into_iter().for_each(|shape| edits.remove(shape));
        }
        "r" => {
            let (Some(look), Some(text)) = (child(node, "rPr"), child(node, "t")) else { return };
            let font = |kind| Font::named(attribute(child(look, kind)?, "typeface")?);
            let own = text.text().unwrap_or_default();
            // The font for symbols applies only to their codes.
            let mut signs = String::new();
            for c in own.chars() {
                let font = font("sym").filter(|_| symbols::is_private(c)).or_else(|| font("latin"));
                signs += &symbols::read(c.encode_utf8(&mut [0; 4]), font, losses);
            }
            let position = Position::named(attribute(look, "baseline").unwrap_or("0"));
            edits.retext(text, &position.write(&signs));
        }
        "oleObj" | "videoFile" | "audioFile" | "control" => losses.unread(losses::OBJECTS),
        _ => {}
    }
}
