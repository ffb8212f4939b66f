//! Tests any MCP server that has companyRAG's tool `find_content_by_metadata`.
//!
//! Such a server cannot be told to load documents. So all the cases' documents are [`export`]ed
//! once, each with a marker as its text, and loaded by the server's own means. A filter then runs
//! on all of them, and only the markers of its own case count.

use std::collections::BTreeSet;
use std::time::Duration;

use filterc::Code;
use serde_json::value::RawValue;
use serde_json::{Value, json};

use crate::adapter::process::Process;
use crate::{Backend, Failure, Suite, json_text};

const MARKER: &str = "filterc-case-";
const PROTOCOL: &str = "2025-11-25";
const MAX_ANSWER_BYTES: u64 = 16 << 20;

/// The documents of all cases as JSON Lines: `{"source", "content", "metadata"}`.
pub fn export(suite: &Suite) -> String {
    let (mut seen, mut lines) = (BTreeSet::new(), String::new());
    for case in suite.cases().iter().filter(|case| seen.insert(prefix(&case.documents))) {
        let prefix = prefix(&case.documents);
        for (index, metadata) in case.documents.iter().enumerate() {
            let marker = format!("{prefix}{index}");
            lines +=
                &(json_text(&json!({"source": marker, "content": marker, "metadata": metadata}))
                    + "\n");
        }
    }
    lines
}

/// How the markers of one collection start. It is a hash, so an outdated export is noticed.
fn prefix(documents: &[Value]) -> String {
    let text = json_text(&documents.into());
    let hash = text.bytes().fold(0xcbf2_9ce4_8422_2325_u64, |hash, byte| {
        (hash ^ u64::from(byte)).wrapping_mul(0x0100_0000_01b3)
    });
    format!("{MARKER}{hash:016x}-")
}

/// An MCP server that holds the exported documents.
pub struct McpServer {
    address: String,
    collection: Option<String>,
    token: Option<String>,
    timeout: Duration,
    link: Option<Link>,
    name: String,
    stored: BTreeSet<String>,
    loaded: String,
    last_id: u64,
}

enum Link {
    Stdio(Process),
    Http { client: ureq::Agent, session: Option<String> },
}

impl McpServer {
    /// `address` is a URL for Streamable HTTP, to which `token` goes as a bearer, or else a shell
    /// command that serves on standard input and output.
    pub fn connect(
        address: &str,
        collection: Option<String>,
        token: Option<String>,
        timeout: Duration,
    ) -> Result<Self, Failure> {
        let (name, stored, loaded, last_id) = Default::default();
        let mut server = Self {
            address: address.to_owned(),
            collection,
            token,
            timeout,
            link: None,
            name,
            stored,
            loaded,
            last_id,
        };
        server.stored = server.find("{}")?;
        Ok(server)
    }

    fn open(&mut self) -> Result<Link, Failure> {
        let mut link = if self.address.starts_with("http://")
            || self.address.starts_with("https://")
        {
            let tls = ureq::tls::TlsConfig::builder()
                .root_certs(ureq::tls::RootCerts::PlatformVerifier)
                .build();
            let config =
                ureq::Agent::config_builder().tls_config(tls).timeout_global(Some(self.timeout));
            Link::Http { client: config.build().new_agent(), session: None }
        } else {
            Link::Stdio(Process::spawn("server", &self.address).map_err(Failure::crashed)?)
        };
        let client = json!({"name": "filterc-conformance", "version": env!("CARGO_PKG_VERSION")});
        let params = json!({"protocolVersion": PROTOCOL, "capabilities": {}, "clientInfo": client});
        let greeting = self.send(
            &mut link,
            json!({"jsonrpc": "2.0", "id": 0, "method": "initialize", "params": params})
                .to_string(),
            true,
        )?;
        self.name = greeting["result"]["serverInfo"]["name"].as_str().unwrap_or("mcp").to_owned();
        self.send(
            &mut link,
            json!({"jsonrpc": "2.0", "method": "notifications/initialized"}).to_string(),
            false,
        )?;
        Ok(link)
    }

    /// One request at a time is under way, so the next response is its own.
    fn send(&self, link: &mut Link, message: String, wants_reply: bool) -> Result<Value, Failure> {
        let response = |text: &[u8]| {
            serde_json::from_slice::<Value>(text)
                .ok()
                .filter(|reply| reply.get("result").or(reply.get("error")).is_some())
        };
        let reply = match link {
            Link::Stdio(process) => {
                process.send(message);
                // Notifications may come first, but not without end.
                let lines = std::iter::repeat_with(|| process.receive(self.timeout))
                    .take(if wants_reply { 1000 } else { 0 });
                lines
                    .map(|line| line.map(|line| response(&line)))
                    .find_map(Result::transpose)
                    .transpose()?
            }
            Link::Http { client, session } => {
                let bearer = self.token.as_ref().map(|token| format!("Bearer {token}"));
                let headers = [
                    ("authorization", bearer),
                    ("mcp-session-id", session.clone()),
                    ("mcp-protocol-version", Some(PROTOCOL.into())),
                ];
                let request = client
                    .post(&self.address)
                    .content_type("application/json")
                    .header("accept", "application/json, text/event-stream");
                let request = headers
                    .into_iter()
                    .filter_map(|(name, value)| Some((name, value?)))
                    .fold(request, |request, (name, value)| request.header(name, value));
                let failure = |error| {
                    if matches!(error, ureq::Error::Timeout(_)) {
                        Failure::TimedOut
                    } else {
                        Failure::crashed(error)
                    }
                };
                let mut answer = request.send(message).map_err(failure)?;
                *session = answer
                    .headers()
                    .get("mcp-session-id")
                    .and_then(|id| id.to_str().ok())
                    .map(str::to_owned)
                    .or(session.take());
                let body = answer
                    .body_mut()
                    .with_config()
                    .limit(MAX_ANSWER_BYTES)
                    .read_to_vec()
                    .map_err(failure)?;
                response(&body).or_else(|| {
                    body.split(|byte| *byte == b'\n')
                        .find_map(|line| response(line.strip_prefix(b"data:")?))
                })
            }
        };
        reply
            .or((!wants_reply).then_some(Value::Null))
            .ok_or(Failure::Crashed("the server sent no JSON-RPC response".into()))
    }

    /// The markers of everything that passes the filter, from all pages.
    fn find(&mut self, filter: &str) -> Result<BTreeSet<String>, Failure> {
        // What is no plain JSON object can only travel as a string, as some clients send filters anyway.
        let is_plain = filter.starts_with('{')
            && filter.ends_with('}')
            && !filter.contains(['\n', '\r'])
            && serde_json::from_str::<&RawValue>(filter).is_ok();
        let filter = if is_plain { filter.to_owned() } else { json!(filter).to_string() };
        let collection = self
            .collection
            .as_ref()
            .map(|name| format!(r#","collection":{}"#, json!(name)))
            .unwrap_or_default();
        let (mut markers, mut offset) = (BTreeSet::new(), 0);
        loop {
            let text =
                self.call(&format!(r#"{{"filter":{filter},"offset":{offset}{collection}}}"#))?;
            // A hint on an empty result may quote markers too.
            if !text.contains("[Content]") {
                return Ok(markers);
            }
            let before = markers.len();
            let words = text.split(|c: char| !c.is_ascii_alphanumeric() && c != '-');
            markers.extend(words.filter(|word| word.starts_with(MARKER)).map(str::to_owned));
            let after_word = text
                .lines()
                .last()
                .filter(|line| !line.starts_with('['))
                .and_then(|line| Some(line.rsplit_once("offset")?.1));
            match after_word.and_then(|rest| {
                rest.split(|c: char| !c.is_ascii_digit()).find_map(|digits| digits.parse().ok())
            }) {
                Some(next) if next > offset && markers.len() > before => offset = next,
                _ => return Ok(markers),
            }
        }
    }

    fn call(&mut self, arguments: &str) -> Result<String, Failure> {
        let mut link = match self.link.take() {
            Some(link) => link,
            None => self.open()?,
        };
        let params = format!(r#"{{"name":"find_content_by_metadata","arguments":{arguments}}}"#);
        self.last_id += 1;
        let id = self.last_id;
        let reply = self.send(
            &mut link,
            format!(r#"{{"jsonrpc":"2.0","id":{id},"method":"tools/call","params":{params}}}"#),
            true,
        )?;
        self.link = Some(link);

        let blocks =
            reply["result"]["content"].as_array().into_iter().flatten().map(|block| &block["text"]);
        let text = blocks
            .chain([&reply["error"]["message"]])
            .filter_map(Value::as_str)
            .collect::<Vec<_>>()
            .join("\n");
        if reply.get("error").is_none() && reply["result"]["isError"] != true {
            return Ok(text);
        }
        let named = Code::ALL
            .iter()
            .filter_map(|code| Some((text.find(code.as_str())?, code.as_str())))
            .min();
        Err(Failure::refused(named.map_or("unknown", |(_, code)| code), text))
    }
}

impl Backend for McpServer {
    fn name(&self) -> String {
        self.name.clone()
    }

    fn load(&mut self, documents: &[Value]) -> Result<(), Failure> {
        self.loaded = prefix(documents);
        match (0..documents.len())
            .map(|index| format!("{}{index}", self.loaded))
            .find(|marker| !self.stored.contains(marker))
        {
            Some(marker) => Err(Failure::refused(
                "not_loaded",
                format!("the server does not have the exported document {marker}"),
            )),
            None => Ok(()),
        }
    }

    fn matches(&mut self, filter: &str) -> Result<Vec<usize>, Failure> {
        let markers = self.find(filter)?;
        let indexes: BTreeSet<_> = markers
            .iter()
            .filter_map(|marker| marker.strip_prefix(&self.loaded)?.parse().ok())
            .collect();
        Ok(indexes.into_iter().collect())
    }
}
