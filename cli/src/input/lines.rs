//! The quick way through JSON Lines: blocks of whole lines, tested on all cores, printed in order.
//!
//! It stops at the first line that is not one whole, valid document. [`Documents`](super::Documents)
//! goes on from there, with other layouts and with error messages.

use std::collections::VecDeque;
use std::io::{self, Read};
use std::ops::Range;
use std::sync::mpsc::channel;

use filterc::Matcher;
use filterc_memory::Scanner;

use crate::exit::Result;

/// Small enough to stay in a core's cache between reading and testing.
const BLOCK_BYTES: usize = 256 << 10;
/// A longer line is likely many documents.
const MAX_LINE_BYTES: usize = 16 << 20;
/// One thread reads, and cannot feed more.
const MAX_THREADS: usize = 8;

/// How far it came.
#[derive(Default)]
pub struct Progress {
    pub lines: usize,
    pub has_documents: bool,
    /// What was read from the source, but not dealt with.
    pub rest: Vec<u8>,
    pub read_error: Option<io::Error>,
}

#[derive(Default)]
struct Block {
    bytes: Vec<u8>,
    /// How many bytes and lines were dealt with.
    done: usize,
    lines: usize,
    has_documents: bool,
    matches: Vec<Range<usize>>,
}

impl Block {
    fn test(&mut self, scanner: &mut Scanner, matcher: &Matcher) {
        self.done = 0;
        self.lines = 0;
        self.has_documents = false;
        self.matches.clear();
        for end in memchr::memchr2_iter(b'\n', b'\r', &self.bytes) {
            let line = &self.bytes[self.done..end];
            if self.bytes[end..].starts_with(b"\r\n") {
                continue;
            }
            let written = trim(line);
            if !written.is_empty() {
                let Ok(document) = scanner.scan(&line[written.clone()]) else { return };
                if document.text().len() < written.len() || !document.obeys_schema() {
                    return;
                } else if matcher.matches(&document) {
                    self.matches.push(self.done + written.start..self.done + written.end);
                }
                self.has_documents = true;
            }
            self.done = end + 1;
            self.lines += 1;
        }
    }
}

/// The part of a line between its blanks.
fn trim(line: &[u8]) -> Range<usize> {
    let is_text = |byte: &u8| !matches!(byte, b' ' | b'\t' | b'\r');
    let start = line.iter().position(is_text).unwrap_or(0);
    start..line.iter().rposition(is_text).map_or(0, |last| last + 1)
}

/// Fills `bytes` with whole lines, and leaves the start of the next in `carried`. False if there
/// was no whole line.
fn read_lines(
    source: &mut dyn Read,
    bytes: &mut Vec<u8>,
    carried: &mut Vec<u8>,
) -> io::Result<bool> {
    while carried.len() < MAX_LINE_BYTES {
        let before = carried.len();
        carried.reserve(BLOCK_BYTES);
        if source.take(BLOCK_BYTES as u64).read_to_end(carried)? == 0 {
            break;
        } else if let Some(last) = memchr::memrchr(b'\n', &carried[before..]) {
            std::mem::swap(bytes, carried);
            carried.clear();
            carried.extend(bytes.drain(before + last + 1..));
            return Ok(true);
        }
    }
    Ok(false)
}

pub fn filter(
    source: &mut dyn Read,
    scanner: &Scanner,
    matcher: &Matcher,
    emit: &mut dyn FnMut(&[u8]) -> Result,
) -> Result<Progress> {
    let threads = std::thread::available_parallelism().map_or(1, usize::from).min(MAX_THREADS);
    std::thread::scope(|scope| {
        let start_worker = |_| {
            let ((send, work), (give_back, receive)) = (channel::<Block>(), channel());
            let mut scanner = scanner.clone();
            let worker = move || {
                work.into_iter().try_for_each(|mut block| {
                    block.test(&mut scanner, matcher);
                    give_back.send(block).ok()
                })
            };
            std::thread::Builder::new().spawn_scoped(scope, worker).ok().map(|_| (send, receive))
        };
        let workers: Vec<_> = (0..threads).filter_map(start_worker).collect();

        let (mut progress, mut carried, mut spare) =
            (Progress::default(), Vec::new(), Block::default());
        let (mut turns, mut waiting) = (workers.iter().cycle(), VecDeque::new());
        let mut may_read = true;
        loop {
            while may_read && waiting.len() < 2 * workers.len() {
                let read = read_lines(source, &mut spare.bytes, &mut carried);
                may_read = read.map_err(|error| progress.read_error = Some(error)) == Ok(true);
                if let Some((send, receive)) = turns.next().filter(|_| may_read) {
                    let _ = send.send(std::mem::take(&mut spare));
                    waiting.push_back(receive);
                }
            }
            let Some(receive) = waiting.pop_front() else { break };
            spare = receive.recv().map_err(io::Error::other)?;
            if progress.rest.is_empty() {
                spare.matches.iter().try_for_each(|place| emit(&spare.bytes[place.clone()]))?;
                progress.lines += spare.lines;
                progress.has_documents |= spare.has_documents;
                progress.rest.extend(&spare.bytes[spare.done..]);
                may_read &= progress.rest.is_empty();
            } else {
                progress.rest.extend(&spare.bytes);
            }
        }
        progress.rest.append(&mut carried);
        Ok(progress)
    })
}
