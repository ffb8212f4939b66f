//! Opens a file as UTF-8, without its byte order mark, whichever way an editor saved it.

use std::fs::File;
use std::io::{self, Cursor, Read};
use std::path::Path;

use encoding_rs::{UTF_16BE, UTF_16LE};
use encoding_rs_io::DecodeReaderBytesBuilder;

/// `-` is standard input.
pub fn open(path: &Path) -> io::Result<Box<dyn Read>> {
    let mut file: Box<dyn Read> =
        if path == Path::new("-") { Box::new(io::stdin()) } else { Box::new(File::open(path)?) };
    let mut start = Vec::new();
    file.by_ref().take(4).read_to_end(&mut start)?;

    // All our formats start with an ASCII character, so a zero byte gives UTF-16 away.
    let utf16 = match start[..] {
        [0xFF, 0xFE, 0, 0] | [0, 0, 0xFE, 0xFF] | [1..=255, 0, 0, 0] | [0, 0, 0, 1..=255] => {
            return Err(unreadable("UTF-32; save it as UTF-8"));
        }
        [0x1F, 0x8B, ..] => return Err(unreadable("compressed with gzip; unpack it first")),
        [0xFD, b'7', b'z', b'X'] => return Err(unreadable("compressed with xz; unpack it first")),
        [b'B', b'Z', b'h', _] => return Err(unreadable("compressed with bzip2; unpack it first")),
        [0x28, 0xB5, 0x2F, 0xFD] => {
            return Err(unreadable("compressed with zstd; unpack it first"));
        }
        [0x04, 0x22, 0x4D, 0x18] => return Err(unreadable("compressed with lz4; unpack it first")),
        [b'P', b'A', b'R', b'1'] => {
            return Err(unreadable("Parquet, not JSON; export it as JSON Lines"));
        }
        [b'P', b'K', 3, 4] => return Err(unreadable("a zip archive or an Office file, not JSON")),
        [0xFF, 0xFE, ..] | [1..=255, 0, ..] => Some(UTF_16LE),
        [0xFE, 0xFF, ..] | [0, 1..=255, ..] => Some(UTF_16BE),
        _ => None,
    };
    let text = DecodeReaderBytesBuilder::new()
        .encoding(utf16)
        .utf8_passthru(true)
        .strip_bom(true)
        .build(Cursor::new(start).chain(file));
    Ok(Box::new(text))
}

/// Guessing the encoding could silently change an umlaut, so we only name the likely one.
pub fn not_utf8(byte: u8) -> String {
    format!(
        "the text is not UTF-8 (byte 0x{byte:02X}); it may be Windows-1252, so save it with the encoding UTF-8"
    )
}

/// Counts LF, CRLF and a lone CR as one each.
pub fn line_breaks(text: &[u8]) -> usize {
    let starts_pair = |at: usize| text[at] == b'\r' && text.get(at + 1) == Some(&b'\n');
    memchr::memchr2_iter(b'\n', b'\r', text).filter(|at| !starts_pair(*at)).count()
}

fn unreadable(what: &str) -> io::Error {
    io::Error::new(io::ErrorKind::InvalidData, format!("the file is {what}"))
}
