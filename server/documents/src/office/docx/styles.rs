//! The styles of a DOCX file, from which a run has the properties that it does not set itself.

use std::collections::HashMap;

use roxmltree::{Document, Node};

use crate::xml::{self, attribute, is_true, name, property};

/// No style is based on more, unless in a circle.
const MAX_INHERITANCE: usize = 20;

#[derive(Default)]
pub struct Styles<'a> {
    by_id: HashMap<&'a str, Node<'a, 'a>>,
    /// Of a paragraph that names none.
    normal: Option<Node<'a, 'a>>,
    /// Holds the properties of a run where no style sets them.
    pub defaults: Option<Node<'a, 'a>>,
}

impl<'a> Styles<'a> {
    pub fn of(styles: &'a Document<'a>) -> Self {
        let root = styles.root_element();
        let is_normal = |style: &Node<'_, '_>| {
            attribute(*style, "type") == Some("paragraph") && is_true(attribute(*style, "default"))
        };
        let with_id = |style| Some((attribute(style, "styleId")?, style));
        Self {
            by_id: root.children().filter_map(with_id).collect(),
            normal: root.children().find(is_normal),
            defaults: xml::descendant(root, "rPrDefault"),
        }
    }

    /// The style of a run, a paragraph or a table, and then those that it is based on.
    pub fn chain(&self, element: Node<'_, '_>) -> impl Iterator<Item = Node<'a, 'a>> {
        let named = |holder: Node<'_, '_>, path: &[&str]| {
            self.by_id.get(attribute(property(holder, path)?, "val")?).copied()
        };
        let first = match name(element) {
            "r" => named(element, &["rPr", "rStyle"]),
            "p" => named(element, &["pPr", "pStyle"]).or(self.normal),
            _ => named(element, &["tblPr", "tblStyle"]),
        };
        std::iter::successors(first, move |own| named(*own, &["basedOn"])).take(MAX_INHERITANCE)
    }

    /// From the run itself, else from its style, else from its paragraph's.
    pub fn of_run<T>(
        &self,
        run: Node<'_, '_>,
        wanted: &str,
        read: impl Fn(Node<'_, '_>) -> Option<T>,
    ) -> Option<T> {
        let own = |holder: Node<'_, '_>| read(property(holder, &["rPr", wanted])?);
        let paragraph = || run.ancestors().find(|outer| name(*outer) == "p");
        own(run)
            .or_else(|| self.chain(run).find_map(own))
            .or_else(|| self.chain(paragraph()?).find_map(own))
    }
}
