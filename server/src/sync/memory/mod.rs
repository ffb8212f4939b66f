//! What ingests remember of a collection between runs, and the readers that follow from it.
//!
//! A run first takes what it sees into the memory and saves that. Readers are then a function of
//! the memory alone, so a rerun after a kill, with or without flags, comes to the same ones.

mod carry;
mod roots;
mod rules;
mod upgrade;

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::share::ready_chunks;
use crate::access::Readers;
use crate::crypto::digest;
use crate::stores::Notes;
use rules::{Held, Rules, Spoken};
pub use rules::{Hold, Verdict};

/// The note that changes whenever readers may have.
pub const REVISION: &str = "revision";
pub const COLLECTION_READERS: &str = "collection-readers";

#[derive(Default)]
pub struct Memory {
    pub revision: Option<String>,
    /// What `--collection-readers` last asked for.
    pub collection_readers: Option<Readers>,
    pub rules: Rules,
    /// The paths that were ingested, each with its prefix.
    roots: BTreeMap<PathBuf, String>,
    /// By digest, the files that had these bytes under a restriction of their own.
    claims: BTreeMap<String, BTreeMap<PathBuf, Vec<Held>>>,
    /// By source, for each stored document.
    pub origins: BTreeMap<String, Origin>,
    /// By source, for removed documents that had readers.
    formers: BTreeMap<String, Former>,
    /// By source, for what the last run rejected.
    pub failures: BTreeMap<String, Failure>,
}

/// Where a stored text came from.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Origin {
    pub root: PathBuf,
    pub place: PathBuf,
    /// Of its file. JSON Lines have none.
    pub digest: Option<String>,
}

#[derive(Clone, Serialize, Deserialize)]
struct Former {
    principals: BTreeSet<String>,
    is_own: bool,
    /// Format 1 did not keep it.
    place: Option<PathBuf>,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Failure {
    pub place: PathBuf,
    pub digest: Option<String>,
    pub cause: String,
}

impl Origin {
    pub fn note_key(source: &str) -> String {
        format!("origin:{source}")
    }

    pub fn is_lines(&self) -> bool {
        self.digest.is_none()
    }

    /// The file that holds the text.
    pub fn file(&self) -> &Path {
        if self.is_lines() { &self.root } else { &self.place }
    }
}

impl Memory {
    pub fn from_notes(notes: &Notes) -> Result<Self> {
        let mut memory = Self::default();
        for (key, value) in notes {
            let damaged = || format!("the store's note {key:?} is damaged");
            memory.read_note(key, value).with_context(damaged)?;
        }
        Ok(memory)
    }

    fn read_note(&mut self, key: &str, value: &str) -> Result<()> {
        fn add<K: Ord + From<String>, V: DeserializeOwned>(
            map: &mut BTreeMap<K, V>,
            name: &str,
            value: &str,
        ) -> Result<()> {
            map.insert(name.to_owned().into(), serde_json::from_str(value)?);
            Ok(())
        }
        match key.split_once(':').unwrap_or((key, "")) {
            (REVISION, _) => self.revision = Some(value.to_owned()),
            (COLLECTION_READERS, _) => self.collection_readers = Some(serde_json::from_str(value)?),
            ("rule", place) => add(&mut self.rules.0, place, value)?,
            ("root", place) => add(&mut self.roots, place, value)?,
            ("claims", digest) => add(&mut self.claims, digest, value)?,
            ("origin", source) => add(&mut self.origins, source, value)?,
            ("former", source) => add(&mut self.formers, source, value)?,
            ("failure", source) => add(&mut self.failures, source, value)?,
            _ => bail!("it is of no known kind"),
        }
        Ok(())
    }

    pub fn to_notes(&self) -> Result<Notes> {
        fn add<K: AsRef<Path>, V: Serialize>(
            notes: &mut Notes,
            kind: &str,
            map: &BTreeMap<K, V>,
        ) -> Result<()> {
            for (name, value) in map {
                let key = format!("{kind}:{}", name.as_ref().display());
                notes.insert(key, serde_json::to_string(value)?);
            }
            Ok(())
        }
        let mut notes = Notes::new();
        notes.extend(self.revision.clone().map(|revision| (REVISION.to_owned(), revision)));
        if let Some(readers) = &self.collection_readers {
            notes.insert(COLLECTION_READERS.to_owned(), serde_json::to_string(readers)?);
        }
        add(&mut notes, "rule", &self.rules.0)?;
        add(&mut notes, "root", &self.roots)?;
        add(&mut notes, "claims", &self.claims)?;
        add(&mut notes, "origin", &self.origins)?;
        add(&mut notes, "former", &self.formers)?;
        add(&mut notes, "failure", &self.failures)?;
        Ok(notes)
    }

    /// The most that a text may be open to, whatever has become of its file.
    pub fn verdict(&self, Origin { place, digest, .. }: &Origin) -> Verdict {
        let claims = match digest {
            Some(digest) if !self.rules.has_word(place) => self.claims_against(place, digest),
            _ => Vec::new(),
        };
        self.rules.verdict_with(place, &claims)
    }

    /// What restricts these bytes elsewhere, unless the admin has set their readers here.
    fn claims_against(&self, place: &Path, digest: &str) -> Vec<Held> {
        let rule = self.rules.get(place);
        if rule.is_some_and(|rule| rule.spoken_for == Spoken::Digest(digest.into())) {
            return Vec::new();
        }
        let others =
            self.claims.get(digest).into_iter().flatten().filter(|(holder, _)| *holder != place);
        others.flat_map(|(_, claims)| claims).filter(|held| held.from != place).cloned().collect()
    }

    /// Keeps the readers of a document that goes, for when it comes back.
    pub fn note_removal(&mut self, source: &str, readers: &Readers) {
        let Some(Origin { place, .. }) = self.origins.remove(source) else { return };
        if *readers != Readers::Everyone || self.rules.get(&place).is_some() {
            self.formers.insert(source.to_owned(), self.former(readers, place));
        }
    }

    fn former(&self, readers: &Readers, place: PathBuf) -> Former {
        Former {
            principals: readers.principals().into_iter().map(str::to_owned).collect(),
            is_own: !self.rules.restrictions(&place).is_empty(),
            place: Some(place),
        }
    }

    /// The sources of removed documents whose names are still known.
    pub fn removed_sources(&self) -> Vec<String> {
        self.formers.keys().filter(|source| !self.origins.contains_key(*source)).cloned().collect()
    }

    /// Drops the name of a removed document, and with it the readers of that name. Its bytes stay
    /// restricted. Says whether the name was known.
    pub fn forget(&mut self, source: &str) -> bool {
        let former = self.formers.remove(source);
        let failure = self.failures.remove(source);
        let mut was_known = former.is_some() || failure.is_some();
        let mut places = BTreeSet::from_iter(former.and_then(|former| former.place));
        for (root, prefix) in &self.roots {
            if let Some(name) = source.strip_prefix(prefix) {
                places.extend([root.join(name), ready_chunks::place(root, name)]);
                places.extend(root.ends_with(name).then(|| root.clone()));
            }
        }
        // A folder's name, or one that another document has too, is not this document's to take.
        places.retain(|place| {
            !place.is_dir() && !self.origins.values().any(|origin| origin.place.starts_with(place))
        });
        for place in &places {
            was_known |= self.rules.0.remove(place).is_some();
            was_known |= self.roots.remove(place).is_some();
        }
        self.rename(|place| {
            places.contains(place).then(|| digest(place.as_os_str().as_encoded_bytes()).into())
        });
        was_known
    }

    /// Replaces every place for which `new` gives another. What is known of that one stands.
    fn rename(&mut self, new: impl Fn(&Path) -> Option<PathBuf>) {
        let replace = |place: &mut PathBuf| {
            if let Some(new) = new(place) {
                *place = new;
            }
        };
        fn rekey<V>(map: &mut BTreeMap<PathBuf, V>, new: impl Fn(&Path) -> Option<PathBuf>) {
            let moves: Vec<_> =
                map.keys().filter_map(|old| Some((old.clone(), new(old)?))).collect();
            for (old, new) in moves {
                if let Some(value) = map.remove(&old) {
                    map.entry(new).or_insert(value);
                }
            }
        }
        rekey(&mut self.roots, &new);
        rekey(&mut self.rules.0, &new);
        for rule in self.rules.0.values_mut() {
            let said = rule.sidecar.iter_mut().map(|said| &mut said.held);
            said.chain(&mut rule.carried).for_each(|held| replace(&mut held.from));
        }
        for holders in self.claims.values_mut() {
            rekey(holders, &new);
            holders.values_mut().flatten().for_each(|held| replace(&mut held.from));
        }
        for origin in self.origins.values_mut() {
            replace(&mut origin.root);
            replace(&mut origin.place);
        }
        self.formers.values_mut().filter_map(|former| former.place.as_mut()).for_each(replace);
        self.failures.values_mut().for_each(|failure| replace(&mut failure.place));
    }
}
