//! The models of a running server, each loaded when it is first needed.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::Result;
use parking_lot::Mutex;

use super::endpoint::PROBE;
use super::{Embedder, Model};

/// A model that has answered is taken for healthy so long, which spares a paid endpoint the probes.
const TRUSTED_FOR: Duration = Duration::from_secs(30);

pub struct Embedders {
    moved_to: Option<PathBuf>,
    slots: Mutex<Vec<(Model, Arc<Slot>)>>,
}

#[derive(Default)]
struct Slot {
    /// Held while it loads, which keeps no other model waiting.
    embedder: Mutex<Option<Arc<Embedder>>>,
    answered: Mutex<Option<Instant>>,
}

impl Embedders {
    /// `moved_to` is where a local model lies now, if not where it did.
    pub fn new(moved_to: Option<PathBuf>) -> Self {
        Self { moved_to, slots: Mutex::default() }
    }

    /// How many models it knows of.
    pub fn count(&self) -> usize {
        self.slots.lock().len()
    }

    /// Models are numbered from 0, as they become known.
    pub fn number(&self, model: &Model) -> usize {
        let mut slots = self.slots.lock();
        slots.iter().position(|(known, _)| known == model).unwrap_or_else(|| {
            slots.push((model.clone(), Arc::default()));
            slots.len() - 1
        })
    }

    fn slot(&self, model: &Model) -> Arc<Slot> {
        let number = self.number(model);
        Arc::clone(&self.slots.lock()[number].1)
    }

    pub fn load(&self, model: &Model) -> Result<Arc<Embedder>> {
        let slot = self.slot(model);
        let mut loaded = slot.embedder.lock();
        let embedder = match loaded.take() {
            Some(embedder) => embedder,
            None => Arc::new(Embedder::open(model, self.moved_to.as_ref())?),
        };
        Ok(Arc::clone(loaded.insert(embedder)))
    }

    pub fn query(&self, model: &Model, text: &str) -> Result<Vec<f32>> {
        let vector = self.load(model).and_then(|embedder| embedder.query(text));
        *self.slot(model).answered.lock() = vector.is_ok().then(Instant::now);
        vector
    }

    pub fn probe(&self, model: &Model) -> Result<()> {
        let is_trusted =
            self.slot(model).answered.lock().is_some_and(|then| then.elapsed() < TRUSTED_FOR);
        if is_trusted { Ok(()) } else { self.query(model, PROBE).map(drop) }
    }
}
