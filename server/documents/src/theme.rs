//! The colours and fills of DOCX, XLSX and PPTX files, which refer to the file's theme.

use std::collections::HashMap;

use anyhow::Result;
use color::{Hsl, LinearSrgb};
use roxmltree::Node;

use crate::Package;
use crate::sight::{Colour, Paint};
use crate::xml::{self, attribute, child, name};

/// What a theme's fills call the colour that a shape gives them.
const GIVEN: &str = "phClr";

#[derive(Clone, Default)]
pub struct Theme {
    /// By names such as `dk1` and `accent2`.
    colours: HashMap<String, Paint>,
    /// Which colour has a role, such as `lt1` for `bg1`.
    roles: HashMap<String, String>,
    /// By the number with which a shape or a background refers to them.
    fills: HashMap<usize, ThemeFill>,
}

#[derive(Clone)]
enum ThemeFill {
    /// The given colour, with these changes.
    Given(Vec<(String, f32)>),
    Fixed(Paint),
}

impl Theme {
    /// The theme of a document, a workbook or a slide master. Without one, its colours are unknown.
    pub fn of(package: &Package, part: &str) -> Result<Self> {
        let mut theme = Self::default();
        let relation = package.relations(part)?.into_iter().find(|own| own.kind == "theme");
        let text = relation.and_then(|own| package.optional(&own.path).ok().flatten());
        let Some(Ok(document)) = text.as_deref().map(xml::parse) else { return Ok(theme) };
        let list = |wanted| {
            let list = xml::descendant(document.root(), wanted);
            list.into_iter().flat_map(|list| list.children()).filter(Node::is_element).take(20)
        };
        for entry in list("clrScheme") {
            theme.colours.insert(name(entry).to_owned(), theme.colour_in(entry));
        }
        for (number, fill) in
            (1..).zip(list("fillStyleLst")).chain((1001..).zip(list("bgFillStyleLst")))
        {
            let given =
                fill.first_element_child().filter(|own| attribute(*own, "val") == Some(GIVEN));
            let is_translucent = xml::descendant(fill, "alpha").is_some();
            let own = match given {
                Some(colour) => ThemeFill::Given(changes(colour)),
                None if name(fill) == "gradFill" && !is_translucent => {
                    ThemeFill::Fixed(Paint::Opaque)
                }
                None => ThemeFill::Fixed(theme.fill(fill).unwrap_or(Paint::Unknown)),
            };
            theme.fills.insert(number, own);
        }
        Ok(theme)
    }

    /// Takes the roles of the colours from an element such as `<p:clrMap bg1="lt1">`.
    pub fn assign_roles(&mut self, map: Node<'_, '_>) {
        let role = |own: roxmltree::Attribute<'_, '_>| {
            (short_name(own.name()).to_owned(), short_name(own.value()).to_owned())
        };
        self.roles = map.attributes().take(20).map(role).collect();
    }

    /// By its name or its role.
    pub fn colour(&self, name: &str) -> Paint {
        let name = short_name(name);
        let usual = match name {
            "bg1" => "lt1",
            "bg2" => "lt2",
            "tx1" => "dk1",
            "tx2" => "dk2",
            other => other,
        };
        let name = self.roles.get(name).map_or(usual, String::as_str);
        self.colours.get(name).copied().unwrap_or(Paint::Unknown)
    }

    /// Of an element such as `<a:solidFill>`, whose child is a colour.
    pub fn colour_in(&self, holder: Node<'_, '_>) -> Paint {
        let Some(colour) = holder.first_element_child() else { return Paint::Unknown };
        let value = attribute(colour, "val").unwrap_or_default();
        let paint = match name(colour) {
            "srgbClr" => Paint::hex(value),
            "schemeClr" => self.colour(value),
            "prstClr" => Paint::named(value),
            "sysClr" if value == "window" => Paint::WHITE,
            "sysClr" if value == "windowText" => Paint::BLACK,
            "sysClr" => Paint::hex(attribute(colour, "lastClr").unwrap_or_default()),
            _ => Paint::Unknown,
        };
        changed(if paint == Paint::Unknown { Paint::Opaque } else { paint }, &changes(colour))
    }

    /// The fill among the properties of a shape, a cell or a run, if they name one.
    pub fn fill_in(&self, properties: Node<'_, '_>) -> Option<Paint> {
        xml::first_children(properties).find_map(|own| self.fill(own))
    }

    fn fill(&self, fill: Node<'_, '_>) -> Option<Paint> {
        match name(fill) {
            "noFill" => Some(Paint::CLEAR),
            "solidFill" => Some(self.colour_in(fill)),
            "gradFill" | "pattFill" => {
                let parts = xml::first_children(child(fill, "gsLst").unwrap_or(fill));
                Some(Paint::mix(&parts.map(|part| self.colour_in(part)).collect::<Vec<_>>()))
            }
            "blipFill" | "grpFill" => Some(Paint::Unknown),
            _ => None,
        }
    }

    /// Of an element such as `<a:fillRef idx="1">`.
    pub fn referred_fill(&self, reference: Node<'_, '_>) -> Paint {
        let number = attribute(reference, "idx").and_then(|number| number.parse().ok());
        match number.map(|number| (number, self.fills.get(&number))) {
            Some((0 | 1000, _)) => Paint::CLEAR,
            Some((_, Some(ThemeFill::Given(changes)))) => {
                changed(self.colour_in(reference), changes)
            }
            Some((_, Some(ThemeFill::Fixed(paint)))) => *paint,
            _ => Paint::Unknown,
        }
    }
}

/// Lighter up to white at 1, or darker down to black at -1, as in Word's and Excel's palettes.
pub fn tinted(paint: Paint, tint: f32) -> Paint {
    changed(paint, &[("lumMod".into(), 1.0 - tint.abs()), ("lumOff".into(), tint.max(0.0))])
}

/// Word has its own names.
fn short_name(name: &str) -> &str {
    match name {
        "background1" => "bg1",
        "background2" => "bg2",
        "text1" | "t1" => "tx1",
        "text2" | "t2" => "tx2",
        "light1" => "lt1",
        "light2" => "lt2",
        "dark1" => "dk1",
        "dark2" => "dk2",
        "hyperlink" => "hlink",
        "followedHyperlink" => "folHlink",
        other => other,
    }
}

fn changes(colour: Node<'_, '_>) -> Vec<(String, f32)> {
    let share = |value: &str| match value.strip_suffix('%') {
        Some(percent) => percent.parse().map(|percent: f32| percent / 100.0),
        None => value.parse().map(|parts: f32| parts / 100_000.0),
    };
    let change = |own| {
        let share = attribute(own, "val").and_then(|value| share(value).ok());
        (name(own).to_owned(), share.unwrap_or(1.0))
    };
    xml::first_children(colour).map(change).collect()
}

fn changed(paint: Paint, changes: &[(String, f32)]) -> Paint {
    changes.iter().fold(paint, |paint, (kind, share)| match paint {
        _ if kind.starts_with("alpha") => paint.with_opacity(*share),
        Paint::Plain(colour) => match change(colour, kind, *share) {
            Some(colour) => Paint::Plain(colour),
            None => Paint::Opaque.with_opacity(colour.components[3]),
        },
        other => other,
    })
}

fn change(colour: Colour, kind: &str, share: f32) -> Option<Colour> {
    let percent = |value: f32| value.clamp(0.0, 100.0);
    let hsl = colour.convert::<Hsl>();
    let towards = |end: f32| {
        let mix = |part: f32| part * share + end * (1.0 - share);
        colour.convert::<LinearSrgb>().map(|r, g, b, a| [mix(r), mix(g), mix(b), a]).convert()
    };
    Some(match kind {
        "lumMod" => hsl.map(|h, s, l, a| [h, s, percent(l * share), a]).convert(),
        "lumOff" => hsl.map(|h, s, l, a| [h, s, percent(l + 100.0 * share), a]).convert(),
        "satMod" => hsl.map(|h, s, l, a| [h, percent(s * share), l, a]).convert(),
        "tint" => towards(1.0),
        "shade" => towards(0.0),
        _ => return None,
    })
}
