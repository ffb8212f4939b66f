use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use serde_json::json;

use super::location::Location;
use crate::access::Identity;
use crate::terminal;
use crate::tools::{Fusion, SearchMode, Settings, ToolError, Tools};

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    location: Location,
    /// What to search for; without it, all chunks that pass the filter are shown
    #[arg(required_unless_present = "filter")]
    query: Option<String>,
    /// The collection [default: the only one]
    #[arg(long, value_name = "NAME")]
    collection: Option<String>,
    /// How to search [default: similarity, or keyword without embeddings]
    #[arg(long)]
    mode: Option<SearchMode>,
    /// How a hybrid search joins its two rankings
    #[arg(long, default_value = "weighted")]
    fusion: Fusion,
    /// How many chunks to show
    #[arg(long, value_name = "N", default_value_t = 5)]
    top_k: u32,
    /// A filter, as JSON or in the text form
    #[arg(long)]
    filter: Option<String>,
    /// Where the local embedding model lies, if not where it did at ingest
    #[arg(long, value_name = "DIR")]
    model_dir: Option<PathBuf>,
    #[command(flatten)]
    who: Identity,
}

pub fn run(arguments: Arguments) -> Result<ExitCode> {
    let settings = Settings {
        default_collection: arguments.collection,
        pin_collection: None,
        page_size: 1000,
        page_bytes: usize::MAX,
        filter_as_string: false,
        describe_filter: false,
        fusion: arguments.fusion,
    };
    let tools = Tools::new(arguments.location.open()?.into(), arguments.model_dir, settings);
    // The tool takes JSON only, and explains what is wrong with anything else.
    let as_json = |text: String| filterc::Filter::parse(&text).map_or(text, |own| own.to_json());
    let tool =
        if arguments.query.is_some() { "search_content" } else { "find_content_by_metadata" };
    let call = serde_json::from_value(json!({
        "query": arguments.query,
        "filter": arguments.filter.map(as_json),
        "searchMode": arguments.mode,
        "topK": arguments.top_k,
    }))?;
    match tools.call(tool, &call, &arguments.who, &|| false) {
        Ok(answer) => terminal::print(&answer)?,
        Err(ToolError::Internal { cause, .. }) => return Err(cause),
        Err(ToolError::Refused(message)) => {
            terminal::note(&message);
            return Ok(ExitCode::FAILURE);
        }
        Err(ToolError::Busy) => anyhow::bail!(crate::tools::BUSY),
        Err(ToolError::NoSuchTool) => anyhow::bail!("there is no tool {tool}"),
    }
    Ok(ExitCode::SUCCESS)
}
