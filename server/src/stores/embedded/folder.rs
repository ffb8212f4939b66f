//! The store's folder: its database, and an index for each collection.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use parking_lot::Mutex;
use rusqlite::config::DbConfig;
use rusqlite::{Connection, OpenFlags};

use super::open_index::OpenIndex;
use super::{migrations, privacy};
use crate::stores::pool::{Lease, Pool, Pooled};

pub const DATABASE: &str = "store.sqlite";

pub struct Embedded {
    pub folder: PathBuf,
    pool: Pool<Connection>,
    indexes: Mutex<HashMap<i64, Arc<OpenIndex>>>,
}

impl Embedded {
    pub fn is_in(folder: &Path) -> bool {
        folder.join(DATABASE).is_file()
    }

    pub fn open(folder: &Path) -> Result<Self> {
        let shown = folder.display();
        ensure!(
            Self::is_in(folder),
            "there is no store in {shown}; `filterc-server ingest` makes one"
        );
        Self::create(folder)
    }

    /// Opens the store, making it first if there is none.
    pub fn create(folder: &Path) -> Result<Self> {
        let store =
            Self { folder: folder.to_owned(), pool: Pool::new(), indexes: Mutex::default() };
        store.initialise().context(format!("cannot open the store in {}", folder.display()))?;
        Ok(store)
    }

    fn initialise(&self) -> Result<()> {
        let mut folder = std::fs::DirBuilder::new();
        #[cfg(unix)]
        std::os::unix::fs::DirBuilderExt::mode(&mut folder, 0o700);
        folder.recursive(true).create(&self.folder)?;
        // A backup on a read-only drive must still open.
        if let Err(cause) = privacy::close_store(&self.folder) {
            let folder = self.folder.display();
            crate::terminal::note(&format!(
                "warning: others may read the store in {folder}: {cause}"
            ));
        }

        if !Self::is_in(&self.folder) {
            migrations::create(&self.folder.join(DATABASE))?;
        }
        // A database gets its name only when it is whole, so this one has lost its content.
        ensure!(
            migrations::version(&self.connect()?)? > 0,
            "{DATABASE} is empty; restore it from a backup, or delete the folder and ingest again"
        );
        Ok(())
    }

    pub fn connect(&self) -> Result<Connection> {
        let flags = OpenFlags::default() - OpenFlags::SQLITE_OPEN_CREATE;
        let connection = Connection::open_with_flags(self.folder.join(DATABASE), flags)?;
        // Otherwise SQLite plans a cached statement anew for each set of values.
        connection.set_db_config(DbConfig::SQLITE_DBCONFIG_ENABLE_QPSG, true)?;
        connection.busy_timeout(Duration::from_secs(60))?;
        connection
            .execute_batch("PRAGMA foreign_keys = on; PRAGMA journal_size_limit = 67108864")?;
        Ok(connection)
    }

    pub fn lease(&self) -> Result<Lease<'_, Connection>> {
        self.pool.idle().map_or_else(|| Ok(self.pool.adopt(self.connect()?)), Ok)
    }

    pub fn index_folder(&self, collection: i64) -> PathBuf {
        self.folder.join(format!("index-{collection}"))
    }

    pub fn index(&self, collection: i64) -> Arc<OpenIndex> {
        let mut indexes = self.indexes.lock();
        if !indexes.contains_key(&collection) {
            indexes.retain(|id, _| self.index_folder(*id).exists());
        }
        let open = || Arc::new(OpenIndex::new(&self.index_folder(collection)));
        Arc::clone(indexes.entry(collection).or_insert_with(open))
    }
}

impl Pooled for Connection {
    fn reset(&self) -> bool {
        self.is_autocommit() || self.execute_batch("ROLLBACK").is_ok()
    }
}
