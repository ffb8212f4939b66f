//! A file's bytes to its text, metadata and tables.

mod delimited;
mod frontmatter;
mod html;
mod markdown;
mod office;
mod okf;
mod package;
mod pdf;
mod workbook;

use std::path::Path;

use anyhow::{Result, ensure};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::decode::{Text, decode};
use crate::sandbox::Job;
use crate::tables::Table;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Format {
    Text,
    /// `index.md` and `log.md` are never OKF concepts.
    Markdown {
        may_be_concept: bool,
    },
    Html,
    Pdf,
    Docx,
    Pptx,
    Odt,
    Csv,
    Tsv,
    Xlsx,
}

#[derive(Default, Serialize, Deserialize)]
pub struct Extracted {
    pub pages: Vec<Page>,
    pub metadata: Map<String, Value>,
    pub tables: Vec<Table>,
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
    pub fn of(path: &Path) -> Result<Self, &'static str> {
        let lower = |part: Option<&std::ffi::OsStr>| {
            part.unwrap_or_default().to_string_lossy().to_lowercase()
        };
        Ok(match lower(path.extension()).as_str() {
            "txt" | "text" => Self::Text,
            "md" | "markdown" => Self::Markdown {
                may_be_concept: !["index.md", "log.md"].contains(&lower(path.file_name()).as_str()),
            },
            "html" | "htm" | "xhtml" => Self::Html,
            "pdf" => Self::Pdf,
            "docx" | "docm" => Self::Docx,
            "pptx" | "pptm" => Self::Pptx,
            "odt" => Self::Odt,
            "csv" => Self::Csv,
            "tsv" | "tab" => Self::Tsv,
            "xlsx" | "xlsm" => Self::Xlsx,
            "jsonl" => return Err("JSON Lines are read only when named on the command line"),
            "doc" | "ppt" | "xls" => {
                return Err("old Office files must be saved as DOCX, PPTX or XLSX");
            }
            _ => return Err("the format is not supported"),
        })
    }

    /// Whether reading it takes a parser that a crafted file could crash or keep busy.
    pub fn is_risky(self) -> bool {
        !matches!(self, Self::Text | Self::Markdown { .. })
    }

    /// Whether its text comes out as Markdown.
    pub fn is_markdown(self) -> bool {
        !matches!(self, Self::Text | Self::Pdf)
    }
}

impl Job for Format {
    const NAME: &str = "extract";
    const SECONDS: u64 = 120;
    const MEBIBYTES: u64 = 4096;
    type Output = Extracted;

    fn work(self, file: Vec<u8>) -> Result<Extracted> {
        extract(self, file)
    }
}

pub fn extract(format: Format, bytes: Vec<u8>) -> Result<Extracted> {
    ensure!(!bytes.is_empty(), "it is empty");
    let from_text = |read: &dyn Fn(&str) -> Result<Extracted>| {
        let Text { text, is_guessed } = decode(&bytes)?;
        let mut extracted = read(&text)?;
        extracted
            .warnings
            .extend(is_guessed.then(|| "it is not UTF-8 and was read as Windows-1252".to_owned()));
        anyhow::Ok(extracted)
    };
    let extracted = match format {
        Format::Text => from_text(&|text| Ok(Extracted::of_text(text.to_owned()))),
        Format::Markdown { may_be_concept } => {
            from_text(&|text| Ok(markdown::read(text, may_be_concept)))
        }
        Format::Html => from_text(&html::read),
        Format::Csv | Format::Tsv => {
            from_text(&|text| delimited::read(text, format == Format::Tsv))
        }
        Format::Docx => office::docx(&bytes),
        Format::Pptx => office::pptx(&bytes),
        Format::Odt => office::odt(&bytes),
        Format::Xlsx => workbook::read(&bytes),
        Format::Pdf => pdf::read(bytes),
    }?;
    ensure!(
        !extracted.tables.is_empty() || extracted.pages.iter().any(Page::has_text),
        "it holds no text"
    );
    Ok(extracted)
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

    /// Numbers the pages from 1, and warns of those without text.
    fn of_pages(texts: Vec<String>) -> Self {
        let pages: Vec<_> =
            (1..).zip(texts).map(|(number, text)| Page { number: Some(number), text }).collect();
        let blank: Vec<_> = pages
            .iter()
            .filter(|page| !page.has_text())
            .filter_map(|page| Some(page.number?.to_string()))
            .collect();
        let warning = (!blank.is_empty()).then(|| {
            format!("these pages have no text and may be pictures: {:.200}", blank.join(", "))
        });
        Self { pages, warnings: warning.into_iter().collect(), ..Self::default() }
    }
}

/// The one form in which times are stored, because filters compare them as text.
pub fn utc(time: jiff::Timestamp) -> String {
    time.strftime("%Y-%m-%dT%H:%M:%SZ").to_string()
}
