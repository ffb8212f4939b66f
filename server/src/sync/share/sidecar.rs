//! `NAME.meta.json` beside a file or folder, and `.meta.json` inside a folder: readers and metadata.

use std::collections::{HashMap, HashSet};
use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use serde::{Deserialize, Deserializer};
use serde_json::{Map, Value};
use unicode_normalization::UnicodeNormalization;

use super::{Given, is_gone};
use crate::access::Readers;
use crate::crypto::digest;

/// The second is what Notepad makes of the first.
const SUFFIXES: [&str; 2] = [".meta.json", ".meta.json.txt"];

/// What the sidecars of one place, or the lines of one source, say now.
#[derive(Clone, Default)]
pub struct Word {
    pub readers: Option<Readers>,
    pub metadata: Map<String, Value>,
    /// Changes with what they say. Empty if there are none.
    pub stamp: String,
    /// Why it is not known what they mean.
    pub doubt: Option<String>,
}

/// Unknown keys are refused, because a misspelt `readers` would leave a document open.
#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = r#"an object with "readers" or "metadata""#)]
struct Sidecar {
    #[serde(default, deserialize_with = "never_null")]
    readers: Option<Readers>,
    #[serde(default)]
    metadata: Map<String, Value>,
}

pub fn never_null<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<Readers>, D::Error> {
    Readers::deserialize(deserializer).map(Some)
}

/// Readers among metadata would restrict nothing, and be shown to all.
pub fn check_metadata<'a>(mut keys: impl Iterator<Item = &'a String>) -> Result<()> {
    let has_readers = keys.any(|key| key.trim().eq_ignore_ascii_case("readers"));
    ensure!(!has_readers, r#""readers" belongs beside "metadata", not in it"#);
    Ok(())
}

/// The name that a sidecar is for, if this is one. It is empty for the folder itself.
pub fn owner(name: &OsStr) -> Option<&str> {
    let name = name.to_str()?;
    SUFFIXES.iter().find_map(|suffix| {
        let (owner, ending) = name.split_at_checked(name.len().checked_sub(suffix.len())?)?;
        ending.eq_ignore_ascii_case(suffix).then_some(owner)
    })
}

/// The same for names that Windows or macOS take for one.
fn folded(name: &str) -> String {
    name.to_lowercase().nfc().collect()
}

/// Finds and reads sidecars. It lists each folder once.
#[derive(Default)]
pub struct Sidecars {
    /// `None` for a folder that cannot be listed.
    folders: HashMap<PathBuf, Option<Folder>>,
    /// For places that were given by a link, where that lies.
    links: HashMap<PathBuf, PathBuf>,
}

#[derive(Default)]
struct Folder {
    names: HashSet<String>,
    folded_names: HashSet<String>,
    /// The names of its sidecars, by the folded name of their owner.
    sidecars: HashMap<String, Vec<String>>,
}

impl Folder {
    fn list(path: &Path) -> std::io::Result<Self> {
        let mut folder = Self::default();
        for entry in path.read_dir()? {
            let Ok(name) = entry?.file_name().into_string() else { continue };
            if let Some(owner) = owner(name.as_ref()) {
                folder.sidecars.entry(folded(owner)).or_default().push(name);
            } else {
                folder.folded_names.insert(folded(&name));
                folder.names.insert(name);
            }
        }
        folder.sidecars.values_mut().for_each(|names| names.sort());
        Ok(folder)
    }

    /// A sidecar that is spelt exactly like one entry belongs to that alone.
    fn sidecars_of(&self, name: &str) -> impl Iterator<Item = &String> {
        self.sidecars.get(&folded(name)).into_iter().flatten().filter(move |sidecar| {
            owner(sidecar.as_ref())
                .is_some_and(|owner| owner == name || !self.names.contains(owner))
        })
    }
}

impl Sidecars {
    pub fn new<'a>(paths: impl Iterator<Item = &'a Given>) -> Self {
        let mut sidecars = Self::default();
        for given in paths {
            // Without a trailing slash, which would follow the link.
            let typed: PathBuf = given.typed.components().collect();
            if let Some(link) = std::path::absolute(&typed).ok().filter(|_| typed.is_symlink()) {
                sidecars.links.insert(given.place.clone(), link);
            }
        }
        sidecars
    }

    pub fn has_owner(&mut self, sidecar: &Path) -> bool {
        let name = sidecar.file_name().and_then(owner).unwrap_or_default();
        let folder = sidecar.parent().and_then(|parent| self.folder(parent));
        name.is_empty() || folder.is_some_and(|folder| folder.folded_names.contains(&folded(name)))
    }

    /// Where several sidecars name readers, only those whom all name are.
    pub fn word(&mut self, place: &Path) -> Word {
        let mut word = Word::default();
        let is_folder = place.is_dir();
        let mut paths = Vec::new();
        let link = self.links.get(place).cloned();
        for named in std::iter::once(place).chain(link.as_deref()) {
            if let Some((parent, name)) =
                named.parent().zip(named.file_name().and_then(OsStr::to_str))
            {
                paths.extend(self.find(parent, name));
            }
        }
        if is_folder {
            paths.extend(self.find(place, ""));
        } else if let Some(misnamed) = self.misnamed(place).filter(|_| paths.is_empty()) {
            word.doubt = Some(format!(
                "its sidecar cannot be read: {misnamed} must have the file's whole name"
            ));
        }
        for path in paths {
            match read(&path) {
                Ok((Sidecar { readers, metadata }, stamp)) => {
                    word.readers =
                        [word.readers, readers].into_iter().flatten().reduce(|a, b| a.and(&b));
                    word.metadata.extend(metadata);
                    word.stamp += &stamp;
                }
                Err(cause) if is_folder => {
                    word.doubt =
                        Some(format!("the sidecar {} cannot be read: {cause:#}", path.display()));
                }
                Err(cause) => word.doubt = Some(format!("its sidecar cannot be read: {cause:#}")),
            }
        }
        word
    }

    fn folder(&mut self, path: &Path) -> Option<&Folder> {
        self.folders.entry(path.to_owned()).or_insert_with(|| Folder::list(path).ok()).as_ref()
    }

    fn find(&mut self, folder: &Path, name: &str) -> Vec<PathBuf> {
        match self.folder(folder) {
            Some(listed) => listed.sidecars_of(name).map(|sidecar| folder.join(sidecar)).collect(),
            // A folder above the share may let us through without showing what it holds.
            None => {
                let usual = folder.join(format!("{name}{}", SUFFIXES[0]));
                Vec::from_iter(usual.exists().then_some(usual))
            }
        }
    }

    /// `plan.meta.json` beside `plan.pdf`, where nothing is called `plan`.
    fn misnamed(&mut self, file: &Path) -> Option<String> {
        let stem = folded(file.file_stem().filter(|_| file.extension().is_some())?.to_str()?);
        let folder = self.folder(file.parent()?)?;
        let sidecar = folder.sidecars.get(&stem)?.first()?;
        (!folder.folded_names.contains(&stem) && !is_gone(file)).then(|| sidecar.clone())
    }
}

fn read(path: &Path) -> Result<(Sidecar, String)> {
    let text = filterc_documents::read_unicode(path)?;
    ensure!(text.trim_start().starts_with('{'), "it is no JSON object");
    let sidecar: Sidecar = serde_json::from_str(&text)?;
    check_metadata(sidecar.metadata.keys())?;
    Ok((sidecar, digest(text.as_bytes())))
}
