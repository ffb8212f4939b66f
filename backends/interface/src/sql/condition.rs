use serde::ser::SerializeStruct;
use serde::{Serialize, Serializer};

/// A condition for a `WHERE` clause, with the values to bind. It serialises as
/// `{"sql": …, "params": […]}`, where `params` is an object if the placeholders have names.
///
/// The SQL is one term, true or false and never null. It can stand beside `AND` or `OR`, and under
/// `NOT`.
#[derive(Clone, Debug, PartialEq)]
pub struct Condition<P> {
    pub(crate) sql: String,
    pub(crate) params: Vec<P>,
    pub(crate) names: Option<Vec<String>>,
    /// Each stretch of SQL, and which of `params` follows it.
    pub(crate) stretches: Vec<(String, Option<usize>)>,
}

/// A piece of a [`Condition`]. It serialises as its content.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(untagged)]
pub enum Fragment<'a, P> {
    /// SQL text.
    Sql(&'a str),
    /// A value to bind here.
    Param(&'a P),
}

impl<P> Condition<P> {
    /// The SQL text.
    pub fn sql(&self) -> &str {
        &self.sql
    }

    /// The values to bind, in the order of their placeholders.
    pub fn params(&self) -> &[P] {
        &self.params
    }

    /// The name of each of [`params`](Self::params), if the placeholders have names.
    pub fn names(&self) -> Option<&[String]> {
        self.names.as_deref()
    }

    /// The SQL text and the values.
    pub fn into_parts(self) -> (String, Vec<P>) {
        (self.sql, self.params)
    }

    /// Text and values in turn, with text at both ends, for a query builder that writes its own
    /// placeholders.
    pub fn fragments(&self) -> impl Iterator<Item = Fragment<'_, P>> {
        self.stretches.iter().flat_map(|(sql, param)| {
            let param = param.and_then(|at| self.params.get(at));
            [Fragment::Sql(sql)].into_iter().chain(param.map(Fragment::Param))
        })
    }

    /// The same SQL under `NOT`.
    #[must_use]
    pub fn negated(mut self) -> Self {
        self.sql.insert_str(0, "NOT ");
        if let Some((start, _)) = self.stretches.first_mut() {
            start.insert_str(0, "NOT ");
        }
        self
    }

    /// The same, with each value converted.
    pub fn map<Q>(self, convert: impl FnMut(P) -> Q) -> Condition<Q> {
        let Self { sql, params, names, stretches } = self;
        Condition { sql, params: params.into_iter().map(convert).collect(), names, stretches }
    }
}

impl<P: Serialize> Serialize for Condition<P> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        struct ByName<'a, P>(&'a [String], &'a [P]);
        impl<P: Serialize> Serialize for ByName<'_, P> {
            fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                serializer.collect_map(self.0.iter().zip(self.1))
            }
        }
        let mut out = serializer.serialize_struct("Condition", 2)?;
        out.serialize_field("sql", &self.sql)?;
        match &self.names {
            Some(names) => out.serialize_field("params", &ByName(names, &self.params))?,
            None => out.serialize_field("params", &self.params)?,
        }
        out.end()
    }
}
