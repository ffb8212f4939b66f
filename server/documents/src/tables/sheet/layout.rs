//! Finds the table in a sheet: its header below any title, and its rows above any footer.

use anyhow::{Result, bail};

use super::notes::first_few;
use crate::tables::figures::{self, is_figure};
use crate::tables::{Cell, Row, grid};

/// A header is looked for in so many rows.
const TOP_ROWS: usize = 30;

pub struct Layout {
    pub titles: Vec<Row>,
    /// Empty if the sheet starts with data.
    pub header: Vec<Row>,
    pub rows: Vec<Row>,
    /// The lines that repeated the header.
    pub repeats: Vec<usize>,
}

/// `None` if there is nothing in the rows.
pub fn find(mut rows: Vec<Row>, notes: &mut Vec<String>) -> Result<Option<Layout>> {
    rows.retain(|row| row.filled() > 0);
    let Some(fullest) = fullest(&rows) else { return Ok(None) };

    let mut titles: Vec<_> = rows.drain(..header_start(&rows, fullest)).collect();
    if let Some(groups) = titles.pop_if(|above| spread_over_repeats(above, &rows[0])) {
        rows.insert(0, groups);
    }
    let left_out = |row: &Row| format!("{} stands above the header and was left out", row.shown());
    notes.extend(first_few(titles.iter().map(left_out), "lines above the header were left out"));

    let depth = if grid::starts_with_data(&rows) { 0 } else { grid::header_depth(&rows) };
    let mut header: Vec<_> = rows.drain(..depth).collect();
    let repeats = drop_repeats(&header, &mut rows);
    drop_units(&mut rows, notes);
    drop_remarks(&mut rows, fullest, notes);
    match header.last() {
        Some(last) => check_fields(last, &rows, notes)?,
        None => notes.push("its first row looks like data, so the columns are numbered".to_owned()),
    }
    grid::repeat_merged(&mut header);
    unmerge(&mut rows, notes);
    Ok(Some(Layout { titles, header, rows, repeats }))
}

/// How many cells the table's fullest row fills. A wider table below it does not count, or the
/// first would pass for that one's title.
fn fullest(rows: &[Row]) -> Option<usize> {
    let top = &rows[..rows.len().min(TOP_ROWS)];
    let most = top.iter().map(Row::filled).max()?;
    let is_table = |block: &&[Row]| {
        let rows: Vec<_> = block.iter().filter(|row| row.filled() > 1).collect();
        let [names, records @ ..] = &rows[..] else { return false };
        let is_named = !names.cells.iter().any(|cell| cell.text().ends_with(':'));
        let (with_amount, others): (Vec<&Row>, Vec<_>) =
            records.iter().partition(|row| is_header_of(names, row));
        // A letter's head has a date where a table has a word such as `offen`.
        let has_date = |row: &&Row| row.cells.iter().any(figures::is_date);
        with_amount.len() > others.len().max(1)
            && !others.iter().any(has_date)
            && is_named
            && names.cells.len() >= most
    };
    let mut blocks = top.chunk_by(|above, row| above.line + 1 == row.line);
    let first = blocks.find(|block| block.iter().any(|row| row.filled() > 1)).filter(is_table);
    first.unwrap_or(top).iter().map(Row::filled).max()
}

/// Whether a row is all names, and the other has an amount below one of them.
fn is_header_of(names: &Row, row: &Row) -> bool {
    let is_above_amount = |(name, below): (&Cell, &Cell)| name.is_filled() && is_amount(below);
    names.filled() > 1
        && !names.cells.iter().any(|cell| is_figure(cell) && !figures::is_year(cell))
        && names.cells.iter().zip(&row.cells).any(is_above_amount)
}

fn is_amount(cell: &Cell) -> bool {
    is_figure(cell) && !figures::is_date(cell)
}

/// Notes where another table may start. Its rows stay, since they may as well go on with this one.
pub fn further_tables(rows: &[Row], repeats: &[usize]) -> Vec<String> {
    let is_start = |at: &usize| {
        // Its header may have a title above it.
        let mut below = rows[*at..].iter().take(4).skip_while(|row| row.filled() == 1);
        rows[*at].line > rows[at - 1].line + 1
            && below.next().zip(below.next()).is_some_and(|(names, row)| is_header_of(names, row))
    };
    let by_header = (1..rows.len()).filter(is_start).map(|at| (at, rows[at].shown()));
    let by_repeat = repeats.iter().map(|line| {
        let at = rows.partition_point(|row| row.line < *line);
        (at, format!("line {line}, which repeats the header and was left out,"))
    });
    let notes = by_header.chain(by_repeat).map(|(at, row)| {
        format!("{row} may start another table; the rows above it are those with rowid <= {at}")
    });
    first_few(notes, "tables may follow")
}

fn header_start(rows: &[Row], fullest: usize) -> usize {
    // A title, or a line such as "Stand: 31.12.2024", fills few cells, and a header nearly all.
    let is_label = |row: &Row| {
        row.filled() < fullest && row.cells.iter().any(|cell| cell.text().ends_with(':'))
    };
    let is_full = |row: &Row| row.filled() * 3 >= fullest * 2 && !is_label(row);
    let is_group = |at: usize| {
        rows.get(at + 1).is_some_and(|next| rows[at].heads(next) && !rows[at].is_title_of(next))
    };
    let first = (0..rows.len()).find(|at| is_full(&rows[*at]) || is_group(*at)).unwrap_or(0);
    // An invoice's number and date fill many cells too, but are too few lines for a table.
    let is_better = |at: &usize| {
        rows[*at].line > rows[at - 1].line + 1
            && rows[*at].filled() > rows[first].filled()
            && is_header_of(&rows[*at], &rows[at + 1])
    };
    let better = (first + 1..rows.len() - 1).take(2).find(is_better);
    better.filter(|_| !is_header_of(&rows[first], &rows[first + 1])).unwrap_or(first)
}

/// CSV has no merges, so `Umsatz;;Kosten;` above `Plan;Ist;Plan;Ist` is known by the repeated names.
fn spread_over_repeats(above: &mut Row, header: &Row) -> bool {
    let is_repeated = |column: usize| {
        let name = header.at(column);
        name.is_filled() && header.cells.iter().filter(|other| *other == name).count() > 1
    };
    let labelled = || (0..above.cells.len()).filter(|column| above.at(*column).is_filled());
    if above.line + 1 != header.line || above.filled() < 2 || !labelled().all(is_repeated) {
        return false;
    }
    above.cells.resize(header.cells.len().max(above.cells.len()), Cell::Empty);
    for column in (1..header.cells.len()).filter(|column| is_repeated(*column)) {
        if above.cells[column] == Cell::Empty && above.cells[column - 1] != Cell::Empty {
            above.cells[column] = Cell::Left;
        }
    }
    true
}

fn drop_repeats(header: &[Row], rows: &mut Vec<Row>) -> Vec<usize> {
    let is_repeat = |row: &mut Row| {
        header.iter().any(|line| line.cells[..line.width()] == row.cells[..row.width()])
    };
    rows.extract_if(.., is_repeat).map(|row| row.line).collect()
}

fn drop_units(rows: &mut Vec<Row>, notes: &mut Vec<String>) {
    let is_unit_of = |(unit, below): (&Cell, &Cell)| {
        !unit.is_filled() || (figures::is_unit(unit) || unit.text() == "-") && is_figure(below)
    };
    if matches!(&rows[..], [first, next, ..] if first.cells.iter().zip(&next.cells).all(is_unit_of)
        && first.width() <= next.cells.len())
    {
        notes.push(format!("{} gives units and was left out", rows.remove(0).shown()));
    }
}

/// Closing remarks stand apart from the table, or lack its separators.
fn drop_remarks(rows: &mut Vec<Row>, fullest: usize, notes: &mut Vec<String>) {
    let is_short = |row: &&Row| {
        let is_text = !row.cells.iter().any(|cell| *cell == Cell::Up || is_amount(cell));
        row.filled() == 1 && fullest > 1 && is_text
    };
    let remarks = rows.iter().rev().take_while(is_short).count();
    let start = (rows.len() - remarks..rows.len())
        .find(|&at| at > 0 && (rows[at].line > rows[at - 1].line + 1 || rows[at].cells.len() == 1));
    let note = |row: Row| format!("{} stands below the table and was left out", row.shown());
    let remarks = rows.drain(start.unwrap_or(rows.len())..).map(note);
    notes.extend(first_few(remarks, "lines below the table were left out"));
}

fn check_fields(header: &Row, rows: &[Row], notes: &mut Vec<String>) -> Result<()> {
    if let Some(row) = rows.iter().find(|row| row.width() > header.cells.len()) {
        bail!(
            "{} has {} fields, but the header has {}; a value may hold the separator without quotes",
            row.shown(),
            row.width(),
            header.cells.len()
        );
    }
    notes.extend(rows.iter().find(|row| row.cells.len() < header.width()).map(|row| {
        format!("{} has fewer fields than the header; the last columns are null there", row.shown())
    }));
    Ok(())
}

/// A merged label belongs to each of its rows and columns. A merged amount is there only once, or
/// sums would count it again.
fn unmerge(rows: &mut [Row], notes: &mut Vec<String>) {
    let is_merged = |cell: &Cell| matches!(cell, Cell::Left | Cell::Up);
    if !rows.iter().any(|row| row.cells.iter().any(is_merged)) {
        return;
    }
    let width = rows.iter().map(|row| row.cells.len()).max().unwrap_or(0);
    let has_figures: Vec<_> =
        (0..width).map(|column| rows.iter().any(|row| is_figure(row.at(column)))).collect();
    let mut first_amount = None;
    for at in 0..rows.len() {
        for (column, has_figures) in has_figures.iter().enumerate().take(rows[at].cells.len()) {
            let origin = match rows[at].cells[column] {
                Cell::Left if column > 0 => rows[at].at(column - 1),
                Cell::Up if at > 0 => rows[at - 1].at(column),
                Cell::Left | Cell::Up => &Cell::Empty,
                _ => continue,
            };
            // In the first column, a number names its rows, as a cost centre does.
            let is_once = is_amount(origin) && !figures::is_year(origin) && column > 0;
            if is_once {
                first_amount.get_or_insert(rows[at].line);
            }
            let is_misfit =
                rows[at].cells[column] == Cell::Left && *has_figures && !is_figure(origin);
            rows[at].cells[column] =
                if is_once || is_misfit { Cell::Empty } else { origin.clone() };
        }
    }
    notes.extend(first_amount.map(|line| {
        format!("a number that is merged over several cells, as in line {line}, stands only in the first")
    }));
}
