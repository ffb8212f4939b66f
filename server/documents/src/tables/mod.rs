//! One model for the tables of all formats, and spreadsheets as typed tables.

mod cell;
mod fields;
pub mod figures;
pub mod grid;
mod heading;
mod sheet;

pub use cell::{Cell, Unit};
pub use fields::make_sortable;
pub use grid::Row;
pub use heading::{Column, ColumnType, Heading, distinct_names};
pub use sheet::{Clues, Sheet, SumFormula, Table, Unknown, UnknownCell};
