//! From the rows of a spreadsheet or a CSV file to a typed table.

mod clues;
mod columns;
mod labels;
mod layout;
mod notes;
mod sums;
mod totals;

use std::collections::{BTreeMap, HashSet};

use anyhow::{Result, ensure};

use super::grid::{self, MAX_COLUMNS, Row};
use super::{Cell, Column, ColumnType, Heading, distinct_names};
pub use clues::{Clues, SumFormula, Unknown, UnknownCell};
use columns::{Cells, Reading};
use layout::Layout;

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
        let Some(layout) = layout::find(rows, &mut notes)? else { return Ok(None) };
        let Layout { titles, header, mut rows, repeats } = layout;
        let width = rows.iter().chain(&header).map(Row::width).max().unwrap_or(0);
        ensure!(width <= MAX_COLUMNS, "it has {width} columns, and the limit is {MAX_COLUMNS}");
        let is_used =
            |at: &usize, rows: &[Row]| header.iter().chain(rows).any(|row| row.at(*at).is_filled());
        let gaps: Vec<_> = (0..width).filter(|at| !is_used(at, &rows)).collect();
        let usual_mark = decimal_mark.unwrap_or('.');
        let totals = totals::leave_out(&mut rows, &gaps, &clues, usual_mark, &mut notes);
        notes.extend(layout::further_tables(&rows, &repeats));

        let used: Vec<_> = (0..width).filter(|at| is_used(at, &rows)).collect();
        let (mut columns, readings) = read_columns(&header, &rows, &used, decimal_mark);

        let first_line = header.first().map_or(0, |row| row.line);
        let mut unknown = BTreeMap::<_, usize>::new();
        for UnknownCell { line, column, cause } in clues.unknown_cells {
            if line >= first_line && totals.binary_search(&line).is_err() {
                *unknown.entry((column, cause)).or_default() += 1;
            }
        }
        for ((place, cause), count) in unknown {
            let cause = cause.described();
            match used.iter().zip(&mut columns).find(|(at, _)| **at == place) {
                Some((_, own)) => own.notes.push(notes::unknown(&own.name, count, cause)),
                None => notes.push(format!("a column without a name was left out: {cause}")),
            }
        }

        let summary = summary(&titles, &columns, &readings, &rows);
        let heading = Heading { sheet, columns, rows: rows.len(), notes };
        Ok(Some(Table { heading, summary, rows, readings }))
    }
}

/// One for each place that is used, and then one for the words in each column of figures.
fn read_columns(
    header: &[Row],
    rows: &[Row],
    used: &[usize],
    usual_mark: Option<char>,
) -> (Vec<Column>, Vec<(usize, Reading)>) {
    let name = |(number, at): (usize, &usize)| match grid::name(header, *at) {
        name if name.is_empty() => format!("column_{number}"),
        name => name,
    };
    let names = distinct_names((1..).zip(used).map(name));
    let for_words = names.iter().map(|name| format!("{name}_text"));
    let for_words = distinct_names(names.iter().cloned().chain(for_words)).split_off(names.len());
    let cells: Vec<_> = used.iter().map(|at| Cells::new(rows, *at)).collect();
    let shown: HashSet<_> = cells.iter().filter_map(Cells::shown_mark).collect();
    let suggested = (shown.iter().copied().next())
        .filter(|mark| shown.len() == 1 && usual_mark.is_none_or(|usual| usual == *mark));

    let mut own = Vec::new();
    let mut added = Vec::new();
    for (((name, for_words), cells), at) in names.into_iter().zip(for_words).zip(&cells).zip(used) {
        let (mut column, reading) = cells.read(name, suggested);
        let words = cells.words_column(&mut column, for_words);
        added.extend(words.map(|words| (words, (*at, Reading::Words))));
        own.push((column, (*at, reading)));
    }
    own.into_iter().chain(added).unzip()
}

/// The titles, and each column's name with the first of its different texts.
fn summary(
    titles: &[Row],
    columns: &[Column],
    readings: &[(usize, Reading)],
    rows: &[Row],
) -> String {
    let texts = columns.iter().filter(|column| column.kind == ColumnType::Text).count();
    let titles = titles.iter().flat_map(|row| &row.cells);
    let mut lines: Vec<_> = titles.map(|cell| format!("{:.200}", cell.text().as_str())).collect();
    for (column, (at, reading)) in columns.iter().zip(readings) {
        let mut line = column.name.clone();
        let mut seen = HashSet::new();
        for row in rows.iter().take(1_000).filter(|_| column.kind == ColumnType::Text) {
            if let cell @ Cell::Text(text) = row.at(*at)
                && line.len() < SUMMARY_BYTES / texts
                && !reading.value(cell).is_null()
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
