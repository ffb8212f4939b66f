//! What a schema lets a compiler assume about a field.

use filterc::ScalarType;
use filterc::schema::Schema;

#[derive(Clone, Copy)]
pub(crate) struct Shape {
    pub only_type: Option<ScalarType>,
    pub may_be_list: bool,
    pub may_be_null: bool,
}

impl Shape {
    pub(crate) fn of(schema: &Schema, field: &str) -> Self {
        let declared = schema.field(field);
        Self {
            only_type: declared.and_then(|field| field.value_type().scalar_type()),
            may_be_list: declared.is_none_or(|field| field.may_be_list()),
            may_be_null: declared.is_none_or(|field| field.may_be_null()),
        }
    }

    /// Whether the field is known to hold a list or a value, never an object.
    pub(crate) fn is_declared_list(self) -> bool {
        self.only_type.is_some() && self.may_be_list
    }

    /// Whether the field is known to hold one value of this type, or none.
    pub(crate) fn is_single(self, scalar_type: ScalarType) -> bool {
        self.only_type == Some(scalar_type) && !self.may_be_list
    }
}
