//! Every call that JavaScript can make. `ts/wasm/calls.ts` declares the same list, but for `Index`.

use filterc_bindings::{self as shared, Failure};
use serde_json::json;

use crate::request::Argument::{
    self, Absent, Bytes, Filter, Flag, Index, Number, Schema, Scope, Target, Text, Texts, Tool,
};
use crate::request::unreadable;
use crate::slots::Value;

pub(crate) enum Answer {
    Done,
    Flag(bool),
    Text(String),
    Made(Value),
}

pub(crate) fn run(name: &str, arguments: &[Argument<'_>]) -> Result<Answer, Failure> {
    Ok(match (name, arguments) {
        ("filter.test", [Filter(filter), Number(count), Bytes(documents)]) => {
            filterc_packed::test(filter, *count as usize, documents).ok_or_else(unreadable)?.into()
        }
        ("filter.matches", [Filter(filter), Text(document)]) => filter.matches(document)?.into(),
        ("filter.parse", [Text(text)]) => shared::Filter::parse(text)?.into(),
        ("filter.fromJson", [Text(text)]) => shared::Filter::from_json(text)?.into(),
        ("filter.and", [Filter(filter), Filter(other)]) => filter.and(other)?.into(),
        ("filter.withInstants", [Filter(filter), Texts(pointers), Text(options)]) => {
            filter.with_instants(pointers, options)?.into()
        }
        ("filter.explain", [Filter(filter), Text(options), Absent, Number(now)]) => {
            filter.explain(options, None, *now as i64)?.into()
        }
        ("filter.explain", [Filter(filter), Text(options), Texts(documents), Number(now)]) => {
            filter.explain(options, Some(documents), *now as i64)?.into()
        }
        ("filter.trace", [Filter(filter), Text(document)]) => filter.trace(document)?.into(),
        ("filter.warnings", [Filter(filter), Text(options), Number(now)]) => {
            filter.warnings(options, *now as i64)?.into()
        }
        ("filter.check", [Filter(filter), Text(options), Number(now)]) => {
            filter.check(options, *now as i64)?;
            Answer::Done
        }
        ("filter.example", [Filter(filter), Text(options)]) => filter.example(options)?.into(),
        ("filter.implies", [Filter(filter), Filter(other), Text(options)]) => {
            filter.implies(other, options)?.into()
        }
        ("filter.compare", [Filter(filter), Filter(other), Text(options)]) => {
            filter.compare(other, options)?.into()
        }
        ("filter.fields", [Filter(filter)]) => list(filter.core().fields()),
        ("filter.json", [Filter(filter)]) => filter.core().to_json().into(),
        ("filter.text", [Filter(filter)]) => filter.core().to_string().into(),

        ("index.open", []) => Answer::Made(Value::Index(Default::default())),
        ("index.insert", [Index(index), Text(document)]) => {
            index.borrow_mut().insert(document)?.to_string().into()
        }
        ("index.remove", [Index(index), Number(id)]) => {
            index.borrow_mut().remove(*id as usize).into()
        }
        ("index.select", [Index(index), Text(filter)]) => {
            let ids = index.borrow().select(&shared::Filter::from_json(filter)?);
            serde_json::to_string(&ids).map_err(Failure::in_argument)?.into()
        }
        ("index.size", [Index(index)]) => index.borrow().len().to_string().into(),

        ("scope.fromValues", [Text(json)]) => shared::Scope::from_values(json)?.into(),
        ("scope.fromFilter", [Filter(filter)]) => shared::Scope::from_filter(filter)?.into(),
        ("scope.unrestricted", []) => shared::Scope::unrestricted().into(),
        ("scope.schema", [Text(json)]) => {
            Answer::Made(Value::Schema(shared::ScopeSchema::new(json)?))
        }
        ("scope.withSchema", [Scope(scope), Schema(schema)]) => scope.with_schema(schema)?.into(),
        ("scope.narrow", [Scope(scope), Scope(other)]) => scope.narrow(other)?.into(),
        ("scope.filter", [Scope(scope)]) => scope.filter().into(),
        ("scope.values", [Scope(scope)]) => scope.values().into(),
        ("scope.fields", [Scope(scope)]) => list(scope.core().fields()),
        ("scope.restrict", [Scope(scope), Filter(requested)]) => scope.restrict(requested)?.into(),
        ("scope.mayChange", [Scope(scope), Text(stored)]) => scope.may_change(stored)?.into(),
        ("scope.checkOverwrite", [Scope(scope), Text(id), Text(stored)]) => {
            scope.check_overwrite(id, stored)?;
            Answer::Done
        }
        ("scope.stamp", [Scope(scope), Text(metadata)]) => scope.stamp(metadata)?.into(),

        ("target.open", [Text(name), Text(options)]) => {
            Answer::Made(Value::Target(Box::new(shared::Target::new(name, options)?)))
        }
        ("target.compile", [Target(target), Filter(filter)]) => target.compile(filter)?.into(),
        ("target.superset", [Target(target), Filter(filter)]) => target.superset(filter)?.into(),
        ("target.fragments", [Target(target), Filter(filter)]) => target.fragments(filter)?.into(),
        ("target.misfits", [Target(target), Filter(filter)]) => target.misfits(filter)?.into(),
        ("target.setup", [Target(target), Filter(filter), Text(table)]) => {
            target.setup(filter, table)?.into()
        }
        ("target.encode", [Target(target), Text(document)]) => target.encode(document)?.into(),
        ("target.record", [Target(target), Text(document)]) => target.record(document)?.into(),
        ("target.unencoded", [Target(target)]) => target.unencoded()?.into(),

        ("tool.open", [Text(options)]) => {
            Answer::Made(Value::Tool(Box::new(shared::Tool::new(options)?)))
        }
        ("tool.jsonSchema", [Tool(tool)]) => tool.json_schema().into(),
        ("tool.prompt", [Tool(tool), Text(options)]) => tool.prompt(options)?.into(),
        ("tool.read", [Tool(tool), Text(sent), Number(now)]) => {
            tool.read(sent, *now as i64)?.into()
        }

        ("inferSchema", [Texts(documents), Flag(with_values)]) => {
            shared::infer_schema(documents, *with_values)?.into()
        }
        ("translate", [Text(source), Text(dialect), Absent]) => {
            shared::translate(source, dialect, None)?.into()
        }
        ("translate", [Text(source), Text(dialect), Text(metadata_key)]) => {
            shared::translate(source, dialect, Some(metadata_key))?.into()
        }
        ("targets", []) => shared::targets()?.into(),
        ("limits", []) => limits().into(),

        _ => return Err(Failure::in_argument(format!("an argument of {name} has the wrong type"))),
    })
}

fn limits() -> String {
    let limits = json!({
        "documentDepth": shared::DOCUMENT_DEPTH,
        "filterBytes": shared::FILTER_BYTES,
        "filterDepth": shared::FILTER_DEPTH,
    });
    limits.to_string()
}

fn list<'a>(names: impl IntoIterator<Item = &'a str>) -> Answer {
    Answer::Text(serde_json::Value::from_iter(names).to_string())
}

impl From<bool> for Answer {
    fn from(flag: bool) -> Self {
        Self::Flag(flag)
    }
}

impl From<String> for Answer {
    fn from(text: String) -> Self {
        Self::Text(text)
    }
}

impl From<shared::Filter> for Answer {
    fn from(filter: shared::Filter) -> Self {
        Self::Made(Value::Filter(Box::new(filter)))
    }
}

impl From<shared::Scope> for Answer {
    fn from(scope: shared::Scope) -> Self {
        Self::Made(Value::Scope(Box::new(scope)))
    }
}
