use std::time::Duration;

use serde_json::{Value, json};

use super::PROTOCOL;
use super::process::Process;
use crate::{Backend, Failure, json_text};

/// A backend in another process. After a crash or a time-out it is started afresh.
#[derive(Debug)]
pub struct Adapter {
    command: String,
    timeout: Duration,
    name: String,
    process: Option<Process>,
}

impl Adapter {
    /// Runs `command` in the shell and greets it. Each request may take up to `timeout`.
    pub fn start(command: &str, timeout: Duration) -> Result<Self, Failure> {
        let mut adapter =
            Self { command: command.to_owned(), timeout, name: String::new(), process: None };
        adapter.process = Some(adapter.greeted()?);
        Ok(adapter)
    }

    fn greeted(&mut self) -> Result<Process, Failure> {
        let mut process = Process::spawn(&self.command).map_err(Failure::crashed)?;
        let hello = json!({"op": "hello", "protocol": PROTOCOL});
        self.name = exchange(
            &mut process,
            &hello,
            self.timeout,
            r#"{"protocol": 1, "name": …}"#,
            |reply| {
                Some(reply["name"].as_str().filter(|_| reply["protocol"] == PROTOCOL)?.to_owned())
            },
        )?;
        Ok(process)
    }

    fn request<T>(
        &mut self,
        request: &Value,
        shape: &str,
        read: fn(&Value) -> Option<T>,
    ) -> Result<T, Failure> {
        let mut process = match self.process.take() {
            Some(process) => process,
            None => self.greeted()?,
        };
        let result = exchange(&mut process, request, self.timeout, shape, read);
        // After anything else, its next line could be the answer to this request.
        if matches!(result, Ok(_) | Err(Failure::Refused { .. })) {
            self.process = Some(process);
        }
        result
    }
}

fn exchange<T>(
    process: &mut Process,
    request: &Value,
    timeout: Duration,
    shape: &str,
    read: fn(&Value) -> Option<T>,
) -> Result<T, Failure> {
    process.send(json_text(request));
    let line = process.receive(timeout)?;
    let reply: Value = serde_json::from_slice(&line).unwrap_or_default();
    if let Some(code) = reply["error"]["code"].as_str() {
        return Err(Failure::refused(code, reply["error"]["message"].as_str().unwrap_or_default()));
    }
    read(&reply).ok_or_else(|| {
        let start = String::from_utf8_lossy(line[..line.len().min(120)].trim_ascii());
        Failure::Crashed(format!(
            "expected {shape} on standard output, got {start:?}; logs belong on standard error"
        ))
    })
}

impl Backend for Adapter {
    fn name(&self) -> String {
        self.name.clone()
    }

    fn load(&mut self, documents: &[Value]) -> Result<(), Failure> {
        let request = json!({"op": "load", "documents": documents});
        self.request(&request, r#"{"ok": true}"#, |reply| (reply["ok"] == true).then_some(()))
    }

    fn matches(&mut self, filter: &str) -> Result<Vec<usize>, Failure> {
        let request = json!({"op": "match", "filter": filter});
        self.request(&request, r#"{"matches": […]}"#, |reply| {
            serde_json::from_value(reply["matches"].clone()).ok()
        })
    }
}
