//! The suite itself, and each engine beyond the cases.
#![allow(clippy::unwrap_used, clippy::expect_used, clippy::panic)]

mod careless_backends;
mod combined;
mod explain;
#[cfg(feature = "postgres")]
mod postgres;
mod proofs;
mod properties;
mod repairs;
mod repository;
#[cfg(feature = "sqlite")]
mod sqlite;
mod suite;
#[cfg(feature = "tantivy")]
mod tantivy;
mod wrong_backends;
