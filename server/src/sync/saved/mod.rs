//! What runs save of a collection, and the readers that follow from it.
//!
//! A run first saves what it sees. Readers then follow from the saved state alone, so a rerun after
//! a kill, with or without flags, comes to the same ones.

mod follow;
mod notes;
mod roots;
mod rules;
mod settings;
mod upgrade;

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::share::{FileFacts, Inode, Input, is_gone, ready_chunks};
use crate::access::Readers;
use crate::crypto::digest;
pub use notes::{COLLECTION_READERS, REVISION, VERSION, is_about_readers};
use rules::{Approved, Rules};
pub use rules::{Reason, Verdict};
pub use settings::{Clear, Exclusion, Settings};

#[derive(Default)]
pub struct SavedState {
    /// Changes whenever readers may have.
    pub revision: Option<String>,
    /// What `--collection-readers` last asked for.
    pub collection_readers: Option<Readers>,
    /// The store that this is a copy of, until something is ingested here.
    pub copy_of: Option<String>,
    pub rules: Rules,
    /// The paths that were ingested, each with its prefix.
    pub roots: BTreeMap<PathBuf, String>,
    /// By digest, the files that had these bytes under a restriction of their own.
    restricted_bytes: BTreeMap<String, BTreeMap<PathBuf, Readers>>,
    /// By digest, the files whose documents the admin has deleted.
    pub deleted: BTreeMap<String, BTreeSet<PathBuf>>,
    /// By source, for each stored document.
    pub origins: BTreeMap<String, Origin>,
    /// By source, for removed documents that had readers or were deleted.
    formers: BTreeMap<String, Former>,
    /// By source, for what the last run rejected.
    pub failures: BTreeMap<String, Failure>,
    /// What the last survey found.
    pub files: BTreeMap<PathBuf, FileFacts>,
    pub inodes: BTreeMap<PathBuf, Inode>,
}

/// Where a stored text came from.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Origin {
    pub root: PathBuf,
    pub place: PathBuf,
    /// Of its file. JSON Lines have none.
    pub digest: Option<String>,
    /// A run has found its file gone or excluded.
    #[serde(default)]
    pub is_gone: bool,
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
    /// The version that need not be tried again.
    pub fingerprint: Option<String>,
}

impl Failure {
    pub fn new(place: &Path, digest: Option<&str>, cause: String) -> Self {
        Self { place: place.into(), digest: digest.map(str::to_owned), cause, fingerprint: None }
    }
}

impl Origin {
    pub fn of(input: &Input) -> Self {
        let digest = input.digest().filter(|_| !input.is_lines()).map(str::to_owned);
        Self { root: input.root.clone(), place: input.place.clone(), digest, is_gone: false }
    }

    pub fn is_lines(&self) -> bool {
        self.digest.is_none()
    }

    /// The file that holds the text.
    pub fn file(&self) -> &Path {
        if self.is_lines() { &self.root } else { &self.place }
    }
}

impl SavedState {
    /// The most that a text may be open to, whatever has become of its file.
    pub fn verdict(&self, Origin { place, digest, .. }: &Origin) -> Verdict {
        let mut verdict = self.rules.verdict(place);
        if let Some(digest) = digest.as_ref().filter(|_| !self.rules.names_readers(place)) {
            verdict.limit(&self.restriction_elsewhere(place, digest), Reason::RestrictedElsewhere);
        }
        verdict
    }

    /// What restricts these bytes under other names, unless their readers were set here.
    fn restriction_elsewhere(&self, place: &Path, digest: &str) -> Readers {
        if self
            .rules
            .get(place)
            .is_some_and(|rule| rule.approved == Approved::Digest(digest.into()))
        {
            return Readers::Everyone;
        }
        let holders = self.restricted_bytes.get(digest).into_iter().flatten();
        let others = holders.filter(|(holder, _)| *holder != place);
        others.fold(Readers::Everyone, |all, (_, readers)| all.and(readers))
    }

    /// Whether the last survey found other bytes at this place, or none.
    pub fn has_new_bytes(&self, place: &Path, digest: Option<&str>) -> bool {
        self.files.get(place).is_none_or(|last| Some(&*last.digest) != digest)
    }

    /// How many stored documents came from each place, or from below it.
    pub fn stored_places(&self) -> HashMap<PathBuf, usize> {
        let mut stored = HashMap::new();
        for place in self.origins.values().flat_map(|origin| origin.place.ancestors()) {
            *stored.entry(place.to_owned()).or_default() += 1;
        }
        stored
    }

    /// The stored files, each with its source.
    pub fn by_digest(&self) -> HashMap<&str, Vec<(&String, &Origin)>> {
        let mut all = HashMap::<_, Vec<_>>::new();
        for (source, origin) in &self.origins {
            if let Some(digest) = origin.digest.as_deref() {
                all.entry(digest).or_default().push((source, origin));
            }
        }
        all
    }

    /// Keeps the readers of a document that goes, for when it comes back.
    pub fn note_removal(&mut self, source: &str) {
        let Some(Origin { place, .. }) = self.origins.remove(source) else { return };
        let is_restricted = self.rules.verdict(&place).readers != Readers::Everyone;
        if is_restricted || self.rules.get(&place).is_some() {
            self.formers.insert(source.to_owned(), self.former(&place));
        }
    }

    pub fn note_deletion(&mut self, source: &str) {
        let Some(Origin { place, digest, .. }) = self.origins.get(source) else { return };
        if let Some(digest) = digest.as_ref().or(self.files.get(place).map(|own| &own.digest)) {
            self.deleted.entry(digest.clone()).or_default().insert(place.clone());
        }
        self.formers.insert(source.to_owned(), self.former(place));
    }

    /// Whether the admin has deleted these bytes: at this place, or before they were moved here.
    pub fn is_deleted(&self, source: &str, place: &Path, digest: &str) -> bool {
        let stored = self.origins.get(source);
        let is_stored =
            stored.is_some_and(|own| own.digest.as_deref().is_none_or(|own| own == digest));
        let mut places = self.deleted.get(digest).into_iter().flatten();
        places.any(|deleted| deleted == place || !is_stored && is_gone(deleted))
    }

    fn former(&self, place: &Path) -> Former {
        let readers = self.rules.verdict(place).readers;
        Former {
            principals: readers.principals().into_iter().map(str::to_owned).collect(),
            is_own: self.rules.restriction(place) != Readers::Everyone,
            place: Some(place.to_owned()),
        }
    }

    /// The sources of removed documents whose names are still known.
    pub fn removed_sources(&self) -> Vec<String> {
        self.formers.keys().filter(|source| !self.origins.contains_key(*source)).cloned().collect()
    }

    /// Drops the name of a removed document, and with it the readers of that name. Its bytes stay
    /// restricted or deleted. Says whether the name was known.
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
            self.files.remove(place);
        }
        self.rename(|place| {
            places.contains(place).then(|| digest(place.as_os_str().as_encoded_bytes()).into())
        });
        was_known
    }

    /// Replaces every place for which `new` gives another. What is known of that one stands.
    fn rename(&mut self, new: impl Fn(&Path) -> Option<PathBuf>) {
        let replace = |place: &mut PathBuf| *place = new(place).unwrap_or(place.clone());
        rekey(&mut self.roots, &new);
        rekey(&mut self.rules.0, &new);
        rekey(&mut self.files, &new);
        rekey(&mut self.inodes, &new);
        self.restricted_bytes.values_mut().for_each(|holders| rekey(holders, &new));
        for places in self.deleted.values_mut() {
            *places = places.iter().map(|place| new(place).unwrap_or(place.clone())).collect();
        }
        for origin in self.origins.values_mut() {
            replace(&mut origin.root);
            replace(&mut origin.place);
        }
        self.formers.values_mut().filter_map(|former| former.place.as_mut()).for_each(replace);
        self.failures.values_mut().for_each(|failure| replace(&mut failure.place));
    }
}

fn rekey<V>(map: &mut BTreeMap<PathBuf, V>, new: impl Fn(&Path) -> Option<PathBuf>) {
    let moves: Vec<_> = map.keys().filter_map(|old| Some((old.clone(), new(old)?))).collect();
    for (old, new) in moves {
        if let Some(value) = map.remove(&old) {
            map.entry(new).or_insert(value);
        }
    }
}
