//! Reads what `ts/wasm/request.ts` writes: a call's name, then each argument after a byte for its type.

use filterc_bindings::{Failure, Filter, Scope, ScopeSchema, Target, Tool};

use crate::slots::{Slots, Value};

pub(crate) enum Argument<'a> {
    Absent,
    Flag(bool),
    Number(f64),
    Text(&'a str),
    Texts(Vec<String>),
    Filter(&'a Filter),
    Schema(&'a ScopeSchema),
    Scope(&'a Scope),
    Target(&'a Target),
    Tool(&'a Tool),
}

pub(crate) fn read<'a>(
    bytes: &'a [u8],
    slots: &'a Slots,
) -> Result<(&'a str, Vec<Argument<'a>>), Failure> {
    let mut reader = Reader { rest: bytes, slots };
    reader.request().ok_or_else(|| Failure::in_argument("the module cannot read this request"))
}

struct Reader<'a> {
    rest: &'a [u8],
    slots: &'a Slots,
}

impl<'a> Reader<'a> {
    fn request(&mut self) -> Option<(&'a str, Vec<Argument<'a>>)> {
        let name = self.text()?;
        let mut arguments = Vec::new();
        while !self.rest.is_empty() {
            arguments.push(self.argument()?);
        }
        Some((name, arguments))
    }

    fn argument(&mut self) -> Option<Argument<'a>> {
        let [tag] = self.bytes()?;
        Some(match tag {
            b'-' => Argument::Absent,
            b'y' => Argument::Flag(true),
            b'n' => Argument::Flag(false),
            b'd' => Argument::Number(f64::from_le_bytes(self.bytes()?)),
            b't' => Argument::Text(self.text()?),
            b'l' => Argument::Texts(self.texts()?),
            b's' => match self.slots.get(self.count()?)? {
                Value::Filter(filter) => Argument::Filter(filter),
                Value::Schema(schema) => Argument::Schema(schema),
                Value::Scope(scope) => Argument::Scope(scope),
                Value::Target(target) => Argument::Target(target),
                Value::Tool(tool) => Argument::Tool(tool),
            },
            _ => return None,
        })
    }

    fn texts(&mut self) -> Option<Vec<String>> {
        (0..self.count()?).map(|_| self.text().map(str::to_owned)).collect()
    }

    fn text(&mut self) -> Option<&'a str> {
        let length = self.count()?;
        str::from_utf8(self.rest.split_off(..length)?).ok()
    }

    fn count(&mut self) -> Option<usize> {
        usize::try_from(u32::from_le_bytes(self.bytes()?)).ok()
    }

    fn bytes<const N: usize>(&mut self) -> Option<[u8; N]> {
        self.rest.split_off(..N)?.try_into().ok()
    }
}
