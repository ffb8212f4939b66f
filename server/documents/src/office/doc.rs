//! DOC, the binary format of Word 97 to 2003 ([MS-DOC]).
//!
//! Its text cannot grow in place, so its formatting is rewritten instead, to the styles that `anydoc`
//! follows and we have no use for: hidden becomes italic, raised bold, and deleted struck.

use std::io::{Cursor, Read, Write};

use anyhow::{Context, Result, ensure};

use super::render::Renderer;
use crate::{Extracted, Losses, losses};

const BOLD: u16 = 0x0835;
const ITALIC: u16 = 0x0836;
const STRUCK: u16 = 0x0837;
/// Takes the place of true bold and italics.
const OUTLINED: u16 = 0x0838;
const HIDDEN: u16 = 0x083C;
const DELETED: u16 = 0x0800;
const DOUBLY_STRUCK: u16 = 0x2A53;
const POSITION: u16 = 0x2A48;
const SYMBOL: u16 = 0x6A09;
const PAGE_BYTES: usize = 512;
/// Places in the file's header.
const FLAGS: usize = 0x0A;
const TEXT_BOX_LENGTH: usize = 0x64;
const STYLES: usize = 0xA2;
const CHARACTER_PAGES: usize = 0xFA;

pub fn read(bytes: Vec<u8>, losses: &mut Losses) -> Result<Extracted> {
    let mut file = cfb::CompoundFile::open(Cursor::new(bytes)).context("it is broken")?;
    let mut stream = |name: &str| {
        let mut bytes = Vec::new();
        file.open_stream(name).and_then(|mut stream| stream.read_to_end(&mut bytes)).map(|_| bytes)
    };
    let mut main = stream("WordDocument")
        .context("it is encrypted with a password, or not what its name says")?;
    let flags = number(&main, FLAGS, 2).unwrap_or(0);
    ensure!(flags & 0x0100 == 0, "it is encrypted with a password");
    let table_name = if flags & 0x0200 == 0 { "0Table" } else { "1Table" };
    let mut table = stream(table_name).context("it is older than Word 97; save it as DOCX")?;

    restyle_text(&mut main, &table, losses).context("it is broken")?;
    restyle_styles(&main, &mut table, losses).context("it is broken")?;
    if number(&main, TEXT_BOX_LENGTH, 4).is_some_and(|length| length > 2) {
        losses.unread("text boxes");
    }
    let has_field = |name: &str| {
        let wide: Vec<u8> = name.bytes().flat_map(|byte| [byte, 0]).collect();
        [name.as_bytes(), &wide].iter().any(|code| main.windows(code.len()).any(|own| own == *code))
    };
    if has_field("FORMCHECKBOX") {
        losses.unread(losses::CHECK_BOXES);
    }
    if has_field("FORMDROPDOWN") {
        losses.unread(losses::FORM_FIELDS);
    }
    if file.read_storage("ObjectPool").is_ok_and(|mut objects| objects.next().is_some()) {
        losses.unread(losses::OBJECTS);
    }
    file.open_stream("WordDocument")?.write_all(&main)?;
    file.open_stream(table_name)?.write_all(&table)?;

    let document = super::parse(file.into_inner().get_ref(), anydoc::Format::Doc, losses)?;
    let mut renderer = Renderer::new(&document, losses);
    renderer.has_borrowed_styles = true;
    Ok(Extracted::of_text(renderer.markdown(&document.blocks)).titled())
}

fn number(bytes: &[u8], at: usize, length: usize) -> Option<usize> {
    let bytes = bytes.get(at..at + length)?;
    Some(bytes.iter().rev().fold(0, |number, byte| number << 8 | usize::from(*byte)))
}

/// The formatting of runs lies in pages, each with a list of offsets after its runs' bounds.
fn restyle_text(main: &mut [u8], table: &[u8], losses: &mut Losses) -> Option<()> {
    let start = number(main, CHARACTER_PAGES, 4)?;
    let length = number(main, CHARACTER_PAGES + 4, 4)?;
    let pages = length.saturating_sub(4) / 8;
    for nth in 0..pages {
        let at = (number(table, start + 4 * (pages + 1 + nth), 4)? & 0x3F_FFFF) * PAGE_BYTES;
        let page = main.get_mut(at..at + PAGE_BYTES)?;
        let runs = usize::from(page[PAGE_BYTES - 1]);
        let mut offsets = page.get(4 * (runs + 1)..4 * (runs + 1) + runs)?.to_vec();
        // Runs that look alike share their formatting, which must be rewritten only once.
        offsets.sort_unstable();
        offsets.dedup();
        for offset in offsets.into_iter().filter(|offset| *offset > 0) {
            let at = 2 * usize::from(offset);
            let length = usize::from(page[at]);
            restyle(page.get_mut(at + 1..at + 1 + length)?, losses);
        }
    }
    Some(())
}

fn restyle_styles(main: &[u8], table: &mut [u8], losses: &mut Losses) -> Option<()> {
    let start = number(main, STYLES, 4)?;
    let count = number(table, start + 2, 2)?;
    let base_length = number(table, start + 4, 2)?;
    let mut at = start + 2 + number(table, start, 2)?;
    for _ in 0..count {
        let length = number(table, at, 2)?;
        let style = table.get_mut(at + 2..at + 2 + length)?;
        at += 2 + length;
        // A paragraph's style has its characters' formatting second, and a character style first.
        let skipped = match number(style, 2, 2).map(|word| word & 0xF) {
            Some(1) => 1,
            Some(2) => 0,
            _ => continue,
        };
        let mut part = base_length + 4 + 2 * number(style, base_length, 2)?;
        for _ in 0..skipped {
            part += (2 + number(style, part, 2).unwrap_or(0)).next_multiple_of(2);
        }
        let length = number(style, part, 2).unwrap_or(0);
        if let Some(properties) = style.get_mut(part + 2..part + 2 + length) {
            restyle(properties, losses);
        }
    }
    Some(())
}

/// Each property is a code of two bytes, whose top bits give the length of its value.
fn restyle(mut properties: &mut [u8], losses: &mut Losses) {
    while let [low, high, value, ..] = properties {
        let code = u16::from_le_bytes([*low, *high]);
        let length = [1, 1, 2, 4, 2, 2, 1 + usize::from(*value), 3][usize::from(code >> 13)];
        let borrowed = match code {
            BOLD | ITALIC => OUTLINED,
            HIDDEN => ITALIC,
            DELETED | DOUBLY_STRUCK if *value != 0 => STRUCK,
            POSITION => {
                *value = u8::from(*value == 1);
                BOLD
            }
            SYMBOL => {
                losses.unread("symbols");
                code
            }
            _ => code,
        };
        [*low, *high] = borrowed.to_le_bytes();
        properties = properties.get_mut(2 + length..).unwrap_or_default();
    }
}
