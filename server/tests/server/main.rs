//! `filterc-server`, run as admins and clients run it.
#![allow(clippy::unwrap_used, clippy::expect_used, clippy::panic)]

mod authentication;
mod clients;
mod database;
mod documents;
mod embeddings;
mod fields;
mod harness;
mod ingest;
mod keys;
mod permissions;
mod postgres;
mod released;
mod search;
mod service;
mod share;
mod stores;
mod tables;
mod tools;
mod updates;
