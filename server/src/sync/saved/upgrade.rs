//! The saved state of what earlier releases stored.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::Result;
use serde::Deserialize;

use super::rules::{Approved, Rule};
use super::{Origin, SavedState};
use crate::access::Readers;
use crate::crypto::digest;
use crate::model::Entry;
use crate::stores::Store;
use crate::sync::share::{Grant, extension, ready_chunks};

/// A rule of version 1.
#[derive(Deserialize)]
struct OldRule {
    flag: Option<Readers>,
    is_flag_inherited: bool,
    sidecar: Option<OldSidecar>,
    is_doubted: bool,
    carried: Vec<OldRestriction>,
    spoken_for: Approved,
    is_vanished: bool,
}

#[derive(Deserialize)]
struct OldSidecar {
    held: OldRestriction,
    stamp: String,
    is_lost: bool,
}

#[derive(Deserialize)]
struct OldRestriction {
    readers: Readers,
}

fn all_of(restrictions: &[OldRestriction]) -> Readers {
    restrictions.iter().fold(Readers::Everyone, |all, one| all.and(&one.readers))
}

pub fn rule(note: &str) -> Result<Rule> {
    let old: OldRule = serde_json::from_str(note)?;
    let sidecar = old.sidecar.as_ref();
    Ok(Rule {
        flag: old.flag.filter(|_| !old.is_flag_inherited),
        grant: sidecar.map(|own| Grant { readers: own.held.readers.clone(), widen: None }),
        is_grant_lost: sidecar.is_some_and(|own| own.is_lost),
        sidecar_digest: sidecar.map(|own| own.stamp.clone()),
        carried: all_of(&old.carried),
        had_bad_sidecar: old.is_doubted,
        was_seen: matches!(old.spoken_for, Approved::Digest(_)),
        approved: old.spoken_for,
        is_vanished: old.is_vanished,
        ..Rule::default()
    })
}

pub fn holders(note: &str) -> Result<BTreeMap<PathBuf, Readers>> {
    let old: BTreeMap<PathBuf, Vec<OldRestriction>> = serde_json::from_str(note)?;
    Ok(old.into_iter().map(|(place, restrictions)| (place, all_of(&restrictions))).collect())
}

impl SavedState {
    /// Works out from the documents what their release did not save.
    pub fn upgrade(
        &mut self,
        store: &dyn Store,
        collection: &str,
        entries: &[Entry],
    ) -> Result<()> {
        for Entry { source, grant, origin, fingerprint } in entries {
            let root = Path::new(origin);
            if !self.origins.contains_key(source) {
                let document = store.document(collection, source)?;
                let original = document.and_then(|document| document.content.original);
                let place = match original {
                    None => ready_chunks::place(root, source),
                    Some(_) if root.ends_with(source) && !root.is_dir() => root.to_owned(),
                    Some(_) => root.join(source),
                };
                let digest = original.as_deref().map(digest);
                if grant.is_own {
                    let readers = grant.readers.clone();
                    self.rules.at(&place).grant = Some(Grant { readers, widen: None });
                    self.rules.at(&place).approved = Approved::Next;
                    digest.iter().for_each(|digest| self.restrict_bytes(&place, digest));
                } else if grant.readers != Readers::Everyone {
                    // The flag was not kept. The narrowest that its documents show stands for it.
                    let flag = self.rules.at(root).flag.get_or_insert_default();
                    *flag = flag.and(&grant.readers);
                }
                self.roots.entry(root.to_owned()).or_default();
                self.origins.insert(
                    source.clone(),
                    Origin { root: root.into(), place, digest, is_gone: false },
                );
            }
            let Some(origin @ Origin { root, place, .. }) = self.origins.get(source) else {
                continue;
            };
            if fingerprint.starts_with("converted:") {
                self.rules.at(root).settings.converted.insert(extension(place));
            }
            let grant = self.rules.0.get_mut(place).and_then(|rule| rule.grant.as_mut());
            if let Some(grant) = grant.filter(|_| origin.is_lines()) {
                grant.widen = Some(place.clone());
            }
        }
        Ok(())
    }
}
