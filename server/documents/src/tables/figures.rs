//! Numbers and dates as people write them.

use jiff::civil::{Date, Time};

use super::cell::{Cell, UNITS, Unit};

/// What people and spreadsheets write for "no value" among numbers or dates.
const BLANKS: &[&str] = &[
    "#div/0!", "#value!", "#wert!", "#ref!", "#bezug!", "-", "–", "—", "n/a", "na", "#n/a", "#nv",
    "k.a.", "null", "nan",
];
/// Under these names, 7.1 and 7.10 are not the same.
const OUTLINES: [&str; 7] =
    ["version", "release", "revision", "kapitel", "chapter", "abschnitt", "section"];
/// A year of two digits lies in the hundred from this one on.
pub const FIRST_SHORT_YEAR: i16 = 1950;

pub fn is_blank(cell: &Cell) -> bool {
    match cell {
        Cell::Text(text) if text.starts_with(|c: char| c.is_ascii_digit()) => false,
        Cell::Text(text) => BLANKS.iter().any(|blank| blank.eq_ignore_ascii_case(text)),
        _ => !cell.is_filled(),
    }
}

pub fn names_versions(name: &str) -> bool {
    OUTLINES.iter().any(|word| name.to_lowercase().contains(word))
}

/// A text such as `strittig` or `ca. 500`, which is no figure, and no misspelt one either.
pub fn is_word(cell: &Cell) -> bool {
    let Cell::Text(text) = cell else { return false };
    let is_of_a_figure = |c: char| c.is_ascii_digit() || ".,-+/: ".contains(c);
    !text.chars().all(is_of_a_figure) && !is_blank(cell) && !is_figure(cell)
}

pub fn is_whole(number: f64) -> bool {
    number.fract() == 0.0 && number.abs() < 1e15
}

pub fn json(number: f64) -> serde_json::Value {
    if is_whole(number) { (number as i64).into() } else { number.into() }
}

/// A known unit, or anything in square brackets.
pub fn is_unit(cell: &Cell) -> bool {
    let Cell::Text(text) = cell else { return false };
    UNITS.contains(&text.trim_matches(['(', ')'])) || text.starts_with('[') && text.ends_with(']')
}

pub fn is_date(cell: &Cell) -> bool {
    matches!(cell, Cell::Text(text) if date(text, true).or_else(|| date(text, false)).is_some())
}

/// It may be meant as a date, but is not read as one, and as text it does not sort.
pub fn is_unread_date(cell: &Cell) -> bool {
    let Cell::Text(text) = cell else { return false };
    let first_word = text.split([' ', ',']).next().unwrap_or(text);
    let is_up_to = |most, part: &str| part.parse().is_ok_and(|own: u8| (1..=most).contains(&own));
    let is_long_year = |part: &str| is_year(&Cell::from_text(part));
    let is_in_digits = match first_word.splitn(4, ['.', '/']).collect::<Vec<_>>()[..] {
        [month, year] => month.len() == 2 && is_up_to(12, month) && is_long_year(year),
        [day, month, year] => {
            let is_short_year = year.len() == 2 && year.parse::<u8>().is_ok();
            is_up_to(31, day) && is_up_to(12, month) && (is_short_year || is_long_year(year))
        }
        _ => false,
    };
    (is_in_digits || is_spelt_out_date(text)) && !is_date(cell)
}

/// Such as `31. Januar 2024` or `Jan 31, 2024`, in any language.
fn is_spelt_out_date(text: &str) -> bool {
    let parts = text.split([' ', '.', ',', '-']).filter(|part| !part.is_empty());
    let [first, second, year] = parts.take(4).collect::<Vec<_>>()[..] else { return false };
    let are_day_and_month = |day: &str, month: &str| {
        day.parse::<u8>().is_ok_and(|day| day <= 31) && month.chars().all(char::is_alphabetic)
    };
    is_year(&Cell::from_text(year))
        && (are_day_and_month(first, second) || are_day_and_month(second, first))
}

pub fn is_year(cell: &Cell) -> bool {
    cell.text().parse::<u16>().is_ok_and(|year| (1900..=2100).contains(&year))
}

pub fn is_period(cell: &Cell) -> bool {
    is_year(cell) || is_date(cell)
}

/// Whether it is a number or a date in some reading.
pub fn is_figure(cell: &Cell) -> bool {
    number(cell, ',').is_some() || number(cell, '.').is_some() || is_date(cell)
}

pub fn number(cell: &Cell, decimal_mark: char) -> Option<(f64, Option<Unit>)> {
    let text = match cell {
        Cell::Number(number, unit) => return Some((*number, *unit)),
        Cell::Text(text) => text.as_str(),
        _ => return None,
    };
    let unit = text.contains(|c: char| c > '9' || "$%".contains(c)).then(|| Unit::find(text));
    let Some(unit) = unit.flatten() else { return Some((bare_number(text, decimal_mark)?, None)) };
    let number = match text.replacen(unit.sign(), "", 1).trim() {
        // The zero of Excel's accounting format.
        "-" | "–" => 0.0,
        bare => bare_number(bare, decimal_mark)?,
    };
    Some((number, Some(unit)))
}

/// Leading zeros, a leading `+` before many digits, and over 15 digits mark a code, not a number.
fn bare_number(text: &str, decimal_mark: char) -> Option<f64> {
    // `12,-` is a round price.
    let round = text.strip_suffix(['-', '–']).and_then(|rest| rest.strip_suffix(decimal_mark));
    let text = round.unwrap_or(text);
    let negated = text
        .strip_prefix(['-', '−', '–'])
        .or(text.strip_suffix('-'))
        .or_else(|| text.strip_prefix('(')?.strip_suffix(')'));
    let unsigned =
        negated.or(text.strip_prefix('+').filter(|digits| digits.len() < 8)).unwrap_or(text).trim();
    if !unsigned.starts_with(|c: char| c.is_ascii_digit() || c == decimal_mark) {
        return None;
    }
    let (mantissa, exponent) = unsigned
        .split_once(['e', 'E'])
        .filter(|(_, power)| power.starts_with(['+', '-']))
        .unwrap_or((unsigned, "0"));
    let (whole, fraction) = mantissa.split_once(decimal_mark).unwrap_or((mantissa, ""));

    let group_mark = if decimal_mark == ',' { '.' } else { ',' };
    let mut digits = compact_str::CompactString::default();
    for (nth, group) in whole.split([group_mark, ' ', '\u{a0}', '\u{202f}', '\'', '’']).enumerate()
    {
        if nth > 0 && group.len() != 3 || nth == 1 && !(1..=3).contains(&digits.len()) {
            return None;
        }
        digits += group;
    }
    let is_digits = digits.bytes().chain(fraction.bytes()).all(|byte| byte.is_ascii_digit())
        && !mantissa.ends_with(decimal_mark);
    if !is_digits || (digits.starts_with('0') && digits.len() > 1) || digits.len() > 15 {
        return None;
    }
    digits.extend([".", fraction, "e", exponent]);
    let value = digits.parse().ok().filter(|value: &f64| value.is_finite())?;
    Some(if negated.is_some() { -value } else { value })
}

/// Whether a date leaves out its century.
pub fn has_short_year(text: &str) -> bool {
    text.split([' ', 'T']).next().unwrap_or(text).split(['.', '/', '-']).all(|part| part.len() < 4)
}

/// A date, perhaps with a time, in its ISO spelling. With dots the day always comes first.
pub fn date(text: &str, day_first: bool) -> Option<String> {
    let (date, time) = text.split_once([' ', 'T']).unwrap_or((text, ""));
    let separator = date.chars().find(|c| !c.is_ascii_digit()).filter(|c| "./-".contains(*c))?;
    let parts: Vec<&str> = date.split(separator).collect();
    let [first, second, last] = parts[..] else { return None };
    let is_digits = parts.iter().all(|part| part.bytes().all(|byte| byte.is_ascii_digit()));
    // 1.2.30 is more likely a version.
    let ends_in_short_year =
        last.len() == 2 && (separator == '/' || first.len() + second.len() == 4);
    let (year, month, day) = if !is_digits {
        return None;
    } else if first.len() == 4 {
        (first, second, last)
    } else if last.len() != 4 && !ends_in_short_year {
        return None;
    } else if day_first || separator == '.' {
        (last, second, first)
    } else {
        (last, first, second)
    };
    let year = match year.parse::<i16>().ok()? {
        short if year.len() == 2 => FIRST_SHORT_YEAR + (short + 100 - FIRST_SHORT_YEAR % 100) % 100,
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
