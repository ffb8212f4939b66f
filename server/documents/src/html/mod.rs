//! HTML as Markdown. The text is read and never rendered, so nothing in it is escaped.

mod css;
mod paints;
mod styles;
mod tables;

use std::collections::HashMap;

use anydoc::model::MarkerKind;
use scraper::{ElementRef, Html, Node};

use super::marks::{self, Line, Position};
use super::symbols::{self, Font};
use super::{Extracted, Losses, losses};
use crate::tables::{Cell, Row, grid};
pub use paints::Viewer;
use paints::{Doubts, Paints};
use styles::Styles;
use tables::{cells, is, span};

const UNSEEN: [&str; 7] = ["head", "title", "script", "style", "template", "noscript", "datalist"];
const INLINE: [&str; 33] = [
    "a", "abbr", "b", "bdi", "bdo", "big", "cite", "code", "data", "del", "dfn", "em", "font", "i",
    "ins", "kbd", "label", "mark", "nobr", "q", "s", "samp", "small", "span", "strike", "strong",
    "sub", "sup", "time", "tt", "u", "var", "wbr",
];

pub fn read(html: &str, viewer: Viewer, losses: &mut Losses) -> Extracted {
    let page = Html::parse_document(html);
    let root = page.root_element();
    let styles = Styles::of(&page);
    let mut writer = Writer {
        doubts: Doubts::of(root, &styles, viewer),
        styles,
        footnotes: footnotes(root),
        losses,
        blocks: Vec::new(),
        line: Line::default(),
    };
    // A page may hide its whole body until a script has run.
    let bodies = root.child_elements().filter(|part| part.value().name() != "head");
    let blocks = writer.apart(|writer| {
        for body in bodies {
            let paints =
                |outer, own| writer.doubts.paints(own, &writer.styles.of_element(own), outer);
            let paints = [root, body].into_iter().fold(Paints::default(), paints);
            writer.children(body, Look { paints, ..Look::default() });
        }
    });

    let mut extracted = Extracted::of_text(blocks.join("\n\n"));
    let head = root.child_elements().take(1).flat_map(|head| head.child_elements());
    for title in head.filter(|element| element.value().name() == "title").take(1) {
        let title = title.text().flat_map(str::split_whitespace).collect::<Vec<_>>().join(" ");
        extracted.metadata.extend((!title.is_empty()).then(|| ("title".to_owned(), title.into())));
    }
    extracted.titled()
}

/// The labels of the list items that a raised link points to, by their ids.
fn footnotes(root: ElementRef<'_>) -> HashMap<String, String> {
    let is_sup = |node: &Node| node.as_element().is_some_and(|element| element.name() == "sup");
    let label = |link: ElementRef<'_>| {
        let id = link.attr("href")?.strip_prefix('#')?;
        let label: String =
            link.text().flat_map(str::chars).filter(|c| c.is_alphanumeric()).collect();
        let is_raised =
            link.parent().into_iter().chain(link.children()).any(|node| is_sup(node.value()));
        (is_raised && !label.is_empty()).then(|| (id.to_owned(), label))
    };
    let mut labels: HashMap<_, _> = root.descendent_elements().filter_map(label).collect();
    let notes = root.descendent_elements().filter(|note| is(note, &["li", "p", "aside"]));
    notes.filter_map(|note| labels.remove_entry(note.attr("id")?)).collect()
}

/// What text inherits from the elements around it.
#[derive(Clone, Copy, Default)]
struct Look {
    is_struck: bool,
    position: Position,
    font: Option<Font>,
    keeps_lines: bool,
    has_no_size: bool,
    paints: Paints,
    /// These two are not inherited.
    is_block: bool,
    spreads_children: bool,
}

struct Writer<'a> {
    styles: Styles,
    doubts: Doubts,
    footnotes: HashMap<String, String>,
    losses: &'a mut Losses,
    blocks: Vec<String>,
    /// The paragraph that is not finished yet.
    line: Line,
}

impl Writer<'_> {
    /// `None` for an element that is left out.
    fn look(&mut self, element: ElementRef<'_>, outer: Look) -> Option<Look> {
        let name = element.value().name();
        let style = self.styles.of_element(element);
        if UNSEEN.contains(&name) {
            return None;
        }
        let is_hidden = style.hides()
            || element.attr("hidden").is_some_and(|how| how != "until-found")
            || name == "dialog" && element.attr("open").is_none();
        if is_hidden && !self.losses.includes_hidden() {
            if element.text().any(|text| !text.trim().is_empty()) {
                self.losses.hides("text");
            }
            return None;
        }
        let position =
            style.get("vertical-align").unwrap_or(if name == "sup" { "super" } else { name });
        let display = style.get("display").unwrap_or_default();
        let sets_size = name == "table"
            || style.get("font-size").or(style.get("font")).or(element.attr("size")).is_some();
        let font = style.get("font-family").or(element.attr("face"));
        Some(Look {
            is_struck: outer.is_struck
                || ["del", "s", "strike"].contains(&name)
                || style.get("text-decoration").is_some_and(|lines| lines.contains("line-through")),
            position: match position {
                "super" | "sub" => Position::named(position),
                _ => outer.position,
            },
            font: font.map_or(outer.font, |fonts| Font::named(fonts.trim_matches('"'))),
            keeps_lines: outer.keeps_lines || name == "pre",
            has_no_size: style.is_zero("font-size") || outer.has_no_size && !sets_size,
            paints: self.doubts.paints(element, &style, outer.paints),
            is_block: ["block", "flex", "grid", "list-item", "table-row"].contains(&display),
            spreads_children: ["flex", "grid", "table-row"]
                .iter()
                .any(|end| display.ends_with(end)),
        })
    }

    fn end_line(&mut self) {
        let line = std::mem::take(&mut self.line).finish();
        self.blocks.extend((!line.is_empty()).then_some(line));
    }

    fn block(&mut self, text: String) {
        self.end_line();
        self.blocks.extend((!text.trim().is_empty()).then(|| text.trim_end().to_owned()));
    }

    /// The blocks that `write` writes, which do not join the others.
    fn apart(&mut self, write: impl FnOnce(&mut Self)) -> Vec<String> {
        self.end_line();
        let before = std::mem::take(&mut self.blocks);
        write(self);
        self.end_line();
        std::mem::replace(&mut self.blocks, before)
    }

    fn leaves_out(&mut self, text: &str, look: Look) -> bool {
        if text.trim().is_empty() {
            return false;
        }
        if self.doubts.concern(look.paints) {
            self.losses.doubt_text();
        }
        look.has_no_size && self.losses.hides("text")
            || look.paints.hide_text() && self.losses.hides(losses::UNSEEN_TEXT)
    }

    /// The text of an element, as it is written.
    fn code(&mut self, element: ElementRef<'_>, look: Look, code: &mut String) {
        for node in element.children() {
            if let Some(text) = node.value().as_text().filter(|text| !self.leaves_out(text, look)) {
                *code += text;
            } else if let Some(inner) = ElementRef::wrap(node)
                && let Some(look) = self.look(inner, look)
            {
                self.code(inner, look, code);
            }
        }
    }

    fn text(&mut self, text: &str, look: Look) {
        if self.leaves_out(text, look) {
            // What has a size still keeps its neighbours apart.
            return self.line.push(if look.has_no_size { "" } else { " " }, look.is_struck);
        }
        let text = text.replace(|c| c == '\u{a0}' || c == '\n' && !look.keeps_lines, " ");
        let text = symbols::read(&text, look.font, self.losses);
        self.line.push(&look.position.write(&text), look.is_struck);
    }

    fn children(&mut self, parent: ElementRef<'_>, look: Look) {
        for node in parent.children() {
            if look.spreads_children {
                self.line.push(" ", look.is_struck);
            }
            match (node.value(), ElementRef::wrap(node)) {
                (Node::Text(text), _) => self.text(text, look),
                (_, Some(element)) => self.element(element, look),
                _ => {}
            }
        }
    }

    fn element(&mut self, element: ElementRef<'_>, outer: Look) {
        let Some(look) = self.look(element, outer) else { return };
        let name = element.value().name();
        let inner = |writer: &mut Self| writer.apart(|writer| writer.children(element, look));
        if let Some(label) = element.attr("id").and_then(|id| self.footnotes.get(id)).cloned() {
            let note = marks::footnote(&label, &inner(self));
            return self.block(note);
        }
        let is_code = || element.descendent_elements().skip(1).all(|inner| is(&inner, &["code"]));
        match name {
            "br" => self.line.push("\n", false),
            "a" => self.link(element, look),
            "input" | "select" => self.control(element, look),
            "img" | "svg" | "canvas" => {
                self.losses.unread(losses::PICTURES);
                // The picture shows, whatever the colour of the text that describes it.
                let look = Look { paints: Paints::default(), ..look };
                self.text(&format!(" {} ", element.attr("alt").unwrap_or_default()), look);
            }
            "iframe" | "frame" | "object" | "embed" | "video" | "audio" => {
                self.losses.unread(losses::OBJECTS)
            }
            "mfrac" | "msup" | "msub" | "msqrt" => self.formula(element, look),
            "ul" | "ol" | "menu" => self.list(element, look),
            "table" if !tables::is_layout(element) => self.table(element, look),
            "pre" if is_code() => {
                let mut code = String::new();
                self.code(element, look, &mut code);
                self.block(marks::code(&code));
            }
            "h1" | "h2" | "h3" | "h4" | "h5" | "h6" | "blockquote" => {
                let blocks = inner(self);
                if !blocks.is_empty() {
                    self.block(match name[1..].parse() {
                        Ok(level) => marks::heading(level, &blocks.join(" ")),
                        Err(_) => marks::quote(&blocks),
                    });
                }
            }
            _ => {
                let is_foreign = name.contains(':') || is_mathml(element);
                if is_foreign || INLINE.contains(&name) && !look.is_block {
                    return self.children(element, look);
                }
                self.end_line();
                self.children(element, look);
                self.end_line();
            }
        }
    }

    fn link(&mut self, link: ElementRef<'_>, look: Look) {
        let target = link.attr("href").unwrap_or_default().trim();
        if let Some(label) = target.strip_prefix('#').and_then(|id| self.footnotes.get(id)) {
            return self.line.push(&format!("[^{label}]"), false);
        }
        let is_inline = |inner: ElementRef<'_>| INLINE.contains(&inner.value().name());
        let is_local = ["#", "javascript:", "data:"].iter().any(|start| target.starts_with(start));
        if target.is_empty() || is_local {
            self.children(link, look);
        } else if link.descendent_elements().all(is_inline) {
            let before = std::mem::take(&mut self.line);
            self.children(link, look);
            let text = std::mem::replace(&mut self.line, before);
            self.line.link(text, target);
        } else {
            self.children(link, look);
            self.line.push(&format!(" <{target}> "), false);
        }
    }

    fn control(&mut self, control: ElementRef<'_>, look: Look) {
        let options = || control.descendent_elements().filter(|inner| is(inner, &["option"]));
        let chosen =
            options().find(|option| option.attr("selected").is_some()).or(options().next());
        let text = match control.attr("type").unwrap_or_default().to_ascii_lowercase().as_str() {
            "checkbox" | "radio" => marks::check_box(control.attr("checked").is_some()).to_owned(),
            "hidden" | "password" => return,
            _ => chosen.map_or(control.attr("value").unwrap_or_default().into(), |option| {
                option.text().collect()
            }),
        };
        self.text(&format!(" {text} "), look);
    }

    /// MathML whose parts would otherwise run together.
    fn formula(&mut self, formula: ElementRef<'_>, look: Look) {
        let (start, between) = match formula.value().name() {
            "mfrac" => ("(", ")/("),
            "msup" => ("(", ")^("),
            "msub" => ("(", ")_("),
            _ => ("√(", ""),
        };
        self.text(start, look);
        for (nth, part) in formula.child_elements().enumerate() {
            self.text(if nth > 0 { between } else { "" }, look);
            self.element(part, look);
        }
        self.text(")", look);
    }

    fn list(&mut self, list: ElementRef<'_>, look: Look) {
        let kind = match (list.value().name(), list.attr("type")) {
            ("ol", Some("a")) => MarkerKind::LowerAlpha,
            ("ol", Some("A")) => MarkerKind::UpperAlpha,
            ("ol", Some("i")) => MarkerKind::LowerRoman,
            ("ol", Some("I")) => MarkerKind::UpperRoman,
            ("ol", _) => MarkerKind::Decimal,
            _ => MarkerKind::Bullet,
        };
        let given = |element: ElementRef<'_>, name| element.attr(name)?.trim().parse::<u64>().ok();
        let (step, first) = match list.attr("reversed") {
            Some(_) => (-1, list.child_elements().count() as u64),
            None => (1, 1),
        };
        let mut items = Vec::new();
        let mut number = given(list, "start").unwrap_or(first);
        for node in list.children() {
            let item = ElementRef::wrap(node);
            let blocks = self.apart(|writer| match (item, node.value()) {
                (Some(item), _) => writer.element(item, look),
                (_, Node::Text(text)) => writer.text(text, look),
                _ => {}
            });
            match item.filter(|item| item.value().name() == "li") {
                Some(item) if blocks.first().is_some_and(|first| !first.starts_with("[^")) => {
                    number = given(item, "value").unwrap_or(number);
                    items.push(marks::item(&kind.label(number), &blocks));
                    number = number.saturating_add_signed(step);
                }
                _ => items.extend(blocks),
            }
        }
        self.block(items.join("\n"));
    }

    fn table(&mut self, table: ElementRef<'_>, look: Look) {
        // The head comes first and the foot last, wherever they stand.
        let mut parts: Vec<_> = table.child_elements().collect();
        let order = ["caption", "thead", "tbody", "tfoot"];
        parts.sort_by_key(|part| order.iter().position(|name| is(part, &[name])));
        let mut rows = Vec::<Row>::new();
        let mut header_rows = 0;
        for part in parts {
            if is(&part, &["caption"]) {
                self.element(part, look);
            }
            let Some(look) = self.look(part, look).filter(|_| is(&part, &order[1..])) else {
                continue;
            };
            let mut spanning = Vec::new();
            for row in part.child_elements().filter(|row| is(row, &["tr"])) {
                let Some(look) = self.look(row, look) else { continue };
                let is_label = |cell: ElementRef<'_>| {
                    is(&cell, &["th"]) || cell.text().all(|text| text.trim().is_empty())
                };
                let is_head =
                    is(&part, &["thead"]) || cells(row).all(is_label) && cells(row).count() > 1;
                header_rows += usize::from(is_head && header_rows == rows.len() + spanning.len());
                spanning.push(cells(row).filter_map(|cell| self.cell(cell, look)).collect());
            }
            // No cell reaches from one part into the next.
            rows.extend(grid::place(spanning));
        }
        for column in tables::collapsed_columns(table, &self.styles) {
            let cells = rows.iter_mut().filter_map(|row| row.cells.get_mut(column));
            for cell in cells.filter(|cell| cell.is_filled() && self.losses.hides("columns")) {
                *cell = Cell::Empty;
            }
        }
        self.block(grid::markdown(rows, header_rows));
    }

    /// With the rows and the columns that it spans.
    fn cell(&mut self, cell: ElementRef<'_>, look: Look) -> Option<(Cell, usize, usize)> {
        let text = match self.look(cell, look) {
            Some(look) => self.apart(|writer| writer.children(cell, look)).join(" "),
            // An invisible cell keeps its place, and one that is not displayed has none.
            None if self.styles.of_element(cell).get("visibility").is_some() => String::new(),
            None => return None,
        };
        let rows = Some(span(cell, "rowspan")).filter(|rows| *rows > 0).unwrap_or(usize::MAX);
        Some((Cell::from_text(&text), rows, span(cell, "colspan")))
    }
}

fn is_mathml(element: ElementRef<'_>) -> bool {
    element.value().name.ns.ends_with("MathML")
}
