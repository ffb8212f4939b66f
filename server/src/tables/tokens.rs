//! SQL as names, literals and signs. SQLite parses it; this only tells which words a query has.

#[derive(Debug, PartialEq)]
pub enum Token {
    /// A keyword or a name, without its quotes and in lower case.
    Word(String),
    Text(String),
    /// Digits, with any points, dashes and slashes between them.
    Digits(String),
    Sign(char),
}

pub fn split(mut sql: &str) -> Vec<Token> {
    let mut tokens = Vec::new();
    let is_of_word = |c: char| c.is_ascii_alphanumeric() || c == '_' || !c.is_ascii();
    while let Some(first) = sql.chars().next() {
        let rest = &sql[first.len_utf8()..];
        let after = |end: &str| sql[2..].split_once(end).map_or("", |(_, after)| after);
        let run = |goes_on: &dyn Fn(char) -> bool| {
            sql.split_at(sql.find(|c| !goes_on(c)).unwrap_or(sql.len()))
        };
        sql = if sql.starts_with("--") {
            after("\n")
        } else if sql.starts_with("/*") {
            after("*/")
        } else if "'\"`[".contains(first) {
            let (text, after) = unquote(rest, if first == '[' { ']' } else { first });
            tokens.push(if first == '\'' {
                Token::Text(text)
            } else {
                Token::Word(text.to_lowercase())
            });
            after
        } else if first.is_ascii_digit() {
            let (digits, _) = run(&|c| c.is_ascii_digit() || "./-".contains(c));
            let digits = digits.split("--").next().unwrap_or(digits).trim_end_matches(['/', '-']);
            tokens.push(Token::Digits(digits.to_owned()));
            &sql[digits.len()..]
        } else if is_of_word(first) {
            let (word, after) = run(&is_of_word);
            tokens.push(Token::Word(word.to_lowercase()));
            after
        } else {
            tokens.extend((!first.is_whitespace()).then_some(Token::Sign(first)));
            rest
        };
    }
    tokens
}

/// The text up to the closing quote, in which a doubled one is that sign, and what follows it.
fn unquote(mut sql: &str, quote: char) -> (String, &str) {
    let mut text = String::new();
    loop {
        let (part, after) = sql.split_once(quote).unwrap_or((sql, ""));
        text += part;
        let Some(rest) = after.strip_prefix(quote) else { return (text, after) };
        text.push(quote);
        sql = rest;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn comments_are_dropped_and_quotes_are_resolved() {
        let word = |text: &str| Token::Word(text.into());
        assert_eq!(
            split("Ä -- it's\n[b c]>='x''y'/* ' */\"d\"\"\" 1.6.2025-- e\n'open"),
            [
                word("ä"),
                word("b c"),
                Token::Sign('>'),
                Token::Sign('='),
                Token::Text("x'y".into()),
                word("d\""),
                Token::Digits("1.6.2025".into()),
                Token::Text("open".into()),
            ]
        );
    }
}
