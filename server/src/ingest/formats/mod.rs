//! A file's bytes to its text, metadata and tables, as a person who opens it sees them.

mod converter;
mod delimited;
mod html;
mod losses;
mod mail;
mod markdown;
mod marks;
mod office;
mod package;
mod pdf;
mod spreadsheet;
mod symbols;
mod xml;

use std::io::Read;
use std::path::Path;

use anyhow::{Result, ensure};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::decode::{Text, decode};
use crate::sandbox::{self, Job};
use crate::tables::Table;
pub use converter::Converter;
use losses::Losses;
use package::Package;

/// How the files of the old Office formats start, and encrypted ones of the new.
const COMPOUND_FILE: &[u8] = b"\xD0\xCF\x11\xE0";

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Format {
    Text,
    /// `index.md` and `log.md` are never OKF concepts.
    Markdown {
        may_be_concept: bool,
    },
    Html,
    Mail,
    Pdf,
    Doc,
    Docx,
    Pptx,
    Odt,
    Csv,
    Tsv,
    Xls,
    Xlsx,
    Ods,
    Converted(Converter),
}

#[derive(Serialize, Deserialize)]
pub struct Reader {
    pub format: Format,
    pub include_hidden: bool,
}

#[derive(Default, Serialize, Deserialize)]
pub struct Extracted {
    pub pages: Vec<Page>,
    pub metadata: Map<String, Value>,
    /// Each with the words by which a search finds it.
    pub tables: Vec<(Table, String)>,
    pub warnings: Vec<String>,
}

/// A page or slide, or all the text of a format that has neither.
#[derive(Serialize, Deserialize)]
pub struct Page {
    pub number: Option<usize>,
    pub text: String,
}

impl Format {
    /// The error is why such files are passed over.
    pub fn of(path: &Path, converters: &[Converter]) -> Result<Self, &'static str> {
        let lower = |part: Option<&std::ffi::OsStr>| {
            part.unwrap_or_default().to_string_lossy().to_lowercase()
        };
        let extension = lower(path.extension());
        if let Some(converter) = converters.iter().rfind(|own| own.extension == extension) {
            return Ok(Self::Converted(converter.clone()));
        }
        Ok(match extension.as_str() {
            "txt" | "text" => Self::Text,
            "md" | "markdown" => Self::Markdown {
                may_be_concept: !["index.md", "log.md"].contains(&lower(path.file_name()).as_str()),
            },
            "html" | "htm" | "xhtml" => Self::Html,
            "eml" => Self::Mail,
            "pdf" => Self::Pdf,
            "doc" | "rtf" => Self::Doc,
            "docx" | "docm" => Self::Docx,
            "pptx" | "pptm" => Self::Pptx,
            "odt" => Self::Odt,
            "csv" => Self::Csv,
            "tsv" | "tab" => Self::Tsv,
            "xls" => Self::Xls,
            "xlsx" | "xlsm" => Self::Xlsx,
            "ods" => Self::Ods,
            "jsonl" => return Err("JSON Lines are read only when named on the command line"),
            _ => return Err("the format is not supported, and has no --converter"),
        })
    }

    /// Raise it when such files would be read or split differently, so that a rerun redoes them.
    pub fn version(&self) -> u32 {
        if *self == Self::Text { 1 } else { 2 }
    }

    pub fn may_hide(&self) -> bool {
        !matches!(self, Self::Text | Self::Markdown { .. } | Self::Csv | Self::Tsv)
    }

    /// Whether its text comes out as Markdown.
    pub fn is_markdown(&self) -> bool {
        !matches!(self, Self::Text | Self::Pdf)
    }
}

impl Job for Reader {
    const NAME: &str = "extract";
    const SECONDS: u64 = 120;
    const MEBIBYTES: u64 = 4096;
    type Output = Extracted;

    fn work(self, input: &mut dyn Read) -> Result<Extracted> {
        let mut bytes = Vec::new();
        input.read_to_end(&mut bytes)?;
        self.extract(bytes)
    }
}

impl Reader {
    /// The outer error is ours; the inner one says what is wrong with the file.
    pub fn read(mut self, bytes: &[u8]) -> Result<Result<Extracted>> {
        // The others take a parser that a crafted file could crash or keep busy.
        if matches!(self.format, Format::Text | Format::Markdown { .. }) {
            return Ok(self.extract(bytes.to_vec()));
        }
        // Made here, since a child that is killed cannot clear it away.
        let _folder = match &mut self.format {
            Format::Converted(converter) => Some(converter.prepare()?),
            _ => None,
        };
        sandbox::run(&self, |input| Ok(input.write_all(bytes)?), &|| false)
    }

    fn extract(&self, bytes: Vec<u8>) -> Result<Extracted> {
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
    let (is_zip, is_compound) = (bytes.starts_with(b"PK"), bytes.starts_with(COMPOUND_FILE));
    let is_markup = || decode(&bytes).is_ok_and(|read| read.text.trim_start().starts_with('<'));
    match format {
        Format::Text => Ok(Extracted::of_text(text(bytes, losses)?)),
        Format::Markdown { may_be_concept } => {
            Ok(markdown::read(&text(bytes, losses)?, *may_be_concept, losses))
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
        Format::Html => Ok(html::read(&text(bytes, losses)?, losses)),
        Format::Csv | Format::Tsv | Format::Xls => {
            delimited::read(text(bytes, losses)?, *format == Format::Tsv, losses)
        }
        Format::Docx => office::docx::read(Package::open(&bytes)?, losses),
        Format::Pptx => office::pptx::read(Package::open(&bytes)?, losses),
        Format::Odt => office::odt::read(Package::open(&bytes)?, losses),
        Format::Xlsx => spreadsheet::xlsx::read(Package::open(&bytes)?, losses),
        Format::Ods => spreadsheet::ods::read(&Package::open(&bytes)?, losses),
        Format::Converted(converter) => converter.run(&bytes, losses),
    }
}

fn text(bytes: Vec<u8>, losses: &mut Losses) -> Result<String> {
    let Text { text, guess } = decode(&bytes)?;
    if let Some(encoding) = guess {
        losses.warn(format!("it is not UTF-8 and was read as {}", encoding.replace("win", "Win")));
    }
    Ok(text)
}

impl Page {
    fn has_text(&self) -> bool {
        self.text.contains(char::is_alphanumeric)
    }
}

impl Extracted {
    fn of_text(text: String) -> Self {
        Self { pages: vec![Page { number: None, text }], ..Self::default() }
    }

    /// Warns of the pages without text.
    fn of_pages(texts: Vec<(usize, String)>, losses: &mut Losses) -> Self {
        let page = |(number, text)| Page { number: Some(number), text };
        let pages: Vec<_> = texts.into_iter().map(page).collect();
        for number in pages.iter().filter(|page| !page.has_text()).filter_map(|page| page.number) {
            losses.on_page("these pages have no text and may be pictures", number);
        }
        Self { pages, ..Self::default() }
    }

    /// Takes the first heading as the title, unless there is one.
    fn titled(mut self) -> Self {
        let lines = self
            .pages
            .first()
            .into_iter()
            .flat_map(|page| page.text.lines().take_while(|line| !line.starts_with("```")));
        let heading = lines
            .filter_map(|line| line.strip_prefix("# "))
            .map(str::trim)
            .find(|heading| !heading.is_empty());
        if let Some(heading) = heading.map(Value::from) {
            self.metadata.entry("title").or_insert(heading);
        }
        self
    }
}

/// The one form in which times are stored, because filters compare them as text.
pub fn utc(time: jiff::Timestamp) -> String {
    time.strftime("%Y-%m-%dT%H:%M:%SZ").to_string()
}
