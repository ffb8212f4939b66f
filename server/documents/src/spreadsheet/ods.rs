//! ODS. No crate gives its merges, formats and hidden parts together.

use anyhow::{Result, ensure};
use roxmltree::Node;

use super::paints::CellPaints;
use super::{Sheet, number_format, struck};
use crate::marks::Line;
use crate::odf_styles::Styles;
use crate::sight::Paint;
use crate::tables::grid::MAX_COLUMNS;
use crate::tables::{Cell, Unit, Unknown};
use crate::xml::{self, attribute, name};
use crate::{Extracted, Losses, Package, losses};

/// A few bytes can ask for a cell to be repeated billions of times.
const MAX_CELLS: usize = 20_000_000;

/// What decides the colours of a sheet's cells.
struct Paints<'a> {
    styles: &'a Styles,
    /// For each run of columns, where it ends, and the style of its cells that name none.
    columns: Vec<(usize, Option<&'a str>)>,
    has_conditional_formats: bool,
}

impl Paints<'_> {
    fn of(&self, cell: Node<'_, '_>, column: usize) -> CellPaints {
        let of_row = || attribute(cell.parent()?, "default-cell-style-name");
        let of_column =
            || self.columns.get(self.columns.partition_point(|(end, _)| *end <= column))?.1;
        let style = attribute(cell, "style-name").or_else(of_row).or_else(of_column);
        let paint =
            |property| self.styles.of_style("table-cell", style?, property).map(Paint::named);
        // The automatic colour is whichever can be read.
        CellPaints {
            ink: paint("color").unwrap_or(Paint::Opaque),
            fill: paint("background-color").unwrap_or(Paint::CLEAR),
        }
    }

    /// `part` is the cell or a text in it.
    fn hides(&self, cell: CellPaints, part: Node<'_, '_>, losses: &mut Losses) -> bool {
        let ink = self.styles.inherited(part, "color").map(Paint::named);
        cell.written_in(ink).hides(|| self.has_conditional_formats, losses)
    }
}

pub fn read(package: &Package, losses: &mut Losses) -> Result<Extracted> {
    let content = package.part("content.xml")?;
    let mut styles = Styles::named(package)?;
    let content = xml::parse(&content)?;
    let mut sheets = Vec::new();
    for node in content.descendants() {
        match name(node) {
            "table" if node.parent().is_some_and(|parent| name(parent) == "spreadsheet") => {
                sheets.push(sheet(node, &styles, losses)?);
            }
            "object" | "object-ole" => losses.unread(losses::OBJECTS),
            "frame" | "custom-shape" => losses.unread("pictures or shapes"),
            _ => styles.learn(node),
        }
    }
    super::tables(sheets, losses)
}

fn count(node: Node<'_, '_>, name: &str) -> usize {
    attribute(node, name)
        .and_then(|count| count.parse::<u32>().ok())
        .map_or(1, |count| count.max(1) as usize)
}

fn sheet(table: Node<'_, '_>, styles: &Styles, losses: &mut Losses) -> Result<Sheet> {
    let mut sheet = Sheet {
        name: attribute(table, "name").unwrap_or_default().to_owned(),
        is_hidden: styles.own(table, "display") == Some("false"),
        ..Sheet::default()
    };
    let has_conditional_formats = xml::child(table, "conditional-formats").is_some();
    let mut paints = Paints { styles, columns: Vec::new(), has_conditional_formats };
    let mut columns = 0;
    let mut line = 1;
    let mut room = MAX_CELLS;
    for node in table.descendants() {
        let is_hidden = || attribute(node, "visibility").is_some_and(|state| state != "visible");
        match name(node) {
            "table-column" => {
                let next = columns + count(node, "number-columns-repeated");
                sheet.hidden_columns.extend(is_hidden().then(|| columns..=next - 1));
                paints.columns.push((next, attribute(node, "default-cell-style-name")));
                columns = next;
            }
            "table-row" => {
                let lines = line..line + count(node, "number-rows-repeated");
                let cells = row(node, line, &mut sheet, &paints, losses);
                let size: usize = cells.iter().map(|(places, _)| places.len()).sum();
                let needed = size.saturating_mul(lines.len());
                ensure!(needed <= room, "it has more than {MAX_CELLS} cells");
                room -= needed;
                let is_filtered = attribute(node, "visibility") == Some("filter");
                for line in lines.clone().take_while(|_| size > 0) {
                    sheet.hidden_lines.extend((is_hidden() && !is_filtered).then_some(line));
                    sheet.filtered_rows += usize::from(is_filtered);
                    for (places, cell) in &cells {
                        for column in places.clone() {
                            sheet.set(line, column, cell.clone())?;
                        }
                    }
                }
                line = lines.end;
            }
            _ => {}
        }
    }
    Ok(sheet)
}

/// The cells that hold something, each with the columns that it is repeated in.
fn row(
    row: Node<'_, '_>,
    line: usize,
    sheet: &mut Sheet,
    paints: &Paints<'_>,
    losses: &mut Losses,
) -> Vec<(std::ops::Range<usize>, Cell)> {
    let mut cells = Vec::new();
    let mut column = 0;
    for node in row.children().filter(Node::is_element) {
        let places = column..column + count(node, "number-columns-repeated");
        let down = count(node, "number-rows-spanned");
        let across = count(node, "number-columns-spanned");
        if down > 1 || across > 1 {
            sheet.merges.push((line..=line + down - 1, column..=column + across - 1));
        }
        if let Some(formula) = attribute(node, "formula") {
            sheet.note_formula(line, column, formula);
        }
        column = places.end;
        let mut unknown = None;
        if node.attributes().any(|own| own.name() == "value-type" && own.value() == "error") {
            unknown = Some(Unknown::Error);
        } else if name(node) == "table-cell" {
            let shown = cell(node, places.start, paints, losses);
            let value_type = attribute(node, "value-type");
            let paragraph = xml::child(node, "p");
            let has_text = paragraph.is_some_and(|own| own.descendants().any(is_text));
            if attribute(node, "formula").is_some() && value_type.is_none() && paragraph.is_none() {
                unknown = Some(Unknown::Uncalculated);
            } else if !shown.is_filled() && (has_text || has_value(node)) {
                unknown = Some(Unknown::Hidden);
            }
            cells.push((places.clone(), shown));
        }
        if let Some(cause) = unknown {
            let in_table = places.take_while(|column| *column < MAX_COLUMNS);
            in_table.for_each(|column| sheet.set_unknown(line, column, cause));
        }
    }
    cells.retain(|(_, cell)| cell.is_filled());
    cells
}

fn is_text(node: Node<'_, '_>) -> bool {
    node.is_text() && node.text().is_some_and(|text| !text.trim().is_empty())
}

/// A number, a date or the like, of which its text is only a spelling.
fn has_value(cell: Node<'_, '_>) -> bool {
    attribute(cell, "value-type").is_some_and(|kind| !["string", "void"].contains(&kind))
}

fn cell(node: Node<'_, '_>, column: usize, paints: &Paints<'_>, losses: &mut Losses) -> Cell {
    let styles = paints.styles;
    let own_paints = paints.of(node, column);
    if has_value(node) && paints.hides(own_paints, node, losses) {
        return Cell::Empty;
    }
    let mut line = Line::default();
    let paragraphs = node.children().filter(|part| name(*part) == "p");
    for part in paragraphs.flat_map(|paragraph| paragraph.descendants()) {
        match name(part) {
            "" if is_text(part) && paints.hides(own_paints, part, losses) => {}
            "" if part.is_text() => line.push(&styles.shown(part, losses), styles.is_struck(part)),
            "p" | "line-break" => line.push("\n", false),
            "s" | "tab" => line.push(" ", false),
            "a" => losses.unread("link targets"),
            _ => {}
        }
    }
    let shown = line.finish();
    let own = |wanted| attribute(node, wanted);
    let is_padded = shown.len() > 1 && shown.starts_with('0') && !shown.contains([',', '.']);
    let number = own("value")
        .and_then(|number| number.parse::<f64>().ok())
        .filter(|number| number.is_finite())
        .map(|number| if shown.starts_with(['-', '−']) && number > 0.0 { -number } else { number });
    // Its format shows something else. A dash for zero hides nothing.
    let shows_word = shown.contains(char::is_alphabetic) && !shown.contains(['-', '–']);
    let is_masked = number.is_some_and(|number| number != 0.0 || shows_word)
        && !shown.contains(|c: char| c.is_ascii_digit())
        && xml::child(node, "p").is_some();
    let value = match (own("value-type"), number) {
        (Some(_), _) if is_masked && losses.hides("cells") => Cell::from_text(&shown),
        (Some("percentage"), Some(share)) => number_format::percent(share),
        (Some("currency"), Some(amount)) => {
            Cell::Number(amount, Unit::find(&shown).or(own("currency").and_then(Unit::find)))
        }
        (Some("float"), Some(number)) if !is_padded => Cell::Number(number, None),
        (Some("date"), _) => Cell::from_text(
            own("date-value").unwrap_or_default().replace('T', " ").trim_end_matches(" 00:00:00"),
        ),
        (Some("boolean"), _) => Cell::from_text(own("boolean-value").unwrap_or_default()),
        _ => match own("time-value").and_then(|time| time.parse::<jiff::SignedDuration>().ok()) {
            Some(time) => number_format::clock(time.as_secs_f64() / 86_400.0),
            None => return Cell::from_text(&shown),
        },
    };
    if styles.is_struck(node) { struck(value) } else { value }
}
