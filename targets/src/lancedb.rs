//! LanceDB's SQL filter, on typed columns or the members of a struct. It has no parameters, so
//! values are literals, each of its column's type.

use std::ops::Bound::{self, Excluded, Included, Unbounded};
use std::ops::Range;

use filterc::columns::{Column, ColumnType, Columns, Place, Set, Values, narrow};
use filterc::plan::{Check, Plan, Test};
use filterc::schema::TimestampFormat;
use filterc::{Canonical, DocumentError, Error, Filter, ScalarRef};
use serde_json::{Value, json};

use crate::options::{self, COLUMNS, PAYLOAD_KEY, SCHEMA};
use crate::target::Compiler;
use crate::tree::Tree;
use crate::{OptionError, Query, Setup, Spec, Stores};

pub const AS_IT_IS: Spec = Spec {
    name: "lancedb",
    engine: "lancedb",
    about: "Typed columns or a struct in LanceDB",
    complete: false,
    stores: Stores::AsIs,
    options: &[SCHEMA, COLUMNS, PAYLOAD_KEY],
    needs: &[COLUMNS.name],
    open,
};

const SECOND: i64 = 1_000_000;
/// The years from about 1680 to 2260, which even a timestamp in nanoseconds has.
const IN_EVERY_UNIT: Range<i64> = -9_100_000_000 * SECOND..9_100_000_000 * SECOND;
const CAVEAT: &str =
    "Search with prefilter=True. Otherwise LanceDB filters after ranking, and hits are lost.";

type Sql = Tree<String>;

struct LanceDb {
    columns: Columns,
    /// Empty, or the struct and a dot.
    prefix: String,
}

fn open(values: &options::Values) -> Result<Box<dyn Compiler>, OptionError> {
    let parents = values.text(&PAYLOAD_KEY).into_iter().flat_map(|key| key.split('.'));
    Ok(Box::new(LanceDb {
        columns: values.columns().cloned().unwrap_or_default(),
        prefix: parents.map(|parent| quoted(parent, "`") + ".").collect(),
    }))
}

fn quoted(text: &str, quote: &str) -> String {
    format!("{quote}{}{quote}", text.replace(quote, &quote.repeat(2)))
}

impl LanceDb {
    fn test(&self, plan: &Plan, test: &Test, holds: bool) -> Result<Sql, Error> {
        let refuse = |reason| plan.not_expressible(test, reason, "keep it as text or as a number");
        let Place::Column(column) = self.columns.place(plan, test)? else {
            return Err(refuse("it lies in a JSON column"));
        };
        let name = format!("{}{}", self.prefix, quoted(&column.name, "`"));
        if *test.check() == Check::Exists {
            return Ok(Tree::Leaf(format!("{name} IS {}NULL", if holds { "NOT " } else { "" })));
        }
        let mut sides = Vec::new();
        for side in test.check().sides(column.is_array) {
            sides.push(match narrow(&side, column.column_type).values() {
                Some(values) => passes(&name, column, values).map_err(refuse)?,
                None => Tree::FALSE,
            });
        }
        let passes = Tree::all(sides);
        Ok(match (holds, column.is_array) {
            (true, _) => passes,
            (false, true) => passes.signed(false, |sql| format!("({sql}) IS NOT TRUE")),
            // Unlike `IS NOT TRUE`, this keeps the index.
            (false, false) => Tree::any([
                Tree::Leaf(format!("{name} IS NULL")),
                passes.signed(false, |sql| format!("NOT ({sql})")),
            ]),
        })
    }
}

fn passes(name: &str, column: &Column, values: Values<'_>) -> Result<Sql, &'static str> {
    let is_array = column.is_array;
    Ok(match values {
        Values::Text(set) => within(name, is_array, set, |text| quoted(text, "'")),
        Values::Boolean(set) => within(name, is_array, set, bool::to_string),
        Values::Integer(set) => within(name, is_array, set, integer),
        Values::Float(set) => within(name, is_array, set, |float| format!("{float:?}")),
        Values::Instant(_) if is_array => return Err("it is a list of dates or times"),
        Values::Instant(periods) => {
            let edge = |sign, micros| Tree::Leaf(instant(name, column.column_type, sign, micros));
            Tree::any(periods.iter().map(|p| Tree::all([edge(">=", p.start), edge("<", p.end)])))
        }
        Values::Decimal(_) | Values::Uuid(_) => return Err("LanceDB would cast the operand"),
    })
}

/// A bare literal is an error if the column is too narrow for it.
fn integer(value: &i64) -> String {
    if (0..=127).contains(value) { value.to_string() } else { format!("CAST('{value}' AS BIGINT)") }
}

fn within<T>(name: &str, is_array: bool, set: Set<T>, literal: impl Fn(&T) -> String) -> Sql {
    let edge = |bound: &Bound<T>, sign: &str, extreme: &str| {
        let value = if is_array { format!("array_{extreme}({name})") } else { name.to_owned() };
        match bound {
            Included(bound) => Some(Tree::Leaf(format!("{value} {sign}= {}", literal(bound)))),
            Excluded(bound) => Some(Tree::Leaf(format!("{value} {sign} {}", literal(bound)))),
            Unbounded => None,
        }
    };
    match &set {
        Set::Between(lower, upper) => {
            Tree::all([edge(lower, ">", "max"), edge(upper, "<", "min")].into_iter().flatten())
        }
        Set::OneOf(values) => {
            let listed = values.iter().map(&literal).collect::<Vec<_>>().join(", ");
            Tree::Leaf(match (is_array, values.len()) {
                (true, _) => format!("array_has_any({name}, [{listed}])"),
                (false, 1) => format!("{name} = {listed}"),
                (false, _) => format!("{name} IN ({listed})"),
            })
        }
    }
}

/// A literal takes the column's unit, so it must be whole in each unit and within its range.
/// Without an offset it would take the column's time zone too.
fn instant(name: &str, column_type: ColumnType, sign: &str, micros: i64) -> String {
    let text = TimestampFormat::RFC_3339_MICROS.format(micros);
    match column_type {
        ColumnType::Date if micros == TimestampFormat::INSTANTS.end => {
            format!("{name} <= date '{}'", &text[..10])
        }
        ColumnType::Date => format!("{name} {sign} date '{}'", &text[..10]),
        _ if micros % SECOND == 0 && IN_EVERY_UNIT.contains(&micros) => {
            format!("{name} {sign} timestamp '{} {}+00:00'", &text[..10], &text[11..19])
        }
        _ => format!("CAST(CAST({name} AS TIMESTAMP(6)) AS BIGINT) {sign} {micros}"),
    }
}

/// The parser allows few levels of brackets, so `AND` gets none.
fn write(sql: Sql) -> String {
    let join = |parts: Vec<Sql>, word| parts.into_iter().map(write).collect::<Vec<_>>().join(word);
    match sql {
        Tree::Leaf(sql) => sql,
        Tree::All(parts) if parts.is_empty() => "true".to_owned(),
        Tree::Any(parts) if parts.is_empty() => "false".to_owned(),
        Tree::All(parts) => join(parts, " AND "),
        Tree::Any(parts) => format!("({})", join(parts, " OR ")),
    }
}

/// Whether the column holds this as it is. LanceDB would cast it without a word.
fn holds(column: &Column, stored: &Value) -> bool {
    let fits = |item| ScalarRef::from_json(item).is_some_and(|v| column.column_type.holds(v));
    match stored {
        Value::Array(items) => column.is_array && items.iter().all(fits),
        single => !column.is_array && fits(single),
    }
}

impl Compiler for LanceDb {
    fn query(&self, filter: &Filter) -> Result<Query, Error> {
        let plan = filter.plan();
        let sql =
            plan.try_fold(|test, holds| self.test(&plan, test, holds), Tree::all, Tree::any)?;
        Ok(Query::json(&json!({"sql": write(sql)})))
    }

    fn setup(&self, _: &str, _: &Filter) -> Setup {
        Setup::default().with_caveat(CAVEAT)
    }

    fn derive(&self, document: &Canonical) -> Result<Option<Value>, DocumentError> {
        for (key, stored) in document.as_value().as_object().into_iter().flatten() {
            let problem = match self.columns.fields.get(key) {
                None => "has no column, so LanceDB would drop or refuse it",
                Some(_) if stored.is_null() => "is null, which LanceDB stores as missing",
                Some(column) if !holds(column, stored) => "does not have its column's type",
                Some(_) => continue,
            };
            return Err(DocumentError::new(key, problem));
        }
        Ok(None)
    }

    /// With every column, since LanceDB drops those that a batch's first row lacks.
    fn own_fields(&self, document: &Canonical) -> Value {
        let cell = |(field, column): (&String, &Column)| {
            (column.name.clone(), document.as_value()[field].clone())
        };
        self.columns.fields.iter().map(cell).collect()
    }
}
