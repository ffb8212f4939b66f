//! The `filterc` command: arguments, reading and printing. The logic is in the libraries.
//!
//! This library is internal. It lets the Python package install the same command.

mod arguments;
#[cfg(feature = "engines")]
mod catalog;
mod clock;
mod commands;
mod engine;
mod exit;
mod input;
mod mcp;
mod output;
mod target;

use std::ffi::OsString;

use clap::{CommandFactory, Parser};

use arguments::{Arguments, Command};

/// Runs a command line, whose first word is the program, and gives the exit status.
#[doc(hidden)]
pub fn run(line: impl IntoIterator<Item = OsString>) -> u8 {
    exit::finish(match Arguments::parse_from(line).command {
        Command::Explain(arguments) => commands::explain::run(&arguments),
        Command::Check(arguments) => commands::check::run(&arguments),
        Command::Compare(arguments) => commands::compare::run(&arguments),
        Command::Translate(arguments) => commands::translate::run(&arguments),
        Command::Compile(arguments) => commands::compile::run(&arguments),
        Command::Match(arguments) => commands::matching::run(&arguments),
        Command::Schema(arguments) => commands::schema::run(&arguments),
        #[cfg(feature = "engines")]
        Command::Columns(arguments) => commands::columns::run(&arguments),
        Command::Tool(arguments) => commands::tool::run(&arguments),
        Command::Encode(arguments) => commands::encode::run(&arguments),
        Command::Targets(arguments) => commands::targets::run(&arguments),
        Command::Conformance(arguments) => commands::conformance::run(&arguments),
        Command::Adapter(arguments) => commands::adapter::run(&arguments),
        Command::Completions { shell } => {
            // Into memory first, because the generator panics on a closed pipe.
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Arguments::command(), "filterc", &mut script);
            output::print(&String::from_utf8_lossy(&script))
        }
    })
}
