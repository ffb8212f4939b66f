use std::io::{self, BufRead, Write};

use serde::Deserialize;
use serde_json::{Value, json};

use super::PROTOCOL;
use crate::{Backend, Failure, json_text};

#[derive(Deserialize)]
#[serde(tag = "op", rename_all = "lowercase", expecting = r#"an object with "op""#)]
enum Request {
    Hello { protocol: u64 },
    Load { documents: Vec<Value> },
    Match { filter: String },
}

/// Speaks the protocol for `backend` until `input` ends. A request that cannot be read gets the
/// error code `bad_request`, and a fault in the engine `engine_error`.
pub fn serve(
    backend: &mut dyn Backend,
    input: impl BufRead,
    mut output: impl Write,
) -> io::Result<()> {
    for line in input.split(b'\n') {
        let line = line?;
        let line = line.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&line).trim_ascii();
        if line.is_empty() {
            continue;
        }
        let reply = answer(backend, line).unwrap_or_else(|failure| match failure {
            Failure::Refused { code, message } => {
                json!({"error": {"code": code, "message": message}})
            }
            other => json!({"error": {"code": "engine_error", "message": other.to_string()}}),
        });
        writeln!(output, "{}", json_text(&reply))?;
        output.flush()?;
    }
    Ok(())
}

fn answer(backend: &mut dyn Backend, line: &[u8]) -> Result<Value, Failure> {
    match serde_json::from_slice(line).map_err(|error| Failure::refused("bad_request", error))? {
        Request::Hello { protocol: PROTOCOL } => {
            Ok(json!({"protocol": PROTOCOL, "name": backend.name()}))
        }
        Request::Hello { protocol } => Err(Failure::refused(
            "bad_request",
            format!("protocol {protocol} is unknown; this adapter speaks {PROTOCOL}"),
        )),
        Request::Load { documents } => backend.load(&documents).map(|()| json!({"ok": true})),
        Request::Match { filter } => {
            backend.matches(&filter).map(|matches| json!({"matches": matches}))
        }
    }
}
