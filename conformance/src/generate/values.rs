//! Field names and values that have broken some engine or translator.

use arbitrary::{Arbitrary, Result, Unstructured};
use filterc::schema::TimestampFormat;
use serde_json::{Value, json};

#[rustfmt::skip]
const NAMES: &[&str] = &[
    "a", "b", "A", "tags", "date", "page number", "größe", "😀", "it's", "say \"hi\"", "back\\slash", "a[0]", "*", "0",
    "value", "type", "key", "and", "not", "`", "%s", "?", ":x", "a$1", "a/b~c", "-", "a-20b", " ", "line\nbreak",
    "\u{1}", "\u{85}", "filterc_v1", "__proto__", "'); DROP TABLE documents; --", "\\u0041", "#",
];

#[rustfmt::skip]
const STRINGS: &[&str] = &[
    "", " ", "a", "A", "B", "ab", "a b", "a ", "z", "ä", "a\u{308}", "ß", "ss", "\u{ffff}", "\u{e000}", "😀", "\u{10ffff}",
    "1", "1.0", "01", "10", "9", "true", "null", "[", "[]", "[\"a\"]", "[1]", "{}", "{\"a\":1}", "\\", "\"", "'", "%", "_",
    "\n", "\u{1}", "\u{7f}", "/", ":", "0", "abcde", "abcdef", "abcdeabcde", "550e8400-e29b-41d4-a716-446655440000",
    "550E8400-E29B-41D4-A716-446655440000", "2024", "2024-12", "2024-1-5", "31.12.2024", "2024-12-31T23:59:60Z",
    "2024-12-31T01:00:00+02:00", "2024-12-31t10:00:00z", "2024-99-99", "9999-19-39T29:59:59Z", "0000-00-00T00:00:00Z",
];

#[rustfmt::skip]
const INTEGERS: &[i64] = &[
    0, 1, -1, 2, 9, 10, 255, 256, -256, 1 << 31, -(1 << 31), (1 << 32) + 1, (1 << 53) - 1, 1 << 53, (1 << 53) + 1,
    -(1 << 53) - 1, (1 << 62) + 1, i64::MAX, i64::MAX - 1, i64::MIN, i64::MIN + 1,
];

#[rustfmt::skip]
const FLOATS: &[f64] = &[
    0.0, -0.0, 1.0, 0.5, -0.5, 0.1, 0.3, 0.300_000_000_000_000_04, 19.99, 1e-7, 5e-324, -5e-324, f64::MIN_POSITIVE,
    9_007_199_254_740_992.0, 9.223_372_036_854_776e18, -9.223_372_036_854_776e18, 1e18, 1e19, -1e19, 1e22, 1e23, f64::MAX, f64::MIN,
];

const TIMESTAMP_FORMATS: &[&str] = &[
    "YYYY-MM-DD",
    "YYYY-MM-DDTHH:MM:SSZ",
    "YYYY-MM-DDTHH:MM:SS.sssZ",
    "YYYY-MM-DDTHH:MM:SS.ssssss+00:00",
    "YYYY-MM-DDTHH:MM:SS",
    "YYYY-MM-DD HH:MM:SS",
    "YYYY-MM-DD HH:MM:SS.sZ",
    "YYYY-MM-DD HH:MM:SS+00:00",
];

/// Values that are alike enough to lie close together.
#[derive(Clone, Copy, Debug)]
pub enum Family {
    Booleans,
    SmallIntegers,
    Decimals,
    AwkwardNumbers,
    AwkwardStrings,
    /// Strings that differ only around this length.
    LongStrings(usize),
    Timestamps(TimestampFormat),
}

impl<'a> Arbitrary<'a> for Family {
    fn arbitrary(u: &mut Unstructured<'a>) -> Result<Self> {
        Ok(match u.int_in_range(0..=15)? {
            0 | 1 => Self::SmallIntegers,
            2 => Self::Booleans,
            3 => Self::Decimals,
            4..=7 => Self::AwkwardNumbers,
            8..=11 => Self::AwkwardStrings,
            12 => Self::LongStrings(*u.choose(&[5, 10, 40, 40, 256, 256, 256, 8192])?),
            _ => Self::Timestamps(
                u.choose(TIMESTAMP_FORMATS)?
                    .parse()
                    .map_err(|_| arbitrary::Error::IncorrectFormat)?,
            ),
        })
    }
}

impl Family {
    pub fn value(self, u: &mut Unstructured<'_>) -> Result<Value> {
        Ok(match self {
            Self::Booleans => bool::arbitrary(u)?.into(),
            Self::SmallIntegers => u.int_in_range(-3..=12)?.into(),
            Self::Decimals => match i16::arbitrary(u)? {
                // Fractions beside the integers that an engine may cut them to.
                small if small % 4 != 0 => (f64::from(small / 4 % 4) / 2.0).into(),
                cents => (f64::from(cents / 4) / 100.0).into(),
            },
            Self::AwkwardNumbers => match u.int_in_range(0..=7)? {
                0..=2 => (*u.choose(INTEGERS)?).into(),
                3 | 4 => (*u.choose(FLOATS)?).into(),
                5 => i64::arbitrary(u)?.into(),
                6 => u64::arbitrary(u)?.into(),
                _ => finite(f64::arbitrary(u)?),
            },
            Self::AwkwardStrings if u.ratio(1, 8)? => text(u)?.into(),
            Self::AwkwardStrings => (*u.choose(STRINGS)?).into(),
            Self::LongStrings(length) => ("x".repeat(length - u.int_in_range(0..=2)?)
                + u.choose(&["", "a", "x", "y", "xa", "ä", "😀"])?)
            .into(),
            Self::Timestamps(format) => {
                const NEW_YEAR_2025: i64 = 1_735_689_600_000_000;
                let step = *u.choose(&[
                    1,
                    100_000,
                    1_000_000,
                    3_600_000_000,
                    86_400_000_000,
                    9_000_000_000_000,
                    3_000_000_000_000_000,
                ])?;
                format.format(NEW_YEAR_2025 + step * i64::from(i8::arbitrary(u)?)).into()
            }
        })
    }
}

pub fn scalar(u: &mut Unstructured<'_>) -> Result<Value> {
    Family::arbitrary(u)?.value(u)
}

pub fn field_name(u: &mut Unstructured<'_>) -> Result<String> {
    if u.ratio(1, 40)? {
        return Ok(format!("f{}", text(u)?.replace('.', "")));
    }
    Ok((*u.choose(NAMES)?).to_owned())
}

/// Engines keep them as one or two integers, which may have a sign.
pub(super) fn uuid(u: &mut Unstructured<'_>) -> Result<Value> {
    let mut part = || u.choose(&["0000", "7fff", "8000", "a1b2", "ffff"]);
    let (first, middle, last) = (part()?, part()?, part()?);
    Ok(format!("{first}{first}-{first}-{first}-{middle}-{middle}{middle}{last}").into())
}

/// A value just beside this one, or the same in another type.
pub(super) fn neighbour(u: &mut Unstructured<'_>, value: &Value) -> Result<Value> {
    let choice = u.int_in_range(0..=3)?;
    Ok(match value {
        Value::Number(number) => {
            match (number.as_i64(), number.as_f64().unwrap_or_default(), choice) {
                (Some(integer), _, 0) => integer.saturating_add(1).into(),
                (Some(_), float, 1) => finite(float),
                (_, float, 0 | 2) => finite(float.next_up()),
                (_, float, 1) => finite(float.next_down()),
                _ => number.to_string().into(),
            }
        }
        Value::String(text) => match choice {
            0 => {
                format!("{text}{}", u.choose(&["\u{1}", " ", "0", "Z", "T00:00:00Z", ".5"])?).into()
            }
            1 => text[..text.floor_char_boundary(text.len().saturating_sub(1))].into(),
            2 => text[..text.floor_char_boundary(u.int_in_range(0..=20)?)].into(),
            _ => text.to_ascii_uppercase().into(),
        },
        other if choice < 2 => i64::from(*other == true).into(),
        other => other.to_string().into(),
    })
}

fn finite(float: f64) -> Value {
    json!(if float.is_finite() { float } else { 0.25 })
}

fn text(u: &mut Unstructured<'_>) -> Result<String> {
    let length = u.int_in_range(1..=12)?.min(u.len());
    Ok(String::from_utf8_lossy(u.bytes(length)?).replace('\0', ""))
}
