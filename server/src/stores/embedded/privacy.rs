//! Keeps a store's files to their owner, since they hold every document.

use std::io;
use std::path::Path;

/// Closes our entries, and the folder too unless it also holds someone else's.
pub fn close_store(folder: &Path) -> io::Result<()> {
    let mut is_all_ours = true;
    for entry in folder.read_dir()? {
        let entry = entry?;
        let name = entry.file_name().to_string_lossy().into_owned();
        let is_lock = ["setup.lock", "turn.lock", "write.lock"].contains(&name.as_str());
        let is_index = name.starts_with("index-") && entry.path().is_dir();
        if is_lock || is_index || name.starts_with("store.sqlite") || name.starts_with("store.new")
        {
            close(&entry.path())?;
        } else {
            is_all_ours = false;
        }
    }
    if is_all_ours { close(folder) } else { Ok(()) }
}

#[cfg(unix)]
pub fn close(path: &Path) -> io::Result<()> {
    use std::os::unix::fs::PermissionsExt;
    let outcome = path.metadata().and_then(|facts| match facts.permissions().mode() {
        mode if mode & 0o077 == 0 => Ok(()),
        mode => std::fs::set_permissions(path, PermissionsExt::from_mode(mode & !0o077)),
    });
    // Another process may just have removed it.
    outcome
        .or_else(|error| if error.kind() == io::ErrorKind::NotFound { Ok(()) } else { Err(error) })
}

#[cfg(not(unix))]
pub fn close(_path: &Path) -> io::Result<()> {
    Ok(())
}
