//! Runs us beside peers on the same seeded data, checks that all give the same answer, and prints
//! the ratio of their times. `scripts/bench` runs this, and the jobs in `programs/`.

mod data;
mod error;
mod measure;
mod memory;
mod parser;
mod postgres;
#[cfg(feature = "qdrant")]
mod qdrant;
mod reason;
mod sqlite;
mod tantivy;

use std::io::Write;

use clap::{Parser, ValueEnum};

use error::Result;

#[derive(Parser)]
struct Arguments {
    job: Job,
    /// Documents in the collection
    #[arg(default_value_t = 200_000)]
    documents: usize,
}

#[derive(Clone, Copy, ValueEnum)]
enum Job {
    Memory,
    Parser,
    Reason,
    Sqlite,
    Postgres,
    Tantivy,
    #[cfg(feature = "qdrant")]
    Qdrant,
    /// Print the collection as JSON Lines
    Export,
}

fn main() -> Result<()> {
    let Arguments { job, documents } = Arguments::parse();
    let collection = || data::Collection::generate(documents);
    if !matches!(job, Job::Export | Job::Reason) {
        measure::print_header();
    }
    match job {
        Job::Memory => memory::run(&collection()?),
        Job::Parser => parser::run(),
        Job::Reason => reason::run(),
        Job::Sqlite => sqlite::run(&collection()?),
        Job::Postgres => postgres::run(&collection()?),
        Job::Tantivy => tantivy::run(&collection()?),
        #[cfg(feature = "qdrant")]
        Job::Qdrant => qdrant::run(&collection()?),
        Job::Export => {
            let mut out = std::io::BufWriter::new(std::io::stdout().lock());
            collection()?.documents.iter().try_for_each(|document| writeln!(out, "{document}"))?;
            Ok(out.flush()?)
        }
    }
}
