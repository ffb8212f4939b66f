//! The zip archive that an office file is.

use std::io::{self, Cursor, Read};

use anyhow::{Context, Result, bail, ensure};
use zip::ZipArchive;

const MAX_UNPACKED_BYTES: u64 = 256 << 20;

pub struct Package<'a>(ZipArchive<Cursor<&'a [u8]>>);

impl<'a> Package<'a> {
    pub fn open(bytes: &'a [u8]) -> Result<Self> {
        // An encrypted file comes in the container of the old formats.
        ensure!(
            !bytes.starts_with(b"\xD0\xCF\x11\xE0"),
            "it is encrypted with a password, or in an old Office format"
        );
        let mut package = Self(
            ZipArchive::new(Cursor::new(bytes))
                .context("it is broken, or not what its name says")?,
        );
        if package
            .optional("META-INF/manifest.xml")?
            .is_some_and(|manifest| manifest.contains("encryption-data"))
        {
            bail!("it is encrypted with a password");
        }
        // Counted by unpacking, because the sizes that an archive states may lie.
        let mut room = MAX_UNPACKED_BYTES;
        for index in 0..package.0.len() {
            let size = io::copy(&mut package.0.by_index(index)?.take(room + 1), &mut io::sink())
                .context("it is broken")?;
            room =
                room.checked_sub(size).context("it unpacks to more than the limit of 256 MiB")?;
        }
        Ok(package)
    }

    pub fn optional(&mut self, name: &str) -> Result<Option<String>> {
        let Ok(part) = self.0.by_name(name) else { return Ok(None) };
        let mut bytes = Vec::new();
        part.take(MAX_UNPACKED_BYTES).read_to_end(&mut bytes).context("it is broken")?;
        Ok(Some(crate::decode::decode(&bytes)?.text))
    }

    pub fn part(&mut self, name: &str) -> Result<String> {
        self.optional(name)?
            .with_context(|| format!("it is broken, or not what its name says: {name} is missing"))
    }
}
