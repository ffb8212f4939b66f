//! The options that several targets take. One of a single target stands with its entry.

use super::{Kind, OptionSpec};

/// Every target takes it, if only to check documents.
pub const SCHEMA: OptionSpec = OptionSpec {
    name: "schema",
    kind: Kind::File,
    help: "What the documents' fields hold, as `filterc schema` prints it",
};

/// The SQL targets take it.
pub const COLUMNS: OptionSpec = OptionSpec {
    name: "columns",
    kind: Kind::File,
    help: "The table's typed columns, as `filterc columns` prints them",
};

pub(crate) const COLUMN: OptionSpec = OptionSpec {
    name: "column",
    kind: Kind::Name { default: Some("metadata") },
    help: "The JSON column",
};

pub(crate) const TABLE: OptionSpec = OptionSpec {
    name: "table",
    kind: Kind::Name { default: None },
    help: "The table name or alias that qualifies the column",
};

pub(crate) const FIRST_PARAMETER: OptionSpec = OptionSpec {
    name: "first_parameter",
    kind: Kind::Number { min: 1, max: u16::MAX, default: 1 },
    help: "The number of the first placeholder",
};

pub(crate) const PLACEHOLDERS: OptionSpec = OptionSpec {
    name: "placeholders",
    kind: Kind::Choice {
        words: &["numbered", "dollar", "percent", "question", "named", "pyformat"],
    },
    help: "How the driver spells placeholders: the engine's $1 or ?1, $1, %s, ?, :p1 or %(p1)s",
};

pub(crate) const PAYLOAD_KEY: OptionSpec = OptionSpec {
    name: "payload_key",
    kind: Kind::Name { default: None },
    help: "The key that the metadata lies under",
};
