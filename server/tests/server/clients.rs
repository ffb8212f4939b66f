//! The official MCP clients, over both transports.

use std::process::Command;

use crate::harness::{BINARY, Server, Site, finish, repository};

fn drive(client: impl Fn() -> Command, expected: &str) {
    assert!(
        repository("target/tools/installed").exists(),
        "run scripts/test-tools to install the MCP clients"
    );
    let site = Site::new();
    let folder = repository("examples/handbuch");
    let server = Server::start(site.command(&[
        "start",
        folder.to_str().unwrap(),
        "--embedder",
        "none",
        "--listen",
        "127.0.0.1:0",
    ]));
    finish(client().arg(&server.url)).has(0, expected);
    finish(client().args([BINARY, "serve", "--data"]).arg(site.path("filterc-data")))
        .has(0, expected);
}

pub fn python(script: &str) -> Command {
    let mut python = Command::new(repository("target/tools/python/bin/python"));
    python.arg(repository("server/tests/clients").join(script));
    python
}

pub fn node(script: &str) -> Command {
    // Node looks for packages beside the script.
    let copy = repository("target/tools/node").join(script);
    std::fs::copy(repository("server/tests/clients").join(script), &copy).unwrap();
    let mut node = Command::new("node");
    node.arg(copy);
    node
}

#[test]
fn in_python() {
    drive(|| python("client.py"), "2026-07-28\n2025-11-25\n");
}

#[test]
fn in_typescript() {
    drive(|| node("client.mjs"), "ok");
}
