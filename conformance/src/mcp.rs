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
use ureq::tls::{RootCerts, TlsConfig};

use crate::adapter::process::Process;
use crate::{Backend, Failure, Suite, json_text};

const MARKER: &str = "filterc-case-";
const PROTOCOL: &str = "2025-11-25";
const MAX_ANSWER_BYTES: u64 = 16 << 20;
/// Notifications may come before a response, but not without end.
const MAX_LINES: usize = 1000;

/// The documents of all cases as JSON Lines: `{"source", "content", "metadata"}`.
pub fn export(suite: &Suite) -> String {
    let mut seen = BTreeSet::new();
    let mut lines = String::new();
    for case in suite.cases().iter().filter(|case| seen.insert(prefix(&case.documents))) {
        let prefix = prefix(&case.documents);
        for (index, metadata) in case.documents.iter().enumerate() {
            let marker = format!("{prefix}{index}");
            let document = json!({"source": marker, "content": marker, "metadata": metadata});
            lines += &(json_text(&document) + "\n");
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
        let mut server = Self {
            address: address.to_owned(),
            collection,
            token,
            timeout,
            link: None,
            name: String::new(),
            stored: BTreeSet::new(),
            loaded: String::new(),
            last_id: 0,
        };
        server.stored = server.find("{}")?;
        Ok(server)
    }

    fn open(&mut self) -> Result<Link, Failure> {
        let is_url = self.address.starts_with("http://") || self.address.starts_with("https://");
        let mut link = if is_url {
            let tls = TlsConfig::builder().root_certs(RootCerts::PlatformVerifier).build();
            let config = ureq::Agent::config_builder().timeout_global(Some(self.timeout));
            Link::Http { client: config.tls_config(tls).build().new_agent(), session: None }
        } else {
            Link::Stdio(Process::spawn("server", &self.address).map_err(Failure::crashed)?)
        };
        let client = json!({"name": "filterc-conformance", "version": env!("CARGO_PKG_VERSION")});
        let params = json!({"protocolVersion": PROTOCOL, "capabilities": {}, "clientInfo": client});
        let hello = json!({"jsonrpc": "2.0", "id": 0, "method": "initialize", "params": params});
        let greeting = self.request(&mut link, hello.to_string())?;
        self.name = greeting["result"]["serverInfo"]["name"].as_str().unwrap_or("mcp").to_owned();
        let ready = json!({"jsonrpc": "2.0", "method": "notifications/initialized"});
        self.send(&mut link, ready.to_string())?;
        Ok(link)
    }

    /// One request at a time is under way, so the next response is its own.
    fn request(&self, link: &mut Link, message: String) -> Result<Value, Failure> {
        if let Some(body) = self.send(link, message)? {
            let lines = body.split(|byte| *byte == b'\n');
            let mut events = lines.filter_map(|line| line.strip_prefix(b"data:"));
            if let Some(reply) = response(&body).or_else(|| events.find_map(response)) {
                return Ok(reply);
            }
        } else if let Link::Stdio(process) = link {
            for _ in 0..MAX_LINES {
                if let Some(reply) = response(&process.receive(self.timeout)?) {
                    return Ok(reply);
                }
            }
        }
        Err(Failure::Crashed("the server sent no JSON-RPC response".into()))
    }

    /// Over HTTP, gives the body of the answer.
    fn send(&self, link: &mut Link, message: String) -> Result<Option<Vec<u8>>, Failure> {
        match link {
            Link::Stdio(process) => {
                process.send(message);
                Ok(None)
            }
            Link::Http { client, session } => {
                let mut request = client
                    .post(&self.address)
                    .content_type("application/json")
                    .header("accept", "application/json, text/event-stream")
                    .header("mcp-protocol-version", PROTOCOL);
                if let Some(token) = &self.token {
                    request = request.header("authorization", format!("Bearer {token}"));
                }
                if let Some(id) = session {
                    request = request.header("mcp-session-id", id.as_str());
                }
                let failure = |error| match error {
                    ureq::Error::Timeout(_) => Failure::TimedOut,
                    other => Failure::crashed(other),
                };
                let mut answer = request.send(message).map_err(failure)?;
                if let Some(Ok(id)) = answer.headers().get("mcp-session-id").map(|id| id.to_str()) {
                    *session = Some(id.to_owned());
                }
                let body = answer.body_mut().with_config().limit(MAX_ANSWER_BYTES);
                body.read_to_vec().map(Some).map_err(failure)
            }
        }
    }

    /// The markers of everything that passes the filter, from all pages.
    fn find(&mut self, filter: &str) -> Result<BTreeSet<String>, Failure> {
        // What is no plain JSON object can only travel as a string, as some clients send filters anyway.
        let is_plain = filter.starts_with('{')
            && filter.ends_with('}')
            && !filter.contains(['\n', '\r'])
            && serde_json::from_str::<&RawValue>(filter).is_ok();
        let filter = if is_plain { filter.to_owned() } else { json!(filter).to_string() };
        let collection = match &self.collection {
            Some(name) => format!(r#","collection":{}"#, json!(name)),
            None => String::new(),
        };
        let mut markers = BTreeSet::new();
        let mut offset = 0;
        loop {
            let arguments = format!(r#"{{"filter":{filter},"offset":{offset}{collection}}}"#);
            let text = self.call(&arguments)?;
            // A hint on an empty result may quote markers too.
            if !text.contains("[Content]") {
                return Ok(markers);
            }
            let before = markers.len();
            let words = text.split(|c: char| !c.is_ascii_alphanumeric() && c != '-');
            markers.extend(words.filter(|word| word.starts_with(MARKER)).map(str::to_owned));
            match next_offset(&text) {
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
        let call =
            format!(r#"{{"jsonrpc":"2.0","id":{id},"method":"tools/call","params":{params}}}"#);
        let reply = self.request(&mut link, call)?;
        self.link = Some(link);

        let blocks = reply["result"]["content"].as_array().into_iter().flatten();
        let texts = blocks.map(|block| &block["text"]).chain([&reply["error"]["message"]]);
        let text = texts.filter_map(Value::as_str).collect::<Vec<_>>().join("\n");
        if reply.get("error").is_none() && reply["result"]["isError"] != true {
            return Ok(text);
        }
        let codes = Code::ALL.iter().map(|code| code.as_str());
        let first_named = codes.filter_map(|code| Some((text.find(code)?, code))).min();
        Err(Failure::refused(first_named.map_or("unknown", |(_, code)| code), text))
    }
}

/// The message, if it is a JSON-RPC response.
fn response(message: &[u8]) -> Option<Value> {
    let reply: Value = serde_json::from_slice(message).ok()?;
    (reply.get("result").is_some() || reply.get("error").is_some()).then_some(reply)
}

/// The number after the word "offset" in a page's last line.
fn next_offset(page: &str) -> Option<i32> {
    let line = page.lines().last().filter(|line| !line.starts_with('['))?;
    let (_, rest) = line.rsplit_once("offset")?;
    rest.split(|c: char| !c.is_ascii_digit()).find_map(|digits| digits.parse().ok())
}

impl Backend for McpServer {
    fn name(&self) -> String {
        self.name.clone()
    }

    fn load(&mut self, documents: &[Value]) -> Result<(), Failure> {
        self.loaded = prefix(documents);
        let mut markers = (0..documents.len()).map(|index| format!("{}{index}", self.loaded));
        if let Some(marker) = markers.find(|marker| !self.stored.contains(marker)) {
            let message = format!("the server does not have the exported document {marker}");
            return Err(Failure::refused("not_loaded", message));
        }
        Ok(())
    }

    fn matches(&mut self, filter: &str) -> Result<Vec<usize>, Failure> {
        let markers = self.find(filter)?;
        let own = markers.iter().filter_map(|marker| marker.strip_prefix(&self.loaded));
        let indexes: BTreeSet<_> = own.filter_map(|index| index.parse().ok()).collect();
        Ok(indexes.into_iter().collect())
    }
}
