//! The colour of an element's text, and what lies behind it.

use std::collections::HashSet;

use scraper::ElementRef;
use selectors::{Element, OpaqueElement};

use super::css::{self, length};
use super::styles::{Style, Styles};
use super::tables::is;
use crate::sight::Paint;

const PICTURES: [&str; 6] = ["img", "picture", "video", "svg", "canvas", "iframe"];
/// Each of these may show text whatever its colour.
const EFFECTS: [&str; 5] =
    ["text-shadow", "-webkit-text-stroke", "-webkit-text-stroke-width", "mix-blend-mode", "filter"];

#[derive(Clone, Copy)]
pub struct Paints {
    ink: Paint,
    behind: Paint,
    has_effect: bool,
}

impl Default for Paints {
    /// Nothing vanishes in these.
    fn default() -> Self {
        Self { ink: Paint::Unknown, behind: Paint::Unknown, has_effect: false }
    }
}

impl Paints {
    pub fn hide_text(self) -> bool {
        !self.has_effect && self.ink.vanishes_on(self.behind)
    }
}

/// The kind of program that shows a page.
#[derive(Clone, Copy, PartialEq)]
pub enum Viewer {
    Browser,
    /// It runs no script and fetches no style sheet, so a sender cannot hide behind one.
    Mail,
}

/// What only a browser could tell about a page's colours.
pub struct Doubts {
    /// The page has style sheets that we cannot see, or a script that may bring some.
    has_other_styles: bool,
    /// Those that may lie on something else than the elements around them.
    moved: HashSet<OpaqueElement>,
    /// Those that have something between their background and their text.
    layered: HashSet<OpaqueElement>,
}

impl Doubts {
    pub fn of(root: ElementRef<'_>, styles: &Styles, viewer: Viewer) -> Self {
        let mut has_other_styles = false;
        let mut has_ground = false;
        let mut moved = HashSet::new();
        let mut layered = HashSet::new();
        for element in root.descendent_elements() {
            let style = styles.of_element(element);
            has_other_styles |= viewer == Viewer::Browser && brings_styles(element);
            let is_ground = is(&element, &PICTURES)
                || !background(element, &style, Paint::Unknown).vanishes_on(Paint::WHITE);
            let has_backdrop = style.get(css::BACKDROP).is_some()
                || style.get("box-shadow").is_some_and(|own| own.contains("inset"));
            has_ground |= is_ground || has_backdrop;
            layered.extend(has_backdrop.then(|| element.opaque()));
            moved.extend(is_displaced(&style).then(|| element.opaque()));
            // A picture or an empty box that is moved lies behind its neighbours.
            let is_bare = || {
                element
                    .descendants()
                    .take(50)
                    .all(|node| node.value().as_text().is_none_or(|text| text.trim().is_empty()))
            };
            let holds_picture = || element.child_elements().any(|inner| is(&inner, &PICTURES));
            if is_displaced(&style) && (is_ground || holds_picture()) && is_bare() {
                layered.extend(element.parent_element().map(|parent| parent.opaque()));
            }
            if is_ground && is(&element, &["col", "colgroup"]) {
                let mut around = element.ancestors().filter_map(ElementRef::wrap);
                layered
                    .extend(around.find(|outer| is(outer, &["table"])).map(|table| table.opaque()));
            }
        }
        if !has_ground {
            moved.clear();
        }
        Self { has_other_styles, moved, layered }
    }

    /// Whether only styles that we cannot see would show text in these paints.
    pub fn concern(&self, paints: Paints) -> bool {
        self.has_other_styles
            && paints.behind == Paint::Unknown
            && paints.ink.vanishes_on(Paint::WHITE)
    }

    pub fn paints(&self, element: ElementRef<'_>, style: &Style, outer: Paints) -> Paints {
        let name = element.value().name();
        let is_dark = style
            .get("color-scheme")
            .is_some_and(|own| !own.contains("light") && own.contains("dark"));
        let is_named = element.attr("class").or(element.attr("id")).is_some();
        let usual = match name {
            _ if is_dark || self.has_other_styles && (is_named || name == "html") => {
                Paints::default()
            }
            "html" => Paints { ink: Paint::BLACK, behind: Paint::WHITE, has_effect: false },
            "button" | "input" | "select" | "textarea" | "dialog" => Paints::default(),
            "mark" => Paints { ink: Paint::BLACK, behind: Paint::named("yellow"), ..outer },
            "a" if element.attr("href").is_some() => Paints { ink: Paint::Opaque, ..outer },
            _ => outer,
        };
        let ink = match style.get("-webkit-text-fill-color").or(style.get("color")) {
            Some("inherit" | "unset" | "currentcolor") => outer.ink,
            Some(own) => Paint::named(own),
            None => match name {
                "font" => attribute(element, "color"),
                "body" => attribute(element, "text"),
                _ => None,
            }
            .unwrap_or(usual.ink),
        };
        let is_layered = self.layered.contains(&element.opaque());
        let own = background(element, style, ink);
        let has = |property| {
            style
                .get(property)
                .is_some_and(|own| !["none", "normal"].contains(&own) && length(own) != Some(0.0))
        };
        let below =
            if self.moved.contains(&element.opaque()) { Paint::Unknown } else { usual.behind };
        let is_cut_to_text = ["background-clip", "-webkit-background-clip"]
            .iter()
            .any(|own| style.get(own) == Some("text"));
        Paints {
            ink,
            behind: if is_layered { Paint::Unknown } else { own.over(below) },
            has_effect: outer.has_effect || is_cut_to_text || EFFECTS.into_iter().any(has),
        }
    }
}

fn brings_styles(element: ElementRef<'_>) -> bool {
    let says = |wanted, word| {
        element.attr(wanted).is_some_and(|own| own.to_ascii_lowercase().contains(word))
    };
    match element.value().name() {
        "link" => says("rel", "stylesheet") && !says("href", "font"),
        "style" => element
            .text()
            .flat_map(|sheet| sheet.split("@import").skip(1))
            .any(|rest| !rest.split(';').next().unwrap_or_default().contains("font")),
        "script" => element.attr("src").is_some(),
        "meta" => says("name", "color-scheme") && !says("content", "light"),
        _ => false,
    }
}

fn is_displaced(style: &Style) -> bool {
    let is_negative =
        |own: &str| own.split(' ').any(|part| length(part).is_some_and(|size| size < 0.0));
    matches!(style.get("position"), Some("absolute" | "fixed"))
        || ["margin", "margin-top", "margin-bottom", "top"]
            .iter()
            .any(|own| style.get(own).is_some_and(is_negative))
        || style.get("transform").is_some_and(|own| own.contains("translate"))
        || style.get("grid-area").is_some()
}

/// The old attributes may leave out the `#`.
fn attribute(element: ElementRef<'_>, wanted: &str) -> Option<Paint> {
    let value = element.attr(wanted)?.trim();
    (!value.is_empty()).then(|| {
        Some(Paint::named(value))
            .filter(|own| *own != Paint::Unknown)
            .unwrap_or_else(|| Paint::hex(value))
    })
}

/// The element's own. Both properties may hold the whole value of `background`.
fn background(element: ElementRef<'_>, style: &Style, ink: Paint) -> Paint {
    let is_picture =
        |own: &str| ["url(", "gradient(", "image", "var("].iter().any(|start| own.contains(start));
    if style.get("background-image").map_or(element.attr("background").is_some(), is_picture) {
        return Paint::Unknown;
    }
    let Some(value) = style.get("background-color") else {
        return attribute(element, "bgcolor").unwrap_or(Paint::CLEAR);
    };
    let mut words = std::iter::once(value).chain(value.split(' ')).map(Paint::named);
    match words.find(|own| *own != Paint::Unknown) {
        Some(colour) => colour,
        None if value == "currentcolor" => ink,
        None if ["none", "inherit", "initial", "unset", "0 0"].contains(&value) => Paint::CLEAR,
        None => Paint::Unknown,
    }
}
