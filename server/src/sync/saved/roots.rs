//! Which earlier run a given path goes on from: of the same folder, of one above, or of a share
//! that is now mounted elsewhere.

use std::path::{Path, PathBuf};

use super::{Origin, SavedState};
use crate::crypto::digest;
use crate::sync::share::{Given, Scope, is_gone, read_file, walk};

/// So many files are compared to tell whether a folder is an earlier one under a new path.
const SAMPLE: usize = 20;

impl SavedState {
    /// Without a `prefix`, a root keeps the one that it has.
    pub fn locate(&mut self, given: &Given, prefix: Option<&str>) -> Scope {
        let place = &given.place;
        let root = self.root_of(given, prefix).unwrap_or_else(|| {
            let mut others = self.roots.keys().filter(|root| *root != place);
            let old = others.find(|root| self.has_moved(root, given));
            if let Some(old) = old.cloned() {
                self.move_root(&old, place);
            }
            place.clone()
        });
        let known = self.roots.entry(root.clone()).or_default();
        if let Some(prefix) = prefix {
            prefix.clone_into(known);
        }
        Scope { given: given.clone(), root, prefix: known.clone() }
    }

    /// The nearest root with documents whose run covers this path under the same names.
    fn root_of(&self, given: &Given, prefix: Option<&str>) -> Option<PathBuf> {
        let covers = |root: &&Path| {
            let Some(known) = self.roots.get(*root) else { return false };
            let is_reached = !given.is_lines && walk::reaches(root, &given.place);
            let is_named_alike = prefix.is_none_or(|prefix| prefix == known);
            self.documents_of(root).next().is_some()
                && (*root == given.place || is_reached && is_named_alike)
        };
        given.place.ancestors().find(covers).map(Path::to_owned)
    }

    fn documents_of(&self, root: &Path) -> impl Iterator<Item = &Origin> {
        self.origins.values().filter(move |origin| origin.root == root)
    }

    /// Whether none of a root's files is left, and the given path has them.
    fn has_moved(&self, old: &Path, given: &Given) -> bool {
        let documents: Vec<_> = self.documents_of(old).collect();
        if documents.is_empty() || !documents.iter().all(|origin| is_gone(origin.file())) {
            return false;
        } else if documents[0].is_lines() || given.is_lines {
            return documents[0].is_lines()
                && given.is_lines
                && old.file_name() == given.place.file_name();
        }
        // Of the files that go by the same names there, at least half must be the same.
        let is_same = |origin: &&Origin| {
            let place = moved(&origin.place, old, &given.place).filter(|place| place.is_file())?;
            let bytes =
                read_file(&place, self.rules.settings(&origin.place).max_file_bytes()).ok()?;
            let is_named_alike = place.file_name() == origin.place.file_name();
            Some(is_named_alike && origin.digest == Some(digest(&bytes)))
        };
        let compared: Vec<_> = documents.iter().filter_map(is_same).take(SAMPLE).collect();
        let same = compared.iter().filter(|is_same| **is_same).count();
        same > 0 && 2 * same >= compared.len()
    }

    fn move_root(&mut self, old: &Path, new: &Path) {
        let inherited = old.parent().map(|above| self.rules.verdict(above).readers);
        self.roots.remove(new);
        self.rename(|place| moved(place, old, new));
        // A sidecar above the old path has not come along.
        if self.rules.get(new).is_none_or(|rule| rule.flag.is_none()) {
            self.rules.carry(new, &inherited.unwrap_or_default());
        }
    }
}

fn moved(place: &Path, old: &Path, new: &Path) -> Option<PathBuf> {
    Some(new.components().chain(place.strip_prefix(old).ok()?.components()).collect())
}
