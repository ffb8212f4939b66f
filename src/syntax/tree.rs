use std::borrow::Cow;

use crate::Span;

/// A JSON value as written: duplicate keys stay, and numbers keep their spelling.
#[derive(Debug)]
pub(crate) struct Node<'a> {
    pub kind: Json<'a>,
    pub span: Span,
}

#[derive(Debug)]
pub(crate) enum Json<'a> {
    Null,
    Bool(bool),
    Number(&'a str),
    String(Cow<'a, str>),
    List(Box<[Node<'a>]>),
    Object(Box<[Member<'a>]>),
}

#[derive(Debug)]
pub(crate) struct Member<'a> {
    pub key: Cow<'a, str>,
    pub key_span: Span,
    /// The text form wrote this key where only a field can stand, so it is no operator.
    pub names_field: bool,
    pub value: Node<'a>,
}

impl Member<'_> {
    pub(crate) fn span(&self) -> Span {
        self.key_span.to(self.value.span)
    }
}

impl<'a> Node<'a> {
    /// The entries of an object; none for anything else.
    pub(crate) fn members(&self) -> &[Member<'a>] {
        if let Json::Object(members) = &self.kind { members } else { &[] }
    }

    /// The items of a list; none for anything else.
    pub(crate) fn items(&self) -> &[Self] {
        if let Json::List(items) = &self.kind { items } else { &[] }
    }

    /// The entries of an object, less the nulls that stand for what was not set.
    pub(crate) fn given(&self) -> impl Iterator<Item = &Member<'a>> {
        self.members().iter().filter(|member| !matches!(member.value.kind, Json::Null))
    }

    /// For each list of keys, the value that an object gives under one of them. `None` if it gives
    /// anything else.
    pub(crate) fn slots<const N: usize>(&self, keys: [&[&str]; N]) -> Option<[Option<&Self>; N]> {
        let mut found = [None; N];
        for member in self.given() {
            let slot = keys.iter().position(|names| names.contains(&&*member.key))?;
            if found[slot].replace(&member.value).is_some() {
                return None;
            }
        }
        matches!(self.kind, Json::Object(_)).then_some(found)
    }

    /// The content of a string.
    pub(crate) fn text(&self) -> Option<&str> {
        if let Json::String(text) = &self.kind { Some(text) } else { None }
    }

    pub(crate) fn is_scalar(&self) -> bool {
        matches!(self.kind, Json::Bool(_) | Json::Number(_) | Json::String(_))
    }

    pub(crate) fn to_json(&self) -> String {
        let quoted = |text: &str| serde_json::Value::from(text).to_string();
        match &self.kind {
            Json::Null => "null".to_owned(),
            Json::Bool(value) => value.to_string(),
            Json::Number(literal) => (*literal).to_owned(),
            Json::String(text) => quoted(text),
            Json::List(items) => {
                format!("[{}]", items.iter().map(Self::to_json).collect::<Vec<_>>().join(","))
            }
            Json::Object(members) => {
                let entry = |member: &Member<'_>| {
                    format!("{}:{}", quoted(&member.key), member.value.to_json())
                };
                format!("{{{}}}", members.iter().map(entry).collect::<Vec<_>>().join(","))
            }
        }
    }

    /// What kind of value this is, for messages.
    pub(crate) fn describe(&self) -> &'static str {
        match self.kind {
            Json::Null => "null",
            Json::Bool(_) => "a boolean",
            Json::Number(_) => "a number",
            Json::String(_) => "a string",
            Json::List(_) => "a list",
            Json::Object(_) => "an object",
        }
    }

    /// The JSON Pointer of the innermost entry or item that covers `span`.
    pub(crate) fn pointer_to(&self, span: Span) -> String {
        let step = match &self.kind {
            Json::List(items) => (items.iter().enumerate())
                .find(|(_, item)| item.span.contains(span))
                .map(|(index, item)| (index.to_string(), item)),
            Json::Object(members) => (members.iter())
                .find(|member| member.span().contains(span))
                .map(|member| (member.key.replace('~', "~0").replace('/', "~1"), &member.value)),
            _ => None,
        };
        step.map_or_else(String::new, |(name, child)| format!("/{name}{}", child.pointer_to(span)))
    }
}
