use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use clap::ValueEnum;
use filterc::reason::Reasoner;
use filterc::schema::Schema;
use filterc_conformance::adapter::Adapter;
use filterc_conformance::dirty::BlindSpots;
use filterc_conformance::engines::{self, Engine, Settings};
use filterc_conformance::{Backend, KnownFailures, Level, Report, Runner, Suite, report};

use crate::engine::{self, EngineFlags};
use crate::exit::{Result, Stop};
use crate::output::{self, PLAIN, Page};
use crate::{input, mcp};

const EXAMPLES: &str = "Examples:
  filterc conformance --engine sqlite --random 1000
  filterc conformance --adapter 'python3 my_adapter.py' --level required
  filterc conformance --adapter 'python3 my_adapter.py' --filters my-filters.txt
  filterc conformance --adapter 'node adapter.js' --case 'dates/*' --junit report.xml";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Arguments {
    /// One of our engines [default: all that are at hand, unless --adapter or --mcp is given]
    #[arg(long, value_parser = engine::names())]
    engine: Vec<String>,
    /// A shell command that speaks the adapter protocol
    #[arg(long, value_name = "CMD")]
    adapter: Option<String>,
    /// An MCP server that holds the exported documents: a shell command, or a URL
    ///
    /// A bearer token for a URL comes from FILTERC_MCP_TOKEN.
    #[arg(long, value_name = "CMD|URL", conflicts_with = "random")]
    mcp: Option<String>,
    /// The collection in that server
    #[arg(long, value_name = "NAME", requires = "mcp")]
    collection: Option<String>,
    /// Print the cases' documents as JSON Lines, to load into an MCP server
    #[arg(long, conflicts_with = "list")]
    export: bool,
    /// Run only the cases of this level
    #[arg(long, default_value = "all")]
    level: Levels,
    /// Run only this case id, rule, or start of ids followed by *
    #[arg(long = "case", value_name = "PATTERN")]
    patterns: Vec<String>,
    /// Run this case file instead of the built-in cases
    #[arg(long, value_name = "FILE")]
    cases: Option<PathBuf>,
    /// Run your own filters instead, each on the documents on which one of its conditions decides
    ///
    /// The file has a filter a line, as JSON or in the text form, or is a JSON array. With --schema,
    /// the documents obey it.
    #[arg(long, value_name = "FILE", conflicts_with_all = ["cases", "level"])]
    filters: Option<PathBuf>,
    /// List the selected cases instead of running them
    #[arg(long)]
    list: bool,
    /// Cases that may fail, one pattern a line; one that passes fails the run
    #[arg(long, value_name = "FILE")]
    known_failures: Option<PathBuf>,
    /// Count a `not_expressible` and go on; refusing more than nine in ten filters still fails
    #[arg(long)]
    may_refuse: bool,
    /// Also run N generated filters, and shrink the first that fails
    #[arg(long, value_name = "N", default_value_t = 0)]
    random: usize,
    /// Also run on records that break the schema or lack their derived data, and SQL under NOT
    ///
    /// A fixed set of filters, and as many generated ones as --random says.
    #[arg(long, conflicts_with = "mcp")]
    dirty: bool,
    /// Where the backend cannot tell such records from sound ones [default: those of our engines]
    #[arg(long, value_name = "FILE", requires = "dirty")]
    blind_spots: Option<PathBuf>,
    /// The seed for --random [default: a new one, which is printed]
    #[arg(long, value_name = "S")]
    seed: Option<u64>,
    /// Seconds that an adapter or a driver has for each request
    #[arg(long, value_name = "SECONDS", default_value_t = 60, value_parser = clap::value_parser!(u32).range(1..))]
    timeout: u32,
    /// Write a JSON report to FILE, or print it instead of the text
    #[arg(long, value_name = "FILE", num_args = 0..=1, default_missing_value = "-")]
    json: Option<PathBuf>,
    /// Write a JUnit XML report to FILE, or print it instead of the text
    #[arg(long, value_name = "FILE", num_args = 0..=1, default_missing_value = "-")]
    junit: Option<PathBuf>,
    #[command(flatten)]
    flags: EngineFlags,
}

#[derive(Clone, Copy, ValueEnum)]
enum Levels {
    /// What companyRAG's description of the language demands
    Required,
    /// What filterc decided where that is silent
    Extended,
    /// Both
    All,
}

pub fn run(arguments: &Arguments) -> Result {
    let files = [
        arguments.cases.as_deref(),
        arguments.filters.as_deref(),
        arguments.known_failures.as_deref(),
        arguments.blind_spots.as_deref(),
        arguments.flags.schema_file(),
    ];
    input::check_one_stdin(None, files.into_iter().flatten())?;
    let settings = arguments.flags.read()?;
    let whole = match (&arguments.cases, &arguments.filters) {
        (Some(path), _) => {
            Suite::from_json(&input::text(path)?).map_err(|error| Stop::in_file(path, error))?
        }
        (None, Some(path)) => suite_of_filters(path, settings.schema.as_ref())?,
        (None, None) => Suite::builtin(),
    };
    let known_failures = match &arguments.known_failures {
        Some(path) => KnownFailures::parse(&input::text(path)?, &whole)
            .map_err(|error| Stop::in_file(path, error))?,
        None => KnownFailures::default(),
    };
    let suite = select(arguments, whole)?;
    if arguments.export {
        return output::print(&mcp::export(&suite)?);
    } else if arguments.list {
        let mut page = Page::new();
        suite
            .cases()
            .iter()
            .for_each(|case| page.line([(PLAIN, &*format!("{}  {}", case.id, case.purpose))]));
        return page.to_stdout();
    }

    let seed = arguments.seed.unwrap_or_else(|| {
        SystemTime::UNIX_EPOCH.elapsed().map_or(0, |time| time.subsec_micros().into())
    });
    if arguments.random > 0 && arguments.seed.is_none() {
        output::note(&format!("generating with --seed {seed}"));
    }
    let mut runner =
        Runner::with_suite(suite).known_failures(known_failures).random(arguments.random, seed);
    if arguments.may_refuse {
        runner = runner.may_refuse();
    }
    if arguments.dirty {
        runner = runner.dirty(arguments.random, seed);
    }
    let read_blind_spots = |path: &PathBuf| {
        BlindSpots::parse(&input::text(path)?).map_err(|error| Stop::in_file(path, error))
    };
    let given_blind_spots = arguments.blind_spots.as_ref().map(read_blind_spots).transpose()?;
    let mut reports = Vec::new();
    for mut backend in backends(arguments, settings)? {
        let blind_spots =
            given_blind_spots.clone().unwrap_or_else(|| engines::blind_spots(&backend.name()));
        reports.push(runner.clone().blind_spots(blind_spots).run(&mut *backend));
    }
    match write(arguments, &reports) {
        Ok(()) | Err(Stop::ClosedPipe) if !reports.iter().all(Report::passed) => Err(Stop::Failed),
        written => written,
    }
}

fn suite_of_filters(path: &Path, schema: Option<&Schema>) -> Result<Suite> {
    let filters = input::filters(path, &input::text(path)?)?;
    let numbered = filters.iter().zip(1..);
    let named =
        numbered.map(|((line, filter), number)| (format!("filters/{number}-line-{line}"), filter));
    let (suite, incomplete) = Suite::from_filters(named, Reasoner::new().with_schema(schema));
    for id in incomplete {
        output::note(&format!("{id} is so large that only its first conditions are tested"));
    }
    Ok(suite)
}

fn select(arguments: &Arguments, suite: Suite) -> Result<Suite> {
    let patterns = &arguments.patterns;
    if let Some(unknown) = patterns
        .iter()
        .find(|pattern| !suite.cases().iter().any(|case| case.is_selected_by(pattern)))
    {
        return Err(Stop::Input(format!(
            "there is no case or rule {unknown:?}; --list shows them"
        )));
    }
    let suite = suite.retain(|case| {
        let has_level = match arguments.level {
            Levels::Required => case.level == Level::Required,
            Levels::Extended => case.level == Level::Extended,
            Levels::All => true,
        };
        has_level
            && (patterns.is_empty() || patterns.iter().any(|pattern| case.is_selected_by(pattern)))
    });
    if suite.cases().is_empty() && arguments.random == 0 {
        Err(Stop::Input("no case is selected".into()))
    } else {
        Ok(suite)
    }
}

fn backends(arguments: &Arguments, mut settings: Settings) -> Result<Vec<Box<dyn Backend>>> {
    let timeout = Duration::from_secs(arguments.timeout.into());
    settings.timeout = Some(timeout);
    let mut names: Vec<&str> = arguments.engine.iter().map(String::as_str).collect();
    if names.is_empty() && arguments.adapter.is_none() && arguments.mcp.is_none() {
        for name in
            engines::names().filter(|name| arguments.may_refuse || engines::is_complete(name))
        {
            match engines::lacks(name, &settings) {
                Some(lack) => output::note(&format!("{name} is not tested: it needs {lack}")),
                None => names.push(name),
            }
        }
    }
    arguments.flags.check_use(&names)?;
    if settings.schema.is_some() && names.is_empty() && arguments.filters.is_none() {
        return Err(Stop::Input("--schema is only for an --engine, or for --filters".into()));
    }
    let mut backends: Vec<Box<dyn Backend>> = Vec::new();
    for name in names {
        backends.push(Box::new(Engine::open(name, &settings)?));
    }
    if let Some(command) = &arguments.adapter {
        let adapter = Adapter::start(command, timeout);
        backends.push(Box::new(adapter.map_err(|failure| {
            Stop::Input(format!("the adapter did not answer `hello`: {failure}"))
        })?));
    }
    if let Some(address) = &arguments.mcp {
        backends.push(mcp::connect(address, arguments.collection.clone(), timeout)?);
    }
    Ok(backends)
}

fn write(arguments: &Arguments, reports: &[Report]) -> Result {
    let mut printed = String::new();
    for (path, render) in [
        (&arguments.json, report::json as fn(&[Report]) -> String),
        (&arguments.junit, report::junit),
    ] {
        let Some(path) = path else { continue };
        let text = format!("{}\n", render(reports).trim_end());
        if path.as_os_str() == "-" {
            printed += &text;
        } else {
            std::fs::write(path, text).map_err(|error| Stop::in_file(path, error))?;
        }
    }
    if printed.is_empty() {
        printed = reports.iter().map(Report::failures).collect::<String>()
            + &report::matrix(reports)
            + "\n";
        printed.extend(reports.iter().map(|report| report.summary() + "\n"));
    }
    output::print(&printed)
}
