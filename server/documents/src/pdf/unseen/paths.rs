//! The shapes that a path paints.

use kurbo::{Affine, CubicBez, ParamCurve, Point, Rect};
use pdf_oxide::content::Operator;

use crate::pdf::rules::NEAR;
use crate::sight::{self, Paint, Shape};

/// A figure's holes are among so many of its neighbours in the path.
const NEIGHBOURS: usize = 32;

/// The corners of each of its figures, on the page.
#[derive(Default)]
pub struct Path(Vec<Vec<Point>>);

pub fn around(points: impl IntoIterator<Item = Point>) -> Rect {
    let spots = points.into_iter().map(|point| Rect::from_points(point, point));
    spots.reduce(|all, spot| all.union(spot)).unwrap_or_default()
}

pub fn polygon(corners: &[Point], paint: Paint) -> Shape {
    Shape { paint, bounds: around(corners.iter().copied()), outline: corners.to_vec() }
}

impl Path {
    pub fn follow(&mut self, operator: &Operator, matrix: Affine) {
        use Operator::*;
        let at = |x: f32, y: f32| matrix * Point::new(x.into(), y.into());
        match *operator {
            MoveTo { x, y } => self.0.push(vec![at(x, y)]),
            Rectangle { x, y, width, height } => {
                let corners =
                    [(x, y), (x + width, y), (x + width, y + height), (x, y + height), (x, y)];
                self.0.push(corners.map(|(x, y)| at(x, y)).to_vec());
            }
            _ => {}
        }
        let Some(figure) = self.0.last_mut() else { return };
        let Some(&last) = figure.last() else { return };
        let curve = |first, second, end| {
            let curve = CubicBez::new(last, first, second, end);
            [curve.eval(1.0 / 3.0), curve.eval(2.0 / 3.0), end]
        };
        match *operator {
            LineTo { x, y } => figure.push(at(x, y)),
            CurveTo { x1, y1, x2, y2, x3, y3 } => {
                figure.extend(curve(at(x1, y1), at(x2, y2), at(x3, y3)))
            }
            CurveToV { x2, y2, x3, y3 } => figure.extend(curve(last, at(x2, y2), at(x3, y3))),
            CurveToY { x1, y1, x3, y3 } => figure.extend(curve(at(x1, y1), at(x3, y3), at(x3, y3))),
            ClosePath | CloseAndStroke => figure.push(figure[0]),
            _ => {}
        }
    }

    /// Its bounds, and whether it is no more than that box.
    pub fn as_clip(&self) -> (Rect, bool) {
        let bounds = around(self.0.iter().flatten().copied());
        let fills = |figure: &[Point]| polygon(figure, Paint::CLEAR).fills(bounds.inset(-0.5));
        (bounds, matches!(&self.0[..], [only] if fills(only)))
    }

    pub fn filled(&self, paint: Paint) -> Vec<Shape> {
        let mut shapes: Vec<_> = self.0.iter().map(|figure| polygon(figure, paint)).collect();
        for nth in 0..shapes.len() {
            for other in nth.saturating_sub(NEIGHBOURS)..nth {
                // One may be a hole in the other.
                let [a, b] = [shapes[nth].bounds, shapes[other].bounds];
                if a.contains_rect(b) && b.area() > 0.0 || b.contains_rect(a) && a.area() > 0.0 {
                    shapes[nth].outline.clear();
                    shapes[other].outline.clear();
                }
            }
        }
        shapes.retain(|shape| shape.bounds.area() > 0.0);
        shapes
    }

    /// Only a line as thick as a marker's lies behind text, or over it.
    pub fn stroked(&self, paint: Paint, width: f64) -> Vec<Shape> {
        let stretch = |ends: &[Point]| {
            let along = ends[1] - ends[0];
            let side = along.normalize().turn_90() * width / 2.0;
            if side.is_finite() {
                polygon(&[ends[0] - side, ends[1] - side, ends[1] + side, ends[0] + side], paint)
            } else {
                let dot = Rect::from_center_size(ends[0], (width, width));
                Shape { outline: Vec::new(), ..polygon(&sight::corners(dot), paint) }
            }
        };
        let figures = self.0.iter().filter(|_| width > f64::from(NEAR));
        figures.flat_map(|figure| figure.windows(2).map(stretch)).collect()
    }
}
