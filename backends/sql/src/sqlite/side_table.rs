//! A table with one row per field and one per value, in [`filterc::ordered`] encoding.

use std::collections::HashSet;
use std::convert::Infallible;

use filterc::plan::{Check, Node, Test};
use filterc::{Canonical, Filter, ordered};
use serde::Serialize;

use super::{alias_besides, literal, one_of};
use crate::parameters::Bindings;
use crate::terms::{all, any, column, identifier, skeleton};
use crate::{Condition, Dialect, Param, Placeholders};

/// The format's version is in this column's name, so SQL for another version fails loudly.
const VALUE: &str = "value_v1";

/// The field is present. Its value is empty.
const PRESENT: u8 = 0;
/// The field's only value of its type, so it must meet both bounds of a range by itself.
const SOLE: u8 = 1;
/// One of several values of its type.
const SEVERAL: u8 = 2;

/// Compiles filters for a side table that indexes every field, lists included.
///
/// Write a document's [`rows`](Self::rows) in the transaction that writes the document. The
/// `rusqlite` feature has methods that do so.
#[derive(Clone, Debug)]
pub struct SideTable {
    name: String,
    id_column: String,
    table: Option<String>,
    first_parameter: usize,
    few_candidates: bool,
}

/// One row of a [`SideTable`], less the document's id. It serialises with the parameters of
/// [`SideTable::insert_sql`] as keys.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct SideRow<'a> {
    /// The name of the field.
    pub field: &'a str,
    /// 0 for the field's presence, 1 for its only value of a type, 2 for one of several.
    pub kind: u8,
    /// The encoded value, in hexadecimal.
    pub value: String,
}

impl SideTable {
    /// The side table with this name, for documents whose integer key is the column `id`.
    pub fn new(name: impl Into<String>) -> Self {
        Self {
            name: name.into(),
            id_column: "id".into(),
            table: None,
            first_parameter: 1,
            few_candidates: false,
        }
    }

    /// Names the integer key column of your table.
    #[must_use]
    pub fn id_column(self, name: impl Into<String>) -> Self {
        Self { id_column: name.into(), ..self }
    }

    /// Qualifies the key column with a table name or alias.
    #[must_use]
    pub fn table(self, alias: impl Into<String>) -> Self {
        Self { table: Some(alias.into()), ..self }
    }

    /// Numbers placeholders from here instead of from `?1`.
    #[must_use]
    pub fn first_parameter(self, number: usize) -> Self {
        Self { first_parameter: number, ..self }
    }

    /// Tests row by row instead of collecting all matches first. That is far faster when the rest
    /// of your query leaves few rows.
    #[must_use]
    pub fn few_candidates(self) -> Self {
        Self { few_candidates: true, ..self }
    }

    /// The statements that create the table and its index, unless they exist.
    pub fn create_sql(&self) -> [String; 2] {
        let (table, index) = (identifier(&self.name), identifier(&format!("{}_by_doc", self.name)));
        let columns = format!(
            "field TEXT NOT NULL, kind INTEGER NOT NULL, {VALUE} BLOB NOT NULL, doc INTEGER NOT NULL"
        );
        [
            format!(
                "CREATE TABLE IF NOT EXISTS {table} ({columns}, PRIMARY KEY (field, kind, {VALUE}, doc)) WITHOUT ROWID"
            ),
            format!("CREATE INDEX IF NOT EXISTS {index} ON {table} (doc, field, kind, {VALUE})"),
        ]
    }

    /// The statement that inserts one [`SideRow`]: it binds `:doc`, `:field`, `:kind` and `:value`.
    pub fn insert_sql(&self) -> String {
        let table = identifier(&self.name);
        format!(
            "INSERT INTO {table} (doc, field, kind, {VALUE}) VALUES (:doc, :field, :kind, unhex(:value))"
        )
    }

    /// The statement that deletes a document's rows: it binds `:doc`.
    pub fn delete_sql(&self) -> String {
        format!("DELETE FROM {} WHERE doc = :doc", identifier(&self.name))
    }

    /// The rows to insert for a document.
    pub fn rows(document: &Canonical) -> Vec<SideRow<'_>> {
        let mut rows = Vec::new();
        for stored in document.fields() {
            let field = stored.name();
            rows.push(SideRow { field, kind: PRESENT, value: String::new() });
            for values in stored.values_by_type() {
                let kind = if values.len() == 1 { SOLE } else { SEVERAL };
                let encoded = values.into_iter().map(|value| hex::encode(ordered::encode(value)));
                rows.extend(encoded.map(|value| SideRow { field, kind, value }));
            }
        }
        // Very long strings are cut, and may be equal then.
        rows.dedup();
        rows
    }

    /// Compiles a filter to a condition on your table's key column. All parameters are text.
    pub fn compile(&self, filter: &Filter) -> Condition<Param> {
        let plan = filter.plan();
        let mut bindings =
            Bindings::new(Dialect::Sqlite, Placeholders::Numbered, self.first_parameter);
        // An equality usually leaves few rows, so what else must hold is tested on those alone.
        let mut equalities = HashSet::new();
        if let Node::And(parts) = plan.root() {
            for part in parts {
                if let Node::Is(test) = part
                    && let Check::OneOf(_) = test.check()
                {
                    equalities.insert(std::ptr::from_ref(test));
                }
            }
        }
        let leaf = |test: &Test, holds| {
            let follows = !equalities.is_empty() && !equalities.contains(&std::ptr::from_ref(test));
            Ok(self.test(test, holds, follows || self.few_candidates, &mut bindings))
        };
        let Ok(sql) = skeleton::<Infallible>(&plan, leaf);
        bindings.finish(&sql)
    }

    fn test(&self, test: &Test, holds: bool, probe: bool, bindings: &mut Bindings) -> String {
        let unhex = |hex: &str| format!("unhex({hex})");
        let text = |bytes: Vec<u8>| Param::Text(hex::encode(bytes));
        let valued = format!("kind IN ({SOLE}, {SEVERAL})");
        // A document passes if, for one of these lists, it has a row for every condition in it.
        let alternatives = match test.check() {
            Check::Exists => vec![vec![format!("kind = {PRESENT}")]],
            Check::OneOf(values) => {
                let encoded =
                    values.iter().map(|value| text(ordered::encode(value.as_ref()))).collect();
                vec![vec![format!("{valued} AND {VALUE} {}", one_of(bindings, encoded, unhex))]]
            }
            Check::Range(range) => {
                let mut bind = |bytes| unhex(&bindings.bind(text(bytes)));
                let between =
                    |start: &str, end: &str| format!("{VALUE} >= {start} AND {VALUE} < {end}");
                let interval = ordered::interval(range);
                let (start, end) = (bind(interval.start), bind(interval.end));
                if range.comparisons().count() == 1 {
                    vec![vec![format!("{valued} AND {}", between(&start, &end))]]
                } else {
                    let whole = ordered::all_of(range.scalar_type());
                    let [first, last] =
                        [whole.start, whole.end].map(|edge| format!("x'{}'", hex::encode(edge)));
                    let several =
                        |start, end| format!("kind = {SEVERAL} AND {}", between(start, end));
                    vec![
                        vec![several(&start, &last), several(&first, &end)],
                        vec![format!("kind = {SOLE} AND {}", between(&start, &end))],
                    ]
                }
            }
        };

        let (side, id) = (identifier(&self.name), column(self.table.as_deref(), &self.id_column));
        let field = literal(test.field());
        let not = if holds { "" } else { "NOT " };
        // Unqualified, a key column with one of our names would be ours inside the subquery.
        let is_hidden = ["doc", "field", "kind", VALUE]
            .iter()
            .any(|name| name.eq_ignore_ascii_case(&self.id_column));
        if probe && (self.table.is_some() || !is_hidden) {
            let row = alias_besides(self.table.as_deref());
            let exists = |rows| {
                format!(
                    "EXISTS (SELECT 1 FROM {side} AS {row} WHERE doc = {id} AND field = {field} AND {rows})"
                )
            };
            format!(
                "{not}{}",
                any(alternatives
                    .iter()
                    .map(|each| all(each.iter().map(exists).collect()))
                    .collect())
            )
        } else {
            // SQLite joins compound selects from the left, and the intersection comes first.
            let select =
                |rows: &String| format!("SELECT doc FROM {side} WHERE field = {field} AND {rows}");
            let intersect = |each: &Vec<String>| {
                each.iter().map(&select).collect::<Vec<_>>().join(" INTERSECT ")
            };
            format!(
                "{id} {not}IN ({})",
                alternatives.iter().map(intersect).collect::<Vec<_>>().join(" UNION ALL ")
            )
        }
    }
}
