//! Fonts in which a letter's code stands for another sign: `m` is µ in Symbol, `þ` a ticked box in
//! Wingdings.

use std::borrow::Cow;

use super::Losses;

/// Adobe's Symbol encoding, from 0x20 and from 0xA0.
const SYMBOL_LOW: &str = " !∀#∃%&∋()∗+,−./0123456789:;<=>?≅ΑΒΧΔΕΦΓΗΙϑΚΛΜΝΟΠΘΡΣΤΥςΩΞΨΖ[∴]⊥_‾αβχδεφγηιϕκλµνοπθρστυϖωξψζ{|}∼";
const SYMBOL_HIGH: &str = "€ϒ′≤⁄∞ƒ♣♦♥♠↔←↑→↓°±″≥×∝∂•÷≠≡≈…⏐⎯↵ℵℑℜ℘⊗⊕∅∩∪⊃⊇⊄⊂⊆∈∉∠∇®©™∏√⋅¬∧∨⇔⇐⇑⇒⇓◊〈®©™∑";

#[derive(Clone, Copy)]
pub enum Font {
    Symbol,
    Wingdings,
    Wingdings2,
    /// One of pictures, of which none is known.
    Other,
}

impl Font {
    /// `None` for a font of ordinary letters.
    pub fn named(name: &str) -> Option<Self> {
        // A PDF puts the tag of its subset first.
        let name =
            name.rsplit('+').next().unwrap_or(name).to_lowercase().replace([' ', '-', '\''], "");
        match name.trim_end_matches("regular") {
            "symbol" | "symbolmt" => Some(Self::Symbol),
            "wingdings" => Some(Self::Wingdings),
            "wingdings2" => Some(Self::Wingdings2),
            "wingdings3" | "webdings" => Some(Self::Other),
            _ => None,
        }
    }

    fn sign(self, code: u8) -> Option<char> {
        Some(match (self, code) {
            (_, 0..=0x20) => code.into(),
            (Self::Symbol, 0x21..=0x7E) => SYMBOL_LOW.chars().nth(usize::from(code - 0x20))?,
            (Self::Symbol, 0xA0..) => SYMBOL_HIGH.chars().nth(usize::from(code - 0xA0))?,
            (Self::Wingdings, 0x6F..=0x72 | 0xA8) | (Self::Wingdings2, 0x2A | 0xA3) => '☐',
            (Self::Wingdings, 0x78 | 0xFD) | (Self::Wingdings2, 0x51 | 0x53 | 0x54) => '☒',
            (Self::Wingdings, 0xFE) | (Self::Wingdings2, 0x52) => '☑',
            (Self::Wingdings, 0xFC) | (Self::Wingdings2, 0x50) => '✓',
            (Self::Wingdings, 0xFB) | (Self::Wingdings2, 0x4F) => '✗',
            (Self::Wingdings, 0x6C | 0x6E | 0x75..=0x77 | 0x9E..=0xA0 | 0xA7 | 0xD8) => '•',
            (Self::Wingdings, 0xA1) => '○',
            (Self::Wingdings, 0xE0 | 0xE8 | 0xF0) => '→',
            (Self::Wingdings, 0xDF | 0xE7 | 0xEF) => '←',
            (Self::Wingdings, 0x28) => '☎',
            (Self::Wingdings, 0x2A) => '✉',
            (Self::Wingdings, 0x4A) => '☺',
            (Self::Wingdings, 0x4C) => '☹',
            _ => return None,
        })
    }
}

/// Where Windows puts the codes of such fonts.
pub fn is_private(c: char) -> bool {
    ('\u{f020}'..='\u{f0ff}').contains(&c)
}

/// The signs that the text shows in this font.
pub fn read<'a>(text: &'a str, font: Option<Font>, losses: &mut Losses) -> Cow<'a, str> {
    let Some(font) = font else { return text.into() };
    let sign = |c: char| match u8::try_from(u32::from(c) - if is_private(c) { 0xF000 } else { 0 }) {
        // The font has no such code, so another one shows it.
        Err(_) => c,
        Ok(code) => font.sign(code).unwrap_or_else(|| {
            losses.unread("symbols");
            '\u{fffd}'
        }),
    };
    text.chars().map(sign).collect()
}
