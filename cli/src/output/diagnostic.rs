//! Errors and warnings in the manner of rustc. miette's renderer prints whole lines, and a filter
//! is often one line of thousands of characters.

use filterc::{Diagnostic, Filter, Severity};
use unicode_width::UnicodeWidthStr;

use super::page::visible;
use super::{BOLD, ERROR, FAINT, GOOD, PLAIN, Page, WARNING};

pub fn diagnostics(page: &mut Page, source: &str, diagnostics: &[Diagnostic]) {
    let mut offered: Vec<&Filter> = Vec::new();
    for diagnostic in diagnostics {
        let (style, severity) = if diagnostic.severity() == Severity::Error {
            (ERROR, "error")
        } else {
            (WARNING, "warning")
        };
        page.gap();
        let lead = format!("{severity}[{}]: ", diagnostic.code());
        page.wrapped((style, &lead), 2, BOLD, diagnostic.message());
        let excerpt = Excerpt::new(source, diagnostic, page.width);
        if let Some(Excerpt { number, text, offset, length }) = excerpt {
            let gutter = " ".repeat(number.len());
            page.line([(FAINT, &*format!("  {number} | ")), (PLAIN, text.trim_end())]);
            page.line([
                (FAINT, &*format!("  {gutter} | ")),
                (PLAIN, &" ".repeat(offset)),
                (style, &"^".repeat(length.max(1))),
            ]);
        }
        if let Some(help) = diagnostic.help() {
            page.wrapped((BOLD, "  help: "), 8, PLAIN, help);
        }
        for fix in diagnostic.fixes() {
            // One repair often mends several errors, and is worth reading once.
            if !offered.contains(&fix.filter()) {
                offered.push(fix.filter());
                page.wrapped((BOLD, "  fix:  "), 8, PLAIN, fix.label());
                page.line([(PLAIN, "        "), (GOOD, &in_form_of(source, fix.filter()))]);
            }
        }
    }
}

fn in_form_of(source: &str, filter: &Filter) -> String {
    let text = filter.to_string();
    let was_json = source.contains('{') && !source.trim_start().starts_with(char::is_alphabetic);
    // A control character in a name can be shown faithfully only as a JSON escape.
    if was_json || visible(&text) != text { filter.to_json() } else { text }
}

/// The part of one line around a span, and the columns to underline.
struct Excerpt {
    number: String,
    text: String,
    offset: usize,
    length: usize,
}

impl Excerpt {
    fn new(source: &str, diagnostic: &Diagnostic, page_width: usize) -> Option<Self> {
        let span = diagnostic.span().range();
        // An error at the very end belongs to the last line that has something on it.
        let start = span.start.min(source.trim_end().len());
        let (before, rest) =
            source.split_at_checked(start).filter(|_| !source.trim().is_empty())?;
        let number = (1 + before.matches('\n').count()).to_string();
        let before = before.rsplit(['\n', '\r']).next()?;
        let rest = rest.split(['\n', '\r']).next()?;
        let (marked, after) = rest.split_at_checked(span.len().min(rest.len()))?;

        let room = page_width - number.len() - 5;
        let marked = clipped(marked.chars(), room * 2 / 3).concat();
        let wanted_after = clipped(after.chars(), (room - marked.width()) / 3).concat().width();
        let room_before = room - marked.width() - wanted_after.max(1);
        let before: String = clipped(before.chars().rev(), room_before).into_iter().rev().collect();
        let room_after = room.saturating_sub(marked.width() + before.width());
        let after = clipped(after.chars(), room_after).concat();
        let text = format!("{before}{marked}{after}");
        Some(Self { number, text, offset: before.width(), length: marked.width() })
    }
}

/// As many characters as fit into `columns`, with an ellipsis if there are more.
fn clipped(chars: impl Iterator<Item = char>, columns: usize) -> Vec<String> {
    let mut shown = Vec::new();
    let mut used = 0;
    for c in chars {
        let piece = if c == '\t' { "  ".to_owned() } else { visible(&c.to_string()) };
        used += piece.width().max(1);
        if used > columns {
            shown.pop();
            shown.push("…".to_owned());
            break;
        }
        shown.push(piece);
    }
    shown
}
