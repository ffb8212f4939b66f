//! Reads a file in the sandbox, and makes its tables' images there.

use std::io::Read;

use anyhow::Result;
use filterc_documents::{Extracted, Format, Page, Reader};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::sandbox::{self, Job};
use crate::tables::{Table, image};

/// [`Extracted`], with its tables as they are stored.
#[derive(Serialize, Deserialize)]
pub struct Extraction {
    pub pages: Vec<Page>,
    pub metadata: Map<String, Value>,
    /// Each with the words by which a search finds it.
    pub tables: Vec<(Table, String)>,
    pub warnings: Vec<String>,
}

/// The outer error is ours; the inner one says what is wrong with the file.
pub fn extract(mut reader: Reader, mut bytes: &[u8]) -> Result<Result<Extraction>> {
    if !reader.format.needs_sandbox() {
        return Ok(reader.work(&mut bytes));
    }
    // Made here, since a child that is killed cannot clear it away.
    let _folder = match &mut reader.format {
        Format::Converted(converter) => Some(converter.prepare()?),
        _ => None,
    };
    sandbox::run(&reader, |input| Ok(input.write_all(bytes)?), &|| false)
}

impl Job for Reader {
    const NAME: &str = "extract";
    const SECONDS: u64 = 120;
    const MEBIBYTES: u64 = 4096;
    type Output = Extraction;

    fn work(self, input: &mut dyn Read) -> Result<Extraction> {
        let mut bytes = Vec::new();
        input.read_to_end(&mut bytes)?;
        let Extracted { pages, metadata, tables, warnings } = self.read(bytes)?;
        let mut stored = Vec::new();
        for table in tables {
            let heading = table.heading.clone();
            let summary = table.summary.clone();
            let image = image::write(&heading, table.into_rows())?;
            stored.push((Table { heading, image, name: None }, summary));
        }
        Ok(Extraction { pages, metadata, tables: stored, warnings })
    }
}
