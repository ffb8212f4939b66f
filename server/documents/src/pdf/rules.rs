//! The straight lines on a page.

use pdf_oxide::elements::{PathContent, PathOperation};

/// In points. Lines that come this close touch, and a filled box this thin is a line.
pub const NEAR: f32 = 2.5;
/// More make a drawing, not a table.
const MAX_RULES: usize = 4_000;

/// It lies at `place` on one axis, and reaches from `start` to `end` on the other.
#[derive(Clone, Copy)]
pub struct Rule {
    pub place: f32,
    pub start: f32,
    pub end: f32,
}

#[derive(Default)]
pub struct Rules {
    pub horizontal: Vec<Rule>,
    pub vertical: Vec<Rule>,
}

impl Rule {
    pub fn covers(&self, point: f32) -> bool {
        (self.start - NEAR..=self.end + NEAR).contains(&point)
    }

    pub fn crosses(&self, other: &Self) -> bool {
        self.covers(other.place) && other.covers(self.place)
    }
}

impl Rules {
    pub fn of(paths: &[PathContent]) -> Self {
        let mut rules = Self::default();
        for path in paths {
            let mut first = (0.0, 0.0);
            let mut last = (0.0, 0.0);
            let is_thin = path.bbox.width.min(path.bbox.height) <= NEAR;
            for operation in &path.operations {
                let next = match *operation {
                    PathOperation::MoveTo(x, y) => {
                        first = (x, y);
                        last = first;
                        continue;
                    }
                    PathOperation::Rectangle(x, y, width, height) => {
                        if path.has_stroke() || width.abs().min(height.abs()) <= NEAR {
                            let corners =
                                [(x, y), (x + width, y), (x + width, y + height), (x, y + height)];
                            (0..4).for_each(|at| rules.add(corners[at], corners[(at + 1) % 4]));
                        }
                        continue;
                    }
                    PathOperation::CurveTo(.., x, y) => {
                        last = (x, y);
                        continue;
                    }
                    PathOperation::LineTo(x, y) => (x, y),
                    PathOperation::ClosePath => first,
                };
                if path.has_stroke() || is_thin {
                    rules.add(last, next);
                }
                last = next;
            }
        }
        let joined = Self { horizontal: join(rules.horizontal), vertical: join(rules.vertical) };
        let is_drawing = joined.horizontal.len() + joined.vertical.len() > MAX_RULES;
        if is_drawing { Self::default() } else { joined }
    }

    fn add(&mut self, (x0, y0): (f32, f32), (x1, y1): (f32, f32)) {
        let is_wide = (x1 - x0).abs() > NEAR;
        let is_tall = (y1 - y0).abs() > NEAR;
        if is_wide && !is_tall {
            self.horizontal.push(Rule { place: y0, start: x0.min(x1), end: x0.max(x1) });
        } else if is_tall && !is_wide {
            self.vertical.push(Rule { place: x0, start: y0.min(y1), end: y0.max(y1) });
        }
    }
}

/// Pieces of one line become one rule. The result is in the order of their places.
fn join(mut rules: Vec<Rule>) -> Vec<Rule> {
    rules.sort_by(|a, b| a.place.total_cmp(&b.place));
    let mut joined = Vec::<Rule>::new();
    for line in rules.chunk_by_mut(|a, b| b.place - a.place <= NEAR / 2.0) {
        let place = line[0].place;
        let first = joined.len();
        line.sort_by(|a, b| a.start.total_cmp(&b.start));
        for piece in line {
            match joined[first..].last_mut() {
                Some(last) if last.covers(piece.start) => last.end = last.end.max(piece.end),
                _ => joined.push(Rule { place, ..*piece }),
            }
        }
    }
    joined
}
