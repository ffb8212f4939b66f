use std::path::PathBuf;

use filterc::schema::TimestampFormat;

use crate::engine::URL_VARIABLE;
use crate::exit::{Result, Stop};
use crate::{catalog, output};

const EXAMPLES: &str = "Examples:
  filterc columns --url postgres://me@localhost/app public.chunks > columns.json
  filterc columns --sqlite app.db chunks > columns.json";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Arguments {
    /// A table or view; in PostgreSQL, perhaps as SCHEMA.TABLE
    table: String,
    /// The PostgreSQL database, which is only read. Add ?sslmode=require for TLS
    #[arg(long, env = URL_VARIABLE, hide_env_values = true)]
    url: Option<String>,
    /// The SQLite database, which is only read
    #[arg(long, value_name = "FILE")]
    sqlite: Option<PathBuf>,
    /// The JSON column that holds all other fields [default: the only one, or the one named like metadata]
    #[arg(long, value_name = "COLUMN")]
    rest: Option<String>,
    /// How filters write a timestamp
    #[arg(long, value_name = "FORMAT", default_value = "YYYY-MM-DDTHH:MM:SSZ")]
    timestamp_format: TimestampFormat,
}

pub fn run(arguments: &Arguments) -> Result {
    let Arguments { table, timestamp_format, .. } = arguments;
    let found = match (&arguments.sqlite, arguments.url.as_deref().filter(|url| !url.is_empty())) {
        (Some(path), _) => catalog::sqlite::read(path, table, *timestamp_format)?,
        (None, Some(url)) => catalog::postgres::read(url, table, *timestamp_format)?,
        (None, None) => return Err(Stop::Input("name the database with --url or --sqlite".into())),
    };
    output::print(&format!("{}\n", catalog::describe(found, arguments.rest.as_deref())?))
}
