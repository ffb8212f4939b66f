//! The versions of the database's schema and of the index's terms, kept in `PRAGMA user_version`.
//! A released step never changes; a change is a new step.

use std::path::Path;

use anyhow::{Result, ensure};
use rusqlite::{Connection, TransactionBehavior};

use crate::store::random_key;

const STEPS: [&str; 3] = [
    include_str!("migrations/1.sql"),
    include_str!("migrations/2.sql"),
    include_str!("migrations/3.sql"),
];

const NOTES_OF_FORMAT_1: &str = "SELECT collection, 'former:' || source AS key,
    json_object('principals', json(principals), 'is_own', json(iif(own_readers, 'true', 'false'))) AS value
    FROM former_grants";

/// Zero for a new database.
pub fn version(connection: &Connection) -> Result<usize> {
    let found: u32 = connection.pragma_query_value(None, "user_version", |row| row.get(0))?;
    ensure!(
        found as usize <= STEPS.len(),
        "it has format {found}, and this release reads {}; use a newer filterc-server",
        STEPS.len()
    );
    Ok(found as usize)
}

/// The table of notes, or what stands in for it until a writer has migrated the store.
pub fn notes(connection: &Connection) -> Result<String> {
    Ok(if version(connection)? == 1 { format!("({NOTES_OF_FORMAT_1})") } else { "notes".into() })
}

/// Takes the missing steps in one transaction.
pub fn run(connection: &mut Connection, folder: &Path) -> Result<()> {
    if version(connection)? == STEPS.len() {
        return Ok(());
    }
    // Switching to WAL does not wait for another process that is doing the same.
    let setting_up = std::fs::File::create(folder.join("setup.lock"))?;
    setting_up.lock()?;
    connection.pragma_update(None, "journal_mode", "wal")?;
    let transaction = connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
    for step in &STEPS[version(&transaction)?..] {
        transaction.execute_batch(&step.replace("{NOTES_OF_FORMAT_1}", NOTES_OF_FORMAT_1))?;
    }
    transaction
        .execute("INSERT OR IGNORE INTO settings VALUES ('link_key', ?1)", [random_key()?])?;
    transaction.pragma_update(None, "user_version", STEPS.len() as u32)?;
    Ok(transaction.commit()?)
}
