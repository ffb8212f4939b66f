//! A store in a scratch folder, and a server on loopback to call.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpListener;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use serde_json::{Value, json};

use crate::database::Database;

pub const BINARY: &str = env!("CARGO_BIN_EXE_filterc-server");
pub const PROXY_SECRET: &str = "a secret of some length";

pub fn repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("..").join(path)
}

/// Waits for what happens in another process. The limit only keeps a failure from hanging.
#[track_caller]
pub fn eventually(what: &str, mut has_happened: impl FnMut() -> bool) {
    let start = Instant::now();
    while !has_happened() {
        assert!(start.elapsed() < Duration::from_secs(120), "waited in vain for {what}");
        std::thread::sleep(Duration::from_millis(20));
    }
}

#[derive(Clone, Copy)]
pub enum Store {
    Embedded,
    Postgres,
}

/// Commands run in this folder, with documents in `docs`, and the store in `data` or at `url`.
pub struct Site {
    folder: tempfile::TempDir,
    url: Option<String>,
    _database: Option<Database>,
}

pub struct Outcome {
    pub status: i32,
    pub text: String,
}

impl Outcome {
    #[track_caller]
    pub fn has(self, status: i32, part: &str) -> Self {
        assert!(
            self.status == status && self.text.contains(part),
            "wanted {status} and {part:?}, got {}: {}",
            self.status,
            self.text
        );
        self
    }

    /// The source of each block.
    pub fn sources(&self) -> Vec<&str> {
        self.text.lines().filter_map(|line| line.strip_prefix("[source]: ")).collect()
    }
}

impl Site {
    pub fn new() -> Self {
        Self { folder: tempfile::tempdir().unwrap(), url: None, _database: None }
    }

    pub fn at(url: String) -> Self {
        Self { url: Some(url), ..Self::new() }
    }

    pub fn on(store: Store) -> Self {
        let database = matches!(store, Store::Postgres).then(Database::new);
        let url = database.as_ref().map(|database| database.url.clone());
        Self { url, _database: database, ..Self::new() }
    }

    /// The store's URL or folder.
    pub fn address(&self) -> String {
        self.url.clone().unwrap_or_else(|| self.path("data").display().to_string())
    }

    /// The flag that takes the address.
    pub fn flag(&self) -> &str {
        if self.url.is_some() { "--store" } else { "--data" }
    }

    /// With the example collection, for keyword search.
    pub fn and_example(self) -> Self {
        let folder = repository("examples/handbuch");
        self.run(&[
            "ingest",
            "--collection",
            "handbuch",
            "--embedder",
            "none",
            folder.to_str().unwrap(),
        ])
        .has(0, "6 added");
        self
    }

    pub fn and_chunks(self, lines: &[Value]) -> Self {
        self.ingest_chunks(lines, &[]).has(0, "0 rejected");
        self
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        std::fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        std::fs::write(self.path(name), content).unwrap();
    }

    pub fn command(&self, arguments: &[&str]) -> Command {
        let mut command = Command::new(BINARY);
        let variable = if self.url.is_some() { "FILTERC_STORE" } else { "FILTERC_DATA" };
        command.args(arguments).current_dir(self.folder.path()).env(variable, self.address());
        command
    }

    pub fn run(&self, arguments: &[&str]) -> Outcome {
        finish(&mut self.command(arguments))
    }

    /// Ingests `docs` into the keyword-only collection `c`.
    pub fn ingest(&self, options: &[&str]) -> Outcome {
        self.run(
            &[&["ingest", "--collection", "c", "--embedder", "none", "docs"], options].concat(),
        )
    }

    pub fn ingest_chunks(&self, lines: &[Value], options: &[&str]) -> Outcome {
        self.write(
            "chunks.jsonl",
            lines.iter().map(|line| format!("{line}\n")).collect::<String>(),
        );
        self.run(
            &[&["ingest", "--collection", "c", "--embedder", "none", "chunks.jsonl"], options]
                .concat(),
        )
    }

    /// Ingests into the collection `c`, which this endpoint embeds.
    pub fn ingest_embedded(&self, endpoint: &Mock, paths: &[&str]) -> Outcome {
        let model = ["--embedding-url", &endpoint.url, "--embedding-model", "m"];
        self.run(&[&["ingest", "--collection", "c"], &model[..], paths].concat())
    }

    /// Every chunk that passes the filter, as nobody in particular sees it.
    pub fn find(&self, filter: &str) -> Outcome {
        self.run(&["search", "--filter", filter])
    }

    pub fn serve(&self, options: &[&str]) -> Server {
        Server::start(self.command(&[&["serve", "--listen", "127.0.0.1:0"], options].concat()))
    }

    pub fn serve_behind_proxy(&self, options: &[&str]) -> Server {
        let mut command = self.command(&[&["serve", "--listen", "127.0.0.1:0"], options].concat());
        command.env("FILTERC_PROXY_SECRET", PROXY_SECRET);
        Server::start(command)
    }
}

pub fn finish(command: &mut Command) -> Outcome {
    let output = command.stdin(Stdio::null()).output().unwrap();
    Outcome {
        status: output.status.code().unwrap_or(-1),
        text: String::from_utf8([output.stdout, output.stderr].concat()).unwrap(),
    }
}

pub struct Server {
    pub child: Child,
    pub url: String,
    pub client: ureq::Agent,
    log: Arc<Mutex<String>>,
}

pub type Headers<'a> = &'a [(&'a str, &'a [u8])];

impl Server {
    pub fn start(mut command: Command) -> Self {
        let mut child = command.stdout(Stdio::null()).stderr(Stdio::piped()).spawn().unwrap();
        let mut log = BufReader::new(child.stderr.take().unwrap()).lines().map(Result::unwrap);
        let url = log
            .find_map(|line| {
                Some(line.split_once("Serving MCP at ")?.1.split('"').next()?.to_owned())
            })
            .expect("the server did not start");
        let kept = Arc::<Mutex<String>>::default();
        let keeping = Arc::clone(&kept);
        std::thread::spawn(move || {
            for line in log {
                if !line.contains("INFO") {
                    eprintln!("server: {line}");
                }
                *keeping.lock().unwrap() += &(line + "\n");
            }
        });
        Self {
            child,
            url,
            log: kept,
            client: ureq::Agent::config_builder()
                .http_status_as_error(false)
                .proxy(None)
                .build()
                .new_agent(),
        }
    }

    /// What it has logged since it began to serve.
    pub fn log(&self) -> String {
        self.log.lock().unwrap().clone()
    }

    pub fn post(&self, headers: Headers<'_>, body: &str) -> Outcome {
        let request = self
            .client
            .post(&self.url)
            .content_type("application/json")
            .header("accept", "application/json, text/event-stream");
        let mut response = headers
            .iter()
            .fold(request, |request, (name, value)| request.header(*name, *value))
            .send(body)
            .unwrap();
        Outcome {
            status: response.status().as_u16().into(),
            text: response.body_mut().read_to_string().unwrap(),
        }
    }

    /// The status is 0 for an answer, 1 for a tool error, or else that of HTTP.
    pub fn call_with(
        &self,
        headers: Headers<'_>,
        tool: &str,
        arguments: impl std::fmt::Display,
    ) -> Outcome {
        let params = format!(r#"{{"name": "{tool}", "arguments": {arguments}}}"#);
        let response = self.post(
            headers,
            &format!(
                r#"{{"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {params}}}"#
            ),
        );
        if response.status != 200 {
            return response;
        }
        let result = &serde_json::from_str::<Value>(&response.text).unwrap()["result"];
        Outcome {
            status: (result["isError"] == true).into(),
            text: result["content"][0]["text"].as_str().expect(&response.text).to_owned(),
        }
    }

    pub fn call(&self, tool: &str, arguments: impl std::fmt::Display) -> Outcome {
        self.call_with(&[], tool, arguments)
    }

    pub fn call_as(
        &self,
        user: &str,
        groups: &str,
        tool: &str,
        arguments: impl std::fmt::Display,
    ) -> Outcome {
        let headers = [
            ("x-filterc-secret", PROXY_SECRET),
            ("x-filterc-user", user),
            ("x-filterc-groups", groups),
        ];
        self.call_with(&headers.map(|(name, value)| (name, value.as_bytes())), tool, arguments)
    }

    pub fn keyword(&self, query: &str) -> Outcome {
        self.call("search_content", json!({"query": query, "searchMode": "keyword"}))
    }

    pub fn get(&self, url: &str) -> ureq::http::Response<ureq::Body> {
        self.client.get(url).call().unwrap()
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

/// An HTTP server on loopback that stands in for someone else's service.
pub struct Mock {
    pub url: String,
    /// The head of each request in lower case, and its body.
    pub requests: Arc<Mutex<Vec<(String, Value)>>>,
}

impl Mock {
    /// `respond` gets the number of the request and its body, and gives a status line, with any headers, and a body.
    pub fn start(
        respond: impl Fn(usize, &Value) -> (&'static str, String) + Send + 'static,
    ) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let mock = Self {
            url: format!("http://{}", listener.local_addr().unwrap()),
            requests: Arc::default(),
        };
        let requests = Arc::clone(&mock.requests);
        std::thread::spawn(move || {
            for stream in listener.incoming().flatten() {
                let mut reader = BufReader::new(&stream);
                let head: Vec<_> = reader
                    .by_ref()
                    .lines()
                    .map_while(Result::ok)
                    .take_while(|line| !line.is_empty())
                    .map(|line| line.to_lowercase())
                    .collect();
                let mut body = vec![
                    0;
                    head.iter()
                        .find_map(|line| line.strip_prefix("content-length: ")?.parse().ok())
                        .unwrap_or(0)
                ];
                // A client that was killed leaves half a request.
                if reader.read_exact(&mut body).is_err()
                    || head.first().is_none_or(|line| line.starts_with("post") && body.is_empty())
                {
                    continue;
                }
                let (body, mut requests) =
                    (serde_json::from_slice(&body).unwrap_or_default(), requests.lock().unwrap());
                let (status, answer) = respond(requests.len(), &body);
                requests.push((head.join("\n"), body));
                let _ = write!(
                    &stream,
                    "HTTP/1.1 {status}\r\nconnection: close\r\ncontent-length: {}\r\n\r\n{answer}",
                    answer.len()
                );
            }
        });
        mock
    }

    /// Embeds a text as its counts of `a` and `b`, and answers in reverse order.
    pub fn embeddings(body: &Value) -> (&'static str, String) {
        let vector = |text: &Value| {
            ["a", "b"].map(|letter| text.as_str().unwrap().matches(letter).count() as f64 + 0.01)
        };
        let data = body["input"]
            .as_array()
            .unwrap()
            .iter()
            .enumerate()
            .rev()
            .map(|(index, text)| json!({"index": index, "embedding": vector(text)}));
        ("200 OK", json!({"data": data.collect::<Value>()}).to_string())
    }
}
