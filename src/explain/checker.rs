//! Warnings and errors that draw on what the caller knows: the fields, and the time.

use std::borrow::Cow;

use super::dates::is_iso;
use super::facts::{Facts, Others};
use super::lint;
use crate::ast::Condition;
use crate::columns::{self, Columns};
use crate::reason::Shape;
use crate::schema::{Schema, ValueType};
use crate::wording::name;
use crate::{Code, Diagnostic, Error, Filter};

/// Finds the mistakes in valid filters.
///
/// ```
/// use filterc::explain::Checker;
/// use filterc::schema::TimestampFormat;
///
/// let filter = filterc::Filter::parse(r#"created >= "now-30d""#)?;
/// let now = TimestampFormat::DATE.parse("2026-03-31");
/// let warnings = Checker::new().with_now(now).warnings(&filter);
/// assert_eq!(warnings[0].fixes()[0].filter().to_string(), r#"created >= "2026-03-01""#);
/// # Ok::<(), filterc::Error>(())
/// ```
#[derive(Clone, Copy, Debug, Default)]
pub struct Checker<'a> {
    schema: Option<&'a Schema>,
    columns: Option<&'a Columns>,
    now: Option<i64>,
}

impl<'a> Checker<'a> {
    /// One that knows neither the fields nor the time.
    pub fn new() -> Self {
        Self::default()
    }

    /// What the fields hold. Beside columns, it describes the other fields.
    #[must_use]
    pub fn with_schema(self, schema: Option<&'a Schema>) -> Self {
        Self { schema, ..self }
    }

    /// The typed columns of a table.
    #[must_use]
    pub fn with_columns(self, columns: Option<&'a Columns>) -> Self {
        Self { columns, ..self }
    }

    /// The time, in microseconds since 1970. With it, a relative date gets a repair.
    #[must_use]
    pub fn with_now(self, now: Option<i64>) -> Self {
        Self { now, ..self }
    }

    /// What is suspicious in the filter, in source order, with repairs. Ordinary filters get none.
    pub fn warnings(&self, filter: &Filter) -> Vec<Diagnostic> {
        let declared = self.declared();
        let facts = declared.as_deref().map(|schema| self.facts(schema));
        lint::run(filter, facts.as_ref(), self.now)
    }

    /// Fails, with repairs, on a field that is not declared, an operand of another type than its
    /// field, and a bound that is no date on a field of dates. Without declarations, all passes.
    pub fn check(&self, filter: &Filter) -> Result<(), Error> {
        let Some(schema) = self.declared() else { return Ok(()) };
        let has_undeclared_rest =
            self.schema.is_none() && self.columns.is_some_and(|columns| columns.rest.is_some());
        let is_misfit = |condition: &&Condition| match schema.field(condition.field()) {
            Some(field) => !fits(condition, field.value_type()),
            None => !has_undeclared_rest,
        };
        let misfits: Vec<_> = filter.expr().conditions().filter(is_misfit).collect();
        let Some(first) = misfits.first() else { return Ok(()) };

        let mut facts = self.facts(&schema);
        if !has_undeclared_rest {
            facts.lacks = "the collection has no field";
            facts.others = Others::Forbidden;
        }
        let as_error = |warning: Diagnostic| {
            let is_on_misfit = misfits.iter().any(|misfit| misfit.span() == warning.span);
            let code = match warning.code {
                Code::UnknownField | Code::ForeignSyntax if !has_undeclared_rest => {
                    Code::InvalidField
                }
                Code::TypeMismatch | Code::RelativeDate | Code::UnsortableDate if is_on_misfit => {
                    Code::InvalidOperand
                }
                _ => return None,
            };
            Some(Diagnostic { code, ..warning })
        };
        let warnings = lint::run(filter, Some(&facts), self.now);
        Error::unless_empty(filter.source(), warnings.into_iter().filter_map(as_error).collect())?;
        // Other warnings have crowded it out.
        let message =
            format!("this condition on {} does not fit the collection", name(first.field()));
        Err(Error::new(filter.source(), Diagnostic::new(Code::InvalidField, first.span(), message)))
    }

    fn declared(&self) -> Option<Cow<'a, Schema>> {
        columns::declared(self.schema, self.columns)
    }

    fn facts<'s>(&self, declared: &'s Schema) -> Facts<'s>
    where
        'a: 's,
    {
        let mut facts = Facts::declared(declared);
        let Some(columns) = self.columns else { return facts };
        for (name, column) in &columns.fields {
            if let Some(field) = facts.fields.get_mut(name.as_str()) {
                field.shape = Shape::of_column(column);
            }
        }
        if self.schema.is_none() {
            facts.lacks = "there is no column for the field";
            facts.others = Others::Expected;
        }
        facts
    }
}

fn fits(condition: &Condition, value_type: ValueType) -> bool {
    let operator = condition.operator();
    let wants_date = matches!(value_type, ValueType::Timestamp(_)) && operator.is_range();
    operator.values().iter().all(|value| {
        let has_type = value_type.scalar_type().is_none_or(|only| only == value.scalar_type());
        has_type && (!wants_date || value.as_str().is_some_and(is_iso))
    })
}
