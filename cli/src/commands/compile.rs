use std::ffi::OsString;

use crate::exit::Result;
use crate::target::{self, Reads, TargetFlags};
use crate::{input, output};

#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  filterc compile --target postgres --table c --first-parameter 2 'pages >= 10'"
)]
pub struct Arguments {
    /// JSON, the text form, @FILE, or - for standard input
    filter: OsString,
    /// What to compile for
    #[arg(long, value_parser = target::names())]
    target: String,
    #[command(flatten)]
    flags: TargetFlags,
}

pub fn run(Arguments { filter, target, flags }: &Arguments) -> Result {
    input::check_one_stdin(Some(filter), flags.files().map(|(_, path)| path))?;
    let options = flags.read(&[target], Reads::OnlyFilter)?;
    let filter = input::filter(filter)?;
    output::print_json(&options.open(target)?.compile(&filter)?)
}
