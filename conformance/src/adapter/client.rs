use std::time::Duration;

use serde_json::{Value, json};

use super::PROTOCOL;
use super::peer::{MATCHES, OK, Peer, Reply};
use crate::dirty::DirtyCollection;
use crate::{Backend, Failure, json_text};

const GREETING: Reply<Value> = Reply {
    shape: r#"{"protocol": 1, "name": …}"#,
    read: |reply| (reply["protocol"] == PROTOCOL && reply["name"].is_string()).then_some(reply),
};

/// A backend in another process. After a crash or a time-out it is started afresh.
#[derive(Debug)]
pub struct Adapter {
    name: String,
    has_sql: bool,
    peer: Peer,
}

impl Adapter {
    /// Runs `command` in the shell and greets it. Each request may take up to `timeout`.
    pub fn start(command: &str, timeout: Duration) -> Result<Self, Failure> {
        let hello = json_text(&json!({"op": "hello", "protocol": PROTOCOL}));
        let (peer, greeting) = Peer::start("adapter", command, timeout, (hello, GREETING))?;
        Ok(Self {
            name: greeting["name"].as_str().unwrap_or_default().to_owned(),
            has_sql: greeting["sql"] == true,
            peer,
        })
    }
}

impl Backend for Adapter {
    fn name(&self) -> String {
        self.name.clone()
    }

    fn load(&mut self, documents: &[Value]) -> Result<(), Failure> {
        self.peer.request(json_text(&json!({"op": "load", "documents": documents})), &OK)
    }

    fn matches(&mut self, filter: &str) -> Result<Vec<usize>, Failure> {
        self.peer.request(json_text(&json!({"op": "match", "filter": filter})), &MATCHES)
    }

    fn load_dirty(&mut self, collection: &DirtyCollection) -> Result<(), Failure> {
        let DirtyCollection { schema, documents, .. } = collection;
        let request = json!({"op": "load", "documents": documents, "schema": schema, "unencoded": collection.unencoded()});
        self.peer.request(json_text(&request), &OK)
    }

    fn matches_under_not(&mut self, filter: &str) -> Result<Option<Vec<usize>>, Failure> {
        let request = json_text(&json!({"op": "match", "filter": filter, "under_not": true}));
        self.has_sql.then(|| self.peer.request(request, &MATCHES)).transpose()
    }
}
