//! PostgreSQL, over a `jsonb` column. Equality is containment, which a GIN index serves. Any other
//! test first names its candidates in terms of one btree: single values that pass, and all lists.
//! A second term, which is never null, decides among those.

use std::ops::Bound;

use filterc::columns::Rest;
use filterc::plan::{Check, Range};
use filterc::{Scalar, ScalarType};
use filterc_backend::sql::{Bindings, Placeholders};
use serde_json::Value;

use super::containment::LONGEST_LIST;
use super::json_field::{JsonField, bounds};
use super::spelling::{bind, bind_list, create_index, identifier, literal};
use crate::dialect::Lookup;
use crate::indexes::Index;
use crate::terms::{all, any};

const LONG_VALUES: &str = "A btree index refuses rows whose field is longer than about 2,700 \
                           bytes. Leave it out where values can be so long.";

pub fn index(
    table: &[String],
    rest: &Rest,
    lookup: &Lookup<'_>,
    style: Placeholders,
) -> Option<Index> {
    let name = lookup.test.field();
    let field = JsonField::new(&identifier(&rest.name), rest, name);
    let btree = |kind, key| Index {
        statement: create_index(table, &[&rest.name, name, kind], &format!("({key})")),
        caveat: Some(LONG_VALUES),
    };
    let definition = format!("USING gin ({})", field.column);
    let gin = Index {
        statement: create_index(table, &[&rest.name, "all", "gin"], &definition),
        caveat: None,
    };
    match lookup.test.check() {
        Check::Range(range) if range.scalar_type() == ScalarType::String => {
            Some(btree("text", &field.text))
        }
        Check::Exists if allows_question_mark(style) => Some(gin),
        Check::OneOf(values) if values.len() <= LONGEST_LIST => lookup.uses_index.then_some(gin),
        _ => Some(btree("jsonb", &field.json)),
    }
}

/// Where `?` is the placeholder, the operators `?` and `@?` cannot be written.
fn allows_question_mark(style: Placeholders) -> bool {
    style != Placeholders::Question
}

pub fn passes(field: &JsonField, lookup: &Lookup<'_>, bindings: &mut Bindings) -> String {
    let JsonField { column, has_object, json, .. } = field;
    match lookup.test.check() {
        Check::Exists if allows_question_mark(bindings.placeholders()) => {
            format!("({column} ? {} AND {has_object})", literal(lookup.test.field()))
        }
        Check::Exists => format!("({json} IS NOT NULL)"),
        Check::OneOf(values) if values.len() > LONGEST_LIST => long_list(field, values, bindings),
        Check::OneOf(values) if lookup.uses_index => {
            let patterns = bind_any(bindings, patterns(lookup, values));
            format!("({column} @> {patterns} AND {has_object})")
        }
        // At the top level, a list contains its items and a value contains itself.
        Check::OneOf(values) => {
            format!("COALESCE({json} @> {}, false)", bind_any(bindings, json_texts(values)))
        }
        Check::Range(range) => within(field, range, bindings),
    }
}

/// Each value on its own and in a list. They are tried in order.
fn patterns(lookup: &Lookup<'_>, values: &[Scalar]) -> Vec<String> {
    let key = Value::from(lookup.test.field());
    let single = values.iter().map(|value| format!("{{{key}:{value}}}"));
    let listed = values.iter().map(|value| format!("{{{key}:[{value}]}}"));
    if lookup.expects_list {
        listed.chain(single).collect()
    } else {
        single.chain(listed).collect()
    }
}

fn long_list(field: &JsonField, values: &[Scalar], bindings: &mut Bindings) -> String {
    let json = &field.json;
    let wanted = bind_any(bindings, json_texts(values));
    let candidates = field.candidates(ScalarType::Number, vec![vec![format!("{json} = {wanted}")]]);
    let in_list = format!("EXISTS (SELECT FROM {} WHERE fv.item = {wanted})", field.items());
    format!("({candidates} AND COALESCE({} OR {in_list}, false))", field.is_no_list)
}

fn within(field: &JsonField, range: &Range, bindings: &mut Bindings) -> String {
    let JsonField { json, text, .. } = field;
    let scalar_type = range.scalar_type();
    let value = field.ordered(scalar_type);
    let mut single: Vec<_> =
        bounds(range, bindings).iter().map(|bound| format!("{value} {bound}")).collect();
    let is_single = if scalar_type == ScalarType::Number {
        // In jsonb's order, numbers lie between strings and booleans.
        single.extend((range.lower() == Bound::Unbounded).then(|| format!("{json} > '-1e400'")));
        single.extend((range.upper() == Bound::Unbounded).then(|| format!("{json} < 'false'")));
        field.is_no_list.clone()
    } else if holds_only_strings(range) {
        format!("ascii({text}) <> ascii('[')")
    } else {
        // Other values have a text too, and a string may look like a list.
        let is_string = format!("jsonb_typeof({json}) = 'string'");
        all(vec![is_string, any(vec![format!("{text} < '['"), all(single.clone())])])
    };
    let in_list = range.comparisons().map(|(sign, bound)| {
        let path = bind(bindings, format!("strict $[*] ? (@ {sign} {bound})"));
        if allows_question_mark(bindings.placeholders()) {
            format!("{json} @? {path}::jsonpath")
        } else {
            format!("jsonb_path_exists({json}, {path}::jsonpath, silent => true)")
        }
    });
    let in_list = all(in_list.collect());
    let candidates = field.candidates(scalar_type, vec![single]);
    format!("({candidates} AND COALESCE({is_single} OR {in_list}, false))")
}

/// Whether both bounds start alike, and as the text of no other JSON value does: `2024-`, say.
fn holds_only_strings(range: &Range) -> bool {
    let bounds: Vec<_> = range.comparisons().filter_map(|(_, bound)| bound.as_str()).collect();
    let [lower, upper] = bounds[..] else { return false };
    let shared: String =
        lower.chars().zip(upper.chars()).map_while(|(a, b)| (a == b).then_some(a)).collect();
    let digits = shared.strip_prefix('-').unwrap_or(&shared);
    let may_be_number = digits.chars().all(|c| c.is_ascii_digit() || c == '.');
    let may_be_boolean = ["true", "false"].iter().any(|word| word.starts_with(&shared));
    !(may_be_number || may_be_boolean || shared.starts_with(['[', '{']))
}

/// One `jsonb` value, or `ANY` of several.
fn bind_any(bindings: &mut Bindings, items: Vec<String>) -> String {
    match items.as_slice() {
        [only] => format!("{}::jsonb", bind(bindings, only.clone())),
        _ => format!("ANY ({}::jsonb[])", bind_list(bindings, &items)),
    }
}

fn json_texts(values: &[Scalar]) -> Vec<String> {
    values.iter().map(Scalar::to_string).collect()
}
