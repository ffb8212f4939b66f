//! The memory for documents of format 1, which had none: rules that give each the readers it has.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::Result;

use super::rules::{Held, Said};
use super::{Memory, Origin};
use crate::access::Readers;
use crate::crypto::digest;
use crate::model::Entry;
use crate::stores::Store;
use crate::sync::share::ready_chunks;

impl Memory {
    pub fn adopt<'a>(
        &mut self,
        store: &dyn Store,
        collection: &str,
        entries: impl Iterator<Item = &'a Entry>,
    ) -> Result<()> {
        let mut by_root = BTreeMap::<&Path, Vec<(&Entry, Origin)>>::new();
        for entry in entries.filter(|entry| !self.origins.contains_key(&entry.source)) {
            let document = store.document(collection, &entry.source)?;
            let original = document.and_then(|document| document.content.original);
            let root = Path::new(&entry.origin);
            let place = match original {
                None => ready_chunks::place(root, &entry.source),
                Some(_) if root.ends_with(&entry.source) && !root.is_dir() => root.to_owned(),
                Some(_) => root.join(&entry.source),
            };
            let origin =
                Origin { root: root.to_owned(), place, digest: original.as_deref().map(digest) };
            by_root.entry(root).or_default().push((entry, origin));
        }

        // A run's flag was not kept. The narrowest that its documents show will do for new files.
        for (root, documents) in &by_root {
            self.roots.entry(PathBuf::from(root)).or_default();
            let by_flag = documents.iter().filter(|(entry, _)| !entry.grant.is_own);
            let flag =
                by_flag.fold(Readers::Everyone, |flag, (entry, _)| flag.and(&entry.grant.readers));
            if flag != Readers::Everyone {
                self.rules.at(root).flag.get_or_insert(flag);
            }
        }
        for (Entry { source, grant, .. }, origin) in by_root.into_values().flatten() {
            let Origin { root, place, digest } = &origin;
            if grant.is_own {
                let under = self.rules.under(place);
                let held = Held { readers: grant.readers.clone(), under, from: place.clone() };
                self.rules.at(place).sidecar =
                    Some(Said { held, stamp: String::new(), is_lost: false });
                digest.iter().for_each(|digest| self.claim(place, digest));
            } else if self.rules.governing(place) == Some(root)
                && self.rules.above(place) != grant.readers
                && place != root
            {
                let rule = self.rules.at(place);
                rule.flag = Some(grant.readers.clone());
                rule.is_flag_inherited = true;
            }
            self.origins.insert(source.clone(), origin);
        }
        Ok(())
    }
}
