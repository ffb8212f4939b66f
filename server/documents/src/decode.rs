//! Text files, however they were saved.

use std::path::Path;

use anyhow::{Result, ensure};
use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::{Encoding, UTF_8};

use crate::Losses;

/// What to tell the author of a file that must be Unicode, and is not.
pub const NOT_UTF8: &str = "it is not UTF-8, but perhaps Windows-1252; save it as UTF-8";

pub struct Text {
    /// With `\n` for every line end, and no byte order mark.
    pub text: String,
    /// The encoding that it was read in, if that is no Unicode.
    pub guess: Option<&'static str>,
}

/// As a browser reads a German page that names no encoding.
pub fn decode(bytes: &[u8]) -> Result<Text> {
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    // It is slow, and text that is all UTF-8 leaves it nothing to find.
    detector.feed(if str::from_utf8(bytes).is_ok() { &[] } else { bytes }, true);
    decode_as(detector.guess(Some(b"de"), Utf8Detection::Allow), bytes)
}

/// Decodes a document, and warns if its encoding was guessed.
pub fn text(bytes: Vec<u8>, losses: &mut Losses) -> Result<String> {
    let Text { text, guess } = decode(&bytes)?;
    if let Some(encoding) = guess {
        losses.warn(format!("it is not UTF-8 and was read as {}", encoding.replace("win", "Win")));
    }
    Ok(text)
}

/// Reads UTF-8, or UTF-16 with a byte order mark, for files in which a wrong guess would matter.
pub fn read_unicode(path: &Path) -> Result<String> {
    ensure!(std::fs::metadata(path)?.is_file(), "it is no regular file");
    Ok(decode_as(UTF_8, &std::fs::read(path)?)?.text)
}

/// A byte order mark overrules the encoding.
pub fn decode_as(encoding: &'static Encoding, bytes: &[u8]) -> Result<Text> {
    let (text, encoding, is_broken) = encoding.decode(bytes);
    ensure!(
        !text.contains('\0'),
        "it holds zero bytes, so it is no text file, or is UTF-32, or UTF-16 without a byte order mark"
    );
    ensure!(!is_broken || encoding != UTF_8, NOT_UTF8);
    ensure!(!is_broken, "it is broken {}", encoding.name());
    let mut text = text.trim_start_matches('\u{feff}').trim_end_matches('\u{1a}').to_owned();
    for line_end in ["\n\u{feff}", "\r\r\n", "\r\n", "\r"] {
        if text.contains(line_end) {
            text = text.replace(line_end, "\n");
        }
    }
    Ok(Text { text, guess: (encoding.output_encoding() != UTF_8).then(|| encoding.name()) })
}
