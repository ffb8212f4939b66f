use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use filterc::tool::{Flavor, Tool};

use super::explain::Lang;
use crate::clock::Clock;
use crate::exit::Result;
use crate::{input, output};

const EXAMPLES: &str = r#"Examples:
  filterc schema --values documents.jsonl > schema.json
  filterc tool --schema schema.json --flavor openai-strict
  filterc tool --schema schema.json --read '{"type": "invoice"}'"#;

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Arguments {
    /// What the documents' fields hold, as `filterc schema` prints it
    #[arg(long, value_name = "FILE")]
    schema: PathBuf,
    /// Whose rules the JSON Schema keeps
    #[arg(long, alias = "flavour", default_value = "plain", value_parser = Flavor::NAMES)]
    flavor: String,
    /// Print the filter for what a model sent: JSON, @FILE, or - for standard input
    #[arg(long, value_name = "ARGUMENTS", allow_hyphen_values = true)]
    read: Option<String>,
    /// Print a text for a prompt instead of the JSON Schema
    #[arg(long, conflicts_with = "read")]
    prompt: bool,
    /// The language of that text
    #[arg(long, default_value = "en", requires = "prompt")]
    lang: Lang,
    #[command(flatten)]
    clock: Clock,
}

pub fn run(arguments: &Arguments) -> Result {
    input::check_one_stdin(
        arguments.read.as_deref().map(OsStr::new),
        [arguments.schema.as_path()],
    )?;
    let tool = Tool::new(input::schema(&arguments.schema)?);
    let flavor = Flavor::from_name(&arguments.flavor).unwrap_or(Flavor::Plain);
    match arguments.read.as_deref() {
        Some(sent) => {
            let file = sent.strip_prefix('@').or((sent == "-").then_some(sent)).map(Path::new);
            let text = file.map_or_else(|| Ok(sent.to_owned()), input::text)?;
            output::print_json(&tool.read_at(&text, arguments.clock.now())?)
        }
        None if arguments.prompt => {
            output::print(&(tool.prompt(flavor, arguments.lang.into()) + "\n"))
        }
        None => output::print_json(&tool.json_schema(flavor)),
    }
}
