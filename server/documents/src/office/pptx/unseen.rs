//! Finds the shapes and runs of a slide that a person cannot see.

use std::collections::{HashMap, HashSet};

use anyhow::Result;
use kurbo::{Affine, Rect};
use roxmltree::{Document, Node, NodeId};

use super::paints::{Design, placeholder};
use super::places::{self, Place};
use crate::sight::{self, Paint, Shape};
use crate::theme::Theme;
use crate::xml::{self, attribute, child, is_true, name, property};
use crate::{Package, losses};

/// A slide's layout and master, which many slides share.
pub struct Templates {
    /// The bytes that were read for them.
    pub size: usize,
    texts: Vec<String>,
    theme: Theme,
}

impl Templates {
    pub fn of(package: &Package, layout: Option<&str>) -> Result<Self> {
        let mut templates = Self { size: 0, texts: Vec::new(), theme: Theme::default() };
        let Some(layout) = layout else { return Ok(templates) };
        templates.texts.extend(package.optional(layout)?);
        if let Some(master) =
            package.relations(layout)?.iter().find(|own| own.kind == "slideMaster")
        {
            templates.texts.extend(package.optional(&master.path)?);
            templates.theme = Theme::of(package, &master.path)?;
            let themes =
                package.relations(&master.path)?.into_iter().filter(|own| own.kind == "theme");
            templates.size =
                themes.take(1).filter_map(|own| package.bytes(&own.path)).map(<[u8]>::len).sum();
        }
        templates.size += templates.texts.iter().map(String::len).sum::<usize>();
        Ok(templates)
    }
}

#[derive(Default)]
pub struct Unseen {
    /// Shapes and runs, each with the kind of hidden content that it is.
    pub nodes: HashMap<NodeId, &'static str>,
    pub warning: Option<&'static str>,
}

/// A shape of the slide itself.
struct Item<'a> {
    lineage: Vec<Node<'a, 'a>>,
    place: Option<Place>,
    /// How many shapes are painted up to it and with it.
    depth: usize,
}

struct Stage<'a> {
    design: Design<'a>,
    background: Paint,
    /// The ids of the shapes that come, go, move or change their colour during the show.
    animated: HashSet<&'a str>,
    shapes: Vec<Shape>,
    items: Vec<Item<'a>>,
}

pub fn find(slide: Node<'_, '_>, templates: &Templates, presentation: Node<'_, '_>) -> Unseen {
    let documents: Vec<_> =
        templates.texts.iter().filter_map(|text| xml::parse(text).ok()).collect();
    let mut design = Design {
        theme: templates.theme.clone(),
        templates: documents.iter().map(Document::root_element).collect(),
        defaults: property(presentation, &["defaultTextStyle"]),
    };
    let parts: Vec<_> = std::iter::once(slide).chain(design.templates.iter().copied()).collect();
    let roles =
        |part| property(part, &["clrMapOvr", "overrideClrMapping"]).or(property(part, &["clrMap"]));
    if let Some(map) = parts.iter().copied().find_map(roles) {
        design.theme.assign_roles(map);
    }
    let targets = child(slide, "timing").into_iter().flat_map(|timing| timing.descendants());
    let mut stage = Stage {
        background: design.background(slide),
        design,
        animated: targets.filter_map(|target| attribute(target, "spid")).collect(),
        shapes: Vec::new(),
        items: Vec::new(),
    };
    let stands_alone =
        |part: &Node<'_, '_>| matches!(attribute(*part, "showMasterSp"), Some("0" | "false"));
    let shown = parts.iter().position(stands_alone).map_or(parts.len(), |last| last + 1);
    for part in parts[..shown].iter().rev() {
        if let Some(tree) = property(*part, &["cSld", "spTree"]) {
            stage.paint(tree, Affine::IDENTITY, *part == slide, false);
        }
    }
    stage.judge(property(presentation, &["sldSz"]).and_then(places::size))
}

impl<'a> Stage<'a> {
    fn paint(&mut self, group: Node<'a, 'a>, outer: Affine, is_on_slide: bool, moves: bool) {
        for shape in group.children() {
            if ["AlternateContent", "Choice"].contains(&name(shape)) {
                self.paint(shape, outer, is_on_slide, moves);
            }
            let about = shape.first_element_child().and_then(|own| property(own, &["cNvPr"]));
            let says = |wanted| about.and_then(|about| attribute(about, wanted));
            let is_shown = ["sp", "pic", "graphicFrame", "grpSp"].contains(&name(shape))
                && !is_true(says("hidden"))
                && (is_on_slide || placeholder(shape).is_none());
            if !is_shown {
                continue;
            }
            let moves =
                moves || is_on_slide && says("id").is_some_and(|id| self.animated.contains(id));
            let lineage = self.design.lineage(shape);
            let place = Place::of(&lineage, outer);
            if name(shape) == "grpSp" {
                self.paint(shape, place.map_or(outer, |own| own.inside(shape)), is_on_slide, moves);
                continue;
            }
            let paint = match name(shape) {
                "sp" => self.design.fill(&lineage, self.background),
                _ => Paint::Unknown,
            };
            // A show leaves out a placeholder that holds nothing.
            let is_empty = name(shape) == "sp" && placeholder(shape).is_some() && !has_text(shape);
            if let Some(place) = place.filter(|_| !paint.is_clear()) {
                let mut painted = place.shape(&lineage, paint);
                if moves || is_empty {
                    painted.outline.clear();
                }
                self.shapes.push(painted);
            }
            if is_on_slide {
                self.items.push(Item {
                    lineage,
                    place: place.filter(|_| !moves),
                    depth: self.shapes.len(),
                });
            }
        }
    }

    fn judge(&self, size: Option<(f64, f64)>) -> Unseen {
        let mut unseen = Unseen::default();
        let slide = size.map(|size| Rect::from_origin_size((0.0, 0.0), size));
        let is_crowded = sight::is_too_crowded(self.items.len(), &self.shapes);
        unseen.warning = is_crowded.then_some(sight::UNCHECKED);
        for Item { lineage, place, depth } in &self.items {
            let shape = lineage[0];
            if place.zip(slide).is_some_and(|(place, slide)| !place.bounds().overlaps(slide)) {
                unseen.nodes.insert(shape.id(), "shapes");
                continue;
            }
            if name(shape) != "graphicFrame" && !has_text(shape) {
                continue;
            }
            let (behind, in_front) = self.shapes.split_at(*depth);
            let mut ground = if self.shapes.is_empty() { self.background } else { Paint::Unknown };
            if let Some(place) = place.filter(|_| !is_crowded) {
                let area = place.text_area(lineage, &self.design);
                if sight::is_covered(area, in_front) {
                    unseen.nodes.insert(shape.id(), losses::COVERED_TEXT);
                    continue;
                }
                let reaches_in = |other: &Shape| {
                    other.paint.is_opaque()
                        && !other.outline.is_empty()
                        && other.bounds.intersect(area).area() > 0.0
                };
                if in_front.iter().any(reaches_in) {
                    unseen.warning = Some(
                        "on these slides a shape may cover a part of a text, which was read whole",
                    );
                }
                // A table lies on what is behind it, not on itself.
                let behind = &behind[..behind.len() - usize::from(name(shape) == "graphicFrame")];
                ground = sight::backdrop(area, self.background, behind);
            }
            self.judge_runs(lineage, ground, &mut unseen);
        }
        unseen
    }

    fn judge_runs(&self, lineage: &[Node<'a, 'a>], ground: Paint, unseen: &mut Unseen) {
        let shape = lineage[0];
        let own = self.design.fill(lineage, self.background);
        let has_table_style =
            shape.descendants().any(|own| ["tableStyleId", "tableStyle"].contains(&name(own)));
        // Where a master gives its placeholders no colour, some programs pick one that shows.
        let usual = if has_table_style || placeholder(shape).is_some() {
            Paint::Unknown
        } else {
            self.design.theme.colour("tx1")
        };
        for body in shape.descendants().filter(|own| name(*own) == "txBody") {
            let cell = body.parent().filter(|parent| name(*parent) == "tc");
            let fill = cell.and_then(|cell| self.design.theme.fill_in(property(cell, &["tcPr"])?));
            let behind = match fill {
                Some(fill) if fill.is_opaque() => fill,
                _ if has_table_style => Paint::Unknown,
                Some(fill) => fill.over(ground),
                None if own.is_opaque() && is_filled_out(lineage) => own,
                None => ground,
            };
            for paragraph in body.children().filter(|own| name(*own) == "p") {
                let mut styles = self.design.paragraph_styles(paragraph, lineage);
                if has_table_style {
                    styles.retain(|style| name(*style) == "pPr");
                }
                let runs = paragraph.children().filter(|run| has_text(*run));
                let hidden = runs.filter(|run| self.design.hides(*run, &styles, usual, behind));
                unseen.nodes.extend(hidden.map(|run| (run.id(), losses::UNSEEN_TEXT)));
            }
        }
    }
}

/// Whether all of a shape's text lies on its fill, as it does not in a frame or a bracket.
fn is_filled_out(lineage: &[Node<'_, '_>]) -> bool {
    matches!(places::geometry(lineage), "rect" | "roundRect" | "ellipse")
}

fn has_text(node: Node<'_, '_>) -> bool {
    node.descendants()
        .any(|own| own.is_text() && own.text().is_some_and(|text| !text.trim().is_empty()))
}
