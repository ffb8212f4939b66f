//! An index's folder for its writer. A merge goes through all of its segments, and mapped files would
//! stay in the process's memory; these are read piece by piece.

use std::io;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::Result;
use tantivy::directory::error::{DeleteError, LockError, OpenReadError, OpenWriteError};
use tantivy::directory::{
    DirectoryLock, FileHandle, FileSlice, Lock, MmapDirectory, OwnedBytes, WatchCallback,
    WatchHandle, WritePtr,
};
use tantivy::{Directory, HasLen};

#[derive(Clone, Debug)]
pub struct Unmapped {
    folder: PathBuf,
    /// For all but reading.
    usual: MmapDirectory,
}

impl Unmapped {
    pub fn open(folder: &Path) -> Result<Self> {
        Ok(Self { folder: folder.to_owned(), usual: MmapDirectory::open(folder)? })
    }
}

impl Directory for Unmapped {
    fn get_file_handle(&self, path: &Path) -> Result<Arc<dyn FileHandle>, OpenReadError> {
        match FileSlice::open(&self.folder.join(path)) {
            Ok(file) => Ok(Arc::new(Pieces(file))),
            Err(error) if error.kind() == io::ErrorKind::NotFound => {
                Err(OpenReadError::FileDoesNotExist(path.to_owned()))
            }
            Err(error) => Err(OpenReadError::wrap_io_error(error, path.to_owned())),
        }
    }

    fn delete(&self, path: &Path) -> Result<(), DeleteError> {
        self.usual.delete(path)
    }

    fn exists(&self, path: &Path) -> Result<bool, OpenReadError> {
        self.usual.exists(path)
    }

    fn open_write(&self, path: &Path) -> Result<WritePtr, OpenWriteError> {
        self.usual.open_write(path)
    }

    fn atomic_read(&self, path: &Path) -> Result<Vec<u8>, OpenReadError> {
        self.usual.atomic_read(path)
    }

    fn atomic_write(&self, path: &Path, data: &[u8]) -> io::Result<()> {
        self.usual.atomic_write(path, data)
    }

    fn sync_directory(&self) -> io::Result<()> {
        self.usual.sync_directory()
    }

    fn acquire_lock(&self, lock: &Lock) -> Result<DirectoryLock, LockError> {
        self.usual.acquire_lock(lock)
    }

    fn watch(&self, callback: WatchCallback) -> tantivy::Result<WatchHandle> {
        self.usual.watch(callback)
    }
}

/// Tantivy's own reader of files fails on an empty range, which a merge may ask for.
#[derive(Debug)]
struct Pieces(FileSlice);

impl HasLen for Pieces {
    fn len(&self) -> usize {
        self.0.len()
    }
}

impl FileHandle for Pieces {
    fn read_bytes(&self, range: Range<usize>) -> io::Result<OwnedBytes> {
        if range.is_empty() { Ok(OwnedBytes::empty()) } else { self.0.read_bytes_slice(range) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_range_of_a_file_is_read_also_an_empty_one() {
        let folder = tempfile::tempdir().unwrap();
        std::fs::write(folder.path().join("a"), "abc").unwrap();
        let file = Unmapped::open(folder.path()).unwrap().get_file_handle(Path::new("a")).unwrap();
        for range in (0..=3).flat_map(|end| (0..=end).map(move |start| start..end)) {
            assert_eq!(file.read_bytes(range.clone()).unwrap().as_slice(), &b"abc"[range]);
        }
    }
}
