//! Bound values. Compilers write a mark for each, which becomes the driver's placeholder at the end.

use serde::Deserialize;

use super::{Condition, Param};

/// Stands on both sides of a value's position. No name or literal can hold it.
const MARK: char = '\0';

/// How a driver spells its placeholders.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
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

/// What an engine's own placeholders start with.
#[derive(Clone, Copy, Debug)]
pub struct PlaceholderSigns {
    /// Before a number.
    pub numbered: char,
    /// Before a name.
    pub named: char,
}

/// The parameters of one condition.
#[derive(Debug)]
pub struct Bindings {
    placeholders: Placeholders,
    params: Vec<Param>,
}

impl Bindings {
    /// No parameters yet.
    pub fn new(placeholders: Placeholders) -> Self {
        Self { placeholders, params: Vec::new() }
    }

    /// The style that the marks will get.
    pub fn placeholders(&self) -> Placeholders {
        self.placeholders
    }

    /// How many values are bound.
    pub fn count(&self) -> usize {
        self.params.len()
    }

    /// A mark for the value. It may stand anywhere in the SQL, any number of times.
    pub fn bind(&mut self, param: Param) -> String {
        self.params.push(param);
        format!("{MARK}{}{MARK}", self.params.len() - 1)
    }

    /// Turns the marks into placeholders, numbered from `first` as they appear.
    pub fn finish(self, marked: &str, first: usize, signs: PlaceholderSigns) -> Condition<Param> {
        use Placeholders::{Dollar, Named, Numbered, Percent, Pyformat, Question};
        let is_reusable = !matches!(self.placeholders, Percent | Question);
        let mut sql = String::new();
        let mut params = Vec::new();
        let mut stretches = Vec::new();
        let mut positions = vec![None; self.params.len()];
        let mut pieces = marked.split(MARK);
        while let Some(text) = pieces.next() {
            match self.placeholders {
                Percent | Pyformat => sql += &text.replace('%', "%%"),
                _ => sql += text,
            }
            let bound = pieces.next().and_then(|mark| mark.parse::<usize>().ok());
            let Some(bound) = bound.filter(|bound| *bound < self.params.len()) else {
                stretches.push((text.to_owned(), None));
                continue;
            };
            let position = positions[bound].filter(|_| is_reusable).unwrap_or_else(|| {
                params.push(self.params[bound].clone());
                params.len() - 1
            });
            positions[bound] = Some(position);
            stretches.push((text.to_owned(), Some(position)));
            let number = first.saturating_add(position);
            sql += &match self.placeholders {
                Numbered => format!("{}{number}", signs.numbered),
                Dollar => format!("${number}"),
                Percent => "%s".to_owned(),
                Question => "?".to_owned(),
                Named => format!("{}p{number}", signs.named),
                Pyformat => format!("%(p{number})s"),
            };
        }
        let name = |position| format!("p{}", first.saturating_add(position));
        let has_names = matches!(self.placeholders, Named | Pyformat);
        let names = has_names.then(|| (0..params.len()).map(name).collect());
        Condition { sql, params, names, stretches }
    }
}
