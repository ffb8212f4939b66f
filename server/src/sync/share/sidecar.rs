//! `NAME.meta.json` beside a file or folder, `.meta.json` inside a folder, and what looks like one.

use std::collections::{HashMap, HashSet};
use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::{Map, Value};

use super::Given;
use crate::access::Readers;
use crate::crypto::digest;
use crate::names::folded;

/// The second is what Notepad makes of the first.
const SUFFIXES: [&str; 2] = [".meta.json", ".meta.json.txt"];
/// A file with one of these words in its name may be meant as a sidecar.
const LOOKALIKES: [&str; 7] = ["meta", "metadata", "readers", "json", "jsn", "yaml", "yml"];
const MAX_LOOKALIKE_BYTES: u64 = 64 << 10;

/// The readers that a sidecar names.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Grant {
    pub readers: Readers,
    /// The path at which they replace those of the folder above.
    pub widen: Option<PathBuf>,
}

/// What the sidecars of one place, or the lines of one source, say now.
#[derive(Clone, Default)]
pub struct Found {
    pub grant: Option<Grant>,
    pub metadata: Map<String, Value>,
    /// Of what they say, if there are any.
    pub digest: Option<String>,
    pub warnings: Vec<String>,
    /// Why they cannot be read.
    pub error: Option<String>,
    /// Misnamed or orphaned sidecars that may be meant to restrict this place.
    pub strays: Vec<PathBuf>,
}

/// Unknown keys are refused, because a misspelt `readers` would leave a document open.
#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = r#"an object with "readers" or "metadata""#)]
struct Sidecar {
    version: Option<u32>,
    #[serde(default, deserialize_with = "checked_readers")]
    readers: Option<Readers>,
    widen: Option<PathBuf>,
    #[serde(default)]
    metadata: Map<String, Value>,
}

/// Refuses `null`, and several names inside one.
pub fn checked_readers<'de, D: Deserializer<'de>>(input: D) -> Result<Option<Readers>, D::Error> {
    Readers::deserialize(input)?.checked().map(Some).map_err(serde::de::Error::custom)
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

/// Finds and reads sidecars. It lists each folder once.
#[derive(Default)]
pub struct Sidecars {
    /// `None` for a folder that cannot be listed.
    folders: HashMap<PathBuf, Option<Folder>>,
    /// For places that were given by a link, where that lies.
    links: HashMap<PathBuf, PathBuf>,
    roots: Vec<PathBuf>,
}

#[derive(Default)]
struct Folder {
    names: HashSet<String>,
    /// The names of its sidecars, by the folded name of their owner.
    sidecars: HashMap<String, Vec<String>>,
    /// The names of possible strays, by the folded name or stem of the entry that they are named
    /// after. Those under `None` may be meant for anything in the folder.
    strays: HashMap<Option<String>, Vec<String>>,
}

impl Folder {
    fn list(path: &Path) -> std::io::Result<Self> {
        let mut folder = Self::default();
        let names = path.read_dir()?.map(|entry| Ok(entry?.file_name().into_string().ok()));
        let mut names =
            Vec::from_iter(names.collect::<std::io::Result<Vec<_>>>()?.into_iter().flatten());
        // What macOS and editors keep beside a file is no attempt to restrict.
        names.retain(|name| {
            !name.starts_with("._") && !name.ends_with('~') && !name.ends_with(".swp")
        });
        names.sort();
        let entries: HashSet<_> = names.iter().map(|name| folded(name)).collect();
        let documents = names.iter().filter(|name| named_after(name).is_none());
        let stems: HashSet<_> = documents.map(|name| stem(name)).collect();
        for name in names {
            let owner = owner(name.as_ref()).map(folded);
            let has_owner =
                owner.as_ref().is_some_and(|own| own.is_empty() || entries.contains(own));
            if let Some(meant) = owner.clone().or(named_after(&name)).filter(|_| !has_owner) {
                let meant = Some(meant).filter(|own| entries.contains(own) || stems.contains(own));
                folder.strays.entry(meant).or_default().push(name.clone());
            }
            match owner {
                Some(owner) => folder.sidecars.entry(owner).or_default().push(name),
                None => _ = folder.names.insert(name),
            }
        }
        Ok(folder)
    }

    /// A sidecar that is spelt exactly like one entry belongs to that alone.
    fn sidecars_of(&self, name: &str) -> impl Iterator<Item = &String> {
        self.sidecars.get(&folded(name)).into_iter().flatten().filter(move |sidecar| {
            owner(sidecar.as_ref()).is_some_and(|own| own == name || !self.names.contains(own))
        })
    }
}

fn stem(name: &str) -> String {
    folded(&Path::new(name).file_stem().unwrap_or_default().to_string_lossy())
}

/// If a name looks like a sidecar's, what stands before the word that makes it so.
fn named_after(name: &str) -> Option<String> {
    let name = folded(name);
    let is_gap = |c: char| !c.is_alphanumeric();
    let words: Vec<_> = name.split_inclusive(is_gap).collect();
    let at = words.iter().position(|word| LOOKALIKES.contains(&word.trim_end_matches(is_gap)))?;
    Some(words[..at].concat().trim_end_matches(['.', '_', '-', ' ']).to_owned())
}

/// Whether a stray may be an attempt to restrict. A document that only speaks of readers is none.
fn may_restrict(path: &Path) -> bool {
    if path.file_name().and_then(owner).is_some() {
        return !read(path)
            .is_ok_and(|(own, _)| own.readers.unwrap_or_default() == Readers::Everyone);
    }
    let is_document = filterc_documents::Format::of(path, &[]).is_ok();
    let is_small =
        path.metadata().is_ok_and(|own| own.is_file() && own.len() < MAX_LOOKALIKE_BYTES);
    if !is_small || is_document && super::extension(path) != "txt" {
        return false;
    }
    let Ok(bytes) = std::fs::read(path) else { return true };
    let text = encoding_rs::UTF_8.decode(&bytes).0.to_lowercase().replace([' ', '"', '\''], "");
    let has_readers = ["readers:", "reader:", "readers="].iter().any(|key| text.contains(key));
    has_readers && (!is_document || text.trim_start().starts_with('{'))
}

impl Sidecars {
    pub fn new(paths: &[Given], roots: Vec<PathBuf>) -> Self {
        let mut sidecars = Self { roots, ..Self::default() };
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
        let folder = sidecar.parent().and_then(|parent| self.folder(parent));
        let mut strays = folder.into_iter().flat_map(|folder| folder.strays.values()).flatten();
        !strays.any(|name| sidecar.ends_with(name))
    }

    /// Where several sidecars name readers, only those whom all name are.
    pub fn find(&mut self, place: &Path) -> Found {
        let mut found = Found::default();
        let is_folder = place.is_dir();
        let mut paths = Vec::new();
        let link = self.links.get(place).cloned();
        for named in std::iter::once(place).chain(link.as_deref()) {
            if let Some((parent, name)) =
                named.parent().zip(named.file_name().and_then(OsStr::to_str))
            {
                paths.extend(self.paths(parent, name));
                found.strays.extend(self.strays(parent, Some(folded(name))));
                found.strays.extend(self.strays(parent, Some(stem(name))));
            }
        }
        if is_folder {
            paths.extend(self.paths(place, ""));
        }
        // The folders above the share hold other people's files.
        if is_folder && self.roots.iter().any(|root| place.starts_with(root)) {
            found.strays.extend(self.strays(place, None));
        }
        for path in paths {
            match read(&path) {
                Ok((sidecar, text)) => found.add(sidecar, &text),
                Err(cause) if is_folder => {
                    let path = path.display();
                    found.error = Some(format!("the sidecar {path} cannot be read: {cause:#}"));
                }
                Err(cause) => found.error = Some(format!("its sidecar cannot be read: {cause:#}")),
            }
        }
        found
    }

    fn folder(&mut self, path: &Path) -> Option<&Folder> {
        self.folders.entry(path.to_owned()).or_insert_with(|| Folder::list(path).ok()).as_ref()
    }

    fn paths(&mut self, folder: &Path, name: &str) -> Vec<PathBuf> {
        match self.folder(folder) {
            Some(listed) => listed.sidecars_of(name).map(|sidecar| folder.join(sidecar)).collect(),
            // A folder above the share may let us through without showing what it holds.
            None => {
                let usual = folder.join(format!("{name}{}", SUFFIXES[0]));
                Vec::from_iter(usual.exists().then_some(usual))
            }
        }
    }

    fn strays(&mut self, folder: &Path, meant: Option<String>) -> Vec<PathBuf> {
        let names = self.folder(folder).and_then(|listed| listed.strays.get(&meant));
        let paths = names.into_iter().flatten().map(|name| folder.join(name));
        paths.filter(|path| may_restrict(path)).collect()
    }
}

impl Found {
    fn add(&mut self, Sidecar { readers, widen, mut metadata, .. }: Sidecar, text: &str) {
        if let Some(readers) = readers {
            let grant =
                self.grant.get_or_insert(Grant { readers: readers.clone(), widen: widen.clone() });
            grant.readers = grant.readers.and(&readers);
            grant.widen.take_if(|own| Some(&*own) != widen.as_ref());
        }
        self.warnings.extend(filterc_documents::make_sortable(&mut metadata, text));
        self.metadata.extend(metadata);
        self.digest.get_or_insert_default().push_str(&digest(text.as_bytes()));
    }
}

fn read(path: &Path) -> Result<(Sidecar, String)> {
    let text = filterc_documents::read_unicode(path)?;
    ensure!(text.trim_start().starts_with('{'), "it is no JSON object");
    let sidecar: Sidecar = serde_json::from_str(&text)?;
    ensure!(sidecar.version.is_none_or(|version| version == 1), "its version is not 1");
    check_metadata(sidecar.metadata.keys())?;
    Ok((sidecar, text))
}
