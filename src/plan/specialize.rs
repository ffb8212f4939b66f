//! A test on a field whose type a schema declares.

use super::test::{Check, Test};
use crate::schema::{Field, Schema};

/// What is left of a test on documents that obey a schema.
#[derive(Clone, Debug)]
pub struct Specialized<'s> {
    /// The field's declaration.
    pub field: &'s Field,
    /// The check without the operands that no such value can meet, which an engine might convert.
    /// `None` if no operand is left.
    pub check: Option<Check>,
}

impl Test {
    /// `None` unless the schema gives the field one type.
    pub fn specialize<'s>(&self, schema: &'s Schema) -> Option<Specialized<'s>> {
        let field = schema.field(self.field())?;
        let declared = field.value_type();
        let scalar_type = declared.scalar_type()?;
        let check = match self.check() {
            Check::OneOf(values) => {
                let mut values = values.clone();
                values.retain(|value| declared.admits(value.as_ref()));
                (!values.is_empty()).then_some(Check::OneOf(values))
            }
            Check::Range(range) if range.scalar_type() != scalar_type => None,
            other => Some(other.clone()),
        };
        Some(Specialized { field, check })
    }
}
