//! A file's bytes to its text, metadata and tables, as a person who opens it sees them.
//!
//! ```
//! use filterc_documents::{Format, Reader};
//!
//! let format = Format::of("prices.csv".as_ref(), &[]).unwrap();
//! let reader = Reader { format, include_hidden: false };
//! let table = reader.read("City;Price\nBern;1.200,50\n".into()).unwrap().tables.remove(0);
//! assert_eq!(table.into_rows().next().unwrap()[1], 1200.5);
//! ```
//!
//! Read each file for which [`Format::needs_sandbox`] holds in a process of its own. Reading an
//! office file also sets that process's logger for the crate `log`.

mod converter;
mod decode;
mod delimited;
mod extracted;
mod format;
mod html;
mod losses;
mod mail;
mod markdown;
mod marks;
mod odf_styles;
mod office;
mod package;
mod pdf;
mod reader;
mod sight;
mod spreadsheet;
mod symbols;
mod tables;
mod theme;
mod xml;

pub use converter::Converter;
pub use decode::{NOT_UTF8, read_unicode};
pub use extracted::{Extracted, Page, utc};
pub use format::Format;
pub(crate) use losses::Losses;
pub(crate) use package::Package;
pub use reader::Reader;
pub use tables::figures::date as iso_date;
pub use tables::{Column, ColumnType, Heading, Table, make_sortable};
