//! The colour of a run in a DOCX file, and what lies behind it.

use anyhow::Result;
use roxmltree::Node;

use super::styles::Styles;
use crate::sight::Paint;
use crate::theme::{Theme, tinted};
use crate::xml::{self, attribute, first_children, is_on, is_true, name, property};
use crate::{Losses, Package};

/// Each of these shows text whatever its colour.
const EFFECTS: [&str; 7] =
    ["outline", "shadow", "emboss", "imprint", "glow", "textOutline", "textFill"];
/// In points. A smaller picture in a header is a logo, which does not reach behind the text.
const BANNER: [f32; 2] = [280.0, 85.0];
const EMU_PER_POINT: f32 = 12_700.0;
const MAX_NESTING: usize = 100;

pub struct Paints {
    theme: Theme,
    paper: Paint,
    shows_background: bool,
    /// Those of the part that is being read. Only Word knows where a floating drawing ends up, so
    /// it may lie behind any text of its page.
    pages: Vec<Page>,
    has_letterhead: bool,
}

#[derive(Default)]
struct Page {
    /// In the XML.
    start: usize,
    has_drawing_behind_text: bool,
    drawings_and_shadings: usize,
}

impl Paints {
    pub fn of(package: &Package, main: &str) -> Result<Self> {
        let mut theme = Theme::of(package, main)?;
        let mut has_letterhead = false;
        let mut parts = package.relations(main)?;
        parts.retain(|part| ["settings", "header", "footer"].contains(&&*part.kind));
        parts.sort_by(|a, b| a.path.cmp(&b.path));
        parts.dedup_by(|a, b| a.path == b.path);
        let mut shows_background = false;
        for text in parts.iter().filter_map(|part| package.optional(&part.path).ok().flatten()) {
            for node in xml::parse(&text).iter().flat_map(|part| part.descendants()) {
                match name(node) {
                    "clrSchemeMapping" => theme.assign_roles(node),
                    "displayBackgroundShape" => shows_background = is_on(node),
                    _ => has_letterhead |= is_floating(node) && is_banner(node),
                }
            }
        }
        Ok(Self { theme, paper: Paint::WHITE, shows_background, pages: Vec::new(), has_letterhead })
    }

    /// Call it with the root of each part, before its runs.
    pub fn survey(&mut self, root: Node<'_, '_>) {
        self.pages = vec![Page::default()];
        for node in root.descendants() {
            let starts_page = name(node) == "lastRenderedPageBreak"
                || name(node) == "br" && attribute(node, "type") == Some("page");
            if starts_page {
                self.pages.push(Page { start: node.range().start, ..Page::default() });
            }
            let is_drawing =
                name(node) == "pic" || name(node) == "wsp" || name(node) == "imagedata";
            let is_shading = name(node) == "shd" && !self.shading(node).vanishes_on(Paint::WHITE);
            let is_frame = name(node) == "framePr" && attribute(node, "dropCap").is_none();
            if let Some(page) = self.pages.last_mut() {
                page.drawings_and_shadings += usize::from(is_drawing || is_shading);
                page.has_drawing_behind_text |=
                    is_frame || is_floating(node) && is_behind_text(node);
            }
        }
        if name(root) == "document" {
            let colour = match property(root, &["background"]) {
                Some(picture) if picture.first_element_child().is_some() => Some(Paint::Unknown),
                plain => plain.and_then(|plain| self.colour(plain, "color")),
            };
            let colour = colour.unwrap_or(Paint::WHITE);
            // Without that setting, some programs show the page's colour and others do not.
            self.paper =
                if self.shows_background { colour } else { Paint::mix(&[colour, Paint::WHITE]) };
        }
    }

    pub fn hides(&self, run: Node<'_, '_>, styles: &Styles<'_>, losses: &mut Losses) -> bool {
        let highlight = styles.of_run(run, "highlight", |own| Some(highlight(own)));
        let highlight = highlight.unwrap_or(Paint::CLEAR);
        let ink = match self.ink(run, styles) {
            Some(ink) => ink,
            // The automatic colour turns white on a dark shading, but not on a highlight.
            None if highlight.is_clear() => return false,
            None => Paint::BLACK,
        };
        let shading = styles.of_run(run, "shd", |own| Some(self.shading(own)));
        let has = |effect| styles.of_run(run, effect, |own| Some(is_drawn(own))) == Some(true);
        let vanishes = |paper| {
            let behind = shading.unwrap_or(Paint::CLEAR).over(self.behind(run, styles, paper));
            ink.vanishes_on(highlight.over(behind))
        };
        if !vanishes(self.paper) || EFFECTS.into_iter().any(has) {
            return false;
        }
        let has_backdrop = self.has_letterhead
            || self.pages_of(run).iter().any(|page| page.has_drawing_behind_text);
        let is_doubtful = has_backdrop && !vanishes(Paint::Unknown);
        if is_doubtful {
            losses.doubt_text();
        }
        !is_doubtful
    }

    /// `None` for the automatic colour.
    fn ink(&self, run: Node<'_, '_>, styles: &Styles<'_>) -> Option<Paint> {
        let read = |colour: Node<'_, '_>| Some(self.colour(colour, "val"));
        let own = styles.of_run(run, "color", read);
        let default = || read(property(styles.defaults?, &["rPr", "color"])?);
        let ink = own.or_else(default).flatten();
        // A table's or a shape's style may take the place of the document's usual colour.
        let is_usual = property(run, &["rPr", "color"]).is_none()
            && ink.is_none_or(|ink| ink.vanishes_on(Paint::BLACK));
        let sets_colour = |holder| property(holder, &["rPr", "color"]).is_some();
        let has_other = |outer: Node<'_, '_>| match name(outer) {
            "tc" => table_styles(outer, styles).into_iter().any(sets_colour),
            "wsp" => property(outer, &["style", "fontRef"]).is_some(),
            _ => false,
        };
        let is_replaced =
            ink.is_some() && is_usual && run.ancestors().take(MAX_NESTING).any(has_other);
        if is_replaced { Some(Paint::Unknown) } else { ink }
    }

    fn pages_of(&self, run: Node<'_, '_>) -> &[Page] {
        let first = self.pages.partition_point(|page| page.start <= run.range().start);
        let after = self.pages.partition_point(|page| page.start <= run.range().end);
        &self.pages[first.saturating_sub(1)..after]
    }

    fn behind(&self, run: Node<'_, '_>, styles: &Styles<'_>, paper: Paint) -> Paint {
        for outer in run.ancestors().take(MAX_NESTING) {
            let fill = match name(outer) {
                "p" => {
                    let mut holders = std::iter::once(outer).chain(styles.chain(outer));
                    let shading = holders.find_map(|holder| property(holder, &["pPr", "shd"]));
                    shading.map_or(Paint::CLEAR, |own| self.shading(own))
                }
                "tc" => self.cell(outer, styles, paper),
                "txbxContent" => {
                    let is_alone =
                        self.pages_of(run).iter().all(|page| page.drawings_and_shadings <= 1);
                    return self.text_box(outer).over(if is_alone {
                        paper
                    } else {
                        Paint::Unknown
                    });
                }
                "" => return paper,
                _ => continue,
            };
            if !fill.is_clear() {
                return fill;
            }
        }
        Paint::Unknown
    }

    fn cell(&self, cell: Node<'_, '_>, styles: &Styles<'_>, paper: Paint) -> Paint {
        let shading = |holder, group| Some(self.shading(property(holder, &[group, "shd"])?));
        if let Some(own) = shading(cell, "tcPr").filter(|own| !own.is_clear()) {
            return own;
        }
        let around = cell
            .ancestors()
            .take(MAX_NESTING)
            .take_while(|outer| *outer == cell || name(*outer) != "tc");
        let holders = around.chain(table_styles(cell, styles));
        let fills = holders
            .flat_map(|holder| ["tcPr", "tblPrEx", "tblPr"].map(|group| shading(holder, group)));
        let fills: Vec<_> = fills.flatten().filter(|fill| !fill.is_clear()).collect();
        let is_sure = |fill: &Paint| fill.vanishes_on(paper);
        if fills.iter().all(is_sure) { Paint::CLEAR } else { Paint::Unknown }
    }

    fn text_box(&self, content: Node<'_, '_>) -> Paint {
        let Some(shape) = content.ancestors().nth(2) else { return Paint::Unknown };
        if name(shape) == "wsp" {
            let own = property(shape, &["spPr"]).and_then(|own| self.theme.fill_in(own));
            let referred =
                || Some(self.theme.referred_fill(property(shape, &["style", "fillRef"])?));
            return own.or_else(referred).unwrap_or(Paint::CLEAR);
        }
        // The older kind of shape, whose colour reads like `black [3213]`.
        match attribute(shape, "fillcolor").and_then(|colour| colour.split(' ').next()) {
            _ if matches!(attribute(shape, "filled"), Some("f" | "false")) => Paint::CLEAR,
            _ if property(shape, &["fill"]).is_some() => Paint::Unknown,
            colour => colour.map_or(Paint::CLEAR, Paint::named),
        }
    }

    fn shading(&self, shading: Node<'_, '_>) -> Paint {
        let fill = self.colour(shading, "fill").unwrap_or(Paint::CLEAR);
        let dots = self.colour(shading, "color").unwrap_or(Paint::BLACK);
        match attribute(shading, "val").unwrap_or("clear") {
            "nil" => Paint::CLEAR,
            "clear" => fill,
            "solid" => dots,
            _ => Paint::mix(&[fill, dots]),
        }
    }

    /// `None` for the automatic one. A colour of the theme outranks the digits beside it.
    fn colour(&self, element: Node<'_, '_>, digits: &str) -> Option<Paint> {
        let [named, tint, shade] = match digits {
            "fill" => ["themeFill", "themeFillTint", "themeFillShade"],
            _ => ["themeColor", "themeTint", "themeShade"],
        };
        let rest = |wanted| {
            let share = u8::from_str_radix(attribute(element, wanted)?, 16).ok()?;
            Some(1.0 - f32::from(share) / 255.0)
        };
        let themed = attribute(element, named).map(|name| self.theme.colour(name));
        match themed.filter(|paint| *paint != Paint::Unknown) {
            Some(paint) => {
                Some(tinted(paint, rest(tint).or(rest(shade).map(|own| -own)).unwrap_or(0.0)))
            }
            None => attribute(element, digits).filter(|own| *own != "auto").map(Paint::hex),
        }
    }
}

/// The styles of a cell's table, and those of their parts that may apply at the cell's place.
fn table_styles<'a>(cell: Node<'_, '_>, styles: &Styles<'a>) -> Vec<Node<'a, 'a>> {
    let outer = |wanted| cell.ancestors().take(MAX_NESTING).find(|outer| name(*outer) == wanted);
    let (Some(row), Some(table)) = (outer("tr"), outer("tbl")) else { return Vec::new() };
    let is_like =
        |own: Node<'_, '_>, other: Option<Node<'_, '_>>| other.map(name) == Some(name(own));
    let applies = |part: &Node<'_, '_>| match attribute(*part, "type").unwrap_or_default() {
        "firstRow" => {
            !is_like(row, row.prev_sibling_element())
                || property(row, &["trPr", "tblHeader"]).is_some()
        }
        "lastRow" => !is_like(row, row.next_sibling_element()),
        "firstCol" => !is_like(cell, cell.prev_sibling_element()),
        "lastCol" => !is_like(cell, cell.next_sibling_element()),
        _ => true,
    };
    let parts =
        |style| first_children(style).filter(|part| name(*part) == "tblStylePr").filter(applies);
    styles.chain(table).flat_map(|style| parts(style).chain([style])).collect()
}

fn highlight(highlight: Node<'_, '_>) -> Paint {
    match attribute(highlight, "val").unwrap_or("none") {
        "none" => Paint::CLEAR,
        "green" => Paint::named("lime"),
        "darkYellow" => Paint::named("olive"),
        other => Paint::named(other),
    }
}

fn is_drawn(effect: Node<'_, '_>) -> bool {
    is_on(effect) && (name(effect) != "textOutline" || property(effect, &["noFill"]).is_none())
}

fn is_floating(node: Node<'_, '_>) -> bool {
    // A watermark's faint letters are no ground for text.
    let is_old_shape = || {
        attribute(node, "style").is_some_and(|style| style.contains("position:absolute"))
            && property(node, &["textpath"]).is_none()
    };
    name(node) == "anchor" || is_old_shape()
}

/// The others lie in front of the text, or it flows around them.
fn is_behind_text(floating: Node<'_, '_>) -> bool {
    match attribute(floating, "style") {
        Some(style) => style.contains("z-index:-"),
        None => is_true(attribute(floating, "behindDoc")),
    }
}

fn is_banner(floating: Node<'_, '_>) -> bool {
    let points = |extent, side: &str| -> Option<f32> {
        if let Some(size) = property(floating, &["extent"]) {
            return Some(attribute(size, extent)?.parse::<f32>().ok()? / EMU_PER_POINT);
        }
        let size =
            attribute(floating, "style")?.split(';').find_map(|own| own.strip_prefix(side))?;
        size.strip_suffix("pt")?.parse().ok()
    };
    let sides = points("cx", "width:").zip(points("cy", "height:"));
    sides.is_none_or(|(width, height)| {
        width.max(height) > BANNER[0] && width.min(height) > BANNER[1]
    })
}
