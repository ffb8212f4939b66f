//! What a cell's format says about its value. Rounding and grouping say nothing.

use office_oxide::xlsx::date::{self, DateTimeValue};
use office_oxide::xlsx::numfmt;

use super::paints::Palette;
use crate::Losses;
use crate::sight::Paint;
use crate::tables::{Cell, Unit};

#[derive(Default)]
pub struct NumberFormat {
    category: Category,
    /// What it shows in place of any number above zero, below zero, of zero, and of a text.
    masks: [Option<String>; 4],
    /// The colours that it gives the same four.
    inks: [Option<Paint>; 4],
    /// It writes a minus before numbers above zero.
    negates: bool,
}

enum Category {
    Plain(Option<Unit>),
    /// The code, such as `00000` for postal codes.
    Padded(String),
    Date {
        starts_in_1904: bool,
    },
    Duration,
}

impl Default for Category {
    fn default() -> Self {
        Self::Plain(None)
    }
}

/// One of a code's parts between semicolons.
#[derive(Default)]
struct Section {
    /// The text that it writes before the value.
    start: String,
    shows_value: bool,
    has_condition: bool,
    ink: Option<Paint>,
}

fn sections(code: &str) -> Vec<Section> {
    let mut all = Vec::new();
    let mut own = Section::default();
    let mut signs = code.chars();
    while let Some(sign) = signs.next() {
        let mut up_to = |end| signs.by_ref().take_while(|c| *c != end).collect::<String>();
        let literal = match sign {
            ';' => {
                all.push(std::mem::take(&mut own));
                continue;
            }
            '"' => up_to('"'),
            '[' => {
                let inside = up_to(']').to_ascii_lowercase();
                own.has_condition |= inside.starts_with(['<', '>', '=']);
                own.ink = own.ink.or_else(|| ink(&inside));
                own.shows_value |= inside.bytes().all(|byte| b"hms".contains(&byte));
                continue;
            }
            '\\' => signs.next().into_iter().collect(),
            // The next sign only fills space.
            '_' | '*' => signs.next().map(|_| " ".into()).unwrap_or_default(),
            _ => {
                own.shows_value |= sign.is_ascii_alphabetic() || "0#?@".contains(sign);
                sign.to_string()
            }
        };
        own.start.extend((!own.shows_value).then_some(literal));
    }
    all.into_iter().chain([own]).collect()
}

fn section_of(number: f64) -> usize {
    if number == 0.0 { 2 } else { usize::from(number < 0.0) }
}

/// From what stands in square brackets, in lower case.
fn ink(name: &str) -> Option<Paint> {
    match name {
        "black" | "white" | "red" | "blue" | "yellow" | "cyan" | "magenta" => {
            Some(Paint::named(name))
        }
        "green" => Some(Paint::named("lime")),
        _ => name
            .strip_prefix("color")?
            .parse::<u8>()
            .ok()
            .map(|number| Palette::new(0, std::iter::empty()).colour(usize::from(number) + 7)),
    }
}

impl NumberFormat {
    /// `code` is the workbook's own for this id, if it has one.
    pub fn new(id: u32, code: Option<&str>, starts_in_1904: bool) -> Self {
        let sections = sections(code.filter(|code| !code.is_empty()).unwrap_or("General"));
        let mask = |section: &Section| (!section.shows_value).then(|| section.start.clone());
        let [above, below, zero] =
            [0, 1, 2].map(|at| mask(sections.get(at).unwrap_or(&sections[0])));
        let mut masks = [above.clone(), below, above.and(zero), sections.get(3).and_then(mask)];
        let has_conditions = sections.iter().any(|section| section.has_condition);
        // A dash for zero hides nothing, and conditions choose the sections in other ways.
        if has_conditions && sections.iter().take(3).any(|section| section.shows_value) {
            masks[..3].fill(None);
        }
        let negates = !has_conditions && sections[0].start.trim().starts_with(['-', '−']);
        let [above, below, zero] = [0, 1, 2].map(|at| sections.get(at).unwrap_or(&sections[0]).ink);
        let mut inks = [above, below, zero, sections.get(3).and_then(|section| section.ink)];
        if has_conditions && inks.iter().any(Option::is_some) {
            inks[..3].fill(Some(Paint::Opaque));
        }
        Self { category: Category::new(id, code, starts_in_1904), masks, inks, negates }
    }

    /// The colour that it gives a number, or with `None` a text, in place of the font's.
    pub fn ink(&self, number: Option<f64>) -> Option<Paint> {
        self.inks[number.map_or(3, section_of)]
    }

    pub fn number(&self, number: f64, losses: &mut Losses) -> Cell {
        match &self.masks[section_of(number)] {
            Some(mask) if losses.hides("cells") => Cell::from_text(mask),
            _ => self.unmasked(number),
        }
    }

    pub fn unmasked(&self, number: f64) -> Cell {
        self.category.cell(if self.negates && number > 0.0 { -number } else { number })
    }

    pub fn text(&self, text: &str, losses: &mut Losses) -> Cell {
        Cell::from_text(self.masks[3].as_deref().filter(|_| losses.hides("cells")).unwrap_or(text))
    }
}

impl Category {
    fn new(id: u32, code: Option<&str>, starts_in_1904: bool) -> Self {
        let is_date = code.map_or(date::is_date_format_id(id), date::is_date_format_string);
        // The built-in currencies are those of whoever opens the file.
        let code = code
            .or(numfmt::builtin_format_code(id).filter(|code| !code.contains('$')))
            .unwrap_or_default();
        let first = code.split(';').next().unwrap_or(code);
        let lower = first.to_ascii_lowercase();
        // `[$€-407]` is a currency, and `[$-407]` only a language.
        let unit = Unit::find(&first.replace("[$", "["));
        let is_quoted_percent = first.contains("\\%")
            || first.split('"').skip(1).step_by(2).any(|text| text.contains('%'));
        if ["[h", "[m]", "[mm]", "[s"].iter().any(|elapsed| lower.contains(elapsed)) {
            return Self::Duration;
        } else if is_date {
            return Self::Date { starts_in_1904 };
        }
        let is_padded = first.matches('0').count() > 1
            && !first.contains(['#', '.', ',', 'E', '?', '[', '_', '*']);
        match unit {
            Some(unit) if unit.sign() == "%" && is_quoted_percent => Self::Plain(None),
            None if is_padded => Self::Padded(first.to_owned()),
            unit => Self::Plain(unit),
        }
    }

    fn cell(&self, number: f64) -> Cell {
        match self {
            Self::Plain(Some(unit)) if unit.sign() == "%" => percent(number),
            Self::Padded(code) if number.fract() == 0.0 && number >= 0.0 => {
                Cell::from_text(&padded(number, code))
            }
            Self::Duration => clock(number),
            Self::Date { .. } if (0.0..1.0).contains(&number) => clock(number),
            Self::Date { starts_in_1904 } => {
                let Some(time) = DateTimeValue::from_serial(number, *starts_in_1904) else {
                    return Cell::Number(number, None);
                };
                let DateTimeValue { year, month, day, hour, minute, second, .. } = time;
                let text =
                    format!("{year:04}-{month:02}-{day:02} {hour:02}:{minute:02}:{second:02}");
                Cell::from_text(text.trim_end_matches(" 00:00:00"))
            }
            Self::Plain(unit) => Cell::Number(number, *unit),
            Self::Padded(_) => Cell::Number(number, None),
        }
    }
}

/// The digits fill the code's zeros from the right.
fn padded(number: f64, code: &str) -> String {
    let digits = format!("{number:0>width$}", width = code.matches('0').count());
    let mut rest = digits.as_str();
    let mut places = code.matches('0').count();
    let mut text = String::new();
    for sign in code.chars().filter(|sign| !matches!(sign, '"' | '\\')) {
        if sign == '0' {
            places -= 1;
            let own;
            (own, rest) = rest.split_at(rest.len() - places);
            text += own;
        } else {
            text.push(sign);
        }
    }
    text
}

/// 0.07 is 7 %. Multiplying would give 7.000000000000001.
pub fn percent(share: f64) -> Cell {
    Cell::Number(format!("{share}e2").parse().unwrap_or(share * 100.0), Unit::find("%"))
}

pub fn clock(days: f64) -> Cell {
    let seconds = (days.abs() * 86_400.0).round() as u64;
    let sign = if days < 0.0 { "-" } else { "" };
    let hours = seconds / 3600;
    Cell::from_text(&format!("{sign}{hours:02}:{:02}:{:02}", seconds / 60 % 60, seconds % 60))
}
