//! What clients are told about the tools. The schemas are flat, because model providers refuse
//! `$ref`, recursion and `$` in property names.

use clap::ValueEnum;
use serde_json::{Map, Value, json};

use super::call::Call;
use super::{Answer, SearchMode, datasets, search};

pub struct Definition {
    pub name: &'static str,
    pub description: &'static str,
    pub(super) run: fn(&Call<'_>) -> Answer,
    required: &'static [Parameter],
    optional: &'static [Parameter],
}

/// Its name, its JSON type and its description.
type Parameter = (&'static str, &'static str, &'static str);

const COLLECTION: Parameter =
    ("collection", "string", "The name of the collection. Always give it.");
const QUERY: Parameter = ("query", "string", "What to search for, in plain words.");
const TOP_K: Parameter =
    ("topK", "number", "How many chunks to return, from 1 to 20. The default is 5.");
const SEARCH_MODE: Parameter = (
    "searchMode",
    "string",
    "similarity finds by meaning, keyword finds exact terms and identifiers, hybrid does both. The default is similarity, or keyword if the collection has no embeddings.",
);
const FILTER: Parameter = ("filter", "object", FILTER_SYNTAX);
const SOURCE: Parameter =
    ("source", "string", "The document's exact name, as a search result shows it under [Source].");
const OFFSET: Parameter = ("offset", "number", "The first chunk to return. The default is 0.");
const TABLE_OFFSET: Parameter =
    ("offset", "number", "The first table to return. The default is 0.");
const DATASET: Parameter = ("dataset", "string", "A name from list_datasets.");
const SQL: Parameter = (
    "sql",
    "string",
    "One SELECT statement. Put column names in double quotes, and write dates as '2024-01-31'.",
);
const LIMIT: Parameter =
    ("limit", "number", "The most rows to return, up to 10000. The default is 100.");

/// Only offered with `--describe-filter`.
const DESCRIBE_FILTER: &str = "describe_filter";

const TOOLS: [Definition; 7] = [
    Definition {
        name: "search_content",
        description: "Searches a collection and returns the most relevant chunks, each with its source and metadata.",
        run: search::search_content,
        required: &[QUERY],
        optional: &[COLLECTION, TOP_K, SEARCH_MODE, FILTER],
    },
    Definition {
        name: "find_content_by_source",
        description: "Returns the whole text of one document, without metadata.",
        run: search::by_source,
        required: &[SOURCE],
        optional: &[COLLECTION],
    },
    Definition {
        name: "find_content_by_metadata",
        description: "Returns the chunks whose metadata passes a filter, without a search, and a sample of each such table. If there are more than fit, the last line names the next offset.",
        run: search::by_metadata,
        required: &[FILTER],
        optional: &[COLLECTION, OFFSET],
    },
    Definition {
        name: "list_datasets",
        description: "Lists the tables of a collection, which come from CSV and Excel files. If there are more than fit, the last line names the next offset.",
        run: datasets::list,
        required: &[],
        optional: &[COLLECTION, TABLE_OFFSET],
    },
    Definition {
        name: "get_schema",
        description: "Shows the columns of one table, or of all, page by page.",
        run: datasets::schema,
        required: &[],
        optional: &[COLLECTION, DATASET, TABLE_OFFSET],
    },
    Definition {
        name: "execute_sql",
        description: "Runs one read-only SQLite SELECT on the tables of a collection. Notes below the rows say what may make the result wrong or incomplete: act on them, or pass them on.",
        run: datasets::execute,
        required: &[SQL],
        optional: &[COLLECTION, LIMIT],
    },
    Definition {
        name: DESCRIBE_FILTER,
        description: "Lists the metadata fields of a collection with their types, date formats and values. Call it before you write a filter.",
        run: search::describe_filter,
        required: &[],
        optional: &[COLLECTION],
    },
];

const FILTER_SYNTAX: &str = r#"A filter on metadata fields, such as {"file_format": "pdf", "folders": "Contracts", "last_modified": {"$gte": "2024-01-31"}}. Every chunk has source. One from a file also has title, last_modified, file_format (the extension, in lower case) and folders (the name of each folder in its path). Use other fields only if results show them. All entries must hold. A plain value tests equality; on a list field, that the list has it. Operators on a field: $eq, $ne (also matches documents without the field), $gt, $gte, $lt, $lte, $in (any of a list), $contains (all of a list; never a substring), $exists (true or false). Around filters: $and and $or take a list, $not takes one. Dates compare as text: write 2024-01-31, and use $lt with the next day to include a whole day. Times are in UTC. There are no other operators, no null and no nested paths."#;

pub fn definitions(describes_filter: bool) -> impl Iterator<Item = &'static Definition> {
    TOOLS.iter().filter(move |tool| describes_filter || tool.name != DESCRIBE_FILTER)
}

impl Definition {
    pub fn parameter_names(&self) -> Vec<&'static str> {
        self.required.iter().chain(self.optional).map(|(name, ..)| *name).collect()
    }

    pub fn input_schema(&self, filter_as_string: bool) -> Map<String, Value> {
        let mut properties = Map::new();
        for parameter @ (name, json_type, description) in [self.required, self.optional].concat() {
            let mut schema = json!({"type": json_type, "description": description});
            match parameter {
                FILTER if filter_as_string => schema["type"] = json!("string"),
                SEARCH_MODE => schema["enum"] = json!(SearchMode::value_variants()),
                _ => {}
            }
            properties.insert(name.to_owned(), schema);
        }
        let required = self.required.iter().map(|(name, ..)| *name).collect();
        let schema =
            [("type", "object".into()), ("properties", properties.into()), ("required", required)];
        schema.into_iter().map(|(key, value)| (key.to_owned(), value)).collect()
    }
}
