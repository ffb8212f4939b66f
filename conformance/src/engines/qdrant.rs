//! Qdrant's own engine, embedded. Filters and indexes reach it as REST JSON, as on a server.

use std::collections::BTreeMap;

use filterc::columns::Columns;
use filterc::limits;
use filterc_targets::{Options, Query, Spec, Step, Stores};
use qdrant_edge::{
    CountRequest, EdgeShard, FieldIndexOperations, PointId, PointInsertOperations, PointOperations,
    PointStructPersisted, ScrollRequest, UpdateOperation, VectorStructPersisted,
    WithPayloadInterface,
};
use serde_json::{Value, json};
use tempfile::TempDir;

use super::compiled::Compiled;
use super::harness::{Harness, Row};
use super::{Settings, Store};
use crate::Failure;

/// Deleted points and old indexes pile up, so a shard is replaced after so many loads.
const LOADS_PER_SHARD: usize = 200;
/// More indexes than this take longer to build than they could show.
const MAX_INDEXES: usize = 6;

/// Qdrant's embedded engine for tests: a shard without vectors in a temporary folder.
pub struct Shard {
    // Declared first, so that it is flushed before its folder goes.
    shard: EdgeShard,
    _folder: TempDir,
    points: u64,
}

impl Shard {
    /// An empty shard.
    pub fn new() -> Result<Self, Failure> {
        let folder = tempfile::tempdir().map_err(Failure::crashed)?;
        let config =
            serde_json::from_value(json!({"on_disk_payload": false})).map_err(Failure::crashed)?;
        Ok(Self {
            shard: EdgeShard::new(folder.path(), config).map_err(Failure::crashed)?,
            _folder: folder,
            points: 0,
        })
    }

    /// Replaces all points; their ids count from 0.
    pub fn load(&mut self, payloads: impl Iterator<Item = Value>) -> Result<(), Failure> {
        self.update_points(PointOperations::DeletePoints {
            ids: (0..self.points).map(PointId::NumId).collect(),
        })?;
        self.points = 0;
        let mut payloads = payloads.peekable();
        while payloads.peek().is_some() {
            let mut batch = Vec::new();
            for payload in payloads.by_ref().take(500) {
                let payload = Some(serde_json::from_value(payload).map_err(Failure::crashed)?);
                let vector = VectorStructPersisted::Named(Default::default());
                batch.push(PointStructPersisted {
                    id: PointId::NumId(self.points),
                    vector,
                    payload,
                });
                self.points += 1;
            }
            self.update_points(PointOperations::UpsertPoints(PointInsertOperations::PointsList(
                batch,
            )))?;
        }
        Ok(())
    }

    fn update_points(&self, operation: PointOperations) -> Result<(), Failure> {
        self.shard.update(UpdateOperation::PointOperation(operation)).map_err(Failure::crashed)
    }

    /// Takes the body of the REST request.
    pub fn create_index(&self, request: Value) -> Result<(), Failure> {
        let create = FieldIndexOperations::CreateIndex(
            serde_json::from_value(request).map_err(Failure::crashed)?,
        );
        self.shard.update(UpdateOperation::FieldIndexOperation(create)).map_err(Failure::crashed)
    }

    /// Counts the points that pass a REST filter.
    pub fn count(&self, filter: &str) -> Result<usize, Failure> {
        self.shard
            .count(CountRequest { filter: Some(read(filter)?), exact: true })
            .map_err(Failure::crashed)
    }

    /// Lists the points that pass a REST filter.
    pub fn ids(&self, filter: &str) -> Result<Vec<usize>, Failure> {
        let request = ScrollRequest {
            limit: Some(self.points as usize + 1),
            filter: Some(read(filter)?),
            with_payload: Some(WithPayloadInterface::Bool(false)),
            ..ScrollRequest::default()
        };
        let (records, _) = self.shard.scroll(request).map_err(Failure::crashed)?;
        Ok(records.iter().filter_map(|record| record.id.to_string().parse().ok()).collect())
    }
}

fn read(filter: &str) -> Result<qdrant_edge::Filter, Failure> {
    serde_json::from_str(filter).map_err(Failure::crashed)
}

struct Collection {
    shard: Shard,
    loads: usize,
    options: Options,
    /// The requests that made the existing indexes, by key.
    indexes: BTreeMap<String, Value>,
}

pub fn open(spec: &'static Spec, settings: &Settings) -> Result<Box<dyn Store>, Failure> {
    let options = match spec.stores {
        Stores::AsIs => Options::new().with("payload_key", "metadata"),
        _ => Options::new().with("max_bound_bytes", limits::BOUND_BYTES),
    };
    let harness = Collection { shard: Shard::new()?, loads: 0, options, indexes: BTreeMap::new() };
    Compiled::open(spec, harness, settings)
}

impl Harness for Collection {
    fn options(&self) -> Options {
        self.options.clone()
    }

    fn store(&mut self, rows: Vec<Row>, _: Option<&Columns>) -> Result<(), Failure> {
        self.loads += 1;
        if self.loads.is_multiple_of(LOADS_PER_SHARD) {
            self.shard = Shard::new()?;
            self.indexes.clear();
        }
        self.shard.load(rows.into_iter().map(|Row { document, derived, .. }| {
            let mut payload = derived.unwrap_or_else(|| json!({}));
            payload["metadata"] = document;
            payload
        }))
    }

    fn query(&mut self, setup: &[Step], query: &Query) -> Result<Vec<usize>, Failure> {
        for (position, step) in setup.iter().enumerate() {
            let request = json!(step);
            let key = request["field_name"].to_string();
            // An index of the wrong type, left from an earlier load, must be replaced in any case.
            if self.indexes.get(&key).map_or(position < MAX_INDEXES, |old| *old != request) {
                self.shard.create_index(request.clone())?;
                self.indexes.insert(key, request);
            }
        }
        let filter = query.to_string();
        let ids = self.shard.ids(&filter)?;
        if self.indexes.is_empty() {
            return Ok(ids);
        }
        // Counting always goes through the indexes; scrolling may test point by point.
        match self.shard.count(&filter)? {
            count if count == ids.len() => Ok(ids),
            count => Err(Failure::Crashed(format!("Qdrant counts {count} but lists {ids:?}"))),
        }
    }
}
