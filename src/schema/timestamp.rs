//! Fixed-width UTC timestamps: the strings whose order as text is their order in time.

use std::fmt;
use std::ops::Range;
use std::str::FromStr;

use super::SchemaError;
use crate::wording::name;

const MICROS_PER_DAY: i64 = 86_400_000_000;
/// Days from 0000-01-01 to 1970-01-01.
const EPOCH_DAY: i64 = 719_528;
const ZONES: [&str; 3] = ["Z", "+00:00", ""];

/// One way to write a date or a UTC time.
///
/// It is spelled `YYYY-MM-DD`, or that followed by `T` or a space, `HH:MM:SS`, optionally a dot
/// and one to six `s`, and `Z`, `+00:00` or nothing: `YYYY-MM-DDTHH:MM:SS.sssZ`, for example.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct TimestampFormat {
    time: Option<Time>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
struct Time {
    separator: char,
    fraction_digits: usize,
    zone: &'static str,
}

impl TimestampFormat {
    /// `YYYY-MM-DD`.
    pub const DATE: Self = Self { time: None };
    /// `YYYY-MM-DDTHH:MM:SS.ssssssZ`, which can write every instant of any other format.
    pub const RFC_3339_MICROS: Self =
        Self { time: Some(Time { separator: 'T', fraction_digits: 6, zone: "Z" }) };
    /// The instants that have a timestamp, in microseconds since 1970: the years 0000 to 9999.
    pub const INSTANTS: Range<i64> = -EPOCH_DAY * MICROS_PER_DAY..2_932_897 * MICROS_PER_DAY;

    /// The format in which `text` is a valid timestamp.
    pub fn of(text: &str) -> Option<Self> {
        Self::shape_of(text).filter(|format| format.parse(text).is_some())
    }

    /// The only format that `text`, a timestamp or a format's name, could have.
    fn shape_of(text: &str) -> Option<Self> {
        let Some(separator) = text.get(10..)?.chars().next() else { return Some(Self::DATE) };
        let (fraction, zone) =
            ZONES.iter().find_map(|zone| Some((text.get(19..)?.strip_suffix(zone)?, *zone)))?;
        let time = Time { separator, fraction_digits: fraction.len().saturating_sub(1), zone };
        (matches!(separator, 'T' | ' ') && time.fraction_digits <= 6)
            .then_some(Self { time: Some(time) })
    }

    /// Microseconds since 1970 for a valid timestamp in exactly this format.
    pub fn parse(self, text: &str) -> Option<i64> {
        let number = |at: usize, digits: usize| {
            text.get(at..at + digits)?.parse::<u32>().ok().map(i64::from)
        };
        let month = number(5, 2).filter(|month| (1..=12).contains(month))?;
        let mut micros = (day_number(number(0, 4)?, month) + number(8, 2)? - 1) * MICROS_PER_DAY;
        if let Some(time) = self.time {
            micros += ((number(11, 2)? * 60 + number(14, 2)?) * 60 + number(17, 2)?) * 1_000_000;
            micros += number(20, time.fraction_digits).unwrap_or(0) * self.step();
        }
        // Printing it back rejects the 31st of February, the 25th hour and any stray character.
        (self.format(micros) == text).then_some(micros)
    }

    /// Writes the instant, in microseconds since 1970, cut to this format's precision. Instants
    /// outside the years 0000 to 9999 give the first or last timestamp.
    pub fn format(self, micros: i64) -> String {
        let micros = micros.clamp(Self::INSTANTS.start, Self::INSTANTS.end - 1);
        let (days, in_day) = (micros.div_euclid(MICROS_PER_DAY), micros.rem_euclid(MICROS_PER_DAY));
        let months =
            first_where(0, 120_000, |months| day_number(months / 12, months % 12 + 1) > days) - 1;
        let (year, month) = (months / 12, months % 12 + 1);
        let date = format!("{year:04}-{month:02}-{:02}", days - day_number(year, month) + 1);

        let Some(Time { separator, fraction_digits, zone }) = self.time else { return date };
        let seconds = in_day / 1_000_000;
        let clock = format!("{:02}:{:02}:{:02}", seconds / 3600, seconds / 60 % 60, seconds % 60);
        let fraction = format!(".{:06}", in_day % 1_000_000);
        let fraction = if fraction_digits == 0 { "" } else { &fraction[..=fraction_digits] };
        format!("{date}{separator}{clock}{fraction}{zone}")
    }

    /// The first instant whose timestamp satisfies `reached`, which must hold for all later ones
    /// too. This turns any string bound into a bound in time.
    pub fn first_instant(self, reached: impl Fn(&str) -> bool) -> Option<i64> {
        let step = self.step();
        let [start, end] = [Self::INSTANTS.start / step, Self::INSTANTS.end / step];
        let found = first_where(start, end, |steps| reached(&self.format(steps * step)));
        (found != end).then_some(found * step)
    }

    /// Microseconds between neighbouring timestamps.
    pub(crate) fn step(self) -> i64 {
        self.time.map_or(MICROS_PER_DAY, |time| 10_i64.pow(6 - time.fraction_digits as u32))
    }
}

/// Days from 1970-01-01 to the first of the month, for years from 0.
fn day_number(year: i64, month: i64) -> i64 {
    const DAYS_BEFORE: [i64; 12] = [0, 31, 59, 90, 120, 151, 181, 212, 243, 273, 304, 334];
    let februaries_passed = year + i64::from(month > 2);
    let every = |years: i64| (februaries_passed + years - 1) / years;
    365 * year + every(4) - every(100) + every(400) + DAYS_BEFORE[month as usize - 1] - EPOCH_DAY
}

/// Binary search in `low..high`; gives `high` if nothing is `reached`.
fn first_where(mut low: i64, mut high: i64, reached: impl Fn(i64) -> bool) -> i64 {
    while low < high {
        let middle = low + (high - low) / 2;
        if reached(middle) { high = middle } else { low = middle + 1 }
    }
    low
}

impl fmt::Display for TimestampFormat {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("YYYY-MM-DD")?;
        let Some(Time { separator, fraction_digits, zone }) = self.time else { return Ok(()) };
        let dot = if fraction_digits == 0 { "" } else { "." };
        write!(f, "{separator}HH:MM:SS{dot}{}{zone}", "s".repeat(fraction_digits))
    }
}

impl FromStr for TimestampFormat {
    type Err = SchemaError;

    fn from_str(text: &str) -> Result<Self, SchemaError> {
        Self::shape_of(text).filter(|format| format.to_string() == text).ok_or_else(|| {
            let examples = "YYYY-MM-DD, YYYY-MM-DDTHH:MM:SSZ or YYYY-MM-DDTHH:MM:SS.sss+00:00";
            SchemaError(format!(
                "{} is no timestamp format; use one such as {examples}",
                name(text)
            ))
        })
    }
}
