//! The questions that users can ask.

use serde_json::Value;

use super::budget::{Budget, OverBudget};
use super::comparison::Comparison;
use super::deciding::DecidingDocuments;
use super::problem::Problem;
use super::shape::Shape;
use super::witness::Witness;
use crate::Filter;
use crate::columns::Columns;
use crate::schema::Schema;

/// Answers questions about filters exactly, for all documents or for those that fit a schema or a
/// table. Each question gets the same fixed budget of work, and is never answered by a guess.
#[derive(Clone, Copy, Debug, Default)]
pub struct Reasoner<'a> {
    schema: Option<&'a Schema>,
    columns: Option<&'a Columns>,
}

impl<'a> Reasoner<'a> {
    /// Considers every document.
    pub fn new() -> Self {
        Self::default()
    }

    /// Considers only documents that obey the schema. Beside columns, it describes the other fields.
    #[must_use]
    pub fn with_schema(self, schema: impl Into<Option<&'a Schema>>) -> Self {
        Self { schema: schema.into(), ..self }
    }

    /// Considers only documents that a row stands for whose columns hold their declared types.
    #[must_use]
    pub fn with_columns(self, columns: impl Into<Option<&'a Columns>>) -> Self {
        Self { columns: columns.into(), ..self }
    }

    /// A small document that matches the filter. `None` is the proof that there is none.
    pub fn example(&self, filter: &Filter) -> Result<Option<Value>, OverBudget> {
        let (mut problem, [root]) =
            Problem::new([filter.expr()], |name| self.shape(name), Budget::QUESTION)?;
        let Some(mut witness) = Witness::find(&mut problem, &[root.holds])? else {
            return Ok(None);
        };
        witness.polish(&mut problem);
        Ok(Some(witness.document))
    }

    /// Whether every document that matches `first` also matches `second`.
    pub fn implies(&self, first: &Filter, second: &Filter) -> Result<bool, OverBudget> {
        let (mut problem, [first, second]) =
            Problem::new([first.expr(), second.expr()], |name| self.shape(name), Budget::QUESTION)?;
        Ok(!problem.circuit.solve(&[first.holds, !second.holds])?)
    }

    /// How two filters relate, with the documents that tell them apart.
    pub fn compare(&self, first: &Filter, second: &Filter) -> Comparison {
        Problem::new([first.expr(), second.expr()], |name| self.shape(name), Budget::QUESTION)
            .and_then(|(mut problem, [first, second])| {
                Comparison::decide(&mut problem, first.holds, second.holds)
            })
            .unwrap_or(Comparison::UNKNOWN)
    }

    /// Documents to test a backend with: for each condition, those on which it alone decides.
    pub fn deciding_documents(&self, filter: &Filter) -> DecidingDocuments {
        DecidingDocuments::new(filter.expr(), &|name| self.shape(name))
    }

    fn shape(&self, name: &str) -> Shape<'a> {
        if let Some(columns) = self.columns {
            if let Some(column) = columns.fields.get(name) {
                return Shape::of_column(column);
            }
            if columns.left_out.contains_key(name) {
                return Shape::UNKNOWN;
            }
            if columns.rest.is_none() {
                return Shape::ABSENT;
            }
        }
        self.schema.and_then(|schema| schema.field(name)).map_or(Shape::UNKNOWN, Shape::of_field)
    }
}
