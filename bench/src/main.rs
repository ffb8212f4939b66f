//! Runs compiled filters beside hand-written queries on the same seeded data, checks that both
//! give the same answer, and prints the ratio of their times.

mod data;
mod measure;
mod postgres;
mod qdrant;
mod sqlite;
mod tantivy;

use clap::{Parser, ValueEnum};

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

#[derive(Parser)]
struct Arguments {
    /// What to measure; by default, everything
    engines: Vec<Engine>,
    /// Documents in the collection; by default 300,000, and 100,000 for Qdrant
    #[arg(long)]
    documents: Option<usize>,
}

#[derive(Clone, Copy, ValueEnum)]
enum Engine {
    Sqlite,
    Postgres,
    Tantivy,
    Qdrant,
}

fn main() -> Result<()> {
    let arguments = Arguments::parse();
    let engines =
        if arguments.engines.is_empty() { Engine::value_variants() } else { &arguments.engines };
    let collection = |default| data::Collection::generate(arguments.documents.unwrap_or(default));
    measure::print_header();
    engines.iter().try_for_each(|engine| match engine {
        Engine::Sqlite => sqlite::run(&collection(300_000)?),
        Engine::Postgres => postgres::run(&collection(300_000)?),
        Engine::Tantivy => tantivy::run(&collection(300_000)?),
        Engine::Qdrant => qdrant::run(&collection(100_000)?),
    })
}
