//! XLSX: one table per sheet.

use std::io::Cursor;

use anyhow::{Context, Result};
use calamine::{Data, Reader, SheetVisible, Xlsx};

use super::Extracted;
use super::package::Package;
use crate::tables::{self, Cell, Row};

pub fn read(bytes: &[u8]) -> Result<Extracted> {
    Package::open(bytes)?;
    let mut workbook = Xlsx::new(Cursor::new(bytes)).context("it is a broken workbook")?;
    let mut extracted = Extracted::default();
    for sheet in workbook.sheets_metadata().to_vec() {
        let mut warn =
            |warning: &str| extracted.warnings.push(format!("sheet {:?}: {warning}", sheet.name));
        if sheet.visible != SheetVisible::Visible {
            warn("it is hidden, so it was left out");
            continue;
        } else if sheet.typ != calamine::SheetType::WorkSheet {
            continue;
        }
        let range = workbook
            .worksheet_range(&sheet.name)
            .with_context(|| format!("sheet {:?} is broken", sheet.name))?;
        if range.used_cells().any(|(.., data)| matches!(data, Data::Error(_))) {
            warn("cells with errors such as #DIV/0! are null");
        }
        let formulas = workbook.worksheet_formula(&sheet.name)?;
        let (top, left) = formulas.start().unwrap_or_default();
        if formulas.used_cells().any(|(row, column, _)| {
            range
                .get_value((top + row as u32, left + column as u32))
                .is_none_or(|data| *data == Data::Empty)
        }) {
            warn(
                "formulas without a saved result are null; open and save the file to calculate them",
            );
        }
        let first_line = range.start().map_or(0, |(row, _)| row as usize) + 1;
        let rows = (first_line..)
            .zip(range.rows())
            .map(|(line, cells)| Row { line, cells: cells.iter().map(cell).collect() });
        if let Some(table) = tables::build(Some(sheet.name.clone()), rows.collect())
            .with_context(|| format!("sheet {:?}", sheet.name))?
        {
            table.heading.notes.iter().for_each(|note| warn(note));
            extracted.tables.push(table);
        }
    }
    Ok(extracted)
}

fn cell(data: &Data) -> Cell {
    match data {
        Data::Empty | Data::Error(_) => Cell::Empty,
        Data::Int(number) => Cell::Number(*number as f64),
        Data::Float(number) => Cell::Number(*number),
        Data::Bool(value) => Cell::Text(value.to_string()),
        Data::String(text) | Data::DateTimeIso(text) | Data::DurationIso(text) => {
            Cell::from_text(text)
        }
        // A duration, or a time of day without a date.
        Data::DateTime(time) if time.is_duration() || time.as_f64() < 1.0 => {
            let seconds = (time.as_f64().abs() * 86_400.0).round() as u64;
            let sign = if time.as_f64() < 0.0 { "-" } else { "" };
            Cell::Text(format!(
                "{sign}{:02}:{:02}:{:02}",
                seconds / 3600,
                seconds / 60 % 60,
                seconds % 60
            ))
        }
        Data::DateTime(time) => {
            let (year, month, day, hour, minute, second, _) = time.to_ymd_hms_milli();
            let clock = if (hour, minute, second) == (0, 0, 0) {
                String::new()
            } else {
                format!(" {hour:02}:{minute:02}:{second:02}")
            };
            Cell::Text(format!("{year:04}-{month:02}-{day:02}{clock}"))
        }
    }
}
