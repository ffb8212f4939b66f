//! Comparisons with a value that comes out of JSON.

use std::ops::Bound;

use filterc::plan::{Check, Comparison, Range};
use filterc::{Scalar, ScalarRef, ScalarType};
use filterc_backend::sql::{Bindings, Param};

use super::misread::Correction;
use super::spelling::{is_short, one_of};
use crate::terms::{all, among};

/// The SQL that reads one place in a JSON text.
pub struct Operand {
    pub value: String,
    pub json_type: String,
    /// The list of the value twice, spelled as it is stored.
    pub spelling: String,
}

impl Operand {
    pub fn new(document: &str, path: &str) -> Self {
        Self {
            value: format!("json_extract({document}, {path})"),
            json_type: format!("json_type({document}, {path})"),
            spelling: format!("json_extract({document}, {path}, {path})"),
        }
    }

    pub fn read_as(self, value: String, json_type: String) -> Self {
        Self { value, json_type, ..self }
    }
}

/// Comparisons with values of one type, which must all be met.
pub struct Comparisons {
    scalar_type: ScalarType,
    /// Such as `>= ?1`.
    right_sides: Vec<(String, Option<Correction>)>,
    /// The operands, if this is plain equality with one of a few.
    listed: Option<Vec<String>>,
    /// Closes an open range at the end of its type: SQLite sorts all numbers below all text.
    fence: Option<&'static str>,
    /// Whether something of another JSON type could pass: `json_extract` gives 0 and 1 for
    /// booleans, and text for lists and objects. Asking for the type means reading the row.
    admits_impostor: bool,
}

impl Comparisons {
    /// A value passes the check if it meets one of these.
    pub fn alternatives(check: &Check, is_modern: bool, bindings: &mut Bindings) -> Vec<Self> {
        match check {
            Check::Exists => Vec::new(),
            Check::OneOf(values) => (values.chunk_by(|a, b| a.scalar_type() == b.scalar_type()))
                .map(|same_type| Self::one_of(same_type, is_modern, bindings))
                .collect(),
            Check::Range(range) => vec![Self::range(range, is_modern, bindings)],
        }
    }

    fn one_of(values: &[Scalar], is_modern: bool, bindings: &mut Bindings) -> Self {
        let admits_impostor = values.iter().any(|value| match value {
            Scalar::Bool(_) => true,
            Scalar::Number(number) => matches!(number.as_i64(), Some(0 | 1)),
            Scalar::String(text) => text.starts_with(['[', '{']),
        });
        let params: Vec<_> = values.iter().map(Param::from).collect();
        let mut listed = Vec::new();
        let right_side = if is_short(params.len(), bindings) {
            listed.extend(params.into_iter().map(|param| bindings.bind(param)));
            among(listed.clone())
        } else {
            one_of(bindings, params, str::to_owned)
        };
        let passes = |stored: &Scalar| values.binary_search(stored).is_ok();
        let correction = if is_modern { None } else { Correction::near(values, passes, bindings) };
        let listed = correction.is_none().then_some(listed).filter(|listed| !listed.is_empty());
        let right_sides = vec![(right_side, correction)];
        Self {
            scalar_type: values[0].scalar_type(),
            right_sides,
            listed,
            fence: None,
            admits_impostor,
        }
    }

    fn range(range: &Range, is_modern: bool, bindings: &mut Bindings) -> Self {
        let value = |bound| match bound {
            Bound::Included(value) | Bound::Excluded(value) => Some(value),
            Bound::Unbounded => None,
        };
        let lower = value(range.lower());
        let upper = value(range.upper());
        let (fence, admits_impostor) = match range.scalar_type() {
            ScalarType::String => {
                (lower.is_none().then_some(">= ''"), upper.is_none_or(|upper| upper >= "[".into()))
            }
            _ => (
                upper.is_none().then_some("< ''"),
                lower.is_none_or(|lower| lower <= ScalarRef::from(1)),
            ),
        };
        let right_side = |(sign, bound): (Comparison, &Scalar)| {
            let passes = |stored: &Scalar| sign.accepts(stored.cmp(bound));
            let near = std::slice::from_ref(bound);
            let correction =
                if is_modern { None } else { Correction::near(near, passes, bindings) };
            (format!("{sign} {}", bindings.bind(bound.into())), correction)
        };
        let right_sides = range.comparisons().map(right_side).collect();
        Self { scalar_type: range.scalar_type(), right_sides, listed: None, fence, admits_impostor }
    }

    fn terms(&self, operand: &Operand) -> Vec<String> {
        let term = |(right_side, correction): &(String, Option<Correction>)| {
            let as_read = format!("{} {right_side}", operand.value);
            match correction {
                Some(correction) => correction.apply(&as_read, &operand.value, &operand.spelling),
                None => as_read,
            }
        };
        self.right_sides.iter().map(term).collect()
    }

    fn has_type(&self, operand: &Operand) -> String {
        let types = match self.scalar_type {
            ScalarType::Bool => "IN ('true', 'false')",
            ScalarType::Number => "IN ('integer', 'real')",
            ScalarType::String => "= 'text'",
        };
        format!("{} {types}", operand.json_type)
    }

    /// On what `json_extract` gives, asking no more than an index on it knows wherever that will do.
    pub fn on_extracted(&self, field: &Operand) -> String {
        let mut terms = self.terms(field);
        terms.extend(self.fence.map(|fence| format!("{} {fence}", field.value)));
        terms.extend(self.admits_impostor.then(|| self.has_type(field)));
        all(terms)
    }

    /// The same as alternatives that are never null. Beside the arm for lists, SQLite reads the row's
    /// JSON for any term that the index does not answer. So equality gets `IS`, which needs no other.
    pub fn on_indexed(&self, field: &Operand) -> Vec<String> {
        let value = &field.value;
        let Some(listed) = &self.listed else {
            return vec![all(vec![self.on_extracted(field), format!("{value} IS NOT NULL")])];
        };
        let has_type = self.admits_impostor.then(|| self.has_type(field));
        let arm = |operand| {
            all([format!("{value} IS {operand}")].into_iter().chain(has_type.clone()).collect())
        };
        listed.iter().map(arm).collect()
    }

    /// On one row of `json_each`.
    pub fn on_row(&self, row: &Operand) -> String {
        all([self.terms(row), vec![self.has_type(row)]].concat())
    }

    /// Each comparison may be met by another row.
    pub fn on_some_row(&self, row: &Operand, exists: impl Fn(&str) -> String) -> String {
        let some = |term: &String| exists(&format!("{term} AND {}", self.has_type(row)));
        all(self.terms(row).iter().map(some).collect())
    }
}
