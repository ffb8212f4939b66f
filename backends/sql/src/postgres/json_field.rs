//! The expressions that read one field of a `jsonb` column.

use filterc::columns::Rest;
use filterc::plan::Range;
use filterc::{Scalar, ScalarType};
use filterc_backend::sql::Bindings;

use super::spelling::{bind, literal};
use crate::terms::{all, any};

pub struct JsonField {
    /// The whole object.
    pub column: String,
    /// That there is one. A `json` column is not cast for this, which would parse it once more.
    pub has_object: String,
    /// The field as `jsonb`.
    pub json: String,
    /// The field as text. The C collation orders by bytes, whatever the database's own.
    pub text: String,
    /// That it has no first item, which is the cheapest way to tell a single value from a list.
    pub is_no_list: String,
}

impl JsonField {
    pub fn new(column: &str, declared: &Rest, name: &str) -> Self {
        let has_object = format!("{column} IS NOT NULL");
        let column =
            if declared.is_jsonb { column.to_owned() } else { format!("({column}::jsonb)") };
        let json = format!("({column} -> {})", literal(name));
        let text = format!("({column} ->> {}) COLLATE \"C\"", literal(name));
        let is_no_list = format!("({column} #> ARRAY[{}, '0']) IS NULL", literal(name));
        Self { column, has_object, json, text, is_no_list }
    }

    /// The expression that orders values of this type, and that their btree has.
    pub fn ordered(&self, scalar_type: ScalarType) -> &str {
        if scalar_type == ScalarType::String { &self.text } else { &self.json }
    }

    /// The rows that meet all terms of an arm, and the non-empty lists. It is never null, and the
    /// btree answers it without a look at the rows.
    pub fn candidates(&self, scalar_type: ScalarType, mut arms: Vec<Vec<String>>) -> String {
        let value = self.ordered(scalar_type);
        let [first_list, past_lists] = if scalar_type == ScalarType::String {
            ["'['", "chr(92)"]
        } else {
            ["'[null]'", "'{}'"]
        };
        arms.push(vec![format!("{value} >= {first_list}"), format!("{value} < {past_lists}")]);
        let arm = |terms: Vec<String>| all([terms, vec![format!("{value} IS NOT NULL")]].concat());
        any(arms.into_iter().map(arm).collect())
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
