//! JSON's syntax, checked in place. A method gives `None` for what is broken or rare.

use std::ops::Range;

/// Well below the depth at which `serde_json` refuses.
pub const MAX_DEPTH: usize = 64;
/// A number is finite if it is no longer than this, and its exponent is below 100.
const MAX_DIGITS: usize = 200;
/// A one in each byte.
const EACH: u64 = u64::MAX / 255;

/// A value that has been checked. Ranges are places in the text; a string's is inside its quotes.
#[derive(Clone, Debug)]
pub enum Token {
    Verbatim(Range<usize>),
    Escaped(Range<usize>),
    Number(Range<usize>),
    Bool(bool),
    Null,
    /// A list or an object.
    Nested,
}

pub struct Cursor<'a> {
    pub bytes: &'a [u8],
    pub at: usize,
}

impl Cursor<'_> {
    /// Moves to the next byte that is no blank.
    #[inline(always)]
    pub fn peek(&mut self) -> Option<u8> {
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
        (self.peek()? == byte).then(|| self.at += 1)
    }

    /// Calls `item` in front of each item.
    #[inline(always)]
    pub fn list(&mut self, item: impl FnMut(&mut Self) -> Option<()>) -> Option<()> {
        self.expect(b'[')?;
        self.sequence(b']', item)
    }

    /// Calls `value` in front of each value, with its key.
    #[inline(always)]
    pub fn object(&mut self, mut value: impl FnMut(&mut Self, Token) -> Option<()>) -> Option<()> {
        self.expect(b'{')?;
        self.sequence(b'}', |cursor| {
            let key = cursor.string()?;
            cursor.expect(b':')?;
            value(cursor, key)
        })
    }

    #[inline(always)]
    fn sequence(&mut self, close: u8, mut item: impl FnMut(&mut Self) -> Option<()>) -> Option<()> {
        if self.peek()? != close {
            while item(self).and_then(|()| self.peek())? == b',' {
                self.at += 1;
            }
        }
        self.expect(close)
    }

    /// `depth` is the number of brackets around it.
    #[inline(always)]
    pub fn value(&mut self, depth: usize) -> Option<Token> {
        match self.peek()? {
            b'"' => self.string(),
            b'-' | b'0'..=b'9' => self.number(),
            b't' => self.word(b"true", Token::Bool(true)),
            b'f' => self.word(b"false", Token::Bool(false)),
            b'n' => self.word(b"null", Token::Null),
            _ => self.nested(depth).map(|()| Token::Nested),
        }
    }

    #[inline(never)]
    fn nested(&mut self, depth: usize) -> Option<()> {
        match self.peek().filter(|_| depth < MAX_DEPTH)? {
            b'[' => self.list(|cursor| cursor.value(depth + 1).map(drop)),
            _ => self.object(|cursor, _| cursor.value(depth + 1).map(drop)),
        }
    }

    #[inline(always)]
    fn word(&mut self, word: &[u8], token: Token) -> Option<Token> {
        self.bytes.get(self.at..)?.starts_with(word).then(|| self.at += word.len())?;
        Some(token)
    }

    #[inline(always)]
    fn string(&mut self) -> Option<Token> {
        self.expect(b'"')?;
        let start = self.at;
        let token = if self.skip_plain()? == b'"' {
            Token::Verbatim(start..self.at)
        } else {
            self.skip_escaped()?;
            Token::Escaped(start..self.at)
        };
        self.at += 1;
        Some(token)
    }

    /// Moves to the closing quote.
    #[inline(never)]
    fn skip_escaped(&mut self) -> Option<()> {
        loop {
            match self.bytes.get(self.at..)? {
                [b'"', ..] => return Some(()),
                [b'\\', b'u', ..] => self.skip_character()?,
                [b'\\', b'n' | b'"' | b'\\' | b'/' | b'b' | b'f' | b'r' | b't', ..] => self.at += 2,
                _ => return None,
            }
            self.skip_plain()?;
        }
    }

    /// One `\u` escape, or a pair of surrogates. No document may hold U+0000.
    #[inline(always)]
    fn skip_character(&mut self) -> Option<()> {
        match self.code_unit()? {
            0 | 0xDC00..=0xDFFF => None,
            0xD800..=0xDBFF => matches!(self.code_unit()?, 0xDC00..=0xDFFF).then_some(()),
            _ => Some(()),
        }
    }

    #[inline(always)]
    fn code_unit(&mut self) -> Option<u32> {
        /// What is no hexadecimal digit has all bits set, and so spoils the result.
        const VALUES: [u32; 256] = {
            let mut values = [u32::MAX; 256];
            let mut byte = 0;
            while byte < 128 {
                if let Some(value) = (byte as u8 as char).to_digit(16) {
                    values[byte] = value;
                }
                byte += 1;
            }
            values
        };
        let [b'\\', b'u', digits @ ..] = self.bytes.get(self.at..)?.first_chunk::<6>()? else {
            return None;
        };
        let unit = digits.iter().fold(0, |unit, digit| unit << 4 | VALUES[usize::from(*digit)]);
        self.at += 6;
        (unit <= 0xFFFF).then_some(unit)
    }

    /// Moves to the next quote, backslash or control character.
    #[inline(always)]
    fn skip_plain(&mut self) -> Option<u8> {
        // The flipped bit turns a quote into 0x20, and keeps control characters below that.
        self.skip_until(|word| {
            below(word ^ (EACH * 0x02), 0x21) | below(word ^ (EACH * u64::from(b'\\')), 1)
        })
    }

    #[inline(always)]
    fn number(&mut self) -> Option<Token> {
        let start = self.at;
        self.take(b"-");
        if !self.take(b"0") {
            self.digits()?;
        }
        if self.take(b".") {
            self.digits()?;
        }
        let mut exponent_digits = 0;
        if self.take(b"eE") {
            self.take(b"+-");
            exponent_digits = self.digits()?;
        }
        (exponent_digits <= 2 && self.at - start <= MAX_DIGITS)
            .then_some(Token::Number(start..self.at))
    }

    #[inline(always)]
    fn take(&mut self, one_of: &[u8]) -> bool {
        let is_there =
            self.bytes.get(self.at).is_some_and(|byte| one_of.iter().any(|wanted| wanted == byte));
        self.at += usize::from(is_there);
        is_there
    }

    /// Skips at least one digit, and counts them.
    #[inline(always)]
    fn digits(&mut self) -> Option<usize> {
        let start = self.at;
        self.skip_until(|word| {
            let values = word ^ (EACH * u64::from(b'0'));
            // A value above 9 reaches the high bit.
            (values.wrapping_add(EACH * (0x80 - 10)) | values) & (EACH * 0x80)
        })?;
        (self.at > start).then_some(self.at - start)
    }

    /// Moves eight bytes at a time, to the first in which `stops` sets a bit, and gives that byte.
    #[inline(always)]
    fn skip_until(&mut self, stops: impl Fn(u64) -> u64) -> Option<u8> {
        let mut at = self.at;
        while let Some(eight) = self.bytes.get(at..)?.first_chunk() {
            let found = stops(u64::from_le_bytes(*eight));
            if found != 0 {
                self.at = at + found.trailing_zeros() as usize / 8;
                return self.bytes.get(self.at).copied();
            }
            at += 8;
        }
        while self.bytes.get(at).is_some_and(|byte| stops(u64::from(*byte)) & 0xFF == 0) {
            at += 1;
        }
        self.at = at;
        self.bytes.get(at).copied()
    }
}

/// The lowest bit of the result lies in the first byte of `word` that is below `limit`.
#[inline(always)]
fn below(word: u64, limit: u64) -> u64 {
    word.wrapping_sub(EACH * limit) & !word & (EACH * 0x80)
}
