//! Black bars, under which a careless redaction leaves the text. `pdf_oxide`'s paths know neither
//! transparency nor colour spaces, so the page's operators are followed here.

use pdf_oxide::PdfDocument;
use pdf_oxide::annotations::Annotation;
use pdf_oxide::content::{Matrix, Operator, parse_content_stream};
use pdf_oxide::geometry::{Point, Rect};
use pdf_oxide::object::Object;

use super::glyphs::{BLOCK, Glyph, is_dark};
use super::rules::NEAR;

/// What is painted where, from the bottom up, and whether it is a bar.
#[derive(Default)]
pub struct Bars(Vec<(Rect, bool)>);

#[derive(Clone, Copy)]
struct Brush {
    matrix: Matrix,
    is_dark: bool,
    is_opaque: bool,
    clip: Rect,
    has_plain_clip: bool,
}

fn around(points: &[Point]) -> Rect {
    let spots = points.iter().map(|point| Rect::new(point.x, point.y, 0.0, 0.0));
    spots.reduce(|all, spot| all.union(&spot)).unwrap_or(NOWHERE)
}

const NOWHERE: Rect = Rect { x: 0.0, y: 0.0, width: 0.0, height: 0.0 };
const EVERYWHERE: Rect = Rect { x: -1e5, y: -1e5, width: 2e5, height: 2e5 };

fn is_box(points: &[Point]) -> bool {
    let area = around(points);
    let is_end = |place: f32, ends: [f32; 2]| ends.iter().any(|end| (place - end).abs() < 0.5);
    let is_corner = |point: &Point| {
        is_end(point.x, [area.left(), area.right()]) && is_end(point.y, [area.top(), area.bottom()])
    };
    points.len() >= 4 && points.iter().all(is_corner)
}

impl Brush {
    fn corners(&self, x: f32, y: f32, width: f32, height: f32) -> Vec<Point> {
        let corners = [(x, y), (x + width, y), (x + width, y + height), (x, y + height)];
        corners.map(|(x, y)| self.matrix.transform_point(x, y)).to_vec()
    }
}

/// The opacity that a named state sets, if it sets one. One that cannot be read counts as none at all.
fn opacity(document: &PdfDocument, index: usize, name: &str) -> Option<f64> {
    let entry = |of: Object, key| document.resolve_object(of.as_dict()?.get(key)?).ok();
    let page = document.get_page(index).ok();
    let state =
        page.and_then(|page| ["Resources", "ExtGState", name].into_iter().try_fold(page, entry));
    let Some(state) = state else { return Some(0.0) };
    entry(state, "ca").and_then(|own| own.as_real().or(own.as_integer().map(|whole| whole as f64)))
}

impl Bars {
    pub fn paint(&mut self, document: &PdfDocument, index: usize) {
        let content = document.get_page_content_data(index).unwrap_or_default();
        let mut brush = Brush {
            matrix: Matrix::identity(),
            is_dark: true,
            is_opaque: true,
            clip: EVERYWHERE,
            has_plain_clip: true,
        };
        let mut saved = Vec::new();
        let mut path = Vec::<Vec<Point>>::new();
        for operator in parse_content_stream(&content).unwrap_or_default() {
            use Operator::*;
            match operator {
                SaveState => saved.push(brush),
                RestoreState => brush = saved.pop().unwrap_or(brush),
                Cm { a, b, c, d, e, f } => {
                    brush.matrix = Matrix { a, b, c, d, e, f }.multiply(&brush.matrix);
                }
                SetFillGray { gray } => brush.is_dark = is_dark([gray; 3]),
                SetFillRgb { r, g, b } => brush.is_dark = is_dark([r, g, b]),
                SetFillCmyk { k, .. } => brush.is_dark = is_dark([1.0 - k; 3]),
                // A single number may be a grey, a tint or an index.
                SetFillColor { components } | SetFillColorN { components, .. } => {
                    brush.is_dark = components.try_into().is_ok_and(is_dark);
                }
                SetExtGState { dict_name } => {
                    let opacity = opacity(document, index, &dict_name);
                    brush.is_opaque = opacity.map_or(brush.is_opaque, |share| share > 0.9);
                }
                Rectangle { x, y, width, height } => path.push(brush.corners(x, y, width, height)),
                MoveTo { x, y } => path.push(vec![brush.matrix.transform_point(x, y)]),
                LineTo { x, y }
                | CurveTo { x3: x, y3: y, .. }
                | CurveToV { x3: x, y3: y, .. }
                | CurveToY { x3: x, y3: y, .. } => {
                    if let Some(points) = path.last_mut() {
                        points.push(brush.matrix.transform_point(x, y));
                    }
                }
                ClipNonZero | ClipEvenOdd => {
                    brush.clip =
                        brush.clip.intersection(&around(&path.concat())).unwrap_or(NOWHERE);
                    brush.has_plain_clip &= matches!(&path[..], [only] if is_box(only));
                }
                Fill
                | FillEvenOdd
                | FillStroke
                | FillStrokeEvenOdd
                | CloseFillStroke
                | CloseFillStrokeEvenOdd => {
                    self.fill(&std::mem::take(&mut path), &brush);
                }
                Stroke | CloseAndStroke | EndPath => path.clear(),
                Do { .. } | InlineImage { .. } => {
                    self.0.push((around(&brush.corners(0.0, 0.0, 1.0, 1.0)), false));
                }
                PaintShading { .. } => self.0.push((brush.clip, false)),
                _ => {}
            }
        }
    }

    /// A box with another inside it is a frame.
    fn fill(&mut self, path: &[Vec<Point>], brush: &Brush) {
        let areas: Vec<_> = path.iter().map(|points| around(points)).collect();
        let is_black = brush.is_dark && brush.is_opaque && brush.has_plain_clip;
        let are_nested =
            |two: &[Rect]| two[0].contains_rect(&two[1]) || two[1].contains_rect(&two[0]);
        let is_solid = is_black && !areas.windows(2).any(are_nested);
        for (points, area) in path.iter().zip(&areas) {
            if let Some(visible) = area.intersection(&brush.clip) {
                self.0.push((visible, is_solid && is_box(points)));
            }
        }
    }

    /// Those that a viewer's tools for comments have drawn.
    pub fn annotate(&mut self, annotation: &Annotation) {
        let colour = match annotation.subtype.as_deref() {
            Some("Square") => annotation.interior_color.as_deref(),
            Some("Highlight") => annotation.color.as_deref(),
            _ => None,
        };
        let is_black = match colour {
            Some(&[grey]) => is_dark([grey as f32; 3]),
            Some(&[r, g, b]) => is_dark([r, g, b].map(|part| part as f32)),
            _ => false,
        };
        if is_black && annotation.opacity.is_none_or(|share| share > 0.9) {
            let area = |places: &[f64]| {
                let points =
                    places.chunks_exact(2).map(|at| Point::new(at[0] as f32, at[1] as f32));
                (around(&points.collect::<Vec<_>>()), true)
            };
            match &annotation.quad_points {
                Some(lines) => self.0.extend(lines.iter().map(|line| area(line))),
                None => self.0.extend(annotation.rect.map(|corners| area(&corners))),
            }
        }
    }

    /// Light text on a bar can be read, and a line through a text is too thin to hide it.
    fn hide(&self, glyph: &Glyph) -> bool {
        let top =
            self.0.iter().rfind(|(area, _)| area.height > glyph.size / 2.0 && glyph.lies_in(area));
        glyph.is_dark && top.is_some_and(|(_, is_bar)| *is_bar)
    }

    /// Puts one block in the place of each word under a bar. Says whether there was any.
    pub fn black_out(&self, glyphs: &mut Vec<Glyph>) -> bool {
        if !self.0.iter().any(|(area, is_bar)| *is_bar && area.height.min(area.width) > NEAR) {
            return false;
        }
        let mut has_any = false;
        for glyph in glyphs.iter_mut().filter(|glyph| self.hide(glyph)) {
            *glyph = Glyph { raw: BLOCK, shown: None, is_struck: false, ..*glyph };
            has_any = true;
        }
        glyphs.dedup_by(|next, last| [next.raw, last.raw] == [BLOCK; 2] && !next.starts_word);
        has_any
    }
}
