use std::ffi::OsString;
use std::path::{Path, PathBuf};

use clap::ValueEnum;
use filterc::explain::{self, Analysis, Findings, Language, Meaning, Trace};
use filterc::{Code, Diagnostic, Filter};
use serde::Serialize;
use serde_json::json;

use super::check::{self, Verdict};
use crate::exit::{Result, Stop};
use crate::input::{self, Documents};
use crate::output::{self, FAINT, PLAIN, Page};
use crate::target::{Compiled, Target, TargetOptions};

const EXAMPLES: &str = r#"Examples:
  filterc explain '{"date": {"$gte": "2024-01-01", "$lte": "2024-12-31"}}'
  filterc explain 'status = "stable"' --docs documents.jsonl --why 3
  filterc explain nested_path"#;

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Arguments {
    /// JSON, the text form, @FILE, or - for standard input; or an error or warning code
    filter: OsString,
    /// Count what each clause keeps of these documents, and look for the reasons
    #[arg(long, value_name = "FILE")]
    docs: Option<PathBuf>,
    /// Trace the Nth document, counting from 1
    #[arg(long, value_name = "N", requires = "docs", value_parser = clap::value_parser!(u64).range(1..))]
    why: Option<u64>,
    /// Show what this target runs [default: sqlite and postgres, or none with --docs]
    #[arg(long)]
    target: Vec<Target>,
    /// The language of the meaning
    #[arg(long, default_value = "en")]
    lang: Lang,
    /// Print everything as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    options: TargetOptions,
}

#[derive(Clone, Copy, ValueEnum)]
enum Lang {
    En,
    De,
}

#[derive(Serialize)]
struct Explanation<'a> {
    #[serde(flatten)]
    verdict: Verdict<'a>,
    filter: &'a Filter,
    text: String,
    meaning: Meaning,
    documents: Option<Findings>,
    why: Option<Why>,
    targets: Vec<ForTarget>,
}

#[derive(Serialize)]
struct Why {
    document: u64,
    line: usize,
    trace: Trace,
}

#[derive(Serialize)]
struct ForTarget {
    target: Target,
    #[serde(flatten)]
    compiled: Compiled,
}

pub fn run(arguments: &Arguments) -> Result {
    if let Some(code) = arguments.filter.to_str().and_then(Code::from_name) {
        return describe(code, arguments.json);
    }
    arguments.docs.iter().try_for_each(|docs| input::check_one_stdin(&arguments.filter, docs))?;
    let schema = arguments.options.layout.schema.read()?;
    let filter = check::read_filter(&arguments.filter, arguments.json)?;
    let (documents, why) = arguments
        .docs
        .as_ref()
        .map(|docs| analyse(&filter, docs, arguments.why))
        .transpose()?
        .unzip();
    let mut diagnostics = documents.as_ref().map_or_else(
        || check::warnings(&filter, schema.as_ref()),
        |findings| findings.warnings.clone(),
    );

    let uses_defaults = arguments.target.is_empty() && arguments.docs.is_none();
    let (mut targets, mut refusals) = (Vec::new(), Vec::<Diagnostic>::new());
    for &target in
        if uses_defaults { &[Target::Sqlite, Target::Postgres] } else { &arguments.target[..] }
    {
        match arguments.options.compile(target, &filter, schema.as_ref()) {
            Ok(compiled) => targets.push(ForTarget { target, compiled }),
            Err(Stop::Filter(error)) => refusals.push(error.first().clone()),
            Err(other) => return Err(other),
        }
    }

    let warnings = diagnostics.len();
    diagnostics.extend(refusals);
    let language = match arguments.lang {
        Lang::En => Language::English,
        Lang::De => Language::German,
    };
    let explanation = Explanation {
        verdict: Verdict { valid: true, diagnostics: &diagnostics },
        filter: &filter,
        text: filter.to_string(),
        meaning: explain::meaning(&filter, language),
        documents,
        why: why.flatten(),
        targets,
    };
    if arguments.json {
        output::print_json(&explanation)?;
    } else {
        page(&explanation, &diagnostics[..warnings], uses_defaults).to_stdout()?;
        let mut errors = Page::new();
        output::diagnostics(&mut errors, filter.source(), &diagnostics[warnings..]);
        errors.to_stderr();
    }
    if diagnostics.len() > warnings { Err(Stop::Failed) } else { Ok(()) }
}

fn analyse(filter: &Filter, path: &Path, why: Option<u64>) -> Result<(Findings, Option<Why>)> {
    let (mut documents, mut analysis) = (Documents::open(path)?, Analysis::new(filter));
    let (mut number, mut traced) = (0, None);
    while let Some(record) = documents.next()? {
        number += 1;
        analysis.add(record.metadata.as_value());
        if why == Some(number) {
            traced = Some(Why {
                document: number,
                line: record.line,
                trace: explain::trace(filter, record.metadata.as_value()),
            });
        }
    }
    match why {
        Some(wanted) if traced.is_none() => Err(Stop::in_file(
            path,
            format!("there is no document {wanted}; the file has {number}"),
        )),
        _ => Ok((analysis.finish(), traced)),
    }
}

/// Warnings come last, where the eye lands when the output is long.
fn page(explanation: &Explanation<'_>, warnings: &[Diagnostic], names_other_targets: bool) -> Page {
    let mut page = Page::new();
    output::meaning(&mut page, &explanation.meaning);
    for ForTarget { target, compiled } in &explanation.targets {
        output::target(&mut page, &target.name(), compiled);
    }
    if names_other_targets {
        page.gap();
        page.wrapped(
            (PLAIN, ""),
            0,
            FAINT,
            "More with --target sqlite-indexed, tantivy, qdrant or qdrant-native.",
        );
    }
    explanation.documents.iter().for_each(|findings| output::counts(&mut page, findings));
    explanation
        .why
        .iter()
        .for_each(|why| output::trace(&mut page, why.document, why.line, &why.trace));
    output::diagnostics(&mut page, explanation.filter.source(), warnings);
    page
}

fn describe(code: Code, as_json: bool) -> Result {
    if as_json {
        return output::print_json(
            &json!({"code": code, "description": code.description(), "severity": code.severity()}),
        );
    }
    let mut page = Page::new();
    page.heading(&format!("{code} ({})", output::json(&code.severity()).trim_matches('"')));
    page.paragraph(2, code.description());
    page.to_stdout()
}
