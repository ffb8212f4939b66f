//! Texts of cells whose parts are struck, raised or coloured.

use std::collections::HashMap;

use anyhow::Result;
use office_oxide::xlsx::CellRef;
use roxmltree::Node;

use super::xlsx_styles::Styles;
use crate::Package;
use crate::marks::{Line, Position};
use crate::sight::Paint;
use crate::xml::{self, attribute, child, is_on, name};

pub struct Run {
    pub text: String,
    is_struck: bool,
    /// `None` if it has the cell's font.
    pub ink: Option<Paint>,
}

#[derive(PartialEq, Eq, Hash)]
pub enum Place {
    /// By its number among the workbook's shared strings.
    Shared(u32),
    Cell {
        row: u32,
        column: u32,
    },
}

pub type Texts = HashMap<Place, Vec<Run>>;

/// Writes the marks for struck and raised runs into a part's texts. Gives those texts' runs, since
/// only a cell's fill tells which of them can be seen.
pub fn mark(package: &mut Package, path: &str, styles: &Styles) -> Result<Texts> {
    let mut texts = Texts::new();
    if !package.contains(path, "rPr>") {
        return Ok(texts);
    }
    let mut shared = 0..;
    package.mend(path, |node, edits| {
        let place = match name(node) {
            "si" => shared.next().map(Place::Shared),
            "is" => node.parent().and_then(place),
            _ => return,
        };
        let runs = node.children().filter(|run| name(*run) == "r");
        let runs: Vec<_> = runs.map(|node| run(node, styles)).collect();
        if !runs.is_empty() {
            edits.replace(node, xml::nested(node, &[name(node), "t"], &joined(runs.iter())));
            texts.extend(place.map(|place| (place, runs)));
        }
    })?;
    Ok(texts)
}

/// A cell or a row need not say where it is.
fn place(cell: Node<'_, '_>) -> Option<Place> {
    if let Some(CellRef { row, col }) = attribute(cell, "r").and_then(CellRef::parse) {
        return Some(Place::Cell { row, column: col });
    }
    let before =
        |node: Node<'_, '_>| node.prev_siblings().skip(1).filter(Node::is_element).count() as u32;
    let row = cell.parent()?;
    let line = attribute(row, "r").and_then(|line| line.parse::<u32>().ok()?.checked_sub(1));
    Some(Place::Cell { row: line.unwrap_or_else(|| before(row)), column: before(cell) })
}

fn run(node: Node<'_, '_>, styles: &Styles) -> Run {
    let font = child(node, "rPr");
    let look = |wanted| child(font?, wanted);
    let position = look("vertAlign").and_then(|shift| attribute(shift, "val")).map(Position::named);
    let text = child(node, "t").and_then(|text| text.text()).unwrap_or_default();
    Run {
        text: position.unwrap_or_default().write(text),
        is_struck: look("strike").is_some_and(is_on),
        ink: font.map(|font| styles.ink(font)),
    }
}

pub fn joined<'a>(runs: impl Iterator<Item = &'a Run>) -> String {
    let mut line = Line::default();
    runs.for_each(|run| line.push(&run.text, run.is_struck));
    line.finish()
}
