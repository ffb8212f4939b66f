//! Requests and replies with another process, which is started afresh after a crash or a time-out.

use std::time::Duration;

use serde_json::Value;

use super::process::Process;
use crate::Failure;

/// The reply that a request calls for: as an error shows it, and how to read it.
pub(crate) struct Reply<T> {
    pub shape: &'static str,
    pub read: fn(Value) -> Option<T>,
}

pub(crate) const OK: Reply<()> =
    Reply { shape: r#"{"ok": true}"#, read: |reply| (reply["ok"] == true).then_some(()) };

pub(crate) const MATCHES: Reply<Vec<usize>> = Reply {
    shape: r#"{"matches": […]}"#,
    read: |reply| serde_json::from_value(reply["matches"].clone()).ok(),
};

pub(crate) struct Peer {
    /// "adapter" or "driver".
    role: &'static str,
    command: String,
    timeout: Duration,
    hello: (String, Reply<Value>),
    process: Option<Process>,
}

impl Peer {
    /// Runs `command` in the shell, and gives its answer to `hello`.
    pub(crate) fn start(
        role: &'static str,
        command: &str,
        timeout: Duration,
        hello: (String, Reply<Value>),
    ) -> Result<(Self, Value), Failure> {
        let mut peer = Self { role, command: command.to_owned(), timeout, hello, process: None };
        let (process, greeting) = peer.greeted()?;
        peer.process = Some(process);
        Ok((peer, greeting))
    }

    pub(crate) fn is_running(&self) -> bool {
        self.process.is_some()
    }

    pub(crate) fn request<T>(&mut self, request: String, reply: &Reply<T>) -> Result<T, Failure> {
        let mut process = match self.process.take() {
            Some(process) => process,
            None => self.greeted()?.0,
        };
        let result = self.exchange(&mut process, request, reply);
        // After anything else, its next line could be the answer to this request.
        if matches!(result, Ok(_) | Err(Failure::Refused { .. })) {
            self.process = Some(process);
        }
        result
    }

    fn greeted(&self) -> Result<(Process, Value), Failure> {
        let mut process = Process::spawn(self.role, &self.command).map_err(Failure::crashed)?;
        let greeting = self.exchange(&mut process, self.hello.0.clone(), &self.hello.1)?;
        Ok((process, greeting))
    }

    fn exchange<T>(
        &self,
        process: &mut Process,
        request: String,
        Reply { shape, read }: &Reply<T>,
    ) -> Result<T, Failure> {
        process.send(request);
        let line = process.receive(self.timeout)?;
        let reply: Value = serde_json::from_slice(&line).unwrap_or_default();
        if let Some(code) = reply["error"]["code"].as_str() {
            return Err(Failure::refused(
                code,
                reply["error"]["message"].as_str().unwrap_or_default(),
            ));
        }
        read(reply).ok_or_else(|| {
            let start = String::from_utf8_lossy(line[..line.len().min(120)].trim_ascii());
            Failure::Crashed(format!(
                "expected {shape} on standard output, got {start:?}; logs belong on standard error"
            ))
        })
    }
}

impl std::fmt::Debug for Peer {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{} {:?}", self.role, self.command)
    }
}
