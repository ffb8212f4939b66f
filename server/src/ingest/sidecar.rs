//! `NAME.meta.json` beside a file: its readers and extra metadata.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Deserializer};
use serde_json::{Map, Value};

use crate::access::Readers;
use crate::decode;

const SUFFIX: &str = ".meta.json";

/// Unknown keys are refused, because a misspelt `readers` would leave a document open.
#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields, expecting = r#"an object with "readers" or "metadata""#)]
pub struct Sidecar {
    #[serde(default, deserialize_with = "never_null")]
    pub readers: Option<Readers>,
    #[serde(default)]
    pub metadata: Map<String, Value>,
}

fn never_null<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<Readers>, D::Error> {
    Readers::deserialize(deserializer).map(Some)
}

/// The file that `path` is the sidecar of, if it is one.
pub fn owner(path: &Path) -> Option<PathBuf> {
    path.to_str()?.strip_suffix(SUFFIX).map(PathBuf::from)
}

pub fn read(file: &Path) -> Result<Sidecar> {
    let path = file.with_added_extension(&SUFFIX[1..]);
    let read = || match path.symlink_metadata() {
        Err(error)
            if matches!(
                error.kind(),
                std::io::ErrorKind::NotFound | std::io::ErrorKind::InvalidFilename
            ) =>
        {
            let misnamed = file.with_extension(&SUFFIX[1..]);
            ensure!(
                !misnamed.exists(),
                "{} must have the file's whole name",
                misnamed.file_name().unwrap_or_default().display()
            );
            Ok(Sidecar::default())
        }
        _ => {
            let text = decode::read_exactly(&path)?;
            ensure!(text.trim_start().starts_with('{'), "it is no JSON object");
            let sidecar: Sidecar = serde_json::from_str(&text)?;
            ensure!(
                !sidecar.metadata.contains_key("readers"),
                r#""readers" belongs beside "metadata", not in it"#
            );
            Ok(sidecar)
        }
    };
    read().context("its sidecar cannot be read")
}
