//! The saved state as a store's notes, whose keys are `KIND` or `KIND:NAME`.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::{Context, Result, bail};
use serde::Serialize;
use serde_json::from_str;

use super::{Origin, SavedState, upgrade};
use crate::stores::{Notes, check_format};

/// Version 1 had no note of its version.
const NEWEST: usize = 2;
pub const VERSION: &str = "version";
pub const REVISION: &str = "revision";
pub const COLLECTION_READERS: &str = "collection-readers";

pub fn is_about_readers(key: &str) -> bool {
    !["failure:", "file:", "inode:"].iter().any(|kind| key.starts_with(kind))
}

impl Origin {
    pub fn note_key(source: &str) -> String {
        format!("origin:{source}")
    }
}

impl SavedState {
    pub fn from_notes(notes: &Notes) -> Result<Self> {
        if let Some(version) = notes.get(VERSION) {
            check_format(version.parse()?, NEWEST).context("cannot read the saved state")?;
        }
        let mut saved = Self::default();
        for (key, value) in notes {
            saved.read_note(key, value).with_context(|| format!("the note {key:?} is damaged"))?;
        }
        Ok(saved)
    }

    fn read_note(&mut self, key: &str, value: &str) -> Result<()> {
        let (kind, name) = key.split_once(':').unwrap_or((key, key));
        match kind {
            VERSION => {}
            REVISION => self.revision = Some(value.to_owned()),
            COLLECTION_READERS => self.collection_readers = Some(from_str(value)?),
            "copy-of" => self.copy_of = Some(value.to_owned()),
            "path" => _ = self.rules.0.insert(name.into(), from_str(value)?),
            "root" => _ = self.roots.insert(name.into(), from_str(value)?),
            "bytes" => _ = self.restricted_bytes.insert(name.into(), from_str(value)?),
            "deleted" => _ = self.deleted.insert(name.into(), from_str(value)?),
            "origin" => _ = self.origins.insert(name.into(), from_str(value)?),
            "former" => _ = self.formers.insert(name.into(), from_str(value)?),
            "failure" => _ = self.failures.insert(name.into(), from_str(value)?),
            "file" => _ = self.files.insert(name.into(), from_str(value)?),
            "inode" => _ = self.inodes.insert(name.into(), from_str(value)?),
            "rule" => _ = self.rules.0.insert(name.into(), upgrade::rule(value)?),
            "claims" => _ = self.restricted_bytes.insert(name.into(), upgrade::holders(value)?),
            _ => bail!("it is of no known kind"),
        }
        Ok(())
    }

    pub fn to_notes(&self) -> Result<Notes> {
        let mut notes = Notes::from([(VERSION.to_owned(), NEWEST.to_string())]);
        notes.extend(self.revision.clone().map(|revision| (REVISION.to_owned(), revision)));
        notes.extend(self.copy_of.clone().map(|store| ("copy-of".to_owned(), store)));
        if let Some(readers) = &self.collection_readers {
            notes.insert(COLLECTION_READERS.to_owned(), serde_json::to_string(readers)?);
        }
        add(&mut notes, "path", &self.rules.0)?;
        add(&mut notes, "root", &self.roots)?;
        add(&mut notes, "bytes", &self.restricted_bytes)?;
        add(&mut notes, "deleted", &self.deleted)?;
        add(&mut notes, "origin", &self.origins)?;
        add(&mut notes, "former", &self.formers)?;
        add(&mut notes, "failure", &self.failures)?;
        add(&mut notes, "file", &self.files)?;
        add(&mut notes, "inode", &self.inodes)?;
        Ok(notes)
    }
}

fn add(
    notes: &mut Notes,
    kind: &str,
    map: &BTreeMap<impl AsRef<Path>, impl Serialize>,
) -> Result<()> {
    for (name, value) in map {
        notes.insert(format!("{kind}:{}", name.as_ref().display()), serde_json::to_string(value)?);
    }
    Ok(())
}
