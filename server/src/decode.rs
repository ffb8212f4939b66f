//! Text files, however they were saved.

use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use encoding_rs::{UTF_16BE, UTF_16LE, WINDOWS_1252};

pub struct Text {
    /// With `\n` for every line end, and no byte order mark.
    pub text: String,
    /// Some of it was no UTF-8 and was read as Windows-1252.
    pub is_guessed: bool,
}

pub fn decode(bytes: &[u8]) -> Result<Text> {
    // Latin text in UTF-16 has a zero in most even or most odd places.
    let zeros = |first: usize| {
        bytes.iter().take(512).skip(first).step_by(2).filter(|byte| **byte == 0).count() * 4
            > bytes.len().min(512)
    };
    let utf16 = match bytes {
        [0xFF, 0xFE, 0, 0, ..] | [0, 0, 0xFE, 0xFF, ..] => bail!("it is UTF-32; save it as UTF-8"),
        [0xFF, 0xFE, ..] => Some(UTF_16LE),
        [0xFE, 0xFF, ..] => Some(UTF_16BE),
        _ => [(zeros(1), UTF_16LE), (zeros(0), UTF_16BE)]
            .into_iter()
            .find_map(|(fits, encoding)| fits.then_some(encoding)),
    };
    let (mut text, mut is_guessed) = (String::new(), false);
    if let Some(encoding) = utf16 {
        text += &encoding
            .decode_without_bom_handling_and_without_replacement(bytes)
            .context("it is broken UTF-16")?;
    } else {
        // Piece by piece, because files get appended to by programs that disagree.
        for piece in bytes.utf8_chunks() {
            text += piece.valid();
            text += &WINDOWS_1252.decode_without_bom_handling(piece.invalid()).0;
            is_guessed |= !piece.invalid().is_empty();
        }
    }
    ensure!(!text.contains('\0'), "it holds zero bytes, so it is no text file");
    let is_foreign =
        is_guessed && text.contains(['\u{81}', '\u{8d}', '\u{8f}', '\u{90}', '\u{9d}']);
    ensure!(
        !is_foreign,
        "it is neither UTF-8 nor Windows-1252, but perhaps in a DOS or Mac encoding; save it as UTF-8"
    );
    let text =
        text.trim_start_matches('\u{feff}').trim_end_matches('\u{1a}').replace("\n\u{feff}", "\n");
    Ok(Text {
        text: text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace('\r', "\n"),
        is_guessed,
    })
}

/// A file in which a misread name would matter, so its encoding is never guessed.
pub fn read_exactly(path: &Path) -> Result<String> {
    ensure!(std::fs::metadata(path)?.is_file(), "it is no regular file");
    let Text { text, is_guessed } = decode(&std::fs::read(path)?)?;
    ensure!(!is_guessed, "it is not UTF-8, but perhaps Windows-1252; save it as UTF-8");
    Ok(text)
}
