use std::ffi::OsString;
use std::io::{BufWriter, Write, stdout};
use std::path::PathBuf;

use filterc::schema::Schema;
use filterc::{Canonical, Filter};
use filterc_conformance::engines::{Engine, EngineError};

use crate::engine::{self, EngineFlags};
use crate::exit::{Result, Stop};
use crate::input::{self, Documents, PayloadFlag};

/// An engine gets the documents in batches of about this many bytes, which bounds the memory.
const BATCH_BYTES: usize = 4 << 20;

#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  filterc match 'type = \"invoice\" and amount > 1000' documents.jsonl --count"
)]
pub struct Arguments {
    /// JSON, the text form, @FILE, or - for standard input
    filter: OsString,
    /// JSON Lines or a JSON array; - is standard input
    #[arg(default_value = "-")]
    file: PathBuf,
    /// The engine that runs the filter
    #[arg(long, default_value = "memory", value_parser = engine::names())]
    engine: String,
    /// Print only the number of matches
    #[arg(long)]
    count: bool,
    #[command(flatten)]
    payload: PayloadFlag,
    #[command(flatten)]
    flags: EngineFlags,
}

pub fn run(arguments: &Arguments) -> Result {
    let Arguments { engine, flags, file, .. } = arguments;
    input::check_one_stdin(
        Some(&arguments.filter),
        flags.schema_file().into_iter().chain([&**file]),
    )?;
    flags.check_use(&[engine])?;
    let filter = input::filter(&arguments.filter)?;
    let settings = flags.read()?;
    let documents = Documents::open(file, arguments.payload.payload_key.as_deref(), Some(&filter))?;

    let mut out = BufWriter::with_capacity(256 << 10, stdout().lock());
    let mut matches = 0_u64;
    let mut emit = |written: &[u8]| {
        matches += 1;
        if arguments.count {
            Ok(())
        } else {
            Ok(out.write_all(&input::one_line(written)).and_then(|()| out.write_all(b"\n"))?)
        }
    };
    if engine == "memory" {
        documents.filter(&filter, settings.schema.as_ref(), &mut emit)?;
    } else {
        let engine = Engine::open(engine, &settings)?;
        let mut batch = Batch { engine, metadata: Vec::new(), lines: Vec::new() };
        batch.run(&filter, documents, settings.schema.as_ref(), &mut emit)?;
    }
    if arguments.count {
        writeln!(out, "{matches}")?;
    }
    Ok(out.flush()?)
}

type Emit<'a> = dyn FnMut(&[u8]) -> Result + 'a;

struct Batch {
    engine: Engine,
    metadata: Vec<Canonical>,
    lines: Vec<Vec<u8>>,
}

impl Batch {
    fn run(
        &mut self,
        filter: &Filter,
        mut documents: Documents,
        schema: Option<&Schema>,
        emit: &mut Emit<'_>,
    ) -> Result {
        let mut bytes = 0;
        while let Some(record) = documents.next()? {
            let written = record.written.to_vec();
            let line = record.line;
            let metadata = record.metadata;
            schema
                .iter()
                .try_for_each(|schema| schema.check(&metadata))
                .map_err(|error| documents.fault(line, error))?;
            // Parsed, even `{}` takes some room.
            bytes += written.len() + 64;
            self.metadata.push(metadata);
            self.lines.push(written);
            // A schema inferred from one batch would not hold for the next.
            if bytes >= BATCH_BYTES && !self.engine.infers_schema() {
                self.flush(filter, emit)?;
                bytes = 0;
            }
        }
        self.flush(filter, emit)
    }

    fn flush(&mut self, filter: &Filter, emit: &mut Emit<'_>) -> Result {
        self.engine.store(std::mem::take(&mut self.metadata))?;
        let found = self.engine.select(filter).map_err(|error| match error {
            EngineError::Filter(error) => Stop::Filter(error),
            EngineError::Engine(failure) => failure.into(),
        })?;
        let lines = std::mem::take(&mut self.lines);
        found.iter().filter_map(|&index| lines.get(index)).try_for_each(|line| emit(line))
    }
}
