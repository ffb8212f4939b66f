//! YAML frontmatter, including the invalid YAML that people write.

use serde_json::{Map, Value};

use crate::tables::make_sortable;

/// The frontmatter and the text after it.
pub fn split<'a>(text: &'a str, warnings: &mut Vec<String>) -> (Map<String, Value>, &'a str) {
    let is_fence =
        |line: &str| matches!(line.split(" #").next().unwrap_or(line).trim_end(), "---" | "...");
    let opens = |(first, _): &(&str, &str)| is_fence(first) && first.starts_with('-');
    let Some((_, rest)) = text.trim_start().split_once('\n').filter(opens) else {
        return (Map::new(), text);
    };
    let length_while = |go_on: &dyn Fn(&str) -> bool| {
        rest.split_inclusive('\n').take_while(|line| go_on(line)).map(str::len).sum::<usize>()
    };
    let (mut yaml, mut body) = rest.split_at(length_while(&|line| !is_fence(line)));
    let is_closed = !body.is_empty();
    if is_closed {
        body = body.split_once('\n').map_or("", |(_, body)| body);
    } else {
        (yaml, body) = rest
            .split_at(length_while(&|line| key_of(line).is_some() || line.starts_with([' ', '-'])));
    }
    let parsed = parse(yaml);
    // Without a key it was a horizontal rule.
    let has_key = yaml.lines().any(|line| key_of(line.trim_start()).is_some());
    if parsed.is_none() && !has_key && !yaml.trim().is_empty() {
        return (Map::new(), text);
    }
    warnings.extend((!is_closed).then(|| "its frontmatter has no closing ---".to_owned()));
    let mut fields = match parsed {
        Some(fields) => fields,
        None if yaml.trim().is_empty() => Map::new(),
        None => {
            warnings
                .push("its frontmatter is not valid YAML, so it was read key by key".to_owned());
            recover(yaml)
        }
    };
    warnings.extend(make_sortable(&mut fields, yaml));
    (fields, body)
}

fn parse(yaml: &str) -> Option<Map<String, Value>> {
    // So that `country: no` stays Norway, and the postal code 01067 keeps its zero.
    let options =
        serde_saphyr::options! { strict_booleans: true, leading_zero_numbers_as_strings: true };
    serde_saphyr::from_str_with_options(yaml, options)
        .ok()
        .filter(|fields: &Map<_, _>| !fields.is_empty())
}

/// Each top-level key on its own: as YAML if that works, else as the plain text after its colon.
/// So one bad title cannot hide that a page is a draft.
fn recover(yaml: &str) -> Map<String, Value> {
    let first_key =
        yaml.lines().find(|line| key_of(line.trim_start()).is_some()).unwrap_or_default();
    let indent = &first_key[..first_key.len() - first_key.trim_start().len()];
    let lines: Vec<&str> =
        yaml.lines().map(|line| line.strip_prefix(indent).unwrap_or(line)).collect();
    let mut fields = Map::new();
    for block in lines.chunk_by(|_, next| key_of(next).is_none()) {
        let Some((key, plain)) = key_of(block[0]) else { continue };
        let plain = plain.trim().trim_matches(['"', '\'']);
        if let Some(parsed) = parse(&block.join("\n").replace('\t', "  ")) {
            fields.extend(parsed);
        } else if !plain.is_empty() {
            fields.insert(key.to_owned(), plain.into());
        }
    }
    fields
}

/// The key and the rest, of a line that starts a top-level entry.
fn key_of(line: &str) -> Option<(&str, &str)> {
    let (key, rest) = line.split_once(':')?;
    let key = key.trim_end().trim_matches(['"', '\'']);
    let is_plain = key.chars().all(|c| c.is_alphanumeric() || "_-.".contains(c));
    (is_plain && key.starts_with(char::is_alphabetic)).then_some((key, rest))
}
