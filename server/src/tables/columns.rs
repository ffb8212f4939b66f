//! Reads a column as numbers or dates if all of it can be, and in only one way. Otherwise it stays
//! text, with a note.

use jiff::civil::{Date, Time};
use serde_json::Value;

use super::{Cell, Column, Kind};

const UNITS: [&str; 8] = ["€", "EUR", "$", "USD", "£", "CHF", "GBP", "%"];
/// What people and spreadsheets write for "no value" among numbers or dates.
const BLANKS: &[&str] = &[
    "#div/0!", "#value!", "#wert!", "#ref!", "#bezug!", "-", "–", "—", "n/a", "na", "#n/a", "#nv",
    "k.a.", "null", "nan",
];

/// How the file writes what is ambiguous in one column, as far as its other columns show.
#[derive(Clone, Copy)]
pub struct Conventions {
    decimal_mark: Option<char>,
}

impl Conventions {
    pub fn of(columns: &[Vec<Cell>]) -> Self {
        let shown = |cells: &Vec<Cell>| match [',', '.'].map(|mark| numbers(cells, mark).is_some())
        {
            [true, false] => Some(','),
            [false, true] => Some('.'),
            _ => None,
        };
        let mut marks: Vec<char> = columns.iter().filter_map(shown).collect();
        marks.dedup();
        Self { decimal_mark: marks.first().copied().filter(|_| marks.len() == 1) }
    }
}

pub fn read(
    name: String,
    cells: &[Cell],
    conventions: Conventions,
    notes: &mut Vec<String>,
) -> (Column, Vec<Value>) {
    let mut note =
        |problem: String| notes.push(format!("the column {name:?} stays text, since {problem}"));
    let first_unlike = |a: &[Value], b: &[Value]| {
        cells
            .iter()
            .zip(a.iter().zip(b))
            .find(|(_, (a, b))| a != b)
            .map(|(cell, _)| cell.text())
            .unwrap_or_default()
    };

    let typed = match (
        numbers(cells, ','),
        numbers(cells, '.'),
        dates(cells, true),
        dates(cells, false),
    ) {
        _ if cells.iter().all(is_blank) => None,
        (Some(comma), Some(point), ..) if comma != point => match conventions.decimal_mark {
            Some(mark) => Some(if mark == ',' { comma } else { point }),
            None => {
                note(format!(
                    "{} may have a decimal or a thousands separator; save it without the latter",
                    first_unlike(&comma.1, &point.1)
                ));
                None
            }
        },
        (Some(numbers), ..) | (_, Some(numbers), ..) => Some(numbers),
        (.., Some(day_first), Some(month_first)) if day_first != month_first => {
            note(format!(
                "{} may have its day or its month first; save it as YYYY-MM-DD",
                first_unlike(&day_first, &month_first)
            ));
            None
        }
        (.., Some(dates), _) | (.., Some(dates)) => Some((None, dates)),
        _ => {
            let filled = || cells.iter().filter(|cell| !is_blank(cell));
            let is_code = |cell: &Cell| cell.text().bytes().all(|byte| byte.is_ascii_digit());
            if filled().filter(|cell| is_figure(cell)).count() * 2 > filled().count()
                && !filled().all(is_code)
            {
                note(
                    filled()
                        .find(|cell| !is_figure(cell))
                        .map_or("it mixes formats or units".to_owned(), |odd| {
                            format!("{:.40} is no number or date", odd.text())
                        }),
                );
            }
            None
        }
    };
    let as_text = |cell: &Cell| if *cell == Cell::Empty { Value::Null } else { cell.text().into() };
    let kind = match &typed {
        None => Kind::Text,
        Some((_, values)) if values.iter().any(Value::is_string) => Kind::Date,
        Some((_, values)) if values.iter().any(Value::is_f64) => Kind::Real,
        Some(_) => Kind::Integer,
    };
    let (unit, values) = typed.unwrap_or_else(|| (None, cells.iter().map(as_text).collect()));
    let example = values
        .iter()
        .find(|value| !value.is_null())
        .map(|value| value.as_str().map_or(value.clone(), |text| format!("{text:.60}").into()));
    (
        Column { name, kind, unit: unit.map(str::to_owned), example: example.unwrap_or_default() },
        values,
    )
}

fn is_blank(cell: &Cell) -> bool {
    matches!(cell, Cell::Empty)
        || matches!(cell, Cell::Text(text) if BLANKS.iter().any(|blank| blank.eq_ignore_ascii_case(text)))
}

/// A known unit, or anything in square brackets.
pub fn is_unit(cell: &Cell) -> bool {
    matches!(cell, Cell::Text(text) if UNITS.contains(&text.trim_matches(['(', ')'])) || (text.starts_with('[') && text.ends_with(']')))
}

pub fn is_date(cell: &Cell) -> bool {
    matches!(cell, Cell::Text(text) if date(text, true).or(date(text, false)).is_some())
}

/// Whether it is a number or a date in some reading.
pub fn is_figure(cell: &Cell) -> bool {
    is_date(cell)
        || matches!(cell, Cell::Number(_))
        || matches!(cell, Cell::Text(text) if number(text, ',').or(number(text, '.')).is_some())
}

/// The column's one unit, and its values.
fn numbers(cells: &[Cell], decimal_mark: char) -> Option<(Option<&'static str>, Vec<Value>)> {
    let mut units = Vec::new();
    let mut read = |cell: &Cell| {
        let (unit, number) = match cell {
            Cell::Number(number) => (None, *number),
            Cell::Text(text) if !is_blank(cell) => number(text, decimal_mark)?,
            _ => return Some(Value::Null),
        };
        units.push(unit);
        Some(if number.fract() == 0.0 && number.abs() < 1e15 {
            (number as i64).into()
        } else {
            number.into()
        })
    };
    let values = cells.iter().map(&mut read).collect::<Option<Vec<_>>>()?;
    let unit = units.iter().flatten().next().copied();
    // A bare 0.19 beside 19 % is on another scale; a bare 5 beside 5 € is not.
    units
        .iter()
        .all(|other| *other == unit || (other.is_none() && unit != Some("%")))
        .then_some((unit, values))
}

/// Leading zeros, a leading `+` before many digits, and over 15 digits mark a code, not a number.
fn number(text: &str, decimal_mark: char) -> Option<(Option<&'static str>, f64)> {
    let unit = UNITS.into_iter().find(|unit| text.contains(unit));
    let bare = unit.map_or(text.to_owned(), |unit| text.replacen(unit, "", 1));
    let bare = bare.trim();
    let negated = bare
        .strip_prefix(['-', '−'])
        .or(bare.strip_suffix('-'))
        .or_else(|| bare.strip_prefix('(')?.strip_suffix(')'));
    let unsigned =
        negated.or(bare.strip_prefix('+').filter(|digits| digits.len() < 8)).unwrap_or(bare).trim();
    let (mantissa, exponent) = unsigned
        .split_once(['e', 'E'])
        .filter(|(_, power)| power.starts_with(['+', '-']))
        .unwrap_or((unsigned, "0"));
    let (whole, fraction) = mantissa.split_once(decimal_mark).unwrap_or((mantissa, ""));

    let groups: Vec<&str> = whole
        .split([if decimal_mark == ',' { '.' } else { ',' }, ' ', '\u{a0}', '\u{202f}', '\'', '’'])
        .collect();
    let is_grouped = groups.len() == 1
        || ((1..=3).contains(&groups[0].len()) && groups[1..].iter().all(|group| group.len() == 3));
    let whole = groups.concat();
    let is_digits = whole.bytes().chain(fraction.bytes()).all(|byte| byte.is_ascii_digit())
        && !mantissa.is_empty()
        && !mantissa.ends_with(decimal_mark);
    if !is_grouped || !is_digits || (whole.starts_with('0') && whole.len() > 1) || whole.len() > 15
    {
        return None;
    }
    let value: f64 = format!("0{whole}.{fraction}e{exponent}")
        .parse()
        .ok()
        .filter(|value: &f64| value.is_finite())?;
    Some((unit, if negated.is_some() { -value } else { value }))
}

fn dates(cells: &[Cell], day_first: bool) -> Option<Vec<Value>> {
    let read = |cell: &Cell| match cell {
        _ if is_blank(cell) => Some(Value::Null),
        Cell::Text(text) => date(text, day_first).map(Value::from),
        _ => None,
    };
    cells.iter().map(read).collect()
}

/// With dots the day always comes first. Two-digit years run from 1930 to 2029, as in Excel.
fn date(text: &str, day_first: bool) -> Option<String> {
    let (date, time) = text.split_once([' ', 'T']).unwrap_or((text, ""));
    let separator = date.chars().find(|c| matches!(c, '.' | '/' | '-'))?;
    let parts: Vec<&str> = date.split(separator).collect();
    let (year, month, day) = match parts[..] {
        _ if !parts.iter().all(|part| part.bytes().all(|byte| byte.is_ascii_digit())) => {
            return None;
        }
        [year, month, day] if year.len() == 4 => (year, month, day),
        [a, b, year]
            if year.len() != 4
                && (year.len() != 2 || (separator != '/' && a.len() + b.len() != 4)) =>
        {
            return None;
        }
        [day, month, year] if day_first || separator == '.' => (year, month, day),
        [month, day, year] => (year, month, day),
        _ => return None,
    };
    let year = match year.parse::<i16>().ok()? {
        short if year.len() == 2 => short + if short < 30 { 2000 } else { 1900 },
        long => long,
    };
    let date = Date::new(year, month.parse().ok()?, day.parse().ok()?).ok()?;
    if time.is_empty() {
        return Some(date.to_string());
    }
    let clock = ["%H:%M:%S", "%H:%M", "%I:%M:%S %p", "%I:%M %p"]
        .into_iter()
        .find_map(|format| Time::strptime(format, time.trim()).ok());
    // A time with a zone or a fraction is ISO already, and is kept as it is.
    clock.map(|clock| format!("{date} {clock}")).or_else(|| {
        (text.parse::<jiff::Timestamp>().is_ok() || text.parse::<jiff::civil::DateTime>().is_ok())
            .then(|| text.to_owned())
    })
}
