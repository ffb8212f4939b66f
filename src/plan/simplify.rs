//! Joins nodes and simplifies as it builds.
//!
//! Any field may hold a list or be missing, which rules out the usual algebra: `a = 1 and a = 2`
//! can hold, and `not (a > 1)` is not `a <= 1`. The rules here are written for a conjunction; a
//! disjunction is the negated conjunction of its negated parts.

use super::{Check, Junction, Node, Test};

pub(super) fn join(junction: Junction, nodes: impl Iterator<Item = Node>) -> Node {
    Node::join(junction, nodes, |parts| merge_fields(junction, parts).ok())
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
            let as_node = |holds| move |(at, test)| (at, Node::literal(test, holds));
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
