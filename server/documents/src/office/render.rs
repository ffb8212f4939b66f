//! `anydoc`'s model of a document as Markdown, with our tables and marks.

use anydoc::model::{Block, CellSlot, Document, Inline, LinkTarget, List, Table};

use crate::marks::{self, Line, Position};
use crate::tables::{Cell, Row, grid};
use crate::{Losses, losses, symbols};

pub struct Renderer<'a> {
    document: &'a Document,
    losses: &'a mut Losses,
    /// The ids of the notes that were referred to. Only these are shown, under their place here.
    notes: Vec<&'a str>,
    /// Bold stands for raised, and italic for hidden: see [`super::doc`].
    pub has_borrowed_styles: bool,
}

impl<'a> Renderer<'a> {
    pub fn new(document: &'a Document, losses: &'a mut Losses) -> Self {
        Self { document, losses, notes: Vec::new(), has_borrowed_styles: false }
    }

    /// The blocks, and then their footnotes.
    pub fn markdown(&mut self, blocks: &'a [Block]) -> String {
        let mut texts = self.blocks(blocks);
        for (number, id) in (1..).zip(self.notes.clone()) {
            if let Some(note) = self.document.notes.iter().find(|note| note.id == id) {
                texts.push(marks::footnote(&format!("{number}"), &self.blocks(&note.blocks)));
            }
        }
        texts.join("\n\n")
    }

    fn blocks(&mut self, blocks: &'a [Block]) -> Vec<String> {
        blocks.iter().map(|block| self.block(block)).filter(|text| !text.is_empty()).collect()
    }

    fn block(&mut self, block: &'a Block) -> String {
        match block {
            Block::Paragraph(content) => self.line(content).finish(),
            Block::Heading { level, content, .. } => match self.line(content).finish() {
                text if text.is_empty() => text,
                text => marks::heading(usize::from(*level), &text),
            },
            Block::List(list) => self.list(list),
            Block::Table(table) => self.table(table),
            Block::BlockQuote(inner) => match self.blocks(inner) {
                blocks if blocks.is_empty() => String::new(),
                blocks => marks::quote(&blocks),
            },
            Block::CodeBlock { text, .. } => marks::code(text),
            Block::Math(tex) => formula(tex),
            Block::Rule => String::new(),
        }
    }

    fn list(&mut self, list: &'a List) -> String {
        let mut items = Vec::new();
        for (nth, item) in (0..).zip(&list.items) {
            let counted = || list.marker.label(list.start.saturating_add(nth));
            let label = item.marker_label.clone().unwrap_or_else(counted);
            items.push(marks::item(label.trim(), &self.blocks(&item.blocks)));
        }
        items.retain(|item| !item.is_empty());
        items.join("\n")
    }

    fn table(&mut self, table: &'a Table) -> String {
        let cells = || {
            table.grid.iter().flatten().filter_map(|slot| match slot {
                CellSlot::Origin(cell) => Some(cell),
                CellSlot::Covered { .. } => None,
            })
        };
        // A frame around text, or around other tables.
        let holds_table =
            cells().flat_map(|cell| &cell.blocks).any(|block| matches!(block, Block::Table(_)));
        if table.grid.iter().all(|row| row.len() < 2) || holds_table && table.header_rows == 0 {
            let blocks: Vec<_> = cells().flat_map(|cell| self.blocks(&cell.blocks)).collect();
            return blocks.join("\n\n");
        }
        let mut rows = Vec::new();
        for (line, slots) in table.grid.iter().enumerate() {
            let cell = |(column, slot): (usize, &'a CellSlot)| match slot {
                CellSlot::Origin(cell) => {
                    let blocks = self.blocks(&cell.blocks);
                    let bare: Vec<_> =
                        blocks.iter().map(|text| without_heading_mark(text)).collect();
                    Cell::from_text(&bare.join(" "))
                }
                CellSlot::Covered { origin_row, origin_col } => {
                    Cell::covered(line - origin_row, column - origin_col).unwrap_or(Cell::Empty)
                }
            };
            rows.push(Row { line, cells: slots.iter().enumerate().map(cell).collect() });
        }
        grid::markdown(rows, table.header_rows).trim_end().to_owned()
    }

    fn line(&mut self, content: &'a [Inline]) -> Line {
        let mut line = Line::default();
        for inline in content {
            match inline {
                Inline::Text { text, style } => {
                    let is_hidden = self.has_borrowed_styles && style.italic;
                    let is_raised = self.has_borrowed_styles && style.bold;
                    if is_hidden && !text.trim().is_empty() && self.losses.hides("text") {
                        continue;
                    } else if text.contains(symbols::is_private) {
                        self.losses.unread("symbols");
                    }
                    let position = if is_raised { Position::Raised } else { Position::OnLine };
                    let text = text.replace(symbols::is_private, "\u{fffd}");
                    line.push(&position.write(&text), style.strike);
                }
                Inline::Link { content, target } => match target {
                    LinkTarget::Anchor(_) => line.append(self.line(content)),
                    LinkTarget::External(url) | LinkTarget::Relative(url) => {
                        line.link(self.line(content), url)
                    }
                },
                Inline::Image { alt, .. } if alt.starts_with("Embedded object") => {
                    self.losses.unread(losses::OBJECTS)
                }
                Inline::Image { alt, .. } => {
                    self.losses.unread(losses::PICTURES);
                    line.push(&format!(" {alt} "), false);
                }
                Inline::NoteRef(id) => {
                    let known = self.notes.iter().position(|known| known == id);
                    self.notes.extend(known.is_none().then_some(id.as_str()));
                    let number = known.map_or(self.notes.len(), |at| at + 1);
                    line.push(&format!("[^{number}]"), false);
                }
                Inline::LineBreak => line.push("\n", false),
                Inline::Math(tex) => line.push(&formula(tex), false),
                Inline::Checkbox(is_ticked) => line.push(marks::check_box(*is_ticked), false),
                Inline::Anchor(_) => {}
            }
        }
        line
    }
}

fn without_heading_mark(text: &str) -> &str {
    text.trim_start_matches('#').strip_prefix(' ').unwrap_or(text)
}

/// As LaTeX, but a simple fraction as people type it.
fn formula(tex: &str) -> String {
    let fraction =
        tex.strip_prefix("\\frac{").and_then(|rest| rest.strip_suffix('}')?.split_once("}{"));
    match fraction {
        Some((above, below)) if [above, below].concat().chars().all(char::is_alphanumeric) => {
            format!(" {above}/{below}")
        }
        _ => format!("${tex}$"),
    }
}
