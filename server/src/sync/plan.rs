//! From a survey to what must change. What closes is done to the state at once; what adds or opens
//! becomes a task.

use std::collections::{HashMap, HashSet};

use anyhow::Result;

use super::revoke::{narrow_all, take_sidecars};
use super::saved::{Clear, Failure, Origin, SavedState};
use super::share::{Input, InputFormat, Scope, Survey, Unread, extension, is_gone, mounts, walk};
use super::task::{Earlier, Task, Withdrawal, fingerprint};
use super::{Options, Report, State};
use crate::access::Readers;
use crate::model::{Entry, Grant};

/// A prune may take so many documents of a path, or up to half, without being told to.
const SMALL_PRUNE: usize = 20;

#[derive(Default)]
pub struct Plan<'a> {
    pub tasks: Vec<Task<'a>>,
    /// They are closed now, and pruned last, so that a moved file can take over its vectors.
    pub withdrawals: Vec<Withdrawal>,
}

pub fn plan<'a>(
    state: &mut State,
    survey: &'a Survey,
    options: &Options,
    report: &mut Report,
) -> Result<Plan<'a>> {
    take_sidecars(&mut state.saved, &survey.sidecars, &survey.unmounted, options)?;
    for given in &options.paths {
        let verdict = state.saved.rules.verdict(&given.place);
        let differs = options.readers.as_ref().is_some_and(|flag| *flag != verdict.readers);
        if differs && verdict.reason.is_none() {
            let warning = format!("its sidecar overrules --readers with {}", verdict.readers);
            report.warn(&given.typed.to_string_lossy(), warning);
        }
    }
    state.saved.follow(survey);
    save_survey(&mut state.saved, survey, options);
    report.refusals.extend(survey.unmounted.iter().map(|mount| mounts::complaint(mount)));

    // An exclusion may have followed its folder since the survey.
    let exclusions = state.saved.rules.exclusions()?;
    let mut planner = Planner { state, options, report, plan: Plan::default() };
    let mut inputs = Vec::new();
    for input in &survey.inputs {
        let saved = &planner.state.saved;
        if exclusions.cover(&input.place) {
            planner.report.pass_over(&input.source, "it is excluded");
        } else if input
            .digest()
            .is_some_and(|own| saved.is_deleted(&input.source, &input.place, own))
        {
            planner.report.pass_over(&input.source, "it was deleted, which --clear deleted undoes");
        } else if !planner.yields_to_rival(input) {
            planner.state.saved.follow_source(input);
            inputs.push(input);
        }
    }
    narrow_all(planner.state, planner.report)?;
    inputs.iter().for_each(|input| planner.add(input));
    survey.scopes.iter().for_each(|scope| planner.sweep(scope, survey, &inputs));

    let mut plan = planner.plan;
    find_twins(&state.saved, &mut plan.tasks);
    // Documents that only open come last.
    plan.tasks.sort_by_key(|task| !task.has_new_content);
    for Withdrawal { source, .. } in &plan.withdrawals {
        report.regrant(source, state.narrow(source, &Readers::NONE));
    }
    Ok(plan)
}

fn save_survey(saved: &mut SavedState, survey: &Survey, options: &Options) {
    saved.files.retain(|place, _| !survey.covers(place));
    for input in &survey.inputs {
        let Ok(facts) = &input.facts else { continue };
        saved.files.insert(input.place.clone(), facts.clone());
        if options.clear.contains(&Clear::Deleted) {
            saved.deleted.remove(&facts.digest);
        }
    }
    // What has left with a rule may come back under another name.
    saved.inodes.retain(|place, inode| {
        !survey.covers(place)
            || saved.rules.get(place).is_some() && inode.is_unique() && is_gone(place)
    });
    for (place, inode) in survey.inodes.iter().filter(|(place, _)| survey.covers(place)) {
        saved.inodes.insert(place.clone(), inode.clone());
    }
    for place in &survey.excluded {
        let rule = saved.rules.at(place);
        rule.is_excluded = true;
        rule.was_seen = true;
    }
}

fn find_twins(saved: &SavedState, tasks: &mut [Task<'_>]) {
    let by_digest = saved.by_digest();
    let mut moved = HashMap::new();
    for task in tasks.iter_mut().filter(|task| task.has_new_content) {
        let Some((digest, twins)) =
            task.input.telling_digest().and_then(|own| by_digest.get_key_value(own))
        else {
            continue;
        };
        task.twin = twins.first().map(|(source, _)| (*source).clone());
        let readers = moved.entry(digest).or_insert_with(|| {
            let gone = twins.iter().find(|(_, twin)| is_gone(&twin.place));
            gone.map(|(_, twin)| saved.verdict(twin).readers)
        });
        task.moved_from.clone_from(readers);
    }
}

struct Planner<'a, 'b> {
    state: &'b mut State,
    options: &'b Options,
    report: &'b mut Report,
    plan: Plan<'a>,
}

impl<'a> Planner<'a, '_> {
    /// Whether another path has this input's source, and its file is still there. A newer export of
    /// JSON Lines may replace an older one's.
    fn yields_to_rival(&mut self, input: &Input) -> bool {
        let saved = &self.state.saved;
        let Some(other) = saved.origins.get(&input.source) else { return false };
        let is_other = other.place != input.place && other.root != input.root;
        if !is_other || other.is_lines() && input.is_lines() || is_gone(other.file()) {
            return false;
        }
        let readers = saved.rules.verdict(&input.place).readers;
        let is_twin = other.digest.as_deref() == input.telling_digest() && !other.is_lines();
        if is_twin && self.state.readers(&input.source) == Some(&readers) {
            self.report.kept.insert(input.source.clone());
        } else {
            let other = other.file().display();
            let cause = format!("{other} has this source already; give one of the two a --prefix");
            self.report.fail(
                &input.source,
                Failure::new(&input.place, input.digest(), cause),
                false,
            );
        }
        true
    }

    fn add(&mut self, input: &'a Input) {
        let source = &input.source;
        let saved = &self.state.saved;
        let verdict = saved.rules.verdict(&input.place);
        if let Some(reason) = verdict.reason {
            self.report.held.insert(source.clone(), (reason, verdict.readers.clone()));
        }
        if let Some(cause) = verdict.quarantine {
            return self.report.reject(source, cause);
        }
        let old_origin = saved.origins.get(source).cloned();
        let old = self.state.entries.get(source);
        let old_digest = old_origin.as_ref().and_then(|old| old.digest.as_deref());
        let earlier = Earlier {
            readers: old.map(|old| old.grant.readers.clone()),
            is_ours: old_origin.as_ref().is_some_and(|old| {
                old.place == input.place || old.root == input.root || is_gone(old.file())
            }),
            is_outdated: input.digest().is_some_and(|now| Some(now) != old_digest),
        };
        let facts = match &input.facts {
            Ok(facts) => facts,
            Err(unread) => return self.reject(input, &earlier, unread.clone(), None),
        };
        let mut settings = saved.rules.settings(&input.place);
        let mut fingerprint = fingerprint(input, facts, &mut settings);
        if matches!(input.kind, InputFormat::Unconverted) {
            let cause = format!("it needs --converter {}=COMMAND", extension(&input.place));
            let Some(old) = old.filter(|_| !earlier.is_outdated) else {
                return self.reject(input, &earlier, Unread { cause, may_pass: true }, None);
            };
            self.report.pass_over(source, "its converter is not named, so it stays as it is");
            fingerprint.clone_from(&old.fingerprint);
        }
        let failure = saved.failures.get(source);
        if let Some(known) =
            failure.filter(|known| known.fingerprint.as_ref() == Some(&fingerprint))
        {
            let unread = Unread { cause: known.cause.clone(), may_pass: false };
            return self.reject(input, &earlier, unread, Some(&fingerprint));
        }

        let has_new_content = old.is_none_or(|old| old.fingerprint != fingerprint);
        let is_own = saved.rules.names_readers(&input.place);
        if let Some(old) = old_origin.filter(|old| old.root != input.root && old.is_lines()) {
            if !is_gone(&old.root) {
                let file = old.root.display();
                self.report
                    .warn(source, format!("it replaces the lines of that source from {file}"));
            }
            self.report.regrant(source, self.state.narrow(source, &verdict.readers));
        }
        if !has_new_content && self.state.readers(source) == Some(&verdict.readers) {
            self.state.saved.origins.insert(source.clone(), Origin::of(input));
            self.report.kept.insert(source.clone());
            return;
        }
        let entry = Entry {
            source: source.clone(),
            grant: Grant { readers: verdict.readers, is_own },
            origin: input.root.display().to_string(),
            fingerprint,
        };
        let task =
            Task { input, settings, entry, earlier, has_new_content, twin: None, moved_from: None };
        self.plan.tasks.push(task);
    }

    fn reject(&mut self, input: &Input, earlier: &Earlier, unread: Unread, version: Option<&str>) {
        self.plan.withdrawals.extend(earlier.reject(input, unread, version, self.report));
    }

    /// Withdraws the documents of a scope that the survey did not find.
    fn sweep(&mut self, scope: &Scope, survey: &Survey, inputs: &[&Input]) {
        let present: HashSet<_> = inputs.iter().map(|input| &input.source).collect();
        let digests: HashSet<_> =
            inputs.iter().filter_map(|input| input.telling_digest()).collect();
        let is_covered = |origin: &Origin| {
            // A folder below may have been ingested by itself too.
            let is_ours = origin.root == scope.root || !origin.is_lines() && is_gone(&origin.place);
            origin.place.starts_with(&scope.given.place) && is_ours && survey.covers(&origin.place)
        };
        let total = self.state.saved.origins.values().filter(|origin| is_covered(origin)).count();
        let origins = self.state.saved.origins.iter_mut();
        let gone: Vec<_> =
            origins.filter(|(source, own)| !present.contains(source) && is_covered(own)).collect();
        let is_lost = |origin: &Origin| {
            let is_moved = origin.digest.as_deref().is_some_and(|own| digests.contains(own));
            !is_moved && !walk::lies_in_bin(&origin.root, &origin.place)
        };
        let lost = gone.iter().filter(|(_, origin)| is_lost(origin)).count();
        let is_empty = !inputs.iter().any(|input| input.place.starts_with(&scope.given.place));
        let is_much = lost > SMALL_PRUNE && 2 * lost > total || lost > 0 && is_empty;
        let may_prune = !is_much || self.options.force_prune;
        if self.options.prune && !may_prune {
            let path = scope.given.typed.display();
            self.report.refusals.insert(format!(
                "{lost} of the {total} documents of {path} are gone; they are closed, and --force-prune removes them"
            ));
        }
        for (source, origin) in gone {
            origin.is_gone = true;
            self.report.missing.insert(source.clone());
            self.plan.withdrawals.push(Withdrawal { source: source.clone(), may_prune });
        }
    }
}
