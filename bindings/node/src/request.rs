//! Reads what `ts/wasm/request.ts` writes: a call's name, then each argument after a byte for its type.

use std::cell::RefCell;

use filterc_bindings::{Failure, Filter, Index, Scope, ScopeSchema, Target, Tool};
use filterc_packed::Reader;

use crate::slots::{Slots, Value};

pub(crate) enum Argument<'a> {
    Absent,
    Flag(bool),
    Number(f64),
    Text(&'a str),
    Texts(Vec<String>),
    Bytes(&'a [u8]),
    Filter(&'a Filter),
    Index(&'a RefCell<Index>),
    Schema(&'a ScopeSchema),
    Scope(&'a Scope),
    Target(&'a Target),
    Tool(&'a Tool),
}

pub(crate) fn read<'a>(
    bytes: &'a [u8],
    slots: &'a Slots,
) -> Result<(&'a str, Vec<Argument<'a>>), Failure> {
    request(&mut Reader::new(bytes), slots).ok_or_else(unreadable)
}

pub(crate) fn unreadable() -> Failure {
    Failure::in_argument("the module cannot read this request")
}

fn request<'a>(reader: &mut Reader<'a>, slots: &'a Slots) -> Option<(&'a str, Vec<Argument<'a>>)> {
    let name = reader.text()?;
    let mut arguments = Vec::new();
    while let Some(tag) = reader.tag() {
        arguments.push(argument(tag, reader, slots)?);
    }
    Some((name, arguments))
}

fn argument<'a>(tag: u8, reader: &mut Reader<'a>, slots: &'a Slots) -> Option<Argument<'a>> {
    Some(match tag {
        b'-' => Argument::Absent,
        b'y' => Argument::Flag(true),
        b'n' => Argument::Flag(false),
        b'd' => Argument::Number(reader.number()?),
        b't' => Argument::Text(reader.text()?),
        b'b' => Argument::Bytes(reader.bytes()?),
        b'l' => Argument::Texts(texts(reader)?),
        b's' => match slots.get(reader.count()?)? {
            Value::Filter(filter) => Argument::Filter(filter),
            Value::Index(index) => Argument::Index(index),
            Value::Schema(schema) => Argument::Schema(schema),
            Value::Scope(scope) => Argument::Scope(scope),
            Value::Target(target) => Argument::Target(target),
            Value::Tool(tool) => Argument::Tool(tool),
        },
        _ => return None,
    })
}

fn texts(reader: &mut Reader<'_>) -> Option<Vec<String>> {
    (0..reader.count()?).map(|_| reader.text().map(str::to_owned)).collect()
}
