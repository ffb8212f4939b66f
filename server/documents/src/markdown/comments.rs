//! What a rendered page does not show: `<!-- this -->` and `[//]: # (this)`, but not in code.

use std::ops::Range;

use pulldown_cmark::{Event, Options, Parser, Tag};

use crate::Losses;

pub fn leave_out(text: &str, losses: &mut Losses) -> String {
    let mut kept = String::new();
    let mut done = 0;
    for comment in comments(text) {
        if text[comment.clone()].contains(char::is_alphanumeric) && losses.hides("comments") {
            kept += &text[done..comment.start];
            done = comment.end;
        }
    }
    kept + &text[done..]
}

/// In their order.
fn comments(text: &str) -> Vec<Range<usize>> {
    let mut found = Vec::new();
    let mut done = 0;
    let options = Options::ENABLE_TABLES | Options::ENABLE_FOOTNOTES;
    for (event, place) in Parser::new_ext(text, options).into_offset_iter() {
        let is_html = matches!(event, Event::Start(Tag::HtmlBlock) | Event::InlineHtml(_));
        let is_leaf = is_html || !matches!(event, Event::Start(_) | Event::End(_));
        if is_leaf && place.start >= done {
            // The parser says nothing of the definitions of links.
            found.extend(empty_definitions(text, done..place.start));
            if is_html {
                found.extend(html_comments(text, place.clone()));
            }
            done = place.end;
        }
    }
    found.extend(empty_definitions(text, done..text.len()));
    found
}

/// One that is never closed ends with its block.
fn html_comments(text: &str, mut html: Range<usize>) -> Vec<Range<usize>> {
    let mut found = Vec::new();
    while let Some(offset) = text[html.clone()].find("<!--") {
        let start = html.start + offset;
        // `<!-->` is a whole comment.
        let dashes = start + "<!".len();
        let end =
            text[dashes..html.end].find("-->").map_or(html.end, |at| dashes + at + "-->".len());
        found.push(start..end);
        html.start = end;
    }
    found
}

/// Definitions of links that lead nowhere, each with the further lines of its title.
fn empty_definitions(text: &str, gap: Range<usize>) -> Vec<Range<usize>> {
    let mut found = Vec::new();
    let mut start = gap.start;
    let mut is_comment = false;
    for line in text[gap.clone()].split_inclusive('\n') {
        match line.split_once("]:") {
            Some((_, rest)) => {
                is_comment = matches!(rest.split_whitespace().next(), Some("#" | "<>"))
            }
            None => is_comment &= line.contains(char::is_alphanumeric),
        }
        // What is left of a gap's last line is the next block's marker.
        let is_whole = line.ends_with('\n') || gap.end == text.len();
        if is_comment && is_whole {
            found.push(start..start + line.trim_end().len());
        }
        start += line.len();
    }
    found
}
