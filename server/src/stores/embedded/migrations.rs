//! The versions of the database's schema and of the index's terms, kept in `PRAGMA user_version`.
//! A released step never changes; a change is a new step.

use std::path::Path;

use anyhow::Result;
use rusqlite::{Connection, TransactionBehavior};

use super::datasets;
use crate::crypto::random_key;
use crate::stores::{NAMES_TABLES, check_format};

const STEPS: [&str; 4] = [
    include_str!("migrations/1.sql"),
    include_str!("migrations/2.sql"),
    include_str!("migrations/3.sql"),
    include_str!("migrations/4.sql"),
];

const NOTES_OF_FORMAT_1: &str = "SELECT collection, 'former:' || source AS key,
    json_object('principals', json(principals), 'is_own', json(iif(own_readers, 'true', 'false'))) AS value
    FROM former_grants";

/// Zero for a new database.
pub fn version(connection: &Connection) -> Result<usize> {
    let found: u32 = connection.pragma_query_value(None, "user_version", |row| row.get(0))?;
    check_format(found as usize, STEPS.len())
}

/// The table of notes, or what stands in for it until a writer has migrated the store.
pub fn notes(connection: &Connection) -> Result<String> {
    Ok(if version(connection)? == 1 { format!("({NOTES_OF_FORMAT_1})") } else { "notes".into() })
}

pub fn has_names(connection: &Connection) -> Result<bool> {
    Ok(version(connection)? >= NAMES_TABLES)
}

/// Makes a database under another name first, so that one of this name is never half made.
pub fn create(path: &Path) -> Result<()> {
    let setting_up = std::fs::File::create(path.with_file_name("setup.lock"))?;
    setting_up.lock()?;
    if !path.exists() {
        let draft = path.with_extension("new");
        for stale in ["new", "new-journal", "new-wal", "new-shm"] {
            let _ = std::fs::remove_file(path.with_extension(stale));
        }
        let mut connection = Connection::open(&draft)?;
        // SQLite gives its journals the same mode.
        super::privacy::close(&draft)?;
        run(&mut connection)?;
        connection.pragma_update(None, "journal_mode", "wal")?;
        connection.close().map_err(|(_, error)| error)?;
        std::fs::rename(draft, path)?;
    }
    Ok(())
}

/// Takes the missing steps in one transaction.
pub fn run(connection: &mut Connection) -> Result<()> {
    if version(connection)? == STEPS.len() {
        return Ok(());
    }
    let transaction = connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
    for step in &STEPS[version(&transaction)?..] {
        transaction.execute_batch(&step.replace("{NOTES_OF_FORMAT_1}", NOTES_OF_FORMAT_1))?;
    }
    if !has_names(&transaction)? {
        datasets::name_all(&transaction)?;
    }
    transaction
        .execute("INSERT OR IGNORE INTO settings VALUES ('link_key', ?1)", [random_key()?])?;
    transaction.pragma_update(None, "user_version", STEPS.len() as u32)?;
    Ok(transaction.commit()?)
}
