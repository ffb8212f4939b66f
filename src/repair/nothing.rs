//! A `null`, `{}` or `[]` beside real conditions, which usually means "not given".

use super::edit::{Edit, Place};
use crate::syntax::{Json, Member, Node};
use crate::validate::Fault;
use crate::wording::name;

impl Place<'_> {
    /// `others` are the fault's edits that keep the condition.
    pub(super) fn with_leaving_out(self, fault: &Fault<'_>, mut others: Vec<Edit>) -> Vec<Edit> {
        use Fault::{Empty, NotABoolean, NotAFilter, NotAList, NotAValue};
        let (NotAValue(node) | NotAList(node) | NotAFilter(node) | NotABoolean(node) | Empty(node)) =
            *fault
        else {
            return others;
        };
        let Some(member) = self.site.member().filter(|member| member.value.span == node.span)
        else {
            return others;
        };
        if is_nothing(node) && self.has_company() {
            let subject = match self.site.operator {
                Some(_) => format!("{} on {}", name(&member.key), name(self.site.field())),
                None => name(&member.key),
            };
            let edit = self.with_filter(format!("without {subject}, as not given"), "{}");
            // These two are how other languages ask whether a field is there.
            let is_idiom = self.site.operator.is_some() && ["$eq", "$ne"].contains(&&*member.key);
            others.insert(if is_idiom { others.len() } else { 0 }, Edit { drops: true, ..edit });
        }
        others
    }

    /// Whether a real condition must hold together with this one. Otherwise leaving it out would
    /// match everything.
    fn has_company(self) -> bool {
        let mut required = Vec::new();
        conjuncts(self.root, &mut required);
        if !required
            .iter()
            .any(|entry| self.site.entry.is_some_and(|own| std::ptr::eq(own, *entry)))
        {
            required = self.site.siblings.iter().collect();
        }
        required.iter().any(|entry| !is_nothing(&entry.value))
    }
}

fn conjuncts<'n, 'a>(filter: &'n Node<'a>, found: &mut Vec<&'n Member<'a>>) {
    for entry in filter.members() {
        match entry.value.items() {
            parts @ [_, ..] if entry.key == "$and" => {
                parts.iter().for_each(|part| conjuncts(part, found))
            }
            _ => found.push(entry),
        }
    }
}

fn is_nothing(node: &Node<'_>) -> bool {
    match &node.kind {
        Json::Null => true,
        Json::List(items) => items.is_empty(),
        // What a repair has made of another null is no real condition either.
        Json::Object(members) => members.iter().all(|member| {
            is_nothing(&member.value)
                || (member.key == "$exists" && matches!(member.value.kind, Json::Bool(false)))
        }),
        _ => false,
    }
}
