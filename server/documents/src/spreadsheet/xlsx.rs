//! XLSX, through `office_oxide`.

use std::collections::HashMap;
use std::io::Cursor;

use anyhow::{Context, Result, bail};
use office_oxide::xlsx::{CellRef, CellValue, SheetState, Worksheet, XlsxDocument};

use super::xlsx_outline::Outline;
use super::xlsx_runs::{self, Place, Run, Texts};
use super::xlsx_styles::Styles;
use super::{NumberFormat, Sheet, struck};
use crate::tables::{Cell, Unknown};
use crate::xml::{self, attribute, name};
use crate::{Extracted, Losses, Package, losses};

/// What all sheets draw on.
struct Workbook {
    document: XlsxDocument,
    styles: Styles,
    shared_texts: Texts,
}

pub fn read(mut package: Package, losses: &mut Losses) -> Result<Extracted> {
    let main = package.main_part("xl/workbook.xml")?;
    let list = package.part(&main)?;
    let relations = package.relations(&main)?;
    let styles = Styles::of(&package, &main)?;
    let mut sheets = HashMap::new();
    let list = xml::parse(&list)?;
    let asks_for_calculation = xml::descendant(list.root(), "calcPr")
        .is_some_and(|settings| xml::is_true(attribute(settings, "fullCalcOnLoad")));
    for node in list.descendants().filter(|node| name(*node) == "sheet") {
        let name = attribute(node, "name").unwrap_or_default().to_owned();
        let part = relations.iter().find(|relation| Some(&*relation.id) == xml::relation(node));
        let path = part.map_or("", |part| &part.path);
        let mut outline =
            Outline::read(&package, path).with_context(|| format!("sheet {name:?} is broken"))?;
        outline.asks_for_calculation |= asks_for_calculation;
        sheets.insert(name, (outline, xlsx_runs::mark(&mut package, path, &styles)?));
    }
    let mut shared_texts = Texts::new();
    if let Some(part) = relations.iter().find(|part| part.kind == "sharedStrings") {
        shared_texts = xlsx_runs::mark(&mut package, &part.path, &styles)?;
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
    let sources = std::mem::take(&mut workbook.worksheets);
    let workbook = Workbook { document: workbook, styles, shared_texts };
    let mut filled = Vec::new();
    for source in sources {
        let (outline, texts) = sheets.remove(&source.name).context("it is a broken workbook")?;
        filled.push(fill(outline, &texts, source, &workbook, losses)?);
    }
    super::tables(filled, losses)
}

fn fill(
    mut outline: Outline,
    texts: &Texts,
    source: Worksheet,
    Workbook { document: workbook, styles, shared_texts }: &Workbook,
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
        let (text, runs) = match &cell.value {
            CellValue::Empty => continue,
            CellValue::Error(_) => {
                sheet.set_unknown(line, column, Unknown::Error);
                continue;
            }
            CellValue::Number(_) | CellValue::Date(_) => (None, None),
            CellValue::Boolean(value) => (Some(if *value { "true" } else { "false" }), None),
            CellValue::String(text) => {
                let place = Place::Cell { row: cell.reference.row, column: cell.reference.col };
                (Some(&**text), texts.get(&place))
            }
            CellValue::SharedString(at) => {
                let text = workbook.shared_strings.get(*at).context("it is a broken workbook")?;
                (Some(text), shared_texts.get(&Place::Shared(*at)))
            }
        };
        if text.is_some_and(|text| text.trim().is_empty()) {
            continue;
        }
        let paints = styles.cell(style);
        let may_differ = || outline.may_repaint(line, column, paints.fill);
        let value = match (&cell.value, runs) {
            (CellValue::Number(number), _) => {
                let is_unseen =
                    paints.written_in(format.ink(Some(*number))).hides(may_differ, losses);
                if is_unseen { Cell::Empty } else { format.number(*number, losses) }
            }
            (_, Some(runs)) => {
                let is_seen = |run: &&Run| {
                    run.text.trim().is_empty()
                        || !paints.written_in(run.ink).hides(may_differ, losses)
                };
                let seen: Vec<_> = runs.iter().filter(is_seen).collect();
                let rest = (seen.len() < runs.len()).then(|| xlsx_runs::joined(seen.into_iter()));
                format.text(rest.as_deref().or(text).unwrap_or_default(), losses)
            }
            _ if paints.written_in(format.ink(None)).hides(may_differ, losses) => Cell::Empty,
            (CellValue::Date(date), _) => Cell::from_text(&date.to_iso_string().replace('T', " ")),
            _ => format.text(text.unwrap_or_default(), losses),
        };
        let value = if *is_struck && !value.text().contains("~~") { struck(value) } else { value };
        sheet.set_shown(line, column, value)?;
    }
    Ok(sheet)
}
