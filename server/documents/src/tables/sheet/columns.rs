//! Reads a column as numbers or dates if all of it can be, and in only one way. Otherwise it stays
//! text, with a note.

use serde_json::Value;

use crate::tables::figures::{self, FIRST_SHORT_YEAR, is_blank};
use crate::tables::{Cell, Column, ColumnType, Row, Unit};

/// Under these names, 7.1 and 7.10 are not the same.
const OUTLINES: [&str; 7] =
    ["version", "release", "revision", "kapitel", "chapter", "abschnitt", "section"];

#[derive(Clone, Copy)]
pub enum Reading {
    Text,
    Numbers { decimal_mark: char },
    Dates { day_first: bool },
}

impl Reading {
    pub fn value(self, cell: &Cell) -> Value {
        match (self, cell) {
            (Self::Text, Cell::Text(_) | Cell::Number(..)) => cell.text().into_string().into(),
            (Self::Numbers { decimal_mark }, _) => match figures::number(cell, decimal_mark) {
                Some((number, _)) if is_whole(number) => (number as i64).into(),
                Some((number, _)) => number.into(),
                None => Value::Null,
            },
            (Self::Dates { day_first }, Cell::Text(text)) => figures::date(text, day_first).into(),
            _ => Value::Null,
        }
    }
}

fn is_whole(number: f64) -> bool {
    number.fract() == 0.0 && number.abs() < 1e15
}

/// A column's cells, and what they are with a comma and with a point as the decimal mark.
pub struct Cells<'a> {
    rows: &'a [Row],
    at: usize,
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
        let cells = Self { rows, at, with_comma: None, with_point: None };
        Self { with_comma: cells.numbers(','), with_point: cells.numbers('.'), ..cells }
    }

    fn filled(&self) -> impl Iterator<Item = &'a Cell> {
        let at = self.at;
        self.rows.iter().map(move |row| row.at(at)).filter(|cell| !is_blank(cell))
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
        let is_named = OUTLINES.iter().any(|word| name.to_lowercase().contains(word));
        // Amounts keep one number of decimals, or drop their last zeros.
        self.texts()
            .find(is_padded)
            .filter(|_| is_named || self.texts().any(|text| fraction(text).len() == 1))
    }

    /// `suggested` is the decimal mark that the file's other columns show.
    pub fn read(
        &self,
        name: String,
        suggested: Option<char>,
        notes: &mut Vec<String>,
    ) -> (Column, Reading) {
        let mut note = |note: String| notes.push(format!("the column {name:?} {note}"));
        let decided = match self.filled().next() {
            None => Ok(Reading::Text),
            Some(_) if self.with_comma.or(self.with_point).is_some() => {
                self.as_numbers(&name, suggested, &mut note)
            }
            Some(_) => self.as_dates(&mut note),
        };
        let reading = decided.unwrap_or_else(|problem| {
            note(format!("stays text, since {problem}"));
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
        let example = self.filled().next().map(|cell| match reading.value(cell) {
            Value::String(text) => format!("{text:.60}").into(),
            other => other,
        });
        let unit = numbers.and_then(|numbers| numbers.unit).map(|unit| unit.sign().to_owned());
        (Column { name, kind, unit, example: example.unwrap_or_default() }, reading)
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

    /// What keeps a column that is mostly figures from being read as such.
    fn spoiler(&self) -> Option<String> {
        let is_code = |cell: &Cell| cell.text().bytes().all(|byte| byte.is_ascii_digit());
        let figures = self.filled().filter(|cell| figures::is_figure(cell)).count();
        if figures * 2 <= self.filled().count() || self.filled().all(is_code) {
            return None;
        }
        Some(match self.filled().find(|cell| !figures::is_figure(cell)) {
            Some(odd) => format!("{:.40} is no number or date", odd.text().as_str()),
            None => "it mixes formats or units".to_owned(),
        })
    }
}
