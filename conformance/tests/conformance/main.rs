//! The suite itself, the compilers' output, and each engine beyond the cases.
#![allow(clippy::unwrap_used, clippy::expect_used, clippy::panic)]

mod combined;
mod explain;
mod output;
#[cfg(feature = "postgres")]
mod postgres;
mod properties;
#[cfg(all(feature = "postgres", feature = "sqlite", feature = "tantivy"))]
#[path = "../../../compatibility/f74addf/programs/program.rs"]
#[rustfmt::skip]
#[allow(warnings, reason = "it is never edited")]
mod release_f74addf;
mod repairs;
mod repository;
#[cfg(feature = "sqlite")]
mod sqlite;
mod suite;
#[cfg(feature = "tantivy")]
mod tantivy;
mod wrong_backends;
