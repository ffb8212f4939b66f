//! ODT: hidden and raised text, symbols, check boxes, and blocks that `anydoc` would skip.

use std::collections::HashMap;

use anyhow::Result;
use roxmltree::Node;

use crate::odf_styles::Styles;
use crate::xml::{Edits, attribute, child, escape, is_true, name};
use crate::{Extracted, Losses, Package, losses, marks};

const TEXT: &str = "urn:oasis:names:tc:opendocument:xmlns:text:1.0";

pub fn read(mut package: Package, losses: &mut Losses) -> Result<Extracted> {
    let is_formula = |path: &&str| {
        path.ends_with("/content.xml")
            && package.contains(path, "MathML\"")
            && !package.contains(path, "<office:body")
    };
    let formulas = package.names().filter(is_formula).map(str::to_owned).collect();
    let mut mender =
        Mender { styles: Styles::named(&package)?, formulas, controls: HashMap::new(), losses };
    package.mend("content.xml", |node, edits| mender.mend(node, edits))?;
    let text = super::markdown(&package.into_archive()?, anydoc::Format::Odt, losses)?;
    Ok(Extracted::of_text(text).titled())
}

struct Mender<'a> {
    styles: Styles,
    /// The paths of the embedded objects that are read.
    formulas: Vec<String>,
    /// What each control of a form shows, by its id.
    controls: HashMap<String, String>,
    losses: &'a mut Losses,
}

impl Mender<'_> {
    /// Styles and forms come before the text that uses them.
    fn mend(&mut self, node: Node<'_, '_>, edits: &mut Edits) {
        let own = |wanted| attribute(node, wanted);
        let parent = node.parent().map_or("", name);
        let is_block = ["text", "section", "table-cell"].contains(&parent);
        let is_drawing =
            node.tag_name().namespace().is_some_and(|space| space.contains(":drawing:"));
        if self.is_hidden(node) && self.losses.hides("text") {
            return edits.remove(node);
        } else if is_block && is_drawing {
            // A frame that is anchored to the page.
            edits.insert(node.range().start, format!("<p xmlns=\"{TEXT}\">"));
            edits.insert(node.range().end, "</p>".into());
        }
        if node.is_text() {
            let has_signs = node.text().is_some_and(|text| !text.trim().is_empty());
            if has_signs
                && self.styles.vanishes(node, self.losses)
                && self.losses.hides(losses::UNSEEN_TEXT)
            {
                return edits.replace(node, " ".into());
            }
            let shown = self.styles.shown(node, self.losses);
            if node.text() != Some(&shown) {
                edits.replace(node, escape(&shown));
            }
            return;
        }
        match name(node) {
            "checkbox" | "radio" => {
                let is_ticked =
                    own("current-state") == Some("checked") || is_true(own("current-selected"));
                let shown =
                    format!("{}{} ", marks::check_box(is_ticked), own("label").unwrap_or_default());
                self.controls.extend(own("id").map(|id| (id.to_owned(), shown)));
            }
            _ if let Some((id, value)) = own("id").zip(own("current-value")) => {
                self.controls.insert(id.to_owned(), format!("{value} "));
            }
            "control" => match own("control").and_then(|id| self.controls.get(id)) {
                Some(shown) => edits.replace(node, escape(shown)),
                None => self.losses.unread(losses::FORM_FIELDS),
            },
            "fieldmark" if own("type").is_some_and(|kind| kind.ends_with("FORMCHECKBOX")) => {
                let says_ticked = |part| {
                    attribute(part, "name") == Some("Checkbox_Checked")
                        && is_true(attribute(part, "value"))
                };
                edits.replace(node, marks::check_box(node.children().any(says_ticked)).into());
            }
            "fieldmark" => self.losses.unread(losses::FORM_FIELDS),
            "object" | "object-ole" | "plugin" => {
                let folder = own("href").unwrap_or_default().trim_start_matches("./");
                let path = format!("{}/content.xml", folder.trim_end_matches('/'));
                if !self.formulas.contains(&path) && child(node, "math").is_none() {
                    self.losses.unread(losses::OBJECTS);
                }
            }
            "numbered-paragraph" | "table-index" | "object-index" | "user-index" => {
                edits.unwrap(node)
            }
            // The paragraphs of a shape would run into the text around them.
            "p" if ["custom-shape", "rect", "ellipse"].contains(&parent) => {
                edits.insert(node.range().start, " ".into());
                edits.insert(node.range().end, " ".into());
            }
            _ => self.styles.learn(node),
        }
    }

    fn is_hidden(&self, node: Node<'_, '_>) -> bool {
        let says_hidden = |node| is_true(attribute(node, "is-hidden"));
        if node.is_text() {
            return self.styles.is_hidden(node);
        }
        match name(node) {
            "note" | "frame" | "control" | "fieldmark" => {
                node.parent().is_some_and(|parent| self.styles.is_hidden(parent))
            }
            "section" => attribute(node, "display") == Some("none") || says_hidden(node),
            "hidden-text" => says_hidden(node),
            "p" | "h" => node
                .descendants()
                .any(|field| name(field) == "hidden-paragraph" && says_hidden(field)),
            _ => false,
        }
    }
}
