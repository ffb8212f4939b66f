//! Instructions for an agent, with the fields that one collection really has.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;
use filterc::Canonical;
use filterc::schema::Inference;

use super::{Named, readable};
use crate::access::Identity;
use crate::terminal;
use crate::tools::one_line;

const MAX_CHUNKS: usize = 100_000;
const MAX_FIELDS: usize = 60;
/// A field with more values than this gets examples instead of a list.
const MAX_VALUES: usize = 12;

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    target: Named,
    /// The language of the skill
    #[arg(long, default_value = "de", value_parser = ["de", "en"])]
    lang: String,
    // Fields and values are taken only from what this user may read.
    #[command(flatten)]
    who: Identity,
}

pub fn run(Arguments { target, lang, who }: &Arguments) -> Result<()> {
    let store = target.location.open()?;
    let collection = readable(&*store, &target.collection, who)?;
    let view = store.view(&collection.name, who)?;
    let (mut inference, mut values) =
        (Inference::default(), BTreeMap::<String, BTreeSet<String>>::new());
    view.scan_metadata(MAX_CHUNKS, &mut |metadata| {
        let Ok(metadata) = Canonical::new(metadata) else { return };
        inference.add(&metadata);
        for field in metadata.fields() {
            let seen = values.entry(field.name().to_owned()).or_default();
            let room = (MAX_VALUES + 1).saturating_sub(seen.len());
            let shown = field
                .values()
                .into_iter()
                .map(|value| value.to_string())
                .filter(|json| json.len() <= 80 && !seen.contains(json));
            seen.extend(shown.take(room).collect::<Vec<_>>());
        }
    })?;

    let cell = |text: &str| one_line(text).replace('|', "\\|").replace('`', "'");
    let row = |(name, field): (&str, &filterc::schema::Field)| {
        let seen: Vec<_> = values
            .get(name)
            .into_iter()
            .flatten()
            .map(|json| format!("`{}`", cell(json)))
            .collect();
        let shown = if seen.len() > MAX_VALUES {
            format!("{}, …", seen[..3].join(", "))
        } else {
            seen.join(", ")
        };
        format!("| `{}` | {field} | {shown} |", cell(name))
    };
    let schema = inference.schema();
    let fields: Vec<_> = schema.fields().take(MAX_FIELDS).map(row).collect();

    // A line that starts with a condition in braces is kept only where that holds.
    let conditions = [
        ("{okf}", schema.field("okf_status").is_some()),
        ("{vectors}", collection.model.is_some()),
        ("{keywords}", collection.model.is_none()),
        ("{tables}", !view.datasets()?.is_empty()),
    ];
    let template = if lang == "de" {
        include_str!("../../skill/de.md")
    } else {
        include_str!("../../skill/en.md")
    };
    let lines = template.lines().filter_map(|line| {
        match conditions.iter().find(|(mark, _)| line.starts_with(mark)) {
            Some((mark, holds)) => holds.then(|| &line[mark.len()..]),
            None => Some(line),
        }
    });
    let slug = collection.name.to_lowercase().replace(|c: char| !c.is_ascii_alphanumeric(), "-");
    let skill = lines
        .collect::<Vec<_>>()
        .join("\n")
        .replace("{slug}", &slug)
        .replace("{collection}", &collection.name);
    Ok(terminal::print(&skill.replace("{fields}", &fields.join("\n")))?)
}
