use std::ffi::OsString;

use filterc::translate::{Dialect, Translator};

use crate::exit::{Result, Stop};
use crate::{input, output};

const EXAMPLES: &str = r#"Examples:
  filterc translate --from langchain '{"year": {"$between": [2020, 2024]}}'
  filterc translate --from qdrant --metadata-key metadata @filter.json"#;

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Arguments {
    /// The other system's filter: JSON, @FILE, or - for standard input
    filter: OsString,
    /// The system whose filter it is
    #[arg(long, value_name = "DIALECT", value_parser = Dialect::NAMES)]
    from: String,
    /// The key under which that system keeps the metadata, as in `metadata.year`
    #[arg(long, value_name = "KEY")]
    metadata_key: Option<String>,
    /// Print the filter together with its label and its differences
    #[arg(long)]
    json: bool,
}

pub fn run(arguments: &Arguments) -> Result {
    let dialect = Dialect::from_name(&arguments.from)
        .ok_or_else(|| Stop::Input(format!("there is no dialect {}", arguments.from)))?;
    let translator = Translator::new(dialect).with_metadata_key(arguments.metadata_key.as_deref());
    let translation = input::read_filter(&arguments.filter, |json| translator.translate(json))?;
    if arguments.json {
        return output::print_json(&translation);
    }
    if !translation.differences().is_empty() {
        output::note(translation.label());
    }
    output::print_json(translation.filter())
}
