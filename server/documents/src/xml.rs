//! Finds XML nodes by their local names, and changes a document's text in place.

use std::ops::Range;

use anyhow::{Context, Result};
use roxmltree::{Document, Node};

pub fn parse(xml: &str) -> Result<Document<'_>> {
    Document::parse(xml).context("its XML is broken")
}

pub fn name<'a>(node: Node<'a, '_>) -> &'a str {
    node.tag_name().name()
}

pub fn attribute<'a>(node: Node<'a, '_>, local_name: &str) -> Option<&'a str> {
    node.attributes().find(|own| own.name() == local_name).map(|own| own.value())
}

pub fn child<'a, 'x>(node: Node<'a, 'x>, wanted: &str) -> Option<Node<'a, 'x>> {
    node.children().find(|child| name(*child) == wanted)
}

/// Properties are few and come first. Looking no further keeps a look-up for each run cheap.
pub fn first_children<'a, 'x>(node: Node<'a, 'x>) -> impl Iterator<Item = Node<'a, 'x>> {
    node.children().take(128).filter(Node::is_element)
}

/// Follows a path of names through [`first_children`].
pub fn property<'a, 'x>(node: Node<'a, 'x>, path: &[&str]) -> Option<Node<'a, 'x>> {
    path.iter().try_fold(node, |node, step| first_children(node).find(|own| name(*own) == *step))
}

pub fn descendant<'a, 'x>(node: Node<'a, 'x>, wanted: &str) -> Option<Node<'a, 'x>> {
    node.descendants().find(|inner| name(*inner) == wanted)
}

/// The id by which an OOXML element refers to another part.
pub fn relation<'a>(node: Node<'a, '_>) -> Option<&'a str> {
    let is_it =
        |own: &roxmltree::Attribute<'_, '_>| own.name() == "id" && own.namespace().is_some();
    node.attributes().find(is_it).map(|own| own.value())
}

pub fn is_true(value: Option<&str>) -> bool {
    matches!(value, Some("1" | "true" | "on"))
}

/// An OOXML switch such as `<w:vanish/>` is on unless it says otherwise.
pub fn is_on(switch: Node<'_, '_>) -> bool {
    attribute(switch, "val").is_none_or(|value| is_true(Some(value)))
}

/// Text inside elements of the same namespace as `like`, the outermost first.
pub fn nested(like: Node<'_, '_>, names: &[&str], text: &str) -> String {
    let namespace = escape(like.tag_name().namespace().unwrap_or_default());
    let wrap = |inner, name: &&str| format!("<{name} xmlns=\"{namespace}\">{inner}</{name}>");
    names.iter().rev().fold(escape(text), wrap)
}

pub fn escape(text: &str) -> String {
    quick_xml::escape::escape(text).into_owned()
}

/// An edit inside a node that is replaced has no effect.
#[derive(Default)]
pub struct Edits(Vec<(Range<usize>, String)>);

impl Edits {
    pub fn replace(&mut self, node: Node<'_, '_>, xml: String) {
        self.0.push((node.range(), xml));
    }

    pub fn remove(&mut self, node: Node<'_, '_>) {
        self.replace(node, String::new());
    }

    pub fn insert(&mut self, at: usize, xml: String) {
        self.0.push((at..at, xml));
    }

    /// Gives an element other text.
    pub fn retext(&mut self, element: Node<'_, '_>, text: &str) {
        if let Some((first, last)) = element.first_child().zip(element.last_child())
            && element.text() != Some(text)
        {
            self.0.push((first.range().start..last.range().end, escape(text)));
        }
    }

    /// Puts an element's children in its place.
    pub fn unwrap(&mut self, node: Node<'_, '_>) {
        if let Some((first, last)) = node.first_element_child().zip(node.last_element_child()) {
            self.0.push((node.range().start..first.range().start, String::new()));
            self.0.push((last.range().end..node.range().end, String::new()));
        }
    }

    /// `None` if there is nothing to change.
    pub fn apply(mut self, xml: &str) -> Option<String> {
        self.0.first()?;
        self.0.sort_by_key(|(range, _)| (range.start, !range.is_empty(), usize::MAX - range.end));
        let mut changed = String::with_capacity(xml.len());
        let mut done = 0;
        for (range, new) in self.0 {
            if range.start >= done {
                changed.extend([&xml[done..range.start], &new]);
                done = range.end;
            }
        }
        Some(changed + &xml[done..])
    }
}
