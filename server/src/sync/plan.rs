//! From a survey to what must change. What closes or removes is done to the state at once; what
//! adds or opens becomes a task.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::path::{Path, PathBuf};

use super::memory::{Failure, Origin};
use super::share::{Input, Scope, Sidecars, Survey, Version, is_gone, walk};
use super::{Options, Report, State};
use crate::access::Readers;
use crate::model::{Entry, Grant};

/// A prune may take so many documents of a path, or up to half, without being told to.
const SMALL_PRUNE: usize = 20;

/// A document to write.
pub struct Task<'a> {
    pub input: &'a Input,
    pub version: &'a Version,
    pub entry: Entry,
    pub origin: Origin,
    /// Those of the document that is stored under its source.
    pub old_readers: Option<Readers>,
    /// That document came from the same place.
    pub is_update: bool,
    /// Otherwise only its readers are to change.
    pub has_new_content: bool,
    /// If it is rejected, the cause may be a converter that is broken, or that this run does not name.
    pub depends_on_converter: bool,
}

/// Takes the sidecars of the places that the memory knows, and closes what they close. It needs no
/// survey, so it is quick, and done even if the survey fails.
pub fn revoke(state: &mut State, scopes: &[Scope], survey: &Survey, report: &mut Report) {
    let memory = &mut state.memory;
    let mut places: BTreeSet<PathBuf> = survey.words.keys().cloned().collect();
    let lines = memory.origins.values().filter(|origin| origin.is_lines());
    let lines: HashSet<&Path> = lines.map(|origin| &*origin.root).collect();
    for Scope { given, .. } in scopes {
        places.extend(given.place.ancestors().map(Path::to_owned));
        let files = memory.origins.values().map(Origin::file);
        let stored = files.filter(|place| place.starts_with(&given.place));
        places.extend(stored.flat_map(Path::ancestors).map(Path::to_owned));
        // What lines say is known only from the survey.
        let is_on_disk = |place: &&PathBuf| {
            !given.is_lines && !place.parent().is_some_and(|file| lines.contains(file))
        };
        places.extend(memory.rules.below(&given.place).filter(is_on_disk).cloned());
    }
    let mut sidecars = Sidecars::new(scopes.iter().map(|scope| &scope.given));
    for place in places {
        match survey.words.get(&place) {
            Some(word) => memory.rules.hear(&place, word),
            None => memory.rules.hear(&place, &sidecars.word(&place)),
        }
    }
    memory.claim_departed();
    narrow_all(state, report);
}

/// Whichever path a document was ingested by, it has no more readers than its place allows.
fn narrow_all(state: &mut State, report: &mut Report) {
    let mut limits = Vec::new();
    for (source, origin) in &state.memory.origins {
        let is_in_bin = walk::lies_in_bin(&origin.root, &origin.place);
        let limit = if is_in_bin { Readers::NONE } else { state.memory.verdict(origin).readers };
        limits.push((source.clone(), limit));
    }
    for (source, limit) in limits {
        report.regrant(&source, state.narrow(&source, &limit));
    }
}

pub fn plan<'a>(
    state: &mut State,
    scopes: &[Scope],
    survey: &'a Survey,
    options: &Options,
    report: &mut Report,
) -> Vec<Task<'a>> {
    let ruled_before = state.memory.rules.0.keys().cloned().collect();
    revoke(state, scopes, survey, report);
    state.memory.carry(survey, scopes, &ruled_before);

    let mut planner = Planner { state, options, report };
    let (rivals, inputs): (Vec<_>, Vec<_>) =
        survey.inputs.iter().partition(|input| planner.rival(input).is_some());
    for input in &inputs {
        let stored = planner.state.readers(&input.source).cloned();
        planner.state.memory.carry_by_source(input, stored.as_ref());
    }
    narrow_all(planner.state, planner.report);
    rivals.into_iter().for_each(|input| planner.yield_to_rival(input));
    let tasks = inputs.into_iter().filter_map(|input| planner.task(input)).collect();
    scopes.iter().for_each(|scope| planner.sweep(scope, survey));
    tasks
}

struct Planner<'a> {
    state: &'a mut State,
    options: &'a Options,
    report: &'a mut Report,
}

impl Planner<'_> {
    /// The document of another path that has this input's source, if its file is still there. A
    /// newer export of JSON Lines may replace an older one's.
    fn rival(&self, input: &Input) -> Option<&Origin> {
        let other = self.state.memory.origins.get(&input.source)?;
        let is_other = other.place != input.place && other.root != input.root;
        (is_other && !(other.is_lines() && input.is_lines()) && !is_gone(other.file()))
            .then_some(other)
    }

    fn yield_to_rival(&mut self, input: &Input) {
        let Some(other) = self.rival(input) else { return };
        let readers = self.state.memory.rules.verdict(&input.place).readers;
        let is_twin = other.digest.as_deref() == input.telling_digest() && !other.is_lines();
        if is_twin && self.state.readers(&input.source) == Some(&readers) {
            return self.report.keep(&input.source);
        }
        let other = other.file().display();
        let cause = format!("{other} has this source already; give one of the two a --prefix");
        self.report.fail(&input.source, Failure::of(input, cause), false);
    }

    fn task<'a>(&mut self, input: &'a Input) -> Option<Task<'a>> {
        let source = &input.source;
        let verdict = self.state.memory.rules.verdict(&input.place);
        let old_origin = self.state.memory.origins.get(source).cloned();
        let is_ours = |old: &Origin| old.place == input.place || old.root == input.root;
        let is_update = old_origin.as_ref().is_some_and(is_ours);
        self.report.hold(source, &verdict);

        let version = match (&input.doubt, &input.version) {
            (None, Ok(version)) => version,
            (Some(doubt), _) => {
                self.report.fail(source, Failure::of(input, doubt.clone()), is_update);
                return None;
            }
            (None, Err(unread)) => {
                let is_outdated = is_update && self.options.prune && !unread.may_pass;
                let failure = Failure::of(input, unread.cause.clone());
                self.report.fail(source, failure, is_update && !is_outdated);
                if is_outdated && self.state.remove(source) {
                    self.report.remove(source);
                }
                return None;
            }
        };
        if let Some(old) =
            old_origin.as_ref().filter(|old| !is_update && old.is_lines() && input.is_lines())
        {
            if !is_gone(&old.root) {
                let file = old.root.display();
                self.report
                    .warn(source, format!("it replaces the lines of that source from {file}"));
            }
            self.report.regrant(source, self.state.narrow(source, &verdict.readers));
        }

        let digest = (!input.is_lines()).then(|| version.digest.clone());
        let origin = Origin { root: input.root.clone(), place: input.place.clone(), digest };
        let old = self.state.entries.get(source);
        let has_new_content = old.is_none_or(|old| old.fingerprint != version.fingerprint);
        let old_readers = old.map(|old| old.grant.readers.clone());
        let depends_on_converter = old.is_some_and(|old| Version::is_converted(&old.fingerprint));
        if !has_new_content && old_readers.as_ref() == Some(&verdict.readers) {
            self.state.memory.origins.insert(source.clone(), origin);
            self.report.keep(source);
            return None;
        }
        let is_own = self.state.memory.rules.has_word(&input.place);
        let entry = Entry {
            source: source.clone(),
            grant: Grant { readers: verdict.readers, is_own },
            origin: input.root.display().to_string(),
            fingerprint: version.fingerprint.clone(),
        };
        Some(Task {
            input,
            version,
            entry,
            origin,
            old_readers,
            is_update,
            has_new_content,
            depends_on_converter,
        })
    }

    /// Deals with the documents of a scope that the survey did not find.
    fn sweep(&mut self, scope: &Scope, survey: &Survey) {
        let present: HashSet<_> = survey.inputs.iter().map(|input| &input.source).collect();
        let mut found_at = HashMap::<_, Vec<_>>::new();
        for input in survey.inputs.iter().filter(|input| input.telling_digest().is_some()) {
            found_at.entry(input.telling_digest()).or_default().push(&input.place);
        }
        let is_covered = |origin: &Origin| {
            // A folder below may have been ingested by itself too.
            let is_ours = origin.root == scope.root || !origin.is_lines() && is_gone(&origin.place);
            let was_seen = !survey.unreadable.iter().any(|folder| origin.place.starts_with(folder))
                && !survey.unsupported.contains(&origin.place);
            origin.place.starts_with(&scope.given.place) && is_ours && was_seen
        };
        let covered: Vec<_> =
            self.state.memory.origins.iter().filter(|(_, origin)| is_covered(origin)).collect();
        let total = covered.len();
        let gone: Vec<_> = (covered.into_iter().filter(|(source, _)| !present.contains(source)))
            .map(|(source, origin)| (source.clone(), origin.clone()))
            .collect();

        let is_lost = |origin: &Origin| {
            !found_at.contains_key(&origin.digest.as_deref())
                && !walk::lies_in_bin(&origin.root, &origin.place)
        };
        let lost = gone.iter().filter(|(_, origin)| is_lost(origin)).count();
        let is_too_much = lost > SMALL_PRUNE && 2 * lost > total && !self.options.force_prune;
        if self.options.prune && is_too_much {
            self.report.refuse(format!(
                "{lost} of the {total} documents of {} are gone, as on a drive that is not mounted; \
                 nothing was pruned there, and --force-prune would",
                scope.given.typed.display()
            ));
        }
        for (source, origin) in gone {
            if self.options.prune && !is_too_much {
                self.state.remove(&source);
                self.report.remove(&source);
                continue;
            }
            self.report.miss(&source);
            // A file that was moved into a closed folder must not stay open under its old name.
            for place in found_at.get(&origin.digest.as_deref()).into_iter().flatten() {
                let readers = self.state.memory.rules.verdict(place).readers;
                self.report.regrant(&source, self.state.narrow(&source, &readers));
            }
        }
    }
}

impl Failure {
    pub fn of(input: &Input, cause: String) -> Self {
        let digest = input.version.as_ref().ok().map(|version| version.digest.clone());
        Self { place: input.place.clone(), digest, cause }
    }
}
