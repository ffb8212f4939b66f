use std::io::{stdin, stdout};

use crate::arguments::{EngineOptions, engine_names};
use crate::exit::Result;

#[derive(clap::Args)]
pub struct Arguments {
    /// The engine that answers
    #[arg(long, default_value = "memory", value_parser = engine_names())]
    engine: String,
    #[command(flatten)]
    options: EngineOptions,
}

pub fn run(arguments: &Arguments) -> Result {
    let mut engine = arguments.options.open(&arguments.engine)?;
    Ok(filterc_conformance::adapter::serve(&mut engine, stdin().lock(), stdout().lock())?)
}
