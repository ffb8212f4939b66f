use std::path::PathBuf;

use filterc::schema::{Inference, Schema};
use filterc_memory::Scanner;

use crate::exit::{Result, Stop};
use crate::input::{self, Documents, PayloadFlag};
use crate::output;

#[derive(clap::Args)]
#[command(after_help = "Example:\n  filterc schema documents.jsonl > schema.json")]
pub struct Arguments {
    /// JSON Lines or a JSON array; - is standard input
    #[arg(default_value = "-")]
    file: PathBuf,
    /// List the values of fields that have few, for `filterc tool`; the file then quotes the documents
    #[arg(long)]
    values: bool,
    /// Name each document that breaks this schema, with status 1 if there is one
    #[arg(long, value_name = "SCHEMA", conflicts_with = "values")]
    check: Option<PathBuf>,
    #[command(flatten)]
    payload: PayloadFlag,
}

pub fn run(arguments: &Arguments) -> Result {
    input::check_one_stdin(None, arguments.check.as_deref().into_iter().chain([&*arguments.file]))?;
    let documents =
        Documents::open(&arguments.file, arguments.payload.payload_key.as_deref(), None)?;
    if let Some(path) = &arguments.check {
        return check(documents, &input::schema(path)?);
    }
    let mut inference = Inference::default();
    documents.each(Scanner::for_all_fields(), |record| {
        inference.add(&record.metadata);
        Ok(())
    })?;
    let schema = if arguments.values { inference.schema_with_values() } else { inference.schema() };
    output::print(&format!("{schema}\n"))
}

fn check(documents: Documents, schema: &Schema) -> Result {
    let mut fits = true;
    documents.each(Scanner::default().with_schema(schema), |record| {
        if let Some(breach) = record.breach(schema) {
            output::fault(&format!("line {}: {breach}", record.line));
            fits = false;
        }
        Ok(())
    })?;
    if fits { output::print("every document obeys the schema\n") } else { Err(Stop::Failed) }
}
