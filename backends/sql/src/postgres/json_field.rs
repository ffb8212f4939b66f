//! The expressions that read one field of a `jsonb` column.

use filterc::columns::Rest;
use filterc::plan::Range;
use filterc::{Scalar, ScalarType};
use filterc_backend::sql::Bindings;

use super::spelling::{bind, literal};

pub struct JsonField {
    /// The whole object.
    pub column: String,
    /// The field as `jsonb`.
    pub json: String,
    /// The field as text. The C collation orders by bytes, whatever the database's own.
    pub text: String,
}

impl JsonField {
    pub fn new(column: &str, declared: &Rest, name: &str) -> Self {
        let column =
            if declared.is_jsonb { column.to_owned() } else { format!("({column}::jsonb)") };
        let json = format!("({column} -> {})", literal(name));
        let text = format!("({column} ->> {}) COLLATE \"C\"", literal(name));
        Self { column, json, text }
    }

    /// The expression that orders values of this type, and that their btree has.
    pub fn ordered(&self, scalar_type: ScalarType) -> &str {
        if scalar_type == ScalarType::String { &self.text } else { &self.json }
    }

    /// The stretch of that order in which the non-empty lists lie.
    pub fn among_lists(&self, scalar_type: ScalarType) -> String {
        let Self { json, text, .. } = self;
        if scalar_type == ScalarType::String {
            format!("({text} >= '[' AND {text} < chr(92))")
        } else {
            format!("({json} >= '[null]' AND {json} < '{{}}')")
        }
    }

    /// A list's items as the rows `fv (item)`. `jsonb_array_elements` would raise on a single value.
    pub fn items(&self) -> String {
        format!("jsonb_path_query({}, 'strict $[*]', silent => true) AS fv (item)", self.json)
    }
}

/// Each bound as a sign and an operand, for [`JsonField::ordered`].
pub fn bounds(range: &Range, bindings: &mut Bindings) -> Vec<String> {
    let bound = |(sign, bound): (_, &Scalar)| match bound {
        Scalar::String(bound) => format!("{sign} {}", bind(bindings, bound.clone())),
        number => format!("{sign} {}::jsonb", bind(bindings, number.to_string())),
    };
    range.comparisons().map(bound).collect()
}
