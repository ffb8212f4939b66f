//! XLS, the binary format of Excel 97 to 2003 ([MS-XLS]). `office_oxide` gives the values; formats
//! and hidden rows and columns come from the records.

use std::collections::HashMap;
use std::io::{Cursor, Read};
use std::ops::RangeInclusive;

use anyhow::{Context, Result, ensure};
use office_oxide::xls::{CellValue, XlsDocument};

use super::paints::{CellPaints, Palette};
use super::{NumberFormat, Sheet, struck};
use crate::sight::Paint;
use crate::tables::{Cell, Unknown};
use crate::{Extracted, Losses, losses};

const BEGIN: u16 = 0x0809;
const END: u16 = 0x000A;
const PASSWORD: u16 = 0x002F;
const DATES_FROM_1904: u16 = 0x0022;
const FONT: u16 = 0x0031;
const FORMAT: u16 = 0x041E;
const STYLE: u16 = 0x00E0;
const SHEET: u16 = 0x0085;
const ROW: u16 = 0x0208;
const COLUMNS: u16 = 0x007D;
const DRAWING: u16 = 0x00EC;
const LINK: u16 = 0x01B8;
const NAME: u16 = 0x0018;
const FILTER_CONDITION: u16 = 0x009E;
const PALETTE: u16 = 0x0092;
/// With one of these, a sheet's cells may not show in their own colours.
const REPAINTING: [u16; 3] = [CONDITIONAL_FORMAT, BACKGROUND_PICTURE, PIVOT_TABLE];
const CONDITIONAL_FORMAT: u16 = 0x01B0;
const BACKGROUND_PICTURE: u16 = 0x00E9;
const PIVOT_TABLE: u16 = 0x00B0;

#[derive(Default)]
struct Look {
    format: NumberFormat,
    is_struck: bool,
    paints: CellPaints,
}

pub fn read(bytes: Vec<u8>, losses: &mut Losses) -> Result<Extracted> {
    let mut file = cfb::CompoundFile::open(Cursor::new(&bytes)).context("it is broken")?;
    let mut stream = Vec::new();
    let workbook = file.open_stream("Workbook");
    workbook
        .context("it is older than Excel 97, encrypted, or not what its name says")?
        .read_to_end(&mut stream)?;
    ensure!(records(&stream).all(|(kind, _)| kind != PASSWORD), "it is encrypted with a password");
    let looks = looks(&stream, losses);
    let workbook =
        XlsDocument::from_reader(Cursor::new(&bytes)).context("it is a broken workbook")?;
    ensure!(!workbook.truncated(), "it is a broken workbook, or too large to be read whole");

    let starts = records(&stream).filter(|(kind, _)| *kind == SHEET);
    let name = |data| text(data, 7, usize::from(word(data, 6) as u8));
    let start = |data| usize::from(word(data, 0)) | usize::from(word(data, 2)) << 16;
    let starts: HashMap<_, _> =
        (1..).zip(starts).map(|(number, (_, data))| (name(data), (number, start(data)))).collect();
    let mut sheets = Vec::new();
    let plain = Default::default();
    for source in workbook.sheets {
        let (number, start) = starts.get(&source.name).context("it is a broken workbook")?;
        let own = stream.get(*start..).context("it is a broken workbook")?;
        let mut sheet = hidden_parts(own, losses);
        if records(own).any(|(kind, _)| kind == FILTER_CONDITION)
            && let Some(lines) = filter_lines(&stream, *number)
        {
            sheet.lift_filter(lines);
        }
        let is_repainted = records(own).any(|(kind, _)| REPAINTING.contains(&kind));
        sheet.name = source.name;
        sheet.is_hidden = source.hidden;
        let merge = |&(top, bottom, left, right): &(u16, u16, u16, u16)| {
            (usize::from(top) + 1..=usize::from(bottom) + 1, left.into()..=right.into())
        };
        sheet.merges = source.merged_cells.iter().map(merge).collect();
        for (row, values) in source.rows.iter().enumerate() {
            for (column, value) in values.iter().enumerate() {
                let style = source.xf.get(row).and_then(|styles| styles.get(column));
                let look = style.and_then(|style| looks.get(usize::from(*style)));
                let Look { format, is_struck, paints } = look.unwrap_or(&plain);
                let mut is_unseen =
                    |number| paints.written_in(format.ink(number)).hides(|| is_repainted, losses);
                let cell = match value {
                    CellValue::Empty => continue,
                    CellValue::String(text) if text.trim().is_empty() => continue,
                    CellValue::Error(_) => {
                        sheet.set_unknown(row + 1, column, Unknown::Error);
                        continue;
                    }
                    CellValue::Number(number) if is_unseen(Some(*number)) => Cell::Empty,
                    CellValue::String(_) | CellValue::Bool(_) if is_unseen(None) => Cell::Empty,
                    CellValue::Number(number) => format.number(*number, losses),
                    CellValue::String(text) => format.text(text, losses),
                    CellValue::Bool(value) => format.text(&value.to_string(), losses),
                };
                sheet.set_shown(row + 1, column, if *is_struck { struck(cell) } else { cell })?;
            }
        }
        sheets.push(sheet);
    }
    super::tables(sheets, losses)
}

fn word(data: &[u8], at: usize) -> u16 {
    data.get(at..at + 2).map_or(0, |bytes| u16::from_le_bytes([bytes[0], bytes[1]]))
}

/// A flag says whether its characters have one byte or two.
fn text(data: &[u8], flag: usize, length: usize) -> String {
    let is_wide = data.get(flag).is_some_and(|flag| flag & 1 == 1);
    let unit = |nth: usize| {
        if is_wide {
            word(data, flag + 1 + 2 * nth)
        } else {
            data.get(flag + 1 + nth).map_or(0, |byte| (*byte).into())
        }
    };
    String::from_utf16_lossy(&(0..length).map(unit).collect::<Vec<_>>())
}

/// Those of the workbook or the sheet that starts here, with the charts in it.
fn records(mut stream: &[u8]) -> impl Iterator<Item = (u16, &[u8])> {
    let mut depth = 0;
    std::iter::from_fn(move || {
        let (record, rest) = stream.split_at_checked(4 + usize::from(word(stream, 2)))?;
        let kind = word(record, 0);
        depth += i32::from(kind == BEGIN) - i32::from(kind == END);
        stream = rest;
        (depth > 0).then(|| (kind, &record[4..]))
    })
}

/// That of each style.
fn looks(stream: &[u8], losses: &mut Losses) -> Vec<Look> {
    let all =
        |wanted| records(stream).filter(move |(kind, _)| *kind == wanted).map(|(_, data)| data);
    let codes: HashMap<_, _> =
        all(FORMAT).map(|data| (word(data, 0), text(data, 4, word(data, 2).into()))).collect();
    let starts_in_1904 = all(DATES_FROM_1904).any(|data| word(data, 0) == 1);
    // There is no font 4.
    let fonts: HashMap<u16, _> = (0..4).chain(5..=u16::MAX).zip(all(FONT)).collect();
    let is_struck = |font: &[u8]| word(font, 2) & 0x08 != 0;
    if fonts.values().any(|font| is_struck(font) || word(font, 8) != 0) {
        losses.unread("struck or raised parts of a cell's text");
    }
    let own = all(PALETTE).flat_map(|data| data.get(2..).unwrap_or_default().as_chunks::<4>().0);
    let palette = Palette::new(8, own.map(|colour| Paint::hex(&hex::encode(&colour[..3]))));
    let look = |style| {
        let id = word(style, 2);
        let font = fonts.get(&word(style, 0));
        let format =
            NumberFormat::new(id.into(), codes.get(&id).map(String::as_str), starts_in_1904);
        let ink = font.map_or(Paint::BLACK, |font| palette.colour(word(font, 4).into()));
        let pattern = word(style, 16) >> 10;
        let fill = match pattern {
            0 => Paint::CLEAR,
            1 => palette.colour((word(style, 18) & 0x7F).into()),
            _ => Paint::Opaque,
        };
        let is_struck = font.is_some_and(|font| is_struck(font));
        Look { format, is_struck, paints: CellPaints { ink, fill } }
    };
    all(STYLE).map(look).collect()
}

/// The lines of the AutoFilter on the sheet of this number. A built-in name of the workbook has them.
fn filter_lines(stream: &[u8], sheet: u16) -> Option<RangeInclusive<usize>> {
    let mut names = records(stream).filter(|(kind, _)| *kind == NAME);
    names.find_map(|(_, data)| {
        let is_built_in = word(data, 0) & 0x20 != 0;
        let is_filter = is_built_in && text(data, 14, 1) == "\u{d}" && word(data, 8) == sheet;
        // Its formula ends the record: a token, a sheet, two rows and two columns.
        let area = data.get(16 + usize::from(data.get(14)? & 1)..)?;
        is_filter.then(|| usize::from(word(area, 3)) + 1..=usize::from(word(area, 5)) + 1)
    })
}

fn hidden_parts(stream: &[u8], losses: &mut Losses) -> Sheet {
    let mut sheet = Sheet::default();
    for (kind, data) in records(stream) {
        match kind {
            ROW if word(data, 12) & 0x20 != 0 => {
                sheet.hidden_lines.extend([usize::from(word(data, 0)) + 1])
            }
            COLUMNS if word(data, 8) & 1 != 0 || word(data, 4) == 0 => {
                sheet.hidden_columns.push(word(data, 0).into()..=word(data, 2).into());
            }
            BEGIN if word(data, 2) == 0x20 => losses.unread(losses::CHARTS),
            // Every sheet may have an empty one.
            DRAWING if data.len() > 100 => losses.unread("pictures or shapes"),
            LINK => losses.unread("link targets"),
            _ => {}
        }
    }
    sheet
}
