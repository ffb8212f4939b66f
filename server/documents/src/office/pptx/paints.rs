//! The colours of a slide's text and shapes, most of which come from its layout and its master.

use roxmltree::Node;

use crate::sight::Paint;
use crate::theme::Theme;
use crate::xml::{attribute, first_children, is_true, name, property};

const MAX_NESTING: usize = 100;

/// What a slide inherits from.
pub struct Design<'a> {
    pub theme: Theme,
    /// The roots of the layout and the master.
    pub templates: Vec<Node<'a, 'a>>,
    /// The presentation's own styles for text.
    pub defaults: Option<Node<'a, 'a>>,
}

pub fn placeholder<'a>(shape: Node<'a, 'a>) -> Option<Node<'a, 'a>> {
    property(shape.first_element_child()?, &["nvPr", "ph"])
}

/// The placeholder of a master that one of this type takes after.
fn family<'a>(placeholder: Node<'a, 'a>) -> &'a str {
    match attribute(placeholder, "type") {
        Some("title" | "ctrTitle") => "title",
        Some(own @ ("dt" | "ftr" | "sldNum")) => own,
        _ => "body",
    }
}

impl<'a> Design<'a> {
    /// The shape, and then the placeholders that it takes after.
    pub fn lineage(&self, shape: Node<'a, 'a>) -> Vec<Node<'a, 'a>> {
        let mut lineage = vec![shape];
        for template in &self.templates {
            let Some(own) = lineage.last().copied().and_then(placeholder) else { break };
            let find = |fits: &dyn Fn(Node<'a, 'a>) -> bool| {
                let mut shapes = first_children(property(*template, &["cSld", "spTree"])?);
                shapes.find(|other| placeholder(*other).is_some_and(fits))
            };
            let index = |of| attribute(of, "idx").unwrap_or("0");
            let same = find(&|other| name(*template) == "sldLayout" && index(other) == index(own));
            lineage.extend(same.or_else(|| find(&|other| family(other) == family(own))));
        }
        lineage
    }

    pub fn background(&self, slide: Node<'a, 'a>) -> Paint {
        let mut parts = std::iter::once(slide).chain(self.templates.iter().copied());
        let paint = match parts
            .find_map(|part| property(part, &["cSld", "bg"])?.first_element_child())
        {
            Some(reference) if name(reference) == "bgRef" => self.theme.referred_fill(reference),
            Some(own) => self.theme.fill_in(own).unwrap_or(Paint::Unknown),
            None if self.templates.is_empty() => Paint::WHITE,
            None => Paint::mix(&[Paint::WHITE, self.theme.colour("bg1")]),
        };
        paint.over(Paint::WHITE)
    }

    pub fn fill(&self, lineage: &[Node<'a, 'a>], background: Paint) -> Paint {
        let of = |shape: &Node<'a, 'a>| {
            if is_true(attribute(*shape, "useBgFill")) {
                return Some(background);
            }
            let own = match property(*shape, &["spPr", "grpFill"]) {
                Some(_) => {
                    let mut groups = shape
                        .ancestors()
                        .take(MAX_NESTING)
                        .filter_map(|group| property(group, &["grpSpPr"]));
                    groups.find(|group| property(*group, &["grpFill"]).is_none())
                }
                None => property(*shape, &["spPr"]),
            };
            let referred =
                || Some(self.theme.referred_fill(property(*shape, &["style", "fillRef"])?));
            own.and_then(|own| self.theme.fill_in(own)).or_else(referred)
        };
        lineage.iter().find_map(of).unwrap_or(Paint::CLEAR)
    }

    /// What sets the look of a shape's paragraph, the strongest first: properties such as
    /// `<a:lvl1pPr>`, and the `<a:fontRef>` of a shape's style.
    pub fn paragraph_styles(
        &self,
        paragraph: Node<'a, 'a>,
        lineage: &[Node<'a, 'a>],
    ) -> Vec<Node<'a, 'a>> {
        let own = property(paragraph, &["pPr"]);
        let depth = own.and_then(|own| attribute(own, "lvl")?.parse::<u8>().ok()).unwrap_or(0);
        let level = format!("lvl{}pPr", u16::from(depth) + 1);
        let of_shape = |shape: &Node<'a, 'a>| {
            [
                property(*shape, &["txBody", "lstStyle", &level]),
                property(*shape, &["style", "fontRef"]),
            ]
        };
        let of_master = |list| property(*self.templates.last()?, &["txStyles", list, &level]);
        let general = match lineage.iter().rev().find_map(|shape| placeholder(*shape)).map(family) {
            Some("title") => of_master("titleStyle"),
            Some("body") => of_master("bodyStyle"),
            _ => None,
        };
        let default = self.defaults.and_then(|list| property(list, &[&level]));
        let inherited = lineage.iter().flat_map(of_shape).chain([general, default]);
        std::iter::once(own).chain(inherited).flatten().collect()
    }

    /// Whether a run cannot be told from what lies behind it. `usual` is its paint if nothing sets one.
    pub fn hides(
        &self,
        run: Node<'a, 'a>,
        styles: &[Node<'a, 'a>],
        usual: Paint,
        behind: Paint,
    ) -> bool {
        let looks: Vec<_> = looks(run, styles).collect();
        let find = |wanted| looks.iter().find_map(|look| property(*look, &[wanted]));
        let paint = |look: &Node<'_, '_>| match name(*look) {
            "fontRef" => look.first_element_child().map(|_| self.theme.colour_in(*look)),
            _ => self.theme.fill_in(*look),
        };
        let ink = looks.iter().find_map(paint).unwrap_or(usual);
        let highlight = find("highlight").map_or(Paint::CLEAR, |own| self.theme.colour_in(own));
        let behind = highlight.over(behind);
        let outline = find("ln").and_then(|line| self.theme.fill_in(line));
        // Programs differ on whether a link keeps its own colour.
        let link = find("hlinkClick").map(|_| self.theme.colour("hlink"));
        let has_effect = find("effectLst").is_some_and(|list| list.first_element_child().is_some());
        !has_effect
            && [Some(ink), outline, link].into_iter().flatten().all(|own| own.vanishes_on(behind))
    }
}

/// What sets the look of a run, the strongest first.
pub fn looks<'a>(run: Node<'a, 'a>, styles: &[Node<'a, 'a>]) -> impl Iterator<Item = Node<'a, 'a>> {
    let look = |style: &Node<'a, 'a>| match name(*style) {
        "fontRef" => Some(*style),
        _ => property(*style, &["defRPr"]),
    };
    property(run, &["rPr"]).into_iter().chain(styles.iter().filter_map(look))
}
