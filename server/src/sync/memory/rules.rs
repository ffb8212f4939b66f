//! Who may read the file at a place. Each folder on the way down may have a rule, and so may the
//! file; the nearest stands. What the share no longer shows is held, and can only narrow.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::access::Readers;
use crate::sync::share::{Word, is_gone};

#[derive(Default)]
pub struct Rules(pub BTreeMap<PathBuf, Rule>);

/// All that was ever said of one place, and still counts.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Rule {
    /// `--readers` with this very path.
    pub flag: Option<Readers>,
    /// The flag stands for the readers in a store of format 1, and gives way to any word from above.
    pub is_flag_inherited: bool,
    pub sidecar: Option<Said>,
    /// A sidecar could not be read, and none has been since.
    pub is_doubted: bool,
    /// What restricted this file or folder under other names.
    pub carried: Vec<Held>,
    pub spoken_for: Spoken,
    /// The place was missing at the last run.
    pub is_vanished: bool,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Said {
    pub held: Held,
    pub stamp: String,
    pub is_lost: bool,
}

/// Readers that were set at one place, and go on without what set them.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Held {
    pub readers: Readers,
    /// The readers that they overruled there.
    pub under: Readers,
    pub from: PathBuf,
}

/// Which bytes the admin had before them when they last set a file's readers.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Spoken {
    #[default]
    None,
    /// Those that the next survey finds.
    Next,
    Digest(String),
}

#[derive(Default)]
pub struct Verdict {
    pub readers: Readers,
    /// Why the readers are not those that the share and the flags show.
    pub hold: Option<Hold>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Hold {
    SidecarLost,
    SidecarUnreadable,
    RestrictedElsewhere,
}

impl Held {
    /// They overrule what they did before. If that has changed, or is narrower, both must admit.
    fn against(&self, now: &Readers) -> Readers {
        if *now == self.under && !now.is_within(&self.readers) {
            self.readers.clone()
        } else {
            self.readers.and(now)
        }
    }

    /// The same, but never admitting anyone whom the place itself does not.
    pub fn strict(self) -> Self {
        Self { under: Readers::Everyone, ..self }
    }
}

impl Verdict {
    fn hold(&mut self, readers: Readers, hold: Hold) {
        if readers != self.readers {
            *self = Self { readers, hold: Some(hold) };
        }
    }
}

impl Rule {
    /// Whether a flag or a sidecar that is still there names readers for this very place.
    pub fn has_word(&self) -> bool {
        (self.flag.is_some() && !self.is_flag_inherited)
            || self.sidecar.as_ref().is_some_and(|said| !said.is_lost)
    }

    pub fn carry(&mut self, held: Held) {
        if !self.carried.contains(&held) {
            self.carried.push(held);
        }
    }

    fn apply(&self, verdict: &mut Verdict, also_carried: &[Held]) {
        if let Some(flag) = &self.flag {
            *verdict = Verdict { readers: flag.clone(), hold: None };
        }
        match &self.sidecar {
            Some(Said { held, is_lost: true, .. }) => {
                verdict.hold(held.against(&verdict.readers), Hold::SidecarLost)
            }
            Some(Said { held, .. }) => {
                *verdict = Verdict { readers: held.readers.clone(), hold: None }
            }
            None => {}
        }
        let carried =
            self.carried.iter().chain(also_carried).map(|held| held.against(&verdict.readers));
        if let Some(readers) = carried.reduce(|a, b| a.and(&b)) {
            verdict.hold(readers, Hold::RestrictedElsewhere);
        }
        if self.is_doubted {
            verdict.hold(Readers::NONE, Hold::SidecarUnreadable);
        }
    }

    /// A new word ends what was held.
    fn start_afresh(&mut self) {
        self.carried.clear();
        self.spoken_for = Spoken::Next;
    }
}

impl Rules {
    pub fn get(&self, place: &Path) -> Option<&Rule> {
        self.0.get(place)
    }

    pub fn at(&mut self, place: &Path) -> &mut Rule {
        self.0.entry(place.to_owned()).or_default()
    }

    pub fn has_word(&self, place: &Path) -> bool {
        self.get(place).is_some_and(Rule::has_word)
    }

    /// The places with a rule, from this one down.
    pub fn below<'a>(&'a self, top: &'a Path) -> impl Iterator<Item = &'a PathBuf> {
        let later = self.0.range(top.to_owned()..).map(|(place, _)| place);
        later.take_while(move |place| place.starts_with(top))
    }

    /// The nearest place with a rule, from this one up.
    pub fn governing<'a>(&self, place: &'a Path) -> Option<&'a Path> {
        place.ancestors().find(|place| self.0.contains_key(*place))
    }

    pub fn verdict(&self, place: &Path) -> Verdict {
        self.verdict_with(place, &[])
    }

    /// As if the place had also carried these.
    pub fn verdict_with(&self, place: &Path, also_carried: &[Held]) -> Verdict {
        let mut verdict = place.parent().map(|parent| self.verdict(parent)).unwrap_or_default();
        self.get(place).unwrap_or(&Rule::default()).apply(&mut verdict, also_carried);
        verdict
    }

    /// The readers that a sidecar at this place overrules.
    pub fn under(&self, place: &Path) -> Readers {
        let flag = self.get(place).and_then(|rule| rule.flag.clone());
        flag.unwrap_or_else(|| self.above(place))
    }

    pub fn above(&self, place: &Path) -> Readers {
        place.parent().map(|parent| self.verdict(parent).readers).unwrap_or_default()
    }

    /// What restricts this very place, in the form that can go with its content to another.
    pub fn restrictions(&self, place: &Path) -> Vec<Held> {
        let Some(rule) = self.get(place) else { return Vec::new() };
        let held = |readers: &Readers| Held {
            readers: readers.clone(),
            under: self.above(place),
            from: place.to_owned(),
        };
        let own = match (&rule.sidecar, &rule.flag) {
            (Some(said), _) => Some(said.held.clone()),
            (None, Some(flag)) if !rule.is_flag_inherited => Some(held(flag)),
            (None, _) => None,
        };
        let doubt = rule.is_doubted.then(|| held(&Readers::NONE));
        let all = own.into_iter().chain(doubt).chain(rule.carried.iter().cloned());
        all.filter(|held| held.readers != Readers::Everyone).collect()
    }

    /// Takes `--readers` for a path. A nightly run repeats its flag, so only a change says anything new.
    pub fn set_flag(&mut self, place: &Path, readers: &Readers) {
        self.drop_inherited_flags(place);
        let rule = self.at(place);
        if rule.flag.replace(readers.clone()).as_ref() == Some(readers) {
            return;
        }
        rule.sidecar.take_if(|said| said.is_lost);
        rule.is_doubted = false;
        rule.start_afresh();
        for lower in self.below(place).cloned().collect::<Vec<_>>() {
            if let Some(flag) = self.at(&lower).flag.as_mut().filter(|flag| readers.is_within(flag))
            {
                flag.clone_from(readers);
            }
        }
    }

    /// Takes what a place's sidecars say now. Call it for a folder before what lies in it.
    pub fn hear(&mut self, place: &Path, word: &Word) {
        if word.readers.is_none() && word.doubt.is_none() && self.get(place).is_none() {
            return;
        }
        let under = self.under(place);
        let rule = self.at(place);
        if word.doubt.is_some() {
            rule.is_doubted = true;
            return;
        }
        rule.is_doubted &= word.stamp.is_empty();
        let Some(readers) = word.readers.clone() else {
            if let Some(said) = rule.sidecar.as_mut().filter(|said| !said.is_lost) {
                said.is_lost = true;
                // What went together with its sidecar was not renamed without it.
                rule.is_vanished |= is_gone(place);
            }
            if *rule == Rule::default() {
                self.0.remove(place);
            }
            return;
        };
        let held = Held { readers, under, from: place.to_owned() };
        let before = rule.sidecar.replace(Said { held, stamp: word.stamp.clone(), is_lost: false });
        if before.is_none_or(|before| before.stamp != word.stamp) {
            rule.start_afresh();
            self.drop_inherited_flags(place);
        }
    }

    fn drop_inherited_flags(&mut self, top: &Path) {
        for place in self.below(top).cloned().collect::<Vec<_>>() {
            let rule = self.at(&place);
            if std::mem::take(&mut rule.is_flag_inherited) {
                rule.flag = None;
            }
        }
    }
}
