//! Workbooks: one table for each sheet, without the rows and columns that someone has hidden.

mod number_format;
pub mod ods;
mod paints;
pub mod xls;
pub mod xlsx;
mod xlsx_outline;
mod xlsx_runs;
mod xlsx_styles;

use std::collections::{HashMap, HashSet};
use std::ops::RangeInclusive;

use anyhow::{Context, Result, ensure};
use office_oxide::xlsx::CellRef;

use super::{Extracted, Losses};
use crate::tables::grid::MAX_COLUMNS;
use crate::tables::{self, Cell, Clues, Row, SumFormula, Unknown, UnknownCell, figures};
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
    /// How many rows are out of sight only because a filter is on.
    filtered_rows: usize,
    /// The line and column of each formula.
    formulas: HashSet<(usize, usize)>,
    /// By line, the lines that it adds up.
    sums: HashMap<usize, RangeInclusive<usize>>,
    derived_lines: HashSet<usize>,
    unknown_cells: Vec<UnknownCell>,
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
        for note in table.iter().flat_map(|table| table.heading.all_notes()) {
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

    /// A filter is on for these lines. That is a way to look at data, and no way to hide it.
    fn lift_filter(&mut self, lines: RangeInclusive<usize>) {
        self.filtered_rows += self.hidden_lines.extract_if(|line| lines.contains(line)).count();
    }

    fn set_unknown(&mut self, line: usize, column: usize, cause: Unknown) {
        self.unknown_cells.push(UnknownCell { line, column, cause });
    }

    /// Sets what a format shows of a value, which may be nothing.
    fn set_shown(&mut self, line: usize, column: usize, shown: Cell) -> Result<()> {
        if !shown.is_filled() {
            self.set_unknown(line, column, Unknown::Hidden);
        }
        self.set(line, column, shown)
    }

    /// Notes a line that is made from cells of the same column, and whether it only adds them up, as
    /// `SUM(B2:B9)` or `of:=[.B4]+[.B8]` do in B.
    fn note_formula(&mut self, line: usize, column: usize, formula: &str) {
        self.formulas.insert((line, column));
        let formula = formula.trim_start_matches("of:").replace('$', "");
        if formula.replace("[.", "").contains(['!', '[']) {
            // It reads another sheet.
            return;
        }
        let words = formula.split(|c: char| !c.is_alphanumeric());
        let is_own =
            |word: &&str| CellRef::parse(word).is_some_and(|cell| cell.col as usize == column);
        let (cells, others): (Vec<_>, Vec<_>) = words.partition(is_own);
        let is_subtotal = others.contains(&"SUBTOTAL");
        let only_adds = |word: &&str| {
            ["", "SUM", "SUBTOTAL"].contains(word) || is_subtotal && ["9", "109"].contains(word)
        };
        let lines = cells.iter().filter_map(|word| Some(CellRef::parse(word)?.row as usize + 1));
        let Some((first, last)) = lines.clone().min().zip(lines.max()) else { return };
        let is_sum = others.iter().all(only_adds)
            && !formula.contains(['-', '*', '/', '^', '&', '%', '<', '>']);
        if is_sum && (cells.len() > 1 || is_subtotal) {
            self.sums.insert(line, first..=last);
        } else if first != last {
            self.derived_lines.insert(line);
        }
    }

    fn sum_formulas(&self) -> HashMap<usize, SumFormula> {
        let formula = |row: &Row| {
            let is_typed_amount = |(column, cell): (usize, &Cell)| {
                matches!(cell, Cell::Number(..))
                    && !self.formulas.contains(&(row.line, column))
                    && (column > 0 || !figures::is_year(cell))
            };
            let lines = self.sums.get(&row.line)?.clone();
            let is_beside_typed_amount = row.cells.iter().enumerate().any(is_typed_amount);
            Some((row.line, SumFormula { lines, is_beside_typed_amount }))
        };
        self.rows.iter().filter_map(formula).collect()
    }

    fn shown(mut self, losses: &mut Losses) -> Result<tables::Sheet> {
        let mut notes = Vec::new();
        let sums = self.sum_formulas();
        let filtered = self.filtered_rows;
        if filtered > 0 {
            notes.push(format!("rows that a filter hides in the file are included: {filtered}"));
        }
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

        let hidden_rows = self.rows.extract_if(.., |row| self.hidden_lines.contains(&row.line));
        let mut hidden_rows: Vec<_> = hidden_rows.filter(|row| row.filled() > 0).collect();
        let lost_columns =
            hidden.iter().filter(|at| self.rows.iter().any(|row| row.at(**at).is_filled())).count();
        for (count, kind) in [(hidden_rows.len(), "rows"), (lost_columns, "columns")] {
            if count > 0 && losses.hides(kind) {
                notes.push(format!("hidden {kind} were left out: {count}"));
            }
        }
        for row in self.rows.iter_mut().chain(&mut hidden_rows).filter(|_| !hidden.is_empty()) {
            row.cells = columns.iter().map(|column| row.at(*column).clone()).collect();
        }
        let mut unknown_cells = self.unknown_cells;
        unknown_cells.retain(|cell| {
            !self.hidden_lines.contains(&cell.line)
                && !self.hidden_columns.iter().any(|range| range.contains(&cell.column))
        });
        for cell in &mut unknown_cells {
            cell.column -= hidden.partition_point(|column| *column < cell.column);
        }
        Ok(tables::Sheet {
            name: Some(self.name),
            rows: self.rows,
            clues: Clues { sums, derived_lines: self.derived_lines, hidden_rows, unknown_cells },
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
