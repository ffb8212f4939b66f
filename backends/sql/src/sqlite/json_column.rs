//! Each test has two arms. One compares `json_extract`, the other searches a list with
//! `json_each`. A list extracts as text that starts with `[`, so one index serves both.

use std::ops::Bound;

use filterc::plan::{Check, Range, Test};
use filterc::schema::Schema;
use filterc::{Filter, Scalar, ScalarRef, ScalarType};

use super::{Bindings, Param, alias_besides, literal};
use crate::condition::{
    Condition, Shape, all, any, column, identifier, index_name, useful_indexes,
};

/// The columns of `json_each`, which would hide an unqualified column of the same name.
const JSON_EACH_COLUMNS: [&str; 13] = [
    "key", "value", "type", "atom", "id", "parent", "fullkey", "path", "json", "root", "rowid",
    "oid", "_rowid_",
];

/// Compiles filters for a SQLite column that holds a JSON object as text or JSONB.
#[derive(Clone, Debug)]
pub struct Sqlite {
    column: String,
    table: Option<String>,
    first_parameter: usize,
    schema: Schema,
}

impl Sqlite {
    /// A compiler for the column with this name.
    pub fn new(column: impl Into<String>) -> Self {
        Self { column: column.into(), table: None, first_parameter: 1, schema: Schema::default() }
    }

    /// Qualifies the column with a table name or alias.
    #[must_use]
    pub fn table(self, alias: impl Into<String>) -> Self {
        Self { table: Some(alias.into()), ..self }
    }

    /// Numbers placeholders from here instead of from `?1`.
    #[must_use]
    pub fn first_parameter(self, number: usize) -> Self {
        Self { first_parameter: number, ..self }
    }

    /// Emits simpler SQL, exact on rows that obey the schema.
    #[must_use]
    pub fn schema(self, schema: Schema) -> Self {
        Self { schema, ..self }
    }

    /// Compiles a filter. Values are bound; field names are quoted into the SQL, because an
    /// expression index is used only if its path is spelled out.
    pub fn compile(&self, filter: &Filter) -> Condition<Param> {
        let mut bindings = Bindings::starting_at(self.first_parameter);
        let sql = filter.plan().fold(|test, holds| self.test(test, holds, &mut bindings), all, any);
        Condition { sql, params: bindings.params }
    }

    /// The `CREATE INDEX` statements on `table` that can serve the filter.
    pub fn indexes(&self, table: &str, filter: &Filter) -> Vec<String> {
        useful_indexes(&filter.plan(), |test| {
            let field = test.field();
            if *test.check() == Check::Exists || Shape::of(&self.schema, field).is_declared_list() {
                return None;
            }
            let name = index_name(&[table, &self.column, field]);
            let (table, column, path) = (identifier(table), identifier(&self.column), path(field));
            Some(format!(
                "CREATE INDEX IF NOT EXISTS {name} ON {table} (json_extract({column}, {path}))"
            ))
        })
    }

    fn test(&self, test: &Test, holds: bool, bindings: &mut Bindings) -> String {
        let (column, path) = (column(self.table.as_deref(), &self.column), path(test.field()));
        let (value, kind) =
            (format!("json_extract({column}, {path})"), format!("json_type({column}, {path})"));
        let shape = Shape::of(&self.schema, test.field());

        // Alternatives, each a list of comparisons that must all be met.
        let alternatives: Vec<Comparisons> = match test.check() {
            Check::Exists => return format!("{kind} IS {}NULL", if holds { "NOT " } else { "" }),
            Check::OneOf(values) => (values.chunk_by(|a, b| a.scalar_type() == b.scalar_type()))
                .map(|same_type| Comparisons::one_of(same_type, bindings))
                .collect(),
            Check::Range(range) => vec![Comparisons::range(range, bindings)],
        };

        let in_list =
            || any(alternatives.iter().map(|one| self.in_list(one, &column, &path)).collect());
        let mut arms: Vec<_> =
            alternatives.iter().map(|one| one.on_scalar(&value, &kind, shape)).collect();
        if shape.is_declared_list() {
            // No index narrows down lists, and `json_each` reads a single value as well.
            arms = vec![in_list()];
        } else if shape.may_be_list {
            arms.push(format!(r"({value} BETWEEN '[' AND '\' AND {})", in_list()));
        }
        if holds { any(arms) } else { format!("({}) IS NOT 1", any(arms)) }
    }

    /// Each comparison may be met by another item. A string that only looks like a list comes out
    /// of `json_each` as its one item, which gives the right answer too.
    fn in_list(&self, comparisons: &Comparisons, column: &str, path: &str) -> String {
        let item = alias_besides(self.table.as_deref());
        let is_hidden =
            JSON_EACH_COLUMNS.iter().any(|name| name.eq_ignore_ascii_case(&self.column));
        let items = if is_hidden && self.table.is_none() {
            format!(
                "(SELECT {column} AS doc) AS {item}_row, json_each({item}_row.doc, {path}) AS {item}"
            )
        } else {
            format!("json_each({column}, {path}) AS {item}")
        };
        let types = json_types(comparisons.scalar_type);
        let exists = |rhs| {
            format!(
                "EXISTS (SELECT 1 FROM {items} WHERE {item}.atom {rhs} AND {item}.type {types})"
            )
        };
        all(comparisons.right_sides.iter().map(exists).collect())
    }
}

/// Comparisons with values of one type.
struct Comparisons {
    scalar_type: ScalarType,
    /// Such as `>= ?1`.
    right_sides: Vec<String>,
    /// Closes an open range at the end of its type: SQLite sorts all numbers below all text.
    fence: Option<&'static str>,
    /// Whether something of another JSON type could pass: `json_extract` gives 0 and 1 for
    /// booleans, and text for lists and objects. Asking for the type means reading the row.
    admits_impostor: bool,
}

impl Comparisons {
    fn one_of(values: &[Scalar], bindings: &mut Bindings) -> Self {
        let admits_impostor = values.iter().any(|value| match value {
            Scalar::Bool(_) => true,
            Scalar::Number(number) => matches!(number.as_i64(), Some(0 | 1)),
            Scalar::String(text) => text.starts_with(['[', '{']),
        });
        let right_sides =
            vec![bindings.one_of(values.iter().map(Param::from).collect(), str::to_owned)];
        Self { scalar_type: values[0].scalar_type(), right_sides, fence: None, admits_impostor }
    }

    fn range(range: &Range, bindings: &mut Bindings) -> Self {
        let value = |bound| match bound {
            Bound::Included(value) | Bound::Excluded(value) => Some(value),
            Bound::Unbounded => None,
        };
        let (lower, upper) = (value(range.lower()), value(range.upper()));
        let (fence, admits_impostor) = match range.scalar_type() {
            ScalarType::String => {
                (lower.is_none().then_some(">= ''"), upper.is_none_or(|upper| upper >= "[".into()))
            }
            _ => (
                upper.is_none().then_some("< ''"),
                lower.is_none_or(|lower| lower <= ScalarRef::from(1)),
            ),
        };
        let right_sides = range
            .comparisons()
            .map(|(sign, bound)| format!("{sign} {}", bindings.bind(bound.into())))
            .collect();
        Self { scalar_type: range.scalar_type(), right_sides, fence, admits_impostor }
    }

    fn on_scalar(&self, value: &str, kind: &str, shape: Shape) -> String {
        let mut terms: Vec<_> =
            self.right_sides.iter().map(|rhs| format!("{value} {rhs}")).collect();
        if !shape.is_single(self.scalar_type) {
            terms.extend(self.fence.map(|fence| format!("{value} {fence}")));
            terms.extend(
                self.admits_impostor.then(|| format!("{kind} {}", json_types(self.scalar_type))),
            );
        }
        all(terms)
    }
}

fn json_types(scalar_type: ScalarType) -> &'static str {
    match scalar_type {
        ScalarType::Bool => "IN ('true', 'false')",
        ScalarType::Number => "IN ('integer', 'real')",
        ScalarType::String => "= 'text'",
    }
}

/// Plain names are spelled as people spell them, so that existing indexes match.
fn path(field: &str) -> String {
    if field.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_') {
        literal(&format!("$.{field}"))
    } else {
        literal(&format!("$.{}", serde_json::Value::from(field)))
    }
}
