//! `list`: what there is, or what one person may read of it.

use std::collections::BTreeSet;

use anyhow::Result;

use super::location::{Location, named_or_all};
use crate::access::{Identity, Readers};
use crate::model::{Collection, Entry};
use crate::sync::SavedState;
use crate::terminal::{note, print};
use crate::tools::one_line;

#[derive(clap::Args)]
#[command(
    mut_arg("user", |user| user.help("List only what this user may read")),
    mut_arg("groups", |groups| groups.help("List only what a member of this group may read; may be repeated"))
)]
pub struct Arguments {
    #[command(flatten)]
    location: Location,
    /// List this collection's documents with their readers
    #[arg(long, value_name = "NAME")]
    collection: Option<String>,
    #[command(flatten)]
    who: Identity,
}

/// An admin, who sees everything, or one person.
struct Viewer<'a> {
    who: Option<&'a Identity>,
    /// Readers that differ from the person's own names only in case, each with that name.
    near_misses: BTreeSet<(String, String)>,
}

impl Viewer<'_> {
    fn reads(&mut self, readers: &Readers) -> bool {
        let Some(who) = self.who else { return true };
        for own in who.principals() {
            for named in readers.principals() {
                if named != own && named.to_lowercase() == own.to_lowercase() {
                    self.near_misses.insert((named.to_owned(), own.clone()));
                }
            }
        }
        readers.admit(who)
    }
}

pub fn run(Arguments { location, collection, who }: &Arguments) -> Result<()> {
    let store = location.open()?;
    let who = Some(who).filter(|who| !who.is_anonymous());
    let mut viewer = Viewer { who, near_misses: BTreeSet::new() };
    for Collection { name, readers, model } in named_or_all(&*store, collection.as_deref())? {
        let mut entries = store.entries(&name)?;
        entries.retain(|entry| viewer.reads(&entry.grant.readers));
        if !viewer.reads(&readers) {
            note(&format!(
                "note: they may not read the collection {name}, whose readers are {readers}"
            ));
        } else if collection.is_some() {
            for Entry { source, grant, .. } in entries {
                print(&format!("{}\treaders: {}", one_line(&source), grant.readers))?;
            }
        } else {
            let model = model.map_or("keyword search only".to_owned(), |model| model.to_string());
            print(&format!("{name}\t{} documents\t{model}\treaders: {readers}", entries.len()))?;
        }
        if who.is_none() {
            for (path, rule) in SavedState::from_notes(&store.notes(&name)?)?.rules.0 {
                let flags = rule.settings.as_flags();
                if !flags.is_empty() {
                    note(&one_line(&format!("saved for {}: {}", path.display(), flags.join(" "))));
                }
            }
        }
    }
    for (named, own) in viewer.near_misses {
        note(&format!(
            "note: the reader {named} differs from {own} only in case, and names are exact"
        ));
    }
    Ok(())
}
