//! The text form, as `grammar/filter.pest` defines it.

use std::borrow::Cow;

use pest::Parser as _;
use pest::error::{ErrorVariant, InputLocation};
use pest::iterators::Pair;

use super::error::{Parsed, syntax_error};
use super::{Json, Member, Node, json, prescan};
use crate::filter::notation::OPERATORS;
use crate::{Diagnostic, Span};
use grammar::{Grammar, Rule};

mod grammar {
    #[derive(pest_derive::Parser)]
    #[grammar = "grammar/filter.pest"]
    pub(super) struct Grammar;
}

pub(crate) fn parse(text: &str) -> Parsed<Node<'_>> {
    prescan::check_limits(text)?;
    let mut pairs = Grammar::parse(Rule::filter, text).map_err(|error| explain(text, &error))?;
    node(text, required(pairs.next())?)
}

fn node<'a>(text: &'a str, pair: Pair<'a, Rule>) -> Parsed<Node<'a>> {
    let span = span_of(&pair);
    match pair.as_rule() {
        Rule::disjunction => chain(text, pair, "$or"),
        Rule::conjunction => chain(text, pair, "$and"),
        Rule::negation => negation(text, pair),
        Rule::group => Ok(Node { span, ..node(text, required(pair.into_inner().next())?)? }),
        Rule::constant => {
            let always = Node { kind: Json::Object(Box::default()), span };
            Ok(if pair.as_str() == "true" { always } else { entry("$not", span, always) })
        }
        _ => condition(text, pair, true),
    }
}

fn chain<'a>(text: &'a str, pair: Pair<'a, Rule>, key: &'static str) -> Parsed<Node<'a>> {
    // Every other pair is the keyword.
    let mut items: Vec<_> =
        pair.into_inner().step_by(2).map(|item| node(text, item)).collect::<Parsed<_>>()?;
    if items.len() == 1 {
        return Ok(items.remove(0));
    }
    let span = items.iter().map(|item| item.span).reduce(Span::to).unwrap_or_default();
    Ok(entry(key, span, Node { kind: Json::List(items.into()), span }))
}

fn negation<'a>(text: &'a str, pair: Pair<'a, Rule>) -> Parsed<Node<'a>> {
    let mut inside_out = pair.into_inner().rev();
    let primary = required(inside_out.next())?;
    let tests_existence = primary.clone().into_inner().any(|part| part.as_rule() == Rule::exists);
    // `not f exists` is how `$exists: false` prints, so it must not cost a level of depth.
    let inner = if tests_existence {
        condition(text, primary, inside_out.next().is_none())?
    } else {
        node(text, primary)?
    };
    Ok(inside_out.fold(inner, |inner, not| entry("$not", span_of(&not), inner)))
}

fn condition<'a>(text: &'a str, pair: Pair<'a, Rule>, exists: bool) -> Parsed<Node<'a>> {
    let mut parts = pair.into_inner();
    let field = required(parts.next())?;
    let operator = required(parts.next())?;
    let at = span_of(&operator);
    let test = match OPERATORS.iter().find(|(symbol, _)| *symbol == operator.as_str()) {
        Some((_, key)) => {
            entry(key, at, json::parse_range(text, span_of(&required(parts.next())?).range())?)
        }
        None => entry("$exists", at, Node { kind: Json::Bool(exists), span: at }),
    };
    let key = match field.as_str().strip_prefix('`').and_then(|rest| rest.strip_suffix('`')) {
        Some(quoted) => Cow::Owned(quoted.replace("``", "`")),
        None => Cow::Borrowed(field.as_str()),
    };
    Ok(object(Member { key, key_span: span_of(&field), names_field: true, value: test }))
}

fn entry<'a>(key: &'static str, key_span: Span, value: Node<'a>) -> Node<'a> {
    object(Member { key: key.into(), key_span, names_field: false, value })
}

fn object(member: Member<'_>) -> Node<'_> {
    Node { span: member.span(), kind: Json::Object(Box::new([member])) }
}

fn span_of(pair: &Pair<'_, Rule>) -> Span {
    Span::new(pair.as_span().start()..pair.as_span().end())
}

/// A part that the grammar guarantees.
fn required(pair: Option<Pair<'_, Rule>>) -> Parsed<Pair<'_, Rule>> {
    pair.ok_or_else(|| syntax_error(Span::default(), "the filter is incomplete"))
}

fn explain(text: &str, error: &pest::error::Error<Rule>) -> Box<Diagnostic> {
    let (InputLocation::Pos(at) | InputLocation::Span((at, _))) = error.location;
    let wanted = |rule| matches!(&error.variant, ErrorVariant::ParsingError { positives, .. } if positives.contains(&rule));
    let expected = if wanted(Rule::operand) {
        // The operand is one atom to pest; the JSON parser knows where in a list the fault is.
        if text[at..].starts_with('[')
            && let Err(inner) = json::parse_range(text, at..text.len())
        {
            return inner;
        }
        "a string in double quotes, a number, `true`, `false` or a list"
    } else if wanted(Rule::operator) {
        "an operator (`=`, `!=`, `<`, `<=`, `>`, `>=`, `in`, `contains`, `exists`)"
    } else if wanted(Rule::close) {
        "`and`, `or` or `)`"
    } else if wanted(Rule::and) {
        "`and`, `or` or the end of the filter"
    } else {
        "a condition such as `status = \"draft\"`"
    };
    json::unexpected(text, at, expected)
}
