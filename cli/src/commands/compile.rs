use std::ffi::OsString;

use crate::exit::Result;
use crate::target::{Target, TargetOptions};
use crate::{input, output};

#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  filterc compile --target postgres --table c --first-parameter 2 'pages >= 10'"
)]
pub struct Arguments {
    /// JSON, the text form, @FILE, or - for standard input
    filter: OsString,
    /// What to compile for
    #[arg(long)]
    target: Target,
    #[command(flatten)]
    options: TargetOptions,
}

pub fn run(arguments: &Arguments) -> Result {
    let schema = arguments.options.layout.schema.read()?;
    let filter = input::filter(&arguments.filter)?;
    output::print_json(
        &arguments.options.compile(arguments.target, &filter, schema.as_ref())?.query,
    )
}
