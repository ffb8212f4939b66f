//! The JSON form of an expression, nested as little as possible.

use std::fmt;

use foldhash::HashMap;
use serde::ser::{Serialize, SerializeMap, Serializer};

use super::ast::{Expr, Operator};

pub(crate) struct JsonForm<'a>(pub &'a Expr);

/// How deep `$and`, `$or` and `$not` nest in the JSON form.
pub(crate) fn json_depth(expr: &Expr) -> usize {
    match expr {
        Expr::Condition(_) => 0,
        Expr::Or(_) | Expr::Not(_) => 1 + expr.parts().iter().map(json_depth).max().unwrap_or(0),
        Expr::And(parts) => Object::new(parts).depth,
    }
}

/// The parts of a conjunction, arranged as one object. It has room for each operator on each field
/// once, and for one `$or` and one `$not`. What does not fit goes into `$and`, a level deeper.
struct Object<'a> {
    entries: Vec<Entry<'a>>,
    overflow: Vec<JsonForm<'a>>,
    depth: usize,
}

enum Entry<'a> {
    Field(&'a str, Vec<&'a Operator>),
    Or(&'a [Expr]),
    Not(&'a Expr),
}

impl<'a> Object<'a> {
    fn new(parts: &'a [Expr]) -> Self {
        let depths: Vec<usize> = parts.iter().map(json_depth).collect();
        let deepest = |is_kind: fn(&Expr) -> bool| {
            (0..parts.len()).rev().filter(|&at| is_kind(&parts[at])).max_by_key(|&at| depths[at])
        };
        let or = deepest(|part| matches!(part, Expr::Or(_)));
        let not = deepest(|part| matches!(part, Expr::Not(_)));

        let mut object = Self { entries: Vec::new(), overflow: Vec::new(), depth: 0 };
        let mut fields: HashMap<&str, usize> = HashMap::default();
        for (at, part) in parts.iter().enumerate() {
            let fits = match part {
                Expr::Or(branches) if or == Some(at) => object.add(Entry::Or(branches)),
                Expr::Not(inner) if not == Some(at) => object.add(Entry::Not(inner)),
                Expr::Condition(condition) => {
                    let slot = *fields.entry(&condition.field).or_insert(object.entries.len());
                    match object.entries.get_mut(slot) {
                        Some(Entry::Field(_, operators)) => {
                            add_operator(operators, &condition.operator)
                        }
                        _ => object.add(Entry::Field(&condition.field, vec![&condition.operator])),
                    }
                }
                _ => false,
            };
            if !fits {
                object.overflow.push(JsonForm(part));
            }
            object.depth = object.depth.max(depths[at] + usize::from(!fits));
        }
        object
    }

    fn add(&mut self, entry: Entry<'a>) -> bool {
        self.entries.push(entry);
        true
    }
}

fn add_operator<'a>(operators: &mut Vec<&'a Operator>, operator: &'a Operator) -> bool {
    let is_free = operators.iter().all(|other| other.key() != operator.key());
    if is_free {
        operators.push(operator);
    }
    is_free
}

impl Serialize for JsonForm<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let object = match self.0 {
            Expr::And(parts) => Object::new(parts),
            single => Object::new(std::slice::from_ref(single)),
        };
        let length = object.entries.len() + usize::from(!object.overflow.is_empty());
        let mut map = serializer.serialize_map(Some(length))?;
        for entry in &object.entries {
            match entry {
                Entry::Field(name, operators) => {
                    map.serialize_entry(name, &Operators(operators))?
                }
                Entry::Or(branches) => {
                    map.serialize_entry("$or", &branches.iter().map(JsonForm).collect::<Vec<_>>())?;
                }
                Entry::Not(inner) => map.serialize_entry("$not", &JsonForm(inner))?,
            }
        }
        if !object.overflow.is_empty() {
            map.serialize_entry("$and", &object.overflow)?;
        }
        map.end()
    }
}

struct Operators<'a>(&'a [&'a Operator]);

impl Serialize for Operators<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        if let [Operator::Eq(value)] = self.0 {
            return value.serialize(serializer);
        }
        let mut map = serializer.serialize_map(Some(self.0.len()))?;
        for operator in self.0 {
            match (operator, operator.values()) {
                (Operator::Exists(exists), _) => map.serialize_entry(operator.key(), exists)?,
                (Operator::In(values), _) => map.serialize_entry(operator.key(), values)?,
                (_, [value]) => map.serialize_entry(operator.key(), value)?,
                (_, values) => map.serialize_entry(operator.key(), values)?,
            }
        }
        map.end()
    }
}

impl fmt::Display for JsonForm<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&serde_json::to_string(self).map_err(|_| fmt::Error)?)
    }
}
