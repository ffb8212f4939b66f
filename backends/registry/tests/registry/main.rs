//! What holds for every target, without its engine.
#![allow(clippy::unwrap_used)]

mod memory;
mod pinned;
mod targets;
