//! What the words of a row say about it. Only whole words count: a Gesamtschule is no total.

use crate::tables::{Cell, figures};

const TOTALS: [&str; 26] = [
    "summe",
    "summen",
    "zwischensumme",
    "gesamtsumme",
    "endsumme",
    "jahressumme",
    "nettosumme",
    "bruttosumme",
    "rechnungssumme",
    "gesamt",
    "insgesamt",
    "zusammen",
    "ergebnis",
    "teilergebnis",
    "gesamtergebnis",
    "übertrag",
    "uebertrag",
    "gesamtbetrag",
    "nettobetrag",
    "bruttobetrag",
    "rechnungsbetrag",
    "endbetrag",
    "sum",
    "total",
    "totals",
    "subtotal",
];
/// These name a total only without other words: Netto is also a shop.
const TOTALS_IF_ALONE: [&str; 5] = ["netto", "brutto", "net", "gross", "grand"];
const TAXES: [&str; 6] = ["ust", "mwst", "umsatzsteuer", "mehrwertsteuer", "vat", "tax"];
/// Beside an amount, these are no part of a label.
const CURRENCIES: [&str; 5] = ["eur", "euro", "usd", "chf", "gbp"];
/// A longer text is a remark.
const MAX_LABEL_BYTES: usize = 60;

#[derive(Clone, Copy, PartialEq)]
pub enum Label {
    /// It has no words but those for a total, as in `Summe 2026`.
    Total,
    /// It has others too, as in `Nord gesamt`.
    TotalOfSomething,
    /// It has a date, as a purchase at Netto or a transfer called `Übertrag` does.
    TotalOrRecord,
    Tax,
    Other,
    NoWords,
}

impl Label {
    pub fn of(cells: &[Cell]) -> Self {
        let mut has_total = false;
        let mut has_total_if_alone = false;
        let mut has_tax = false;
        let mut has_other = false;
        for cell in cells {
            let Cell::Text(text) = cell else { continue };
            if text.len() > MAX_LABEL_BYTES {
                has_other = true;
                continue;
            } else if !text.contains(char::is_alphabetic) {
                continue;
            }
            let text = text.to_lowercase();
            for word in text.split(|c: char| !c.is_alphabetic()).filter(|word| !word.is_empty()) {
                if TOTALS.contains(&word) {
                    has_total = true;
                } else if TOTALS_IF_ALONE.contains(&word) {
                    has_total_if_alone = true;
                } else if !CURRENCIES.contains(&word) {
                    has_tax |= TAXES.contains(&word);
                    has_other = true;
                }
            }
        }
        let names_a_total = has_total || has_total_if_alone && !has_other;
        match (names_a_total, has_other) {
            (true, _) if cells.iter().any(figures::is_date) => Self::TotalOrRecord,
            (true, false) => Self::Total,
            (true, true) => Self::TotalOfSomething,
            (false, true) if has_tax => Self::Tax,
            (false, true) => Self::Other,
            (false, false) => Self::NoWords,
        }
    }

    pub fn names_a_total(self) -> bool {
        matches!(self, Self::Total | Self::TotalOfSomething)
    }
}
