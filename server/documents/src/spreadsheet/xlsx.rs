//! XLSX, through `office_oxide`, which knows nothing of hidden rows and columns.

use std::collections::HashMap;
use std::io::Cursor;

use anyhow::{Context, Result, bail};
use office_oxide::xlsx::{CellRef, CellValue, SheetState, Worksheet, XlsxDocument};
use quick_xml::events::{BytesStart, Event};

use super::{NumberFormat, Sheet, struck};
use crate::marks::{Line, Position};
use crate::tables::Cell;
use crate::xml::{self, attribute, child, is_on, name};
use crate::{Extracted, Losses, Package, losses};

pub fn read(mut package: Package, losses: &mut Losses) -> Result<Extracted> {
    let main = package.main_part("xl/workbook.xml")?;
    let list = package.part(&main)?;
    let relations = package.relations(&main)?;
    let mut sheets = HashMap::new();
    for node in xml::parse(&list)?.descendants().filter(|node| name(*node) == "sheet") {
        let name = attribute(node, "name").unwrap_or_default().to_owned();
        let part = relations.iter().find(|relation| Some(&*relation.id) == xml::relation(node));
        let bytes = part.and_then(|part| package.bytes(&part.path)).unwrap_or_default();
        let sheet = hidden_parts(bytes).with_context(|| format!("sheet {name:?} is broken"))?;
        sheets.insert(name, sheet);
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
        let mut sheet = sheets.remove(&source.name).context("it is a broken workbook")?;
        fill(&mut sheet, source, &workbook, losses)?;
        filled.push(sheet);
    }
    super::tables(filled, losses)
}

/// A sheet with only its hidden rows and columns. It may be far too large for a tree of its XML.
fn hidden_parts(bytes: &[u8]) -> Result<Sheet> {
    let mut reader = quick_xml::Reader::from_reader(bytes);
    let mut sheet = Sheet::default();
    let mut line = 0;
    loop {
        let tag = match reader.read_event()? {
            Event::Start(tag) | Event::Empty(tag) => tag,
            Event::Eof => return Ok(sheet),
            _ => continue,
        };
        let value = |tag: &BytesStart<'_>, name: &str| {
            Some(tag.try_get_attribute(name).ok()??.value.into_owned())
        };
        let number = |name| value(&tag, name)?.parse::<f64>().ok();
        let is_hidden =
            |size| xml::is_true(value(&tag, "hidden").as_deref()) || number(size) == Some(0.0);
        match tag.local_name().as_ref() {
            "row" => {
                line = number("r").map_or(line + 1, |line| line as usize);
                sheet.hidden_lines.extend(is_hidden("ht").then_some(line));
            }
            "col" if is_hidden("width") => {
                let [first, last] = ["min", "max"]
                    .map(|end| (number(end).unwrap_or(1.0) as usize).saturating_sub(1));
                sheet.hidden_columns.push(first..=last);
            }
            _ => {}
        }
    }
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
    sheet: &mut Sheet,
    source: Worksheet,
    workbook: &XlsxDocument,
    losses: &mut Losses,
) -> Result<()> {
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
        sheet.has_errors |= matches!(cell.value, CellValue::Error(_));
        sheet.has_open_formulas |=
            matches!(cell.value, CellValue::Empty) && cell.formula().is_some();
        let value = match &cell.value {
            CellValue::Empty | CellValue::Error(_) => continue,
            CellValue::Number(number) => format.number(*number, losses),
            CellValue::String(text) => format.text(text, losses),
            CellValue::SharedString(at) => format
                .text(workbook.shared_strings.get(*at).context("it is a broken workbook")?, losses),
            CellValue::Boolean(value) => format.text(&value.to_string(), losses),
            CellValue::Date(date) => Cell::from_text(&date.to_iso_string().replace('T', " ")),
        };
        let value = if *is_struck && !value.text().contains("~~") { struck(value) } else { value };
        let line = cell.reference.row as usize + 1;
        let column = cell.reference.col as usize;
        if let Some(formula) = cell.formula() {
            sheet.note_formula(line, column, formula);
        }
        sheet.set(line, column, value)?;
    }
    Ok(())
}
