use anyhow::Result;
use htmd::HtmlToMarkdown;

use super::Extracted;

pub fn read(html: &str) -> Result<Extracted> {
    let converter = HtmlToMarkdown::builder()
        .skip_tags(vec!["head", "script", "style", "template", "noscript", "svg", "img"])
        .build();
    let mut extracted = Extracted::of_text(unescaped(&converter.convert(html)?));

    let lower = html.to_ascii_lowercase();
    let title = lower
        .find("<title")
        .and_then(|tag| Some(tag + lower[tag..].find('>')? + 1))
        .zip(lower.find("</title"))
        .and_then(|(start, end)| html.get(start..end));
    // Through the converter too, for its entities.
    let title = title
        .map(|title| converter.convert(title))
        .transpose()?
        .map(|title| unescaped(title.trim()));
    extracted.metadata.extend(
        title.filter(|title| !title.is_empty()).map(|title| ("title".to_owned(), title.into())),
    );
    Ok(extracted.titled())
}

/// The text is read, never rendered, so `R\&D` would only mislead. Code and table bars stay as they are.
fn unescaped(markdown: &str) -> String {
    let (mut text, mut chars, mut in_code) = (String::new(), markdown.chars().peekable(), false);
    while let Some(c) = chars.next() {
        in_code ^= c == '`';
        let escaped = chars
            .next_if(|next| c == '\\' && !in_code && next.is_ascii_punctuation() && *next != '|');
        text.push(escaped.unwrap_or(c));
    }
    text
}
