//! The health route, the log, and stopping.

use std::process::Command;
use std::sync::mpsc;

use serde_json::{Value, json};

use crate::harness::{Mock, PROXY_SECRET, Site, eventually};

fn embedded_by(endpoint: &Mock) -> Site {
    let site = Site::new();
    site.write("docs/a.md", "a confidential word");
    site.ingest_embedded(endpoint, &["docs"]).has(0, "1 added");
    site
}

#[test]
fn health_needs_no_credentials_and_the_log_holds_no_text_or_secret() {
    let endpoint = Mock::start(|_, body| match body["input"][0] == "confidential echo" {
        true => ("400 Bad Request", body.to_string()),
        false => Mock::embeddings(body),
    });
    let site = embedded_by(&endpoint);
    let server = site.serve_behind_proxy(&["--log-format", "json"]);
    assert_eq!(super::health(&server), 200);

    let search = |arguments: Value| server.call_as("ada", "", "search_content", arguments);
    search(json!({"query": "confidential", "filter": {"x": {"$ne": "confidential"}}}))
        .has(0, "word");
    search(json!({"query": "x", "filter": {"$confidential": 1}})).has(1, "invalid");
    search(json!({"query": "confidential echo"})).has(1, "not available");
    server.call_with(&[("x-filterc-secret", b"confidential")], "list_datasets", "{}").has(401, "");
    eventually("the last line", || server.log().contains("not authenticated"));

    let log = server.log();
    assert!(
        log.contains("400") && !log.contains("confidential") && !log.contains(PROXY_SECRET),
        "{log}"
    );
    let lines = log.lines().map(|line| serde_json::from_str::<Value>(line).unwrap());
    let calls: Vec<_> =
        lines.filter(|line| line["tool"] == "search_content" && line["user"] == "ada").collect();
    assert_eq!(
        Vec::from_iter(calls.iter().map(|call| &call["outcome"])),
        ["answered", "refused", "failed"]
    );
}

#[test]
fn a_server_told_to_stop_answers_the_running_call_first() {
    let ((arrived, arrival), (release, released)) = (mpsc::channel(), mpsc::channel());
    let endpoint = Mock::start(move |_, body| {
        if body["input"][0] == "slow" {
            arrived.send(()).unwrap();
            released.recv().unwrap()
        }
        Mock::embeddings(body)
    });
    let site = embedded_by(&endpoint);
    let mut server = site.serve(&[]);
    std::thread::scope(|scope| {
        scope.spawn(|| server.call("search_content", json!({"query": "slow"})).has(0, "word"));
        arrival.recv().unwrap();
        let terminate = format!("kill -TERM {}", server.child.id());
        assert!(Command::new("sh").args(["-c", &terminate]).status().unwrap().success());
        eventually("the notice", || server.log().contains("Stopping"));
        release.send(()).unwrap();
    });
    assert!(server.child.wait().unwrap().success());
}
