//! Reads what people and models write when they mean a filter, and spells it strictly.

use super::quoted;
use crate::filter::notation::{Form, KEYWORDS, OPERATORS};
use crate::syntax::json;

const OPENING_QUOTES: &str = "\"'„“”‚‘’«»";

#[derive(Debug, PartialEq)]
enum Token<'a> {
    /// As strict JSON.
    String(String),
    Word(&'a str),
    Sign(&'a str),
}

/// The text in the form that it resembles. The result may still be wrong; the caller parses it.
pub(super) fn tighten(text: &str) -> Option<(Form, String)> {
    let text = unwrapped(text.trim_start_matches('\u{feff}').trim());
    if text.starts_with(['{', '[']) {
        // Every quote escaped: it was cut out of a JSON string.
        let is_escaped = text.find('"').is_some_and(|at| text[..at].ends_with('\\'));
        let text = if is_escaped { text.replace("\\\"", "\"") } else { text.to_owned() };
        Some((Form::Json, strict_json(&tokens(&text, Form::Json)?)))
    } else {
        Some((Form::Text, strict_text(&tokens(text, Form::Text)?)))
    }
}

/// Without a Markdown code fence, or the single quotes that `cmd.exe` leaves on.
fn unwrapped(text: &str) -> &str {
    let inside = |mark: &str| text.strip_prefix(mark)?.strip_suffix(mark);
    let inner = inside("```")
        .map(|code| code.trim_start_matches("json"))
        .or(inside("'"))
        .or(inside("`"))
        .map(str::trim);
    inner.filter(|inner| inner.starts_with(['{', '['])).unwrap_or(text)
}

fn tokens(mut rest: &str, form: Form) -> Option<Vec<Token<'_>>> {
    let is_comparison = |c: char| form == Form::Text && "=!<>&|".contains(c);
    let is_sign =
        |c: char| "{}[](),".contains(c) || (c == ':' && form == Form::Json) || is_comparison(c);
    let mut tokens = Vec::new();
    loop {
        rest = rest.trim_start();
        let Some(first) = rest.chars().next() else { return Some(tokens) };
        let length = if rest.starts_with("//") {
            rest.find('\n').unwrap_or(rest.len())
        } else if rest.starts_with("/*") {
            rest.find("*/")? + 2
        } else if OPENING_QUOTES.contains(first) {
            let (string, length) = string(rest, first)?;
            tokens.push(Token::String(string));
            length
        } else if is_sign(first) {
            let length = if is_comparison(first) {
                rest.find(|c| !is_comparison(c)).unwrap_or(rest.len())
            } else {
                1
            };
            tokens.push(Token::Sign(&rest[..length]));
            length
        } else {
            let in_backticks =
                rest.strip_prefix('`').and_then(|inner| inner.find('`')).map(|at| at + 2);
            let length = in_backticks
                .or(rest.find(|c: char| c.is_whitespace() || is_sign(c)))
                .unwrap_or(rest.len());
            tokens.push(Token::Word(&rest[..length]));
            length
        };
        rest = &rest[length..];
    }
}

/// The string at the start of `text` as JSON, and its length there.
fn string(text: &str, opening: char) -> Option<(String, usize)> {
    let closing = match opening {
        '"' => "\"",
        '\'' => "'",
        '‚' | '‘' | '’' => "‘’'",
        _ => "“”«»\"",
    };
    let mut json = String::from('"');
    let mut chars = text.char_indices().skip(1).peekable();
    loop {
        match chars.next()? {
            (at, c) if closing.contains(c) => return Some((json + "\"", at + c.len_utf8())),
            (_, '\\') => match chars.next_if(|(_, next)| "\"'\\/bfnrtu".contains(*next)) {
                Some((_, '\'')) => json.push('\''),
                Some((_, escape)) => json.extend(['\\', escape]),
                None => json.push_str(r"\\"),
            },
            (_, c) => {
                let escaped = quoted(&c.to_string());
                json.push_str(&escaped[1..escaped.len() - 1]);
            }
        }
    }
}

/// A bare word where a value belongs.
fn value(word: &str) -> String {
    match word.to_lowercase().as_str() {
        literal @ ("true" | "false" | "null") => literal.to_owned(),
        "none" => "null".to_owned(),
        // These were meant as no string, so they stay errors.
        "nan" | "infinity" | "-infinity" | "undefined" => word.to_owned(),
        _ if json::parse(word).is_ok() => word.to_owned(),
        _ => quoted(word),
    }
}

fn strict_json(tokens: &[Token<'_>]) -> String {
    let (mut out, mut closers) = (String::new(), Vec::new());
    let close = |out: &mut String, closer: Option<char>| {
        out.truncate(out.trim_end_matches(',').len());
        out.extend(closer);
    };
    for (at, token) in tokens.iter().enumerate() {
        let starts_value = !matches!(token, Token::Sign("," | ":" | "}" | "]" | ")"));
        if starts_value && !closers.is_empty() && !out.ends_with(['{', '[', ',', ':']) {
            out.push(',');
        }
        match token {
            Token::Sign(open @ ("{" | "[" | "(")) => {
                out.push(if *open == "{" { '{' } else { '[' });
                closers.push(if *open == "{" { '}' } else { ']' });
            }
            Token::Sign("}" | "]" | ")") => close(&mut out, closers.pop()),
            Token::Sign(sign) => out.push_str(sign),
            Token::String(json) => out.push_str(json),
            Token::Word(word) if tokens.get(at + 1) == Some(&Token::Sign(":")) => {
                out.push_str(&quoted(word))
            }
            Token::Word(word) => out.push_str(&value(word)),
        }
    }
    closers.into_iter().rev().for_each(|closer| close(&mut out, Some(closer)));
    out
}

fn strict_text(tokens: &[Token<'_>]) -> String {
    let mut out: Vec<String> = Vec::new();
    let mut in_list = false;
    for token in tokens {
        let last = out.last().map_or("", String::as_str);
        let wants_value = in_list || OPERATORS.iter().any(|(symbol, _)| *symbol == last);
        let strict = match token {
            Token::Sign("(" | "[") if wants_value => {
                in_list = true;
                "[".to_owned()
            }
            Token::Sign(")" | "]") if in_list => {
                in_list = false;
                "]".to_owned()
            }
            Token::Sign("==" | "===") => "=".to_owned(),
            Token::Sign("<>" | "!==") => "!=".to_owned(),
            Token::Sign("&&" | "&") => "and".to_owned(),
            Token::Sign("||" | "|") => "or".to_owned(),
            Token::Sign("!") => "not".to_owned(),
            Token::Sign(sign) => (*sign).to_owned(),
            Token::String(json) if wants_value => json.clone(),
            Token::String(json) => format!(
                "`{}`",
                serde_json::from_str::<String>(json).unwrap_or_default().replace('`', "``")
            ),
            Token::Word(word) if wants_value => value(word),
            Token::Word(word)
                if KEYWORDS.contains(&&*word.to_lowercase()) || word.eq_ignore_ascii_case("is") =>
            {
                word.to_lowercase()
            }
            Token::Word(word) => (*word).to_owned(),
        };
        out.push(strict);
        rewrite_sql_ending(&mut out);
    }
    let unclosed = out
        .iter()
        .filter(|part| *part == "(")
        .count()
        .saturating_sub(out.iter().filter(|part| *part == ")").count());
    out.join(" ") + &")".repeat(unclosed)
}

/// `f not in`, `f is null` and `f is not null`, as the text form has them.
fn rewrite_sql_ending(out: &mut Vec<String>) {
    let start = out.len().saturating_sub(4);
    let ending: Vec<&str> = out[start..].iter().map(String::as_str).collect();
    let (length, strict) = match ending[..] {
        [.., field, "not", operator @ ("in" | "contains" | "exists")] => {
            (3, vec!["not", field, operator])
        }
        [field, "is", "not", "null"] => (4, vec![field, "exists"]),
        [.., field, "is", "null"] => (3, vec!["not", field, "exists"]),
        _ => return,
    };
    let strict: Vec<_> = strict.into_iter().map(str::to_owned).collect();
    out.splice(out.len() - length.., strict);
}
