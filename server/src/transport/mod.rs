//! MCP over standard input and output, or over Streamable HTTP.

pub mod auth;
pub mod http;
mod mcp;
mod rate;
mod raw_filter;
pub mod stdio;
mod turns;

pub use mcp::Server;

/// Room for the largest filter, even with every character escaped.
const MAX_REQUEST_BYTES: usize = 10 << 20;
