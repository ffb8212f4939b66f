//! `{"must": [{"key": "year", "range": {"gte": 2020}}], "must_not": […], "should": […]}`

use super::difference::Stored;
use super::elasticsearch;
use super::reader::{Read, Reader, misshapen, text, untranslatable, values};
use super::shapes::{clauses, only};
use crate::Diagnostic;
use crate::repair::build::{all, any, condition};
use crate::syntax::{Json, Node};
use crate::wording::name;

pub(crate) fn read(reader: &mut Reader<'_>, node: &Node<'_>) -> Read {
    if let Some(groups) = node.slots([&["must"], &["should"], &["must_not"], &["min_should"]]) {
        return filter(reader, node, groups);
    }
    if let Some((test @ ("is_empty" | "is_null"), target)) = only(node) {
        return without_value(reader, test, target);
    }
    let (key, test) = match node.slots([&["key"], &["match"], &["range", "datetime_range"]]) {
        Some([Some(key), Some(test), None]) => (key, Test::Match(test)),
        Some([Some(key), None, Some(bounds)]) => (key, Test::Range(bounds)),
        _ => return Err(other_condition(node)),
    };
    let field = field(reader, key)?;
    match test {
        Test::Match(test) => matching(reader, field, test),
        Test::Range(bounds) => range(reader, field, bounds),
    }
}

enum Test<'n, 'a> {
    Match(&'n Node<'a>),
    Range(&'n Node<'a>),
}

fn other_condition(node: &Node<'_>) -> Box<Diagnostic> {
    match node.given().filter(|member| member.key != "key").last() {
        Some(member) => untranslatable(member.key_span, &format!("this {}", name(&member.key))),
        None => misshapen(node, "a filter or a condition"),
    }
}

fn filter(reader: &mut Reader<'_>, node: &Node<'_>, groups: [Option<&Node<'_>>; 4]) -> Read {
    let [must, should, must_not, min_should] = groups;
    let mut required = each(reader, must)?;
    if let Some(min_should) = min_should {
        required.push(at_least(reader, min_should)?);
    }
    match clauses([required, each(reader, should)?, each(reader, must_not)?]) {
        Some(json) => Ok(json),
        None => reader.allow_empty(node).map(|()| all(Vec::new())),
    }
}

fn each(reader: &mut Reader<'_>, conditions: Option<&Node<'_>>) -> Read<Vec<String>> {
    let one = |item: &Node<'_>| {
        // Without its `bool`, Elasticsearch's query looks the same.
        read(reader, item)
            .or_else(|error| elasticsearch::read(item).filter(|_| reader.is_guess()).ok_or(error))
    };
    conditions.map(values).unwrap_or_default().iter().map(one).collect()
}

fn at_least(reader: &mut Reader<'_>, node: &Node<'_>) -> Read {
    let Some([conditions @ Some(_), Some(count)]) = node.slots([&["conditions"], &["min_count"]])
    else {
        return Err(misshapen(node, "`conditions` and `min_count`"));
    };
    let parts = each(reader, conditions)?;
    let joined = match count.to_json().parse::<usize>() {
        Ok(1) => any(parts),
        Ok(count) if count > 1 && count == parts.len() => Some(all(parts)),
        _ => None,
    };
    joined.ok_or_else(|| untranslatable(count.span, "a count other than one or all"))
}

fn field<'n>(reader: &Reader<'_>, key: &'n Node<'_>) -> Read<&'n str> {
    let path = text(key)?;
    if path.contains(['[', '"']) {
        return Err(untranslatable(key.span, &format!("the path {}", name(path))));
    }
    reader.field(path, key.span)
}

fn without_value(reader: &mut Reader<'_>, test: &str, target: &Node<'_>) -> Read {
    let Some([Some(key)]) = target.slots([&["key"]]) else {
        return Err(misshapen(target, "`key`"));
    };
    reader.approximate(target.span, &name(test))?;
    let field = field(reader, key)?;
    reader.note(field, Stored::Null);
    if test == "is_null" {
        reader.note(field, Stored::Missing);
        reader.note(field, Stored::List);
    } else {
        reader.note(field, Stored::Empty);
    }
    Ok(condition(field, "$exists", "false"))
}

fn matching(reader: &mut Reader<'_>, field: &str, test: &Node<'_>) -> Read {
    let (kind, operand) = only(test).ok_or_else(|| misshapen(test, "one kind of match"))?;
    if values(operand).iter().any(|value| matches!(value.kind, Json::Number(_))) {
        reader.note(field, Stored::WholeFloat);
    }
    match kind {
        "value" => reader.test(field, "$eq", operand),
        "any" => reader.test(field, "$in", operand),
        // It asks for a value outside the list, which `["a", "b"]` has when only "a" is excepted.
        "except" => {
            reader.approximate(test.span, "`except`")?;
            reader.note(field, Stored::Null);
            reader.note(field, Stored::List);
            let is_present = condition(field, "$exists", "true");
            Ok(all(vec![is_present, reader.test(field, "$nin", operand)?]))
        }
        _ => Err(untranslatable(test.span, &format!("a match by {}", name(kind)))),
    }
}

fn range(reader: &mut Reader<'_>, field: &str, bounds: &Node<'_>) -> Read {
    let Some(given) = bounds.slots([&["gt"], &["gte"], &["lt"], &["lte"]]) else {
        return Err(misshapen(bounds, "`gt`, `gte`, `lt` or `lte`"));
    };
    let mut parts = Vec::new();
    for (operator, bound) in ["$gt", "$gte", "$lt", "$lte"].into_iter().zip(given) {
        let Some(bound) = bound else { continue };
        parts.push(reader.test(field, operator, bound)?);
        reader.note_time_bound(field, bound)?;
        reader.note_large_number(field, bound);
    }
    if parts.is_empty() {
        return Err(untranslatable(bounds.span, "a range without bounds"));
    } else if parts.len() > 1 {
        // Qdrant wants one item to keep all bounds.
        reader.note(field, Stored::List);
    }
    Ok(all(parts))
}
