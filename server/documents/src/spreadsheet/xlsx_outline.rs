//! What `office_oxide` does not tell of a sheet: its hidden rows and columns, its filters, and which
//! of its formulas have a result.

use std::collections::HashSet;
use std::ops::RangeInclusive;

use anyhow::Result;
use office_oxide::xlsx::{CellRef, CellValue};
use quick_xml::events::{BytesStart, Event};

use super::Sheet;
use crate::{Package, xml};

#[derive(Default)]
pub struct Outline {
    /// Without its cells.
    pub sheet: Sheet,
    /// The program that wrote it does not vouch for the results of its formulas.
    pub asks_for_calculation: bool,
    /// The rows and columns of the formulas whose result is a text, which may well be empty.
    text_formulas: HashSet<(u32, u32)>,
}

impl Outline {
    pub fn read(package: &Package, path: &str) -> Result<Self> {
        let mut outline = Self::default();
        outline.scan(package.bytes(path).unwrap_or_default())?;
        for table in package.relations(path)?.iter().filter(|part| part.kind == "table") {
            outline.scan(package.bytes(&table.path).unwrap_or_default())?;
        }
        Ok(outline)
    }

    /// For a cell with a formula. Programs that cannot calculate write nothing, or 0.
    pub fn is_uncalculated(&self, cell: &CellRef, value: &CellValue) -> bool {
        let is_text = self.text_formulas.contains(&(cell.row, cell.col));
        let may_be_missing = self.asks_for_calculation || !is_text;
        match value {
            CellValue::Empty => may_be_missing,
            CellValue::String(text) => text.is_empty() && may_be_missing,
            CellValue::Number(number) => *number == 0.0 && self.asks_for_calculation,
            _ => false,
        }
    }

    /// A sheet or one of its tables. It may be far too large for a tree of its XML.
    fn scan(&mut self, bytes: &[u8]) -> Result<()> {
        let mut reader = quick_xml::Reader::from_reader(bytes);
        let mut line = 0;
        let mut cell = None;
        let mut filter = None;
        loop {
            let tag = match reader.read_event()? {
                // The filters of saved views are not on.
                Event::Start(tag) if tag.local_name().as_ref() == "customSheetViews" => {
                    reader.read_to_end(tag.name())?;
                    continue;
                }
                Event::Start(tag) | Event::Empty(tag) => tag,
                Event::Eof => return Ok(()),
                _ => continue,
            };
            let number = |name| value(&tag, name)?.parse::<f64>().ok();
            let is_on = |name| xml::is_true(value(&tag, name).as_deref());
            let is_hidden = |size| is_on("hidden") || number(size) == Some(0.0);
            match tag.local_name().as_ref() {
                "row" => {
                    line = number("r").map_or(line + 1, |line| line as usize);
                    self.sheet.hidden_lines.extend(is_hidden("ht").then_some(line));
                }
                "col" if is_hidden("width") => {
                    let [first, last] = ["min", "max"]
                        .map(|end| (number(end).unwrap_or(1.0) as usize).saturating_sub(1));
                    self.sheet.hidden_columns.push(first..=last);
                }
                "c" => cell = Some(tag.clone()),
                "f" => self.text_formulas.extend(cell.as_ref().and_then(place_of_text)),
                "sheetCalcPr" => self.asks_for_calculation |= is_on("fullCalcOnLoad"),
                "autoFilter" => filter = lines(&tag),
                // Without a condition, a filter is only its buttons.
                "filters" | "customFilters" | "dynamicFilter" | "top10" | "colorFilter"
                | "iconFilter" => {
                    if let Some(lines) = filter.take() {
                        self.sheet.lift_filter(lines);
                    }
                }
                "table" if number("totalsRowCount") == Some(1.0) => {
                    self.sheet.sums.extend(lines(&tag).map(|lines| (*lines.end(), lines)));
                }
                _ => {}
            }
        }
    }
}

fn value(tag: &BytesStart<'_>, name: &str) -> Option<String> {
    Some(tag.try_get_attribute(name).ok()??.value.into_owned())
}

fn place_of_text(cell: &BytesStart<'_>) -> Option<(u32, u32)> {
    value(cell, "t").filter(|kind| kind == "str")?;
    CellRef::parse(&value(cell, "r")?).map(|place| (place.row, place.col))
}

/// Those of a range such as `A1:C9`. One that names only the header, or only columns, has no end.
fn lines(tag: &BytesStart<'_>) -> Option<RangeInclusive<usize>> {
    let range = value(tag, "ref")?;
    let line = |cell: &str| cell.trim_start_matches(|c: char| !c.is_ascii_digit()).parse().ok();
    let (first, last) = range.split_once(':').unwrap_or((&range, &range));
    let first = line(first).unwrap_or(1);
    Some(first..=line(last).filter(|last| *last > first).unwrap_or(usize::MAX))
}
