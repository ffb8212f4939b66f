//! Whom each text is meant for, by the promises of `docs/server/permissions.md`. It gives bounds, and
//! shares no code with the server.

use std::collections::{BTreeMap, BTreeSet};

pub const GROUPS: [&str; 3] = ["a", "b", "c"];

/// A bit for each group, and one for someone who is in none.
pub type Readers = u8;
pub const EVERYONE: Readers = 0b1111;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Sidecar {
    Says(Readers),
    Broken,
}

#[derive(Default)]
pub struct Model {
    pub folders: Vec<String>,
    pub files: BTreeMap<String, u32>,
    pub sidecars: BTreeMap<String, Sidecar>,

    flags: BTreeMap<String, Readers>,
    /// The last that a run saw at each place, even if it is gone now.
    said: BTreeMap<String, Readers>,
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
    /// All who were ever named for a text or a folder that came to this place.
    brought: BTreeMap<String, Readers>,
    /// The same by text.
    ever_named: BTreeMap<u32, Readers>,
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
        self.files = self.files.iter().map(|(place, text)| (moved(place), *text)).collect();
        self.sidecars =
            self.sidecars.iter().map(|(place, sidecar)| (moved(place), *sidecar)).collect();
        self.folders = self
            .folders
            .iter()
            .map(|folder| if folder == old { new.into() } else { moved(folder) })
            .collect();

        // A sidecar that no run has seen yet may still change before one does.
        let seen = self.said.get(old).or(self.flags.get(old)).or(self.renamed.get(old)).copied();
        let is_settled =
            self.sidecars.get(old).is_none_or(|now| Some(*now) == seen.map(Sidecar::Says));
        let word = seen.filter(|_| is_settled && self.known_folders.contains(old));
        self.renamed.extend(word.map(|readers| (new.to_owned(), readers)));
        let all_named =
            self.said.values().chain(self.flags.values()).fold(0, |all, readers| all | readers);
        let on_disk = self
            .sidecars
            .values()
            .map(|sidecar| if let Sidecar::Says(readers) = sidecar { *readers } else { 0 });
        self.brought.insert(
            new.to_owned(),
            on_disk.fold(all_named, |all, readers| all | readers) & !0b1000,
        );
    }

    /// Takes in what a run over this folder sees.
    pub fn observe(&mut self, scope: &str, flag: Option<Readers>) {
        let is_seen =
            |place: &str| way_to(place).contains(&scope) || way_to(scope).contains(&place);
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
            match *sidecar {
                Sidecar::Broken => drop(self.doubted.insert(place.clone())),
                Sidecar::Says(readers) => {
                    self.doubted.remove(place);
                    self.lost.remove(place);
                    if self.said.insert(place.clone(), readers) != Some(readers) {
                        self.renamed.remove(place);
                        self.spoken_for.remove(place);
                    }
                }
            }
        }
        let ruled = self
            .said
            .keys()
            .chain(self.flags.keys())
            .chain(&self.doubted)
            .chain(self.brought.keys());
        self.has_vanished |= ruled
            .into_iter()
            .any(|place| !self.files.contains_key(place) && !self.folders.contains(place));

        let files = || self.files.iter().filter(|(path, _)| is_seen(path));
        let is_restricted_folder = |place: &&str| {
            *place != "s" && (self.said.contains_key(*place) || self.flags.contains_key(*place))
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
            if let Some(readers) = self.said.get(path) {
                self.spoken_for.entry(path.clone()).or_insert(*text);
                self.secrets.entry(*text).or_default().insert(path.clone(), *readers);
            }
            let named = self.said.get(path).unwrap_or(&0) | self.brought.get(path).unwrap_or(&0);
            if self.said.contains_key(path)
                || self.brought.contains_key(path)
                || self.doubted.contains(path)
            {
                *self.ever_named.entry(*text).or_default() |= named & !0b1000;
            }
        }
        for (path, text) in files() {
            if let Some(named) = self.ever_named.get(text) {
                *self.brought.entry(path.clone()).or_default() |= named;
            }
        }
    }

    /// The most that any text may be open to at this place.
    fn may_read_at(&self, path: &str) -> Readers {
        let mut readers = EVERYONE;
        for place in way_to(path) {
            let word = self.said.get(place).or(self.flags.get(place)).or(self.renamed.get(place));
            readers = word.copied().unwrap_or(readers);
            // What was restricted under another name overrules its folder here as it did there.
            if !matches!(self.sidecars.get(place), Some(Sidecar::Says(_)))
                && !self.renamed.contains_key(place)
            {
                readers |= self.brought.get(place).unwrap_or(&0);
            }
            if self.doubted.contains(place) {
                readers = 0;
            }
        }
        readers
    }

    /// The most that a stored text may stay open to once its file is another or gone.
    pub fn may_keep(&self, path: &str, text: u32) -> Readers {
        self.may_read_at(path) | self.ever_named.get(&text).unwrap_or(&0)
    }

    /// The most that this text may be open to at this place.
    pub fn meant_for(&self, path: &str, text: u32) -> Readers {
        let secrets = self.secrets.get(&text).into_iter().flatten();
        // Between two files with sidecars of their own, each stands for its file.
        let is_bare = !self.said.contains_key(path);
        let elsewhere = secrets.filter(|(holder, _)| *holder != path && is_bare);
        elsewhere.fold(self.may_read_at(path), |readers, (_, secret)| readers & secret)
    }

    /// The readers of a file whose history leaves no doubt.
    pub fn beyond_doubt(&self, path: &str) -> Option<Readers> {
        let mut readers = (!self.has_vanished).then_some(EVERYONE);
        for place in way_to(path) {
            let has_kept_its_text = self.spoken_for.get(place) == self.files.get(place);
            let is_ever_shared = self.brought.contains_key(place) && !self.said.contains_key(place);
            readers = match (self.sidecars.get(place), self.flags.get(place)) {
                (Some(Sidecar::Broken), _) => return None,
                (Some(Sidecar::Says(readers)), _) => {
                    Some(*readers).filter(|_| has_kept_its_text && !self.has_vanished)
                }
                _ if self.said.contains_key(place)
                    || self.doubted.contains(place)
                    || is_ever_shared =>
                {
                    None
                }
                // A narrower flag from above may have narrowed this one.
                (None, Some(flag)) => Some(*flag).filter(|_| place == "s" && !self.has_vanished),
                (None, None) => readers,
            };
        }
        readers
    }
}
