//! When a person cannot see text: its colour cannot be told from what lies behind it, or an opaque
//! shape lies in front. Each format only finds the paints and the shapes. In doubt, text is seen.

use color::{AlphaColor, Srgb};
use kurbo::{Point, Rect};

/// Two colours are alike if none of red, green and blue is brighter in one by this ratio.
/// That makes `#f0f0f0` white and `#282828` black.
const CONTRAST: f32 = 1.125;
/// The light that a screen or paper reflects, which drowns differences between dark colours.
const GLARE: f32 = 0.2;
const NEARLY_OPAQUE: f32 = 0.9;
/// Of a text with a shape's box or corner, on one page.
const MAX_COMPARISONS: usize = 400_000_000;

pub type Colour = AlphaColor<Srgb>;

/// What text is written in, or an area is filled with.
#[derive(Clone, Copy, PartialEq)]
pub enum Paint {
    Plain(Colour),
    /// Of several colours or an unknown one, such as a gradient.
    Opaque,
    /// Such as a picture, which may have holes.
    Unknown,
}

impl Paint {
    pub const CLEAR: Self = Self::Plain(Colour::TRANSPARENT);
    pub const WHITE: Self = Self::Plain(Colour::WHITE);
    pub const BLACK: Self = Self::Plain(Colour::BLACK);

    /// From CSS, such as `navy` or `#000080`.
    pub fn named(name: &str) -> Self {
        color::parse_color(name).map_or(Self::Unknown, |own| Self::Plain(own.to_alpha_color()))
    }

    /// From `RRGGBB`.
    pub fn hex(digits: &str) -> Self {
        Self::named(&format!("#{digits}"))
    }

    /// A gradient or a pattern of these.
    pub fn mix(parts: &[Self]) -> Self {
        match parts {
            [] => Self::Unknown,
            [first, ..] if parts.iter().all(|part| part == first) => *first,
            _ if parts.iter().all(|part| part.is_opaque()) => Self::Opaque,
            _ => Self::Unknown,
        }
    }

    pub fn with_opacity(self, opacity: f32) -> Self {
        match self {
            Self::Plain(colour) => Self::Plain(colour.multiply_alpha(opacity.clamp(0.0, 1.0))),
            _ if opacity <= 0.0 => Self::CLEAR,
            Self::Opaque if opacity > NEARLY_OPAQUE => Self::Opaque,
            _ => Self::Unknown,
        }
    }

    pub fn is_clear(self) -> bool {
        matches!(self, Self::Plain(colour) if colour.components[3] <= 0.0)
    }

    pub fn is_opaque(self) -> bool {
        match self {
            Self::Plain(colour) => colour.components[3] > NEARLY_OPAQUE,
            Self::Opaque => true,
            Self::Unknown => false,
        }
    }

    /// What shows where this is painted on the other.
    pub fn over(self, behind: Self) -> Self {
        match (self, behind) {
            (Self::Plain(front), Self::Plain(back)) if !self.is_clear() => {
                Self::Plain(back.lerp_rect(front.with_alpha(1.0), front.components[3]))
            }
            _ if self.is_clear() => behind,
            _ if self.is_opaque() => self,
            _ => Self::Unknown,
        }
    }

    /// Whether text in this paint cannot be told from what lies behind it.
    pub fn vanishes_on(self, behind: Self) -> bool {
        let (Self::Plain(text), Self::Plain(ground)) = (self.over(behind), behind) else {
            return self.is_clear();
        };
        let light = |colour: Colour| colour.convert::<color::LinearSrgb>().components;
        let is_alike = |(a, b): (f32, f32)| (a.max(b) + GLARE) / (a.min(b) + GLARE) < CONTRAST;
        light(text).into_iter().zip(light(ground)).take(3).all(is_alike)
    }
}

/// Something that is painted on a page.
#[derive(Clone)]
pub struct Shape {
    pub paint: Paint,
    /// It paints nothing outside.
    pub bounds: Rect,
    /// The corners of a polygon that it is sure to fill within its bounds. There may be none.
    pub outline: Vec<Point>,
}

impl Shape {
    /// It goes by the corners, so the area must be small or the outline convex.
    pub fn fills(&self, area: Rect) -> bool {
        // A ray from a point inside crosses the outline an odd number of times.
        let is_inside = |point: Point| {
            let crosses = |(from, to): &(&Point, &Point)| {
                (from.y > point.y) != (to.y > point.y)
                    && point.x < from.lerp(**to, (point.y - from.y) / (to.y - from.y)).x
            };
            let edges = self.outline.iter().zip(self.outline.iter().cycle().skip(1));
            edges.filter(crosses).count() % 2 == 1
        };
        self.bounds.contains_rect(area) && corners(area).into_iter().all(is_inside)
    }
}

pub fn corners(area: Rect) -> [Point; 4] {
    let Rect { x0, y0, x1, y1 } = area;
    [(x0, y0), (x1, y0), (x1, y1), (x0, y1)].map(Point::from)
}

/// Whether one of the shapes in front of an area hides all of it.
pub fn is_covered(area: Rect, in_front: &[Shape]) -> bool {
    in_front.iter().any(|shape| shape.paint.is_opaque() && shape.fills(area))
}

/// The one paint that shows in an area, with these shapes on the paper from back to front.
pub fn backdrop(area: Rect, paper: Paint, shapes: &[Shape]) -> Paint {
    let touching = shapes.iter().filter(|shape| shape.bounds.overlaps(area));
    touching.fold(paper, |behind, shape| {
        if shape.fills(area) {
            shape.paint.over(behind)
        } else if shape.paint.vanishes_on(behind) {
            behind
        } else {
            Paint::Unknown
        }
    })
}

/// The warning for a page that [`is_too_crowded`].
pub const UNCHECKED: &str = "these pages are too intricate to be checked for text that no one sees";

pub fn is_too_crowded(texts: usize, shapes: &[Shape]) -> bool {
    texts.saturating_mul(shapes.iter().map(|shape| 1 + shape.outline.len()).sum()) > MAX_COMPARISONS
}
