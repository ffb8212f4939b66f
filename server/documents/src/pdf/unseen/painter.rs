//! Follows a page's operators, and notes its letters and shapes from the back to the front.

use std::cell::OnceCell;
use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use kurbo::{Affine, Rect};
use pdf_oxide::content::{Operator, TextElement, parse_content_stream};
use pdf_oxide::encryption::EncryptionHandler;
use pdf_oxide::object::{Object, ObjectRef};
use pdf_oxide::{PdfDocument, optional_content};

use super::letters::{Letter, Typeface};
use super::paths::{self, Path};
use super::resources::{self, Resources, Space, device_colour, entry, number, numbers};
use crate::sight::{self, Paint, Shape};

/// Of operators and letters. Forms that use each other could otherwise go on for ever.
const MAX_STEPS: usize = 2_000_000;
const MAX_NESTING: usize = 32;
const UNIT: Rect = Rect::new(0.0, 0.0, 1.0, 1.0);
const EVERYWHERE: Rect = Rect::new(-1e5, -1e5, 1e5, 1e5);

#[derive(Default)]
pub struct Painted {
    pub letters: Vec<Letter>,
    pub shapes: Vec<Shape>,
    pub is_cut_short: bool,
}

#[derive(Clone, Copy)]
struct Ink {
    space: Space,
    paint: Paint,
    opacity: f32,
}

#[derive(Clone)]
struct Brush {
    matrix: Affine,
    fill: Ink,
    stroke: Ink,
    line_width: f64,
    is_dashed: bool,
    /// That of the forms around.
    opacity: f32,
    /// Paint mixes with what is there, by a blend mode or through a mask.
    blends: bool,
    is_masked: bool,
    is_in_mixed_form: bool,
    clip: Rect,
    has_plain_clip: bool,
    typeface: Typeface,
}

impl Brush {
    fn paint(&self, ink: Ink) -> Paint {
        let is_mixed = self.is_masked
            || self.is_in_mixed_form
            || self.blends && !ink.paint.vanishes_on(Paint::BLACK);
        let paint = if is_mixed { Paint::Unknown } else { ink.paint };
        paint.with_opacity(ink.opacity * self.opacity)
    }

    fn clip_to(&mut self, (bounds, is_plain): (Rect, bool)) {
        self.clip = self.clip.intersect(bounds);
        self.has_plain_clip &= is_plain;
    }

    fn square(&self, area: Rect, paint: Paint) -> Shape {
        paths::polygon(&sight::corners(area).map(|corner| self.matrix * corner), paint)
    }
}

/// A picture, or a form with its own operators.
struct External {
    dictionary: Object,
    operators: Option<Vec<Operator>>,
    resources: Option<Resources>,
}

struct Painter<'a> {
    document: &'a PdfDocument,
    page: Rect,
    cipher: OnceCell<Option<EncryptionHandler>>,
    /// The names of the layers that a viewer does not show.
    off_layers: HashSet<String>,
    externals: HashMap<ObjectRef, Rc<External>>,
    steps: usize,
    painted: Painted,
}

pub fn paint(document: &PdfDocument, index: usize) -> Painted {
    let content = document.get_page_content_data(index).unwrap_or_default();
    let resources = document.get_page(index).ok().and_then(|page| Resources::of(document, &page));
    let edges = document.get_page_media_box(index);
    let page =
        edges.map(|(x0, y0, x1, y1)| Rect::new(x0.into(), y0.into(), x1.into(), y1.into()).abs());
    let black = Ink { space: Space::Device, paint: Paint::BLACK, opacity: 1.0 };
    let brush = Brush {
        matrix: Affine::IDENTITY,
        fill: black,
        stroke: black,
        line_width: 1.0,
        is_dashed: false,
        opacity: 1.0,
        blends: false,
        is_masked: false,
        is_in_mixed_form: false,
        clip: EVERYWHERE,
        has_plain_clip: true,
        typeface: Typeface::new(),
    };
    let mut painter = Painter {
        document,
        page: page.unwrap_or(EVERYWHERE),
        off_layers: optional_content::compute_default_off_ocgs(document),
        cipher: OnceCell::new(),
        externals: HashMap::new(),
        steps: 0,
        painted: Painted::default(),
    };
    let operators = parse_content_stream(&content).unwrap_or_default();
    painter.run(&operators, &resources.unwrap_or_default(), brush, 0, false);
    painter.painted
}

impl Painter<'_> {
    fn run(
        &mut self,
        operators: &[Operator],
        resources: &Resources,
        mut brush: Brush,
        nesting: usize,
        is_off: bool,
    ) {
        use Operator::*;
        let mut saved = Vec::new();
        let mut path = Path::default();
        let mut will_clip = false;
        // For each open stretch of marked content, whether it is in a layer that is off.
        let mut marks = Vec::new();
        for operator in operators {
            self.steps += 1;
            if self.steps > MAX_STEPS || nesting > MAX_NESTING {
                self.painted.is_cut_short = true;
                return;
            }
            let is_off = marks.last().copied().unwrap_or(is_off);
            brush.typeface.follow(operator);
            path.follow(operator, brush.matrix);
            self.dip(operator, resources, &mut brush);
            match operator {
                SaveState => saved.push(brush.clone()),
                RestoreState => brush = saved.pop().unwrap_or(brush),
                BeginMarkedContent { .. } => marks.push(is_off),
                BeginMarkedContentDict { tag, properties } => {
                    let named =
                        properties.as_name().and_then(|name| resources.get("Properties", name));
                    marks.push(is_off || tag == "OC" && self.is_off(named.unwrap_or(properties)));
                }
                EndMarkedContent => drop(marks.pop()),
                Tj { text } | Quote { text } | DoubleQuote { text, .. } => {
                    self.show(text, &mut brush, is_off)
                }
                TJ { array } => {
                    for element in array {
                        match element {
                            TextElement::String(text) => self.show(text, &mut brush, is_off),
                            TextElement::Offset(back) => {
                                brush.typeface.advance(f64::from(-back) / 1000.0)
                            }
                        }
                    }
                }
                ClipNonZero | ClipEvenOdd => will_clip = true,
                Fill
                | FillEvenOdd
                | FillStroke
                | FillStrokeEvenOdd
                | CloseFillStroke
                | CloseFillStrokeEvenOdd
                | Stroke
                | CloseAndStroke
                | EndPath => {
                    let path = std::mem::take(&mut path);
                    if !is_off && !matches!(operator, Stroke | CloseAndStroke | EndPath) {
                        self.add(path.filled(brush.paint(brush.fill)), &brush);
                    }
                    if !is_off && !matches!(operator, Fill | FillEvenOdd | EndPath) {
                        let width = brush.line_width * brush.matrix.determinant().abs().sqrt();
                        let paint = if brush.is_dashed {
                            Paint::Unknown
                        } else {
                            brush.paint(brush.stroke)
                        };
                        self.add(path.stroked(paint, width), &brush);
                    }
                    if std::mem::take(&mut will_clip) {
                        brush.clip_to(path.as_clip());
                    }
                }
                PaintShading { name } if !is_off => {
                    let ink = Ink { paint: resources.gradient(self.document, name), ..brush.fill };
                    self.add(
                        [paths::polygon(&sight::corners(brush.clip), brush.paint(ink))],
                        &brush,
                    );
                }
                InlineImage { .. } if !is_off => self.picture(&brush, true),
                Do { name } => {
                    if let Some(external) =
                        resources.get("XObject", name).and_then(|own| self.external(own))
                    {
                        self.place(&external, resources, brush.clone(), nesting, is_off);
                    }
                }
                _ => {}
            }
        }
    }

    /// Follows the operators that only change the brush.
    fn dip(&self, operator: &Operator, resources: &Resources, brush: &mut Brush) {
        use Operator::*;
        let is_stroke = matches!(
            operator,
            SetStrokeGray { .. }
                | SetStrokeRgb { .. }
                | SetStrokeCmyk { .. }
                | SetStrokeColorSpace { .. }
                | SetStrokeColor { .. }
                | SetStrokeColorN { .. }
        );
        let ink = if is_stroke { &mut brush.stroke } else { &mut brush.fill };
        let device =
            |parts: &[f32]| Ink { space: Space::Device, paint: device_colour(parts), ..*ink };
        match operator {
            SetFillGray { gray } | SetStrokeGray { gray } => *ink = device(&[*gray]),
            SetFillRgb { r, g, b } | SetStrokeRgb { r, g, b } => *ink = device(&[*r, *g, *b]),
            SetFillCmyk { c, m, y, k } | SetStrokeCmyk { c, m, y, k } => {
                *ink = device(&[*c, *m, *y, *k])
            }
            SetFillColorSpace { name } | SetStrokeColorSpace { name } => {
                ink.space = resources.space(self.document, name);
                ink.paint = ink.space.paint(&[0.0]);
            }
            SetFillColor { components }
            | SetStrokeColor { components }
            | SetFillColorN { components, .. }
            | SetStrokeColorN { components, .. } => {
                ink.paint = ink.space.paint(components);
            }
            Cm { a, b, c, d, e, f } => {
                brush.matrix *= Affine::new([a, b, c, d, e, f].map(|own| f64::from(*own)))
            }
            SetLineWidth { width } => brush.line_width = f64::from(*width),
            SetDash { array, .. } => brush.is_dashed = !array.is_empty(),
            Tf { font, size } => {
                brush.typeface.font = resources.fonts.get(font).cloned();
                brush.typeface.size = f64::from(*size);
            }
            SetExtGState { dict_name } => {
                let state = resources
                    .get("ExtGState", dict_name)
                    .and_then(|own| self.document.resolve_object(own).ok());
                let setting = |key| entry(self.document, state.as_ref()?, key);
                let share = |key| Some(number(&setting(key)?)? as f32);
                brush.fill.opacity = share("ca").unwrap_or(brush.fill.opacity);
                brush.stroke.opacity = share("CA").unwrap_or(brush.stroke.opacity);
                let blends =
                    |mode: Object| !matches!(mode.as_name(), Some("Normal" | "Compatible"));
                brush.blends = setting("BM").map_or(brush.blends, blends);
                brush.is_masked =
                    setting("SMask").map_or(brush.is_masked, |mask| mask.as_dict().is_some());
            }
            _ => {}
        }
    }

    fn is_off(&self, layer: &Object) -> bool {
        !self.off_layers.is_empty()
            && optional_content::annotation_is_excluded(layer, self.document, &self.off_layers)
    }

    fn add(&mut self, shapes: impl IntoIterator<Item = Shape>, brush: &Brush) {
        for mut shape in shapes.into_iter().filter(|shape| !shape.paint.is_clear()) {
            // Of the shapes whose paint is unknown, only a picture without holes keeps its outline.
            if !brush.has_plain_clip || shape.paint == Paint::Unknown {
                shape.outline.clear();
            }
            shape.bounds = shape.bounds.intersect(brush.clip);
            self.painted.shapes.extend((shape.bounds.area() > 0.0).then_some(shape));
        }
    }

    fn picture(&mut self, brush: &Brush, is_solid: bool) {
        let mut shape = brush.square(UNIT, Paint::Unknown);
        shape.bounds = shape.bounds.intersect(brush.clip);
        if !is_solid {
            shape.outline.clear();
        }
        self.painted.shapes.push(shape);
    }

    fn show(&mut self, codes: &[u8], brush: &mut Brush, is_off: bool) {
        self.steps += codes.len() + 1;
        if self.steps > MAX_STEPS {
            self.painted.is_cut_short = true;
            return;
        }
        let fill = brush.paint(brush.fill);
        let stroke = brush.paint(brush.stroke);
        let inks = match brush.typeface.mode {
            0 => [fill; 2],
            1 => [stroke; 2],
            2 => [fill, stroke],
            3 => [Paint::CLEAR; 2],
            // Whatever is painted next shows through the letters.
            _ => [Paint::Unknown; 2],
        };
        for mut letter in brush.typeface.set(codes, brush.matrix) {
            letter.inks = inks;
            letter.depth = self.painted.shapes.len();
            letter.is_switched_off = is_off;
            // A sign such as ● may be the ground for a white digit.
            if letter.text.contains(|c: char| c >= '\u{2580}' && !c.is_alphanumeric()) && !is_off {
                self.add(
                    [Shape { paint: inks[0], bounds: letter.bounds(), outline: Vec::new() }],
                    brush,
                );
            }
            self.painted.letters.extend(self.page.overlaps(letter.core).then_some(letter));
        }
    }

    fn external(&mut self, reference: &Object) -> Option<Rc<External>> {
        let reference = reference.as_reference()?;
        if !self.externals.contains_key(&reference) {
            let object = self.document.load_object(reference).ok()?;
            let is_form =
                object.as_dict()?.get("Subtype").and_then(Object::as_name) == Some("Form");
            let cipher = || self.cipher.get_or_init(|| resources::cipher(self.document)).as_ref();
            let content =
                is_form.then(|| resources::content(&object, reference, cipher())).flatten();
            let operators = content.and_then(|content| parse_content_stream(&content).ok());
            let resources = Resources::of(self.document, &object);
            let dictionary = Object::Dictionary(object.as_dict()?.clone());
            self.externals
                .insert(reference, Rc::new(External { dictionary, operators, resources }));
        }
        self.externals.get(&reference).cloned()
    }

    fn place(
        &mut self,
        external: &External,
        outer: &Resources,
        mut brush: Brush,
        nesting: usize,
        is_off: bool,
    ) {
        let Some(entries) = external.dictionary.as_dict() else { return };
        let is_off = is_off || entries.get("OC").is_some_and(|layer| self.is_off(layer));
        let own = |key| entry(self.document, &external.dictionary, key);
        let Some([x0, y0, x1, y1]) = numbers(own("BBox")) else {
            if !is_off {
                self.picture(&brush, !entries.contains_key("SMask"));
            }
            return;
        };
        brush.matrix *= numbers(own("Matrix")).map_or(Affine::IDENTITY, Affine::new);
        let frame = brush.square(Rect::new(x0, y0, x1, y1).abs(), Paint::Unknown);
        let Some(operators) = &external.operators else {
            return self.add([frame], &brush);
        };
        brush.clip_to((frame.bounds, frame.fills(frame.bounds.inset(-0.5))));
        if entries.contains_key("Group") {
            brush.opacity *= std::mem::replace(&mut brush.fill.opacity, 1.0);
            brush.is_in_mixed_form |= brush.blends || brush.is_masked;
        }
        self.run(
            operators,
            external.resources.as_ref().unwrap_or(outer),
            brush,
            nesting + 1,
            is_off,
        );
    }
}
