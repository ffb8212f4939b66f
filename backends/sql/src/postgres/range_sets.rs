//! Many ranges of one field as alternatives. Tested one by one, they take a row as long as they are
//! many. Here they become a binary search.

use std::collections::HashMap;

use filterc::ScalarType;
use filterc::columns::Place;
use filterc::plan::{Check, Junction, Range, Tree};
use filterc_backend::sql::Bindings;

use super::json_field::{JsonField, bounds};
use crate::dialect::Lookup;

/// Fewer are as quick one by one.
const LEAST: usize = 8;
/// The index is asked for at most so many stretches, which together cover all the ranges.
const MAX_STRETCHES: usize = 32;

/// Puts each set of alternative ranges into the lookup of its first, and drops the others.
pub fn join_ranges(lookups: &mut Tree<Lookup<'_>>) {
    let (junction, parts) = match lookups {
        Tree::And(parts) => (Junction::And, parts),
        Tree::Or(parts) => (Junction::Or, parts),
        _ => return,
    };
    let mut sets = HashMap::<_, Vec<&Range>>::new();
    for part in parts.iter_mut() {
        join_ranges(part);
        if let Some((lookup, range)) = alternative(junction, part) {
            sets.entry((lookup.test.field(), range.scalar_type())).or_default().push(range);
        }
    }
    sets.retain(|_, set| set.len() >= LEAST);
    parts.retain_mut(|part| {
        let Some((lookup, range)) = alternative(junction, part) else { return true };
        let Some(set) = sets.get_mut(&(lookup.test.field(), range.scalar_type())) else {
            return true;
        };
        // The plan has merged those that overlap, so the upper bounds rise with the lower.
        set.sort();
        lookup.range_set.append(set);
        !lookup.range_set.is_empty()
    });
}

/// The part's range, if it has two bounds and is on JSON. That none holds is the same question as
/// that one does.
fn alternative<'p, 'a>(
    junction: Junction,
    part: &'p mut Tree<Lookup<'a>>,
) -> Option<(&'p mut Lookup<'a>, &'a Range)> {
    let ((Junction::Or, Tree::Is(lookup)) | (Junction::And, Tree::Not(lookup))) = (junction, part)
    else {
        return None;
    };
    let (Place::Rest(_), Check::Range(range)) = (lookup.place, lookup.test.check()) else {
        return None;
    };
    (range.comparisons().count() == 2).then_some((lookup, range))
}

/// Of the ranges whose lower bound the greatest value meets, the last has the highest upper bound,
/// so the least value need be compared only with that.
pub fn in_any(field: &JsonField, ranges: &[&Range], bindings: &mut Bindings) -> String {
    let scalar_type = ranges[0].scalar_type();
    let value = field.ordered(scalar_type);
    let item = match scalar_type {
        ScalarType::String => "(fv.item #>> '{}') COLLATE \"C\"",
        _ => "fv.item",
    };
    let bounds: Vec<Vec<_>> = ranges.iter().map(|range| bounds(range, bindings)).collect();
    let stretches = bounds.chunks(bounds.len().div_ceil(MAX_STRETCHES));
    let stretch = |some: &[Vec<String>]| {
        vec![format!("{value} {}", some[0][0]), format!("{value} {}", some[some.len() - 1][1])]
    };
    let candidates = field.candidates(scalar_type, stretches.map(stretch).collect());

    let extreme = |order| {
        format!(
            "CASE jsonb_typeof({}) WHEN '{scalar_type}' THEN {value} WHEN 'array' THEN (SELECT {item} FROM {} \
             WHERE jsonb_typeof(fv.item) = '{scalar_type}' ORDER BY 1 {order} LIMIT 1) END",
            field.json,
            field.items(),
        )
    };
    // OFFSET keeps the planner from working these out again for each comparison.
    let extremes = format!("SELECT {}, {} OFFSET 0", extreme("ASC"), extreme("DESC"));
    let meets_one = format!("fx.high {} AND {}", bounds[0][0], search(&bounds));
    format!(
        "({candidates} AND COALESCE((SELECT {meets_one} FROM ({extremes}) AS fx (low, high)), false))"
    )
}

fn search(bounds: &[Vec<String>]) -> String {
    match bounds.split_at(bounds.len() / 2) {
        ([], only) => format!("fx.low {}", only[0][1]),
        (first, second) => format!(
            "CASE WHEN fx.high {} THEN {} ELSE {} END",
            second[0][0],
            search(second),
            search(first)
        ),
    }
}
