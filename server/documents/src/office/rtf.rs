//! RTF: hidden, deleted and raised text, symbols and check boxes.

use std::collections::HashMap;
use std::io::Write;

use anyhow::Result;

use crate::marks::{self, Position};
use crate::symbols::{self, Font};
use crate::{Extracted, Losses, losses};

/// Groups that hold no text of the document.
const OTHER: [&[u8]; 9] = [
    b"stylesheet",
    b"listtable",
    b"info",
    b"pict",
    b"objdata",
    b"fldinst",
    b"sp",
    b"listtext",
    b"bkmkstart",
];
/// Words that stand for a character.
const SIGNS: [&[u8]; 8] =
    [b"bullet", b"endash", b"emdash", b"lquote", b"rquote", b"ldblquote", b"rdblquote", b"_"];

pub fn read(bytes: &[u8], losses: &mut Losses) -> Result<Extracted> {
    let mut mender =
        Mender { losses, mended: Vec::new(), fonts: HashMap::new(), run: String::new() };
    mender.mend(bytes)?;
    let mended = mender.mended;
    Ok(Extracted::of_text(super::markdown(&mended, anydoc::Format::Rtf, losses)?).titled())
}

enum Token<'a> {
    Open,
    Close,
    Word(&'a [u8], Option<i32>),
    /// A byte of text, plain or escaped.
    Byte(u8),
    Nothing,
}

/// The next token, and how many bytes it takes.
fn token(input: &[u8]) -> Option<(Token<'_>, usize)> {
    Some(match input {
        [] => return None,
        [b'{', ..] => (Token::Open, 1),
        [b'}', ..] => (Token::Close, 1),
        [b'\r' | b'\n', ..] | [b'\\'] => (Token::Nothing, 1),
        [b'\\', b'\'', high, low, ..] => {
            let byte = hex::decode([*high, *low]).ok().and_then(|mut byte| byte.pop());
            (byte.map_or(Token::Nothing, Token::Byte), 4)
        }
        [b'\\', escaped @ (b'\\' | b'{' | b'}'), ..] => (Token::Byte(*escaped), 2),
        [b'\\', sign, ..] if !sign.is_ascii_alphabetic() => (Token::Word(&input[1..2], None), 2),
        [b'\\', rest @ ..] => {
            let (word, rest) =
                rest.split_at(rest.iter().take_while(|byte| byte.is_ascii_alphabetic()).count());
            let sign = usize::from(rest.starts_with(b"-"));
            let digits =
                sign + rest[sign..].iter().take_while(|byte| byte.is_ascii_digit()).count();
            let value: Option<i32> =
                str::from_utf8(&rest[..digits]).ok().and_then(|digits| digits.parse().ok());
            let binary =
                value.filter(|_| word == b"bin").map_or(0, |length| length.max(0) as usize);
            let length =
                1 + word.len() + digits + usize::from(rest.get(digits) == Some(&b' ')) + binary;
            (Token::Word(word, value), length.min(input.len()))
        }
        [byte, ..] => (Token::Byte(*byte), 1),
    })
}

#[derive(Clone, Copy, Default)]
struct Group {
    is_other: bool,
    is_font_table: bool,
    is_hidden: bool,
    is_deleted: bool,
    /// It is a note or a shape whose anchor is hidden or deleted.
    is_gone: bool,
    position: Position,
    /// In half points.
    shift: i32,
    font: i32,
    /// How many characters after `\u` stand in for it, less one.
    more_stand_ins: i32,
}

struct Mender<'a> {
    losses: &'a mut Losses,
    mended: Vec<u8>,
    /// Their names, by number.
    fonts: HashMap<i32, String>,
    /// Text that is raised, lowered or in a font of symbols, and not written yet.
    run: String,
}

impl Mender<'_> {
    fn mend(&mut self, mut input: &[u8]) -> Result<()> {
        let mut group = Group::default();
        let mut outer = Vec::new();
        let mut stand_ins = 0;
        let mut font = None;
        while let Some((next, length)) = token(input) {
            let raw;
            (raw, input) = input.split_at(length);
            let character = match next {
                Token::Nothing => continue,
                Token::Byte(_) if stand_ins > 0 => {
                    stand_ins -= 1;
                    continue;
                }
                Token::Byte(byte) => Some(u16::from(byte)),
                Token::Word(b"u", Some(unit)) => Some(unit as u16),
                _ => None,
            };
            let is_unicode = matches!(next, Token::Word(b"u", _));
            stand_ins = if is_unicode { 1 + group.more_stand_ins } else { 0 };
            let is_text = !group.is_other && !group.is_font_table;
            let is_sign = matches!(next, Token::Word(word, _) if SIGNS.contains(&word));
            if is_text && (character.is_some() || is_sign) && self.leaves_out(group) {
                continue;
            }
            // Other bytes depend on the code page, which is `anydoc`'s to know.
            let known = character.filter(|unit| is_unicode || *unit < 0x80 || font.is_some());
            let is_shifted = group.position != Position::OnLine || group.shift != 0;
            match known.and_then(|unit| char::from_u32(unit.into())) {
                Some(c) if group.is_font_table => self.fonts.entry(group.font).or_default().push(c),
                Some(c) if is_text && (font.is_some() || is_shifted) => {
                    self.run += &symbols::read(c.encode_utf8(&mut [0; 4]), font, self.losses);
                    continue;
                }
                _ => {}
            }
            let run = std::mem::take(&mut self.run);
            let position = match group.position {
                Position::OnLine => Position::shifted(group.shift, run.trim()),
                named => named,
            };
            self.write(position.write(&run).encode_utf16())?;

            match next {
                Token::Open => {
                    outer.push(group);
                    if input.starts_with(b"\\field") && is_text && !self.leaves_out(group) {
                        self.check_box(input)?;
                    }
                }
                Token::Close => group = outer.pop().unwrap_or_default(),
                Token::Word(word, value) => self.follow(word, value, &mut group),
                _ => {}
            }
            if !matches!(next, Token::Byte(_)) {
                let name = self.fonts.get(&group.font);
                font = name.and_then(|name| Font::named(name.trim_end_matches(';')));
            }
            match next {
                Token::Word(b"u", _) => self.write(character)?,
                // Text that follows must not become a part of the word.
                Token::Word(word, _)
                    if word != b"bin" && word[0].is_ascii_alphabetic() && !raw.ends_with(b" ") =>
                {
                    self.mended.extend([raw, b" "].concat());
                }
                _ => self.mended.extend(raw),
            }
        }
        Ok(())
    }

    fn leaves_out(&mut self, group: Group) -> bool {
        group.is_gone || group.is_deleted || group.is_hidden && self.losses.hides("text")
    }

    fn write(&mut self, units: impl IntoIterator<Item = u16>) -> Result<()> {
        Ok(units
            .into_iter()
            .try_for_each(|unit| write!(self.mended, "\\uc0\\u{} ", unit as i16))?)
    }

    fn follow(&mut self, word: &[u8], value: Option<i32>, group: &mut Group) {
        let is_on = value != Some(0);
        match word {
            b"v" => group.is_hidden = is_on,
            b"deleted" => group.is_deleted = is_on,
            b"super" if is_on => group.position = Position::Raised,
            b"sub" if is_on => group.position = Position::Lowered,
            b"super" | b"sub" | b"nosupersub" => group.position = Position::OnLine,
            b"up" => group.shift = value.unwrap_or(6),
            b"dn" => group.shift = value.unwrap_or(6).saturating_neg(),
            b"f" => group.font = value.unwrap_or(0),
            b"uc" => group.more_stand_ins = value.unwrap_or(1).saturating_sub(1).min(8),
            b"plain" => {
                group.is_hidden = false;
                group.is_deleted = false;
                group.position = Position::OnLine;
                group.shift = 0;
                group.font = 0;
            }
            b"footnote" | b"shptxt" => {
                group.is_gone = self.leaves_out(*group);
                group.position = Position::OnLine;
            }
            b"fonttbl" => group.is_font_table = true,
            b"*" if group.is_font_table => (group.is_font_table, group.is_other) = (false, true),
            b"object" => self.losses.unread(losses::OBJECTS),
            _ => group.is_other |= OTHER.contains(&word),
        }
    }

    /// Writes the state of the field that `input` starts with, if it is a check box.
    fn check_box(&mut self, mut input: &[u8]) -> Result<()> {
        let mut depth = 1;
        let mut code = Vec::new();
        let mut state = None;
        let mut default = None;
        while let Some((next, length)) = token(input).filter(|_| depth > 0 && code.len() < 4_000) {
            input = &input[length..];
            match next {
                Token::Open => depth += 1,
                Token::Close => depth -= 1,
                Token::Byte(byte) => code.push(byte),
                // 25 means that it was never changed.
                Token::Word(b"ffres", value) => state = value.filter(|value| *value != 25),
                Token::Word(b"ffdefres", value) => default = value.or(Some(0)),
                Token::Word(b"fftype", _) => default = default.or(Some(0)),
                _ => {}
            }
        }
        let code = code.trim_ascii_start();
        if code.starts_with(b"FORMDROPDOWN") {
            self.losses.unread(losses::FORM_FIELDS);
        } else if code.starts_with(b"FORMCHECKBOX") {
            match state.or(default) {
                Some(state) => self.write(marks::check_box(state == 1).encode_utf16())?,
                None => self.losses.unread(losses::CHECK_BOXES),
            }
        }
        Ok(())
    }
}
