//! A value as JavaScript or Python spell it, or as JSON with slips. `Name(key=value)` is an object,
//! and `name(a, b)` is `{"name()": [a, b]}`.

use super::mongo_shell;
use super::tokens::{Token, value};
use crate::repair::build::quoted;

pub(super) fn read(tokens: &[Token<'_>]) -> Option<String> {
    let mut tokens = match tokens {
        [Token::Word(_), Token::Sign("="), assigned @ ..] => assigned,
        whole => whole,
    };
    if !matches!(tokens, [Token::Sign("{" | "["), ..] | [Token::Word(_), Token::Sign("("), ..]) {
        return None;
    }
    let mut out = String::new();
    let mut closers = Vec::new();
    let close = |out: &mut String, closer: Option<&str>| {
        out.truncate(out.trim_end_matches(',').len());
        out.extend(closer);
    };
    while let [token, after @ ..] = tokens {
        let starts_value = !matches!(token, Token::Sign("," | ":" | "=" | "=>" | "}" | "]" | ")"));
        let follows_value = !out.is_empty() && !out.ends_with(['{', '[', ',', ':']);
        if starts_value && follows_value && !closers.is_empty() {
            out.push(',');
        }
        tokens = after;
        match (token, after) {
            (Token::Word("new"), [Token::Word(_), Token::Sign("("), ..]) => {}
            (Token::Word(function), [Token::Sign("("), arguments @ ..]) => {
                let (opener, closer) = match arguments {
                    [Token::Word(_), Token::Sign("="), ..] => ("{".to_owned(), "}"),
                    [Token::Sign(")"), ..] => return None,
                    _ if mongo_shell::is_wrapper(function) => (String::new(), ""),
                    _ => (format!("{{{}:[", quoted(&format!("{function}()"))), "]}"),
                };
                out += &opener;
                closers.push(closer);
                tokens = arguments;
            }
            (Token::Word(key) | Token::Sign(key), [Token::Sign(":"), ..]) if starts_value => {
                out += &quoted(key)
            }
            (Token::Word(key), [Token::Sign("=" | "=>"), ..]) => out += &quoted(key),
            (Token::Sign(open @ ("{" | "[" | "(")), _) => {
                out.push(if *open == "{" { '{' } else { '[' });
                closers.push(if *open == "{" { "}" } else { "]" });
            }
            (Token::Sign("}" | "]" | ")"), _) => close(&mut out, closers.pop()),
            (Token::Sign("=" | "=>"), _) => out.push(':'),
            (Token::Sign(sign), _) => out += sign,
            (Token::String(json), _) => out += json,
            (Token::Word(word), _) => out += &value(word),
        }
    }
    closers.into_iter().rev().for_each(|closer| close(&mut out, Some(closer)));
    Some(out)
}
