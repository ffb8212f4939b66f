//! Operators from other languages, misspelt ones, and ones at the wrong level.

use super::build::{self, joined, quoted};
use super::dialects::Stored;
use super::edit::{Edit, Place};
use super::spelling::{bare, meaning, nearest, opposite, spelled_differently};
use crate::filter::notation::{FIELD_OPERATORS, LOGICAL_OPERATORS};
use crate::syntax::{Json, Member, Node};

/// `$xor` grows with the square of its parts.
const MAX_EXCLUSIVE: usize = 8;
const ON_THE_FIELD: &str = "the tests directly on the field, each on its own";

/// The first string above all that start with `prefix`.
fn after_prefix(prefix: &str) -> Option<String> {
    let mut chars = prefix.chars();
    let next = (chars.next_back()?..=char::MAX).nth(1)?;
    Some(format!("{}{next}", chars.as_str()))
}

pub(super) fn renamed(member: &Member<'_>, operator: &str) -> Edit {
    Edit::new(format!("{operator}: {}", meaning(operator)), member.key_span, quoted(operator))
}

pub(super) fn renamings(member: &Member<'_>, operators: &[&str]) -> Vec<Edit> {
    operators.iter().map(|operator| renamed(member, operator)).collect()
}

impl Place<'_> {
    pub(super) fn unknown_logic(self, entry: &Member<'_>) -> Option<Vec<Edit>> {
        let operand = self.source(entry.value.span);
        let instead = |label, text: String| Some(vec![Edit::new(label, entry.span(), text)]);
        let negated = |key| format!(r#""$not":{{"{key}":{operand}}}"#);
        let items = entry.value.items();
        match &*bare(&entry.key) {
            "nor" => return instead("none of these holds", negated("$or")),
            "nand" => return instead("not all of these hold", negated("$and")),
            "xor" => return instead("exactly one of these holds", self.exactly_one(items)?),
            _ => {}
        }
        let mut edits = renamings(entry, &nearest(&entry.key, &LOGICAL_OPERATORS));
        // `$text` and `$expr` take objects, and `$where` code; none of them is a field.
        let is_condition =
            entry.value.members().iter().all(|member| FIELD_OPERATORS.contains(&&*member.key));
        if is_condition
            && !matches!(entry.value.kind, Json::List(_))
            && !["$where", "$comment", "$expr"].contains(&&*entry.key)
        {
            let field = quoted(entry.key.trim_start_matches('$'));
            edits.push(Edit::new("a field, without the $", entry.key_span, field));
        }
        Some(edits)
    }

    fn exactly_one(self, items: &[Node<'_>]) -> Option<String> {
        let alone = |chosen: &Node<'_>| {
            let part = |item: &Node<'_>| match self.source(item.span).to_owned() {
                filter if std::ptr::eq(item, chosen) => filter,
                other => build::not(other),
            };
            build::all(items.iter().map(part).collect())
        };
        (2..=MAX_EXCLUSIVE)
            .contains(&items.len())
            .then(|| format!(r#""$or":[{}]"#, joined(items.iter().map(alone))))
    }

    pub(super) fn unknown_operator(self, operator: &Member<'_>) -> Option<Vec<Edit>> {
        let value = &operator.value;
        let operand = self.source(value.span);
        let negated = |label, key| self.with_negation(label, key, operand);
        let edit = match (spelled_differently(&operator.key), &*bare(&operator.key), &value.kind) {
            (Some("$nin"), ..) => negated("none of these, or no such field", "$in"),
            (Some("$ncontains"), ..) => negated("not all of these", "$contains"),
            (Some("$between"), ..) if let [low, high] = value.items() => {
                let low = self.source(low.span);
                let high = self.source(high.span);
                self.with_operators(meaning("$between"), &format!(r#""$gte":{low},"$lte":{high}"#))
            }
            (Some("$between"), ..) => self.with_operators(ON_THE_FIELD, &self.inside(value)),
            (_, "elemmatch", _) => self.some_item(value)?,
            (Some(name), ..) => renamed(operator, name),
            (_, "nor", _) => {
                self.with_operators("none of these", &format!(r#""$not":{{"$or":{operand}}}"#))
            }
            (_, kind @ ("regex" | "like" | "startswith"), Json::String(pattern)) => {
                self.pattern(kind, pattern)?
            }
            // One letter from an operator, and the opposite of it.
            (_, bare, _) if let Some(name) = opposite(bare) => negated("this does not hold", name),
            _ => return Some(renamings(operator, &nearest(&operator.key, &FIELD_OPERATORS))),
        };
        Some(vec![edit])
    }

    /// `$elemMatch` wants one item to pass all its tests. Without it, a negative test would be
    /// about every item instead of some, so only positive ones have a repair.
    fn some_item(self, tests: &Node<'_>) -> Option<Edit> {
        const POSITIVE: [&str; 6] = ["$eq", "$in", "$gt", "$gte", "$lt", "$lte"];
        let is_positive = |test: &Member<'_>| {
            let has_null = matches!(test.value.kind, Json::Null)
                || test.value.items().iter().any(|item| !item.is_scalar());
            POSITIVE.contains(&&*test.key) && !has_null
        };
        let causes: &[Stored] = match tests.members() {
            [] => return None,
            [_] => &[Stored::NotList],
            _ => &[Stored::List, Stored::NotList],
        };
        let edit = self.with_operators(ON_THE_FIELD, &self.inside(tests));
        tests.members().iter().all(is_positive).then(|| edit.differing(self.site.field(), causes))
    }

    /// A pattern that is a whole literal is equality, and one that is a prefix is a range.
    fn pattern(self, kind: &str, pattern: &str) -> Option<Edit> {
        let (literal, is_whole, special) = match kind {
            "regex" => {
                let rest = pattern.strip_prefix('^')?;
                let literal = rest.trim_end_matches(".*").trim_end_matches('$');
                (literal, rest.ends_with('$'), r"\.+*?()|[]{}^$")
            }
            "like" => (pattern.trim_end_matches('%'), !pattern.ends_with('%'), r"\%_"),
            _ => (pattern, false, ""),
        };
        if literal.contains(|c| special.contains(c)) {
            return None;
        }
        let start = quoted(literal);
        if is_whole {
            return Some(self.with_operators("exactly this text", &format!(r#""$eq":{start}"#)));
        }
        let range = format!(r#""$gte":{start},"$lt":{}"#, quoted(&after_prefix(literal)?));
        Some(self.with_operators("starts with this text", &range))
    }

    pub(super) fn operator_without_field(self, entry: &Member<'_>) -> Option<Vec<Edit>> {
        const LABEL: &str = "the operator under its field";
        let key = self.source(entry.key_span);
        let moved = |field: &str, operand: &str| {
            format!("{}:{{{key}:{operand}}}", quoted(field.trim_start_matches('$')))
        };
        let field_before = || {
            let earlier =
                self.site.siblings.iter().take_while(|sibling| !std::ptr::eq(*sibling, entry));
            earlier.filter(|sibling| !sibling.key.starts_with('$')).last()
        };
        let text = match &entry.value.kind {
            Json::Object(fields) if !fields.is_empty() => {
                joined(fields.iter().map(|field| moved(&field.key, self.source(field.value.span))))
            }
            Json::String(field) if entry.key == "$exists" => moved(field, "true"),
            Json::List(pair)
                if pair.len() == 2
                    && (field_before().is_none()
                        || !["$in", "$contains"].contains(&&*entry.key)) =>
            {
                moved(pair[0].text()?, self.source(pair[1].span))
            }
            _ => moved(&field_before()?.key, self.source(entry.value.span)),
        };
        Some(vec![Edit::new(LABEL, entry.span(), text)])
    }

    pub(super) fn logic_under_field(self, operator: &Member<'_>) -> Option<Vec<Edit>> {
        // An item is either a whole filter already, or something that belongs under this field.
        let as_filter = |item: &Node<'_>| match item.members().first() {
            Some(first)
                if !first.key.starts_with('$') && spelled_differently(&first.key).is_none() =>
            {
                self.source(item.span).to_owned()
            }
            _ => format!("{{{}:{}}}", self.field(), self.source(item.span)),
        };
        let operand = match &operator.value.kind {
            Json::List(items) => format!("[{}]", joined(items.iter().map(as_filter))),
            _ => as_filter(&operator.value),
        };
        let label = format!("{} around the condition", operator.key);
        let filter = format!("{{{}:{operand}}}", self.source(operator.key_span));
        Some(vec![self.with_filter(label, &filter)])
    }
}
