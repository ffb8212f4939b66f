//! Each test has two arms. One compares `json_extract`, the other searches a list with
//! `json_each`. A list extracts as text that starts with `[`, so one index serves both.

use std::convert::Infallible;

use filterc::Filter;
use filterc::plan::{Check, Test};
use filterc::schema::Schema;

use super::json_value::{Comparisons, Operand};
use super::{alias_besides, create_index, literal};
use crate::indexes::useful_indexes;
use crate::parameters::Bindings;
use crate::shape::Shape;
use crate::terms::{any, column, identifier, skeleton};
use crate::{Condition, Dialect, Param, Placeholders};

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
    placeholders: Placeholders,
    schema: Schema,
    is_modern: bool,
}

impl Sqlite {
    /// A compiler for the column with this name.
    pub fn new(column: impl Into<String>) -> Self {
        Self {
            column: column.into(),
            table: None,
            first_parameter: 1,
            placeholders: Placeholders::Numbered,
            schema: Schema::default(),
            is_modern: false,
        }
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

    /// Chooses the placeholder style.
    #[must_use]
    pub fn placeholders(self, placeholders: Placeholders) -> Self {
        Self { placeholders, ..self }
    }

    /// Relies on SQLite 3.47 or later. An index can then serve any field, not only one whose name
    /// has just ASCII letters, digits, spaces, `_` and `-`.
    #[must_use]
    pub fn modern(self) -> Self {
        Self { is_modern: true, ..self }
    }

    /// Compiles a filter. Values are bound; field names are quoted into the SQL where an expression
    /// index can serve them, because it does so only if its path is spelled out.
    pub fn compile(&self, filter: &Filter) -> Condition<Param> {
        let table = self.table.as_deref();
        let source = Source::new(column(table, &self.column), table, &self.column, self.is_modern);
        let mut bindings = Bindings::new(Dialect::Sqlite, self.placeholders, self.first_parameter);
        let Ok(sql) = skeleton::<Infallible>(&filter.plan(), |test, holds| {
            Ok(source.test(test, holds, Shape::of(&self.schema, test.field()), &mut bindings))
        });
        bindings.finish(&sql)
    }

    /// The `CREATE INDEX` statements on `table` that can serve the filter.
    pub fn indexes(&self, table: &str, filter: &Filter) -> Vec<String> {
        useful_indexes(&filter.plan(), |test| {
            json_index(&[table.to_owned()], &self.column, test, &self.schema, self.is_modern)
        })
    }
}

pub fn json_index(
    table: &[String],
    column: &str,
    test: &Test,
    schema: &Schema,
    is_modern: bool,
) -> Option<String> {
    let field = test.field();
    if *test.check() == Check::Exists || Shape::of(schema, field).is_declared_list() {
        return None;
    }
    let key = format!("json_extract({}, {})", identifier(column), path(field, is_modern)?);
    create_index(table, &[column, field], &key)
}

/// A column, and how a subquery reaches it.
pub struct Source {
    pub column: String,
    alias: &'static str,
    is_hidden: bool,
    is_modern: bool,
}

/// The rows of a `json_each`.
pub struct Each {
    from: String,
    pub row: Operand,
}

impl Each {
    fn new(from: &str, document: &str, path: Option<&str>, row: &str) -> Self {
        let path = path.map(|path| format!(", {path}")).unwrap_or_default();
        Self {
            from: format!("{from}json_each({document}{path}) AS {row}"),
            row: Operand::new(document, &format!("{row}.fullkey"))
                .read_as(format!("{row}.atom"), format!("{row}.type")),
        }
    }

    pub fn has(&self, condition: &str) -> String {
        format!("EXISTS (SELECT 1 FROM {} WHERE {condition})", self.from)
    }
}

impl Source {
    /// `column` is the SQL for the column `name` of `table`.
    pub fn new(column: String, table: Option<&str>, name: &str, is_modern: bool) -> Self {
        let is_taken = JSON_EACH_COLUMNS.iter().any(|taken| taken.eq_ignore_ascii_case(name));
        Self {
            column,
            alias: alias_besides(table),
            is_hidden: is_taken && table.is_none(),
            is_modern,
        }
    }

    pub fn each(&self, path: Option<&str>) -> Each {
        let (column, row) = (&self.column, self.alias);
        if !self.is_hidden {
            return Each::new("", column, path, row);
        }
        let from = format!("(SELECT {column} AS doc) AS {row}_row, ");
        Each::new(&from, &format!("{row}_row.doc"), path, row)
    }

    pub fn comparisons(&self, check: &Check, bindings: &mut Bindings) -> Vec<Comparisons> {
        Comparisons::alternatives(check, self.is_modern, bindings)
    }

    pub fn test(&self, test: &Test, holds: bool, shape: Shape, bindings: &mut Bindings) -> String {
        let sql = match path(test.field(), self.is_modern) {
            Some(path) if *test.check() == Check::Exists => {
                let kind = Operand::new(&self.column, &path).kind;
                return format!("{kind} IS {}NULL", if holds { "NOT " } else { "" });
            }
            Some(path) => self.at_path(&path, &self.comparisons(test.check(), bindings), shape),
            None => self.under_key(test, shape, bindings),
        };
        if holds { sql } else { format!("({sql}) IS NOT 1") }
    }

    fn at_path(&self, path: &str, alternatives: &[Comparisons], shape: Shape) -> String {
        // A string that only looks like a list comes out of `json_each` as its one item, which
        // gives the right answer too.
        let in_list = in_list(&self.each(Some(path)), alternatives);
        if shape.is_declared_list() {
            // No index narrows down lists, and `json_each` reads a single value as well.
            return in_list;
        }
        let field = Operand::new(&self.column, path);
        let mut arms: Vec<_> =
            alternatives.iter().map(|one| one.on_extracted(&field, shape)).collect();
        if shape.may_be_list {
            arms.push(format!(r"({} BETWEEN '[' AND '\' AND {in_list})", field.value));
        }
        any(arms)
    }

    fn under_key(&self, test: &Test, shape: Shape, bindings: &mut Bindings) -> String {
        let (entries, entry) = (self.each(None), self.alias);
        let is_field = format!("{entry}.key = {}", bindings.bind(Param::Text(test.field().into())));
        if *test.check() == Check::Exists {
            return entries.has(&is_field);
        }
        let alternatives = self.comparisons(test.check(), bindings);
        let mut arms: Vec<_> = alternatives.iter().map(|one| one.on_row(&entries.row)).collect();
        if shape.may_be_list {
            let list = format!("iif({entry}.type = 'array', {entry}.value, NULL)");
            arms.push(in_list(
                &Each::new("", &list, None, &format!("{entry}_item")),
                &alternatives,
            ));
        }
        entries.has(&format!("{is_field} AND {}", any(arms)))
    }
}

pub fn in_list(items: &Each, alternatives: &[Comparisons]) -> String {
    any(alternatives
        .iter()
        .map(|one| one.on_some_row(&items.row, |item| items.has(item)))
        .collect())
}

/// Plain names are spelled as people spell them, so that existing indexes match. SQLite before 3.47
/// compares a path with a key as it is escaped, so only names that no writer escapes have one there.
fn path(field: &str, is_modern: bool) -> Option<String> {
    let has_only =
        |others: &str| field.chars().all(|c| c.is_ascii_alphanumeric() || others.contains(c));
    if has_only("_") {
        return Some(literal(&format!("$.{field}")));
    }
    (is_modern || has_only("_ -"))
        .then(|| literal(&format!("$.{}", serde_json::Value::from(field))))
}
