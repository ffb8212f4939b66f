//! A restriction follows its file or folder to a new name: rule 3 of `docs/server/permissions.md`.
//!
//! A place is known again by its inode, by its bytes or those of its files, or by its source. If one
//! vanishes and none of these finds it, whatever may be it is restricted.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::path::{Path, PathBuf};

use filterc_documents::Format;

use super::SavedState;
use super::rules::Approved;
use crate::access::Readers;
use crate::sync::share::{Inode, Input, Survey, is_gone};

/// Of many stored files with the same bytes, so many are asked where they lie.
const TWINS: usize = 20;

/// Each an earlier place, and a new place that stands for it.
type Pairs<'a> = Vec<(PathBuf, &'a Path)>;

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
        let folders = survey.inodes.keys().map(PathBuf::as_path);
        let folders = folders.filter(|place| is_new(place) && !survey.excluded.contains(*place));
        let arrivals = Arrivals { files: files.collect(), folders: folders.collect() };

        let renamed = self.same_inodes(survey, &stored);
        for (old, new) in &renamed {
            self.rules.carry_patterns(old, new);
            if survey.covers(old) {
                self.inodes.remove(old);
            }
        }
        let alike = self.same_files(&arrivals, &stored);
        let mut moves = self.same_bytes(&arrivals);
        moves.extend(alike.iter().filter(|(old, _)| is_gone(old)).chain(&renamed).cloned());
        let mut followed = HashSet::new();
        for (old, new) in alike.into_iter().chain(renamed) {
            self.carry_restriction(&old, new);
            followed.insert(old);
        }
        for (old, new) in moves {
            self.carry_settings(&old, new);
        }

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

    /// The file system knows what was renamed, even if all its text has changed, or something else
    /// has taken its name.
    fn same_inodes<'a>(&self, survey: &'a Survey, stored: &HashMap<PathBuf, usize>) -> Pairs<'a> {
        let mut departed = HashMap::new();
        for (old, inode) in &self.inodes {
            let may_have_left = survey.inodes.get(old) != Some(inode)
                && (survey.covers(old) || self.rules.get(old).is_some());
            if may_have_left && !inode.is_mount && Inode::of(old).as_ref() != Some(inode) {
                departed.insert(inode, old);
            }
        }
        let files =
            survey.inputs.iter().filter(|input| self.has_new_bytes(&input.place, input.digest()));
        let places = survey.inodes.keys().chain(files.map(|input| &input.place));
        let pair = |new: &'a PathBuf| {
            let inode = survey.inodes.get(new).cloned().or_else(|| Inode::of(new))?;
            let old = *departed.get(&inode)?;
            let is_credible = inode.is_unique() || is_gone(old) || !stored.contains_key(new);
            is_credible.then(|| (old.clone(), new.as_path()))
        };
        if departed.is_empty() { Vec::new() } else { places.filter_map(pair).collect() }
    }

    /// A new file with the bytes of one that is gone is that file.
    fn same_bytes<'a>(&self, arrivals: &Arrivals<'a>) -> Pairs<'a> {
        let ruled = self.origins.values().filter(|old| self.rules.get(&old.place).is_some());
        let gone = ruled.filter(|old| !old.is_lines() && is_gone(&old.place)).rev();
        let gone: HashMap<_, _> = gone.map(|old| (old.digest.as_deref(), &old.place)).collect();
        let pair = |new: &&'a Input| {
            let old = gone.get(&new.telling_digest())?;
            Some((old.to_path_buf(), new.place.as_path()))
        };
        arrivals.files.iter().filter_map(pair).collect()
    }

    /// A new folder with files of one that is gone, or with most of another's, is that one or a copy.
    fn same_files<'a>(
        &self,
        arrivals: &Arrivals<'a>,
        stored: &HashMap<PathBuf, usize>,
    ) -> Pairs<'a> {
        let by_digest = self.by_digest();
        let mut shared = BTreeMap::<_, usize>::new();
        for input in &arrivals.files {
            let twins = input.telling_digest().and_then(|digest| by_digest.get(digest));
            let twins = twins.into_iter().flatten().map(|(_, origin)| &origin.place);
            let namesakes = twins.filter(|twin| twin.file_name() == input.place.file_name());
            for twin in namesakes.take(TWINS) {
                for (old, new) in twin.ancestors().zip(input.place.ancestors()).skip(1) {
                    // A file that was moved out of a folder takes the readers of its new one.
                    let is_whole = is_gone(old) || !is_gone(twin);
                    let is_new = arrivals.folders.contains(new) && !new.starts_with(old);
                    if is_whole && is_new && self.rules.get(old).is_some() {
                        *shared.entry((old.to_owned(), new)).or_default() += 1;
                    }
                    if old.file_name() != new.file_name() {
                        break;
                    }
                }
            }
        }
        shared.retain(|(old, _), files| is_gone(old) || 2 * *files > stored[old]);
        shared.into_keys().collect()
    }

    fn carry_restriction(&mut self, old: &Path, new: &Path) {
        let Some(mut old) = self.rules.get(old).cloned() else { return };
        let own = self.rules.at(new).clone();
        // Its sidecar has come along, and may have been edited. A flag cannot come along.
        if own.grant.is_some_and(|grant| grant.readers != Readers::Everyone) {
            old.grant = None;
        }
        if own.flag.is_none() {
            self.rules.carry(new, &old.restriction());
        }
    }

    fn carry_settings(&mut self, old: &Path, new: &Path) {
        let Some(old) = self.rules.get(old).cloned() else { return };
        let new = self.rules.at(new);
        new.settings.add(&old.settings);
        if new.sidecar_digest.is_none() {
            new.metadata = old.metadata;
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
        for origin in self.origins.values() {
            // What is excluded may be a spare copy, whose deletion must not close the original.
            let rule = self.rules.get(&origin.place).filter(|rule| !rule.is_excluded);
            let Some((rule, digest)) = rule.zip(origin.digest.as_ref()) else { continue };
            if rule.restriction() != Readers::Everyone && is_gone(&origin.place) {
                let holders = self.restricted_bytes.entry(digest.clone()).or_default();
                let known = holders.entry(origin.place.clone()).or_default();
                *known = known.and(&rule.restriction());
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
