//! Who may read the file at a place: rules 1, 2 and 4 of `docs/server/permissions.md`.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::Result;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::settings::{Exclusion, Exclusions, Settings, split_wildcards};
use crate::access::Readers;
use crate::names::folded;
use crate::sync::share::{Found, Grant, is_gone};

#[derive(Default)]
pub struct Rules(pub BTreeMap<PathBuf, Rule>);

/// All that is saved for one file or folder.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Rule {
    /// `--readers` with this very path.
    pub flag: Option<Readers>,
    pub settings: Settings,
    /// The last readers that a sidecar named.
    pub grant: Option<Grant>,
    pub is_grant_lost: bool,
    /// That of its last sidecar, under this name or an earlier one.
    pub metadata: Map<String, Value>,
    /// Of its sidecars, while it has any.
    pub sidecar_digest: Option<String>,
    /// What restricted it under other names.
    pub carried: Readers,
    /// Why it is in quarantine.
    pub quarantine: Option<String>,
    /// A sidecar could not be read, and none has been since.
    pub had_bad_sidecar: bool,
    pub approved: Approved,
    /// It was a folder that is excluded, or a file that is excluded by name.
    pub is_excluded: bool,
    /// A run has found a file or folder here.
    pub was_seen: bool,
    /// The last run found none.
    pub is_vanished: bool,
}

/// Which bytes a file had when its readers were last set.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Approved {
    #[default]
    None,
    /// Those that the next survey finds.
    Next,
    Digest(String),
}

#[derive(Default)]
pub struct Verdict {
    pub readers: Readers,
    /// Why the readers are fewer than the nearest flag or sidecar names.
    pub reason: Option<Reason>,
    pub quarantine: Option<String>,
}

#[derive(Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Reason {
    SidecarLost,
    SidecarUnreadable,
    RestrictedElsewhere,
    /// With the `widen` that the sidecar lacks.
    NotWidened(#[serde(skip)] String),
}

impl Verdict {
    pub fn limit(&mut self, to: &Readers, reason: Reason) {
        if !self.readers.is_within(to) {
            self.readers = self.readers.and(to);
            self.reason = Some(reason);
        }
    }
}

impl Rule {
    /// Whether a flag, or a sidecar that is still there, names readers for this very place.
    pub fn names_readers(&self) -> bool {
        self.flag.is_some() || self.grant.is_some() && !self.is_grant_lost
    }

    /// What goes with its content to another place. It never admits anyone there.
    pub fn restriction(&self) -> Readers {
        if self.had_bad_sidecar || self.is_excluded {
            return Readers::NONE;
        }
        let named = self.flag.iter().chain(self.grant.iter().map(|grant| &grant.readers));
        named.fold(self.carried.clone(), |all, readers| all.and(readers))
    }

    /// `path` leads here from the topmost restricted folder.
    fn apply(&self, verdict: &mut Verdict, place: &Path, path: &Path) {
        if let Some(flag) = &self.flag {
            verdict.readers = flag.clone();
            verdict.reason = None;
        }
        match &self.grant {
            Some(grant) if self.is_grant_lost => verdict.limit(&grant.readers, Reason::SidecarLost),
            Some(grant)
                if grant.readers.is_within(&verdict.readers) || widens(grant, place, path) =>
            {
                verdict.readers = grant.readers.clone();
                verdict.reason = None;
            }
            Some(grant) => {
                verdict.readers = verdict.readers.and(&grant.readers);
                verdict.reason = Some(Reason::NotWidened(path.display().to_string()));
            }
            None => {}
        }
        verdict.limit(&self.carried, Reason::RestrictedElsewhere);
    }

    /// Readers that are set anew end what was carried here.
    fn approve(&mut self) {
        self.carried = Readers::Everyone;
        self.approved = Approved::Next;
    }
}

/// A sidecar widens only at the path that it names, so a copy of it opens nothing.
fn widens(grant: &Grant, place: &Path, path: &Path) -> bool {
    let fold = |path: &Path| PathBuf::from(folded(&path.to_string_lossy()));
    let named = grant.widen.as_deref().map(fold);
    named.is_some_and(|named| named.ends_with(fold(path)) && fold(place).ends_with(named))
}

impl Rules {
    pub fn get(&self, place: &Path) -> Option<&Rule> {
        self.0.get(place)
    }

    pub fn at(&mut self, place: &Path) -> &mut Rule {
        self.0.entry(place.to_owned()).or_default()
    }

    pub fn names_readers(&self, place: &Path) -> bool {
        self.get(place).is_some_and(Rule::names_readers)
    }

    pub fn restriction(&self, place: &Path) -> Readers {
        self.get(place).map(Rule::restriction).unwrap_or_default()
    }

    pub fn carry(&mut self, place: &Path, restriction: &Readers) {
        if *restriction != Readers::Everyone {
            let rule = self.at(place);
            rule.carried = rule.carried.and(restriction);
        }
    }

    /// A pattern from above, such as `HR/*.xlsx`, goes on in the folder that it names.
    pub fn carry_patterns(&mut self, old: &Path, new: &Path) {
        let mut patterns = Vec::new();
        for (top, rule) in self.above(old) {
            for (name, rest) in rule.settings.exclude.iter().map(|own| split_wildcards(own)) {
                let names_old = Exclusion::new(top, name).is_ok_and(|name| {
                    name.covers(old)
                        && !name.covers(new)
                        && !old.parent().is_some_and(|own| name.covers(own))
                });
                patterns.extend((names_old && !rest.is_empty()).then(|| rest.to_owned()));
            }
        }
        for pattern in patterns {
            self.at(new).settings.exclude.insert(pattern);
        }
    }

    /// The places with a rule, from this one down.
    pub fn below(&self, top: &Path) -> Vec<PathBuf> {
        let later = self.0.range(top.to_owned()..).map(|(place, _)| place);
        later.take_while(|place| place.starts_with(top)).cloned().collect()
    }

    /// The rules that lead to a place, from the top down.
    fn above(&self, place: &Path) -> impl Iterator<Item = (&PathBuf, &Rule)> {
        let rules = place.ancestors().filter_map(|place| self.0.get_key_value(place));
        Vec::from_iter(rules).into_iter().rev()
    }

    pub fn verdict(&self, place: &Path) -> Verdict {
        let mut verdict = Verdict::default();
        let mut top = None;
        let mut is_closed = false;
        for (place, rule) in self.above(place) {
            if rule.restriction() != Readers::Everyone {
                top = top.or(place.parent());
            }
            let path = top.and_then(|top| place.strip_prefix(top).ok()).unwrap_or(place);
            rule.apply(&mut verdict, place, path);
            is_closed |= rule.had_bad_sidecar || rule.quarantine.is_some();
            verdict.quarantine = verdict.quarantine.or(rule.quarantine.clone());
        }
        if is_closed {
            verdict.limit(&Readers::NONE, Reason::SidecarUnreadable);
        }
        verdict
    }

    /// Those in force at a place. Its metadata includes that of sidecars, and the nearest wins.
    pub fn settings(&self, place: &Path) -> Settings {
        let mut settings = Settings::default();
        for (_, rule) in self.above(place) {
            settings.add(&rule.settings);
            settings.metadata.extend(rule.metadata.clone());
        }
        settings
    }

    pub fn exclusions(&self) -> Result<Exclusions> {
        let mut all = Vec::new();
        for (top, rule) in &self.0 {
            for pattern in &rule.settings.exclude {
                all.push(Exclusion::new(top, pattern)?);
            }
        }
        Ok(Exclusions(all))
    }

    /// Takes `--readers` for a path. A nightly run repeats its flag, so only a change counts.
    pub fn set_flag(&mut self, place: &Path, readers: &Readers) {
        let rule = self.at(place);
        if rule.flag.replace(readers.clone()).as_ref() == Some(readers) {
            return;
        }
        if std::mem::take(&mut rule.is_grant_lost) {
            rule.grant = None;
        }
        rule.had_bad_sidecar = false;
        rule.approve();
        for lower in self.below(place) {
            let flag = self.at(&lower).flag.as_mut();
            if let Some(flag) = flag.filter(|flag| readers.is_within(flag)) {
                flag.clone_from(readers);
            }
        }
    }

    /// Takes what a place's sidecars say now. `stray` is why another file puts it in quarantine.
    pub fn set_sidecars(&mut self, place: &Path, found: &Found, stray: Option<String>) {
        let quarantine = found.error.clone().or(stray);
        if found.digest.is_none() && quarantine.is_none() && self.get(place).is_none() {
            return;
        }
        let rule = self.at(place);
        rule.quarantine = quarantine;
        if found.error.is_some() {
            rule.had_bad_sidecar = true;
            return;
        }
        let is_edited = rule.sidecar_digest.is_some() && rule.sidecar_digest != found.digest;
        let is_changed = is_edited || rule.grant != found.grant;
        rule.sidecar_digest.clone_from(&found.digest);
        if found.digest.is_some() {
            rule.had_bad_sidecar = false;
            rule.metadata.clone_from(&found.metadata);
        }
        if found.grant.is_some() {
            rule.grant.clone_from(&found.grant);
            rule.is_grant_lost = false;
            if is_changed {
                rule.approve();
            }
        } else if rule.grant.is_some() && !rule.is_grant_lost {
            rule.is_grant_lost = true;
            // What went together with its sidecar was not renamed without it.
            rule.is_vanished |= is_gone(place);
        }
        let sidecar_digest = rule.sidecar_digest.clone();
        if *rule == (Rule { sidecar_digest, was_seen: rule.was_seen, ..Rule::default() }) {
            self.0.remove(place);
        }
    }
}
