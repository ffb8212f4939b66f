//! Opens a file as UTF-8, without its byte order mark, whichever way an editor saved it.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Cursor, Read};
use std::path::Path;

use encoding_rs::{Decoder, DecoderResult, UTF_16BE, UTF_16LE};

/// `-` is standard input.
pub fn open(path: &Path) -> io::Result<Box<dyn Read>> {
    let mut file: Box<dyn Read> =
        if path == Path::new("-") { Box::new(io::stdin()) } else { Box::new(File::open(path)?) };
    let mut start = Vec::new();
    file.by_ref().take(4).read_to_end(&mut start)?;

    // All our formats start with an ASCII character, so a zero byte gives UTF-16 away.
    let (utf16, mark) = match start[..] {
        [0xFF, 0xFE, 0, 0] | [0, 0, 0xFE, 0xFF] | [1..=255, 0, 0, 0] | [0, 0, 0, 1..=255] => {
            return Err(unreadable("UTF-32; save it as UTF-8"));
        }
        [0x1F, 0x8B, ..] => return Err(unreadable("compressed with gzip; unpack it first")),
        [b'P', b'K', 3, 4] => return Err(unreadable("a zip archive or an Office file, not JSON")),
        [0xEF, 0xBB, 0xBF, ..] => (None, 3),
        [0xFF, 0xFE, ..] => (Some(UTF_16LE), 2),
        [0xFE, 0xFF, ..] => (Some(UTF_16BE), 2),
        [1..=255, 0, ..] => (Some(UTF_16LE), 0),
        [0, 1..=255, ..] => (Some(UTF_16BE), 0),
        _ => (None, 0),
    };
    let bytes = Cursor::new(start.split_off(mark)).chain(file);
    Ok(match utf16 {
        Some(encoding) => {
            let decoder = Some(encoding.new_decoder_without_bom_handling());
            Box::new(Utf16 {
                source: BufReader::new(bytes),
                decoder,
                decoded: Cursor::default(),
                lines: 1,
            })
        }
        None => Box::new(bytes),
    })
}

/// Guessing the encoding could silently change an umlaut, so we only name the likely one.
pub fn not_utf8(byte: u8) -> String {
    format!(
        "the text is not UTF-8 (byte 0x{byte:02X}); it may be Windows-1252, so save it with the encoding UTF-8"
    )
}

/// Counts LF, CRLF and a lone CR as one each.
pub fn line_breaks(text: &[u8]) -> usize {
    let ends_line =
        |at: &usize| text[*at] == b'\n' || (text[*at] == b'\r' && text.get(at + 1) != Some(&b'\n'));
    (0..text.len()).filter(ends_line).count()
}

fn unreadable(what: &str) -> io::Error {
    io::Error::new(io::ErrorKind::InvalidData, format!("the file is {what}"))
}

struct Utf16<R> {
    source: R,
    /// `None` after the end.
    decoder: Option<Decoder>,
    decoded: Cursor<Vec<u8>>,
    lines: usize,
}

impl<R: BufRead> Read for Utf16<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while self.decoded.fill_buf()?.is_empty() {
            let Some(decoder) = &mut self.decoder else { return Ok(0) };
            let chunk = self.source.fill_buf()?;
            let is_last = chunk.is_empty();
            let mut text = String::with_capacity(2 * chunk.len() + 16);
            let (result, consumed) =
                decoder.decode_to_string_without_replacement(chunk, &mut text, is_last);
            self.lines += text.matches('\n').count();
            if let DecoderResult::Malformed(..) = result {
                return Err(unreadable(&format!("broken UTF-16 in line {}", self.lines)));
            }
            self.source.consume(consumed);
            self.decoder.take_if(|_| is_last);
            self.decoded = Cursor::new(text.into_bytes());
        }
        self.decoded.read(buffer)
    }
}
