//! Operands of the wrong kind.

use super::build::{joined, quoted};
use super::dialects::{Stored, self_query_date};
use super::edit::{Edit, Place};
use super::loose;
use super::spelling::meaning;
use crate::filter::notation::{Form, is_integer};
use crate::syntax::{Json, Member, Node, json};

impl Place<'_> {
    pub(super) fn not_a_filter(self, node: &Node<'_>) -> Vec<Edit> {
        let around = |label: &str, operator| {
            Edit::new(label, node.span, format!(r#"{{"{operator}":{}}}"#, self.source(node.span)))
        };
        match &node.kind {
            Json::String(inner) => {
                const LABEL: &str = "the filter inside the string";
                if let Ok(tree) = Form::detect(inner).parse(inner) {
                    return vec![Edit::new(LABEL, node.span, tree.to_json())];
                }
                let mut readings = loose::readings(inner).into_iter();
                let edit = |(json, label)| Edit::new(format!("{LABEL}, {label}"), node.span, json);
                readings.find(|(json, _)| json::parse(json).is_ok()).map(edit).into_iter().collect()
            }
            Json::List(_) if self.site.key() == "$not" => {
                vec![around("none of these holds", "$or"), around("not all of these hold", "$and")]
            }
            Json::List(_) => {
                ["$and", "$or"].map(|operator| around(meaning(operator), operator)).into()
            }
            _ => Vec::new(),
        }
    }

    pub(super) fn not_a_list(self, node: &Node<'_>) -> Vec<Edit> {
        let list = |label, items: String| Edit::new(label, node.span, format!("[{items}]"));
        let alone = list("a list of just this", self.source(node.span).to_owned());
        match &node.kind {
            Json::Object(entries) if self.site.operator.is_none() && !entries.is_empty() => {
                let each = entries.iter().map(|entry| format!("{{{}}}", self.source(entry.span())));
                vec![list("each entry as an item", joined(each))]
            }
            Json::String(text) if text.starts_with('[') && json::parse(text).is_ok() => {
                vec![Edit::new("the list inside the string", node.span, text.as_ref()), alone]
            }
            Json::String(text) if text.contains(',') => {
                let parts = text.split(',').map(|part| quoted(part.trim()));
                vec![list("any of the parts", joined(parts)), alone]
            }
            Json::Object(_) | Json::Null => Vec::new(),
            _ => vec![alone],
        }
    }

    pub(super) fn not_a_value(self, entry: &Member<'_>, node: &Node<'_>) -> Option<Vec<Edit>> {
        let operator = self.site.operator.map_or("$eq", |member| &member.key);
        let operand = self.source(node.span);
        let is_item = self.site.operator.is_some_and(|member| member.value.span != node.span);
        let negated = |label, key| self.with_negation(label, key, operand);
        let with = |key| self.with_operators(meaning(key), &format!(r#""{key}":{operand}"#));

        let unless_null = |edit: Edit| edit.differing(&entry.key, &[Stored::Null]);

        if let Some(date) = self_query_date(node) {
            return Some(vec![self.date_as_string(node, date)]);
        }
        Some(match (&node.kind, operator) {
            (Json::Null, "$eq") => {
                vec![unless_null(self.with_operators("the field is missing", r#""$exists":false"#))]
            }
            (Json::Null, "$ne") => {
                vec![unless_null(self.with_operators("the field is present", r#""$exists":true"#))]
            }
            (Json::Null, "$in") => {
                let items = self.site.operator?.value.items().iter();
                let values = items.filter(|item| !matches!(item.kind, Json::Null));
                let others = joined(values.map(|item| self.source(item.span)));
                let others = format!(r#""$in":[{others}]"#);
                let missing = self.on_field(r#""$exists":false"#);
                let or_missing = format!(r#"{{"$or":[{},{missing}]}}"#, self.on_field(&others));
                vec![
                    unless_null(
                        self.with_filter("any of these, or the field is missing", &or_missing),
                    ),
                    self.with_operators("any of these, without the null", &others),
                ]
            }
            (Json::List(items), _) if items.is_empty() => return None,
            (Json::List(_), _) if is_item => {
                vec![Edit::new("one flat list", node.span, &operand[1..operand.len() - 1])]
            }
            (Json::List(items), _) if !items.iter().any(Node::is_scalar) => {
                vec![self.entry_without_dollar(entry)?]
            }
            (Json::List(items), _) if items.len() == 1 => {
                vec![Edit::new("just this value", node.span, self.source(items[0].span))]
            }
            (Json::List(_), "$eq") => vec![with("$in"), with("$contains")],
            (Json::List(_), "$ne") => {
                vec![negated("none of these", "$in"), negated("not all of these", "$contains")]
            }
            // MongoDB's extended JSON.
            (Json::Object(members), _) if members.len() == 1 && members[0].key == "$date" => {
                vec![self.date_as_string(node, &members[0].value)]
            }
            _ => return None,
        })
    }

    pub(super) fn date_as_string(self, wrapper: &Node<'_>, date: &Node<'_>) -> Edit {
        Edit::new("the date as a string", wrapper.span, self.source(date.span))
    }

    pub(super) fn not_a_boolean(self, node: &Node<'_>) -> Option<Vec<Edit>> {
        let (label, value) = match self.source(node.span).trim_matches('"').to_lowercase().as_str()
        {
            "true" | "1" | "yes" | "ja" => ("the field is present", "true"),
            "false" | "0" | "no" | "nein" => ("the field is missing", "false"),
            _ => return None,
        };
        Some(vec![Edit::new(label, node.span, value)])
    }
}

pub(super) fn out_of_range(node: &Node<'_>, literal: &str) -> Vec<Edit> {
    if !is_integer(literal) {
        return Vec::new();
    }
    vec![
        Edit::new("as a string", node.span, quoted(literal)),
        Edit::new("as the nearest float", node.span, format!("{literal}.0")),
    ]
}
