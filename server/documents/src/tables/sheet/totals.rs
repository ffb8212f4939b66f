//! Rows of totals, which would double every sum. Round amounts add up by chance, so a row is left
//! out only if its formula says so, or its label does and the arithmetic agrees. A doubt is a note.

use super::clues::Clues;
use super::labels::Label;
use super::notes::{MAX_OF_A_KIND, first_few};
use super::sums::{Agreement, Amounts, Groups, Marks, Sums, are_equal};
use crate::tables::Row;

/// A note names so many doubtful rows by their `rowid` alone.
const MAX_ROWIDS: usize = 100;

#[derive(Clone, Copy, PartialEq)]
enum Verdict {
    Record,
    Doubtful,
    Total,
    /// The tax between a net and a gross total.
    Tax,
}

impl Verdict {
    fn is_kept(self) -> bool {
        matches!(self, Self::Record | Self::Doubtful)
    }
}

/// Gives the lines that it left out. `gaps` are the empty columns, in order, and `usual_mark` is the
/// decimal mark of columns that show none.
pub fn leave_out(
    rows: &mut Vec<Row>,
    gaps: &[usize],
    clues: &Clues,
    usual_mark: char,
    notes: &mut Vec<String>,
) -> Vec<usize> {
    let labels = rows.iter().map(|row| Label::of(&row.cells)).collect();
    let table = Judge { rows, labels, gaps, clues, marks: Marks::of(rows, usual_mark) };
    let mut verdicts = table.judge_totals();
    table.judge_taxes(&mut verdicts);

    let judged = || rows.iter().zip(verdicts.iter().copied());
    let left_out = || judged().filter(|(_, verdict)| !verdict.is_kept());
    let told = left_out().map(|(row, verdict)| {
        let kind = if verdict == Verdict::Tax { "the tax on a total" } else { "a total" };
        format!("{} is {kind} and was left out", row.shown())
    });
    notes.extend(first_few(told, "totals were left out"));
    let kept = (1..).zip(judged().filter(|(_, verdict)| verdict.is_kept()));
    let doubts = kept.filter(|(_, (_, verdict))| *verdict == Verdict::Doubtful);
    notes.extend(tell_doubts(doubts.map(|(rowid, (row, _))| (rowid, row))));
    notes.extend(table.tell_of_rows_below_totals(&verdicts));

    let lines = left_out().map(|(row, _)| row.line).collect();
    let mut verdicts = verdicts.into_iter();
    rows.retain(|_| verdicts.next().is_some_and(Verdict::is_kept));
    lines
}

fn tell_doubts<'a>(mut doubts: impl Iterator<Item = (usize, &'a Row)>) -> Vec<String> {
    let told = doubts.by_ref().take(MAX_OF_A_KIND).map(|(rowid, row)| {
        format!("{} may be a total or part of one, but was kept as rowid {rowid}", row.shown())
    });
    let mut notes: Vec<_> = told.collect();
    let rowids: Vec<_> = doubts.map(|(rowid, _)| rowid.to_string()).collect();
    if !rowids.is_empty() {
        let first = rowids[..rowids.len().min(MAX_ROWIDS)].join(", ");
        let rest = if rowids.len() > MAX_ROWIDS { ", and others" } else { "" };
        let count = rowids.len();
        notes.push(format!("{count} more rows may be totals, but were kept: rowid {first}{rest}"));
    }
    notes
}

struct Judge<'a> {
    rows: &'a [Row],
    labels: Vec<Label>,
    gaps: &'a [usize],
    clues: &'a Clues,
    marks: Marks,
}

impl Judge<'_> {
    fn judge_totals(&self) -> Vec<Verdict> {
        let mut verdicts = Vec::new();
        let mut sums = Sums::new(&self.marks);
        let mut below_first = Sums::new(&self.marks);
        let mut groups = Groups::new(&self.marks);
        let mut hidden = self.clues.hidden_rows.iter().peekable();
        let mut last_line = 0;
        let mut has_totals = false;
        for (at, row) in self.rows.iter().enumerate() {
            while let Some(above) = hidden.next_if(|above| above.line < row.line) {
                sums.add_hidden(&self.marks.amounts(above));
                last_line = above.line;
            }
            if row.line > last_line + 1 && at > 0 {
                sums.start_run();
            }
            last_line = row.line;

            let amounts = self.marks.amounts(row);
            let is_heading = amounts.iter().all(Option::is_none);
            let is_total = self.is_total_by_formula(at)
                || self.is_total_by_label(at, &verdicts)
                    && self.agrees(at, &amounts, &sums, has_totals);
            let is_total = is_total && !self.has_record_beside(at);
            let is_named =
                self.labels[at].names_a_total() || self.labels[at] == Label::TotalOrRecord;
            let is_derived = self.adds_shown_rows(at) || self.is_derived(at);
            let verdict = if is_total {
                Verdict::Total
            } else if is_named && !is_heading || is_derived || happens_to_add_up(&amounts, &sums) {
                Verdict::Doubtful
            } else {
                Verdict::Record
            };
            has_totals |= is_total;
            if verdict.is_kept() && !is_heading {
                sums.add(&amounts);
                groups.add(at, &amounts);
            }
            if verdict.is_kept() && at > 0 {
                below_first.add(&amounts);
            }
            if verdict != Verdict::Record || is_heading {
                sums.start_run();
            }
            verdicts.push(verdict);
        }
        groups.heads().iter().for_each(|head| verdicts[*head] = Verdict::Doubtful);
        self.judge_first_row(&mut verdicts, &below_first);
        verdicts
    }

    /// Beyond an empty column, a line may go on with a record of another table.
    fn has_record_beside(&self, at: usize) -> bool {
        let cells = &self.rows[at].cells;
        let mut start = 0;
        let mut labels = Vec::new();
        for end in self.gaps.iter().copied().filter(|gap| *gap < cells.len()).chain([cells.len()]) {
            labels.push(Label::of(&cells[start..end]));
            start = end;
        }
        labels.retain(|label| *label != Label::NoWords);
        labels.len() > 1 && labels.contains(&Label::Other)
    }

    /// Below the last total stand averages, balances and last year's figures, but also late entries.
    fn tell_of_rows_below_totals(&self, verdicts: &[Verdict]) -> Option<String> {
        let last = verdicts.iter().rposition(|verdict| *verdict == Verdict::Total)?;
        let above = verdicts[..last].iter().filter(|verdict| verdict.is_kept()).count();
        let is_untold = |at: &usize| {
            verdicts[*at] == Verdict::Record
                && self.marks.amounts(&self.rows[*at]).iter().any(Option::is_some)
        };
        let row = self.rows[(last..verdicts.len()).find(is_untold).filter(|_| above > 0)?].shown();
        Some(format!(
            "{row} stands below the last total and may be no record; the rows above that total are those with rowid <= {above}"
        ))
    }

    fn is_derived(&self, at: usize) -> bool {
        let line = self.rows[at].line;
        self.clues.derived_lines.contains(&line) && !self.clues.sums.contains_key(&line)
    }

    /// The sum of a collapsed group is all that is left of it, and so counts as a record.
    fn adds_shown_rows(&self, at: usize) -> bool {
        let line = self.rows[at].line;
        let Some(formula) = self.clues.sums.get(&line) else { return false };
        let first = self.rows.partition_point(|row| row.line < *formula.lines.start());
        let mut added =
            self.rows[first..].iter().take_while(|row| formula.lines.contains(&row.line));
        added.any(|row| row.line != line)
    }

    fn is_total_by_formula(&self, at: usize) -> bool {
        let Some(formula) = self.clues.sums.get(&self.rows[at].line) else { return false };
        self.adds_shown_rows(at)
            && (!formula.is_beside_typed_amount || self.labels[at].names_a_total())
    }

    /// A label says nothing if the record above has one like it, as in a list of regions' totals.
    fn is_total_by_label(&self, at: usize, above: &[Verdict]) -> bool {
        let is_below_its_like =
            above.last().is_some_and(|own| own.is_kept()) && self.labels[at - 1] == self.labels[at];
        self.labels[at].names_a_total() && !is_below_its_like
    }

    /// A label with other words may be a name, and so needs more than one equal amount.
    fn agrees(&self, at: usize, amounts: &Amounts, sums: &Sums, has_totals: bool) -> bool {
        let least_terms = if has_totals { 1 } else { 2 };
        sums.compare(amounts).any(|run| match self.labels[at] {
            Label::Total => {
                run.terms >= 2 && run.is_in_largest || run.terms >= 1 && run.is_in_most_columns()
            }
            _ => run.terms >= least_terms && run.is_in_most_columns(),
        })
    }

    /// A total may also stand above all of its rows.
    fn judge_first_row(&self, verdicts: &mut [Verdict], below: &Sums) {
        let Some(first) = verdicts.first_mut() else { return };
        if first.is_kept() && happens_to_add_up(&self.marks.amounts(&self.rows[0]), below) {
            let is_total = self.labels[0].names_a_total() && !self.has_record_beside(0);
            *first = if is_total { Verdict::Total } else { Verdict::Doubtful };
        }
    }

    fn judge_taxes(&self, verdicts: &mut [Verdict]) {
        let mut at = 0;
        while at < verdicts.len() {
            let is_tax = |own: &usize| self.labels[*own] == Label::Tax && verdicts[*own].is_kept();
            let taxes = at..at + (at..verdicts.len()).take_while(is_tax).count();
            at = taxes.end + 1;
            let is_total = |own: &usize| verdicts.get(*own) == Some(&Verdict::Total);
            let Some(net) = taxes.start.checked_sub(1).filter(is_total) else { continue };
            let is_in_gross = is_total(&taxes.end)
                && self.is_sum_from(net, taxes.end)
                && !taxes.clone().any(|own| self.has_record_beside(own));
            verdicts[taxes].fill(if is_in_gross { Verdict::Tax } else { Verdict::Doubtful });
        }
    }

    /// Whether the row `total` adds up all rows from `first` to the one above it.
    fn is_sum_from(&self, first: usize, total: usize) -> bool {
        let terms: Vec<_> =
            self.rows[first..total].iter().map(|row| self.marks.amounts(row)).collect();
        let fits = |(column, amount): (usize, Option<f64>)| {
            let sum = terms.iter().map(|row| row[column]).sum::<Option<f64>>();
            amount.zip(sum).is_some_and(|(amount, sum)| are_equal(amount, sum))
        };
        let formula = self.clues.sums.get(&self.rows[total].line);
        formula.is_some_and(|formula| formula.lines.contains(&self.rows[first].line))
            || self.marks.amounts(&self.rows[total]).into_iter().enumerate().any(fits)
    }
}

/// Whether the amounts add up all rows so far, or the latest run.
fn happens_to_add_up(amounts: &Amounts, sums: &Sums) -> bool {
    // Every numbered list starts with 1 + 2 = 3.
    let may_count_rows = amounts.iter().flatten().eq(&[3.0]);
    let mut runs = sums.compare(amounts);
    let adds_up = |run: Agreement| run.terms >= 2 && run.is_in_most_columns();
    !may_count_rows && (runs.next().is_some_and(adds_up) || runs.next_back().is_some_and(adds_up))
}
