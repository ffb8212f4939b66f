//! The command line, less each command's own options.

use std::path::PathBuf;

use clap::builder::PossibleValuesParser;
use clap::{Args, Parser, Subcommand};
use filterc::schema::Schema;
use filterc_conformance::engines::{self, Engine, Settings};

use crate::commands::{adapter, check, compile, conformance, encode, explain, matching, schema};
use crate::exit::{Result, Stop};
use crate::input;

const EXAMPLES: &str = r#"Examples:
  filterc explain '{"type": "invoice", "amount": {"$gt": 1000}}'
  filterc explain 'status != "draft"' --docs documents.jsonl
  filterc match @filter.json documents.jsonl --engine sqlite
  filterc compile --target postgres --column cmetadata 'tags in ["hr"]'
  filterc conformance --adapter 'python3 my_adapter.py'

Exit status: 0 success, also when nothing matches; 1 an invalid or inexpressible
filter, or a failed conformance run; 2 a usage, input or connection error."#;

/// Explains, checks, compiles and runs metadata filters, with one meaning on every engine
#[derive(Parser)]
#[command(name = "filterc", version, after_help = EXAMPLES, max_term_width = 100)]
pub struct Arguments {
    #[command(subcommand)]
    pub command: Command,
}

#[derive(Subcommand)]
pub enum Command {
    /// Say what a filter selects, what is suspicious in it, and what engines run for it
    Explain(explain::Arguments),
    /// Validate a filter
    Check(check::Arguments),
    /// Compile a filter for one target, as JSON
    Compile(compile::Arguments),
    /// Print the documents that pass a filter
    Match(matching::Arguments),
    /// Infer a schema from documents
    Schema(schema::Arguments),
    /// Turn documents into what a target stores
    Encode(encode::Arguments),
    /// Run the conformance suite on our engines or on your backend
    Conformance(conformance::Arguments),
    /// Speak the adapter protocol for one of our engines
    Adapter(adapter::Arguments),
    /// Print a completion script for a shell
    Completions { shell: clap_complete::Shell },
}

pub fn engine_names() -> PossibleValuesParser {
    PossibleValuesParser::new(engines::COMPLETE.iter().copied().chain(["qdrant-native"]))
}

#[derive(Args)]
pub struct SchemaOption {
    /// What the documents' fields hold, as `filterc schema` prints it
    #[arg(long, value_name = "FILE")]
    schema: Option<PathBuf>,
}

impl SchemaOption {
    pub fn read(&self) -> Result<Option<Schema>> {
        let read = |path: &PathBuf| {
            Schema::from_json(&input::text(path)?).map_err(|error| Stop::in_file(path, error))
        };
        self.schema.as_ref().map(read).transpose()
    }
}

#[derive(Args)]
pub struct EngineOptions {
    /// The server for the postgres engine; only temporary tables are made there
    #[arg(long, env = "FILTERC_POSTGRES_URL", hide_env_values = true)]
    pub url: Option<String>,
    #[command(flatten)]
    pub schema: SchemaOption,
}

impl EngineOptions {
    pub fn open(&self, name: &str) -> Result<Engine> {
        let mut settings = Settings::default();
        settings.postgres_url = self.url.clone().filter(|url| !url.is_empty());
        settings.schema = self.schema.read()?;
        Ok(Engine::open(name, &settings)?)
    }
}
