//! Rows of totals, which would double every sum. 100, 200 and 300 add up by chance, so arithmetic
//! decides only together with a name, a missing label, or enough rows.

use std::collections::HashSet;

use crate::tables::{Cell, Row, figures};

/// A last row of such a name is a total whatever it holds.
const TOTALS: [&str; 9] = [
    "summe",
    "gesamt",
    "insgesamt",
    "gesamtsumme",
    "gesamtergebnis",
    "gesamtbetrag",
    "total",
    "grand total",
    "sum",
];
/// First words that seldom start a record's name.
const SUBTOTALS: [&str; 9] = [
    "summe",
    "zwischensumme",
    "subtotal",
    "übertrag",
    "nettobetrag",
    "bruttobetrag",
    "rechnungsbetrag",
    "endbetrag",
    "gesamtbetrag",
];
/// Parts of names that may also be a record's.
const HINTS: [&str; 5] = ["sum", "gesamt", "total", "ergebnis", "zusammen"];
/// Small whole numbers add up too easily.
const LEAST_TELLING: f64 = 100.0;
const MAX_NOTES: usize = 5;

/// What a workbook tells beyond its values.
#[derive(Default)]
pub struct Clues {
    /// Those with a formula that adds up other rows.
    pub summing_lines: HashSet<usize>,
    /// Hidden rows were left out, which its totals may count.
    pub lacks_rows: bool,
}

/// The sums of some rows, by column.
#[derive(Clone, Default)]
struct Sums {
    columns: Vec<(f64, usize)>,
    has_unlabelled: bool,
}

struct Figures {
    amounts: Vec<Option<f64>>,
    label: Option<String>,
}

impl Figures {
    fn of(row: &Row, marks: &[char]) -> Self {
        let amount = |(cell, mark): (&Cell, &char)| Some(figures::number(cell, *mark)?.0);
        let amounts: Vec<_> = row.cells.iter().zip(marks).map(amount).collect();
        let mut label = None::<String>;
        for (cell, amount) in row.cells.iter().zip(&amounts) {
            if let (Cell::Text(text), None) = (cell, amount) {
                label.get_or_insert_default().extend([&text.to_lowercase(), " "]);
            }
        }
        Self { amounts, label }
    }

    fn has_hint(&self) -> bool {
        self.label.as_ref().is_some_and(|label| HINTS.iter().any(|hint| label.contains(hint)))
            || self.starts_like_a_subtotal()
    }

    fn starts_like_a_subtotal(&self) -> bool {
        let first = self.label.as_ref().and_then(|label| label.split([' ', ':']).next());
        first.is_some_and(|word| SUBTOTALS.contains(&word))
    }
}

/// The first text of a row, without a year or a colon after it.
fn name(row: &Row) -> String {
    let first = row.cells.iter().find(|cell| cell.is_filled()).map(Cell::text).unwrap_or_default();
    first.trim_end_matches(|c: char| !c.is_alphabetic()).to_lowercase()
}

impl Sums {
    fn add(&mut self, row: &Figures) {
        self.columns.resize(self.columns.len().max(row.amounts.len()), (0.0, 0));
        for ((sum, count), amount) in self.columns.iter_mut().zip(&row.amounts) {
            *sum += amount.unwrap_or(0.0);
            *count += usize::from(amount.is_some_and(|amount| amount != 0.0));
        }
        self.has_unlabelled |= row.label.is_none();
    }

    fn pairs(&self, row: &Figures) -> impl Iterator<Item = (f64, f64, usize)> {
        let pairs = row.amounts.iter().zip(&self.columns);
        pairs.filter_map(|(amount, (sum, count))| Some(((*amount)?, *sum, *count)))
    }

    fn are(&self, row: &Figures, is_at_edge: bool) -> bool {
        let fits = |(amount, sum, _): &(f64, f64, usize)| (amount - sum).abs() < 0.011;
        let fitting = |rows| self.pairs(row).filter(fits).filter(move |pair| pair.2 >= rows);
        if fitting(1).next().is_none() {
            return false;
        }
        let all_fit = self.pairs(row).all(|pair| fits(&pair));
        let telling =
            fitting(3).filter(|(sum, ..)| sum.abs() >= LEAST_TELLING || sum.fract() != 0.0);
        match (row.has_hint(), row.label.is_none() && !self.has_unlabelled) {
            (true, _) => all_fit || fitting(2).next().is_some(),
            (_, true) => all_fit && fitting(2).next().is_some(),
            _ => all_fit && telling.count() >= if is_at_edge { 1 } else { 2 },
        }
    }
}

/// `usual_mark` is the decimal mark of columns that do not show their own.
pub fn leave_out(rows: &mut Vec<Row>, clues: &Clues, usual_mark: char, notes: &mut Vec<String>) {
    let width = rows.iter().map(|row| row.cells.len()).max().unwrap_or(0);
    let mark = |column| {
        let shown = |row: &Row| {
            let read = |mark| figures::number(row.at(column), mark).map(|_| mark);
            read(',').xor(read('.'))
        };
        rows.iter().take(1_000).find_map(shown).unwrap_or(usual_mark)
    };
    let marks: Vec<_> = (0..width).map(mark).collect();

    let mut totals = Vec::new();
    let mut doubts = Vec::new();
    let mut all = Sums::default();
    let mut group = Sums::default();
    let mut below_first = Sums::default();
    for (at, row) in rows.iter().enumerate() {
        let own = Figures::of(row, &marks);
        let is_last = at + 1 == rows.len() && at > 0;
        let is_named = own.has_hint() && TOTALS.contains(&name(row).as_str());
        // Hidden rows count in a spreadsheet's total, and not here.
        let exceeds = || all.pairs(&own).all(|(amount, sum, count)| amount > sum && count > 1);
        let is_result = || name(row) == "ergebnis" && all.pairs(&own).next().is_some() && exceeds();
        let has_own_label = at == 0
            || own.has_hint()
            || row.cells.first() != rows[at - 1].cells.first()
            || !row.at(0).is_filled();
        let is_formula = clues.summing_lines.contains(&row.line);
        let is_only_unlabelled = own.label.is_none() && !all.has_unlabelled && at > 0;
        let is_by_formula = is_formula && (own.has_hint() || is_only_unlabelled);
        let adds_up = has_own_label && (group.are(&own, is_last) || all.are(&own, is_last));
        if is_by_formula || adds_up || is_last && (is_named || is_result()) {
            totals.push(at);
            group = Sums::default();
            continue;
        }
        let may_count_hidden_rows = clues.lacks_rows && own.has_hint();
        if is_named || is_formula || own.starts_like_a_subtotal() || may_count_hidden_rows {
            doubts.push(at);
        }
        all.add(&own);
        group.add(&own);
        if at > 0 {
            below_first.add(&own);
        }
    }
    if totals.first() != Some(&0)
        && rows.first().is_some_and(|first| below_first.are(&Figures::of(first, &marks), true))
    {
        totals.insert(0, 0);
        doubts.retain(|at| *at > 0);
    }

    for (found, one, many) in [
        (&totals, "is a total and was left out", "totals were left out"),
        (&doubts, "may be a subtotal, but was kept", "rows may be subtotals"),
    ] {
        notes.extend(found.iter().take(MAX_NOTES).map(|at| format!("{} {one}", rows[*at].shown())));
        if found.len() > MAX_NOTES {
            notes.push(format!("{} more {many}", found.len() - MAX_NOTES));
        }
    }
    let mut positions = 0..;
    rows.retain(|_| positions.next().is_some_and(|at| totals.binary_search(&at).is_err()));
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_subtotal_that_may_count_hidden_rows_is_noted() {
        let row = |(line, cells): (usize, [&str; 2])| Row {
            line,
            cells: cells.map(Cell::from_text).into(),
        };
        let rows = [["a", "10"], ["Nord gesamt", "930"], ["b", "3"]];
        let mut rows = Vec::from_iter((2..).zip(rows).map(row));
        let mut notes = Vec::new();
        leave_out(&mut rows, &Clues { lacks_rows: true, ..Clues::default() }, '.', &mut notes);
        assert_eq!(notes, ["line 3 (Nord gesamt 930) may be a subtotal, but was kept"]);
    }
}
