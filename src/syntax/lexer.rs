//! JSON tokens, and the decoding of strings.

use std::borrow::Cow;

use logos::{Lexer, Logos};

use super::error::{Parsed, syntax_error};
use crate::Span;

#[derive(Logos, Clone, Copy, Debug, PartialEq, Eq)]
#[logos(skip r"[ \t\r\n]+")]
pub(super) enum Token {
    #[token("{")]
    OpenBrace,
    #[token("}")]
    CloseBrace,
    #[token("[")]
    OpenBracket,
    #[token("]")]
    CloseBracket,
    #[token(":")]
    Colon,
    #[token(",")]
    Comma,
    #[token("true")]
    True,
    #[token("false")]
    False,
    #[token("null")]
    Null,
    #[regex(r"-?(0|[1-9][0-9]*)(\.[0-9]+)?([eE][+-]?[0-9]+)?")]
    Number,
    /// Up to the closing quote, and whether it can be taken as it stands.
    #[token("\"", rest_of_string)]
    String(bool),
}

fn rest_of_string(lexer: &mut Lexer<'_, Token>) -> Option<bool> {
    let rest = lexer.remainder().as_bytes();
    let mut at = 0;
    let mut plain = true;
    loop {
        match rest.get(at)? {
            b'"' => break,
            b'\\' => {
                plain = false;
                at += 1;
            }
            0..0x20 => plain = false,
            _ => {}
        }
        at += 1;
    }
    lexer.bump(at + 1);
    Some(plain)
}

/// Decodes what stands between the quotes. `offset` is where that starts in the filter.
pub(super) fn unescape(body: &str, offset: usize) -> Parsed<Cow<'static, str>> {
    let mut out = String::with_capacity(body.len());
    let mut rest = body;
    while let Some(at) = rest.bytes().position(|byte| byte == b'\\' || byte < 0x20) {
        out.push_str(&rest[..at]);
        rest = &rest[at..];
        let (c, length) = escape(rest).map_err(|message| {
            let start = offset + body.len() - rest.len();
            syntax_error(Span::new(start..start + 1), message)
        })?;
        out.push(c);
        rest = &rest[length..];
    }
    out.push_str(rest);
    Ok(Cow::Owned(out))
}

/// The character that the escape at the start of `text` stands for, and the escape's length.
fn escape(text: &str) -> Result<(char, usize), &'static str> {
    let simple = match text.as_bytes() {
        [b'\\', b'u', ..] => return unicode_escape(text),
        [b'\\', c @ (b'"' | b'\\' | b'/'), ..] => char::from(*c),
        [b'\\', b'b', ..] => '\u{8}',
        [b'\\', b'f', ..] => '\u{c}',
        [b'\\', b'n', ..] => '\n',
        [b'\\', b'r', ..] => '\r',
        [b'\\', b't', ..] => '\t',
        [b'\\', ..] => return Err(r"unknown escape in a string; write a backslash as `\\`"),
        _ => {
            return Err(
                r"a string cannot hold a raw control character; write a line break as `\n`",
            );
        }
    };
    Ok((simple, 2))
}

fn unicode_escape(text: &str) -> Result<(char, usize), &'static str> {
    let unit = |at: usize| {
        let digits = text.get(at..at + 6)?.strip_prefix("\\u")?;
        u16::from_str_radix(digits, 16).ok().filter(|_| !digits.starts_with('+'))
    };
    let first = unit(0).ok_or(r"`\u` needs four hexadecimal digits")?;
    match char::decode_utf16([first].into_iter().chain(unit(6))).next() {
        Some(Ok(c)) => Ok((c, 6 * c.len_utf16())),
        _ => Err("this escape is a lone surrogate, which is no character"),
    }
}
