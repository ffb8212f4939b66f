//! The command line, less each command's own options.

use clap::{Parser, Subcommand};

use crate::commands::{
    adapter, check, compare, compile, conformance, encode, explain, matching, schema, targets,
    tool, translate,
};

const EXAMPLES: &str = r#"Examples:
  filterc explain '{"type": "invoice", "amount": {"$gt": 1000}}'
  filterc explain 'status != "draft"' --docs documents.jsonl
  filterc compare @new-rule.json @old-rule.json --expect equal,narrower
  filterc match @filter.json documents.jsonl --engine sqlite
  filterc compile --target postgres --column cmetadata 'tags in ["hr"]'
  filterc conformance --adapter 'python3 my_adapter.py'

Exit status: 0 success, also when nothing matches; 1 an invalid or inexpressible
filter, or a failed conformance run; 2 a usage, input or connection error."#;

/// Explains, checks, compiles and runs metadata filters, with one meaning on every engine
#[derive(Parser)]
#[command(name = "filterc", version, after_help = EXAMPLES, max_term_width = 100)]
pub struct Arguments {
    #[command(subcommand)]
    pub command: Command,
}

#[derive(Subcommand)]
pub enum Command {
    /// Say what a filter selects, what is suspicious in it, and what engines run for it
    Explain(explain::Arguments),
    /// Validate a filter
    Check(check::Arguments),
    /// Prove how two filters relate, and show the documents that tell them apart
    Compare(compare::Arguments),
    /// Translate the filter of LangChain, LlamaIndex, Haystack, Qdrant or MongoDB
    Translate(translate::Arguments),
    /// Compile a filter for one target, as JSON
    Compile(compile::Arguments),
    /// Print the documents that pass a filter
    Match(matching::Arguments),
    /// Infer a schema from documents
    Schema(schema::Arguments),
    /// Describe a PostgreSQL or SQLite table, for --columns
    #[cfg(feature = "engines")]
    Columns(crate::commands::columns::Arguments),
    /// Describe a collection's filter to a language model, or read what it sent
    Tool(tool::Arguments),
    /// Turn documents into what a target stores
    Encode(encode::Arguments),
    /// List the targets, with what each runs, stores and takes
    Targets(targets::Arguments),
    /// Run the conformance suite on our engines or on your backend
    Conformance(conformance::Arguments),
    /// Speak the adapter protocol for one of our engines
    Adapter(adapter::Arguments),
    /// Print a completion script for a shell
    Completions { shell: clap_complete::Shell },
}
