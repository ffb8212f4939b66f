//! A restriction follows its file or folder to a new name: rule 3 of `docs/server/permissions.md`.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::path::{Path, PathBuf};

use filterc_documents::Format;

use super::rules::Approved;
use super::{Origin, SavedState};
use crate::access::Readers;
use crate::sync::share::{Input, Survey, is_gone};

/// Of many stored files with the same bytes, so many are asked where they lie.
const TWINS: usize = 20;

/// What the survey found where nothing is stored from.
struct Arrivals<'a> {
    files: Vec<&'a Input>,
    folders: BTreeSet<&'a Path>,
}

impl SavedState {
    /// Call it once the survey's sidecars are taken.
    pub fn follow(&mut self, survey: &Survey) {
        let stored = self.stored_places();
        let is_new = |place: &Path| !stored.contains_key(place);
        let files = survey.inputs.iter().filter(|input| !input.is_lines() && is_new(&input.place));
        let folders = survey.folders.keys().map(PathBuf::as_path).filter(|place| is_new(place));
        let arrivals = Arrivals { files: files.collect(), folders: folders.collect() };

        let mut followed = self.follow_twins(survey, &arrivals, &stored);
        let digests = arrivals.files.iter().filter_map(|input| input.telling_digest());
        let holders = digests.filter_map(|digest| self.restricted_bytes.get(digest));
        followed.extend(holders.flat_map(|holders| holders.keys().cloned()));
        for place in self.newly_vanished(survey) {
            if !followed.contains(&place) {
                self.suspect_successors(&place, &arrivals);
            }
        }
        self.follow_bytes(&survey.inputs);
    }

    /// A new file with the bytes of one that is gone is that file. A new folder that holds the files
    /// of another is that folder, or a copy of it. Gives the folders that were found so.
    fn follow_twins(
        &mut self,
        survey: &Survey,
        arrivals: &Arrivals<'_>,
        stored: &HashMap<PathBuf, usize>,
    ) -> HashSet<PathBuf> {
        let by_digest = self.by_digest();
        let mut moves = Vec::new();
        let mut shared_files = BTreeMap::<(PathBuf, &Path), usize>::new();
        for input in &arrivals.files {
            let twins = input.telling_digest().and_then(|digest| by_digest.get(digest));
            let twins = twins.into_iter().flatten().map(|(_, origin)| &origin.place);
            let moved =
                twins.clone().filter(|twin| self.rules.get(twin).is_some() && is_gone(twin));
            moves.extend(moved.take(1).map(|twin| (twin.clone(), input.place.as_path())));
            for twin in twins.filter(|twin| twin.file_name() == input.place.file_name()).take(TWINS)
            {
                for (old, new) in twin.ancestors().zip(input.place.ancestors()).skip(1) {
                    // A file that was moved out of a folder takes the readers of its new one.
                    let is_whole = is_gone(old) || !is_gone(twin);
                    let is_new = arrivals.folders.contains(new) && !new.starts_with(old);
                    if is_whole && is_new && self.rules.get(old).is_some() {
                        *shared_files.entry((old.to_owned(), new)).or_default() += 1;
                    }
                    if old.file_name() != new.file_name() {
                        break;
                    }
                }
            }
        }
        // The file system knows a renamed folder even if all its files have changed.
        let ruled = self
            .folders
            .iter()
            .filter(|(old, facts)| !facts.is_mount && self.rules.get(old).is_some());
        let departed: HashMap<_, _> =
            ruled.filter(|(old, _)| is_gone(old)).map(|(old, facts)| (facts, old)).collect();
        for (new, facts) in &survey.folders {
            if let Some(old) = departed.get(facts) {
                shared_files.entry((old.to_path_buf(), new)).or_default();
            }
        }
        let mut followed = HashSet::new();
        for ((old, new), shared) in shared_files {
            if is_gone(&old) || 2 * shared > stored.get(&old).copied().unwrap_or(0) {
                self.carry_folder(&old, new);
                moves.extend(is_gone(&old).then(|| (old.clone(), new)));
                followed.insert(old);
            }
        }
        for (old, new) in moves {
            let old = self.rules.at(&old).clone();
            let new = self.rules.at(new);
            new.settings.add(&old.settings);
            if new.sidecar_digest.is_none() {
                new.metadata = old.metadata;
            }
        }
        followed
    }

    fn carry_folder(&mut self, old: &Path, new: &Path) {
        let mut old = self.rules.at(old).clone();
        let own = self.rules.at(new).clone();
        // Its sidecar has come along, and may have been edited. A flag cannot come along.
        if own.grant.is_some_and(|grant| grant.readers != Readers::Everyone) {
            old.grant = None;
        }
        if own.flag.is_none() {
            self.rules.carry(new, &old.restriction());
        }
    }

    /// The places with a rule that are missing for the first time.
    fn newly_vanished(&mut self, survey: &Survey) -> Vec<PathBuf> {
        let mut vanished = Vec::new();
        for (place, rule) in &mut self.rules.0 {
            if survey.covers(place) && !survey.is_in_lines(place) {
                let was_missing = std::mem::replace(&mut rule.is_vanished, is_gone(place));
                vanished.extend((rule.is_vanished && !was_missing).then(|| place.clone()));
            }
        }
        vanished
    }

    /// What was renamed and edited between two runs cannot be known by its bytes. So whatever is new
    /// and of its kind, beside it or under its name, is taken for it.
    fn suspect_successors(&mut self, old: &Path, arrivals: &Arrivals<'_>) {
        let rule = self.rules.at(old).clone();
        let files = arrivals.files.iter().map(|input| input.place.as_path());
        let files = files.filter(|new| new.extension() == old.extension());
        let may_be_folder = Format::of(old, &[]).is_err();
        for new in files.chain(arrivals.folders.iter().copied().filter(|_| may_be_folder)) {
            let is_beside = rule.was_seen && new.parent() == old.parent();
            if (is_beside || new.file_name() == old.file_name()) && !self.rules.names_readers(new) {
                self.rules.carry(new, &rule.restriction());
            }
        }
    }

    /// Bytes that were restricted under one name are so under every other.
    fn follow_bytes(&mut self, inputs: &[Input]) {
        let files = inputs.iter().filter_map(|input| Some((&input.place, input.telling_digest()?)));
        let files: Vec<_> = files.collect();
        // Readers count for the bytes that they were set for, not for secret ones that replace them.
        for &(place, digest) in &files {
            if self.rules.names_readers(place) {
                if self.rules.at(place).approved != Approved::Next {
                    self.rules.carry(place, &self.restriction_elsewhere(place, digest));
                }
                self.rules.at(place).approved = Approved::Digest(digest.into());
            }
        }
        for &(place, digest) in &files {
            self.restrict_bytes(place, digest);
        }
        for &(place, digest) in &files {
            self.rules.carry(place, &self.restriction_elsewhere(place, digest));
            self.restrict_bytes(place, digest);
        }
    }

    /// A file may have got its sidecar and its new name between the same two runs.
    pub fn restrict_departed_bytes(&mut self) {
        for Origin { place, digest, .. } in self.origins.values() {
            let restriction = self.rules.restriction(place);
            let Some(digest) = digest else { continue };
            if restriction != Readers::Everyone && is_gone(place) {
                let holders = self.restricted_bytes.entry(digest.clone()).or_default();
                let known = holders.entry(place.clone()).or_default();
                *known = known.and(&restriction);
            }
        }
    }

    pub(super) fn restrict_bytes(&mut self, place: &Path, digest: &str) {
        let mut holders = self.restricted_bytes.remove(digest).unwrap_or_default();
        holders.insert(place.to_owned(), self.rules.restriction(place));
        holders.retain(|_, readers| *readers != Readers::Everyone);
        if !holders.is_empty() {
            self.restricted_bytes.insert(digest.to_owned(), holders);
        }
    }

    /// A source that comes from another place than before keeps its readers, unless that place has
    /// its own.
    pub fn follow_source(&mut self, input: &Input) {
        let former = match self.origins.get(&input.source) {
            Some(origin) if origin.place == input.place => None,
            Some(origin) => Some(self.former(&origin.place)),
            None => self.formers.get(&input.source).cloned(),
        };
        let Some(former) = former else { return };
        if former.place.as_ref() == Some(&input.place) || self.rules.names_readers(&input.place) {
            return;
        }
        // Lines have no identity but their source, and format 1 kept no other.
        let is_same_document = input.is_lines() || former.place.is_none();
        let has_readers = input.place.ancestors().any(|place| self.rules.names_readers(place));
        if is_same_document && former.is_own || !has_readers {
            self.rules.carry(&input.place, &Readers::from_principals(former.principals));
        }
    }
}
