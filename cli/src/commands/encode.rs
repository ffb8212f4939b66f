use std::io::{BufWriter, Write, stdout};
use std::path::PathBuf;

use crate::exit::Result;
use crate::input::{self, Documents};
use crate::target::{self, Reads, TargetFlags};

#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  filterc encode --target qdrant documents.jsonl > payloads.jsonl"
)]
pub struct Arguments {
    /// JSON Lines or a JSON array; - is standard input
    #[arg(default_value = "-")]
    file: PathBuf,
    /// The layout to write for; each document gives one line
    #[arg(long, value_parser = target::names())]
    target: String,
    #[command(flatten)]
    flags: TargetFlags,
}

pub fn run(Arguments { file, target, flags }: &Arguments) -> Result {
    input::check_one_stdin(None, flags.files().map(|(_, path)| path).chain([file.as_path()]))?;
    let options = flags.read(&[target], Reads::Documents)?;
    let target = options.open(target)?;
    let mut documents = Documents::open(file, options.payload_key(), None)?;
    let mut out = BufWriter::new(stdout().lock());
    while let Some(document) = documents.next()? {
        let line = document.line;
        let mut record =
            target.record(&document.metadata).map_err(|error| documents.fault(line, error))?;
        record.sort_all_objects();
        writeln!(out, "{record}")?;
    }
    Ok(out.flush()?)
}
