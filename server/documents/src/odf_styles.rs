//! How OpenDocument's styles make a piece of text look.

use std::collections::HashMap;

use anyhow::Result;
use roxmltree::Node;

use crate::marks::Position;
use crate::sight::Paint;
use crate::symbols::{self, Font};
use crate::xml::{self, attribute, name};
use crate::{Losses, Package};

const PROPERTIES: [&str; 9] = [
    "display",
    "color",
    "background-color",
    "fill",
    "text-position",
    "font-name",
    "font-family",
    "text-line-through-style",
    "text-line-through-type",
];
/// No style is based on more, unless in a circle.
const MAX_INHERITANCE: usize = 20;

/// By family and name: the parent, and the values of [`PROPERTIES`].
#[derive(Default)]
pub struct Styles {
    by_family: HashMap<String, HashMap<String, Style>>,
    /// The family of each declared font.
    fonts: HashMap<String, String>,
    /// A page has a colour, or something has a picture behind it or lies behind the text.
    has_backdrop: bool,
}

struct Style {
    parent: Option<String>,
    values: [Option<String>; PROPERTIES.len()],
}

impl Styles {
    /// The named ones. [`Self::learn`] adds those that the content brings.
    pub fn named(package: &Package) -> Result<Self> {
        let mut styles = Self::default();
        if let Some(text) = package.optional("styles.xml")? {
            xml::parse(&text)?.descendants().for_each(|node| styles.learn(node));
        }
        Ok(styles)
    }

    pub fn learn(&mut self, node: Node<'_, '_>) {
        let own = |wanted| attribute(node, wanted).map(str::to_owned);
        let is_page =
            ["page-layout-properties", "header-footer-properties", "drawing-page-properties"]
                .contains(&name(node));
        let is_painted = |paint| {
            attribute(node, paint)
                .is_some_and(|own| !["none", "transparent", "#ffffff"].contains(&own))
        };
        self.has_backdrop |= is_page && (is_painted("background-color") || is_painted("fill"))
            || name(node) == "background-image" && node.attributes().len() > 0
            || attribute(node, "run-through") == Some("background");
        match name(node) {
            "font-face" => self.fonts.extend(own("name").zip(own("font-family"))),
            "style" => {
                let value = |wanted| {
                    let find =
                        |wanted| node.children().rev().find_map(|group| attribute(group, wanted));
                    let is_automatic =
                        wanted == "color" && xml::is_true(find("use-window-font-color"));
                    if is_automatic { Some("auto") } else { find(wanted) }.map(str::to_owned)
                };
                let style =
                    Style { parent: own("parent-style-name"), values: PROPERTIES.map(value) };
                let family = self.by_family.entry(own("family").unwrap_or_default()).or_default();
                family.insert(own("name").unwrap_or_default(), style);
            }
            _ => {}
        }
    }

    /// Of one element's style.
    pub fn own(&self, element: Node<'_, '_>, property: &str) -> Option<&str> {
        let family = match name(element) {
            "span" | "a" => "text",
            "p" | "h" => "paragraph",
            other => other,
        };
        self.of_style(family, attribute(element, "style-name")?, property)
    }

    pub fn of_style(&self, family: &str, style: &str, property: &str) -> Option<&str> {
        let styles = self.by_family.get(family)?;
        let at = PROPERTIES.iter().position(|own| *own == property)?;
        let first = styles.get(style);
        let chain = std::iter::successors(first, |style| styles.get(style.parent.as_ref()?));
        chain.take(MAX_INHERITANCE).find_map(|style| style.values[at].as_deref())
    }

    /// From the nearest style around it that has one. A note or a frame starts afresh.
    pub fn inherited(&self, node: Node<'_, '_>, property: &str) -> Option<&str> {
        let around = node
            .ancestors()
            .take_while(|outer| !["note", "text-box", "table-row"].contains(&name(*outer)));
        around.filter(Node::is_element).find_map(|element| self.own(element, property))
    }

    pub fn is_hidden(&self, node: Node<'_, '_>) -> bool {
        self.inherited(node, "display") == Some("none")
    }

    /// Whether a text node cannot be told from what lies behind it.
    pub fn vanishes(&self, text: Node<'_, '_>, losses: &mut Losses) -> bool {
        let Some(ink) = self.inherited(text, "color").map(Paint::named) else { return false };
        let fill = |outer: Node<'_, '_>| {
            let is_filled =
                self.own(outer, "fill").is_some_and(|kind| !["none", "solid"].contains(&kind));
            let is_drawn =
                outer.tag_name().namespace().is_some_and(|space| space.contains(":drawing:"));
            let own = self.own(outer, "background-color").map(Paint::named);
            if is_filled || is_drawn {
                Some(Paint::Unknown)
            } else {
                own.filter(|own| !own.is_clear())
            }
        };
        let behind = text.ancestors().find_map(fill);
        let vanishes = ink.vanishes_on(behind.unwrap_or(Paint::WHITE));
        if vanishes && behind.is_none() && self.has_backdrop {
            losses.doubt_text();
            return false;
        }
        vanishes
    }

    pub fn is_struck(&self, node: Node<'_, '_>) -> bool {
        let line = self
            .inherited(node, "text-line-through-type")
            .or_else(|| self.inherited(node, "text-line-through-style"));
        line.is_some_and(|line| line != "none")
    }

    /// A text node's signs, raised or lowered.
    pub fn shown(&self, text: Node<'_, '_>, losses: &mut Losses) -> String {
        let declared = self
            .inherited(text, "font-name")
            .map(|font| self.fonts.get(font).map_or(font, String::as_str));
        let font = declared.or_else(|| self.inherited(text, "font-family")).and_then(Font::named);
        let position =
            self.inherited(text, "text-position").map(Position::named).unwrap_or_default();
        position.write(&symbols::read(text.text().unwrap_or_default(), font, losses))
    }
}
