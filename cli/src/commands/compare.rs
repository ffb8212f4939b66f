use std::ffi::OsString;
use std::path::{Path, PathBuf};

use clap::builder::{PossibleValuesParser, TypedValueParser};
use filterc::reason::{Comparison, Reasoner, Relation};

use super::check::read_filter;
use super::explain::Lang;
use crate::exit::{Result, Stop};
use crate::input;
use crate::output::{self, BOLD, FAINT, PLAIN, Page};

const EXAMPLES: &str = r#"Examples:
  filterc compare 'level <= 3' 'level <= 2'
  filterc compare @new-rule.json @old-rule.json --schema schema.json --expect equal,narrower

Exit status: 0 success; 1 an invalid filter, or a relation that --expect does not list;
2 the relation is unknown, or a usage or input error."#;

const DECIDED: [Relation; 5] = [
    Relation::Equal,
    Relation::Narrower,
    Relation::Wider,
    Relation::Disjoint,
    Relation::Overlapping,
];

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Arguments {
    /// JSON, the text form, @FILE, or - for standard input
    first: OsString,
    /// The filter to compare it with
    second: OsString,
    /// Consider only documents that obey this schema
    #[arg(long, value_name = "FILE")]
    schema: Option<PathBuf>,
    /// Consider only the rows of a table, as `filterc columns` describes it
    #[arg(long, value_name = "FILE")]
    columns: Option<PathBuf>,
    /// Exit with status 1 unless the first filter has one of these relations to the second
    #[arg(long, value_name = "RELATION,…", value_delimiter = ',', value_parser = relations())]
    expect: Vec<Relation>,
    /// The language of the words
    #[arg(long, default_value = "en")]
    lang: Lang,
    /// Print the relation and the documents as JSON
    #[arg(long)]
    json: bool,
}

fn relations() -> impl TypedValueParser<Value = Relation> {
    PossibleValuesParser::new(DECIDED.map(Relation::as_str)).try_map(|name| {
        DECIDED.into_iter().find(|relation| relation.as_str() == name).ok_or("no such relation")
    })
}

pub fn run(arguments: &Arguments) -> Result {
    let second_is_stdin = arguments.second == "-" || arguments.second == "@-";
    let files = [
        second_is_stdin.then_some(Path::new("-")),
        arguments.schema.as_deref(),
        arguments.columns.as_deref(),
    ];
    input::check_one_stdin(Some(&arguments.first), files.into_iter().flatten())?;
    let schema = arguments.schema.as_deref().map(input::schema).transpose()?;
    let columns = arguments.columns.as_deref().map(input::columns).transpose()?;
    let first = read_filter(&arguments.first, arguments.json)?;
    let second = read_filter(&arguments.second, arguments.json)?;

    let reasoner = Reasoner::new().with_schema(schema.as_ref()).with_columns(columns.as_ref());
    let comparison = reasoner.compare(&first, &second);
    match print(&comparison, arguments) {
        // A closed pipe must not turn a failed guard into success.
        Ok(()) | Err(Stop::ClosedPipe) => judge(comparison.relation, &arguments.expect),
        failed => failed,
    }
}

fn judge(relation: Relation, expected: &[Relation]) -> Result {
    if relation == Relation::Unknown {
        let problem = "the budget of work ran out; compare smaller parts of the filters";
        return Err(Stop::Input(problem.into()));
    }
    if expected.is_empty() || expected.contains(&relation) {
        return Ok(());
    }
    let names: Vec<_> = expected.iter().map(|relation| relation.as_str()).collect();
    let message = format!(": the relation is {relation}, not {}", names.join(" or "));
    let mut page = Page::new();
    page.line([(output::ERROR, "error"), (PLAIN, &message)]);
    page.to_stderr();
    Err(Stop::Failed)
}

fn print(comparison: &Comparison, arguments: &Arguments) -> Result {
    let lang = arguments.lang;
    let note = note_on_lists(&comparison.list_fields, lang);
    if arguments.json {
        note.iter().for_each(|note| output::note(note));
        return output::print_json(comparison);
    }
    let mut page = Page::new();
    let lead = format!("{}: ", comparison.relation);
    page.wrapped((BOLD, &lead), 2, PLAIN, sentence(comparison.relation, lang));
    if comparison.relation != Relation::Unknown {
        let (labels, none) = match lang {
            Lang::En => (["only the first", "only the second", "both"], "no document"),
            Lang::De => (["nur der erste", "nur der zweite", "beide"], "kein Dokument"),
        };
        let documents = [&comparison.only_first, &comparison.only_second, &comparison.both];
        for (label, document) in labels.into_iter().zip(documents) {
            let label = format!("  {label:<17}");
            match document {
                Some(document) => page.line([(PLAIN, &*label), (PLAIN, &output::json(document))]),
                None => page.line([(PLAIN, &*label), (FAINT, none)]),
            }
        }
    }
    note.iter().for_each(|note| page.paragraph(0, note));
    page.to_stdout()
}

fn sentence(relation: Relation, lang: Lang) -> &'static str {
    let (english, german) = match relation {
        Relation::Equal => {
            ("both filters match the same documents.", "Beide Filter finden dieselben Dokumente.")
        }
        Relation::Narrower => (
            "the first filter matches only some of what the second does.",
            "Der erste Filter findet nur einen Teil dessen, was der zweite findet.",
        ),
        Relation::Wider => (
            "the first filter matches all that the second does, and more.",
            "Der erste Filter findet alles, was der zweite findet, und mehr.",
        ),
        Relation::Disjoint => {
            ("no document matches both filters.", "Kein Dokument passt auf beide Filter.")
        }
        Relation::Overlapping => (
            "the filters share some documents, and each has its own.",
            "Die Filter finden gemeinsame Dokumente, und jeder auch eigene.",
        ),
        Relation::Unknown => (
            "these filters are too intricate to compare.",
            "Diese Filter sind zu verwickelt für einen Vergleich.",
        ),
    };
    match lang {
        Lang::En => english,
        Lang::De => german,
    }
}

fn note_on_lists(fields: &[String], lang: Lang) -> Option<String> {
    if fields.is_empty() {
        return None;
    }
    let names: Vec<_> = fields.iter().map(|field| format!("`{field}`")).collect();
    Some(match lang {
        Lang::En => format!(
            "This answer holds because {} may be a list. A schema (--schema) would settle that.",
            names.join(" or ")
        ),
        Lang::De => format!(
            "Diese Antwort gilt, weil {} eine Liste sein kann. Ein Schema (--schema) würde das klären.",
            names.join(" oder ")
        ),
    })
}
