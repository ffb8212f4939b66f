//! Joins nodes and simplifies as it builds.
//!
//! Any field may hold a list or be missing, which rules out the usual algebra: `a = 1 and a = 2`
//! can hold, and `not (a > 1)` is not `a <= 1`. The rules here are written for a conjunction; a
//! disjunction is the negated conjunction of its negated parts.

use super::{Check, Node, Test};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Junction {
    And,
    Or,
}

impl Junction {
    pub(super) fn and_if(and: bool) -> Self {
        if and { Self::And } else { Self::Or }
    }
}

pub(super) fn join(junction: Junction, nodes: impl Iterator<Item = Node>) -> Node {
    let neutral = junction == Junction::And;
    let mut parts = Vec::with_capacity(nodes.size_hint().0);
    for node in nodes {
        match (junction, node) {
            (_, Node::Constant(value)) if value == neutral => {}
            (_, decided @ Node::Constant(_)) => return decided,
            (Junction::And, Node::And(inner)) | (Junction::Or, Node::Or(inner)) => {
                parts.extend(inner)
            }
            (_, other) => parts.push(other),
        }
    }
    let Ok(mut parts) = merge_fields(junction, parts) else {
        return Node::Constant(!neutral);
    };
    match (parts.len(), junction) {
        (0, _) => Node::Constant(neutral),
        (1, _) => parts.remove(0),
        (_, Junction::And) => Node::And(parts),
        (_, Junction::Or) => Node::Or(parts),
    }
}

/// No document passes the conjunction.
struct Contradiction;

/// A test, with its position among the parts so that they keep their written order.
type Placed = (usize, Test);

fn merge_fields(junction: Junction, parts: Vec<Node>) -> Result<Vec<Node>, Contradiction> {
    let mut kept = Vec::with_capacity(parts.len());
    let mut tests = Vec::new();
    let is_and = junction == Junction::And;
    for (position, part) in parts.into_iter().enumerate() {
        match part {
            Node::Is(test) => tests.push((is_and, (position, test))),
            Node::Not(test) => tests.push((!is_and, (position, test))),
            group => kept.push((position, group)),
        }
    }
    tests.sort_by(|(_, (_, a)), (_, (_, b))| (&a.field, &a.check).cmp(&(&b.field, &b.check)));

    let mut tests = tests.into_iter().peekable();
    let mut field = FieldTests::default();
    while let Some((required, placed)) = tests.next() {
        let is_last = tests.peek().is_none_or(|(_, (_, next))| next.field != placed.1.field);
        field.add(required, placed);
        if is_last {
            field.reconcile()?;
            let as_node = |holds: bool| {
                move |(at, test)| (at, if holds { Node::Is(test) } else { Node::Not(test) })
            };
            kept.extend(field.required.drain(..).map(as_node(is_and)));
            kept.extend(field.forbidden.drain(..).map(as_node(!is_and)));
        }
    }
    kept.sort_unstable_by_key(|(position, _)| *position);
    Ok(kept.into_iter().map(|(_, node)| node).collect())
}

/// What a conjunction demands of one field. Both lists are sorted: `Exists`, sets, ranges by type.
#[derive(Default)]
struct FieldTests {
    required: Vec<Placed>,
    forbidden: Vec<Placed>,
}

impl FieldTests {
    /// Adds the next test in sorted order, merging it into the one before where that is exact.
    fn add(&mut self, required: bool, (position, test): Placed) {
        let list = if required { &mut self.required } else { &mut self.forbidden };
        if let Some((first_position, last)) = list.last_mut() {
            match (&mut last.check, &test.check) {
                (a, b) if *a == *b => {}
                (Check::OneOf(a), Check::OneOf(b)) if !required => a.extend_from_slice(b),
                (Check::Range(a), Check::Range(b))
                    if required && a.scalar_type() == b.scalar_type() =>
                {
                    *a = a.intersect(b);
                }
                (Check::Range(a), Check::Range(b)) if !required => match a.unite(b) {
                    Some(either) => *a = either,
                    None => return list.push((position, test)),
                },
                // A test that holds needs the field anyway.
                (Check::Exists, _) if required => *last = test,
                // And none can hold on a missing field.
                (Check::Exists, _) => {}
                _ => return list.push((position, test)),
            }
            *first_position = position.min(*first_position);
        } else {
            list.push((position, test));
        }
    }

    /// Sets what is forbidden against what is required.
    fn reconcile(&mut self) -> Result<(), Contradiction> {
        for (_, forbidden) in &mut self.forbidden {
            match &mut forbidden.check {
                Check::Exists if self.required.is_empty() => {}
                Check::Exists => return Err(Contradiction),
                Check::OneOf(excluded) => {
                    excluded.sort();
                    excluded.dedup();
                    for (_, required) in &mut self.required {
                        if let Check::OneOf(values) = &mut required.check {
                            values.retain(|value| excluded.binary_search(value).is_err());
                            if values.is_empty() {
                                return Err(Contradiction);
                            }
                        }
                    }
                }
                Check::Range(excluded) => {
                    // The two merged ranges, at most, come last.
                    for (_, required) in self.required.iter().rev().take(2) {
                        if matches!(&required.check, Check::Range(range) if range.implies(excluded))
                        {
                            return Err(Contradiction);
                        }
                    }
                }
            }
        }
        Ok(())
    }
}
