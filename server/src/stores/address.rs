//! Which store is meant.

use std::path::{Path, PathBuf};

use anyhow::Result;

use super::Store;
use super::embedded::Embedded;
use super::postgres::Postgres;

/// It has no `Debug` or `Display`, since a URL may hold a password.
#[derive(Clone)]
pub enum Address {
    Folder(PathBuf),
    Database(String),
}

impl Address {
    /// Anything that looks like a URL is taken for one, so that no password names a folder.
    pub fn new(text: PathBuf) -> Self {
        match text.to_str() {
            Some(url) if url.contains("://") => Self::Database(url.into()),
            _ => Self::Folder(text),
        }
    }

    pub fn folder(&self) -> Option<&Path> {
        match self {
            Self::Folder(folder) => Some(folder),
            Self::Database(_) => None,
        }
    }

    pub fn open(&self) -> Result<Box<dyn Store>> {
        Ok(match self {
            Self::Folder(folder) => Box::new(Embedded::open(folder)?),
            Self::Database(url) => Box::new(Postgres::open(url)?),
        })
    }

    pub fn has_store(&self) -> Result<bool> {
        match self {
            Self::Folder(folder) => Ok(Embedded::is_in(folder)),
            Self::Database(url) => Postgres::is_at(url),
        }
    }

    /// Opens the store, making it first if there is none.
    pub fn create(&self) -> Result<Box<dyn Store>> {
        Ok(match self {
            Self::Folder(folder) => Box::new(Embedded::create(folder)?),
            Self::Database(url) => Box::new(Postgres::create(url)?),
        })
    }
}
