//! The errors for limits that more than one stage enforces.

use super::{Code, Diagnostic};
use crate::wording::count;
use crate::{Span, limits};

pub(crate) fn nested_too_deep(span: Span) -> Diagnostic {
    let limit = count(limits::BRACKET_DEPTH);
    let message = format!("the filter is nested more than {limit} deep, which is the limit");
    Diagnostic::new(Code::LimitExceeded, span, message)
}

pub(crate) fn too_deep(span: Span) -> Diagnostic {
    let limit = limits::DEPTH;
    let message =
        format!("$and, $or and $not are nested more than {limit} deep, which is the limit");
    Diagnostic::new(Code::LimitExceeded, span, message)
}

pub(crate) fn too_many_conditions(span: Span) -> Diagnostic {
    let limit = count(limits::CONDITIONS);
    let message = format!("the filter has more than {limit} conditions, which is the limit");
    Diagnostic::new(Code::LimitExceeded, span, message).with_help(
        "each operator on a field, `$contains` value and empty filter (`{}`, `true`, `false`) \
         counts as one; so does `$in`, however long its list",
    )
}

pub(crate) fn too_many_values(span: Span) -> Diagnostic {
    let limit = count(limits::IN_VALUES);
    let message = format!("the filter has more than {limit} `$in` values, which is the limit");
    Diagnostic::new(Code::LimitExceeded, span, message)
}
