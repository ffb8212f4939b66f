//! PostgreSQL, over a `jsonb` column. Equality is containment, which a GIN index serves. A range
//! has one arm for a single value and one for a list, and one btree serves both.

use std::convert::Infallible;
use std::ops::Bound;

use filterc::columns::Rest;
use filterc::plan::{Check, Range, Test};
use filterc::schema::Schema;
use filterc::{Filter, Scalar, ScalarType};
use serde_json::Value;

use super::containment::{Chosen, LONGEST_LIST};
use super::range_sets::RangeSets;
use super::{bind, bind_list, create_index, identifier, literal};
use crate::indexes::useful_indexes;
use crate::parameters::Bindings;
use crate::shape::Shape;
use crate::terms::{all, any, skeleton};
use crate::{Condition, Dialect, Placeholders};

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
        let names = self.table.iter().chain([&self.column]).map(|name| identifier(name));
        let (plan, column) = (filter.plan(), names.collect::<Vec<_>>().join("."));
        let mut bindings =
            Bindings::new(Dialect::Postgres, self.placeholders, self.first_parameter);
        let contained = Chosen::among(plan.root(), &|_| true);
        let mut json =
            JsonColumn { column: &column, contained: &contained, bindings: &mut bindings };
        let sets = RangeSets::among(plan.root());
        let Ok(sql) = skeleton::<Infallible>(&plan, |test, holds| {
            Ok(match sets.of(test) {
                None => json.test(test, holds, Shape::of(&self.schema, test.field())),
                Some([]) => String::new(),
                Some(ranges) if holds => json.any_range(test.field(), ranges),
                Some(ranges) => format!("{} IS NOT TRUE", json.any_range(test.field(), ranges)),
            })
        });
        bindings.finish(&sql).map(|param| param.to_string())
    }

    /// The `CREATE INDEX` statements on `table` that can serve the filter.
    ///
    /// Once a btree index exists, PostgreSQL refuses rows whose field takes more than about 2,700
    /// bytes. Leave it out for fields that can be so long.
    pub fn indexes(&self, table: &str, filter: &Filter) -> Vec<String> {
        let (plan, table, rest) =
            (filter.plan(), [table.to_owned()], Rest::new(&self.column, true));
        let contained = Chosen::among(plan.root(), &|_| true);
        useful_indexes(&plan, |test| json_index(&table, &rest, test, &contained, self.placeholders))
    }
}

pub fn as_jsonb(column: String, rest: &Rest) -> String {
    if rest.is_jsonb { column } else { format!("({column}::jsonb)") }
}

pub fn json_index(
    table: &[String],
    rest: &Rest,
    test: &Test,
    contained: &Chosen,
    placeholders: Placeholders,
) -> Option<String> {
    let (field, column) = (test.field(), as_jsonb(identifier(&rest.name), rest));
    let (name, definition) = match test.check() {
        Check::Range(range) if range.scalar_type() == ScalarType::String => {
            ([field, "text"], format!("({})", as_text(&column, field)))
        }
        Check::Exists if placeholders != Placeholders::Question => {
            (["all", "gin"], format!("USING gin ({column})"))
        }
        _ if contained.contains(test) => (["all", "gin"], format!("USING gin ({column})")),
        Check::OneOf(values) if values.len() <= LONGEST_LIST => return None,
        _ => ([field, "jsonb"], format!("({})", as_json(&column, field))),
    };
    Some(create_index(table, &[&rest.name, name[0], name[1]], &definition))
}

/// Writes tests on an expression of type `jsonb`.
pub struct JsonColumn<'a> {
    pub column: &'a str,
    pub contained: &'a Chosen,
    pub bindings: &'a mut Bindings,
}

impl JsonColumn<'_> {
    fn bind(&mut self, text: String) -> String {
        bind(self.bindings, text)
    }

    /// One `jsonb` value, or `ANY` of several.
    fn bind_any(&mut self, items: Vec<String>) -> String {
        match items.as_slice() {
            [only] => format!("{}::jsonb", self.bind(only.clone())),
            _ => format!("ANY ({}::jsonb[])", bind_list(self.bindings, &items)),
        }
    }

    /// Where `?` is the placeholder, the operators `?` and `@?` cannot be written.
    fn has_question_mark(&self) -> bool {
        self.bindings.placeholders != Placeholders::Question
    }

    pub fn test(&mut self, test: &Test, holds: bool, shape: Shape) -> String {
        let field = test.field();
        let sql = match test.check() {
            Check::Exists if self.has_question_mark() => {
                format!("{} ? {}", self.column, literal(field))
            }
            Check::Exists => format!("{} IS NOT NULL", as_json(self.column, field)),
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
            return format!("{} = {}", as_text(self.column, field), self.bind(text.clone()));
        }
        // At the top level, a list contains its items and a value contains itself.
        format!("{} @> {}", as_json(self.column, field), self.bind_any(json_texts(values)))
    }

    fn long_list(&mut self, field: &str, values: &[Scalar], shape: Shape) -> String {
        let json = as_json(self.column, field);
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

    /// Each as a sign and an operand, for text or for `jsonb`.
    pub fn bounds(&mut self, range: &Range) -> Vec<String> {
        let bound = |(sign, bound): (_, &Scalar)| match bound {
            Scalar::String(bound) => format!("{sign} {}", self.bind(bound.clone())),
            number => format!("{sign} {}::jsonb", self.bind(number.to_string())),
        };
        range.comparisons().map(bound).collect()
    }

    fn range(&mut self, field: &str, range: &Range, shape: Shape) -> String {
        let (json, text) = (as_json(self.column, field), as_text(self.column, field));
        let scalar_type = range.scalar_type();
        let value = if scalar_type == ScalarType::String { &text } else { &json };
        let mut single: Vec<_> =
            self.bounds(range).iter().map(|bound| format!("{value} {bound}")).collect();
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
            match self.has_question_mark() {
                true => format!("{json} @? {path}::jsonpath"),
                false => format!("jsonb_path_exists({json}, {path}::jsonpath, silent => true)"),
            }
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

pub fn as_json(column: &str, field: &str) -> String {
    format!("({column} -> {})", literal(field))
}

/// The C collation orders by bytes, whatever the database's own.
pub fn as_text(column: &str, field: &str) -> String {
    format!("({column} ->> {}) COLLATE \"C\"", literal(field))
}

/// The stretch of jsonb's order that holds the non-empty lists.
pub fn is_list(json: &str) -> String {
    format!("{json} >= '[null]' AND {json} < '{{}}'")
}
