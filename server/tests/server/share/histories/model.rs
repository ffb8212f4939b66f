//! Whom each text is meant for, by the promises of `docs/server/permissions.md`. It gives bounds, and
//! shares no code with the server.

use std::collections::{BTreeMap, BTreeSet};

pub const GROUPS: [&str; 3] = ["a", "b", "c"];

/// A bit for each group, and one for someone who is in none.
pub type Readers = u8;
pub const EVERYONE: Readers = 0b1111;

#[derive(Clone, Debug, PartialEq)]
pub enum Sidecar {
    Says(Grant),
    Broken,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Grant {
    pub readers: Readers,
    pub widen: Option<String>,
}

impl Grant {
    fn apply(&self, place: &str, above: Readers) -> Readers {
        if self.widen.as_deref() == Some(place) { self.readers } else { self.readers & above }
    }
}

#[derive(Default)]
pub struct Model {
    pub folders: Vec<String>,
    pub files: BTreeMap<String, u32>,
    pub sidecars: BTreeMap<String, Sidecar>,
    /// The folders with a misnamed sidecar in them.
    pub misnamed: BTreeSet<String>,
    /// The folders that any run was told to exclude.
    pub excluded: BTreeSet<String>,
    /// What the admin has deleted from the store.
    pub deleted: BTreeSet<(String, u32)>,

    flags: BTreeMap<String, Readers>,
    /// The last that a run saw at each place, even if it is gone now.
    said: BTreeMap<String, Grant>,
    /// A run missed the sidecar there, and none has seen a good one since.
    lost: BTreeSet<String>,
    /// A run saw a broken sidecar there, and no good one since.
    doubted: BTreeSet<String>,
    /// By text, what the sidecar of each file said while the file had that text.
    secrets: BTreeMap<u32, BTreeMap<String, Readers>>,
    /// The text that a file had when a run first saw its present word.
    spoken_for: BTreeMap<String, u32>,
    /// The folders that a run has seen files in.
    known_folders: BTreeSet<String>,
    /// What a renamed folder was restricted to, by its new name.
    renamed: BTreeMap<String, Readers>,
    /// The texts that were ever at a restricted file's place, and the places that those came to.
    restricted_texts: BTreeSet<u32>,
    visited: BTreeSet<String>,
    /// The places that a run saw together with a sidecar.
    seen_with_sidecar: BTreeSet<String>,
    /// Each text with each path at which a run saw it.
    sightings: BTreeSet<(u32, String)>,
    /// Whether a restricted place has vanished or may have been copied, after which the server may
    /// suspect any new one.
    has_vanished: bool,
}

/// From the top down, ending with the place itself.
fn way_to(place: &str) -> Vec<&str> {
    place.match_indices('/').map(|(at, _)| &place[..at]).chain([place]).collect()
}

impl Model {
    pub fn rename_folder(&mut self, old: &str, new: &str) {
        let moved = |place: &String| match place.strip_prefix(&format!("{old}/")) {
            Some(rest) => format!("{new}/{rest}"),
            None => place.clone(),
        };
        let moved_folder = |folder: &String| if folder == old { new.into() } else { moved(folder) };
        self.files = self.files.iter().map(|(place, text)| (moved(place), *text)).collect();
        self.sidecars =
            self.sidecars.iter().map(|(place, own)| (moved(place), own.clone())).collect();
        self.folders = self.folders.iter().map(moved_folder).collect();
        self.misnamed = self.misnamed.iter().map(moved_folder).collect();

        // A sidecar that no run has seen yet may still change before one does.
        let said = self.said.get(old);
        let is_settled = self
            .sidecars
            .get(old)
            .is_none_or(|now| Some(now) == said.cloned().map(Sidecar::Says).as_ref());
        let limits = said
            .map(|grant| &grant.readers)
            .into_iter()
            .chain(self.flags.get(old))
            .chain(self.renamed.get(old));
        let limit = limits.copied().reduce(|a, b| a & b);
        let limit = limit.filter(|_| is_settled && self.known_folders.contains(old));
        self.renamed.extend(limit.map(|readers| (new.to_owned(), readers)));
        if self.excluded.contains(old) {
            self.renamed.insert(new.to_owned(), 0);
        }
        self.visited.insert(new.to_owned());
    }

    pub fn is_excluded(&self, place: &str) -> bool {
        way_to(place).iter().any(|folder| self.excluded.contains(*folder))
    }

    fn exists(&self, place: &String) -> bool {
        self.files.contains_key(place) || self.folders.contains(place)
    }

    /// Takes in what a run over this folder sees.
    pub fn observe(&mut self, scope: &str, flag: Option<Readers>) {
        let excluded = self.excluded.clone();
        let is_seen = |place: &str| {
            let way = way_to(place);
            let is_inside_excluded =
                way.iter().rev().skip(1).any(|folder| excluded.contains(*folder));
            !is_inside_excluded && (way.contains(&scope) || way_to(scope).contains(&place))
        };
        if let Some(readers) = flag
            && self.flags.insert(scope.to_owned(), readers) != flag
        {
            // A flag is no answer to a loss that no run has reported yet.
            if self.lost.contains(scope) {
                self.said.remove(scope);
            }
            self.doubted.remove(scope);
            self.renamed.remove(scope);
        }
        let is_lost = |place: &&String| is_seen(place) && !self.sidecars.contains_key(*place);
        self.lost.extend(self.said.keys().filter(is_lost).cloned());
        for (place, sidecar) in self.sidecars.iter().filter(|(place, _)| is_seen(place)) {
            if self.exists(place) && !self.is_excluded(place) {
                self.seen_with_sidecar.insert(place.clone());
            }
            match sidecar {
                Sidecar::Broken => drop(self.doubted.insert(place.clone())),
                Sidecar::Says(grant) => {
                    self.doubted.remove(place);
                    self.lost.remove(place);
                    if self.said.insert(place.clone(), grant.clone()).as_ref() != Some(grant) {
                        self.renamed.remove(place);
                        self.spoken_for.remove(place);
                    }
                }
            }
        }
        // The server may still look at what it has stored from an excluded folder.
        self.has_vanished |= self.sidecars.keys().any(|place| self.is_excluded(place));
        let ruled = self
            .said
            .keys()
            .chain(self.flags.keys())
            .chain(&self.doubted)
            .chain(&self.visited)
            .chain(&self.excluded);
        self.has_vanished |= ruled
            .into_iter()
            .any(|place| !self.files.contains_key(place) && !self.folders.contains(place));

        let files = || self.files.iter().filter(|(path, _)| is_seen(path));
        let is_restricted_folder = |place: &&str| {
            *place != "s"
                && (self.said.contains_key(*place)
                    || self.flags.contains_key(*place)
                    || self.doubted.contains(*place)
                    || self.excluded.contains(*place))
        };
        for (path, text) in files() {
            self.has_vanished |= self.sightings.iter().any(|(seen, old)| {
                let has_the_name = old.rsplit('/').next() == path.rsplit('/').next();
                let is_twin = seen == text && old != path && has_the_name;
                is_twin && way_to(old).iter().rev().skip(1).any(is_restricted_folder)
            });
        }
        for (path, text) in files() {
            self.sightings.insert((*text, path.clone()));
            self.known_folders.extend(way_to(path).into_iter().map(String::from));
            if let Some(grant) = self.said.get(path) {
                self.spoken_for.entry(path.clone()).or_insert(*text);
                self.secrets.entry(*text).or_default().insert(path.clone(), grant.readers);
            }
            if self.said.contains_key(path)
                || self.visited.contains(path)
                || self.doubted.contains(path)
            {
                self.restricted_texts.insert(*text);
            }
        }
        let visited = files().filter(|(_, text)| self.restricted_texts.contains(text));
        self.visited.extend(visited.map(|(path, _)| path.clone()));
    }

    /// The sidecars without a file or folder that lie on the way to this path, and might restrict.
    fn orphans_above(&self, path: &str) -> impl Iterator<Item = &String> {
        let is_open =
            |sidecar: &Sidecar| matches!(sidecar, Sidecar::Says(own) if own.readers == EVERYONE);
        let orphans =
            self.sidecars.iter().filter(move |(place, own)| !self.exists(place) && !is_open(own));
        orphans.map(|(place, _)| place).filter(move |place| {
            place.rsplit_once('/').is_some_and(|(folder, _)| way_to(path).contains(&folder))
        })
    }

    /// The most that any text may be open to at this place.
    pub fn may_read_at(&self, path: &str) -> Readers {
        let was_never_seen = |place: &String| {
            !self.known_folders.contains(place)
                && !self.seen_with_sidecar.contains(place)
                && !self.is_excluded(place)
        };
        if self.is_excluded(path) || self.orphans_above(path).any(was_never_seen) {
            return 0;
        }
        let mut readers = EVERYONE;
        for place in way_to(path) {
            readers = self.flags.get(place).copied().unwrap_or(readers);
            readers = match self.said.get(place) {
                Some(grant) if self.lost.contains(place) => readers & grant.readers,
                Some(grant) => grant.apply(place, readers),
                None => readers,
            };
            readers &= self.renamed.get(place).unwrap_or(&EVERYONE);
            if self.doubted.contains(place) || self.misnamed.contains(place) {
                return 0;
            }
        }
        readers
    }

    /// The most that this text may be open to at this place.
    pub fn meant_for(&self, path: &str, text: u32) -> Readers {
        if self.deleted.contains(&(path.to_owned(), text)) {
            return 0;
        }
        let secrets = self.secrets.get(&text).into_iter().flatten();
        // Between two files with sidecars of their own, each stands for its file.
        let is_bare = !self.said.contains_key(path);
        let elsewhere = secrets.filter(|(holder, _)| *holder != path && is_bare);
        elsewhere.fold(self.may_read_at(path), |readers, (_, secret)| readers & secret)
    }

    /// Whether this file is neither excluded nor deleted, and so counts for a run.
    pub fn counts(&self, path: &str) -> bool {
        let is_deleted = self.deleted.iter().any(|(_, text)| self.files.get(path) == Some(text));
        !self.is_excluded(path) && !is_deleted
    }

    /// Whether a finished run must have stored this file, for whichever readers.
    pub fn must_be_stored(&self, path: &str) -> bool {
        let is_in_quarantine = way_to(path).into_iter().any(|place| {
            self.misnamed.contains(place) || self.sidecars.get(place) == Some(&Sidecar::Broken)
        });
        let are_orphans_known =
            self.orphans_above(path).all(|place| self.seen_with_sidecar.contains(place));
        self.counts(path) && !is_in_quarantine && are_orphans_known
    }

    /// The readers of a file whose history leaves no doubt.
    pub fn beyond_doubt(&self, path: &str) -> Option<Readers> {
        if self.has_vanished || !self.must_be_stored(path) {
            return None;
        }
        let mut readers = Some(EVERYONE);
        for place in way_to(path) {
            let has_kept_its_text = self.spoken_for.get(place) == self.files.get(place);
            if let Some(flag) = self.flags.get(place) {
                // A narrower flag from above may have narrowed this one.
                readers = Some(*flag).filter(|_| place == "s");
            }
            readers = match self.sidecars.get(place) {
                Some(Sidecar::Says(_)) if !has_kept_its_text => None,
                Some(Sidecar::Says(grant)) if grant.widen.as_deref() == Some(place) => {
                    Some(grant.readers)
                }
                Some(Sidecar::Says(grant)) => readers.map(|above| grant.apply(place, above)),
                _ if self.doubted.contains(place) => return None,
                _ if self.said.contains_key(place) || self.visited.contains(place) => None,
                _ => readers,
            };
        }
        readers
    }
}
