//! Fixed-width UTC timestamps: the strings whose order as text is their order in time.

use std::fmt;
use std::ops::Range;
use std::str::FromStr;

use jiff::Timestamp;
use jiff::civil::{self, DateTime};
use jiff::tz::Offset;

use super::SchemaError;
use crate::Scalar;
use crate::ast::Operator;
use crate::wording::name;

const MICROS_PER_DAY: i64 = 86_400_000_000;
/// Civil time reaches the end of the year 9999, which jiff's `Timestamp` does not.
const EPOCH: DateTime = civil::datetime(1970, 1, 1, 0, 0, 0, 0);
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
    pub const INSTANTS: Range<i64> = -719_528 * MICROS_PER_DAY..2_932_897 * MICROS_PER_DAY;

    /// The format in which `text` is a valid timestamp.
    pub fn of(text: &str) -> Option<Self> {
        Self::shape_of(text).filter(|format| format.read(text).is_some())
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
        self.read(text).map(micros_of)
    }

    #[inline]
    pub(super) fn read(self, text: &str) -> Option<DateTime> {
        let (day, rest) = text.as_bytes().split_first_chunk::<10>()?;
        let [_, _, _, _, b'-', _, _, b'-', _, _] = day else { return None };
        let year = digits(&day[..4])?;
        let date = civil::Date::new(year, digits(&day[5..7])?, digits(&day[8..])?).ok()?;
        match self.time {
            None => rest.is_empty().then(|| date.into()),
            Some(time) => Some(date.to_datetime(time.read(rest)?)),
        }
    }

    /// Writes the instant, in microseconds since 1970, cut to this format's precision. Instants
    /// outside the years 0000 to 9999 give the first or last timestamp.
    pub fn format(self, micros: i64) -> String {
        let at = civil_time(micros);
        let date = format!("{:04}-{:02}-{:02}", at.year(), at.month(), at.day());

        let Some(Time { separator, fraction_digits, zone }) = self.time else { return date };
        let clock = format!("{:02}:{:02}:{:02}", at.hour(), at.minute(), at.second());
        let fraction = format!(".{:06}", at.subsec_nanosecond() / 1_000);
        let fraction = if fraction_digits == 0 { "" } else { &fraction[..=fraction_digits] };
        format!("{date}{separator}{clock}{fraction}{zone}")
    }

    /// The instant's timestamp, unless this format would cut it.
    pub(crate) fn format_exactly(self, micros: i64) -> Option<String> {
        (micros.rem_euclid(self.step()) == 0).then(|| self.format(micros))
    }

    /// The bound in this format that divides its timestamps as `range` does at the instant.
    pub(crate) fn bound(self, range: &Operator, micros: i64) -> Operator {
        let cut = Scalar::String(self.format(micros));
        match (range, self.format_exactly(micros)) {
            (Operator::Gte(_), None) => Operator::Gt(cut),
            (Operator::Lt(_), None) => Operator::Lte(cut),
            _ => range.with_values(|_| cut.clone()),
        }
    }

    /// The first instant whose timestamp satisfies `reached`, which must hold for all later ones
    /// too. This turns any string bound into a bound in time.
    pub fn first_instant(self, reached: impl Fn(&str) -> bool) -> Option<i64> {
        let step = self.step();
        let end = Self::INSTANTS.end / step;
        let mut low = Self::INSTANTS.start / step;
        let mut high = end;
        while low < high {
            let middle = low + (high - low) / 2;
            if reached(&self.format(middle * step)) { high = middle } else { low = middle + 1 }
        }
        (low != end).then_some(low * step)
    }

    /// Microseconds between neighbouring timestamps.
    pub(crate) fn step(self) -> i64 {
        self.time.map_or(MICROS_PER_DAY, |time| 10_i64.pow(6 - time.fraction_digits as u32))
    }
}

impl Time {
    /// Reads what follows the date.
    #[inline]
    fn read(self, text: &[u8]) -> Option<civil::Time> {
        let (clock, rest) = text.split_first_chunk::<9>()?;
        let [separator, _, _, b':', _, _, b':', _, _] = *clock else { return None };
        let (fraction, zone) = match self.fraction_digits {
            0 => (&[][..], rest),
            length => rest.strip_prefix(b".")?.split_at_checked(length)?,
        };
        if char::from(separator) != self.separator || !zone.iter().eq(self.zone.as_bytes()) {
            return None;
        }
        let hour = digits(&clock[1..3])?;
        let minute = digits(&clock[4..6])?;
        let second = digits(&clock[7..])?;
        let nanoseconds = digits::<i32>(fraction)? * 10_i32.pow(9 - self.fraction_digits as u32);
        civil::Time::new(hour, minute, second, nanoseconds).ok()
    }
}

/// The number that a few digits spell. `str::parse` would also take a sign.
fn digits<N: TryFrom<u32>>(text: &[u8]) -> Option<N> {
    let append = |number: u32, byte: &u8| Some(10 * number + char::from(*byte).to_digit(10)?);
    text.iter().try_fold(0, append)?.try_into().ok()
}

/// The UTC time of an instant, or the nearest within the years 0000 to 9999.
pub(crate) fn civil_time(micros: i64) -> DateTime {
    let instants = TimestampFormat::INSTANTS;
    let instant = micros.clamp(instants.start, instants.end - 1);
    // The calendar repeats after 400 years, and so much earlier every instant is a `Timestamp`.
    let earlier = Timestamp::from_microsecond(instant - 146_097 * MICROS_PER_DAY);
    let earlier = Offset::UTC.to_datetime(earlier.unwrap_or_default());
    let date = civil::Date::new(earlier.year() + 400, earlier.month(), earlier.day());
    date.unwrap_or_default().to_datetime(earlier.time())
}

/// Microseconds since 1970 of a UTC time.
pub(crate) fn micros_of(time: DateTime) -> i64 {
    let since = time.duration_since(EPOCH);
    since.as_secs() * 1_000_000 + i64::from(since.subsec_micros())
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
            let found = name(text);
            SchemaError(format!("{found} is no timestamp format; use one such as {examples}"))
        })
    }
}
