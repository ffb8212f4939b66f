//! The JSON form: RFC 8259, with a limit on nesting.

use std::borrow::Cow;
use std::ops::Range;

use logos::{Lexer, Logos};

use super::error::{Parsed, syntax_error};
use super::lexer::{Token, unescape};
use super::{Json, Member, Node};
use crate::diagnostic::past_limit::nested_too_deep;
use crate::wording::name;
use crate::{Diagnostic, Span, limits};

pub(crate) fn parse(text: &str) -> Parsed<Node<'_>> {
    parse_range(text, 0..text.len())
}

/// Parses one value that fills `range`; spans count from the start of `text`.
pub(super) fn parse_range(text: &str, range: Range<usize>) -> Parsed<Node<'_>> {
    let mut lexer = Token::lexer(&text[..range.end]);
    lexer.bump(range.start);
    let mut parser = Parser { lexer, token: None };
    parser.advance();
    let node = parser.value(0)?;
    match parser.token {
        None => Ok(node),
        Some(_) => Err(parser.expected("the end of the filter")),
    }
}

struct Parser<'a> {
    lexer: Lexer<'a, Token>,
    /// The token under the lexer; `None` at the end.
    token: Option<Result<Token, ()>>,
}

impl<'a> Parser<'a> {
    fn advance(&mut self) -> Span {
        let span = Span::new(self.lexer.span());
        self.token = self.lexer.next();
        span
    }

    fn at(&self, token: Token) -> bool {
        self.token == Some(Ok(token))
    }

    fn value(&mut self, depth: usize) -> Parsed<Node<'a>> {
        let start = Span::new(self.lexer.span());
        let kind = match self.token {
            Some(Ok(Token::OpenBrace)) => {
                Json::Object(self.sequence(depth, Token::CloseBrace, "`,` or `}`", Self::member)?)
            }
            Some(Ok(Token::OpenBracket)) => {
                Json::List(self.sequence(depth, Token::CloseBracket, "`,` or `]`", Self::value)?)
            }
            Some(Ok(Token::String(plain))) => Json::String(self.string(plain)?),
            Some(Ok(Token::Number)) => Json::Number(self.lexer.slice()),
            Some(Ok(Token::True)) => Json::Bool(true),
            Some(Ok(Token::False)) => Json::Bool(false),
            Some(Ok(Token::Null)) => Json::Null,
            _ => return Err(self.expected("a value")),
        };
        Ok(Node { kind, span: start.to(self.advance()) })
    }

    /// Reads from an opening bracket and stops on the closing one.
    fn sequence<T>(
        &mut self,
        depth: usize,
        close: Token,
        after_item: &str,
        item: fn(&mut Self, usize) -> Parsed<T>,
    ) -> Parsed<Box<[T]>> {
        let open = self.advance();
        if depth == limits::BRACKET_DEPTH {
            return Err(Box::new(nested_too_deep(open)));
        }
        if self.at(close) {
            return Ok(Box::default());
        }
        let mut items = vec![item(self, depth + 1)?];
        while self.at(Token::Comma) {
            let comma = self.advance();
            if self.at(close) {
                return Err(syntax_error(comma, "JSON allows no comma before a closing bracket"));
            }
            items.push(item(self, depth + 1)?);
        }
        if self.at(close) { Ok(items.into()) } else { Err(self.expected(after_item)) }
    }

    fn member(&mut self, depth: usize) -> Parsed<Member<'a>> {
        let Some(Ok(Token::String(plain))) = self.token else {
            return Err(self.expected("a key in double quotes"));
        };
        let key = self.string(plain)?;
        let key_span = self.advance();
        if !self.at(Token::Colon) {
            return Err(self.expected("`:`"));
        }
        self.advance();
        Ok(Member { key, key_span, names_field: false, value: self.value(depth)? })
    }

    fn string(&self, plain: bool) -> Parsed<Cow<'a, str>> {
        let quoted = self.lexer.slice();
        let body = &quoted[1..quoted.len() - 1];
        if plain { Ok(Cow::Borrowed(body)) } else { unescape(body, self.lexer.span().start + 1) }
    }

    fn expected(&self, what: &str) -> Box<Diagnostic> {
        let text = self.lexer.source();
        let start = if self.token.is_some() { self.lexer.span().start } else { text.len() };
        unexpected(text, start, what)
    }
}

/// The error for finding something other than `expected` at `start`.
pub(super) fn unexpected(text: &str, start: usize, expected: &str) -> Box<Diagnostic> {
    let rest = &text[start..];
    let in_word = |c: char| c.is_alphanumeric() || matches!(c, '_' | '$' | '-');
    let length = match Token::lexer(rest).spanned().next() {
        Some((Ok(Token::String(_)), span)) => span.end,
        _ if rest.starts_with(in_word) => rest.find(|c| !in_word(c)).unwrap_or(rest.len()),
        _ => rest.chars().next().map_or(0, char::len_utf8),
    };
    let message = match &rest[..length] {
        "" => format!("expected {expected}, but the filter ends here"),
        "\"" => "this string has no closing double quote".to_owned(),
        "\u{feff}" => format!("expected {expected}, found a byte order mark"),
        "\u{a0}" => format!("expected {expected}, found a no-break space"),
        "'" => format!("expected {expected}, found a single quote"),
        "„" | "“" | "”" | "‚" | "‘" | "’" | "«" | "»" => {
            format!("expected {expected}, found a typographic quote")
        }
        found => format!("expected {expected}, found {}", name(found)),
    };
    syntax_error(Span::new(start..start + length), message)
}
