//! When one name or value was probably meant for another.

use super::dates;
use crate::normal_form::composed;
use crate::schema::TimestampFormat;
use crate::{Number, Scalar, ScalarRef, ScalarType};

/// Longer texts are not searched for typos.
const MAX_TYPO_BYTES: usize = 64;

/// How a stored value differs from the wanted one; the likeliest cause sorts first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Difference {
    Type,
    Normalisation,
    Spelling,
    DateFormat,
    TimeOfDay,
    Typo,
    Longer,
}

impl Difference {
    pub(super) fn describe(self) -> &'static str {
        match self {
            Self::Type => "has another type, and types never convert",
            Self::Normalisation => {
                "looks the same, but is in another Unicode form (NFC against NFD)"
            }
            Self::Spelling => "differs only in case, spaces or umlaut spelling",
            Self::DateFormat => "is the same date in another format",
            Self::TimeOfDay => "is on that day, but dates are compared as text",
            Self::Typo => "is spelled almost the same",
            Self::Longer => "has it as a part, but values are compared whole",
        }
    }
}

/// A value with what comparing it needs, worked out once.
#[derive(Debug)]
pub(super) struct Comparable {
    pub value: Scalar,
    folded: String,
    iso_dates: Vec<String>,
}

impl Comparable {
    pub(super) fn new(value: ScalarRef<'_>) -> Self {
        let (folded, iso_dates) = match value {
            ScalarRef::String(text) => (fold(text), dates::iso_readings(text)),
            _ => Default::default(),
        };
        Self { value: value.into(), folded, iso_dates }
    }

    /// How `stored`, which is not equal to this value, resembles it.
    pub(super) fn difference(&self, stored: &Self) -> Option<Difference> {
        let (Scalar::String(wanted), Scalar::String(found)) = (&self.value, &stored.value) else {
            let converted = convert(&self.value, stored.value.scalar_type());
            return (converted.as_ref() == Some(&stored.value)).then_some(Difference::Type);
        };
        let is_on_day =
            |day: &String| found.starts_with(day) && TimestampFormat::DATE.parse(day).is_some();
        Some(if self.folded == stored.folded {
            if composed(wanted) == composed(found) {
                Difference::Normalisation
            } else {
                Difference::Spelling
            }
        } else if self.iso_dates.contains(found) || stored.iso_dates.contains(wanted) {
            Difference::DateFormat
        } else if is_on_day(wanted) || self.iso_dates.iter().any(is_on_day) {
            Difference::TimeOfDay
        } else if is_typo(&self.folded, &stored.folded) {
            Difference::Typo
        } else if self.folded.len() >= 2 && stored.folded.contains(&self.folded) {
            Difference::Longer
        } else {
            return None;
        })
    }
}

/// The same value in another type, if it has one there.
pub(super) fn convert(value: &Scalar, target: ScalarType) -> Option<Scalar> {
    match (value, target) {
        _ if value.scalar_type() == target => None,
        (Scalar::String(text), ScalarType::Number) => numbers(text).into_iter().next(),
        (Scalar::String(text), ScalarType::Bool) => {
            text.to_lowercase().parse().ok().map(Scalar::Bool)
        }
        (Scalar::Number(number), ScalarType::Bool) => {
            number.as_i64().filter(|bit| (0..=1).contains(bit)).map(|bit| Scalar::Bool(bit == 1))
        }
        (Scalar::Bool(value), ScalarType::Number) => Some(Scalar::Number(i64::from(*value).into())),
        _ => Some(Scalar::String(value.to_string())),
    }
}

/// What a number in quotes may be, the likeliest first. In German, `1.500,50` is 1500.5.
pub(super) fn numbers(text: &str) -> Vec<Scalar> {
    let is_currency = |c: char| "€$£ \u{a0}".contains(c);
    let text = text.trim_end_matches("EUR").trim_matches(is_currency);
    let read = |grouping: char, point: char| {
        let (whole, fraction) = text.split_once(point).unwrap_or((text, ""));
        let mut groups = whole.trim_start_matches('-').split(grouping);
        let has_leader = groups
            .next()
            .is_some_and(|first| (1..=3).contains(&first.len()) && !first.starts_with('0'));
        let is_grouped = has_leader && groups.all(|group| group.len() == 3);
        let whole = if is_grouped { whole.replace(grouping, "") } else { whole.to_owned() };
        let json = if text.contains(point) { format!("{whole}.{fraction}") } else { whole };
        Number::from_json(&json.parse().ok()?).map(Scalar::Number)
    };
    let mut readings: Vec<_> = [read('.', ','), read(',', '.')].into_iter().flatten().collect();
    // Three digits after the only sign are thousands more often than thousandths.
    readings.sort_by_key(|number| matches!(number, Scalar::Number(n) if n.to_f64().abs() < 1000.0));
    readings.dedup();
    readings
}

fn fold(text: &str) -> String {
    if text.is_ascii() {
        return text.trim().to_ascii_lowercase();
    }
    let lower = composed(text.trim()).to_lowercase();
    [("ä", "ae"), ("ö", "oe"), ("ü", "ue"), ("ß", "ss"), ("\u{a0}", " ")]
        .iter()
        .fold(lower, |text, (from, to)| text.replace(from, to))
}

/// A different digit is a different number or date, not a slip.
fn is_typo(a: &str, b: &str) -> bool {
    let allowed = (a.len() / 4).min(2);
    let digits = |text| str::bytes(text).filter(u8::is_ascii_digit);
    a.len() <= MAX_TYPO_BYTES
        && a.len().abs_diff(b.len()) <= allowed
        && digits(a).eq(digits(b))
        && strsim::osa_distance(a, b) <= allowed
}

/// How far a stored field name is from the wanted one, if it is near at all.
pub(super) fn name_distance(wanted: &str, stored: &str) -> Option<u8> {
    let [wanted, stored] = [wanted, stored].map(|name| fold(name).replace(['_', '-', ' '], ""));
    let (short, long) =
        if wanted.len() < stored.len() { (&wanted, &stored) } else { (&stored, &wanted) };
    if wanted == stored {
        Some(0)
    } else if short.len() >= 3 && (long.ends_with(short) || long.starts_with(short)) {
        Some(1)
    } else if is_typo(&wanted, &stored) {
        Some(2)
    } else {
        (short.len() >= 4 && long.contains(short)).then_some(3)
    }
}
