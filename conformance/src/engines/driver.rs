//! An engine behind its own client, in another process. `docs/targets/conformance.md` has the protocol.

use std::time::Duration;

use filterc::columns::Columns;
use filterc::schema::Schema;
use filterc_targets::{Options, Query, Spec, Step};
use serde::Serialize;
use serde_json::{Map, Value};

use super::harness::{Harness, Row};
use crate::Failure;
use crate::adapter::peer::{MATCHES, OK, Peer, Reply};

const PROTOCOL: u64 = 1;

const GREETING: Reply<Value> = Reply {
    shape: r#"{"driver": 1, "engine": …}"#,
    read: |reply| (reply["driver"] == PROTOCOL && reply["engine"].is_string()).then_some(reply),
};

const STORED: Reply<Value> =
    Reply { shape: OK.shape, read: |reply| (reply["ok"] == true).then_some(reply) };

#[derive(Serialize)]
#[serde(tag = "op", rename_all = "lowercase")]
enum Request<'a> {
    Hello {
        driver: u64,
        target: &'a str,
    },
    Store {
        rows: Vec<Row>,
        #[serde(skip_serializing_if = "Option::is_none")]
        columns: Option<Value>,
        schema: &'a Schema,
    },
    Query {
        setup: &'a [Step],
        query: &'a Query,
    },
    Close,
}

pub struct Driver {
    peer: Peer,
    options: Map<String, Value>,
    schema: Schema,
}

impl Driver {
    pub fn start(spec: &Spec, command: &str, timeout: Duration) -> Result<Self, Failure> {
        let hello = Request::Hello { driver: PROTOCOL, target: spec.name }.line()?;
        let (peer, greeting) =
            Peer::start("driver", command, timeout, (hello, GREETING)).map_err(|failure| {
                Failure::Crashed(format!("the driver did not answer `hello`: {failure}"))
            })?;
        let options = greeting["options"].as_object().cloned().unwrap_or_default();
        Ok(Self { peer, options, schema: Schema::default() })
    }

    /// Only a compiler may refuse, so any error of a driver is a fault.
    fn request<T>(&mut self, request: Request<'_>, reply: &Reply<T>) -> Result<T, Failure> {
        self.peer.request(request.line()?, reply).map_err(|failure| match failure {
            Failure::Refused { message, .. } => Failure::Crashed(message),
            other => other,
        })
    }
}

impl Request<'_> {
    fn line(&self) -> Result<String, Failure> {
        serde_json::to_string(self).map_err(Failure::crashed)
    }
}

impl Harness for Driver {
    fn options(&self) -> Options {
        self.options.clone().into()
    }

    fn declare(&mut self, schema: &Schema) {
        self.schema = schema.clone();
    }

    fn store(&mut self, rows: Vec<Row>, columns: Option<&Columns>) -> Result<(), Failure> {
        let columns = columns.and_then(|columns| columns.to_string().parse().ok());
        let schema = &std::mem::take(&mut self.schema);
        let reply = self.request(Request::Store { rows, columns, schema }, &STORED)?;
        self.options.extend(reply["options"].as_object().cloned().unwrap_or_default());
        Ok(())
    }

    fn query(&mut self, setup: &[Step], query: &Query) -> Result<Vec<usize>, Failure> {
        self.request(Request::Query { setup, query }, &MATCHES)
    }
}

impl Drop for Driver {
    /// It may have a collection to remove from a server, which takes longer than a process gets to end.
    fn drop(&mut self) {
        if self.peer.is_running() {
            let _ = self.request(Request::Close, &OK);
        }
    }
}
