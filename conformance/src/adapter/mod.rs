//! The adapter protocol, by which a backend in any language is tested: one JSON request a line on
//! standard input, one JSON reply a line on standard output.
//!
//! ```text
//! > {"op": "hello", "protocol": 1}                      < {"protocol": 1, "name": "my-backend"}
//! > {"op": "load", "documents": [{"a": 1}, {}]}         < {"ok": true}
//! > {"op": "match", "filter": "{\"a\": {\"$ne\": 1}}"}  < {"matches": [1]}
//! > {"op": "match", "filter": "{\"a.b\": 1}"}           < {"error": {"code": "nested_path", "message": "…"}}
//! ```

mod client;
pub(crate) mod peer;
pub(crate) mod process;
mod server;

pub use client::Adapter;
pub use server::serve;

const PROTOCOL: u64 = 1;
