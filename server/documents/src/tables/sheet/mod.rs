//! From the rows of a spreadsheet or a CSV file to a typed table.

mod columns;
mod layout;
mod totals;

use std::collections::HashSet;

use anyhow::{Result, ensure};

use super::grid::{self, MAX_COLUMNS, Row};
use super::{Cell, Column, ColumnType, Heading, distinct_names};
use columns::{Cells, Reading};
use layout::Layout;
pub use totals::Clues;

/// About as much as the embedding model reads.
const SUMMARY_BYTES: usize = 1_200;

/// A sheet or a CSV file, with a type for each column.
pub struct Table {
    /// Its columns, and what was left out.
    pub heading: Heading,
    /// The words by which a search finds it.
    pub summary: String,
    rows: Vec<Row>,
    /// For each column, its place in the rows.
    readings: Vec<(usize, Reading)>,
}

impl Table {
    /// Each has a number, a string or null for each column.
    pub fn into_rows(self) -> impl Iterator<Item = Vec<serde_json::Value>> {
        let values = move |row: Row| {
            self.readings.iter().map(|(at, reading)| reading.value(row.at(*at))).collect()
        };
        self.rows.into_iter().map(values)
    }
}

#[derive(Default)]
pub struct Sheet {
    pub name: Option<String>,
    pub rows: Vec<Row>,
    pub clues: Clues,
    /// The one that goes with a CSV file's separator.
    pub decimal_mark: Option<char>,
    pub notes: Vec<String>,
}

impl Sheet {
    /// `None` if there is nothing in the rows.
    pub fn into_table(self) -> Result<Option<Table>> {
        let Self { name: sheet, rows, clues, decimal_mark, mut notes } = self;
        let Some(Layout { titles, header, mut rows }) = layout::find(rows, &mut notes)? else {
            return Ok(None);
        };
        let width = rows.iter().chain(&header).map(Row::width).max().unwrap_or(0);
        ensure!(width <= MAX_COLUMNS, "it has {width} columns, and the limit is {MAX_COLUMNS}");
        totals::leave_out(&mut rows, &clues, decimal_mark.unwrap_or('.'), &mut notes);

        let is_used = |at: &usize| header.iter().chain(&rows).any(|row| row.at(*at).is_filled());
        let used: Vec<_> = (0..width).filter(is_used).collect();
        let names =
            distinct_names((1..).zip(&used).map(|(number, at)| match grid::name(&header, *at) {
                name if name.is_empty() => format!("column_{number}"),
                name => name,
            }));
        let cells: Vec<_> = used.iter().map(|at| Cells::new(&rows, *at)).collect();
        let shown: HashSet<_> = cells.iter().filter_map(Cells::shown_mark).collect();
        let suggested = (shown.iter().copied().next())
            .filter(|mark| shown.len() == 1 && decimal_mark.is_none_or(|usual| usual == *mark));
        let (columns, readings): (Vec<_>, Vec<_>) = (names.into_iter().zip(&cells))
            .map(|(name, cells)| cells.read(name, suggested, &mut notes))
            .unzip();

        let summary = summary(&titles, &columns, &used, &rows);
        let heading = Heading { sheet, columns, rows: rows.len(), notes };
        let readings = used.into_iter().zip(readings).collect();
        Ok(Some(Table { heading, summary, rows, readings }))
    }
}

/// The titles, and each column's name with the first of its different texts.
fn summary(titles: &[Row], columns: &[Column], used: &[usize], rows: &[Row]) -> String {
    let texts = columns.iter().filter(|column| column.kind == ColumnType::Text).count();
    let titles = titles.iter().flat_map(|row| &row.cells);
    let mut lines: Vec<_> = titles.map(|cell| format!("{:.200}", cell.text().as_str())).collect();
    for (column, at) in columns.iter().zip(used) {
        let mut line = column.name.clone();
        let mut seen = HashSet::new();
        for row in rows.iter().take(1_000).filter(|_| column.kind == ColumnType::Text) {
            if let Cell::Text(text) = row.at(*at)
                && line.len() < SUMMARY_BYTES / texts
                && seen.insert(text)
            {
                let separator = if seen.len() == 1 { ": " } else { "; " };
                line += &format!("{separator}{:.80}", text.replace('\n', " "));
            }
        }
        lines.push(line);
    }
    lines.retain(|line| !line.is_empty());
    lines.join("\n")
}
