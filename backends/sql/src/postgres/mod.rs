//! PostgreSQL, over a `jsonb` column. Equality is containment, which a GIN index serves. A range
//! has one arm for a single value and one for a list, and one btree serves both.

mod containment;

use std::ops::Bound;

use filterc::plan::{Check, Range, Test};
use filterc::schema::Schema;
use filterc::{Filter, Scalar, ScalarType};
use serde_json::Value;

use crate::condition::{
    Condition, Shape, all, any, column, identifier, index_name, useful_indexes,
};
use containment::{Chosen, LONGEST_LIST};

/// How a driver spells its placeholders.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Placeholders {
    /// `$1`, `$2`, …: rust-postgres, sqlx, node-postgres, asyncpg.
    #[default]
    Dollar,
    /// `%s`: psycopg.
    Percent,
}

/// Compiles filters for a PostgreSQL `jsonb` column, with no extension or helper function.
///
/// Every parameter is text and is cast in the SQL, so no driver can round a number or read a date.
#[derive(Clone, Debug)]
pub struct Postgres {
    column: String,
    table: Option<String>,
    first_parameter: usize,
    placeholders: Placeholders,
    schema: Schema,
}

impl Postgres {
    /// A compiler for the column with this name.
    pub fn new(column: impl Into<String>) -> Self {
        let (placeholders, schema) = Default::default();
        Self { column: column.into(), table: None, first_parameter: 1, placeholders, schema }
    }

    /// Qualifies the column with a table name or alias.
    #[must_use]
    pub fn table(self, alias: impl Into<String>) -> Self {
        Self { table: Some(alias.into()), ..self }
    }

    /// Numbers placeholders from here instead of from `$1`.
    #[must_use]
    pub fn first_parameter(self, number: usize) -> Self {
        Self { first_parameter: number, ..self }
    }

    /// Chooses the placeholder style.
    #[must_use]
    pub fn placeholders(self, placeholders: Placeholders) -> Self {
        Self { placeholders, ..self }
    }

    /// Emits simpler SQL, exact on rows that obey the schema.
    #[must_use]
    pub fn schema(self, schema: Schema) -> Self {
        Self { schema, ..self }
    }

    /// Compiles a filter. Values are bound; field names are quoted into the SQL, because an
    /// expression index is used only if its key is spelled out.
    pub fn compile(&self, filter: &Filter) -> Condition<String> {
        let mut column = column(self.table.as_deref(), &self.column);
        if self.placeholders == Placeholders::Percent {
            column = column.replace('%', "%%");
        }
        let plan = filter.plan();
        let mut writer = Writer {
            options: self,
            column,
            params: Vec::new(),
            contained: Chosen::among(plan.root()),
        };
        let sql = plan.fold(|test, holds| writer.test(test, holds), all, any);
        Condition { sql, params: writer.params }
    }

    /// The `CREATE INDEX` statements on `table` that can serve the filter.
    ///
    /// Once a btree index exists, PostgreSQL refuses rows whose field takes more than about 2,700
    /// bytes. Leave it out for fields that can be so long.
    pub fn indexes(&self, table: &str, filter: &Filter) -> Vec<String> {
        let (plan, column) = (filter.plan(), identifier(&self.column));
        let contained = Chosen::among(plan.root());
        useful_indexes(&plan, |test| {
            let field = test.field();
            let (name, definition) = match test.check() {
                Check::Range(range) if range.scalar_type() == ScalarType::String => {
                    ([field, "text"], format!("({})", as_text(&column, field)))
                }
                Check::Exists => (["all", "gin"], format!("USING gin ({column})")),
                _ if contained.contains(test) => (["all", "gin"], format!("USING gin ({column})")),
                Check::OneOf(values) if values.len() <= LONGEST_LIST => return None,
                _ => ([field, "jsonb"], format!("({})", as_json(&column, field))),
            };
            let name = index_name(&[table, &self.column, name[0], name[1]]);
            Some(format!("CREATE INDEX IF NOT EXISTS {name} ON {} {definition}", identifier(table)))
        })
    }
}

struct Writer<'a> {
    options: &'a Postgres,
    column: String,
    params: Vec<String>,
    contained: Chosen,
}

impl Writer<'_> {
    /// Call in the order of the SQL text, and use each result once: `%s` has no number.
    fn bind(&mut self, text: String) -> String {
        let number = self.options.first_parameter.saturating_add(self.params.len());
        self.params.push(text);
        match self.options.placeholders {
            Placeholders::Dollar => format!("${number}::text"),
            Placeholders::Percent => "%s::text".to_owned(),
        }
    }

    /// One `jsonb` value, or `ANY` of several. The planner folds this into a constant, which it
    /// does not do for a cast from an array literal. Compact JSON has no line break.
    fn bind_any(&mut self, items: Vec<String>) -> String {
        let bound = self.bind(items.join("\n"));
        match items.len() {
            1 => format!("{bound}::jsonb"),
            _ => format!("ANY (string_to_array({bound}, chr(10))::jsonb[])"),
        }
    }

    fn test(&mut self, test: &Test, holds: bool) -> String {
        let (field, shape) = (test.field(), Shape::of(&self.options.schema, test.field()));
        let sql = match test.check() {
            Check::Exists => format!("{} ? {}", self.column, literal(field)),
            Check::OneOf(values) if values.len() > LONGEST_LIST => {
                self.long_list(field, values, shape)
            }
            Check::OneOf(values) if self.contained.contains(test) => {
                self.contains(field, values, shape)
            }
            Check::OneOf(values) => self.without_index(field, values, shape),
            Check::Range(range) => self.range(field, range, shape),
        };
        if holds { sql } else { format!("({sql}) IS NOT TRUE") }
    }

    fn contains(&mut self, field: &str, values: &[Scalar], shape: Shape) -> String {
        let key = Value::from(field);
        let mut patterns: Vec<_> =
            values.iter().map(|value| format!("{{{key}:{value}}}")).collect();
        if shape.may_be_list {
            patterns.extend(values.iter().map(|value| format!("{{{key}:[{value}]}}")));
        }
        if shape.is_declared_list() {
            // They are tried in order.
            patterns.rotate_left(values.len());
        }
        let patterns = self.bind_any(patterns);
        format!("{} @> {patterns}", self.column)
    }

    /// The cheaper test where no index is to serve, as under negation.
    fn without_index(&mut self, field: &str, values: &[Scalar], shape: Shape) -> String {
        if let [Scalar::String(text)] = values
            && shape.is_single(ScalarType::String)
        {
            return format!("{} = {}", as_text(&self.column, field), self.bind(text.clone()));
        }
        // At the top level, a list contains its items and a value contains itself.
        format!("{} @> {}", as_json(&self.column, field), self.bind_any(json_texts(values)))
    }

    fn long_list(&mut self, field: &str, values: &[Scalar], shape: Shape) -> String {
        let json = as_json(&self.column, field);
        let mut arms = vec![format!("{json} = {}", self.bind_any(json_texts(values)))];
        if shape.may_be_list {
            // `jsonb_array_elements` would raise on a scalar if the planner ran it first.
            let items = format!("jsonb_path_query({json}, 'strict $[*]', silent => true)");
            let wanted = self.bind_any(json_texts(values));
            let found =
                format!("EXISTS (SELECT FROM {items} AS fv (item) WHERE fv.item = {wanted})");
            arms.push(format!("({} AND {found})", is_list(&json)));
        }
        any(arms)
    }

    fn range(&mut self, field: &str, range: &Range, shape: Shape) -> String {
        let (json, text) = (as_json(&self.column, field), as_text(&self.column, field));
        let scalar_type = range.scalar_type();
        let mut single: Vec<_> = (range.comparisons())
            .map(|(sign, bound)| match bound {
                Scalar::String(bound) => format!("{text} {sign} {}", self.bind(bound.clone())),
                number => format!("{json} {sign} {}::jsonb", self.bind(number.to_string())),
            })
            .collect();
        if !shape.is_single(scalar_type) || shape.may_be_null {
            // In jsonb's order, numbers lie between strings and booleans.
            match (scalar_type, range.lower(), range.upper()) {
                (ScalarType::String, ..) | (_, Bound::Unbounded, _) => {
                    single.push(format!("jsonb_typeof({json}) = '{scalar_type}'"));
                }
                (_, _, Bound::Unbounded) => single.push(format!("{json} < 'false'")),
                _ => {}
            }
        }

        let single = all(single);
        if !shape.may_be_list {
            return single;
        }
        let in_list = range.comparisons().map(|(sign, bound)| {
            let path = self.bind(format!("strict $[*] ? (@ {sign} {bound})"));
            format!("{json} @? {path}::jsonpath")
        });
        let in_list: Vec<_> = in_list.collect();
        if scalar_type == ScalarType::String {
            let is_list = format!("{text} >= '[' AND {text} < chr(92)");
            return any(vec![single, all([vec![is_list], in_list].concat())]);
        }
        // The index settles the first half alone, which leaves one comparison for each row.
        let is_candidate = any(vec![single, is_list(&json)]);
        all(vec![is_candidate, any(vec![format!("{json} < 'false'"), all(in_list)])])
    }
}

fn json_texts(values: &[Scalar]) -> Vec<String> {
    values.iter().map(Scalar::to_string).collect()
}

fn as_json(column: &str, field: &str) -> String {
    format!("({column} -> {})", literal(field))
}

/// The C collation orders by bytes, whatever the database's own.
fn as_text(column: &str, field: &str) -> String {
    format!("({column} ->> {}) COLLATE \"C\"", literal(field))
}

/// The stretch of jsonb's order that holds the non-empty lists.
fn is_list(json: &str) -> String {
    format!("{json} >= '[null]' AND {json} < '{{}}'")
}

/// A string constant that means the same under any `standard_conforming_strings`, and in which no
/// driver can see a placeholder.
fn literal(text: &str) -> String {
    let is_plain = |c: char| !c.is_control() && !matches!(c, '\'' | '\\' | '%' | '$' | '?' | ':');
    if text.chars().all(is_plain) {
        return format!("'{text}'");
    }
    let escape = |c| if is_plain(c) { c.to_string() } else { format!("\\u{:04x}", u32::from(c)) };
    format!("E'{}'", text.chars().map(escape).collect::<String>())
}
