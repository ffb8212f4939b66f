//! One document in one allocation. For each field it has two lengths, the name and the values. The
//! fields are grouped into buckets by name, and a table in front says where each bucket starts.
//!
//! Tags, lengths and numbers are written as ASCII, so the whole is a `str`, and a string in it can
//! be lent out with neither a check of its encoding nor `unsafe`.

use filterc::{Canonical, Document, Number, ScalarRef};

const STRING: u8 = b's';
const INTEGER: u8 = b'i';
const FLOAT: u8 = b'd';
const TRUE: u8 = b't';
const FALSE: u8 = b'f';
/// A number is written in digits of six bits, the lowest first. This bit says that more follow.
const MORE: u8 = 0x40;
const BUCKETS: usize = 16;
/// Two bytes of seven bits for each bucket, and for the end.
const TABLE_BYTES: usize = 2 * (BUCKETS + 1);
/// The table cannot point further, so a longer document is searched from the start.
const TABLE_REACH: usize = 1 << 14;

/// What filters can see of a document, packed for a [`Matcher`](filterc::Matcher). It is about as
/// large as its JSON, where a `serde_json::Value` is spread over many allocations.
///
/// ```
/// use filterc::{Canonical, Filter};
/// use filterc_memory::Prepared;
///
/// let document = Prepared::new(&Canonical::new(serde_json::json!({"tags": ["hr", "it"]}))?);
/// assert!(Filter::parse(r#"tags = "it""#)?.matcher().matches(&document));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
pub struct Prepared(Box<str>);

impl Prepared {
    /// Packs a document.
    pub fn new(document: &Canonical) -> Self {
        let mut fields: Vec<_> = document.fields().collect();
        fields.sort_by_key(|field| bucket(field.name()));
        let mut fields = fields.into_iter().peekable();
        let mut table = String::new();
        let mut packed = String::new();
        let mut values = String::new();
        for current in 0..=BUCKETS {
            let start = TABLE_BYTES + packed.len();
            table.extend([start, start >> 7].map(|digit| char::from(digit as u8 & 0x7f)));
            while let Some(field) = fields.next_if(|field| bucket(field.name()) == current) {
                values.clear();
                field.values().into_iter().for_each(|value| write_value(&mut values, value));
                write_number(&mut packed, field.name().len() as u64);
                write_number(&mut packed, values.len() as u64);
                packed.extend([field.name(), &values]);
            }
        }
        Self([table, packed].concat().into())
    }

    pub(crate) fn memory_usage(&self) -> usize {
        self.0.len()
    }

    /// The names, each with its distinct values, sorted.
    pub(crate) fn fields(
        &self,
    ) -> impl Iterator<Item = (&str, impl Iterator<Item = ScalarRef<'_>>)> {
        let mut reader = Reader { packed: &self.0, at: TABLE_BYTES };
        std::iter::from_fn(move || {
            let (name, values) = (reader.length()?, reader.length()?);
            Some((reader.text(name)?, Reader::new(reader.text(values)?)))
        })
    }
}

impl Document for Prepared {
    #[inline]
    fn any_value(&self, field: &str, test: impl FnMut(ScalarRef<'_>) -> bool) -> Option<bool> {
        let (start, end) = match self.0.as_bytes().get(2 * bucket(field)..)? {
            [a, b, c, d, ..] if self.0.len() < TABLE_REACH => {
                (usize::from(*a) | usize::from(*b) << 7, usize::from(*c) | usize::from(*d) << 7)
            }
            _ => (TABLE_BYTES, self.0.len()),
        };
        let mut reader = Reader { packed: &self.0, at: start };
        while reader.at < end {
            let (name, values) = (reader.length()?, reader.length()?);
            let start = reader.at + name;
            if name == field.len() && self.0.as_bytes().get(reader.at..start)? == field.as_bytes() {
                return Some(Reader::new(self.0.get(start..start + values)?).any(test));
            }
            reader.at = start + values;
        }
        None
    }
}

#[inline]
fn bucket(name: &str) -> usize {
    let [first, last] =
        [name.bytes().next(), name.bytes().next_back()].map(|byte| usize::from(byte.unwrap_or(0)));
    (name.len() + 3 * first + 5 * last) % BUCKETS
}

fn write_value(out: &mut String, value: ScalarRef<'_>) {
    let (tag, number, text) = match value {
        ScalarRef::Bool(value) => return out.push(char::from(if value { TRUE } else { FALSE })),
        ScalarRef::String(text) => (STRING, text.len() as u64, text),
        ScalarRef::Number(number) => match number.as_i64() {
            Some(integer) => (INTEGER, integer.cast_unsigned(), ""),
            None => (FLOAT, number.to_f64().to_bits(), ""),
        },
    };
    out.push(char::from(tag));
    write_number(out, number);
    out.push_str(text);
}

fn write_number(out: &mut String, mut number: u64) {
    while number >= u64::from(MORE) {
        out.push(char::from((number as u8 % MORE) | MORE));
        number >>= 6;
    }
    out.push(char::from(number as u8));
}

struct Reader<'a> {
    packed: &'a str,
    at: usize,
}

impl<'a> Reader<'a> {
    #[inline]
    fn new(packed: &'a str) -> Self {
        Self { packed, at: 0 }
    }

    #[inline]
    fn byte(&mut self) -> Option<u8> {
        self.at += 1;
        self.packed.as_bytes().get(self.at - 1).copied()
    }

    #[inline]
    fn number(&mut self) -> Option<u64> {
        let (mut digit, mut number, mut shift) = (self.byte()?, 0, 0);
        while digit >= MORE {
            number |= u64::from(digit % MORE) << shift;
            (digit, shift) = (self.byte()?, shift + 6);
        }
        Some(number | u64::from(digit) << shift)
    }

    #[inline]
    fn length(&mut self) -> Option<usize> {
        self.number().map(|length| length as usize)
    }

    #[inline]
    fn text(&mut self, length: usize) -> Option<&'a str> {
        self.at += length;
        self.packed.get(self.at - length..self.at)
    }
}

/// Over the values of one field.
impl<'a> Iterator for Reader<'a> {
    type Item = ScalarRef<'a>;

    #[inline(always)]
    fn next(&mut self) -> Option<ScalarRef<'a>> {
        Some(match self.byte()? {
            STRING => ScalarRef::String(self.length().and_then(|length| self.text(length))?),
            INTEGER => self.number()?.cast_signed().into(),
            FLOAT => ScalarRef::Number(Number::from_f64(f64::from_bits(self.number()?))?),
            tag => ScalarRef::Bool(tag == TRUE),
        })
    }
}
