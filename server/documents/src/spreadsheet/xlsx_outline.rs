//! What `office_oxide` does not tell of a sheet: its hidden rows and columns, its filters, which
//! of its formulas have a result, and where its cells may not have their own colours.

use std::collections::HashSet;
use std::ops::RangeInclusive;

use anyhow::Result;
use office_oxide::xlsx::{CellRef, CellValue};
use quick_xml::events::{BytesStart, Event};

use super::Sheet;
use crate::sight::Paint;
use crate::{Package, xml};

#[derive(Default)]
pub struct Outline {
    /// Without its cells.
    pub sheet: Sheet,
    /// The program that wrote it does not vouch for the results of its formulas.
    pub asks_for_calculation: bool,
    /// The rows and columns of the formulas whose result is a text, which may well be empty.
    text_formulas: HashSet<(u32, u32)>,
    /// Those with conditional formatting.
    conditional: Vec<Area>,
    /// Where a table's style or a picture may lie behind cells without a fill.
    backdrops: Vec<Area>,
}

#[derive(Clone)]
struct Area {
    lines: RangeInclusive<usize>,
    columns: RangeInclusive<usize>,
}

impl Area {
    const ALL: Self = Self { lines: 1..=usize::MAX, columns: 0..=usize::MAX };

    /// Such as `B2`, `A1:C9` or `A:C`.
    fn named(range: &str) -> Self {
        let (first, last) = range.split_once(':').unwrap_or((range, range));
        let line = |cell: &str| cell.trim_start_matches(|c: char| !c.is_ascii_digit()).parse().ok();
        let column = |cell: &str| {
            let letters = cell.trim_matches(|c: char| !c.is_ascii_alphabetic());
            CellRef::parse_col(letters).map(|column| column as usize)
        };
        Self {
            lines: line(first).unwrap_or(1)..=line(last).unwrap_or(usize::MAX),
            columns: column(first).unwrap_or(0)..=column(last).unwrap_or(usize::MAX),
        }
    }

    fn only_line(&self, line: usize) -> Self {
        Self { lines: line..=line, columns: self.columns.clone() }
    }
}

impl Outline {
    pub fn read(package: &Package, path: &str) -> Result<Self> {
        let mut outline = Self::default();
        outline.scan(package.bytes(path).unwrap_or_default())?;
        let relations = package.relations(path)?;
        for table in relations.iter().filter(|part| ["table", "pivotTable"].contains(&&*part.kind))
        {
            outline.scan(package.bytes(&table.path).unwrap_or_default())?;
        }
        Ok(outline)
    }

    fn add_table(&mut self, table: &Area, has_totals: bool) {
        let last = *table.lines.end();
        self.backdrops.push(table.only_line(*table.lines.start()));
        if has_totals {
            self.backdrops.push(table.only_line(last));
            self.sheet.sums.insert(last, table.lines.clone());
        }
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

    /// Whether a cell with this fill may show in other colours than its own.
    pub fn may_repaint(&self, line: usize, column: usize, fill: Paint) -> bool {
        let has_it = |area: &Area| area.lines.contains(&line) && area.columns.contains(&column);
        self.conditional.iter().any(has_it) || fill.is_clear() && self.backdrops.iter().any(has_it)
    }

    /// A sheet or one of its tables. It may be far too large for a tree of its XML.
    fn scan(&mut self, bytes: &[u8]) -> Result<()> {
        let mut reader = quick_xml::Reader::from_reader(bytes);
        let mut line = 0;
        let mut cell = None;
        let mut filter = None;
        let mut table = None;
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
            let area = || value(&tag, "ref").map(|range| Area::named(&range));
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
                "autoFilter" => filter = area().map(filtered_lines),
                // Without a condition, a filter is only its buttons.
                "filters" | "customFilters" | "dynamicFilter" | "top10" | "colorFilter"
                | "iconFilter" => {
                    if let Some(lines) = filter.take() {
                        self.sheet.lift_filter(lines);
                    }
                }
                "table" => {
                    table = area();
                    if let Some(table) = &table {
                        self.add_table(table, number("totalsRowCount") == Some(1.0));
                    }
                }
                "tableStyleInfo" => {
                    let name = value(&tag, "name").unwrap_or_default();
                    let is_light = ["TableStyleLight", "TableStyleMedium"]
                        .iter()
                        .any(|own| name.starts_with(own));
                    let has_dark_rows =
                        !is_light || is_on("showFirstColumn") || is_on("showLastColumn");
                    self.backdrops
                        .extend(table.take().filter(|_| has_dark_rows && !name.is_empty()));
                }
                // A pivot table's.
                "location" => self.backdrops.extend(area()),
                "picture" => self.backdrops.push(Area::ALL),
                "conditionalFormatting" => {
                    let ranges = value(&tag, "sqref").unwrap_or_default();
                    self.conditional.extend(ranges.split_whitespace().map(Area::named));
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

/// A filter's range may name only the header.
fn filtered_lines(Area { lines, .. }: Area) -> RangeInclusive<usize> {
    if lines.start() == lines.end() { *lines.start()..=usize::MAX } else { lines }
}
