//! The formats, by a file's name.

use std::path::Path;

use serde::{Deserialize, Serialize};

use crate::Converter;

/// A kind of file. A `Doc` or `Xls` that is really of another format is read as that.
#[expect(missing_docs, reason = "the variants are named after their formats")]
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
        match self {
            Self::Text => 2,
            Self::Html | Self::Mail => 4,
            _ => 3,
        }
    }

    /// Whether it takes a parser that a crafted file could crash or keep busy.
    pub fn needs_sandbox(&self) -> bool {
        !matches!(self, Self::Text | Self::Markdown { .. })
    }

    /// Whether such a file can have hidden content.
    pub fn may_hide(&self) -> bool {
        !matches!(self, Self::Text | Self::Csv | Self::Tsv)
    }

    /// Whether its text comes out as Markdown.
    pub fn is_markdown(&self) -> bool {
        !matches!(self, Self::Text | Self::Pdf)
    }
}
