//! Bound values. Compilers write a mark for each, which becomes the driver's placeholder at the end.

use std::fmt;

use filterc::Scalar;
use serde::Serialize;

use crate::{Condition, Dialect};

/// Stands on both sides of a value's position. No name or literal can hold it.
const MARK: char = '\0';

/// How a driver spells its placeholders.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Placeholders {
    /// `$1`, `$2`, …: rust-postgres, sqlx, node-postgres, asyncpg.
    #[default]
    Dollar,
    /// `%s`: psycopg.
    Percent,
    /// The engine's own numbers: `?1` in SQLite, `$1` in the others.
    Numbered,
    /// `?`: JDBC, Knex. The SQL has no other question mark.
    Question,
    /// `:p1`, as for SQLAlchemy's `text()`; in DuckDB, `$p1`.
    Named,
    /// `%(p1)s`: psycopg with a dictionary.
    Pyformat,
}

/// A value to bind. With the `rusqlite` feature it implements `ToSql`. Only SQLite is given numbers.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(untagged)]
pub enum Param {
    /// Bind as `INTEGER`.
    Integer(i64),
    /// Bind as `REAL`.
    Real(f64),
    /// Bind as `TEXT`.
    Text(String),
}

impl From<&Scalar> for Param {
    fn from(value: &Scalar) -> Self {
        match value {
            Scalar::Bool(value) => Self::Integer((*value).into()),
            Scalar::Number(number) => {
                number.as_i64().map_or(Self::Real(number.to_f64()), Self::Integer)
            }
            Scalar::String(text) => Self::Text(text.clone()),
        }
    }
}

/// The bare value, without quotes.
impl fmt::Display for Param {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Integer(integer) => integer.fmt(f),
            Self::Real(real) => write!(f, "{real:?}"),
            Self::Text(text) => f.write_str(text),
        }
    }
}

/// The parameters of one condition.
pub(crate) struct Bindings {
    dialect: Dialect,
    pub placeholders: Placeholders,
    first: usize,
    params: Vec<Param>,
}

impl Bindings {
    pub fn new(dialect: Dialect, placeholders: Placeholders, first: usize) -> Self {
        Self { dialect, placeholders, first, params: Vec::new() }
    }

    pub fn count(&self) -> usize {
        self.params.len()
    }

    /// The mark may stand anywhere in the SQL, any number of times.
    pub fn bind(&mut self, param: Param) -> String {
        self.params.push(param);
        format!("{MARK}{}{MARK}", self.params.len() - 1)
    }

    /// Numbers the marks in `marked` by their first appearance.
    pub fn finish(self, marked: &str) -> Condition<Param> {
        use Placeholders::{Named, Percent, Pyformat, Question};
        let (mut sql, mut params, mut stretches) = (String::new(), Vec::new(), Vec::new());
        let mut positions = vec![None; self.params.len()];
        let mut pieces = marked.split(MARK);
        while let Some(text) = pieces.next() {
            match self.placeholders {
                Percent | Pyformat => sql += &text.replace('%', "%%"),
                _ => sql += text,
            }
            let position = pieces.next().and_then(|mark| mark.parse().ok()).map(|bound: usize| {
                let is_reusable = !matches!(self.placeholders, Percent | Question);
                let position = positions[bound].filter(|_| is_reusable).unwrap_or_else(|| {
                    params.push(self.params[bound].clone());
                    params.len() - 1
                });
                sql += &self.placeholder(self.first.saturating_add(position));
                *positions[bound].insert(position)
            });
            stretches.push((text.to_owned(), position));
        }
        let name = |position| format!("p{}", self.first.saturating_add(position));
        let has_names = matches!(self.placeholders, Named | Pyformat);
        let names = has_names.then(|| (0..params.len()).map(name).collect());
        Condition { sql, params, names, stretches }
    }

    fn placeholder(&self, number: usize) -> String {
        match (self.placeholders, self.dialect) {
            (Placeholders::Numbered, Dialect::Sqlite) => format!("?{number}"),
            (Placeholders::Numbered | Placeholders::Dollar, _) => format!("${number}"),
            (Placeholders::Percent, _) => "%s".to_owned(),
            (Placeholders::Question, _) => "?".to_owned(),
            (Placeholders::Named, Dialect::DuckDb) => format!("$p{number}"),
            (Placeholders::Named, _) => format!(":p{number}"),
            (Placeholders::Pyformat, _) => format!("%(p{number})s"),
        }
    }
}
