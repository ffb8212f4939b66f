//! Dates that are written otherwise than they compare.

use super::{Finding, Leaf, Linter};
use crate::ast::{Expr, Operator};
use crate::explain::date_words::{self, Worded};
use crate::explain::dates::{self, Spelling};
use crate::explain::relative::{self, Meant};
use crate::schema::{TimestampFormat, civil_time};
use crate::wording::{name, value};
use crate::{Code, Scalar};

const ONLY_ISO: &str = "dates are compared as text, which puts only YYYY-MM-DD in order";
/// Where nothing is known of a field, these in its name say that it holds dates.
const DATE_NAMES: [&str; 7] = ["date", "datum", "time", "zeit", "_at", "created", "modified"];

/// A condition with one string, and how its field's dates are stored if that is known.
#[derive(Clone, Copy)]
struct Dated<'a> {
    leaf: Leaf<'a>,
    stored: Option<TimestampFormat>,
    now: Option<i64>,
}

impl<'a> Linter<'a> {
    pub(super) fn date_finding(&self, leaf: Leaf<'a>, text: &str) -> Option<Finding> {
        let (facts, operator) = (self.field(leaf.condition.field()), &leaf.condition.operator);
        let stored = match facts.map(|facts| facts.dates.as_slice()) {
            Some([Spelling::Iso(format)]) => Some(*format),
            _ => None,
        };
        let holds_dates = match facts {
            Some(facts) => !facts.dates.is_empty(),
            None => {
                DATE_NAMES.iter().any(|part| leaf.condition.field().to_lowercase().contains(part))
            }
        };
        let dated = Dated { leaf, stored, now: self.now };
        if operator.is_range() {
            dated
                .in_words(text, holds_dates)
                .or_else(|| dated.bound(text))
                .or_else(|| dated.no_date(text))
        } else {
            dated
                .in_words(text, holds_dates)
                .filter(|_| holds_dates && matches!(operator, Operator::Eq(_)))
        }
    }
}

impl Dated<'_> {
    fn operator(&self) -> &Operator {
        &self.leaf.condition.operator
    }

    fn with(self, operator: fn(Scalar) -> Operator, text: &str) -> Expr {
        self.leaf.with(operator(text_value(text)))
    }

    fn in_words(self, text: &str, holds_dates: bool) -> Option<Finding> {
        let shown = value(text.into());
        if date_words::is_relative(text) {
            let message = format!("{shown} is compared as that text, not as a time");
            let help = "filters know no clock: work out the date, and write it as YYYY-MM-DD";
            let meanings = self.now.map(|now| relative::meanings(text, now)).unwrap_or_default();
            let repairs = meanings.into_iter().filter_map(|meant| self.for_time(meant)).collect();
            return Some(Finding::new(Code::RelativeDate, message, help, repairs));
        }
        let repairs = match date_words::with_month(text)? {
            Worded::Day(day) => {
                vec![(format!("read as {day}"), self.for_days(&day, &dates::next_day(&day)?))]
            }
            Worded::Month(first, next) => {
                vec![(format!("read as {}", &first[..7]), self.for_days(&first, &next))]
            }
            // May and August are names too.
            Worded::WithoutYear => holds_dates.then(Vec::new)?,
        };
        Some(Finding::new(
            Code::UnsortableDate,
            format!("{shown} does not sort as a date"),
            ONLY_ISO,
            repairs,
        ))
    }

    /// The condition for a time that words stood for, with its label.
    fn for_time(self, meant: Meant) -> Option<(String, Expr)> {
        let is_bound = self.operator().is_range();
        let (first, next) = match meant {
            Meant::Instant(instant) => {
                let day = civil_time(instant).date();
                // Where the format is unknown, only a day sorts rightly among all that are usual.
                match self.stored.filter(|stored| is_bound && *stored != TimestampFormat::DATE) {
                    Some(stored) => {
                        let at = stored.format(instant);
                        return Some((format!("read as {at}"), self.with_text(&at)));
                    }
                    None => (day, day.tomorrow().ok()?),
                }
            }
            Meant::Window(first, next) if is_bound => {
                let is_past = first < civil_time(self.now?).date();
                let far_end = if is_past { first } else { next.yesterday().ok()? };
                (far_end, far_end.tomorrow().ok()?)
            }
            Meant::Days(first, next) | Meant::Window(first, next) => (first, next),
        };
        let last = next.yesterday().ok()?;
        let label = if first == last {
            format!("read as {first}")
        } else {
            format!("read as {first} to {last}")
        };
        Some((label, self.for_days(&first.to_string(), &next.to_string())))
    }

    fn no_date(self, text: &str) -> Option<Finding> {
        let stored = self.stored.filter(|_| !dates::is_iso(text))?;
        let field = name(self.leaf.condition.field());
        let message = format!("{field} holds dates, but {} is none", value(text.into()));
        let help = format!("write the bound as {stored}, or as a start of that");
        Some(Finding::new(Code::UnsortableDate, message, help, Vec::new()))
    }

    /// The condition for all the time from one day to before another.
    fn for_days(self, first: &str, next: &str) -> Expr {
        match self.operator() {
            Operator::Gte(_) => self.with(Operator::Gte, first),
            Operator::Gt(_) => self.with(Operator::Gte, next),
            Operator::Lt(_) => self.with(Operator::Lt, first),
            Operator::Lte(_) => self.with(Operator::Lt, next),
            _ => Expr::all(vec![self.with(Operator::Gte, first), self.with(Operator::Lt, next)]),
        }
    }

    fn bound(self, text: &str) -> Option<Finding> {
        let (shown, readings) = (value(text.into()), dates::iso_readings(text));
        Some(if let Some(repair) = self.whole_day(text) {
            let message = format!("this bound leaves out timestamps on {text}");
            let help =
                format!("dates are compared as text, and \"{text}T10:00:00Z\" sorts after {shown}");
            Finding::new(
                Code::DateOnlyUpperBound,
                message,
                help,
                vec![("the whole day included".into(), repair)],
            )
        } else if !readings.is_empty() {
            let repairs = readings
                .iter()
                .map(|iso| (format!("read as {iso}"), self.with_bound(iso)))
                .collect();
            Finding::new(
                Code::UnsortableDate,
                format!("{shown} does not sort as a date"),
                ONLY_ISO,
                repairs,
            )
        } else if let Some(utc) = dates::in_utc(text) {
            let help = "times are compared as text, so the offset is not applied";
            let repair = ("the same instant in UTC".into(), self.with_bound(&utc));
            Finding::new(Code::NonUtcOffset, format!("{shown} is not in UTC"), help, vec![repair])
        } else {
            let repair = ("the same instant, written as stored".into(), self.as_stored(text)?);
            let message = format!(
                "{} is written as {}, and {shown} is not",
                name(self.leaf.condition.field()),
                self.stored?
            );
            let help = "dates are compared as text, so another spelling can move the boundary";
            Finding::new(Code::BoundFormat, message, help, vec![repair])
        })
    }

    fn with_bound(self, text: &str) -> Expr {
        self.whole_day(text)
            .or_else(|| self.as_stored(text))
            .unwrap_or_else(|| self.with_text(text))
    }

    fn with_text(self, text: &str) -> Expr {
        self.leaf.with(self.operator().with_values(|_| text_value(text)))
    }

    fn whole_day(self, date: &str) -> Option<Expr> {
        let loses_times = matches!(self.operator(), Operator::Lte(_))
            && self.stored != Some(TimestampFormat::DATE);
        Some(self.with(Operator::Lt, &dates::next_day(date)?)).filter(|_| loses_times)
    }

    /// The same bound in time in the stored format, if the spelling of `text` is a risk.
    fn as_stored(self, text: &str) -> Option<Expr> {
        let with_seconds = match text.trim_end_matches('Z').len() {
            16 => format!("{}:00", text.get(..16)?),
            _ => text.to_owned(),
        };
        let own = TimestampFormat::of(&with_seconds).filter(|own| *own != TimestampFormat::DATE)?;
        let (stored, instant) = (self.stored?, own.parse(&with_seconds)?);
        let cut = stored.format(instant);
        let is_whole = stored.parse(&cut) == Some(instant);
        let splits_before = matches!(self.operator(), Operator::Gte(_) | Operator::Lt(_));
        let is_harmless = match stored {
            TimestampFormat::DATE => !(is_whole && splits_before),
            _ => cut == text || (cut.starts_with(text) && splits_before),
        };
        (!is_harmless).then(|| self.leaf.with(stored.bound(self.operator(), instant)))
    }
}

fn text_value(text: &str) -> Scalar {
    Scalar::String(text.to_owned())
}
