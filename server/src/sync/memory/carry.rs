//! Restrictions follow what they restricted to its new name.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::path::{Path, PathBuf};

use super::rules::{Held, Spoken};
use super::{Former, Memory, Origin};
use crate::access::Readers;
use crate::sync::share::{Input, Scope, Survey, is_gone};
use filterc_documents::Format;

/// Of many stored files with the same bytes, so many are asked where they lie.
const TWINS: usize = 20;

/// What the survey found where nothing is stored from.
struct Arrivals<'a> {
    files: Vec<&'a Input>,
    folders: BTreeSet<&'a Path>,
    /// How many stored documents came from each place or from below it.
    stored: HashMap<PathBuf, usize>,
}

impl Memory {
    /// Call it once the survey's words are heard. `ruled_before` are the places that had a rule until then.
    pub fn carry(&mut self, survey: &Survey, scopes: &[Scope], ruled_before: &HashSet<PathBuf>) {
        let mut stored = HashMap::<PathBuf, usize>::new();
        for place in self.origins.values().flat_map(|origin| origin.place.ancestors()) {
            *stored.entry(place.to_owned()).or_default() += 1;
        }
        let is_new = |place: &Path| !stored.contains_key(place);
        let files = survey.inputs.iter().filter(|input| !input.is_lines() && is_new(&input.place));
        let folders = survey.folders.iter().map(PathBuf::as_path).filter(|place| is_new(place));
        let arrivals = Arrivals { files: files.collect(), folders: folders.collect(), stored };

        let mut followed = self.follow_folders(&arrivals);
        let digests = arrivals.files.iter().filter_map(|input| input.telling_digest());
        let holders = digests.filter_map(|digest| self.claims.get(digest));
        followed.extend(holders.flat_map(|holders| holders.keys().cloned()));
        for place in self.newly_vanished(scopes) {
            if !followed.contains(&place) {
                self.suspect_successors(&place, &arrivals, ruled_before.contains(&place));
            }
        }
        self.follow_bytes(&survey.inputs);
    }

    /// A new folder that holds the files of a restricted one is that folder, or a copy of it.
    /// Gives the folders that were found so.
    fn follow_folders(&mut self, arrivals: &Arrivals<'_>) -> HashSet<PathBuf> {
        let mut stored_at = HashMap::<&str, Vec<&Path>>::new();
        for origin in self.origins.values() {
            let digest = origin.digest.as_deref().unwrap_or_default();
            stored_at.entry(digest).or_default().push(&origin.place);
        }
        let mut shared_files = BTreeMap::<(PathBuf, &Path), usize>::new();
        for input in &arrivals.files {
            let twins = input.telling_digest().and_then(|digest| stored_at.get(digest));
            let is_named_alike = |twin: &&&Path| twin.file_name() == input.place.file_name();
            for twin in twins.into_iter().flatten().filter(is_named_alike).take(TWINS) {
                for (old, new) in twin.ancestors().zip(input.place.ancestors()).skip(1) {
                    // A file that was moved out of a folder takes the readers of its new one.
                    let is_whole = is_gone(old) || !is_gone(twin);
                    if is_whole
                        && arrivals.folders.contains(new)
                        && !new.starts_with(old)
                        && self.rules.get(old).is_some()
                    {
                        *shared_files.entry((old.to_owned(), new)).or_default() += 1;
                    }
                    if old.file_name() != new.file_name() {
                        break;
                    }
                }
            }
        }
        let mut followed = HashSet::new();
        for ((old, new), shared) in shared_files {
            if is_gone(&old) || 2 * shared > arrivals.stored.get(&old).copied().unwrap_or(0) {
                self.pass_on(&old, new);
                followed.insert(old);
            }
        }
        followed
    }

    /// The ruled places that are missing for the first time.
    fn newly_vanished(&mut self, scopes: &[Scope]) -> Vec<PathBuf> {
        let folders = scopes.iter().filter(|scope| !scope.given.is_lines);
        let ruled: Vec<_> =
            folders.flat_map(|scope| self.rules.below(&scope.given.place)).cloned().collect();
        let mut vanished = Vec::new();
        for place in ruled {
            let is_missing = is_gone(&place);
            let rule = self.rules.at(&place);
            if !std::mem::replace(&mut rule.is_vanished, is_missing) && is_missing {
                vanished.push(place);
            }
        }
        vanished
    }

    /// What was renamed and edited between two runs cannot be known by its bytes. So whatever is new
    /// and of its kind, beside it or under its name, is taken for it.
    fn suspect_successors(&mut self, old: &Path, arrivals: &Arrivals<'_>, was_ruled: bool) {
        // On a first look at a folder, everything in it is new.
        let is_watched =
            was_ruled || old.parent().is_some_and(|parent| arrivals.stored.contains_key(parent));
        let is_near = |new: &&Path| {
            new.file_name() == old.file_name() || is_watched && new.parent() == old.parent()
        };
        // A converter may read any extension.
        let files = arrivals.files.iter().map(|input| input.place.as_path());
        let files = files.filter(|new| new.extension() == old.extension());
        let may_be_folder =
            Format::of(old, &[]).is_err() && (old.extension().is_none() || was_ruled);
        let suspects = files.chain(arrivals.folders.iter().copied().filter(|_| may_be_folder));
        let suspects = suspects.filter(|new| is_near(new) && !self.rules.has_word(new));
        for new in suspects.collect::<Vec<_>>() {
            // It may be another text after all, which the old readers must not get to see.
            for held in self.rules.restrictions(old) {
                self.rules.at(new).carry(held.strict());
            }
        }
    }

    fn pass_on(&mut self, old: &Path, new: &Path) {
        if !self.rules.has_word(new) {
            // While the old one is still there, the new one may be a folder with files of its own.
            for held in self.rules.restrictions(old) {
                self.rules.at(new).carry(if is_gone(old) { held } else { held.strict() });
            }
        }
    }

    /// Bytes that were restricted under one name are so under every other.
    fn follow_bytes(&mut self, inputs: &[Input]) {
        let files = inputs
            .iter()
            .filter_map(|input| Some((input.place.as_path(), input.telling_digest()?)));
        let (worded, bare): (Vec<_>, Vec<_>) =
            files.partition(|(place, _)| self.rules.has_word(place));
        // A word counts for the bytes that it was given to, not for secret ones that replace them.
        for &(place, digest) in &worded {
            let claims = self.claims_against(place, digest);
            let rule = self.rules.at(place);
            let before = std::mem::replace(&mut rule.spoken_for, Spoken::Digest(digest.into()));
            if before != Spoken::Next {
                claims.into_iter().for_each(|held| rule.carry(held.strict()));
            }
        }
        for &(place, digest) in worded.iter().chain(&bare) {
            self.claim(place, digest);
        }
        for (place, digest) in bare {
            for held in self.claims_against(place, digest) {
                self.rules.at(place).carry(held);
            }
            self.claim(place, digest);
        }
    }

    /// A file may have got its sidecar and its new name between the same two runs. That
    /// sidecar was never seen with these bytes, so it opens them to no one.
    pub fn claim_departed(&mut self) {
        for Origin { place, digest, .. } in self.origins.values() {
            let restrictions = self.rules.restrictions(place);
            let Some(digest) = digest else { continue };
            if !restrictions.is_empty() && is_gone(place) {
                let strict = restrictions.into_iter().map(Held::strict).collect();
                self.claims
                    .entry(digest.clone())
                    .or_default()
                    .entry(place.clone())
                    .or_insert(strict);
            }
        }
    }

    pub(super) fn claim(&mut self, place: &Path, digest: &str) {
        // What a place has from other bytes may narrow these, but open them nowhere else.
        let known = || self.claims.get(digest).into_iter().flat_map(BTreeMap::values).flatten();
        let is_theirs = |held: &Held| held.from == place || known().any(|known| known == held);
        let claim = |held: Held| if is_theirs(&held) { held } else { held.strict() };
        let restrictions: Vec<_> = self.rules.restrictions(place).into_iter().map(claim).collect();
        if !restrictions.is_empty() {
            let holders = self.claims.entry(digest.to_owned()).or_default();
            holders.insert(place.to_owned(), restrictions);
        } else if let Some(holders) = self.claims.get_mut(digest) {
            holders.remove(place);
            if holders.is_empty() {
                self.claims.remove(digest);
            }
        }
    }

    /// A source that comes from another place than before keeps its readers, unless something is
    /// said of that place. `stored` are those of the document that has the source now.
    pub fn carry_by_source(&mut self, input: &Input, stored: Option<&Readers>) {
        let earlier = match (stored, self.origins.get(&input.source)) {
            (Some(readers), Some(origin)) if origin.place != input.place => {
                Some(self.former(readers, origin.place.clone()))
            }
            (Some(_), _) => None,
            (None, _) => self.formers.get(&input.source).cloned(),
        };
        let Some(Former { principals, is_own, place }) = earlier else { return };
        let readers = Readers::from_principals(principals);
        if readers == Readers::Everyone
            || place.as_ref() == Some(&input.place)
            || self.rules.has_word(&input.place)
        {
            return;
        }
        // Lines have no identity but their source, and format 1 kept no other.
        let is_same_document = input.is_lines() || place.is_none();
        let under = self.rules.under(&input.place);
        let held = Held { readers, under, from: place.unwrap_or_default() };
        if is_same_document && is_own {
            self.rules.at(&input.place).carry(held);
        } else if self.rules.governing(&input.place).is_none() {
            self.rules.at(&input.place).carry(held.strict());
        }
    }
}
