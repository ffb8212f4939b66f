//! What clients are told about the tools. The schemas are flat, because model providers refuse
//! `$ref`, recursion and `$` in property names.

use serde_json::{Map, Value, json};

pub struct Definition {
    pub name: &'static str,
    pub description: &'static str,
    required: &'static [&'static str],
    optional: &'static [&'static str],
}

/// Only offered with `--describe-filter`.
pub const DESCRIBE_FILTER: &str = "describe_filter";

const TOOLS: [Definition; 7] = [
    Definition {
        name: "search_content",
        description: "Searches a collection and returns the most relevant chunks, each with its source and metadata.",
        required: &["query"],
        optional: &["collection", "topK", "searchMode", "filter"],
    },
    Definition {
        name: "find_content_by_source",
        description: "Returns the whole text of one document, without metadata.",
        required: &["source"],
        optional: &["collection"],
    },
    Definition {
        name: "find_content_by_metadata",
        description: "Returns the chunks whose metadata passes a filter, without a search. If there are more than fit, the last line names the next offset.",
        required: &["filter"],
        optional: &["collection", "offset"],
    },
    Definition {
        name: "list_datasets",
        description: "Lists the tables of a collection, which come from CSV and Excel files.",
        required: &[],
        optional: &["collection"],
    },
    Definition {
        name: "get_schema",
        description: "Shows the columns of one table, or of all.",
        required: &[],
        optional: &["collection", "dataset"],
    },
    Definition {
        name: "execute_sql",
        description: "Runs one read-only SQLite SELECT on the tables of a collection.",
        required: &["sql"],
        optional: &["collection", "limit"],
    },
    Definition {
        name: DESCRIBE_FILTER,
        description: "Lists the metadata fields of a collection with their types, date formats and values. Call it before you write a filter.",
        required: &[],
        optional: &["collection"],
    },
];

const FILTER: &str = r#"A filter on metadata fields, such as {"type": "invoice", "amount": {"$gt": 1000}}. All entries must hold. A plain value tests equality; on a list field, that the list has it. Operators on a field: $eq, $ne (also matches documents without the field), $gt, $gte, $lt, $lte, $in (any of a list), $contains (all of a list; never a substring), $exists (true or false). Around filters: $and and $or take a list, $not takes one. Dates compare as text: write 2024-01-31, and use $lt with the next day to include a whole day. There are no other operators, no null and no nested paths."#;

pub fn definitions(describes_filter: bool) -> impl Iterator<Item = &'static Definition> {
    TOOLS.iter().filter(move |tool| describes_filter || tool.name != DESCRIBE_FILTER)
}

pub fn parameters(tool: &str) -> Vec<&'static str> {
    TOOLS
        .iter()
        .filter(|definition| definition.name == tool)
        .flat_map(|tool| [tool.required, tool.optional].concat())
        .collect()
}

impl Definition {
    pub fn input_schema(&self, filter_as_string: bool) -> Map<String, Value> {
        let property = |name: &str| {
            let (kind, description) = match name {
                "query" => ("string", "What to search for, in plain words."),
                "topK" => ("number", "How many chunks to return, from 1 to 20. The default is 5."),
                "searchMode" => (
                    "string",
                    "similarity (the default) finds by meaning, keyword finds exact terms and identifiers, hybrid does both.",
                ),
                "filter" => (if filter_as_string { "string" } else { "object" }, FILTER),
                "source" => (
                    "string",
                    "The document's exact name, as a search result shows it under [Source].",
                ),
                "offset" => ("number", "The first chunk to return. The default is 0."),
                "dataset" => ("string", "A name from list_datasets."),
                "sql" => ("string", "One SELECT statement. Put column names in double quotes."),
                "limit" => ("number", "The most rows to return, up to 10000. The default is 100."),
                _ => ("string", "The name of the collection. Always give it."),
            };
            let mut schema = json!({"type": kind, "description": description});
            if name == "searchMode" {
                schema["enum"] = json!(["similarity", "keyword", "hybrid"]);
            }
            (name.to_owned(), schema)
        };
        let properties: Value = parameters(self.name).into_iter().map(property).collect();
        [("type", json!("object")), ("properties", properties), ("required", json!(self.required))]
            .into_iter()
            .map(|(key, value)| (key.to_owned(), value))
            .collect()
    }
}
