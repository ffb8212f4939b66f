//! Qdrant's own engine, embedded. Filters and indexes reach it as REST JSON, as on a server.

use std::collections::BTreeMap;

use filterc::schema::Schema;
use filterc::{Canonical, Filter, limits};
use filterc_qdrant::{Derived, Native, PayloadIndex};
use qdrant_edge::{
    CountRequest, EdgeShard, FieldIndexOperations, PointId, PointInsertOperations, PointOperations,
    PointStructPersisted, ScrollRequest, UpdateOperation, VectorStructPersisted,
    WithPayloadInterface,
};
use serde_json::{Value, json};
use tempfile::TempDir;

use super::{EngineError, Settings, Store};
use crate::Failure;

/// Deleted points and old indexes pile up, so a shard is replaced after so many loads.
const LOADS_PER_SHARD: usize = 200;
/// More indexes than this take longer to build than they could show.
const MAX_INDEXES: usize = 6;

/// A shard without vectors in a temporary folder.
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

pub(super) struct Collection {
    shard: Shard,
    loads: usize,
    native: bool,
    /// The indexes that exist by key, if any are wanted.
    indexes: Option<BTreeMap<String, PayloadIndex>>,
}

fn layout() -> Derived {
    Derived::new().max_bound_bytes(limits::BOUND_BYTES)
}

impl Collection {
    pub(super) fn open(settings: &Settings, native: bool) -> Result<Self, Failure> {
        Ok(Self {
            shard: Shard::new()?,
            loads: 0,
            native,
            indexes: settings.indexes.then(BTreeMap::new),
        })
    }
}

impl Store for Collection {
    fn load(&mut self, documents: Vec<Canonical>) -> Result<(), Failure> {
        self.loads += 1;
        if self.loads.is_multiple_of(LOADS_PER_SHARD) {
            self.shard = Shard::new()?;
            self.indexes.iter_mut().for_each(BTreeMap::clear);
        }
        self.shard.load(documents.into_iter().map(|document| match self.native {
            true => json!({"metadata": document.into_value()}),
            false => {
                json!({Derived::KEY: layout().encode(&document), "metadata": document.into_value()})
            }
        }))
    }

    fn select(&mut self, filter: &Filter, schema: &Schema) -> Result<Vec<usize>, EngineError> {
        let (compiled, wanted) = if self.native {
            let native = Native::new(schema.clone()).under("metadata");
            (native.compile(filter)?, native.indexes(filter.fields()))
        } else {
            (layout().schema(schema.clone()).compile(filter)?, layout().indexes_for(filter))
        };
        let compiled = compiled.to_string();
        let Some(existing) = &mut self.indexes else { return Ok(self.shard.ids(&compiled)?) };

        for (position, index) in wanted.into_iter().enumerate() {
            // An index of the wrong type, left from an earlier load, must be replaced in any case.
            if existing.get(&index.field_name).map_or(position < MAX_INDEXES, |old| *old != index) {
                self.shard.create_index(json!(index))?;
                existing.insert(index.field_name.clone(), index);
            }
        }
        // Counting always goes through the indexes; scrolling may test point by point.
        let (ids, count) = (self.shard.ids(&compiled)?, self.shard.count(&compiled)?);
        if ids.len() == count {
            Ok(ids)
        } else {
            Err(Failure::Crashed(format!("Qdrant counts {count} but lists {ids:?}")).into())
        }
    }
}
