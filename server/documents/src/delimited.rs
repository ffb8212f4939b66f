//! CSV and TSV, whatever their separator.

use std::collections::BTreeMap;

use anyhow::{Context, Result, ensure};

use super::{Extracted, Losses};
use crate::tables::{Cell, Row, Sheet};

/// In order of preference, since commas are also common inside numbers and text.
const SEPARATORS: [u8; 4] = [b'\t', b';', b'|', b','];

pub fn read(text: String, is_tsv: bool, losses: &mut Losses) -> Result<Extracted> {
    let sheet = sheet(&text, is_tsv)?;
    drop(text);
    let table = sheet.into_table()?.context("it holds no rows")?;
    let is_unsplit =
        matches!(&table.heading.columns[..], [only] if only.name.contains([';', '\t']));
    ensure!(!is_unsplit, "its header and its rows have different separators");
    table.heading.all_notes().for_each(|note| losses.warn(note.clone()));
    Ok(Extracted { tables: vec![table], ..Extracted::default() })
}

fn sheet(text: &str, is_tsv: bool) -> Result<Sheet> {
    // Excel may name the separator in a first line. It is blanked, to keep the line numbers.
    let named = text.lines().next().and_then(|line| match line.trim_matches('"').as_bytes() {
        [b's' | b'S', b'e' | b'E', b'p' | b'P', b'=', separator] => {
            Some((*separator, &text[line.len()..]))
        }
        _ => None,
    });
    let (separator, text) = match named {
        Some(named) => named,
        None if is_tsv && text.contains('\t') => (b'\t', text),
        None => (likeliest_separator(text), text),
    };

    let mut rows = Vec::new();
    let mut reader = reader(text, separator);
    let mut record = csv::StringRecord::new();
    while reader.read_record(&mut record)? {
        let start = record.position().map_or(0, |position| position.byte() as usize);
        let skipped = text[start..].bytes().take_while(|byte| *byte == b'\n').count();
        let line = record.position().map_or(0, |position| position.line() as usize) + skipped;
        if record.iter().any(|field| field.contains('\n')) {
            check_quotes(&text[start + skipped..], separator, line)?;
        }
        rows.push(Row { line, cells: record.iter().map(Cell::from_text).collect() });
    }
    let decimal_mark = match separator {
        b';' => Some(','),
        b',' => Some('.'),
        _ => None,
    };
    Ok(Sheet { rows, decimal_mark, ..Sheet::default() })
}

fn reader(text: &str, separator: u8) -> csv::Reader<&[u8]> {
    csv::ReaderBuilder::new()
        .delimiter(separator)
        .has_headers(false)
        .flexible(true)
        .from_reader(text.as_bytes())
}

/// The one that splits the most lines into the same number of fields.
fn likeliest_separator(text: &str) -> u8 {
    let score = |separator: &u8| {
        let mut lines = BTreeMap::<usize, usize>::new();
        let records = reader(text, *separator).into_records().take(200).flatten();
        for record in records.filter(|record| record.len() > 1) {
            *lines.entry(record.len()).or_default() += 1;
        }
        lines.into_values().max().unwrap_or(0)
    };
    // A lone column of numbers such as 1,5 has commas in every line but its header.
    let is_numeric =
        |line: &str| line.trim_matches('"').bytes().all(|byte| b"0123456789,.-".contains(&byte));
    let header = text.trim_start().lines().next().unwrap_or_default();
    let mut rows = text.lines().filter(|line| !line.is_empty()).skip(1);
    if !header.contains(',') && !text.contains([';', '\t', '|']) && rows.all(is_numeric) {
        return b';';
    }
    SEPARATORS.into_iter().rev().max_by_key(score).unwrap_or(b',')
}

/// A quote that is never closed would swallow the following rows into one cell.
fn check_quotes(record: &str, separator: u8, line: usize) -> Result<()> {
    let mut bytes = record.bytes().peekable();
    let mut in_quotes = false;
    let mut at_start = true;
    while let Some(byte) = bytes.next() {
        match byte {
            b'"' if in_quotes && bytes.next_if_eq(&b'"').is_some() => {}
            b'"' if in_quotes
                && bytes.peek().is_some_and(|next| ![separator, b'\n', b' '].contains(next)) =>
            {
                break;
            }
            b'"' if in_quotes || at_start => in_quotes = !in_quotes,
            b'\n' if !in_quotes => break,
            _ => {}
        }
        at_start = byte == separator && !in_quotes;
    }
    ensure!(!in_quotes, "line {line}: a quote is not closed");
    Ok(())
}
