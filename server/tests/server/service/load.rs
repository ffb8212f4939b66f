//! One user, or one dependency that hangs, does not stop the others.

use std::io::Write;
use std::net::TcpStream;
use std::process::Command;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use serde_json::json;

use super::health;
use crate::database::{Cluster, connect};
use crate::harness::{Mock, PROXY_SECRET, Server, Site, eventually};

const ENDLESS: &str =
    "WITH RECURSIVE c(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM c) SELECT count(*) FROM c";

/// Sends a call, and leaves the answer unread.
fn send(server: &Server, user: &str, tool: &str, arguments: &serde_json::Value) -> TcpStream {
    let body = json!({"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": tool, "arguments": arguments}}).to_string();
    let address = server.url.trim_start_matches("http://").trim_end_matches("/mcp");
    let mut stream = TcpStream::connect(address).unwrap();
    let head = format!(
        "POST /mcp HTTP/1.1\r\nhost: {address}\r\ncontent-type: application/json\r\naccept: application/json, text/event-stream\r\n\
         x-filterc-secret: {PROXY_SECRET}\r\nx-filterc-user: {user}\r\ncontent-length: {}",
        body.len()
    );
    write!(stream, "{head}\r\n\r\n{body}").unwrap();
    stream
}

fn children(server: &Server) -> usize {
    let listed = Command::new("pgrep").args(["-P", &server.child.id().to_string()]).output();
    listed.expect("this test needs pgrep").stdout.iter().filter(|byte| **byte == b'\n').count()
}

#[test]
fn a_flood_of_sql_leaves_room_for_others_and_ends_with_its_client() {
    let site = Site::new().and_example();
    let server = site.serve_behind_proxy(&[]);
    let flood: Vec<_> =
        (0..24).map(|_| send(&server, "greedy", "execute_sql", &json!({"sql": ENDLESS}))).collect();
    eventually("the queries", || children(&server) == 2);
    server.call_as("calm", "", "execute_sql", json!({"sql": "SELECT 7"})).has(0, "[7]");
    server.call_as("greedy", "", "list_datasets", "{}").has(0, "kostenstellen");
    drop(flood);
    let count = |outcome| server.log().matches(outcome).count();
    eventually("the end of the flood", || count("\"greedy\"") == 25 && children(&server) == 0);
    assert!(count("dropped") >= 20, "{}", server.log());

    // One function call, in which SQLite never looks at the clock.
    let slow = "SELECT printf('%.900000c','a') LIKE '%' || printf('%.40000c','a') || 'b%'";
    server.call_as("calm", "", "execute_sql", json!({"sql": slow})).has(1, "more than 5 seconds");
}

#[test]
fn a_hanging_endpoint_fails_only_the_calls_that_need_it() {
    let hangs = Arc::new(AtomicBool::new(false));
    let hanging = Arc::clone(&hangs);
    let endpoint = Mock::start(move |_, body| {
        eventually("the end of the outage", || !hanging.load(Relaxed));
        Mock::embeddings(body)
    });
    let site = Site::new();
    site.write("docs/a.md", "word");
    site.ingest_embedded(&endpoint, &["docs"]).has(0, "1 added");
    let sound = Mock::start(|_, body| Mock::embeddings(body));
    let model = ["--embedding-url", &sound.url, "--embedding-model", "m"];
    site.run(&[&["ingest", "--collection", "other", "docs"], &model[..]].concat())
        .has(0, "1 added");
    let server = site.serve(&["--default-collection", "c"]);
    assert_eq!(health(&server), 200);

    hangs.store(true, Relaxed);
    let waiting: Vec<_> =
        (0..24).map(|_| send(&server, "", "search_content", &json!({"query": "a"}))).collect();
    server.keyword("word").has(0, "word");
    server.call("search_content", json!({"query": "a", "collection": "other"})).has(0, "word");
    drop(waiting);
    server
        .call("search_content", json!({"query": "a"}))
        .has(1, "searchMode keyword works without it");
    assert_eq!(health(&server), 503);
    hangs.store(false, Relaxed);
    eventually("health", || health(&server) == 200);
}

#[test]
fn a_frozen_database_is_an_error_and_not_a_wait() {
    let cluster = Cluster::new();
    let site = Site::at(cluster.url()).and_example();
    let server = site.serve(&[]);
    server.keyword("Urlaub").has(0, "Urlaub");
    let backends = connect(&cluster.url())
        .query("SELECT pid FROM pg_stat_activity WHERE application_name = 'filterc-server'", &[]);
    let mut processes: Vec<_> =
        backends.unwrap().iter().map(|row| row.get::<_, i32>(0).to_string()).collect();
    processes.extend(
        std::fs::read_to_string(cluster.path("db/postmaster.pid"))
            .unwrap()
            .lines()
            .next()
            .map(str::to_owned),
    );
    let signal = |name: &str| {
        Command::new("sh")
            .arg("-c")
            .arg(format!("kill -{name} {}", processes.join(" ")))
            .status()
            .unwrap()
    };

    signal("STOP");
    let (answer, status) = (server.keyword("Urlaub"), health(&server));
    signal("CONT");
    answer.has(1, "The database is not available");
    assert_eq!(status, 503);
    eventually("health", || health(&server) == 200);
    server.keyword("Urlaub").has(0, "Urlaub");
}
