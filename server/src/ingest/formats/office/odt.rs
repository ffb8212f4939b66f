//! ODT: hidden and raised text, symbols, check boxes, and blocks that `anydoc` would skip.

use std::collections::HashMap;

use anyhow::Result;
use roxmltree::Node;

use super::odf_styles::Styles;
use crate::ingest::formats::xml::{Edits, attribute, escape, is_true, name};
use crate::ingest::formats::{Extracted, Losses, Package, losses, marks};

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
        let is_block = node
            .parent()
            .is_some_and(|parent| ["text", "section", "table-cell"].contains(&name(parent)));
        let is_drawing =
            node.tag_name().namespace().is_some_and(|space| space.contains(":drawing:"));
        if self.is_hidden(node) && self.losses.hides("text") {
            return edits.remove(node);
        } else if is_block && is_drawing {
            // A frame that is anchored to the page.
            edits.insert(node.range().start, format!("<p xmlns=\"{TEXT}\">"));
            edits.insert(node.range().end, "</p>".into());
        }
        match name(node) {
            _ if node.is_text() => {
                let shown = self.styles.shown(node, self.losses);
                if node.text() != Some(&shown) {
                    edits.replace(node, escape(&shown));
                }
            }
            "checkbox" | "radio" => {
                let is_ticked =
                    own("current-state") == Some("checked") || is_true(own("current-selected"));
                let shown =
                    format!("{}{} ", marks::check_box(is_ticked), own("label").unwrap_or_default());
                self.controls.extend(own("id").map(|id| (id.to_owned(), shown)));
            }
            _ if own("current-value").is_some() && own("id").is_some() => {
                self.controls.extend(
                    own("id")
                        .zip(own("current-value"))
                        .map(|(id, value)| (id.into(), format!("{value} "))),
                );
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
                let path = format!(
                    "{}/content.xml",
                    own("href").unwrap_or_default().trim_start_matches("./").trim_end_matches('/')
                );
                if !self.formulas.contains(&path)
                    && !node.children().any(|inner| name(inner) == "math")
                {
                    self.losses.unread(losses::OBJECTS);
                }
            }
            "numbered-paragraph" | "table-index" | "object-index" | "user-index" => {
                edits.unwrap(node)
            }
            // The paragraphs of a shape would run into the text around them.
            "p" if node.parent().is_some_and(|parent| {
                ["custom-shape", "rect", "ellipse"].contains(&name(parent))
            }) =>
            {
                [node.range().start, node.range().end]
                    .into_iter()
                    .for_each(|at| edits.insert(at, " ".into()));
            }
            _ => self.styles.learn(node),
        }
    }

    fn is_hidden(&self, node: Node<'_, '_>) -> bool {
        let says_hidden = |node| is_true(attribute(node, "is-hidden"));
        match name(node) {
            _ if node.is_text() => self.styles.is_hidden(node),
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
