//! The meaning of each operator, in primitives. Negation moves down to the tests.

use super::simplify::join;
use super::{Check, Junction, Node, Range, Test};
use crate::ast::{Condition, Expr, Operator};

pub(crate) fn lower(expr: &Expr) -> Node {
    node(expr, true)
}

/// The plan for `expr` if `holds`, else for its negation.
fn node(expr: &Expr, holds: bool) -> Node {
    let parts = expr.parts().iter().map(|part| node(part, holds));
    match expr {
        Expr::And(_) => join(Junction::and_if(holds), parts),
        Expr::Or(_) => join(Junction::and_if(!holds), parts),
        Expr::Not(inner) => node(inner, !holds),
        Expr::Condition(inner) => condition(inner, holds),
    }
}

fn condition(condition: &Condition, holds: bool) -> Node {
    let test = |check, holds: bool| {
        Node::literal(Test { field: condition.field.clone(), check, span: condition.span }, holds)
    };
    let equals = |value: &crate::Scalar, holds| test(Check::OneOf(vec![value.clone()]), holds);
    match &condition.operator {
        Operator::Eq(value) => equals(value, holds),
        Operator::Ne(value) => equals(value, !holds),
        Operator::Gt(value) => test(Check::Range(Range::above(value, false)), holds),
        Operator::Gte(value) => test(Check::Range(Range::above(value, true)), holds),
        Operator::Lt(value) => test(Check::Range(Range::below(value, false)), holds),
        Operator::Lte(value) => test(Check::Range(Range::below(value, true)), holds),
        Operator::In(values) if values.is_empty() => Node::Constant(!holds),
        Operator::In(values) => {
            let mut set = values.clone();
            set.sort_unstable();
            set.dedup();
            test(Check::OneOf(set), holds)
        }
        Operator::Contains(values) => {
            join(Junction::and_if(holds), values.iter().map(|value| equals(value, holds)))
        }
        Operator::Exists(exists) => test(Check::Exists, holds == *exists),
    }
}
