//! The log of a running server, on standard error. It holds no query, filter, document or secret.

use tracing::Level;
use tracing_subscriber::filter::Targets;
use tracing_subscriber::prelude::*;

#[derive(Clone, Copy, clap::ValueEnum)]
pub enum Format {
    /// A message and name=value pairs
    Text,
    /// One JSON object a line
    Json,
}

pub fn start(format: Format, level: Level) {
    // Libraries would log what they are sent.
    let ours = Targets::new().with_target(env!("CARGO_CRATE_NAME"), level);
    let lines = tracing_subscriber::fmt::layer()
        .with_target(false)
        .log_internal_errors(false)
        .with_writer(std::io::stderr);
    let lines = match format {
        Format::Text => lines.boxed(),
        Format::Json => lines.json().flatten_event(true).boxed(),
    };
    let _ = tracing_subscriber::registry().with(lines.with_filter(ours)).try_init();
}

/// What another service answered. It may repeat what it was sent, so the log leaves it out.
#[derive(Debug, thiserror::Error)]
#[error("{0:.300}")]
pub struct Quote(pub String);

pub fn error(message: &'static str, cause: &anyhow::Error) {
    let causes = cause.chain().filter(|cause| !cause.is::<Quote>()).map(ToString::to_string);
    tracing::error!(cause = causes.collect::<Vec<_>>().join(": "), "{message}");
}
