use std::io::{stdin, stdout};
use std::path::Path;

use filterc_conformance::engines::Engine;

use crate::engine::{self, EngineFlags};
use crate::exit::Result;
use crate::input;

#[derive(clap::Args)]
pub struct Arguments {
    /// The engine that answers
    #[arg(long, default_value = "memory", value_parser = engine::names())]
    engine: String,
    #[command(flatten)]
    flags: EngineFlags,
}

pub fn run(arguments: &Arguments) -> Result {
    input::check_one_stdin(
        None,
        arguments.flags.schema_file().into_iter().chain([Path::new("-")]),
    )?;
    arguments.flags.check_use(&[&arguments.engine])?;
    let mut engine = Engine::open(&arguments.engine, &arguments.flags.read()?)?;
    Ok(filterc_conformance::adapter::serve(&mut engine, stdin().lock(), stdout().lock())?)
}
