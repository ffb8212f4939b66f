use std::ffi::OsString;
use std::path::PathBuf;

use filterc::explain::Checker;
use filterc::{Diagnostic, Filter};
use serde::Serialize;

use crate::clock::Clock;
use crate::exit::{Result, Stop};
use crate::input;
use crate::output::{self, Page};

#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  filterc check --deny-warnings --schema schema.json @filter.json"
)]
pub struct Arguments {
    /// JSON, the text form, @FILE, or - for standard input
    filter: OsString,
    /// Print the result as JSON, on standard output
    #[arg(long)]
    json: bool,
    /// Exit with status 1 if there are warnings
    #[arg(long)]
    deny_warnings: bool,
    /// What the documents' fields hold, as `filterc schema` prints it
    #[arg(long, value_name = "FILE")]
    schema: Option<PathBuf>,
    #[command(flatten)]
    clock: Clock,
}

#[derive(Serialize)]
pub struct Verdict<'a> {
    pub valid: bool,
    pub diagnostics: &'a [Diagnostic],
}

pub fn run(arguments: &Arguments) -> Result {
    input::check_one_stdin(Some(&arguments.filter), arguments.schema.as_deref())?;
    let schema = arguments.schema.as_deref().map(input::schema).transpose()?;
    let filter = read_filter(&arguments.filter, arguments.json)?;
    let checker = Checker::new().with_schema(schema.as_ref()).with_now(arguments.clock.now());
    let warnings = checker.warnings(&filter);
    let is_denied = arguments.deny_warnings && !warnings.is_empty();
    if arguments.json {
        output::print_json(&Verdict { valid: true, diagnostics: &warnings })?;
    } else {
        let mut page = Page::new();
        output::diagnostics(&mut page, filter.source(), &warnings);
        page.to_stderr();
        output::print(if warnings.is_empty() { "valid\n" } else { "valid, with warnings\n" })?;
    }
    if is_denied { Err(Stop::Failed) } else { Ok(()) }
}

/// With `json`, an invalid filter's errors go to standard output.
pub fn read_filter(argument: &OsString, json: bool) -> Result<Filter> {
    match input::filter(argument) {
        Err(Stop::Filter(error)) if json => {
            // A closed pipe must not turn an invalid filter into success.
            let _ = output::print_json(&Verdict { valid: false, diagnostics: error.diagnostics() });
            Err(Stop::Failed)
        }
        other => other,
    }
}
