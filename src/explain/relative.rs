//! Works out which time words such as `now-30d` or `last week` stand for. Days are those of UTC.

use jiff::Unit;
use jiff::civil::Date;

use super::date_words::words;
use crate::schema::{TimestampFormat, civil_time, micros_of};

/// One thing that the words may mean.
#[derive(Clone, Copy)]
pub(super) enum Meant {
    /// In microseconds since 1970.
    Instant(i64),
    /// From the first day to before the second.
    Days(Date, Date),
    /// The same for `the last 30 days`, which as a bound stands for its far end.
    Window(Date, Date),
}

/// A number of hours, days, months or the like.
#[derive(Clone, Copy)]
struct Step {
    unit: Unit,
    size: i64,
}

const DAY: Step = Step { unit: Unit::Day, size: 1 };
const YEAR: Step = Step { unit: Unit::Year, size: 1 };

/// The likeliest meaning comes first. There is none for words that say no exact time.
pub(super) fn meanings(text: &str, now: i64) -> Vec<Meant> {
    let words = words(text);
    let found = match words.first().map(String::as_str) {
        Some("now" | "jetzt" | "current_timestamp" | "getdate") => {
            shifted(text, now).map(Meant::Instant)
        }
        Some("today" | "heute" | "current_date") => shifted(text, now).and_then(day_of),
        Some("yesterday" | "gestern") if words.len() == 1 => period(now, DAY, -1),
        Some("vorgestern") if words.len() == 1 => period(now, DAY, -2),
        Some("tomorrow" | "morgen") if words.len() == 1 => period(now, DAY, 1),
        Some("übermorgen") if words.len() == 1 => period(now, DAY, 2),
        Some("vorjahr") if words.len() == 1 => period(now, YEAR, -1),
        // By itself, `-3m` may be minutes or months.
        _ if text.starts_with(['-', '+']) && text.ends_with('m') => None,
        _ if text.starts_with(['-', '+']) => shifted(text, now).map(Meant::Instant),
        _ => return in_words(&words, now).unwrap_or_default(),
    };
    let rounded = match text.split_once('/') {
        Some((_, unit)) => found.and_then(|meant| around(meant, step(unit.trim())?)),
        None => found,
    };
    rounded.into_iter().collect()
}

/// `now` moved by what follows a sign, as in `now-30d` or `NOW() - INTERVAL '7 days'`.
fn shifted(text: &str, now: i64) -> Option<i64> {
    let text = text.split('/').next()?;
    let Some(at) = text.find(['-', '+']) else {
        return (words(text).len() == 1).then_some(now);
    };
    let sign = if text[at..].starts_with('-') { -1 } else { 1 };
    let amount = text[at + 1..].trim_start_matches(|c: char| !c.is_ascii_digit());
    let (digits, unit) = amount.split_at(amount.find(|c: char| !c.is_ascii_digit())?);
    let count: i64 = digits.parse().ok()?;
    moved(now, step(unit.trim_matches([' ', '\'']))?, sign * count)
}

/// `30 days ago`, `last week`, `die letzten 7 Tage`.
fn in_words(words: &[String], now: i64) -> Option<Vec<Meant>> {
    let has =
        |stems: &[&str]| words.iter().any(|word| stems.iter().any(|stem| word.starts_with(stem)));
    let count = words.iter().find_map(|word| word.parse::<i64>().ok());
    if words.len() > 2 + usize::from(count.is_some() || has(&["ago"])) {
        return None;
    }
    let step = words.iter().filter(|word| word.len() > 1).find_map(|word| step(word))?;
    if has(&["this", "dies"]) {
        return Some(vec![period(now, step, 0).filter(|_| count.is_none())?]);
    }
    let sign = if has(&["next", "nächst"]) { 1 } else { -1 };
    let then = moved(now, step, sign * count.unwrap_or(1))?;
    if step.unit < Unit::Day {
        return Some(vec![Meant::Instant(then)]);
    } else if has(&["ago", "vor"]) {
        return Some(vec![day_of(then)?]);
    }
    let first = civil_time(then.min(now)).date();
    let last = civil_time(then.max(now)).date();
    let window = Meant::Window(first, last.tomorrow().ok()?);
    Some(match count {
        Some(_) => vec![window],
        None if has(&["past"]) => vec![window, period(now, step, sign)?],
        None => vec![period(now, step, sign)?, window],
    })
}

/// `M` is a month and `m` a minute, as in Elasticsearch.
fn step(word: &str) -> Option<Step> {
    const UNITS: [(&[&str], Unit, i64); 8] = [
        (&["s", "second"], Unit::Second, 1),
        (&["m", "minute"], Unit::Minute, 1),
        (&["h", "hour", "stunde"], Unit::Hour, 1),
        (&["d", "day", "tag"], Unit::Day, 1),
        (&["w", "week", "woche"], Unit::Week, 1),
        (&["month", "monat"], Unit::Month, 1),
        (&["quarter", "quartal"], Unit::Month, 3),
        (&["y", "year", "jahr"], Unit::Year, 1),
    ];
    let word = if word == "M" { "month".to_owned() } else { word.to_lowercase() };
    let is_meant = |name: &&str| {
        word.strip_prefix(name)
            .is_some_and(|ending| ending.is_empty() || (name.len() > 1 && ending.len() <= 2))
    };
    let (_, unit, size) = UNITS.iter().find(|(names, ..)| names.iter().any(is_meant))?;
    Some(Step { unit: *unit, size: *size })
}

/// It does without jiff's `Span`, whose error messages would be 3% of the WebAssembly module.
fn moved(instant: i64, step: Step, count: i64) -> Option<i64> {
    let amount = count.checked_mul(step.size)?;
    let by_seconds = |seconds: i64| instant.checked_add(amount.checked_mul(seconds * 1_000_000)?);
    let moved = match step.unit {
        Unit::Year => moved_by_months(instant, amount.checked_mul(12)?),
        Unit::Month => moved_by_months(instant, amount),
        Unit::Week => by_seconds(7 * 86_400),
        Unit::Day => by_seconds(86_400),
        Unit::Hour => by_seconds(3_600),
        Unit::Minute => by_seconds(60),
        _ => by_seconds(1),
    };
    moved.filter(|moved| TimestampFormat::INSTANTS.contains(moved))
}

/// A day that the other month lacks becomes its last.
fn moved_by_months(instant: i64, count: i64) -> Option<i64> {
    let at = civil_time(instant);
    let months = count.checked_add(12 * i64::from(at.year()) + i64::from(at.month() - 1))?;
    let year = i16::try_from(months.div_euclid(12)).ok()?;
    let month = months.rem_euclid(12) as i8 + 1;
    let day = at.day().min(Date::new(year, month, 1).ok()?.days_in_month());
    Some(micros_of(Date::new(year, month, day).ok()?.to_datetime(at.time())))
}

fn day_of(instant: i64) -> Option<Meant> {
    period(instant, DAY, 0)
}

/// The calendar's period in which a meant time begins.
fn around(meant: Meant, step: Step) -> Option<Meant> {
    match meant {
        Meant::Instant(instant) => period(instant, step, 0),
        Meant::Days(first, _) | Meant::Window(first, _) => period(micros_of(first.into()), step, 0),
    }
}

/// The calendar's day, week, month, quarter or year that lies `offset` of them from an instant.
/// Weeks begin on Monday.
fn period(instant: i64, step: Step, offset: i64) -> Option<Meant> {
    let day = civil_time(instant).date();
    let start = match step.unit {
        Unit::Year => Date::new(day.year(), 1, 1).ok()?,
        Unit::Month => {
            let into_quarter = (day.month() - 1) % step.size as i8;
            Date::new(day.year(), day.month() - into_quarter, 1).ok()?
        }
        Unit::Week => {
            let since_monday = i64::from(day.weekday().to_monday_zero_offset());
            civil_time(moved(instant, DAY, -since_monday)?).date()
        }
        Unit::Day => day,
        _ => return None,
    };
    let boundary = |offset| Some(civil_time(moved(micros_of(start.into()), step, offset)?).date());
    Some(Meant::Days(boundary(offset)?, boundary(offset + 1)?))
}
