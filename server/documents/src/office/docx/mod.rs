//! DOCX: hidden and raised text, symbols, form fields, and documents that are included whole.

mod paints;
mod styles;

use anyhow::Result;
use roxmltree::Node;

use super::charts;
use crate::marks::{self, Position};
use crate::symbols::{self, Font};
use crate::xml::{self, Edits, attribute, child, is_on, name, nested};
use crate::{Extracted, Format, Losses, Package, losses};
use paints::Paints;
use styles::Styles;

/// Around the id of an included document, until its text can take that place.
const PLACE: char = '\u{e000}';

/// Reads a document that this one includes, in whatever format.
type ReadIncluded = fn(&Format, Vec<u8>, &mut Losses) -> Result<Extracted>;

pub fn read(
    mut package: Package,
    read_included: ReadIncluded,
    losses: &mut Losses,
) -> Result<Extracted> {
    let main = package.main_part("word/document.xml")?;
    let relations = package.relations(&main)?;
    let path_of = |kind: &str| {
        let named = relations.iter().find(|relation| relation.kind == kind);
        named.map_or(format!("word/{kind}.xml"), |relation| relation.path.clone())
    };
    let styles = package.optional(&path_of("styles"))?;
    let styles = styles.as_deref().map(xml::parse).transpose()?;
    let styles = styles.as_ref().map(Styles::of).unwrap_or_default();

    let mut mender = Mender { styles, paints: Paints::of(&package, &main)?, losses };
    package.mend(&main, |node, edits| mender.mend(node, edits))?;
    for notes in ["footnotes", "endnotes"].map(path_of) {
        if package.bytes(&notes).is_some() {
            package.mend(&notes, |node, edits| mender.mend(node, edits))?;
        }
    }
    charts::mend(&mut package, losses)?;

    let mut included = Vec::new();
    for part in relations.iter().filter(|part| part.kind.eq_ignore_ascii_case("aFChunk")) {
        included.push((&part.id, included_text(&package, &part.path, read_included, losses)));
    }
    let mut text = super::markdown(&package.into_archive()?, anydoc::Format::Docx, losses)?;
    for (nth, (id, own)) in included.into_iter().enumerate() {
        text =
            text.replace(&format!("{PLACE}{id}{PLACE}"), &own.replace("[^", &format!("[^{nth}.")));
    }
    Ok(Extracted::of_text(text).titled())
}

fn included_text(package: &Package, path: &str, read: ReadIncluded, losses: &mut Losses) -> String {
    let bytes = package.bytes(path).unwrap_or_default();
    let format = match path.rsplit('.').next() {
        Some("mht" | "mhtml") => Format::Mail,
        Some("txt") => Format::Text,
        _ => Format::Doc,
    };
    match read(&format, bytes.to_vec(), losses) {
        Ok(mut extracted) => extracted.pages.pop().map(|page| page.text).unwrap_or_default(),
        Err(_) => {
            losses.unread(losses::OBJECTS);
            String::new()
        }
    }
}

struct Mender<'a> {
    styles: Styles<'a>,
    paints: Paints,
    losses: &'a mut Losses,
}

impl Mender<'_> {
    fn mend(&mut self, node: Node<'_, '_>, edits: &mut Edits) {
        let holds_rows = || {
            node.ancestors().map(name).find(|outer| ["tbl", "tr"].contains(outer)) == Some("tbl")
        };
        match name(node) {
            "document" | "footnotes" | "endnotes" if node.parent_element().is_none() => {
                self.paints.survey(node)
            }
            "r" => self.run(node, edits),
            "sdt" | "sdtContent" | "customXml" if holds_rows() => edits.unwrap(node),
            "tr" if child(node, "trPr").and_then(|row| child(row, "hidden")).is_some_and(is_on)
                && self.losses.hides("rows") =>
            {
                edits.remove(node);
            }
            "altChunk" => {
                let id = xml::relation(node).unwrap_or_default();
                edits.replace(node, nested(node, &["p", "r", "t"], &format!("{PLACE}{id}{PLACE}")));
            }
            "docPr" if xml::is_true(attribute(node, "hidden")) && self.losses.hides("shapes") => {
                node.parent().into_iter().for_each(|shape| edits.remove(shape));
            }
            "OLEObject" | "control" | "subDoc" => self.losses.unread(losses::OBJECTS),
            _ => {}
        }
    }

    fn run(&mut self, run: Node<'_, '_>, edits: &mut Edits) {
        let is_hidden =
            self.styles.of_run(run, "vanish", |switch| Some(is_on(switch))) == Some(true);
        let position = self
            .styles
            .of_run(run, "vertAlign", |shift| attribute(shift, "val").map(Position::named));
        let position = position.or_else(|| {
            let shift = attribute(child(child(run, "rPr")?, "position")?, "val")?.parse().ok()?;
            Some(Position::shifted(shift, child(run, "t")?.text()?.trim()))
        });
        let font =
            self.styles.of_run(run, "rFonts", |fonts| attribute(fonts, "ascii").map(Font::named));
        let is_unseen =
            run.children().any(is_text) && self.paints.hides(run, &self.styles, self.losses);
        for part in run.children().filter(Node::is_element) {
            let is_content = !["rPr", "fldChar", "instrText", "delText"].contains(&name(part));
            if is_hidden && is_content && self.losses.hides("text") {
                edits.remove(part);
                continue;
            }
            if is_unseen && is_text(part) && self.losses.hides(losses::UNSEEN_TEXT) {
                // It still keeps its neighbours apart.
                edits.replace(part, nested(part, &["tab"], ""));
                continue;
            }
            match name(part) {
                "t" if position.is_some() || font.flatten().is_some() => {
                    let text =
                        symbols::read(part.text().unwrap_or_default(), font.flatten(), self.losses);
                    edits.retext(part, &position.unwrap_or_default().write(&text));
                }
                "sym" => {
                    let code =
                        attribute(part, "char").and_then(|code| u32::from_str_radix(code, 16).ok());
                    let text = String::from_iter(code.and_then(char::from_u32));
                    let font = attribute(part, "font").and_then(Font::named);
                    let text = symbols::read(&text, font, self.losses);
                    edits.replace(part, nested(part, &["t"], &text));
                }
                "noBreakHyphen" => edits.replace(part, nested(part, &["t"], "-")),
                "fldChar" if !is_hidden || self.losses.includes_hidden() => {
                    if let Some(value) = child(part, "ffData").and_then(form_value) {
                        edits.insert(part.range().start, nested(part, &["t"], value));
                    }
                }
                _ => {}
            }
        }
    }
}

fn is_text(part: Node<'_, '_>) -> bool {
    name(part) == "sym" || name(part) == "t" && !part.text().unwrap_or_default().trim().is_empty()
}

/// What a check box or a list shows. Text fields have their value as text.
fn form_value<'a>(field: Node<'a, '_>) -> Option<&'a str> {
    if let Some(check_box) = child(field, "checkBox") {
        let state = child(check_box, "checked").or(child(check_box, "default"));
        return Some(marks::check_box(state.is_some_and(is_on)));
    }
    let list = child(field, "ddList")?;
    let chosen = child(list, "result").or(child(list, "default"));
    let chosen = chosen.and_then(|chosen| attribute(chosen, "val")?.parse().ok()).unwrap_or(0);
    attribute(list.children().filter(|entry| name(*entry) == "listEntry").nth(chosen)?, "val")
}
