//! Finds the table in a sheet: its header below any title, and its rows above any footer.

use anyhow::{Result, bail, ensure};

use super::columns::{self, Conventions};
use super::{Cell, Heading, Row, Table, distinct};

const MAX_COLUMNS: usize = 1_000;
/// A header is looked for in so many rows.
const TOP_ROWS: usize = 30;
const TOTALS: [&str; 7] =
    ["summe", "gesamt", "gesamtsumme", "gesamtergebnis", "total", "grand total", "sum"];

impl Row {
    fn filled(&self) -> usize {
        self.cells.iter().filter(|cell| **cell != Cell::Empty).count()
    }

    /// Up to the last cell with something in it.
    fn width(&self) -> usize {
        self.cells.iter().rposition(|cell| *cell != Cell::Empty).map_or(0, |last| last + 1)
    }

    fn shown(&self) -> String {
        let cells: Vec<_> =
            self.cells.iter().map(Cell::text).filter(|text| !text.is_empty()).collect();
        format!("line {} ({:.60})", self.line, cells.join(" "))
    }
}

/// `None` if there is nothing in the rows.
pub fn build(sheet: Option<String>, mut rows: Vec<Row>) -> Result<Option<Table>> {
    rows.retain(|row| row.filled() > 0);
    let Some(fullest) = rows.iter().take(TOP_ROWS).map(Row::filled).max() else { return Ok(None) };
    let mut notes = Vec::new();

    // A title, or a line such as "Stand: 31.12.2024", fills few cells, and a header nearly all.
    let is_label = |row: &Row| {
        row.filled() < fullest && row.cells.iter().any(|cell| cell.text().ends_with(':'))
    };
    let at =
        rows.iter().position(|row| row.filled() * 3 >= fullest * 2 && !is_label(row)).unwrap_or(0);
    notes.extend(
        rows.drain(..at)
            .map(|title| format!("{} stands above the header and was left out", title.shown())),
    );
    let has_header =
        rows[0].cells.iter().any(|cell| *cell != Cell::Empty && !columns::is_figure(cell))
            && !is_like_data(&rows);
    let header = has_header.then(|| rows.remove(0));
    notes.extend(
        (!has_header)
            .then(|| "its first row looks like data, so the columns are numbered".to_owned()),
    );

    let is_repeat = |row: &mut Row| {
        header
            .as_ref()
            .is_some_and(|header| header.cells[..header.width()] == row.cells[..row.width()])
    };
    notes.extend(
        rows.extract_if(.., is_repeat)
            .map(|row| format!("line {} repeats the header and was left out", row.line))
            .collect::<Vec<_>>(),
    );
    let is_units =
        |row: &Row| row.cells.iter().all(|cell| *cell == Cell::Empty || columns::is_unit(cell));
    let is_above_figures = |units: &Row, next: &Row| {
        units
            .cells
            .iter()
            .zip(&next.cells)
            .all(|(unit, below)| *unit == Cell::Empty || columns::is_figure(below))
    };
    if matches!(&rows[..], [first, next, ..] if is_units(first) && is_above_figures(first, next)) {
        notes.push(format!("{} gives units and was left out", rows.remove(0).shown()));
    }
    drop_footer(&mut rows, fullest, &mut notes);

    let width = rows.iter().chain(&header).map(Row::width).max().unwrap_or(0);
    ensure!(width <= MAX_COLUMNS, "it has {width} columns, and the limit is {MAX_COLUMNS}");
    if let Some(header) = &header {
        if let Some(row) = rows.iter().find(|row| row.width() > header.cells.len()) {
            bail!(
                "{} has {} fields, but the header has {}; a value may hold the separator without quotes",
                row.shown(),
                row.width(),
                header.cells.len()
            );
        }
        let short = rows.iter().find(|row| row.cells.len() < header.width());
        notes.extend(short.map(|row| {
            format!(
                "{} has fewer fields than the header; the last columns are null there",
                row.shown()
            )
        }));
    }

    let cell = |row: &Row, column: usize| row.cells.get(column).cloned().unwrap_or(Cell::Empty);
    let title = |column| {
        header
            .iter()
            .flat_map(|header| {
                cell(header, column)
                    .text()
                    .split_whitespace()
                    .map(str::to_owned)
                    .collect::<Vec<_>>()
            })
            .collect::<Vec<_>>()
            .join(" ")
    };
    let used: Vec<_> = (0..width)
        .filter(|&column| {
            !title(column).is_empty() || rows.iter().any(|row| cell(row, column) != Cell::Empty)
        })
        .collect();
    let names = distinct((1..).zip(&used).map(|(number, &column)| {
        Some(title(column)).filter(|title| !title.is_empty()).unwrap_or(format!("column_{number}"))
    }));

    let cells: Vec<Vec<Cell>> =
        used.iter().map(|&column| rows.iter().map(|row| cell(row, column)).collect()).collect();
    let conventions = Conventions::of(&cells);
    let (mut columns, mut values) = (Vec::new(), vec![Vec::new(); rows.len()]);
    for (name, cells) in names.into_iter().zip(&cells) {
        let (column, typed) = columns::read(name, cells, conventions, &mut notes);
        values.iter_mut().zip(typed).for_each(|(row, value)| row.push(value));
        columns.push(column);
    }
    Ok(Some(Table { heading: Heading { sheet, columns, rows: values.len(), notes }, rows: values }))
}

/// Whether the first row has a figure wherever the second has one. Years do head columns.
fn is_like_data(rows: &[Row]) -> bool {
    let [first, second, ..] = rows else { return false };
    let is_year =
        |cell: &Cell| cell.text().parse::<u16>().is_ok_and(|year| (1900..=2100).contains(&year));
    let above_figures: Vec<_> = first
        .cells
        .iter()
        .zip(&second.cells)
        .filter(|(_, below)| columns::is_figure(below))
        .map(|(cell, _)| cell)
        .collect();
    above_figures.iter().all(|cell| columns::is_figure(cell))
        && !above_figures.iter().all(|cell| is_year(cell))
        && !is_series(&above_figures)
}

/// Three or more dates side by side are the heads of monthly or daily columns.
fn is_series(cells: &[&Cell]) -> bool {
    cells.len() > 2 && cells.iter().all(|cell| columns::is_date(cell))
}

/// A row of totals would double every sum, and a closing remark is no record.
fn drop_footer(rows: &mut Vec<Row>, fullest: usize, notes: &mut Vec<String>) {
    let is_total = |row: &Row| {
        let first =
            row.cells.iter().find(|cell| **cell != Cell::Empty).map(Cell::text).unwrap_or_default();
        TOTALS.contains(&first.to_lowercase().trim_end_matches(':'))
    };
    // Remarks stand apart from the table, or lack its separators.
    let remarks = rows.iter().rev().take_while(|row| row.filled() == 1 && fullest > 1).count();
    let start = (rows.len() - remarks..rows.len())
        .find(|&at| at > 0 && (rows[at].line > rows[at - 1].line + 1 || rows[at].cells.len() == 1));
    let mut footer = rows.split_off(start.unwrap_or(rows.len()));
    if rows.len() > 1 {
        footer.extend(rows.pop_if(|row| is_total(row)));
    }
    notes.extend(
        footer.iter().map(|row| format!("{} stands below the table and was left out", row.shown())),
    );
    notes.extend(
        rows.iter()
            .find(|row| is_total(row))
            .map(|row| format!("{} may be a subtotal, but was kept", row.shown())),
    );
}
