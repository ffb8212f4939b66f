//! Recognises dates in their usual spellings. This serves advice only: filters never parse dates.

use crate::schema::TimestampFormat;

const MICROS_PER_MINUTE: i64 = 60_000_000;

/// The day after an ISO date.
pub(super) fn next_day(date: &str) -> Option<String> {
    let midnight = TimestampFormat::DATE.parse(date)?;
    let next = TimestampFormat::DATE.format(midnight + TimestampFormat::DATE.step());
    (next != date).then_some(next)
}

/// Whether the text is an ISO date or time, or the start of one, such as `2024-03`.
pub(super) fn is_iso(text: &str) -> bool {
    let is_day = |day: &str| TimestampFormat::DATE.parse(day).is_some();
    let is_clock = |clock: &str| {
        let hour = clock.get(..2).and_then(|hour| hour.parse::<u8>().ok());
        hour.is_some_and(|hour| hour <= 24)
            && clock.chars().all(|c| c.is_ascii_digit() || ":.+-Z".contains(c))
    };
    match text.split_once(['T', ' ']) {
        Some((day, clock)) => is_day(day) && is_clock(clock),
        None => ["", "-01", "-01-01"].iter().any(|rest| is_day(&format!("{text}{rest}"))),
    }
}

/// The ISO forms of a date that is spelled otherwise: two if day and month could be either way.
pub(super) fn iso_readings(text: &str) -> Vec<String> {
    let (date, time) = text.split_once([' ', 'T']).unwrap_or((text, ""));
    let separator = date.chars().find(|c| matches!(c, '.' | '/' | '-'));
    let Some(separator) = separator.filter(|_| date.len() <= 10) else { return Vec::new() };
    let is_number =
        |part: &&str| !part.is_empty() && part.bytes().all(|byte| byte.is_ascii_digit());
    let parts: Vec<&str> = date.split(separator).collect();
    let orders = match parts[..] {
        _ if !parts.iter().all(is_number) || TimestampFormat::DATE.parse(date).is_some() => vec![],
        [year, month, day] if year.len() == 4 => vec![(year, month, day)],
        // Too much like a version number.
        [a, b, year] if year.len() != 4 && [a, b, year].iter().any(|part| part.len() != 2) => {
            vec![]
        }
        [day, month, year] if separator == '.' || day == month => vec![(year, month, day)],
        [a, b, year] => vec![(year, a, b), (year, b, a)],
        _ => vec![],
    };
    let iso = |(year, month, day): (&str, &str, &str)| {
        let date =
            format!("{}{year}-{month:0>2}-{day:0>2}", if year.len() == 2 { "20" } else { "" });
        TimestampFormat::DATE.parse(&date)?;
        Some(if time.is_empty() { date } else { format!("{date}T{time}") })
    };
    orders.into_iter().filter_map(iso).collect()
}

/// A timestamp with an offset other than zero, in UTC.
pub(super) fn in_utc(text: &str) -> Option<String> {
    let (local, offset) = text.split_at(text.rfind(['+', '-']).filter(|&at| at >= 16)?);
    let digits = format!("{:0<4}", offset[1..].replace(':', ""));
    let clock = digits.parse::<u16>().ok().filter(|&clock| digits.len() == 4 && clock != 0)?;
    let minutes =
        i64::from(clock / 100 * 60 + clock % 100) * if offset.starts_with('-') { -1 } else { 1 };
    let as_if_utc = format!("{local}{}Z", if local.len() == 16 { ":00" } else { "" });
    let format = TimestampFormat::of(&as_if_utc)?;
    Some(format.format(format.parse(&as_if_utc)? - minutes * MICROS_PER_MINUTE))
}

/// How a date is written, if the text is one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Spelling {
    Iso(TimestampFormat),
    WithOffset,
    NotIso,
}

impl Spelling {
    pub(super) fn of(text: &str) -> Option<Self> {
        if !text.starts_with(|c: char| c.is_ascii_digit()) || text.len() > 40 {
            return None;
        }
        (TimestampFormat::of(text).map(Self::Iso))
            .or_else(|| in_utc(text).map(|_| Self::WithOffset))
            .or_else(|| (!iso_readings(text).is_empty()).then_some(Self::NotIso))
    }
}
