//! A syntax tree to a typed expression, or to every fault in it.

mod fault;
mod operand;
mod read;
mod tally;

pub(crate) use fault::{Fault, Site};
pub(crate) use read::{checked_text, read};

use foldhash::HashSet;

use crate::ast::{Condition, Expr, Operator};
use crate::filter::notation::{FIELD_OPERATORS, LOGICAL_OPERATORS};
use crate::syntax::{Json, Member, Node};
use crate::{Span, field_name, limits};
use tally::Tally;

/// How literally the tree is taken.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Reading {
    /// The tree is the user's JSON: its own nesting counts, and keys must be unique.
    AsWritten,
    /// We gave the tree its shape: depth is that of the shallowest JSON, and keys may repeat.
    Shallowest,
}

/// The expression means something only if there are no faults.
pub(crate) fn validate<'t>(
    tree: &'t Node<'t>,
    reading: Reading,
) -> (Expr, Vec<(Fault<'t>, Site<'t>)>) {
    let mut validator = Validator { reading, tally: Tally::default() };
    let expr = validator.filter(tree, Site::default(), 0);
    if reading == Reading::Shallowest && crate::filter::json_depth(&expr) > limits::DEPTH {
        validator.tally.report(Fault::TooDeep(tree.span), Site::default());
    }
    validator.tally.faults.sort_by_key(|(fault, site)| fault.span(site).range().start);
    (expr, validator.tally.faults)
}

struct Validator<'t> {
    reading: Reading,
    tally: Tally<'t>,
}

impl<'t> Validator<'t> {
    /// `parent` is the entry that `node` is the operand of.
    fn filter(&mut self, node: &'t Node<'t>, parent: Site<'t>, depth: usize) -> Expr {
        let Json::Object(entries) = &node.kind else {
            self.tally.report(Fault::NotAFilter(node), parent);
            return Expr::always();
        };
        if entries.is_empty() {
            self.tally.count_conditions(1, node.span);
        }
        let mut parts = Vec::with_capacity(entries.len());
        let mut keys = Keys::new(entries);
        for (index, entry) in entries.iter().enumerate() {
            if self.tally.is_done() {
                break;
            }
            let site = Site { siblings: entries, entry: Some(entry), operator: None };
            if self.reading == Reading::AsWritten && keys.is_repeat(index) {
                self.tally.report(Fault::DuplicateKey, site);
            }
            self.entry(entry, site, depth, &mut parts);
        }
        Expr::all(parts)
    }

    fn entry(
        &mut self,
        entry: &'t Member<'t>,
        site: Site<'t>,
        depth: usize,
        parts: &mut Vec<Expr>,
    ) {
        let key = &*entry.key;
        if entry.names_field || !key.starts_with('$') {
            self.field(entry, site, parts);
        } else if FIELD_OPERATORS.contains(&key) {
            self.tally.report(Fault::OperatorWithoutField, site);
        } else if !LOGICAL_OPERATORS.contains(&key) {
            self.tally.report(Fault::UnknownOperator, site);
        } else if self.reading == Reading::AsWritten && depth == limits::DEPTH {
            self.tally.report(Fault::TooDeep(entry.key_span), site);
        } else if key == "$not" {
            parts.push(Expr::Not(Box::new(self.filter(&entry.value, site, depth + 1))));
        } else {
            let branches = self.branches(&entry.value, site, depth + 1);
            parts.push(if key == "$and" { Expr::all(branches) } else { Expr::any(branches) });
        }
    }

    fn branches(&mut self, list: &'t Node<'t>, site: Site<'t>, depth: usize) -> Vec<Expr> {
        let Json::List(items) = &list.kind else {
            self.tally.report(Fault::NotAList(list), site);
            return Vec::new();
        };
        if items.is_empty() {
            self.tally.report(Fault::Empty(list), site);
        }
        let mut branches = Vec::new();
        for item in items {
            if self.tally.is_done() {
                break;
            }
            branches.push(self.filter(item, site, depth));
        }
        branches
    }

    fn field(&mut self, entry: &'t Member<'t>, site: Site<'t>, parts: &mut Vec<Expr>) {
        if let Some(fault) = field_name::flaw(&entry.key).map(Fault::from) {
            let is_lost_operator = matches!(fault, Fault::EmptyField);
            self.tally.report(fault, site);
            if is_lost_operator {
                return;
            }
        }
        let Json::Object(operators) = &entry.value.kind else {
            let operator = self.tally.scalar(&entry.value, site).map(Operator::Eq);
            return self.push(entry, operator, entry.span(), parts);
        };
        if operators.is_empty() {
            self.tally.report(Fault::Empty(&entry.value), site);
        }
        let mut keys = Keys::new(operators);
        for (index, member) in operators.iter().enumerate() {
            if self.tally.is_done() {
                break;
            }
            let site = Site { operator: Some(member), ..site };
            if self.reading == Reading::AsWritten && keys.is_repeat(index) {
                self.tally.report(Fault::DuplicateKey, site);
            }
            let operator = self.tally.operator(member, site);
            self.push(entry, operator, member.span(), parts);
        }
    }

    fn push(
        &mut self,
        entry: &Member<'_>,
        operator: Option<Operator>,
        span: Span,
        parts: &mut Vec<Expr>,
    ) {
        let Some(operator) = operator else { return };
        self.tally.count_conditions(operator.weight(), span);
        let field = entry.key.as_ref().into();
        let condition = Condition { field, operator, field_span: entry.key_span, span };
        parts.push(Expr::Condition(condition));
    }
}

/// Finds repeated keys: by looking back in the usual small object, and with a set in a large one.
struct Keys<'t> {
    members: &'t [Member<'t>],
    seen: Option<HashSet<&'t str>>,
}

impl<'t> Keys<'t> {
    fn new(members: &'t [Member<'t>]) -> Self {
        Self { members, seen: (members.len() > 16).then(HashSet::default) }
    }

    /// Call once per member, in order.
    fn is_repeat(&mut self, index: usize) -> bool {
        let key = &*self.members[index].key;
        // Empty keys are reported as such: they were different operators before a shell ate them.
        !key.is_empty()
            && match &mut self.seen {
                Some(seen) => !seen.insert(key),
                None => self.members[..index].iter().any(|earlier| earlier.key == key),
            }
    }
}
