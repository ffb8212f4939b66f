//! Where a shape and its text lie on a slide.

use std::f64::consts::TAU;

use kurbo::{Affine, Point, Rect, Vec2};
use roxmltree::Node;

use super::paints::{Design, looks};
use crate::sight::{self, Paint, Shape};
use crate::xml::{attribute, child, is_true, name, property};

/// Of a font's size, which is given in hundredths of a point.
const EMU_PER_SIZE: f64 = 127.0;
const USUAL_SIZE: f64 = 1_800.0;
/// In shares of the font's size, and on the generous side.
const LETTER_WIDTH: f64 = 0.6;
const LINE_HEIGHT: f64 = 1.25;

/// A shape's box before it is turned, and what takes that onto the slide.
#[derive(Clone, Copy)]
pub struct Place {
    pub frame: Rect,
    pub transform: Affine,
}

fn number(node: Node<'_, '_>, wanted: &str) -> Option<f64> {
    attribute(node, wanted)?.parse().ok()
}

pub fn size(extent: Node<'_, '_>) -> Option<(f64, f64)> {
    number(extent, "cx").zip(number(extent, "cy"))
}

fn frame(xfrm: Node<'_, '_>, offset: &str, extent: &str) -> Option<Rect> {
    let offset = property(xfrm, &[offset])?;
    let origin = number(offset, "x").zip(number(offset, "y"))?;
    Some(Rect::from_origin_size(origin, size(property(xfrm, &[extent])?)?))
}

/// The name of a shape's outline.
pub fn geometry<'a>(lineage: &[Node<'a, '_>]) -> &'a str {
    let of = |shape: &Node<'a, '_>| match property(*shape, &["spPr", "prstGeom"]) {
        Some(named) => attribute(named, "prst"),
        None => property(*shape, &["spPr", "custGeom"]).map(name),
    };
    lineage.iter().find_map(of).unwrap_or("rect")
}

impl Place {
    /// `outer` is what the groups around the shape do to it.
    pub fn of(lineage: &[Node<'_, '_>], outer: Affine) -> Option<Self> {
        let paths: [&[&str]; 3] = [&["spPr", "xfrm"], &["grpSpPr", "xfrm"], &["xfrm"]];
        let xfrm = lineage
            .iter()
            .find_map(|shape| paths.iter().find_map(|path| property(*shape, path)))?;
        let frame = frame(xfrm, "off", "ext")?;
        let sign = |flip| if is_true(attribute(xfrm, flip)) { -1.0 } else { 1.0 };
        let angle = (number(xfrm, "rot").unwrap_or(0.0) / 60_000.0).to_radians();
        let middle = frame.center().to_vec2();
        let turn = Affine::translate(-middle)
            .then_scale_non_uniform(sign("flipH"), sign("flipV"))
            .then_rotate(angle)
            .then_translate(middle);
        Some(Self { frame, transform: outer * turn })
    }

    /// What a group in this place does to its shapes, which have their own coordinates.
    pub fn inside(self, group: Node<'_, '_>) -> Affine {
        let own =
            property(group, &["grpSpPr", "xfrm"]).and_then(|xfrm| frame(xfrm, "chOff", "chExt"));
        let Some(own) = own.filter(|own| own.area() > 0.0) else { return self.transform };
        let fit = Affine::translate(-own.origin().to_vec2())
            .then_scale_non_uniform(
                self.frame.width() / own.width(),
                self.frame.height() / own.height(),
            )
            .then_translate(self.frame.origin().to_vec2());
        self.transform * fit
    }

    pub fn bounds(self) -> Rect {
        self.transform.transform_rect_bbox(self.frame)
    }

    pub fn shape(self, lineage: &[Node<'_, '_>], paint: Paint) -> Shape {
        let frame = self.frame;
        let outline = match geometry(lineage) {
            "rect" | "flowChartProcess" => sight::corners(frame).to_vec(),
            // Its usual corners take no more than this.
            "roundRect" => sight::corners(frame.inset(-0.05 * frame.size().min_side())).to_vec(),
            "ellipse" => {
                let on_rim = |step: u8| -> Point {
                    let Vec2 { x, y } = Vec2::from_angle(TAU * f64::from(step) / 24.0) / 2.0;
                    frame.center() + Vec2::new(x * frame.width(), y * frame.height())
                };
                (0..24).map(on_rim).collect()
            }
            _ => Vec::new(),
        };
        let outline = outline.into_iter().map(|corner| self.transform * corner).collect();
        Shape { paint, bounds: self.bounds(), outline }
    }

    /// The part of the shape that its text may take. Without the fonts, that is an estimate.
    pub fn text_area<'a>(self, lineage: &[Node<'a, 'a>], design: &Design<'a>) -> Rect {
        let setting = |wanted| {
            lineage
                .iter()
                .find_map(|shape| attribute(property(*shape, &["txBody", "bodyPr"])?, wanted))
        };
        let inset =
            |side, usual: f64| setting(side).and_then(|own| own.parse().ok()).unwrap_or(usual);
        let frame = self.frame;
        let room = Rect::new(
            frame.x0 + inset("lIns", 91_440.0).min(frame.width() / 4.0),
            frame.y0 + inset("tIns", 45_720.0).min(frame.height() / 4.0),
            frame.x1 - inset("rIns", 91_440.0).min(frame.width() / 4.0),
            frame.y1 - inset("bIns", 45_720.0).min(frame.height() / 4.0),
        );
        let is_plain = setting("vert").is_none_or(|own| own == "horz")
            && setting("numCol").is_none_or(|own| own == "1")
            && self.transform.determinant() > 0.0;
        let body = lineage.first().and_then(|shape| child(*shape, "txBody")).filter(|_| is_plain);
        let Some(body) = body else { return self.transform.transform_rect_bbox(room) };

        let mut width = 0.0;
        let mut height = 0.0;
        for paragraph in body.children().filter(|own| name(*own) == "p") {
            let styles = design.paragraph_styles(paragraph, lineage);
            let (length, size) = measure(paragraph, &styles);
            let is_left =
                styles.iter().find_map(|own| attribute(*own, "algn")).is_none_or(|own| own == "l");
            let indent = styles.iter().find_map(|own| number(*own, "marL")).unwrap_or(0.0);
            width = f64::max(
                width,
                if is_left && setting("wrap") != Some("none") {
                    indent + length
                } else {
                    room.width()
                },
            );
            let wrapped = if setting("wrap") == Some("none") {
                0.0
            } else {
                (length / (room.width() - indent).max(1.0)).floor()
            };
            let lines = 1.0
                + wrapped
                + paragraph.children().filter(|own| name(*own) == "br").count() as f64;
            let spacing = |kind, usual| {
                let Some(own) =
                    styles.iter().find_map(|own| property(*own, &[kind])?.first_element_child())
                else {
                    return usual;
                };
                let unit = if name(own) == "spcPts" {
                    EMU_PER_SIZE
                } else {
                    size * LINE_HEIGHT / 100_000.0
                };
                number(own, "val").map_or(room.height(), |value| value * unit)
            };
            height += lines * spacing("lnSpc", size * LINE_HEIGHT)
                + spacing("spcBef", 0.0)
                + spacing("spcAft", 0.0);
        }
        let height = height.min(room.height());
        let top = match setting("anchor") {
            Some("ctr") => room.center().y - height / 2.0,
            Some("b") => room.y1 - height,
            _ => room.y0,
        };
        let width =
            if is_true(setting("anchorCtr")) { room.width() } else { width.min(room.width()) };
        self.transform.transform_rect_bbox(Rect::from_origin_size((room.x0, top), (width, height)))
    }
}

/// A paragraph's length on one line, and the size of its largest letters.
fn measure<'a>(paragraph: Node<'a, 'a>, styles: &[Node<'a, 'a>]) -> (f64, f64) {
    let size = |run| {
        looks(run, styles).find_map(|look| number(look, "sz")).unwrap_or(USUAL_SIZE) * EMU_PER_SIZE
    };
    let letter =
        |c: char| if c.len_utf8() > 2 || c == '\t' { 2.0 * LETTER_WIDTH } else { LETTER_WIDTH };
    let runs =
        paragraph.children().filter_map(|run| Some((size(run), property(run, &["t"])?.text()?)));
    let length =
        runs.clone().map(|(size, text)| size * text.chars().map(letter).sum::<f64>()).sum();
    (length, runs.map(|(size, _)| size).reduce(f64::max).unwrap_or_else(|| size(paragraph)))
}
