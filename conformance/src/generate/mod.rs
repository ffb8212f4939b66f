//! Collections and filters made from random bytes, for the runner, proptest and the fuzzers alike.
//!
//! A scenario draws few fields and few values and uses them in both documents and filters, so that
//! filters tell documents apart instead of matching nothing.

mod values;

use arbitrary::{Arbitrary, Result, Unstructured};
use serde_json::{Map, Value, json};

pub use values::{Family, field_name, scalar};

const FILTERS: usize = 10;
/// Enough that a scenario rarely runs out.
pub const SCENARIO_BYTES: usize = 2048;

/// The bytes of endless scenarios; the same seed gives the same ones.
pub fn seeded_bytes(seed: u64) -> impl Iterator<Item = [u8; SCENARIO_BYTES]> {
    let mut random = fastrand::Rng::with_seed(seed);
    std::iter::repeat_with(move || {
        let mut bytes = [0; SCENARIO_BYTES];
        random.fill(&mut bytes);
        bytes
    })
}

/// Documents, and valid filters to run on them.
#[derive(Clone, Debug)]
pub struct Scenario {
    pub documents: Vec<Value>,
    pub filters: Vec<Value>,
}

/// A field and the values that go with it.
struct Column {
    name: String,
    values: Vec<Value>,
    /// Only documents that a schema can describe: one family, no objects, no nested lists.
    tidy: bool,
    lists: bool,
    nulls: bool,
}

impl Scenario {
    pub fn from_bytes(bytes: &[u8]) -> Option<Self> {
        Self::arbitrary(&mut Unstructured::new(bytes)).ok()
    }

    /// One whose documents a schema can describe.
    pub fn tidy_from_bytes(bytes: &[u8]) -> Option<Self> {
        Self::new(&mut Unstructured::new(bytes), true).ok()
    }

    fn new(u: &mut Unstructured<'_>, tidy: bool) -> Result<Self> {
        let columns = repeat(u, 1..=3, |u| Column::new(u, tidy))?;
        let documents = repeat(u, 4..=12, |u| document(u, &columns))?;
        let filters = repeat(u, FILTERS..=FILTERS, |u| filter(u, &columns, 3))?;
        Ok(Self { documents, filters })
    }

    /// Endless scenarios; the same seed gives the same ones.
    pub fn stream(seed: u64) -> impl Iterator<Item = Self> {
        seeded_bytes(seed).filter_map(|bytes| Self::from_bytes(&bytes))
    }
}

impl<'a> Arbitrary<'a> for Scenario {
    fn arbitrary(u: &mut Unstructured<'a>) -> Result<Self> {
        let tidy = u.ratio(1, 3)?;
        Self::new(u, tidy)
    }
}

fn repeat<'a, T>(
    u: &mut Unstructured<'a>,
    times: std::ops::RangeInclusive<usize>,
    mut make: impl FnMut(&mut Unstructured<'a>) -> Result<T>,
) -> Result<Vec<T>> {
    (0..u.int_in_range(times)?).map(|_| make(u)).collect()
}

impl Column {
    fn new(u: &mut Unstructured<'_>, tidy: bool) -> Result<Self> {
        let (family, has_uuids) = (Family::arbitrary(u)?, u.ratio(1, 20)?);
        let mut values: Vec<Value> = Vec::new();
        for _ in 0..u.int_in_range(2..=6)? {
            values.push(match (values.last(), u.int_in_range(0..=5)?) {
                (Some(last), 0 | 1) if !tidy => values::neighbour(u, last)?,
                (_, 2) if !tidy => scalar(u)?,
                _ if has_uuids => values::uuid(u)?,
                _ => family.value(u)?,
            });
        }
        Ok(Self {
            name: field_name(u)?,
            values,
            tidy,
            lists: !tidy || u.arbitrary()?,
            nulls: !tidy || u.ratio(1, 4)?,
        })
    }

    fn value(&self, u: &mut Unstructured<'_>) -> Result<Value> {
        u.choose(&self.values).cloned()
    }

    fn stored(&self, u: &mut Unstructured<'_>) -> Result<Value> {
        Ok(match u.int_in_range(0..=11)? {
            6..=8 if self.lists => repeat(u, 1..=4, |u| self.item(u))?.into(),
            9 if self.nulls => {
                if self.lists && u.arbitrary()? {
                    json!([])
                } else {
                    Value::Null
                }
            }
            _ => self.item(u)?,
        })
    }

    fn item(&self, u: &mut Unstructured<'_>) -> Result<Value> {
        let value = self.value(u)?;
        Ok(match u.int_in_range(0..=19)? {
            _ if self.tidy => value,
            16 => Value::Null,
            17 => json!([value]),
            18 => json!({self.name.clone(): value}),
            19 => value.to_string().into(),
            _ => value,
        })
    }

    /// A value that a filter may hold, at most `max_bytes` long if it is a string.
    fn operand(&self, u: &mut Unstructured<'_>, max_bytes: usize) -> Result<Value> {
        let value = self.value(u)?;
        Ok(match if u.ratio(1, 5)? { values::neighbour(u, &value)? } else { value } {
            Value::String(text) => text[..text.floor_char_boundary(max_bytes)].into(),
            Value::Number(number) if number.is_u64() && !number.is_i64() => number.as_f64().into(),
            other => other,
        })
    }

    fn operator(&self, u: &mut Unstructured<'_>) -> Result<(String, Value)> {
        let value = |u: &mut Unstructured<'_>| self.operand(u, filterc::limits::STRING_BYTES);
        let name = *u.choose(&[
            "$eq",
            "$ne",
            "$gt",
            "$gte",
            "$lt",
            "$lte",
            "$in",
            "$contains",
            "$exists",
        ])?;
        let operand = match name {
            "$eq" | "$ne" => value(u)?,
            "$in" => {
                // Compilers switch to another form for long lists.
                let padding = *u.choose(&[0, 0, 0, 0, 0, 0, 12, 120])?;
                let filler = (0..padding).map(|n| {
                    if n % 2 == 0 { json!(n + 7000) } else { json!(format!("filler {n}")) }
                });
                repeat(u, 0..=3, value)?.into_iter().chain(filler).collect()
            }
            "$contains" if u.arbitrary()? => repeat(u, 1..=2, value)?.into(),
            "$contains" => value(u)?,
            "$exists" => bool::arbitrary(u)?.into(),
            _ => match self.operand(u, filterc::limits::BOUND_BYTES)? {
                Value::Bool(value) => i64::from(value).into(),
                bound => bound,
            },
        };
        Ok((name.to_owned(), operand))
    }
}

fn document(u: &mut Unstructured<'_>, columns: &[Column]) -> Result<Value> {
    let mut fields = Map::new();
    for column in columns {
        if !u.ratio(1, 5)? {
            fields.insert(column.name.clone(), column.stored(u)?);
        }
    }
    // A key that no filter can name must not be mistaken for one that it can.
    if u.ratio(1, 10)? {
        let column = u.choose(columns)?;
        let key = u.choose(&["{}.x", "${}", "{}.'", ""])?.replace("{}", &column.name);
        fields.insert(key, column.value(u)?);
    }
    Ok(fields.into())
}

fn filter(u: &mut Unstructured<'_>, columns: &[Column], depth: usize) -> Result<Value> {
    let mut entries = Map::new();
    for _ in 0..*u.choose(&[1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 2, 2, 2, 2, 0])? {
        let inner = |u: &mut Unstructured<'_>| filter(u, columns, depth - 1);
        let column = u.choose(columns)?;
        let (key, operand) = match u.int_in_range(0..=if depth == 0 { 5 } else { 9 })? {
            0 => (column.name.as_str(), column.operand(u, filterc::limits::STRING_BYTES)?),
            1..=3 => (column.name.as_str(), [column.operator(u)?].into_iter().collect()),
            4 | 5 => (
                column.name.as_str(),
                [column.operator(u)?, column.operator(u)?].into_iter().collect(),
            ),
            6 => ("$and", repeat(u, 1..=3, inner)?.into()),
            7 | 8 => ("$or", repeat(u, 1..=3, inner)?.into()),
            _ => ("$not", inner(u)?),
        };
        entries.insert(key.to_owned(), operand);
    }
    Ok(entries.into())
}
