//! The values that stay parsed between calls.

use std::cell::RefCell;

use filterc_bindings::{Filter, Index, Scope, ScopeSchema, Target, Tool};

pub(crate) enum Value {
    Filter(Box<Filter>),
    Index(RefCell<Index>),
    Schema(ScopeSchema),
    Scope(Box<Scope>),
    Target(Box<Target>),
    Tool(Box<Tool>),
}

impl Value {
    /// The text from which a filter can be parsed again.
    pub(crate) fn source(&self) -> Option<&str> {
        match self {
            Self::Filter(filter) => Some(filter.core().source()),
            _ => None,
        }
    }
}

#[derive(Default)]
pub(crate) struct Slots(Vec<Option<Value>>);

impl Slots {
    pub(crate) fn get(&self, slot: usize) -> Option<&Value> {
        self.0.get(slot)?.as_ref()
    }

    pub(crate) fn put(&mut self, slot: usize, value: Value) {
        if slot >= self.0.len() {
            self.0.resize_with(slot + 1, || None);
        }
        self.0[slot] = Some(value);
    }

    pub(crate) fn release(&mut self, slot: usize) {
        if let Some(value) = self.0.get_mut(slot) {
            *value = None;
        }
    }
}
