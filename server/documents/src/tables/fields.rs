//! Dates and amounts in metadata, read as in a table, so that filters can compare them.

use std::collections::HashMap;

use serde_json::{Map, Value};

use super::figures::{self, FIRST_SHORT_YEAR};
use super::{Cell, Unit};

/// These hold words, whatever they look like.
const TEXT_FIELDS: [&str; 4] = ["title", "description", "tags", "source"];

/// Makes `15.03.2026` an ISO date and `12.500,00` a number. `typed` is the JSON or YAML that the
/// fields were parsed from. Gives a warning for each value that can be read in two ways.
pub fn make_sortable(fields: &mut Map<String, Value>, typed: &str) -> Vec<String> {
    let mut warnings = Vec::new();
    let spellings = spellings_with_last_zero(typed);
    let mut units = Vec::new();
    for (name, value) in fields.iter_mut() {
        if TEXT_FIELDS.contains(&name.as_str()) || figures::names_versions(name) {
            continue;
        }
        if let Some(spelling) = spellings.get(name.as_str())
            && value.is_number()
            && value.as_f64() == spelling.parse().ok()
        {
            *value = (*spelling).into();
        }
        let items = match value {
            Value::Array(items) => items.as_mut_slice(),
            one => std::slice::from_mut(one),
        };
        for item in items {
            let mut warn = |doubt: String| warnings.push(format!("`{name}`: {doubt}"));
            match item {
                Value::String(text) => {
                    if let Some(date) = date(text, &mut warn) {
                        *text = date;
                    } else if figures::is_unread_date(&Cell::from_text(text)) {
                        warn(format!(
                            "{text:.40} stays text, which does not sort as a date; write a date as YYYY-MM-DD"
                        ));
                    } else if let Some((number, unit)) = amount(text, &mut warn) {
                        *item = figures::json(number);
                        units.extend(unit.map(|unit| (format!("{name}_unit"), unit.sign())));
                    }
                }
                Value::Number(number) if is_ambiguous(&number.to_string()) => warn(format!(
                    "{number} was read as a decimal number; if the point parts thousands, leave it out"
                )),
                _ => {}
            }
        }
    }
    for (name, sign) in units {
        fields.entry(name).or_insert(sign.into());
    }
    warnings
}

/// By field, the numbers such as `1.250`, of which a parser makes 1.25. A program would not have
/// written the last zero, so a person did.
fn spellings_with_last_zero(typed: &str) -> HashMap<&str, &str> {
    let entries =
        typed.split(['\n', ',', '{', '}']).filter_map(|entry| entry.split_once([':', '=']));
    let spellings = entries.filter_map(|(name, value)| {
        Some((name.trim().trim_matches(['"', '\'']), value.split_whitespace().next()?))
    });
    spellings.filter(|(_, value)| value.ends_with('0') && is_ambiguous(value)).collect()
}

fn is_ambiguous(text: &str) -> bool {
    let cell = Cell::from_text(text);
    let readings = figures::number(&cell, ',').zip(figures::number(&cell, '.'));
    readings.is_some_and(|((with_comma, _), (with_point, _))| with_comma != with_point)
}

fn date(text: &str, warn: &mut dyn FnMut(String)) -> Option<String> {
    let text = text.trim();
    let day_first = figures::date(text, true);
    let month_first = figures::date(text, false);
    let date = day_first.as_ref().or(month_first.as_ref())?;
    if date.get(..10) == text.get(..10) {
        return None;
    } else if month_first.as_ref().is_some_and(|other| other != date) {
        warn(format!(
            "{text} may have its day or its month first, so it stays text; write it as YYYY-MM-DD"
        ));
        return None;
    } else if figures::has_short_year(text) {
        let last = FIRST_SHORT_YEAR + 99;
        warn(format!("{text} gives no century, and was put between {FIRST_SHORT_YEAR} and {last}"));
    }
    Some(date.replace(' ', "T"))
}

fn amount(text: &str, warn: &mut dyn FnMut(String)) -> Option<(f64, Option<Unit>)> {
    let cell = Cell::from_text(text);
    let (number, unit) = figures::number(&cell, ',').or_else(|| figures::number(&cell, '.'))?;
    if is_ambiguous(text) {
        warn(format!(
            "{text} may have a decimal or a thousands separator, so it stays text; write it without the latter, or with another number of decimals"
        ));
        return None;
    }
    // Text such as "4711" or "1.5" was quoted on purpose, and three points make an IP address.
    let is_amount = unit.is_some() || text.contains(',') || text.matches('.').count() == 2;
    is_amount.then_some((number, unit))
}
