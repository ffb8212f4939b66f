//! The zip archive that an office file is, unpacked so that its parts can be mended.

use std::collections::BTreeMap;
use std::io::{Cursor, Read, Write};

use anyhow::{Context, Result, ensure};
use roxmltree::Node;
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, ZipArchive, ZipWriter};

use super::xml::{self, Edits, attribute};
use crate::decode::decode_as;

/// How the files of the old Office formats start, and encrypted ones of the new.
pub const COMPOUND_FILE: &[u8] = b"\xD0\xCF\x11\xE0";
const MAX_UNPACKED_BYTES: u64 = 256 << 20;

pub struct Package(BTreeMap<String, Vec<u8>>);

/// What a part refers to.
pub struct Relation {
    pub id: String,
    /// The last word of its type, such as `notesSlide`.
    pub kind: String,
    pub path: String,
}

impl Package {
    pub fn open(bytes: &[u8]) -> Result<Self> {
        let is_compound = bytes.starts_with(COMPOUND_FILE);
        ensure!(!is_compound, "it is encrypted with a password, or in an old Office format");
        let mut archive = ZipArchive::new(Cursor::new(bytes))
            .context("it is broken, or not what its name says")?;
        let mut parts = BTreeMap::new();
        let mut room = MAX_UNPACKED_BYTES;
        for index in 0..archive.len() {
            let mut part = archive.by_index(index)?;
            let mut bytes = Vec::new();
            // Counted by unpacking, because the sizes that an archive states may lie.
            let size =
                part.by_ref().take(room + 1).read_to_end(&mut bytes).context("it is broken")?;
            room = (room.checked_sub(size as u64))
                .context("it unpacks to more than the limit of 256 MiB")?;
            parts.insert(part.name()?.replace('\\', "/"), bytes);
        }
        let package = Self(parts);
        let is_encrypted = package.contains("META-INF/manifest.xml", "encryption-data");
        ensure!(!is_encrypted, "it is encrypted with a password");
        Ok(package)
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.0.keys().map(String::as_str)
    }

    pub fn bytes(&self, name: &str) -> Option<&[u8]> {
        let alike = || self.0.iter().find(|(own, _)| own.eq_ignore_ascii_case(name));
        self.0.get(name).or_else(|| Some(alike()?.1)).map(Vec::as_slice)
    }

    pub fn contains(&self, name: &str, word: &str) -> bool {
        self.bytes(name).is_some_and(|bytes| String::from_utf8_lossy(bytes).contains(word))
    }

    pub fn optional(&self, name: &str) -> Result<Option<String>> {
        let decoded = self.bytes(name).map(|bytes| decode_as(encoding_rs::UTF_8, bytes));
        Ok(decoded.transpose()?.map(|decoded| decoded.text))
    }

    pub fn part(&self, name: &str) -> Result<String> {
        self.optional(name)?
            .with_context(|| format!("it is broken, or not what its name says: {name} is missing"))
    }

    /// The path of an OOXML file's main part, which must lie in this folder.
    pub fn main_part(&self, usual: &str) -> Result<String> {
        let folder = usual.split_inclusive('/').next().unwrap_or_default();
        let is_main = |own: &Relation| own.kind == "officeDocument" && own.path.starts_with(folder);
        let named = self.relations("")?.into_iter().find(is_main);
        Ok(named.map_or(usual.to_owned(), |main| main.path))
    }

    pub fn relations(&self, part: &str) -> Result<Vec<Relation>> {
        let (folder, file) = part.split_at(part.rfind('/').map_or(0, |slash| slash + 1));
        let Some(xml) = self.optional(&format!("{folder}_rels/{file}.rels"))? else {
            return Ok(Vec::new());
        };
        let resolve = |target: &str| {
            let mut path = Vec::new();
            let start = if target.starts_with('/') { "" } else { folder };
            for step in start.split('/').chain(target.split('/')) {
                match step {
                    "" | "." => {}
                    ".." => drop(path.pop()),
                    _ => path.push(step),
                }
            }
            percent_encoding::percent_decode_str(&path.join("/")).decode_utf8_lossy().into_owned()
        };
        let relation = |node| {
            Some(Relation {
                id: attribute(node, "Id")?.to_owned(),
                kind: attribute(node, "Type")?.rsplit('/').next()?.to_owned(),
                path: resolve(attribute(node, "Target")?),
            })
        };
        Ok(xml::parse(&xml)?.descendants().filter_map(relation).collect())
    }

    /// Shows `mend` each node of an XML part, and makes the edits.
    pub fn mend(
        &mut self,
        name: &str,
        mut mend: impl FnMut(Node<'_, '_>, &mut Edits),
    ) -> Result<()> {
        let text = self.part(name)?;
        let mut edits = Edits::default();
        xml::parse(&text)?.descendants().for_each(|node| mend(node, &mut edits));
        if let Some(mended) = edits.apply(&text) {
            // Its declaration may name another encoding than the one that it has now.
            let body = mended.strip_prefix("<?xml ").and_then(|rest| rest.split_once("?>"));
            self.0.retain(|own, _| !own.eq_ignore_ascii_case(name));
            self.0.insert(name.to_owned(), body.map_or(&*mended, |(_, body)| body).into());
        }
        Ok(())
    }

    /// For a library to read, without the pictures' bytes.
    pub fn into_archive(self) -> Result<Vec<u8>> {
        let mut archive = ZipWriter::new(Cursor::new(Vec::new()));
        let stored = SimpleFileOptions::default().compression_method(CompressionMethod::Stored);
        for (name, bytes) in self.0 {
            let is_picture = name.contains("/media/") || name.starts_with("Pictures/");
            archive.start_file(name, stored)?;
            archive.write_all(if is_picture { &[] } else { &bytes })?;
        }
        Ok(archive.finish()?.into_inner())
    }
}
