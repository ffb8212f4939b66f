//! The colours of an XLSX file's styles, of which `office_oxide` drops those given by number.

use anyhow::Result;
use roxmltree::Node;

use super::paints::{CellPaints, Palette};
use crate::Package;
use crate::sight::Paint;
use crate::theme::{Theme, tinted};
use crate::xml::{self, attribute, child};

/// In the order in which cells count them.
const THEME_COLOURS: [&str; 12] = [
    "lt1", "dk1", "lt2", "dk2", "accent1", "accent2", "accent3", "accent4", "accent5", "accent6",
    "hlink", "folHlink",
];

pub struct Styles {
    theme: Theme,
    palette: Palette,
    /// By the number of their style.
    cells: Vec<CellPaints>,
}

impl Styles {
    pub fn of(package: &Package, workbook: &str) -> Result<Self> {
        let part = package.relations(workbook)?.into_iter().find(|own| own.kind == "styles");
        let path = part.map_or("xl/styles.xml".to_owned(), |part| part.path);
        let text = package.optional(&path).ok().flatten().unwrap_or_default();
        // Excel shows a workbook whose styles are broken without any.
        let document = xml::parse(&text).ok();
        let list = |name| {
            let list = document.as_ref().and_then(|own| xml::descendant(own.root(), name));
            list.into_iter().flat_map(|list| list.children()).filter(Node::is_element)
        };
        let own =
            list("indexedColors").map(|colour| rgb(attribute(colour, "rgb").unwrap_or_default()));
        let theme = Theme::of(package, workbook)?;
        let mut styles = Self { theme, palette: Palette::new(0, own), cells: Vec::new() };
        let inks: Vec<_> = list("fonts").map(|font| styles.ink(font)).collect();
        let fills: Vec<_> = list("fills").map(|fill| styles.fill(fill)).collect();
        let cell = |style| {
            let number = |name| number(style, name).unwrap_or(0);
            let usual = CellPaints::default();
            CellPaints {
                ink: inks.get(number("fontId")).copied().unwrap_or(usual.ink),
                fill: fills.get(number("fillId")).copied().unwrap_or(usual.fill),
            }
        };
        styles.cells = list("cellXfs").map(cell).collect();
        Ok(styles)
    }

    pub fn cell(&self, style: u32) -> CellPaints {
        self.cells.get(style as usize).copied().unwrap_or_default()
    }

    /// Of a font, or of the properties of a part of a text.
    pub fn ink(&self, font: Node<'_, '_>) -> Paint {
        child(font, "color").map_or(Paint::BLACK, |colour| self.colour(colour))
    }

    fn fill(&self, fill: Node<'_, '_>) -> Paint {
        let Some(pattern) = child(fill, "patternFill") else {
            return if child(fill, "gradientFill").is_some() {
                Paint::Opaque
            } else {
                Paint::CLEAR
            };
        };
        match (attribute(pattern, "patternType"), child(pattern, "fgColor")) {
            (None | Some("none"), _) => Paint::CLEAR,
            (Some("solid"), Some(colour)) => self.colour(colour),
            _ => Paint::Opaque,
        }
    }

    fn colour(&self, colour: Node<'_, '_>) -> Paint {
        let paint = if let Some(theme) = number(colour, "theme") {
            THEME_COLOURS.get(theme).map_or(Paint::Unknown, |name| self.theme.colour(name))
        } else if let Some(digits) = attribute(colour, "rgb") {
            rgb(digits)
        } else {
            number(colour, "indexed").map_or(Paint::BLACK, |number| self.palette.colour(number))
        };
        let tint = attribute(colour, "tint").and_then(|tint| tint.parse().ok());
        tint.map_or(paint, |tint| tinted(paint, tint))
    }
}

fn number(node: Node<'_, '_>, name: &str) -> Option<usize> {
    attribute(node, name)?.parse().ok()
}

/// Excel ignores the opacity in `AARRGGBB`.
fn rgb(digits: &str) -> Paint {
    Paint::hex(digits.get(digits.len().saturating_sub(6)..).unwrap_or_default())
}
