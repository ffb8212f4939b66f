//! DOCX, PPTX and ODT as Markdown. Their XML differs mostly in names, so one walker reads all.

use std::collections::HashMap;

use anyhow::{Context, Result};
use roxmltree::{Document, Node};

use super::Extracted;
use super::package::Package;

/// Deleted text, comments, field codes, and second copies of the same content.
const UNSEEN: [&str; 8] = [
    "del",
    "moveFrom",
    "tracked-changes",
    "annotation",
    "instrText",
    "Fallback",
    "pPr",
    "note-citation",
];

pub fn docx(bytes: &[u8]) -> Result<Extracted> {
    let mut package = Package::open(bytes)?;
    let styles = package.optional("word/styles.xml")?;
    let walker = Walker {
        has_bare_text: false,
        heading_styles: styles.as_deref().map(heading_styles).transpose()?.unwrap_or_default(),
    };
    let mut text = walker.part(&package.part("word/document.xml")?)?;
    for notes in ["word/footnotes.xml", "word/endnotes.xml"] {
        text.extend(package.optional(notes)?.map(|xml| walker.part(&xml)).transpose()?);
    }
    Ok(Extracted::of_text(text).titled())
}

pub fn odt(bytes: &[u8]) -> Result<Extracted> {
    let walker = Walker { has_bare_text: true, heading_styles: HashMap::new() };
    Ok(Extracted::of_text(walker.part(&Package::open(bytes)?.part("content.xml")?)?).titled())
}

pub fn pptx(bytes: &[u8]) -> Result<Extracted> {
    let (mut package, walker) =
        (Package::open(bytes)?, Walker { has_bare_text: false, heading_styles: HashMap::new() });
    let (presentation, slides) =
        (package.part("ppt/presentation.xml")?, relations(&mut package, "ppt/presentation.xml")?);
    let mut texts = Vec::new();
    // The order of the slides is this list's, not that of their file names.
    for slide in parse(&presentation)?.descendants().filter(|node| name(*node) == "sldId") {
        let id = slide
            .attributes()
            .find(|attribute| attribute.name() == "id" && attribute.namespace().is_some());
        let path =
            id.and_then(|id| slides.get(id.value())).context("it is broken: a slide is missing")?;
        let mut text = walker.part(&package.part(path)?)?;
        for notes in
            relations(&mut package, path)?.values().filter(|path| path.contains("notesSlides/"))
        {
            text.extend(package.optional(notes)?.map(|xml| walker.part(&xml)).transpose()?);
        }
        texts.push(text);
    }
    Ok(Extracted::of_pages(texts).titled())
}

fn parse(xml: &str) -> Result<Document<'_>> {
    Document::parse(xml).context("its XML is broken")
}

fn name<'a>(node: Node<'a, '_>) -> &'a str {
    node.tag_name().name()
}

fn attribute<'a>(node: Node<'a, '_>, local_name: &str) -> Option<&'a str> {
    node.attributes()
        .find(|attribute| attribute.name() == local_name)
        .map(|attribute| attribute.value())
}

fn child<'a, 'x>(node: Node<'a, 'x>, wanted: &str) -> Option<Node<'a, 'x>> {
    node.children().find(|child| name(*child) == wanted)
}

/// The paths that a part refers to, by id.
fn relations(package: &mut Package<'_>, part: &str) -> Result<HashMap<String, String>> {
    let (folder, file) = part.rsplit_once('/').unwrap_or(("", part));
    let Some(xml) = package.optional(&format!("{folder}/_rels/{file}.rels"))? else {
        return Ok(HashMap::new());
    };
    let resolve = |target: &str| match (target.strip_prefix('/'), target.strip_prefix("../")) {
        (Some(absolute), _) => absolute.to_owned(),
        (_, Some(beside)) => {
            format!("{}/{beside}", folder.rsplit_once('/').map_or("", |(parent, _)| parent))
        }
        _ => format!("{folder}/{target}"),
    };
    Ok(parse(&xml)?
        .descendants()
        .filter_map(|node| {
            Some((attribute(node, "Id")?.to_owned(), resolve(attribute(node, "Target")?)))
        })
        .collect())
}

/// Heading levels by style id. German Word calls the id `berschrift1`, but keeps the English name.
fn heading_styles(xml: &str) -> Result<HashMap<String, usize>> {
    let level = |style: Node<'_, '_>| {
        let title = attribute(child(style, "name")?, "val")?.to_lowercase();
        let level =
            if title == "title" { 1 } else { title.strip_prefix("heading ")?.parse().ok()? };
        Some((attribute(style, "styleId")?.to_owned(), level))
    };
    Ok(parse(xml)?.descendants().filter(|node| name(*node) == "style").filter_map(level).collect())
}

struct Walker {
    /// ODT has text directly in its paragraphs; the others only inside `t`.
    has_bare_text: bool,
    heading_styles: HashMap<String, usize>,
}

impl Walker {
    fn part(&self, xml: &str) -> Result<String> {
        Ok(self.blocks(parse(xml)?.root()))
    }

    fn blocks(&self, parent: Node<'_, '_>) -> String {
        let block = |node: Node<'_, '_>| match name(node) {
            "p" | "h" => match self.inline(node).trim() {
                "" => String::new(),
                text => format!("{}{text}\n\n", self.marker(node)),
            },
            "tbl" | "table" => self.table(node),
            other if UNSEEN.contains(&other) => String::new(),
            _ => self.blocks(node),
        };
        parent.children().map(block).collect()
    }

    fn marker(&self, paragraph: Node<'_, '_>) -> String {
        let property = |wanted| child(child(paragraph, "pPr")?, wanted);
        let styled = || self.heading_styles.get(attribute(property("pStyle")?, "val")?).copied();
        let slide_title = || {
            let placeholder =
                paragraph.parent()?.parent()?.descendants().find(|node| name(*node) == "ph")?;
            matches!(attribute(placeholder, "type")?, "title" | "ctrTitle").then_some(1)
        };
        let outlined = (name(paragraph) == "h").then(|| {
            attribute(paragraph, "outline-level").and_then(|level| level.parse().ok()).unwrap_or(1)
        });
        let is_on_slide = paragraph.parent().is_some_and(|parent| name(parent) == "txBody");
        match outlined.or_else(styled).or_else(|| is_on_slide.then(slide_title)?) {
            Some(level) => format!("{} ", "#".repeat(level.clamp(1, 6))),
            None if property("numPr").is_some()
                || paragraph.parent().is_some_and(|parent| name(parent) == "list-item") =>
            {
                "- ".to_owned()
            }
            None => String::new(),
        }
    }

    fn inline(&self, parent: Node<'_, '_>) -> String {
        let piece = |node: Node<'_, '_>| match name(node) {
            _ if node.is_text() => node
                .text()
                .filter(|_| self.has_bare_text || name(parent) == "t")
                .unwrap_or_default()
                .to_owned(),
            "tab" | "s" => " ".to_owned(),
            "br" | "cr" | "line-break" => "\n".to_owned(),
            "noBreakHyphen" => "-".to_owned(),
            // A text box or a footnote inside a paragraph.
            "p" | "h" => format!(" {} ", self.inline(node)),
            other if UNSEEN.contains(&other) => String::new(),
            _ => self.inline(node),
        };
        parent.children().map(piece).collect()
    }

    fn table(&self, table: Node<'_, '_>) -> String {
        let nearest = |node: Node<'_, '_>, kinds: [&str; 2]| {
            node.ancestors()
                .skip(1)
                .find(|outer| kinds.contains(&name(*outer)))
                .map(|outer| outer.id())
        };
        let rows = table.descendants().filter(|node| {
            matches!(name(*node), "tr" | "table-row")
                && nearest(*node, ["tbl", "table"]) == Some(table.id())
        });
        let mut markdown = String::new();
        for (index, row) in rows.enumerate() {
            let is_cell = |node: &Node<'_, '_>| {
                matches!(name(*node), "tc" | "table-cell" | "covered-table-cell")
                    && nearest(*node, ["tr", "table-row"]) == Some(row.id())
            };
            let text = |cell| {
                self.inline(cell)
                    .split_whitespace()
                    .collect::<Vec<_>>()
                    .join(" ")
                    .replace('|', "\\|")
            };
            let cells: Vec<_> = row.descendants().filter(is_cell).map(text).collect();
            markdown += &format!("| {} |\n", cells.join(" | "));
            if index == 0 {
                markdown += &format!("|{}\n", "---|".repeat(cells.len()));
            }
        }
        markdown + "\n"
    }
}
