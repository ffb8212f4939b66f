//! A quick pass over the text form. pest recurses and keeps every token, so text that is far past
//! a limit must be refused before pest sees it.

use super::error::Parsed;
use crate::diagnostic::past_limit::{nested_too_deep, too_many_conditions, too_many_values};
use crate::{Span, limits};

pub(super) fn check_limits(text: &str) -> Parsed<()> {
    // The depth at each open bracket; a `not` deepens its operand, up to the next `and` or `or`.
    let mut open: Vec<usize> = Vec::new();
    let mut depth = 0;
    let mut conditions = 0;
    let mut commas = 0;
    // Where no condition starts, `true` and `false` are values.
    let mut starts_condition = true;
    let mut start = 0;
    while start < text.len() {
        let end = start + token_length(&text.as_bytes()[start..]);
        let token = &text.as_bytes()[start..end];
        match token {
            b" " | b"\t" | b"\r" | b"\n" => {
                start = end;
                continue;
            }
            b"(" | b"[" => {
                depth += 1;
                open.push(depth);
            }
            b"not" => depth += 1,
            b")" | b"]" => depth = open.pop().map_or(0, |inside| inside - 1),
            b"and" | b"or" => depth = open.last().copied().unwrap_or(0),
            b"in" | b"contains" | b"exists" | [b'=' | b'<' | b'>', ..] => conditions += 1,
            b"true" | b"false" if starts_condition => conditions += 1,
            b"," => commas += 1,
            _ => {}
        }
        starts_condition = matches!(token, b"(" | b"not" | b"and" | b"or");
        let span = Span::new(start..end);
        if depth > limits::BRACKET_DEPTH {
            return Err(Box::new(nested_too_deep(span)));
        } else if conditions > limits::CONDITIONS {
            return Err(Box::new(too_many_conditions(span)));
        } else if commas > limits::IN_VALUES + limits::CONDITIONS {
            return Err(Box::new(too_many_values(span)));
        }
        start = end;
    }
    Ok(())
}

fn token_length(rest: &[u8]) -> usize {
    let run = |part: fn(&u8) -> bool| rest.iter().take_while(|byte| part(byte)).count();
    match rest[0] {
        quote @ (b'"' | b'`') => {
            let mut at = 1;
            while at < rest.len() && rest[at] != quote {
                at += if quote == b'"' && rest[at] == b'\\' { 2 } else { 1 };
            }
            rest.len().min(at + 1)
        }
        b'=' | b'<' | b'>' => run(|byte| b"=<>".contains(byte)),
        _ => run(|byte| byte.is_ascii_alphanumeric() || b"_$-.".contains(byte) || !byte.is_ascii())
            .max(1),
    }
}
