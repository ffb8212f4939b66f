//! Many ranges of one field as alternatives. Tested one by one, they take a row as long as they are
//! many. Here they become a binary search.

use std::collections::HashMap;

use filterc::ScalarType;
use filterc::plan::{Check, Node, Range, Test};

use super::json_column::{JsonColumn, as_json, as_text, is_list};
use crate::terms::{all, any};

/// Fewer are as quick one by one.
const LEAST: usize = 8;
/// The index is asked for at most so many stretches, which together cover all the ranges.
const MAX_STRETCHES: usize = 32;

/// By test: its set if it is the first there, and an empty one if it is another.
#[derive(Default)]
pub struct RangeSets<'a>(HashMap<*const Test, Vec<&'a Range>>);

impl<'a> RangeSets<'a> {
    pub fn among(root: &'a Node) -> Self {
        let mut sets = Self::default();
        sets.visit(root);
        sets
    }

    pub fn of(&self, test: &Test) -> Option<&[&'a Range]> {
        self.0.get(&std::ptr::from_ref(test)).map(Vec::as_slice)
    }

    fn visit(&mut self, node: &'a Node) {
        let (Node::And(parts) | Node::Or(parts)) = node else { return };
        let mut by_field = HashMap::<_, Vec<_>>::new();
        for part in parts {
            // That none of them holds is the same question.
            match (node, part) {
                (Node::Or(_), Node::Is(test)) | (Node::And(_), Node::Not(test)) => {
                    if let Check::Range(range) = test.check()
                        && range.comparisons().count() == 2
                    {
                        by_field
                            .entry((test.field(), range.scalar_type() == ScalarType::String))
                            .or_default()
                            .push((range, test));
                    }
                }
                _ => self.visit(part),
            }
        }
        for mut set in by_field.into_values().filter(|set| set.len() >= LEAST) {
            // The plan has merged those that overlap, so the upper bounds rise with the lower.
            set.sort_by_key(|(range, _)| *range);
            self.0.extend(set.iter().map(|(_, test)| (std::ptr::from_ref(*test), Vec::new())));
            self.0.insert(set[0].1, set.iter().map(|(range, _)| *range).collect());
        }
    }
}

impl JsonColumn<'_> {
    /// Of the ranges whose lower bound the greatest value meets, the last has the highest upper
    /// bound, so the least value need be compared only with that.
    pub fn any_range(&mut self, field: &str, ranges: &[&Range]) -> String {
        let (json, scalar_type) = (as_json(self.column, field), ranges[0].scalar_type());
        let (value, item, may_be_list) = match scalar_type {
            ScalarType::String => {
                let text = as_text(self.column, field);
                (
                    text.clone(),
                    "(fv.item #>> '{}') COLLATE \"C\"",
                    format!("({text} >= '[' AND {text} < chr(92))"),
                )
            }
            _ => (json.clone(), "fv.item", format!("({})", is_list(&json))),
        };
        let bounds: Vec<Vec<_>> = ranges.iter().map(|range| self.bounds(range)).collect();
        let stretches = bounds.chunks(bounds.len().div_ceil(MAX_STRETCHES));
        let stretch = |some: &[Vec<String>]| {
            format!("({value} {} AND {value} {})", some[0][0], some[some.len() - 1][1])
        };
        let candidates = any(stretches.map(stretch).chain([may_be_list]).collect());

        let extreme = |order| {
            let items =
                format!("jsonb_path_query({json}, 'strict $[*]', silent => true) AS fv (item)");
            format!(
                "CASE jsonb_typeof({json}) WHEN '{scalar_type}' THEN {value} WHEN 'array' THEN (SELECT {item} FROM {items} \
                 WHERE jsonb_typeof(fv.item) = '{scalar_type}' ORDER BY 1 {order} LIMIT 1) END"
            )
        };
        // OFFSET keeps the planner from working these out again for each comparison.
        let extremes = format!("SELECT {}, {} OFFSET 0", extreme("ASC"), extreme("DESC"));
        all(vec![
            candidates,
            format!(
                "(SELECT fx.high {} AND {} FROM ({extremes}) AS fx (low, high))",
                bounds[0][0],
                search(&bounds)
            ),
        ])
    }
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
