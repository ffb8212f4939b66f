//! One pass over a JSON object that checks its syntax and notes the values of some fields.
//!
//! It gives up on whatever is broken or rare, and leaves the verdict on that to `serde_json`.

use std::ops::Range;

use filterc::{Document, Scalar, ScalarRef};
use serde_json::Value;

/// Well below the depth at which `serde_json` refuses.
const MAX_DEPTH: usize = 64;
/// A number without an exponent is finite if it is no longer than this.
const MAX_DIGITS: usize = 300;

/// The fields to look for, and what the last scan found.
#[derive(Clone, Debug)]
pub struct Fields {
    /// Sorted.
    names: Vec<Box<str>>,
    /// Each name's [`mark`], which rules out most keys at once.
    marks: u64,
    /// For each name, its stretch of `values`.
    found: Vec<Option<Range<usize>>>,
    values: Vec<Found>,
}

#[derive(Clone, Debug)]
enum Found {
    /// A string without escapes, where it stands in the text.
    Verbatim(Range<usize>),
    Decoded(Scalar),
}

pub struct Scanned<'a> {
    fields: &'a Fields,
    text: &'a str,
}

impl Fields {
    pub fn new(sorted_names: Vec<&str>) -> Self {
        Self {
            marks: sorted_names.iter().fold(0, |marks, name| marks | mark(name.as_bytes())),
            found: vec![None; sorted_names.len()],
            names: sorted_names.into_iter().map(Box::from).collect(),
            values: Vec::new(),
        }
    }

    pub fn scan<'a>(&'a mut self, text: &'a str) -> Option<Scanned<'a>> {
        self.found.fill(None);
        self.values.clear();
        let mut scanner = Scanner { bytes: text.as_bytes(), at: 0 };
        scanner.expect(b'{')?;
        scanner.sequence(b'}', |scanner| {
            let position = match scanner.key()? {
                Found::Verbatim(key) => self.position(scanner.bytes.get(key)?),
                Found::Decoded(key) => self.position(key.as_str()?.as_bytes()),
            };
            let Some(position) = position else { return scanner.skip_value(1) };
            let start = self.values.len();
            if scanner.peek()? == b'[' {
                scanner.at += 1;
                scanner.sequence(b']', |scanner| scanner.keep_value(&mut self.values))?;
            } else {
                scanner.keep_value(&mut self.values)?;
            }
            // Of a repeated key, the last counts.
            self.found[position] = Some(start..self.values.len());
            Some(())
        })?;
        scanner.peek().is_none().then_some(Scanned { fields: self, text })
    }

    #[inline(always)]
    fn position(&self, key: &[u8]) -> Option<usize> {
        if self.marks & mark(key) == 0 { None } else { self.search(key) }
    }

    fn search(&self, key: &[u8]) -> Option<usize> {
        // Equality fails on the length alone, which order cannot.
        match self.names.len() {
            ..=8 => self.names.iter().position(|name| name.as_bytes() == key),
            _ => self.names.binary_search_by(|name| name.as_bytes().cmp(key)).ok(),
        }
    }
}

/// One of 64 bits, chosen by the length and the last byte.
#[inline]
fn mark(name: &[u8]) -> u64 {
    1 << ((7 * name.len() + usize::from(name.last().copied().unwrap_or(0))) % 64)
}

impl Document for Scanned<'_> {
    fn any_value(&self, field: &str, mut test: impl FnMut(ScalarRef<'_>) -> bool) -> Option<bool> {
        let found = self.fields.found[self.fields.search(field.as_bytes())?].clone()?;
        Some(self.fields.values[found].iter().any(|value| match value {
            Found::Verbatim(place) => test(ScalarRef::String(&self.text[place.clone()])),
            Found::Decoded(value) => test(value.as_ref()),
        }))
    }
}

struct Scanner<'a> {
    bytes: &'a [u8],
    at: usize,
}

impl Scanner<'_> {
    /// Moves to the next byte that is no blank.
    #[inline(always)]
    fn peek(&mut self) -> Option<u8> {
        loop {
            match *self.bytes.get(self.at)? {
                byte if byte > b' ' => return Some(byte),
                b' ' | b'\t' | b'\n' | b'\r' => self.at += 1,
                control => return Some(control),
            }
        }
    }

    #[inline(always)]
    fn expect(&mut self, byte: u8) -> Option<()> {
        (self.bytes.get(self.at) == Some(&byte) || self.peek()? == byte).then(|| self.at += 1)
    }

    /// From after an opening bracket to after the closing one.
    #[inline(always)]
    fn sequence(&mut self, close: u8, mut item: impl FnMut(&mut Self) -> Option<()>) -> Option<()> {
        if self.peek()? != close {
            while item(self).and_then(|()| self.peek())? == b',' {
                self.at += 1;
            }
        }
        self.expect(close)
    }

    #[inline(always)]
    fn key(&mut self) -> Option<Found> {
        let key = self.string()?;
        self.expect(b':').map(|()| key)
    }

    #[inline(always)]
    fn skip_value(&mut self, depth: usize) -> Option<()> {
        match self.peek()? {
            b'"' => self.string().map(drop),
            b'-' | b'0'..=b'9' => self.number().map(drop),
            _ => self.skip_other(depth),
        }
    }

    fn skip_other(&mut self, depth: usize) -> Option<()> {
        let first = self.peek().filter(|_| depth < MAX_DEPTH)?;
        self.at += 1;
        match first {
            b'[' => self.sequence(b']', |scanner| scanner.skip_value(depth + 1)),
            b'{' => self.sequence(b'}', |scanner| {
                scanner.key().and_then(|_| scanner.skip_value(depth + 1))
            }),
            _ => {
                let rest = &self.bytes[self.at - 1..];
                let word = [&b"true"[..], b"false", b"null"]
                    .into_iter()
                    .find(|word| rest.starts_with(word))?;
                self.at += word.len() - 1;
                Some(())
            }
        }
    }

    /// Keeps a string, number or boolean, and skips anything else.
    #[inline(always)]
    fn keep_value(&mut self, values: &mut Vec<Found>) -> Option<()> {
        let value = match self.peek()? {
            b'"' => self.string()?,
            b'-' | b'0'..=b'9' => self.number().and_then(|place| self.decode(place))?,
            first @ (b't' | b'f') => {
                self.skip_other(0).map(|()| Found::Decoded(Scalar::Bool(first == b't')))?
            }
            _ => return self.skip_other(2),
        };
        values.push(value);
        Some(())
    }

    #[inline(always)]
    fn string(&mut self) -> Option<Found> {
        self.expect(b'"')?;
        let start = self.at;
        if self.skip_plain()? == b'"' {
            self.at += 1;
            return Some(Found::Verbatim(start..self.at - 1));
        }
        self.escaped_string(start)
    }

    #[inline(never)]
    fn escaped_string(&mut self, start: usize) -> Option<Found> {
        while self.skip_plain()? == b'\\' {
            self.at += 2;
        }
        self.at += 1;
        self.decode(start - 1..self.at)
    }

    /// Moves to the next quote, backslash or control character, eight bytes at a time.
    #[inline(always)]
    fn skip_plain(&mut self) -> Option<u8> {
        const EACH: u64 = u64::MAX / 255;
        while let Some(eight) = self.bytes.get(self.at..)?.first_chunk() {
            // The lowest high bit is that of the first byte below `limit`.
            let below =
                |word: u64, limit: u64| word.wrapping_sub(EACH * limit) & !word & (EACH * 0x80);
            let word = u64::from_le_bytes(*eight);
            // The flipped bit turns a quote into 0x20, and keeps control characters below that.
            let stops =
                below(word ^ (EACH * 0x02), 0x21) | below(word ^ (EACH * u64::from(b'\\')), 1);
            if stops != 0 {
                self.at += stops.trailing_zeros() as usize / 8;
                return self.bytes.get(self.at).copied();
            }
            self.at += 8;
        }
        self.at += self
            .bytes
            .get(self.at..)?
            .iter()
            .position(|byte| matches!(byte, b'"' | b'\\' | ..0x20))?;
        self.bytes.get(self.at).copied()
    }

    #[inline(always)]
    fn number(&mut self) -> Option<Range<usize>> {
        let start = self.at;
        self.take(b"-");
        if !self.take(b"0") {
            self.digits()?;
        }
        if self.take(b".") {
            self.digits()?;
        }
        let has_exponent = self.take(b"eE");
        if has_exponent {
            self.take(b"+-");
            self.digits()?;
        }
        if has_exponent || self.at - start > MAX_DIGITS {
            self.decode(start..self.at)?;
        }
        Some(start..self.at)
    }

    #[inline(always)]
    fn take(&mut self, one_of: &[u8]) -> bool {
        let is_there =
            self.bytes.get(self.at).is_some_and(|byte| one_of.iter().any(|wanted| wanted == byte));
        self.at += usize::from(is_there);
        is_there
    }

    #[inline(always)]
    fn digits(&mut self) -> Option<()> {
        let count =
            self.bytes.get(self.at..)?.iter().take_while(|byte| byte.is_ascii_digit()).count();
        self.at += count;
        (count > 0).then_some(())
    }

    #[inline(never)]
    fn decode(&self, place: Range<usize>) -> Option<Found> {
        Some(Found::Decoded(match serde_json::from_slice(self.bytes.get(place)?).ok()? {
            Value::String(text) => (!text.contains('\0')).then_some(Scalar::String(text))?,
            number => ScalarRef::from_json(&number)?.into(),
        }))
    }
}
