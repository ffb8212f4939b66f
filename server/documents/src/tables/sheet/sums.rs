//! Whether a row is the sum of a run of rows.

use crate::tables::{Row, figures};

/// Of the places where a run may start, so many are tried besides the table's first row.
const RECENT_STARTS: usize = 20;

/// A row's numbers, by column.
pub type Amounts = Vec<Option<f64>>;

/// For each column, the decimal mark that it shows, or else the usual one.
pub struct Marks(Vec<char>);

impl Marks {
    pub fn of(rows: &[Row], usual: char) -> Self {
        let width = rows.iter().map(|row| row.cells.len()).max().unwrap_or(0);
        let mark = |column| {
            let shown = |row: &Row| {
                let read = |mark| figures::number(row.at(column), mark).map(|_| mark);
                read(',').xor(read('.'))
            };
            rows.iter().take(1_000).find_map(shown).unwrap_or(usual)
        };
        Self((0..width).map(mark).collect())
    }

    pub fn amounts(&self, row: &Row) -> Amounts {
        let amount = |(column, mark): (usize, &char)| figures::number(row.at(column), *mark);
        self.0.iter().enumerate().map(|column| amount(column).map(|(number, _)| number)).collect()
    }
}

#[derive(Clone, Copy, Default)]
struct ColumnSum {
    shown: f64,
    hidden: f64,
    /// How many shown amounts were not zero.
    terms: usize,
}

/// The sums of the rows so far, and what they were wherever a run may start.
pub struct Sums {
    now: Vec<ColumnSum>,
    starts: Vec<Vec<ColumnSum>>,
}

/// How a row compares with one run.
#[derive(Default)]
pub struct Agreement {
    /// How many amounts the row has.
    pub amounts: usize,
    /// How many of them are the sum of their column.
    pub fitting: usize,
    /// The most rows that one of those adds up.
    pub terms: usize,
    /// Its largest amount is one of them, and not only a running number or a quantity.
    pub is_in_largest: bool,
}

impl Agreement {
    pub fn is_in_most_columns(&self) -> bool {
        2 * self.fitting > self.amounts
    }
}

impl Sums {
    pub fn new(marks: &Marks) -> Self {
        let zero = vec![ColumnSum::default(); marks.0.len()];
        Self { starts: vec![zero.clone()], now: zero }
    }

    pub fn add(&mut self, amounts: &Amounts) {
        for (sum, amount) in self.now.iter_mut().zip(amounts) {
            sum.shown += amount.unwrap_or(0.0);
            sum.terms += usize::from(amount.is_some_and(|amount| amount != 0.0));
        }
    }

    pub fn add_hidden(&mut self, amounts: &Amounts) {
        for (sum, amount) in self.now.iter_mut().zip(amounts) {
            sum.hidden += amount.unwrap_or(0.0);
        }
    }

    /// A run may start with the next row.
    pub fn start_run(&mut self) {
        if self.starts.len() > RECENT_STARTS {
            self.starts.remove(1);
        }
        self.starts.push(self.now.clone());
    }

    /// With each run that ends here, from the longest to the shortest.
    pub fn compare(&self, amounts: &Amounts) -> impl DoubleEndedIterator<Item = Agreement> {
        let largest = amounts.iter().flatten().fold(0.0, |most, own| own.abs().max(most));
        self.starts.iter().map(move |start| {
            let mut agreement = Agreement::default();
            for ((amount, now), start) in amounts.iter().zip(&self.now).zip(start) {
                let Some(amount) = amount else { continue };
                let shown = now.shown - start.shown;
                let hidden = now.hidden - start.hidden;
                agreement.amounts += 1;
                if are_equal(*amount, shown) || are_equal(*amount, shown + hidden) {
                    agreement.fitting += 1;
                    agreement.is_in_largest |= amount.abs() == largest;
                    agreement.terms = agreement.terms.max(now.terms - start.terms);
                }
            }
            agreement
        })
    }
}

/// Tells whether a table is all groups, each below the row with its sum.
pub struct Groups<'a> {
    marks: &'a Marks,
    heads: Vec<usize>,
    /// The amounts of the last head, and the sums of its rows while they fall short.
    open: Option<(Amounts, Sums)>,
    has_sum_of_several: bool,
}

impl<'a> Groups<'a> {
    pub fn new(marks: &'a Marks) -> Self {
        Self { marks, heads: Vec::new(), open: None, has_sum_of_several: false }
    }

    pub fn add(&mut self, at: usize, amounts: &Amounts) {
        let Some((head, sums)) = &mut self.open else {
            self.heads.push(at);
            self.open = Some((amounts.clone(), Sums::new(self.marks)));
            return;
        };
        sums.add(amounts);
        let fitting = sums.compare(head).find(Agreement::is_in_most_columns);
        if let Some(run) = fitting {
            self.has_sum_of_several |= run.terms >= 2;
            self.open = None;
        }
    }

    /// The rows with the sums, or none if it is not.
    pub fn heads(&self) -> &[usize] {
        let is_so = self.open.is_none() && self.heads.len() > 1 && self.has_sum_of_several;
        if is_so { &self.heads } else { &[] }
    }
}

/// But for the rounding of a cent.
pub fn are_equal(a: f64, b: f64) -> bool {
    (a - b).abs() < 0.011
}
