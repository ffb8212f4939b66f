//! Data derived from documents, for engines that cannot run the language on the documents as they
//! are. These are stored formats: each layout that builds on one carries its own version.
//!
//! An engine with a sorted index of terms needs only [`terms`]. One that can look for a string in a
//! list and compare integers needs [`tokens`] and [`digits`].

pub mod digits;
pub mod terms;
pub mod tokens;
