//! Instructions for an agent, with the fields that one collection really has.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;
use filterc::Canonical;
use filterc::schema::Inference;

use super::location::Named;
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
    #[arg(long, default_value = "de")]
    lang: Language,
    // Fields and values are taken only from what this user may read.
    #[command(flatten)]
    who: Identity,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Language {
    De,
    En,
}

pub fn run(Arguments { target, lang, who }: &Arguments) -> Result<()> {
    let (store, collection) = target.open_for(who)?;
    let view = store.view(&collection.name, who)?;
    let mut inference = Inference::default();
    let mut values = BTreeMap::<String, BTreeSet<String>>::new();
    view.scan_metadata(MAX_CHUNKS, &mut |metadata| {
        let Ok(metadata) = Canonical::new(metadata) else { return };
        inference.add(&metadata);
        for field in metadata.fields() {
            let seen = values.entry(field.name().to_owned()).or_default();
            for json in field.values().into_iter().map(|value| value.to_string()) {
                if json.len() <= 80 && seen.len() <= MAX_VALUES {
                    seen.insert(json);
                }
            }
        }
    })?;

    let cell = |text: &str| one_line(text).replace('|', "\\|").replace('`', "'");
    let row = |(name, field): (&str, &filterc::schema::Field)| {
        let seen = values.get(name).into_iter().flatten();
        let mut seen: Vec<_> = seen.map(|json| format!("`{}`", cell(json))).collect();
        if seen.len() > MAX_VALUES {
            seen.splice(3.., ["…".to_owned()]);
        }
        let shown = seen.join(", ");
        format!("| `{}` | {field} | {shown} |", cell(name))
    };
    let schema = inference.schema();
    let fields: Vec<_> = schema.fields().take(MAX_FIELDS).map(row).collect();

    // A line that starts with a condition in braces is kept only where that holds.
    let conditions = [
        ("{okf}", schema.field("okf_status").is_some()),
        ("{vectors}", collection.model.is_some()),
        ("{keywords}", collection.model.is_none()),
        ("{tables}", view.has_tables()?),
    ];
    let template = match lang {
        Language::De => include_str!("../../skill/de.md"),
        Language::En => include_str!("../../skill/en.md"),
    };
    let lines = template.lines().filter_map(|line| {
        match conditions.iter().find(|(mark, _)| line.starts_with(mark)) {
            Some((mark, holds)) => holds.then(|| &line[mark.len()..]),
            None => Some(line),
        }
    });
    let slug = collection.name.to_lowercase().replace(|c: char| !c.is_ascii_alphanumeric(), "-");
    let skill = lines.collect::<Vec<_>>().join("\n");
    let skill = skill.replace("{slug}", &slug).replace("{collection}", &collection.name);
    Ok(terminal::print(&skill.replace("{fields}", &fields.join("\n")))?)
}
