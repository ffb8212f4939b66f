use std::ffi::OsString;
use std::path::{Path, PathBuf};

use clap::ValueEnum;
use filterc::explain::{self, Analysis, Findings, Language, Meaning, Trace};
use filterc::schema::Schema;
use filterc::{Code, Diagnostic, Filter};
use filterc_memory::Scanner;
use filterc_targets::{Query, Setup};
use serde::Serialize;
use serde::ser::{SerializeStruct, Serializer};
use serde_json::json;

use super::check::{self, Verdict};
use crate::clock::Clock;
use crate::exit::{Result, Stop};
use crate::input::{self, Documents};
use crate::output::{self, FAINT, PLAIN, Page};
use crate::target::{self, Reads, TargetFlags};

/// Shown if nothing else is asked for.
const USUAL_TARGETS: [&str; 2] = ["sqlite", "postgres"];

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
    #[arg(long, value_parser = target::names())]
    target: Vec<String>,
    /// The language of the meaning
    #[arg(long, default_value = "en")]
    lang: Lang,
    /// Print everything as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    flags: TargetFlags,
    #[command(flatten)]
    clock: Clock,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum Lang {
    En,
    De,
}

impl From<Lang> for Language {
    fn from(lang: Lang) -> Self {
        match lang {
            Lang::En => Self::English,
            Lang::De => Self::German,
        }
    }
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

struct ForTarget {
    name: &'static str,
    query: Query,
    setup: Setup,
}

impl Serialize for ForTarget {
    fn serialize<S: Serializer>(&self, serializer: S) -> std::result::Result<S::Ok, S::Error> {
        let steps: Vec<_> = self.setup.steps.iter().map(ToString::to_string).collect();
        let mut out = serializer.serialize_struct("ForTarget", 4)?;
        out.serialize_field("target", self.name)?;
        out.serialize_field("query", &self.query)?;
        out.serialize_field("setup", &steps)?;
        out.serialize_field("note", &self.setup.caveat)?;
        out.end()
    }
}

pub fn run(arguments: &Arguments) -> Result {
    if let Some(code) = arguments.filter.to_str().and_then(Code::from_name) {
        return describe(code, arguments.json);
    }
    let files = arguments.flags.files().map(|(_, path)| path).chain(arguments.docs.as_deref());
    input::check_one_stdin(Some(&arguments.filter), files)?;
    let uses_defaults = arguments.target.is_empty() && arguments.docs.is_none();
    let names: Vec<&str> = if uses_defaults {
        USUAL_TARGETS.into()
    } else {
        arguments.target.iter().map(String::as_str).collect()
    };
    let reads = if arguments.docs.is_some() { Reads::Documents } else { Reads::OnlyFilter };
    let options = arguments.flags.read(&names, reads)?;
    let fields = options.fields()?;
    let filter = check::read_filter(&arguments.filter, arguments.json)?;
    let (documents, why) = arguments
        .docs
        .as_ref()
        .map(|docs| {
            analyse(&filter, docs, options.payload_key(), fields.schema.as_ref(), arguments)
        })
        .transpose()?
        .unzip();
    let checker = fields.checker().with_now(arguments.clock.now());
    let mut diagnostics = documents
        .as_ref()
        .map_or_else(|| checker.warnings(&filter), |findings| findings.warnings.clone());

    let (mut targets, mut refusals) = (Vec::new(), Vec::new());
    for name in names {
        let target = options.open(name)?;
        match target.compile(&filter) {
            Ok(query) => {
                let setup = target.setup(options.table(), &filter);
                targets.push(ForTarget { name: target.spec().name, query, setup });
            }
            Err(error) => refusals.push(error.first().clone()),
        }
    }
    // Targets that share their columns refuse alike.
    refusals.dedup_by_key(|refusal| refusal.message().to_owned());

    let warnings = diagnostics.len();
    diagnostics.extend(refusals);
    let explanation = Explanation {
        verdict: Verdict { valid: true, diagnostics: &diagnostics },
        filter: &filter,
        text: filter.to_string(),
        meaning: explain::meaning(&filter, arguments.lang.into()),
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

fn analyse(
    filter: &Filter,
    path: &Path,
    payload_key: Option<&str>,
    mut schema: Option<&Schema>,
    arguments: &Arguments,
) -> Result<(Findings, Option<Why>)> {
    let documents = Documents::open(path, payload_key, Some(filter))?;
    let why = arguments.why;
    let mut analysis = Analysis::new(filter).with_now(arguments.clock.now());
    let mut number = 0;
    let mut traced = None;
    let scanner = Scanner::for_all_fields().with_schema(schema.unwrap_or(&Schema::default()));
    documents.each(scanner, |record| {
        number += 1;
        analysis.add(&record.metadata);
        // The first breach is enough, and the counts hold whatever the schema says.
        if let Some(breach) = schema.and_then(|schema| record.breach(schema)) {
            output::warn(&format!("{}: line {}: {breach}", path.display(), record.line));
            schema = None;
        }
        if why == Some(number) {
            let trace = record.parse().map(|whole| explain::trace(filter, whole.as_value()));
            traced = trace.map(|trace| Why { document: number, line: record.line, trace });
        }
        Ok(())
    })?;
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
    for ForTarget { name, query, setup } in &explanation.targets {
        output::target(&mut page, name, query, setup);
    }
    if names_other_targets {
        page.gap();
        page.wrapped((PLAIN, ""), 0, FAINT, "More with --target; `filterc targets` lists them.");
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
