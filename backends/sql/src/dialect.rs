//! What differs between the engines that speak SQL.

use std::fmt::Debug;

use filterc::columns::{Column, Place, Rest};
use filterc::plan::{Check, Junction, Range, Refusal, Test, Tree};
use filterc_backend::sql::{Bindings, PlaceholderSigns, Placeholders};

use crate::indexes::Index;
use crate::terms;

/// A test, and where and how a table answers it.
#[derive(Debug)]
pub struct Lookup<'a> {
    /// The test.
    pub test: &'a Test,
    /// Where its field is kept.
    pub place: Place<'a>,
    /// Whether the schema expects a list there. That may choose among exact forms, and no more.
    pub expects_list: bool,
    /// Whether to write it so that an index can serve it. None serves a negated test.
    pub uses_index: bool,
    /// Ascending ranges of which one must hold, if [`SqlDialect::prepare`] has joined several tests.
    pub range_set: Vec<&'a Range>,
}

/// A column of the caller's table.
#[derive(Debug)]
pub struct QualifiedColumn<'a> {
    /// The table or alias, if one is given.
    pub table: Option<&'a str>,
    /// The column's own name.
    pub name: &'a str,
    /// Both, quoted.
    pub sql: String,
}

/// How an engine spells the tests of a [`Table`](crate::Table).
pub trait SqlDialect: Debug + Sync {
    /// A quoted name.
    fn identifier(&self, name: &str) -> String {
        terms::quoted(name, '"')
    }

    /// What its own placeholders start with.
    fn placeholder_signs(&self) -> PlaceholderSigns {
        PlaceholderSigns { numbered: '$', named: ':' }
    }

    /// Joins any number of terms.
    fn join(&self, junction: Junction, terms: Vec<String>) -> String {
        terms::join(junction, terms)
    }

    /// Makes the choices that depend on the whole filter.
    fn prepare(&self, _lookups: &mut Tree<Lookup<'_>>) {}

    /// About how many bytes the SQL for a check takes, if that can be far more than the filter has.
    fn query_bytes(
        &self,
        _column: &QualifiedColumn<'_>,
        _declared: &Column,
        _check: &Check,
    ) -> usize {
        0
    }

    /// That a typed column is not NULL and passes all these terms, which may be none. The query
    /// should fail if the column does not have the declared type.
    fn guarded(&self, column: &QualifiedColumn<'_>, _: &Column, mut terms: Vec<String>) -> String {
        // Unlike `IS TRUE`, this keeps the index.
        terms.push(format!("{} IS NOT NULL", column.sql));
        terms::all(terms)
    }

    /// That a value of a typed column passes the check, or `None` if none can. It may be null only
    /// where the column is. `holds` is false if the caller will negate it.
    fn on_column(
        &self,
        column: &QualifiedColumn<'_>,
        declared: &Column,
        check: &Check,
        holds: bool,
        bindings: &mut Bindings,
    ) -> Result<Option<String>, Refusal>;

    /// That a field of a JSON column passes its test, whatever it holds. It is never null.
    fn on_json(
        &self,
        _column: &QualifiedColumn<'_>,
        _declared: &Rest,
        _lookup: &Lookup<'_>,
        _bindings: &mut Bindings,
    ) -> Result<String, Refusal> {
        Err(Refusal::new("it lies in a JSON column", "give it a column of its own"))
    }

    /// The index that serves a lookup, on the table whose name has these parts.
    fn index(&self, _table: &[String], _lookup: &Lookup<'_>, _: Placeholders) -> Option<Index> {
        None
    }
}
