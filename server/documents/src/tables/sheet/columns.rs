//! Reads a column as numbers or dates if all but a few words can be, and in only one way. Otherwise
//! it stays text, with a note.

use serde_json::Value;

use super::notes;
use crate::tables::figures::{self, FIRST_SHORT_YEAR, is_blank, is_whole, is_word};
use crate::tables::{Cell, Column, ColumnType, Row, Unit};

#[derive(Clone, Copy)]
pub enum Reading {
    Text,
    /// Only the words among numbers or dates.
    Words,
    Numbers {
        decimal_mark: char,
    },
    Dates {
        day_first: bool,
    },
}

impl Reading {
    pub fn value(self, cell: &Cell) -> Value {
        match (self, cell) {
            (Self::Text, Cell::Text(_) | Cell::Number(..)) => cell.text().into_string().into(),
            (Self::Words, _) if is_word(cell) => cell.text().into_string().into(),
            (Self::Numbers { decimal_mark }, _) => {
                figures::number(cell, decimal_mark).map(|(number, _)| figures::json(number)).into()
            }
            (Self::Dates { day_first }, Cell::Text(text)) => figures::date(text, day_first).into(),
            _ => Value::Null,
        }
    }
}

/// A column's cells, and what they are with a comma and with a point as the decimal mark.
pub struct Cells<'a> {
    rows: &'a [Row],
    at: usize,
    /// It has a few words, which have no say in its type.
    has_words: bool,
    with_comma: Option<Numbers>,
    with_point: Option<Numbers>,
}

#[derive(Clone, Copy)]
struct Numbers {
    decimal_mark: char,
    unit: Option<Unit>,
    are_whole: bool,
}

impl<'a> Cells<'a> {
    pub fn new(rows: &'a [Row], at: usize) -> Self {
        let mut cells = Self { rows, at, has_words: false, with_comma: None, with_point: None };
        cells.try_numbers();
        if cells.with_comma.or(cells.with_point).is_none() && cells.has_few_words() {
            cells.has_words = true;
            cells.try_numbers();
        }
        cells
    }

    fn try_numbers(&mut self) {
        self.with_comma = self.numbers(',');
        self.with_point = self.numbers('.');
    }

    fn all(&self) -> impl Iterator<Item = &'a Cell> + use<'a> {
        let at = self.at;
        self.rows.iter().map(move |row| row.at(at))
    }

    fn filled(&self) -> impl Iterator<Item = &'a Cell> {
        self.all().filter(|cell| !(is_blank(cell) || self.has_words && is_word(cell)))
    }

    fn words(&self) -> impl Iterator<Item = &'a Cell> {
        self.all().filter(|cell| is_word(cell))
    }

    fn has_few_words(&self) -> bool {
        let most = self.filled().count().saturating_sub(1) / 2;
        // `12a` among 11 and 13 shows that all of them are codes.
        let is_code = |cell: &Cell| {
            let text = cell.text();
            text.contains(|c: char| c.is_ascii_digit())
                && text.chars().all(|c| c.is_ascii_alphanumeric() || "-_/".contains(c))
        };
        let are_codes = || {
            self.words().any(is_code) && self.filled().all(|cell| is_word(cell) || is_digits(cell))
        };
        (1..=most).contains(&self.words().take(most + 1).count()) && !are_codes()
    }

    /// The column for the words among its figures, if it has any. `figures` is their column.
    pub fn words_column(&self, figures: &mut Column, name: String) -> Option<Column> {
        let is_typed = self.has_words && figures.kind != ColumnType::Text;
        let first = is_typed.then(|| self.words().next()).flatten()?.text();
        let example = format!("{:.60}", first.as_str());
        let cause = format!("words such as {example:?}, which are in the column {name:?}");
        figures.notes.push(notes::unknown(&figures.name, self.words().count(), &cause));
        let kind = ColumnType::Text;
        Some(Column { name, kind, unit: None, example: example.into(), notes: Vec::new() })
    }

    fn texts(&self) -> impl Iterator<Item = &'a str> {
        self.filled().filter_map(|cell| match cell {
            Cell::Text(text) => Some(text.as_str()),
            _ => None,
        })
    }

    fn numbers(&self, decimal_mark: char) -> Option<Numbers> {
        let mut all = Numbers { decimal_mark, unit: None, are_whole: true };
        let mut has_bare = false;
        for cell in self.filled() {
            let (number, unit) = figures::number(cell, decimal_mark)?;
            all.are_whole &= is_whole(number);
            match unit {
                Some(unit) if *all.unit.get_or_insert(unit) != unit => return None,
                _ => has_bare |= unit.is_none(),
            }
        }
        // A bare 0.19 beside 19 % is on another scale; a bare 5 beside 5 € is not.
        (!has_bare || all.unit.is_none_or(|unit| unit.sign() != "%")).then_some(all)
    }

    /// The decimal mark, if only one of the two reads the column.
    pub fn shown_mark(&self) -> Option<char> {
        self.with_comma.xor(self.with_point).map(|numbers| numbers.decimal_mark)
    }

    /// A version such as 7.10, which would become another as a number.
    fn version(&self, name: &str) -> Option<&'a str> {
        let fraction = |text: &'a str| text.split_once('.').map_or("", |(_, fraction)| fraction);
        let is_padded = |text: &&'a str| {
            matches!(fraction(text).as_bytes(), [b'1'..=b'9', b'0']) && self.with_comma.is_none()
        };
        let is_named = figures::names_versions(name);
        // Amounts keep one number of decimals, or drop their last zeros.
        self.texts()
            .find(is_padded)
            .filter(|_| is_named || self.texts().any(|text| fraction(text).len() == 1))
    }

    /// `suggested` is the decimal mark that the file's other columns show.
    pub fn read(&self, name: String, suggested: Option<char>) -> (Column, Reading) {
        let mut notes = Vec::new();
        let mut note = |note: String| notes.push(format!("the column {name:?} {note}"));
        let decided = match self.filled().next() {
            None => Ok(Reading::Text),
            Some(first) if self.filled().all(figures::is_unread_date) => Err(format!(
                "{:.40} was not read as a date; save dates as YYYY-MM-DD",
                first.text().as_str()
            )),
            Some(_) if self.with_comma.or(self.with_point).is_some() => {
                self.as_numbers(&name, suggested, &mut note)
            }
            Some(_) => self.as_dates(&mut note),
        };
        let reading = decided.unwrap_or_else(|problem| {
            note(format!("stays text, so its sums and ranges are wrong: {problem}"));
            Reading::Text
        });

        let numbers = match reading {
            Reading::Numbers { decimal_mark: ',' } => self.with_comma,
            Reading::Numbers { .. } => self.with_point,
            _ => None,
        };
        let kind = match (reading, numbers) {
            (_, Some(Numbers { are_whole: true, .. })) => ColumnType::Integer,
            (_, Some(_)) => ColumnType::Real,
            (Reading::Dates { .. }, _) => ColumnType::Date,
            _ => ColumnType::Text,
        };
        // If any date has a time, a query must reckon with it.
        let dates = self.filled().take_while(|_| kind == ColumnType::Date);
        let with_time = dates.filter(|cell| cell.text().contains(':'));
        let example = with_time.chain(self.filled()).next().map(|cell| match reading.value(cell) {
            Value::String(text) => format!("{text:.60}").into(),
            other => other,
        });
        let unit = numbers.and_then(|numbers| numbers.unit).map(|unit| unit.sign().to_owned());
        // A dash says that there is nothing, and `n/a` or `#DIV/0!` that it is not known.
        let is_unknown = |cell: &&Cell| is_blank(cell) && cell.text().contains(char::is_alphabetic);
        let mut unknown = self.all().filter(is_unknown);
        if kind != ColumnType::Text
            && let Some(first) = unknown.next()
        {
            let cause = format!("marks such as {}", first.text());
            notes.push(notes::unknown(&name, 1 + unknown.count(), &cause));
        }
        (Column { name, kind, unit, example: example.unwrap_or_default(), notes }, reading)
    }

    fn as_numbers(
        &self,
        name: &str,
        suggested: Option<char>,
        note: &mut dyn FnMut(String),
    ) -> Result<Reading, String> {
        if let Some(version) = self.version(name) {
            return Err(format!("{version} may be a version, which is no decimal number"));
        } else if let Some(decimal_mark) = self.shown_mark() {
            return Ok(Reading::Numbers { decimal_mark });
        }
        match (self.texts().find(|text| text.contains([',', '.'])), suggested) {
            (None, _) => Ok(Reading::Numbers { decimal_mark: '.' }),
            (Some(text), Some(decimal_mark)) => {
                note(format!(
                    "was read with \"{decimal_mark}\" as the decimal mark, like others, though {text} does not show that"
                ));
                Ok(Reading::Numbers { decimal_mark })
            }
            (Some(text), None) => Err(format!(
                "{text} may have a decimal or a thousands separator; save it without the latter"
            )),
        }
    }

    fn as_dates(&self, note: &mut dyn FnMut(String)) -> Result<Reading, String> {
        let fits = |day_first| {
            self.filled().all(|cell| !Reading::Dates { day_first }.value(cell).is_null())
        };
        let day_first = fits(true);
        let is_twofold = |text: &&str| figures::date(text, true) != figures::date(text, false);
        if !day_first && !fits(false) {
            return self.spoiler().map_or(Ok(Reading::Text), Err);
        } else if day_first
            && let Some(text) =
                self.texts().filter(|text| text.contains(['/', '-'])).find(is_twofold)
            && fits(false)
        {
            return Err(format!(
                "{text} may have its day or its month first; save it as YYYY-MM-DD"
            ));
        }
        if let Some(text) = self.texts().find(|text| figures::has_short_year(text)) {
            note(format!(
                "gives no century, as in {text}; such years were put between {FIRST_SHORT_YEAR} and {}",
                FIRST_SHORT_YEAR + 99
            ));
        }
        Ok(Reading::Dates { day_first })
    }

    /// What keeps a column from being read as figures, if someone may take it for such.
    fn spoiler(&self) -> Option<String> {
        // SQL reads `980,50` as 980 and `1.200` as 1.2, also with a word after them.
        let is_misread = |text: &str| {
            text.contains([',', '.']) && figures::number(&Cell::from_text(text), ',').is_some()
        };
        let is_like_a_figure = |cell: &&Cell| {
            figures::is_figure(cell)
                || figures::is_unread_date(cell)
                || cell.text().split(' ').next().is_some_and(is_misread)
        };
        let is_misleading = self.texts().any(is_misread)
            || self.filled().filter(is_like_a_figure).count() * 2 > self.filled().count();
        if !is_misleading || self.filled().all(is_digits) {
            return None;
        }
        Some(match self.filled().find(|cell| !figures::is_figure(cell)) {
            Some(odd) => format!("{:.40} is no number or date", odd.text().as_str()),
            None => "it mixes formats or units".to_owned(),
        })
    }
}

fn is_digits(cell: &Cell) -> bool {
    cell.text().bytes().all(|byte| byte.is_ascii_digit())
}
