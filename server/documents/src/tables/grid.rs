//! A table as a person sees it, in any format: cells in their places, some of them merged.

use super::{Cell, figures};

pub const MAX_COLUMNS: usize = 1_000;

#[derive(Clone)]
pub struct Row {
    /// Its number in the file.
    pub line: usize,
    pub cells: Vec<Cell>,
}

impl Row {
    pub fn at(&self, column: usize) -> &Cell {
        self.cells.get(column).unwrap_or(&Cell::Empty)
    }

    pub fn filled(&self) -> usize {
        self.cells.iter().filter(|cell| cell.is_filled()).count()
    }

    /// Up to the last cell with something in it.
    pub fn width(&self) -> usize {
        self.cells.iter().rposition(Cell::is_filled).map_or(0, |last| last + 1)
    }

    pub fn shown(&self) -> String {
        let cells: Vec<_> =
            self.cells.iter().filter(|cell| cell.is_filled()).map(Cell::text).collect();
        format!("line {} ({:.60})", self.line, cells.join(" "))
    }

    fn is_in_span(&self, column: usize) -> bool {
        [column, column + 1].iter().any(|column| *self.at(*column) == Cell::Left)
    }

    /// Whether this row of a header has the next one as its second line, as `Plan` and `Ist` stand
    /// below one `Umsatz`.
    pub fn heads(&self, next: &Self) -> bool {
        let columns = 0..self.cells.len().max(next.cells.len());
        let is_split = |column| *self.at(column) == Cell::Left && next.at(column).is_filled();
        let is_label = |cell: &Cell| !figures::is_figure(cell) || figures::is_period(cell);
        let is_one_name = |column| {
            self.is_in_span(column) || !(self.at(column).is_filled() && next.at(column).is_filled())
        };
        let is_merged_down = next.cells.contains(&Cell::Up);
        if !columns.clone().any(is_split) {
            return is_merged_down && next.filled() == 0;
        }
        columns.clone().all(is_one_name) && (is_merged_down || next.cells.iter().all(is_label))
    }

    /// Whether it is one text, merged from the first column of the next row to its last.
    pub fn is_title_of(&self, next: &Self) -> bool {
        let first = |row: &Self| row.cells.iter().position(|cell| *cell != Cell::Empty);
        self.filled() == 1 && first(self) == first(next) && !next.cells.contains(&Cell::Up)
    }
}

/// Rows of cells that each span rows and columns, as HTML lists them, with each in its place.
pub fn place(rows: Vec<Vec<(Cell, usize, usize)>>) -> Vec<Row> {
    let mut placed: Vec<Vec<Option<Cell>>> = vec![Vec::new(); rows.len()];
    for (top, cells) in rows.into_iter().enumerate() {
        let mut left = 0;
        for (cell, height, width) in cells {
            left += placed[top].iter().skip(left).take_while(|slot| slot.is_some()).count();
            let width = width.clamp(1, MAX_COLUMNS);
            for (down, row) in placed[top..].iter_mut().take(height.max(1)).enumerate() {
                row.resize(row.len().max(left + width), None);
                for (across, slot) in row[left..left + width].iter_mut().enumerate() {
                    slot.get_or_insert_with(|| Cell::covered(down, across).unwrap_or(cell.clone()));
                }
            }
        }
    }
    let cells = |row: Vec<Option<Cell>>| row.into_iter().map(|slot| slot.unwrap_or(Cell::Empty));
    (1..).zip(placed).map(|(line, row)| Row { line, cells: cells(row).collect() }).collect()
}

/// Writes each merged cell into all of its places.
pub fn repeat_merged(rows: &mut [Row]) {
    for at in 0..rows.len() {
        for column in 0..rows[at].cells.len() {
            let origin = match rows[at].cells[column] {
                Cell::Left => column.checked_sub(1).map(|left| rows[at].at(left)),
                Cell::Up => at.checked_sub(1).map(|above| rows[above].at(column)),
                _ => continue,
            };
            rows[at].cells[column] = origin.cloned().unwrap_or(Cell::Empty);
        }
    }
}

/// How many rows the header has that begins with the first.
pub fn header_depth(rows: &[Row]) -> usize {
    1 + rows.windows(2).take_while(|pair| pair[0].heads(&pair[1])).count()
}

/// A column's name, from the header's rows once their merged cells are repeated.
pub fn name(header: &[Row], column: usize) -> String {
    let mut parts: Vec<_> = header.iter().map(|row| row.at(column).text()).collect();
    parts.dedup();
    parts.iter().flat_map(|part| part.split_whitespace()).collect::<Vec<_>>().join(" ")
}

/// Whether the first row names no columns: it is all figures, or has one wherever the second has.
pub fn starts_with_data(rows: &[Row]) -> bool {
    let Some(first) = rows.first() else { return false };
    let has_label = first.cells.iter().any(|cell| cell.is_filled() && !figures::is_figure(cell));
    let Some(second) = rows.get(1) else { return !has_label };
    let pairs = first.cells.iter().zip(&second.cells);
    let above_figures: Vec<_> =
        pairs.filter(|(_, below)| figures::is_figure(below)).map(|(cell, _)| cell).collect();
    // Years head columns, and so do three or more dates side by side.
    let are_periods = above_figures.iter().all(|cell| figures::is_year(cell))
        || above_figures.len() > 2 && above_figures.iter().all(|cell| figures::is_date(cell));
    if are_periods {
        !has_label && !first.cells.contains(&Cell::Empty)
    } else {
        !has_label || above_figures.iter().all(|cell| figures::is_figure(cell))
    }
}

/// `declared` is how many rows the file itself marks as the header.
pub fn markdown(mut rows: Vec<Row>, mut declared: usize) -> String {
    let mut text = String::new();
    while let [first, next, ..] = &rows[..]
        && (first.filled() == 0 && !next.cells.contains(&Cell::Up)
            || first.is_title_of(next) && first.at(next.width().max(2) - 1) == &Cell::Left)
    {
        text += &format!("{}\n\n", rows.remove(0).at(0).text());
        declared = declared.saturating_sub(1);
    }
    let depth = if declared == 0 && starts_with_data(&rows) {
        0
    } else if declared >= rows.len() {
        // Some files mark every row, or one that holds figures, to have it repeated in print.
        header_depth(&rows).min(rows.len())
    } else {
        header_depth(&rows).max(declared)
    };
    let width = rows.iter().map(Row::width).max().unwrap_or(0);
    if width == 0 {
        return text;
    }
    // A heading between the rows is no value of each column.
    for row in rows.iter_mut().skip(depth) {
        if row.cells.len() >= width && row.cells[1..].iter().all(|cell| *cell == Cell::Left) {
            row.cells.truncate(1);
        }
    }
    let is_shown: Vec<_> = rows.iter().map(|row| row.filled() > 0).collect();
    repeat_merged(&mut rows);

    let line = |cell: &dyn Fn(usize) -> String| {
        let cells: Vec<_> = (0..width).map(|column| cell(column).replace('|', "\\|")).collect();
        format!("| {} |\n", cells.join(" | "))
    };
    text += &line(&|column| name(&rows[..depth], column));
    text += &format!("|{}\n", "---|".repeat(width));
    for (row, _) in rows.iter().zip(is_shown).skip(depth).filter(|(_, is_shown)| *is_shown) {
        text += &line(&|column| name(std::slice::from_ref(row), column));
    }
    text + "\n"
}
