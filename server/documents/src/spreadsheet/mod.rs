//! Workbooks: one table for each sheet, without its hidden rows and columns.

mod number_format;
pub mod ods;
pub mod xls;
pub mod xlsx;

use std::collections::HashSet;
use std::ops::RangeInclusive;

use anyhow::{Context, Result, ensure};
use office_oxide::xlsx::CellRef;

use super::{Extracted, Losses};
use crate::tables::grid::MAX_COLUMNS;
use crate::tables::{self, Cell, Row};
pub use number_format::NumberFormat;

/// Rows are known by their lines, from 1, and columns by their places, from 0.
#[derive(Default)]
struct Sheet {
    name: String,
    is_hidden: bool,
    /// Those that hold something, in order.
    rows: Vec<Row>,
    /// Their lines and columns.
    merges: Vec<(RangeInclusive<usize>, RangeInclusive<usize>)>,
    hidden_lines: HashSet<usize>,
    hidden_columns: Vec<RangeInclusive<usize>>,
    summing_lines: HashSet<usize>,
    has_errors: bool,
    has_open_formulas: bool,
}

fn tables(sheets: Vec<Sheet>, losses: &mut Losses) -> Result<Extracted> {
    let mut extracted = Extracted::default();
    for sheet in sheets {
        let name = sheet.name.clone();
        if sheet.is_hidden && losses.hides("sheets") {
            losses.warn(format!("sheet {name:?}: it is hidden, so it was left out"));
            continue;
        }
        let shown = sheet.shown(losses).and_then(tables::Sheet::into_table);
        let table = shown.with_context(|| format!("sheet {name:?}"))?;
        for note in table.iter().flat_map(|table| &table.heading.notes) {
            losses.warn(format!("sheet {name:?}: {note}"));
        }
        extracted.tables.extend(table);
    }
    Ok(extracted)
}

fn struck(cell: Cell) -> Cell {
    if cell.is_filled() { Cell::Text(format!("~~{}~~", cell.text()).into()) } else { cell }
}

impl Sheet {
    /// Cells must come row by row.
    fn set(&mut self, line: usize, column: usize, cell: Cell) -> Result<()> {
        if !cell.is_filled() {
            return Ok(());
        }
        ensure!(
            column < 2 * MAX_COLUMNS,
            "sheet {:?}: it has more than {MAX_COLUMNS} columns",
            self.name
        );
        let at = self.rows.iter().rposition(|row| row.line < line).map_or(0, |before| before + 1);
        if self.rows.get(at).is_none_or(|row| row.line != line) {
            self.rows.insert(at, Row { line, cells: Vec::new() });
        }
        let cells = &mut self.rows[at].cells;
        cells.resize(cells.len().max(column + 1), Cell::Empty);
        cells[column] = cell;
        Ok(())
    }

    /// Notes a line that adds up cells of the same column, as `SUM(B2:B9)` or `of:=[.B4]+[.B8]` do in B.
    fn note_formula(&mut self, line: usize, column: usize, formula: &str) {
        let formula = formula.trim_start_matches("of:").replace('$', "");
        let words = formula.split(['=', '(', ')', '[', ']', '.', ':', ',', ';', '+', ' ']);
        let is_own =
            |word: &&str| CellRef::parse(word).is_some_and(|cell| cell.col as usize == column);
        let (cells, others): (Vec<_>, Vec<_>) = words.partition(is_own);
        let is_subtotal = others.contains(&"SUBTOTAL");
        let only_adds = |word: &&str| {
            ["", "SUM", "SUBTOTAL"].contains(word) || is_subtotal && ["9", "109"].contains(word)
        };
        self.summing_lines
            .extend((cells.len() > 1 && others.iter().all(only_adds)).then_some(line));
    }

    fn shown(mut self, losses: &mut Losses) -> Result<tables::Sheet> {
        let width = self.rows.iter().map(Row::width).max().unwrap_or(0);
        self.rows.iter_mut().for_each(|row| row.cells.resize(width, Cell::Empty));
        if losses.includes_hidden() {
            self.hidden_lines.clear();
            self.hidden_columns.clear();
        }
        let is_hidden =
            |column: &usize| self.hidden_columns.iter().any(|range| range.contains(column));
        let (hidden, columns): (Vec<_>, Vec<_>) = (0..width).partition(is_hidden);
        for (lines, merged) in std::mem::take(&mut self.merges) {
            let shown: Vec<_> =
                columns.iter().copied().filter(|column| merged.contains(column)).collect();
            self.merge(lines, *merged.start(), &shown);
        }

        let mut notes = Vec::new();
        let lost_rows = self.rows.extract_if(.., |row| self.hidden_lines.contains(&row.line));
        let lost_rows = lost_rows.filter(|row| row.filled() > 0).count();
        let lost_columns =
            hidden.iter().filter(|at| self.rows.iter().any(|row| row.at(**at).is_filled())).count();
        for (count, kind) in [(lost_rows, "rows"), (lost_columns, "columns")] {
            if count > 0 && losses.hides(kind) {
                notes.push(format!("hidden {kind} were left out: {count}"));
            }
        }
        for row in self.rows.iter_mut().filter(|_| !hidden.is_empty()) {
            row.cells = columns.iter().map(|column| row.at(*column).clone()).collect();
        }
        if self.has_errors {
            notes.push("cells with errors such as #DIV/0! are null".into());
        }
        if self.has_open_formulas {
            let advice = "open and save the file to calculate them";
            notes.push(format!("formulas without a saved result are null; {advice}"));
        }
        Ok(tables::Sheet {
            name: Some(self.name),
            rows: self.rows,
            clues: tables::Clues { summing_lines: self.summing_lines, lacks_rows: lost_rows > 0 },
            decimal_mark: None,
            notes,
        })
    }

    /// What is left of a merge shows its value, even if its first row or column is hidden.
    fn merge(&mut self, lines: RangeInclusive<usize>, first_column: usize, shown: &[usize]) {
        let start = self.rows.partition_point(|row| row.line < *lines.start());
        let first = self.rows.get(start).filter(|row| row.line == *lines.start());
        let value = first.map_or(Cell::Empty, |row| row.at(first_column).clone());
        let rows = self.rows[start..].iter_mut().take_while(|row| lines.contains(&row.line));
        for (down, row) in rows.filter(|row| !self.hidden_lines.contains(&row.line)).enumerate() {
            for (across, column) in shown.iter().enumerate() {
                row.cells[*column] = if value.is_filled() {
                    Cell::covered(down, across).unwrap_or_else(|| value.clone())
                } else {
                    Cell::Empty
                };
            }
        }
    }
}
