//! Conditions joined by "and" and "or", as in SQL, OData, Python and Django's `Q(…)`.

use super::cursor::Cursor;
use super::tokens::Token;
use super::{odata, sql};
use crate::limits;
use crate::repair::build::{all, any, comparison, condition, not};

/// The operators that stand between a field and its operand. Other words are no comparison.
const COMPARISONS: [&str; 22] = [
    "=", "==", "===", "!=", "!==", "<>", ">", ">=", "<", "<=", "eq", "ne", "gt", "ge", "gte", "lt",
    "le", "lte", "in", "nin", "contains", "has",
];

pub(super) fn read(tokens: &[Token<'_>]) -> Option<String> {
    let mut cursor = Cursor { rest: odata::after_parameter(sql::after_where(tokens)), depth: 0 };
    cursor.disjunction().filter(|_| cursor.rest.is_empty())
}

impl Cursor<'_> {
    fn disjunction(&mut self) -> Option<String> {
        let mut parts = vec![self.conjunction()?];
        while self.take(&["or", "||", "|"]).is_some() {
            parts.push(self.conjunction()?);
        }
        any(parts)
    }

    fn conjunction(&mut self) -> Option<String> {
        let mut parts = vec![self.negation()?];
        while self.take(&["and", "&&", "&", ","]).is_some() {
            parts.push(self.negation()?);
        }
        Some(all(parts))
    }

    fn negation(&mut self) -> Option<String> {
        self.depth = Some(self.depth + 1).filter(|depth| *depth <= limits::BRACKET_DEPTH)?;
        let json = if self.take(&["not", "!", "~"]).is_some() {
            self.negation().map(not)
        } else if let Some(json) = self.attempt(Self::condition) {
            Some(json)
        } else {
            self.take(&["q"]);
            self.take(&["("])?;
            // A bracket that is never closed closes at the end.
            self.disjunction().filter(|_| self.take(&[")"]).is_some() || self.rest.is_empty())
        };
        self.depth -= 1;
        json
    }

    fn condition(&mut self) -> Option<String> {
        if let Some(json) =
            self.attempt(odata::function).or_else(|| self.attempt(Self::value_first))
        {
            return Some(json);
        }
        let field = self.field()?;
        if let Some(json) = self.attempt(|cursor| sql::predicate(cursor, &field)) {
            return Some(json);
        }
        let is_negated = self.take(&["not"]).is_some();
        let json = match self.take(&["exists"]) {
            Some(_) => condition(&field, "$exists", "true"),
            None => comparison(&field, self.take(&COMPARISONS)?, &self.operand()?)?,
        };
        Some(if is_negated { not(json) } else { json })
    }

    /// `"hr" in tags`, `'hr' = ANY(tags)` and `2020 <= year < 2025`.
    fn value_first(&mut self) -> Option<String> {
        let is_text = matches!(self.rest.first()?, Token::String(_));
        let operand = self.operand().filter(|json| is_text || json.parse::<f64>().is_ok())?;
        let is_negated = self.take(&["not"]).is_some();
        let operator = match self.take(&["in", "=", "<", "<=", ">", ">="])? {
            "=" => self.take(&["any"]).and(self.take(&["("])).and(Some("any"))?,
            "in" => "contains",
            // Text before a bare word is a quoted field, unless it is a date.
            _ if is_text && !operand.starts_with("\"1") && !operand.starts_with("\"2") => {
                return None;
            }
            "<" => ">",
            "<=" => ">=",
            ">" => "<",
            _ => "<=",
        };
        let is_name = matches!(self.rest.first()?, Token::Word(word) if word.starts_with(char::is_alphabetic));
        let field = self.field().filter(|_| is_name)?;
        let mut parts = match operator {
            "any" => self.take(&[")"]).map(|_| vec![condition(&field, "$contains", &operand)])?,
            _ => vec![comparison(&field, operator, &operand)?],
        };
        if let Some(operator) = self.take(&["<", "<=", ">", ">="]) {
            parts.push(comparison(&field, operator, &self.operand()?)?);
        }
        Some(if is_negated { not(all(parts)) } else { all(parts) })
    }
}
