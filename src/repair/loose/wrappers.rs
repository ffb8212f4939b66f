//! What gets around a filter on its way: a code fence, prose, quotes, HTML entities.

const ENTITIES: [(&str, &str); 10] = [
    ("&quot;", "\""),
    ("&#34;", "\""),
    ("&#x22;", "\""),
    ("&apos;", "'"),
    ("&#39;", "'"),
    ("&#x27;", "'"),
    ("&#36;", "$"),
    ("&lt;", "<"),
    ("&gt;", ">"),
    ("&amp;", "&"),
];
const PROSE: &str = ", without the text around it";

/// The parts of the text that may be the filter, each with what a label must say of the rest.
pub(super) fn unwrapped(text: &str) -> Vec<(String, &'static str)> {
    let text = text.trim_start_matches('\u{feff}').trim();
    // Between plain quotes, an entity is more likely part of a value.
    let has_entities = !text.contains('"') || text.contains("&quot;") || !text.contains('{');
    let text = if has_entities { decoded(text) } else { text.to_owned() };
    let code = |text: &str| text.trim().trim_end_matches(';').to_owned();

    if let [before, fenced, after] = text.split("```").collect::<Vec<_>>()[..] {
        let has_prose = !before.is_empty() || !after.is_empty();
        return vec![(code(without_language(fenced)), if has_prose { PROSE } else { "" })];
    }
    let mut parts = vec![(code(&text), "")];
    // `cmd.exe` leaves single quotes on.
    let inside = |mark| {
        text.strip_prefix(mark)?.strip_suffix(mark).filter(|inner| inner.starts_with(['{', '[']))
    };
    parts.extend(inside('\'').or(inside('`')).map(|inner| (code(inner), "")));
    if let (Some(start), Some(end)) = (text.find('{'), text.rfind('}'))
        && start < end
        // Anything else may be a further condition.
        && !text[..start].contains(['[', '(', '<', '>'])
        && !text[end + 1..].contains([':', '=', '<', '>', ']', ')'])
    {
        parts.push((text[start..=end].to_owned(), PROSE));
    }
    parts
}

fn decoded(text: &str) -> String {
    ENTITIES.iter().fold(text.to_owned(), |text, (entity, plain)| text.replace(entity, plain))
}

fn without_language(fenced: &str) -> &str {
    let rest = fenced.trim_start_matches(|c: char| c.is_ascii_alphanumeric());
    if rest.starts_with(['\r', '\n']) || rest.trim_start().starts_with('{') { rest } else { fenced }
}
