//! The flags that say where an engine runs.

use std::path::{Path, PathBuf};

use clap::Args;
use clap::builder::PossibleValuesParser;
use filterc_conformance::engines::{self, Settings};

use crate::exit::{Result, Stop};
use crate::input;

pub const URL_VARIABLE: &str = "FILTERC_POSTGRES_URL";

pub fn names() -> PossibleValuesParser {
    PossibleValuesParser::new(engines::names())
}

#[derive(Args)]
pub struct EngineFlags {
    /// The server for the postgres engine; only temporary tables are made there
    #[arg(long, env = URL_VARIABLE, hide_env_values = true)]
    url: Option<String>,
    /// A shell command that runs the engine through its own client, by the driver protocol
    #[arg(long, value_name = "CMD", requires = "engine")]
    driver: Option<String>,
    /// Keep each field that allows it in a typed column (sqlite, postgres, duckdb)
    #[arg(long, requires = "engine")]
    typed_columns: bool,
    /// What the documents' fields hold, as `filterc schema` prints it
    #[arg(long, value_name = "FILE")]
    schema: Option<PathBuf>,
}

impl EngineFlags {
    pub fn schema_file(&self) -> Option<&Path> {
        self.schema.as_deref()
    }

    /// Call it once: the schema may come from a pipe.
    pub fn read(&self) -> Result<Settings> {
        let mut settings = Settings::default();
        settings.postgres_url = self.url.clone().filter(|url| !url.is_empty());
        settings.driver = self.driver.clone();
        settings.typed_columns = self.typed_columns;
        settings.schema = self.schema_file().map(input::schema).transpose()?;
        Ok(settings)
    }

    /// Objects to the flags that none of these engines has a use for.
    pub fn check_use(&self, names: &[&str]) -> Result {
        let specs: Vec<_> = names.iter().filter_map(|name| filterc_targets::find(name)).collect();
        let is_url_typed = self.url.is_some() && self.url != std::env::var(URL_VARIABLE).ok();
        let is_url_used =
            self.driver.is_none() && specs.iter().any(|spec| spec.engine == "postgres");
        let problem = if self.driver.is_some() && specs.len() < names.len() {
            "--driver is for a target; the engines in memory need none"
        } else if is_url_typed && !is_url_used {
            "--url is only for --engine postgres without --driver"
        } else {
            return Ok(());
        };
        Err(Stop::Input(problem.into()))
    }
}
