use filterc::ScalarRef;
use filterc::schema::{Field, Schema};
use serde_json::Value;

/// Documents, of which some are not as declared.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct DirtyCollection {
    /// What the backend is told of the fields.
    pub schema: Schema,
    /// The documents. The sound ones come first.
    pub documents: Vec<Value>,
    /// For each document, what is wrong with it.
    pub faults: Vec<Option<Fault>>,
}

/// What is wrong with a record.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Fault {
    /// It obeys the schema, but is to be stored without any derived data.
    Unencoded,
    /// This field breaks the schema. A store that cannot hold the record may skip it.
    Misfit(String, Misfit),
}

/// How a field breaks its declaration.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Misfit {
    /// Null, where that is not declared.
    Null,
    /// `[]`, where that is not declared.
    EmptyList,
    /// A list of fitting values, where no list is declared.
    List,
    /// A list with a string, number or boolean that does not fit.
    MixedList,
    /// An object, or a list with an object, a list or null.
    Nested,
    /// A string, number or boolean of another type.
    OtherType,
    /// A fraction or a huge number for an integer, or any other string for a timestamp.
    OtherValue,
}

impl Misfit {
    /// Every kind, with its name in a list of blind spots.
    pub const NAMES: [(Self, &str); 7] = [
        (Self::Null, "null"),
        (Self::EmptyList, "empty-list"),
        (Self::List, "list"),
        (Self::MixedList, "mixed-list"),
        (Self::Nested, "nested"),
        (Self::OtherType, "other-type"),
        (Self::OtherValue, "other-value"),
    ];

    /// For a value that the declaration does not admit.
    pub(super) fn of(declared: &Field, stored: &Value) -> Self {
        let declared = declared.value_type();
        let Value::Array(items) = stored else {
            return match ScalarRef::from_json(stored) {
                Some(value) if Some(value.scalar_type()) == declared.scalar_type() => {
                    Self::OtherValue
                }
                Some(_) => Self::OtherType,
                None if stored.is_null() => Self::Null,
                None => Self::Nested,
            };
        };
        match items.iter().map(ScalarRef::from_json).collect::<Option<Vec<_>>>() {
            None => Self::Nested,
            Some(values) if values.is_empty() => Self::EmptyList,
            Some(values) if values.iter().all(|value| declared.admits(*value)) => Self::List,
            Some(_) => Self::MixedList,
        }
    }
}

impl Fault {
    /// Its name in a list of blind spots.
    pub fn name(&self) -> &'static str {
        let is_own = |(kind, _): &&(Misfit, _)| matches!(self, Self::Misfit(_, own) if own == kind);
        Misfit::NAMES.iter().find(is_own).map_or("unencoded", |(_, name)| name)
    }
}

impl DirtyCollection {
    /// The positions of the documents that are to be stored without derived data.
    pub fn unencoded(&self) -> Vec<usize> {
        (0..self.faults.len()).filter(|&at| self.faults[at] == Some(Fault::Unencoded)).collect()
    }
}
