//! Tests documents that `ts/wasm/packed.ts` has cut down to the fields of a filter.
//!
//! Each field is `-` if it is missing, or else its values and then `.`.

mod reader;

use std::ops::Range;

use filterc::{Document, Number, ScalarRef};
use filterc_bindings::Filter;

pub use reader::Reader;

/// One document. It is reused for the next.
struct Unpacked<'a> {
    filter: &'a Filter,
    /// For each of its fields, its stretch of `values`.
    fields: Vec<Option<Range<usize>>>,
    values: Vec<ScalarRef<'a>>,
    /// It has a value that may be at fault, so its JSON must decide.
    is_doubtful: bool,
}

/// Gives `y`, `n` or `?` for each document, or `None` if the bytes are not as described.
#[inline(never)]
pub fn test(filter: &Filter, count: usize, bytes: &[u8]) -> Option<String> {
    let mut reader = Reader::new(bytes);
    let mut document =
        Unpacked { filter, fields: Vec::new(), values: Vec::new(), is_doubtful: false };
    let matcher = filter.matcher();
    let mut answers = String::with_capacity(count);
    for _ in 0..count {
        document.read(&mut reader)?;
        answers.push(match matcher.matches(&document) {
            _ if document.is_doubtful => '?',
            true => 'y',
            false => 'n',
        });
    }
    Some(answers)
}

impl<'a> Unpacked<'a> {
    fn read(&mut self, reader: &mut Reader<'a>) -> Option<()> {
        self.fields.clear();
        self.values.clear();
        self.is_doubtful = false;
        let count = self.filter.fields().len();
        let mut start = 0;
        while self.fields.len() < count {
            match reader.tag()? {
                b'-' => self.fields.push(None),
                b'.' => {
                    self.fields.push(Some(start..self.values.len()));
                    start = self.values.len();
                }
                b'y' => self.values.push(true.into()),
                b'n' => self.values.push(false.into()),
                b'd' => self.add(Number::from_f64(reader.number()?).map(ScalarRef::Number)),
                b't' => {
                    self.add(Some(reader.text()?).filter(|text| is_sound(text)).map(Into::into))
                }
                _ => self.add(None),
            }
        }
        Some(())
    }

    fn add(&mut self, value: Option<ScalarRef<'a>>) {
        match value {
            Some(value) => self.values.push(value),
            None => self.is_doubtful = true,
        }
    }
}

/// A lone surrogate arrives as U+FFFD, which starts with this byte.
fn is_sound(text: &str) -> bool {
    !text.bytes().any(|byte| byte == 0 || byte == 0xEF)
}

impl Document for Unpacked<'_> {
    fn any_value(&self, field: &str, test: impl FnMut(ScalarRef<'_>) -> bool) -> Option<bool> {
        let stretch = self.fields[self.filter.position(field)?].clone()?;
        Some(self.values[stretch].iter().copied().any(test))
    }
}
