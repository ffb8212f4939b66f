//! The operators on a field, and what each takes.

use super::fault::{Fault, Site};
use super::tally::Tally;
use crate::ast::Operator;
use crate::filter::notation::{LOGICAL_OPERATORS, is_integer};
use crate::syntax::{Json, Member, Node};
use crate::{Number, Scalar, limits};

impl<'t> Tally<'t> {
    pub(super) fn operator(&mut self, member: &'t Member<'t>, site: Site<'t>) -> Option<Operator> {
        let operand = &member.value;
        match (&*member.key, &operand.kind) {
            ("$eq", _) => self.scalar(operand, site).map(Operator::Eq),
            ("$ne", _) => self.scalar(operand, site).map(Operator::Ne),
            ("$gt", _) => self.bound(operand, site).map(Operator::Gt),
            ("$gte", _) => self.bound(operand, site).map(Operator::Gte),
            ("$lt", _) => self.bound(operand, site).map(Operator::Lt),
            ("$lte", _) => self.bound(operand, site).map(Operator::Lte),
            ("$in", Json::List(items)) => self.in_values(items, site).map(Operator::In),
            ("$in", _) => self.refuse(Fault::NotAList(operand), site),
            ("$contains", Json::List(items)) if items.is_empty() => {
                self.refuse(Fault::Empty(operand), site)
            }
            ("$contains", Json::List(items)) => {
                // One past the limit is enough to report it.
                let counted = &items[..items.len().min(limits::CONDITIONS + 1)];
                Some(Operator::Contains(self.scalars(counted, site)))
            }
            ("$contains", _) => self.scalar(operand, site).map(|one| Operator::Contains(vec![one])),
            ("$exists", Json::Bool(exists)) => Some(Operator::Exists(*exists)),
            ("$exists", _) => self.refuse(Fault::NotABoolean(operand), site),
            (key, _) if LOGICAL_OPERATORS.contains(&key) => {
                self.refuse(Fault::LogicUnderField, site)
            }
            (key, _) if key.starts_with('$') => self.refuse(Fault::UnknownOperator, site),
            _ => self.refuse(Fault::NestedObject, site),
        }
    }

    pub(super) fn scalar(&mut self, node: &'t Node<'t>, site: Site<'t>) -> Option<Scalar> {
        match &node.kind {
            Json::Bool(value) => Some(Scalar::Bool(*value)),
            Json::Number(literal) => match number(literal) {
                Some(number) => Some(Scalar::Number(number)),
                None => self.refuse(Fault::NumberOutOfRange(node, literal), site),
            },
            Json::String(text) if text.len() > limits::STRING_BYTES => {
                self.refuse(Fault::LongString(node, text.len()), site)
            }
            Json::String(text) if text.contains('\0') => {
                self.refuse(Fault::NulInString(node), site)
            }
            Json::String(text) => Some(Scalar::String(text.as_ref().to_owned())),
            Json::Null | Json::List(_) | Json::Object(_) => {
                self.refuse(Fault::NotAValue(node), site)
            }
        }
    }

    fn bound(&mut self, node: &'t Node<'t>, site: Site<'t>) -> Option<Scalar> {
        match &node.kind {
            Json::Bool(_) => self.refuse(Fault::BooleanBound(node), site),
            Json::String(text) if text.len() > limits::BOUND_BYTES => {
                self.refuse(Fault::LongBound(node, text.len()), site)
            }
            _ => self.scalar(node, site),
        }
    }

    fn in_values(&mut self, items: &'t [Node<'t>], site: Site<'t>) -> Option<Vec<Scalar>> {
        let room = limits::IN_VALUES.checked_sub(self.in_values);
        self.in_values += items.len();
        // Without any room, an earlier list has reported the limit.
        match items.get(room?) {
            Some(one_too_many) => self.refuse(Fault::TooManyValues(one_too_many.span), site),
            None => Some(self.scalars(items, site)),
        }
    }

    fn scalars(&mut self, items: &'t [Node<'t>], site: Site<'t>) -> Vec<Scalar> {
        let mut values = Vec::with_capacity(items.len());
        for item in items {
            if self.is_done() {
                break;
            }
            values.extend(self.scalar(item, site));
        }
        values
    }
}

/// An integer literal must fit `i64`; rounding an identifier would silently match a neighbour.
fn number(literal: &str) -> Option<Number> {
    if is_integer(literal) {
        literal.parse::<i64>().ok().map(Number::from)
    } else {
        Number::from_f64(literal.parse().ok()?)
    }
}
