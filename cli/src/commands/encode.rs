use std::io::{BufWriter, Write, stdout};
use std::path::PathBuf;

use base64::prelude::{BASE64_STANDARD, Engine};
use filterc::{Canonical, DocumentError};
use filterc_sql::SideTable;
use filterc_tantivy::FilterField;
use serde_json::json;

use crate::exit::Result;
use crate::input::Documents;
use crate::target::{LayoutOptions, Target, needs_schema};

#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  filterc encode --target qdrant documents.jsonl > payloads.jsonl"
)]
pub struct Arguments {
    /// JSON Lines or a JSON array; - is standard input
    #[arg(default_value = "-")]
    file: PathBuf,
    /// The layout to write for; each document gives one line
    #[arg(long)]
    target: Target,
    #[command(flatten)]
    layout: LayoutOptions,
}

pub fn run(arguments: &Arguments) -> Result {
    let schema = arguments.layout.schema.read()?;
    if arguments.target == Target::QdrantNative && schema.is_none() {
        return Err(needs_schema());
    }
    let (mut documents, mut out) =
        (Documents::open(&arguments.file)?, BufWriter::new(stdout().lock()));
    while let Some(record) = documents.next()? {
        let (metadata, line) = (record.metadata, record.line);
        let encoded = schema
            .iter()
            .try_for_each(|schema| schema.check(&metadata))
            .and_then(|()| encode(arguments, &metadata));
        writeln!(out, "{}", encoded.map_err(|error| documents.fault(line, error))?)?;
    }
    Ok(out.flush()?)
}

fn encode(
    arguments: &Arguments,
    metadata: &Canonical,
) -> std::result::Result<String, DocumentError> {
    let mut encoded = match arguments.target {
        Target::Sqlite | Target::Postgres | Target::QdrantNative => return Ok(metadata.to_string()),
        Target::SqliteIndexed => json!({"version": 1, "rows": SideTable::rows(metadata)}),
        // Base64 is how Tantivy's JSON documents spell bytes.
        Target::Tantivy => {
            json!({FilterField::NAME: FilterField::terms(metadata).iter().map(|term| BASE64_STANDARD.encode(term)).collect::<Vec<_>>()})
        }
        Target::Qdrant => arguments.layout.derived().payload(metadata)?,
    };
    encoded.sort_all_objects();
    Ok(encoded.to_string())
}
