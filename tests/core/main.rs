//! The core crate, through its public API.
#![allow(clippy::unwrap_used)]

mod allocation;
mod columns;
mod diagnostics;
mod documents;
mod filter;
mod layers;
mod mistakes;
mod plan;
mod proved_warnings;
mod reason;
mod repairs;
mod scope;
mod translate;
