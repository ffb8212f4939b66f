//! A table with one row per field and one per value, in [`filterc::ordered`] encoding.

use std::convert::Infallible;

use filterc::plan::{Check, Node, Test, Tree};
use filterc::{Canonical, DocumentError, Error, Filter, ordered};
use filterc_backend::sql::{Bindings, Condition, Param, Placeholders};
use filterc_backend::{Compiler, Query, Setup};
use serde::Serialize;
use serde_json::{Value, json};

use super::spelling::{SIGNS, alias_besides, identifier, one_of};
use crate::terms::{all, any, join, name_parts, quoted, skeleton};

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
    qualifier: Vec<String>,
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
            qualifier: Vec::new(),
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
        Self { qualifier: name_parts(&alias.into()), ..self }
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
        let table = identifier(&self.name);
        let index = identifier(&format!("{}_by_doc", self.name));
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
        if rows.is_empty() {
            // No filter can name this field. It tells `{}` from a document that was never indexed.
            rows.push(SideRow { field: "", kind: PRESENT, value: String::new() });
        }
        // Very long strings are cut, and may be equal then.
        rows.dedup();
        rows
    }

    /// Compiles a filter to a condition on your table's key column. All parameters are text.
    pub fn compile(&self, filter: &Filter) -> Condition<Param> {
        let plan = filter.plan();
        // An equality usually leaves few rows, so what else must hold is tested on those alone.
        let is_equality =
            |node: &Node| matches!(node, Node::Is(test) if matches!(test.check(), Check::OneOf(_)));
        let parts = match plan.root() {
            Node::And(parts) => parts,
            whole => std::slice::from_ref(whole),
        };
        let has_equality = parts.iter().any(is_equality);
        let mut bindings = Bindings::new(Placeholders::Numbered);
        let terms = Tree::all(parts.iter().map(|part| {
            let row_by_row = self.few_candidates || (has_equality && !is_equality(part));
            let term = |test: &Test, holds| {
                let field = format!("field = {}", quoted(test.field(), '\''));
                let wanted = wanted_rows(test.check(), &field, &mut bindings);
                Tree::literal(self.has_rows(&wanted, row_by_row), holds)
            };
            part.fold(term, Tree::all, Tree::any)
        }));
        let is_indexed = plan.needs_marker().then(|| Tree::Is(self.is_indexed()));
        let terms = Tree::all([terms].into_iter().chain(is_indexed));
        let Ok(sql) = skeleton::<_, Infallible>(&terms, join, |term, _| Ok(term.clone()));
        bindings.finish(&sql, self.first_parameter, SIGNS)
    }

    /// A condition for the rows of your table that the side table lacks. Filters leave those out.
    pub fn unencoded(&self) -> Condition<Param> {
        Bindings::new(Placeholders::Numbered).finish(&self.is_indexed(), 1, SIGNS).negated()
    }

    fn is_indexed(&self) -> String {
        self.has_rows(&[vec!["1 = 1".to_owned()]], true)
    }

    /// That for one of these lists, the document has a row for every condition in it.
    fn has_rows(&self, alternatives: &[Vec<String>], row_by_row: bool) -> String {
        let side = identifier(&self.name);
        let id: Vec<_> =
            self.qualifier.iter().chain([&self.id_column]).map(|name| identifier(name)).collect();
        let id = id.join(".");
        // Unqualified, a key column with one of our names would be ours inside the subquery.
        let is_hidden = self.qualifier.is_empty()
            && ["doc", "field", "kind", VALUE]
                .iter()
                .any(|name| name.eq_ignore_ascii_case(&self.id_column));
        if row_by_row && !is_hidden {
            let alias = alias_besides(self.qualifier.last().map(String::as_str));
            let exists = |row| {
                format!("EXISTS (SELECT 1 FROM {side} AS {alias} WHERE doc = {id} AND {row})")
            };
            return any(alternatives
                .iter()
                .map(|rows| all(rows.iter().map(exists).collect()))
                .collect());
        }
        // SQLite joins compound selects from the left, and the intersection comes first.
        let select = |row: &String| format!("SELECT doc FROM {side} WHERE {row}");
        let intersect =
            |rows: &Vec<String>| rows.iter().map(select).collect::<Vec<_>>().join(" INTERSECT ");
        let documents = alternatives.iter().map(intersect).collect::<Vec<_>>().join(" UNION ALL ");
        format!("({id} IN ({documents}) AND {id} IS NOT NULL)")
    }
}

/// The argument of [`SideTable::has_rows`] for a check on the rows that meet `field`.
fn wanted_rows(check: &Check, field: &str, bindings: &mut Bindings) -> Vec<Vec<String>> {
    let unhex = |hex: &str| format!("unhex({hex})");
    let text = |bytes: Vec<u8>| Param::Text(hex::encode(bytes));
    let valued = format!("{field} AND kind IN ({SOLE}, {SEVERAL})");
    let range = match check {
        Check::Exists => return vec![vec![format!("{field} AND kind = {PRESENT}")]],
        Check::OneOf(values) => {
            let encoded =
                values.iter().map(|value| text(ordered::encode(value.as_ref()))).collect();
            return vec![vec![format!(
                "{valued} AND {VALUE} {}",
                one_of(bindings, encoded, unhex)
            )]];
        }
        Check::Range(range) => range,
    };
    let interval = ordered::interval(range);
    let start = unhex(&bindings.bind(text(interval.start)));
    let end = unhex(&bindings.bind(text(interval.end)));
    let between = |start: &str, end: &str| format!("{VALUE} >= {start} AND {VALUE} < {end}");
    if range.comparisons().count() == 1 {
        return vec![vec![format!("{valued} AND {}", between(&start, &end))]];
    }
    let whole = ordered::all_of(range.scalar_type());
    let [first, last] = [whole.start, whole.end].map(|edge| format!("x'{}'", hex::encode(edge)));
    let of_kind =
        |kind, start, end| format!("{field} AND kind = {kind} AND {}", between(start, end));
    vec![
        vec![of_kind(SEVERAL, &start, &last), of_kind(SEVERAL, &first, &end)],
        vec![of_kind(SOLE, &start, &end)],
    ]
}

impl Compiler for SideTable {
    fn query(&self, filter: &Filter) -> Result<Query, Error> {
        Ok(Query::Sql(self.compile(filter)))
    }

    fn setup(&self, _: &str, _: &Filter) -> Setup {
        Setup::statements(self.create_sql())
    }

    fn derive(&self, document: &Canonical) -> Result<Option<Value>, DocumentError> {
        Ok(Some(json!({"version": 1, "rows": Self::rows(document)})))
    }

    fn find_unencoded(&self) -> Option<Query> {
        Some(Query::Sql(self.unencoded()))
    }
}
