use std::path::PathBuf;

use filterc::schema::Inference;

use crate::exit::Result;
use crate::input::Documents;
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
}

pub fn run(arguments: &Arguments) -> Result {
    let (mut documents, mut inference) = (Documents::open(&arguments.file)?, Inference::default());
    while let Some(record) = documents.next()? {
        inference.add(&record.metadata);
    }
    let schema = if arguments.values { inference.schema_with_values() } else { inference.schema() };
    output::print(&format!("{schema}\n"))
}
