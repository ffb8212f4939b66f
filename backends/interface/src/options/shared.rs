//! The options that several targets take. One of a single target stands in its crate.

use super::{OptionKind, OptionSpec};

/// Every target takes it, if only to check documents.
pub const SCHEMA: OptionSpec = OptionSpec {
    name: "schema",
    kind: OptionKind::File,
    help: "What the documents' fields hold, as `filterc schema` prints it",
};

/// For tables with typed columns.
pub const COLUMNS: OptionSpec = OptionSpec {
    name: "columns",
    kind: OptionKind::File,
    help: "The table's typed columns, as `filterc columns` prints them",
};

/// For stores that can keep the metadata one level down.
pub const PAYLOAD_KEY: OptionSpec = OptionSpec {
    name: "payload_key",
    kind: OptionKind::Name { default: None },
    help: "The key that the metadata lies under",
};
