use std::path::PathBuf;

use filterc::schema::TimestampFormat;

use crate::catalog::{self, Catalog, PostgresTable, SqliteTable};
use crate::engine::URL_VARIABLE;
use crate::exit::{Result, Stop};
use crate::{input, output};

const EXAMPLES: &str = "Examples:
  filterc columns --url postgres://me@localhost/app public.chunks > columns.json
  filterc columns --sqlite app.db chunks > columns.json
  filterc columns --sqlite app.db chunks --check columns.json";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Arguments {
    /// A table or view; in PostgreSQL, perhaps as SCHEMA.TABLE
    table: String,
    /// The PostgreSQL database, which is only read.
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
    /// Say whether this columns file still fits the table, with status 1 if not
    #[arg(long, value_name = "FILE", conflicts_with_all = ["rest", "timestamp_format"])]
    check: Option<PathBuf>,
}

pub fn run(arguments: &Arguments) -> Result {
    let Arguments { table, timestamp_format, .. } = arguments;
    let url = arguments.url.as_deref().filter(|url| !url.is_empty());
    let table: &mut dyn Catalog = match (&arguments.sqlite, url) {
        (Some(path), _) => &mut SqliteTable::open(path, table, *timestamp_format)?,
        (None, Some(url)) => &mut PostgresTable::open(url, table, *timestamp_format)?,
        (None, None) => return Err(Stop::Input("name the database with --url or --sqlite".into())),
    };
    let Some(path) = &arguments.check else {
        return output::print(&format!(
            "{}\n",
            catalog::describe(table, arguments.rest.as_deref())?
        ));
    };
    let file = input::columns(path)?;
    let problems = catalog::check(table, &file)?;
    for problem in &problems {
        output::fault(&format!("{}: {problem}", path.display()));
    }
    if problems.is_empty() { output::print("the file fits the table\n") } else { Err(Stop::Failed) }
}
