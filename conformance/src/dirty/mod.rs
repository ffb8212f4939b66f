//! Collections with records that are not as declared: some break the schema, and some were written
//! without their derived data. A backend may leave those out, and must never return one that the
//! filter excludes.

mod blind_spots;
mod collection;
mod judge;
mod scenarios;

pub use blind_spots::BlindSpots;
pub use collection::{DirtyCollection, Fault, Misfit};
pub(crate) use judge::judge;
pub(crate) use scenarios::DirtyScenario;
