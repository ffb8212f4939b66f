//! XLSX, through `office_oxide`, which knows nothing of hidden rows and columns.

use std::collections::HashMap;
use std::io::Cursor;

use anyhow::{Context, Result, bail};
use office_oxide::xlsx::{CellRef, CellValue, SheetState, Worksheet, XlsxDocument};

use super::xlsx_outline::Outline;
use super::{NumberFormat, Sheet, struck};
use crate::marks::{Line, Position};
use crate::tables::{Cell, Unknown};
use crate::xml::{self, attribute, child, is_on, name};
use crate::{Extracted, Losses, Package, losses};

pub fn read(mut package: Package, losses: &mut Losses) -> Result<Extracted> {
    let main = package.main_part("xl/workbook.xml")?;
    let list = package.part(&main)?;
    let relations = package.relations(&main)?;
    let mut sheets = HashMap::new();
    let list = xml::parse(&list)?;
    let asks_for_calculation = xml::descendant(list.root(), "calcPr")
        .is_some_and(|settings| xml::is_true(attribute(settings, "fullCalcOnLoad")));
    for node in list.descendants().filter(|node| name(*node) == "sheet") {
        let name = attribute(node, "name").unwrap_or_default().to_owned();
        let part = relations.iter().find(|relation| Some(&*relation.id) == xml::relation(node));
        let outline = part.map(|part| Outline::read(&package, &part.path)).transpose();
        let mut outline =
            outline.with_context(|| format!("sheet {name:?} is broken"))?.unwrap_or_default();
        outline.asks_for_calculation |= asks_for_calculation;
        sheets.insert(name, outline);
    }
    for part in &relations {
        let has_cells = ["worksheet", "sharedStrings"].contains(&&*part.kind);
        if has_cells && package.contains(&part.path, "rPr>") {
            package.mend(&part.path, mark_runs)?;
        }
    }
    for (folder, kind) in [
        ("/charts/", losses::CHARTS),
        ("/media/", losses::PICTURES),
        ("/embeddings/", losses::OBJECTS),
    ] {
        if package.names().any(|path| path.contains(folder)) {
            losses.unread(kind);
        }
    }

    let mut workbook = XlsxDocument::from_reader(Cursor::new(package.into_archive()?))
        .context("it is a broken workbook")?;
    if let Some((part, cause)) = workbook.unreadable_sheets.first() {
        bail!("sheet {part:?} is broken: {cause}");
    }
    for (part, cause) in &workbook.unreadable_parts {
        losses.warn(format!("it is damaged, and a part may be missing: {part}: {cause:.200}"));
    }
    workbook.ensure_styles();
    let mut filled = Vec::new();
    for source in std::mem::take(&mut workbook.worksheets) {
        let outline = sheets.remove(&source.name).context("it is a broken workbook")?;
        filled.push(fill(outline, source, &workbook, losses)?);
    }
    super::tables(filled, losses)
}

/// Struck and raised parts of a cell's text.
fn mark_runs(node: roxmltree::Node<'_, '_>, edits: &mut xml::Edits) {
    if !["si", "is"].contains(&name(node)) || child(node, "r").is_none() {
        return;
    }
    let mut line = Line::default();
    for run in node.children().filter(|run| name(*run) == "r") {
        let look = |wanted| child(child(run, "rPr")?, wanted);
        let position =
            look("vertAlign").and_then(|shift| attribute(shift, "val")).map(Position::named);
        let text = child(run, "t").and_then(|text| text.text()).unwrap_or_default();
        line.push(&position.unwrap_or_default().write(text), look("strike").is_some_and(is_on));
    }
    edits.replace(node, xml::nested(node, &[name(node), "t"], &line.finish()));
}

fn fill(
    mut outline: Outline,
    source: Worksheet,
    workbook: &XlsxDocument,
    losses: &mut Losses,
) -> Result<Sheet> {
    let mut sheet = std::mem::take(&mut outline.sheet);
    sheet.name = source.name;
    sheet.is_hidden = source.state != SheetState::Visible;
    if let Some(damage) = source.damage {
        bail!("sheet {:?} is broken: {damage}", sheet.name);
    } else if !source.text_shapes.is_empty() {
        losses.unread("text boxes");
    }
    if !source.hyperlinks.is_empty() {
        losses.unread("link targets");
    }
    let merge = |range: &String| {
        let (first, last) = range.split_once(':')?;
        let first = CellRef::parse(first)?;
        let last = CellRef::parse(last)?;
        let lines = first.row as usize + 1..=last.row as usize + 1;
        Some((lines, first.col as usize..=last.col as usize))
    };
    sheet.merges = source.merged_cells.iter().filter_map(merge).collect();

    let mut looks = HashMap::new();
    let look = |style: u32| {
        let styles = workbook.styles.as_ref();
        let id = styles.and_then(|styles| styles.number_format_id_for(style)).unwrap_or(0);
        let code = styles.and_then(|styles| styles.number_format_override_for(style));
        let is_struck =
            styles.and_then(|styles| styles.font_for(style)).is_some_and(|font| font.strike);
        (NumberFormat::new(id, code, workbook.workbook.date1904), is_struck)
    };
    for cell in source.rows.into_iter().flat_map(|row| row.cells) {
        let style = cell.style_index.unwrap_or(0);
        let (format, is_struck) = looks.entry(style).or_insert_with(|| look(style));
        let line = cell.reference.row as usize + 1;
        let column = cell.reference.col as usize;
        if let Some(formula) = cell.formula() {
            sheet.note_formula(line, column, formula);
            if outline.is_uncalculated(&cell.reference, &cell.value) {
                sheet.set_unknown(line, column, Unknown::Uncalculated);
                continue;
            }
        }
        let mut text = |text: &str| (!text.trim().is_empty()).then(|| format.text(text, losses));
        let value = match &cell.value {
            CellValue::Empty => None,
            CellValue::Error(_) => {
                sheet.set_unknown(line, column, Unknown::Error);
                None
            }
            CellValue::Number(number) => Some(format.number(*number, losses)),
            CellValue::String(own) => text(own),
            CellValue::SharedString(at) => {
                text(workbook.shared_strings.get(*at).context("it is a broken workbook")?)
            }
            CellValue::Boolean(value) => text(&value.to_string()),
            CellValue::Date(date) => Some(Cell::from_text(&date.to_iso_string().replace('T', " "))),
        };
        let Some(value) = value else { continue };
        let value = if *is_struck && !value.text().contains("~~") { struck(value) } else { value };
        sheet.set_shown(line, column, value)?;
    }
    Ok(sheet)
}
