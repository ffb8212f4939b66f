//! Hands a file to the reader of its format.

use anyhow::{Result, ensure};
use serde::{Deserialize, Serialize};

use crate::decode::{decode, text};
use crate::package::COMPOUND_FILE;
use crate::{
    Extracted, Format, Losses, Package, Page, delimited, html, mail, markdown, office, pdf,
    spreadsheet,
};

/// How to read a file.
#[derive(Serialize, Deserialize)]
pub struct Reader {
    /// What the file's name says it is.
    pub format: Format,
    /// Also read hidden text, slides, sheets, rows and columns.
    pub include_hidden: bool,
}

impl Reader {
    /// The error says what is wrong with the file.
    pub fn read(&self, bytes: Vec<u8>) -> Result<Extracted> {
        ensure!(!bytes.is_empty(), "it is empty");
        let mut losses = Losses::new(self.include_hidden);
        let mut extracted = read(&self.format, bytes, &mut losses)?;
        let has_hidden = losses.has_hidden();
        extracted.warnings = losses.into_warnings();
        ensure!(
            !extracted.tables.is_empty() || extracted.pages.iter().any(Page::has_text),
            "it holds no text{}",
            if has_hidden { " but hidden content, which --include-hidden reads" } else { "" }
        );
        Ok(extracted)
    }
}

fn read(format: &Format, bytes: Vec<u8>, losses: &mut Losses) -> Result<Extracted> {
    // Many programs give an old Office name to whatever Word or Excel can open.
    let is_zip = bytes.starts_with(b"PK");
    let is_compound = bytes.starts_with(COMPOUND_FILE);
    let is_markup = || decode(&bytes).is_ok_and(|read| read.text.trim_start().starts_with('<'));
    match format {
        Format::Text => Ok(Extracted::of_text(text(bytes, losses)?)),
        Format::Markdown { may_be_concept } => {
            markdown::read(&text(bytes, losses)?, *may_be_concept, losses)
        }
        Format::Mail => mail::read(&bytes, losses),
        Format::Pdf => pdf::read(bytes, losses),
        Format::Doc if is_compound => office::doc::read(bytes, losses),
        Format::Doc if bytes.starts_with(b"{\\rtf") => office::rtf::read(&bytes, losses),
        Format::Xls if is_compound => spreadsheet::xls::read(bytes, losses),
        Format::Doc if is_zip => read(&Format::Docx, bytes, losses),
        Format::Xls if is_zip => read(&Format::Xlsx, bytes, losses),
        Format::Doc | Format::Xls if is_markup() => read(&Format::Html, bytes, losses),
        Format::Doc => anyhow::bail!("it is broken, or not what its name says"),
        Format::Html => Ok(html::read(&text(bytes, losses)?, html::Viewer::Browser, losses)),
        Format::Csv | Format::Tsv | Format::Xls => {
            delimited::read(text(bytes, losses)?, *format == Format::Tsv, losses)
        }
        Format::Docx => office::docx::read(Package::open(&bytes)?, read, losses),
        Format::Pptx => office::pptx::read(Package::open(&bytes)?, losses),
        Format::Odt => office::odt::read(Package::open(&bytes)?, losses),
        Format::Xlsx => spreadsheet::xlsx::read(Package::open(&bytes)?, losses),
        Format::Ods => spreadsheet::ods::read(&Package::open(&bytes)?, losses),
        Format::Converted(converter) => converter.run(&bytes, losses),
    }
}
