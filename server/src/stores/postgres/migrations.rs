//! The versions of the database's schema. A released step never changes; a change is a new step.

use anyhow::{Context, Result, ensure};

use super::datasets;
use super::sql::Connection;
use crate::crypto::random_key;
use crate::stores::{NAMES_TABLES, check_format};

const STEPS: [&str; 4] = [
    include_str!("migrations/1.sql"),
    include_str!("migrations/2.sql"),
    include_str!("migrations/3.sql"),
    include_str!("migrations/4.sql"),
];
const NOTES_OF_FORMAT_1: &str = "SELECT collection, 'former:' || source AS key,
    json_build_object('principals', principals, 'is_own', own_readers)::text AS value
    FROM filterc.former_grants";
/// The first to have iterative index scans.
const PGVECTOR: [i32; 2] = [0, 8];
/// An advisory lock: "filterc" in ASCII, then a number.
const MIGRATING: i64 = 0x6669_6c74_6572_6301;

/// Zero if the database holds no store.
pub fn version(connection: &Connection) -> Result<usize> {
    let exists =
        "SELECT true FROM pg_tables WHERE schemaname = 'filterc' AND tablename = 'migrations'";
    if connection.value::<bool>(exists, &[])?.is_none() {
        return Ok(0);
    }
    let found: Option<i32> =
        connection.value("SELECT max(version) FROM filterc.migrations", &[])?;
    check_format(found.unwrap_or(0).try_into()?, STEPS.len())
}

/// The table of notes, or what stands in for it until a writer has migrated the store.
pub fn notes(connection: &Connection) -> Result<String> {
    Ok(match version(connection)? {
        1 => format!("({NOTES_OF_FORMAT_1}) AS notes"),
        _ => "filterc.notes".into(),
    })
}

pub fn has_names(connection: &Connection) -> Result<bool> {
    Ok(version(connection)? >= NAMES_TABLES)
}

/// Takes the missing steps in one transaction.
pub fn run(connection: &Connection) -> Result<()> {
    if version(connection)? == STEPS.len() {
        return Ok(());
    }
    connection.transaction(|| {
        connection.run("SELECT pg_advisory_xact_lock($1)", &[&MIGRATING])?;
        let found = version(connection)?;
        if found == 0 {
            prepare(connection)?;
        }
        for (number, step) in (1..).zip(STEPS).skip(found) {
            connection.script(&step.replace("{NOTES_OF_FORMAT_1}", NOTES_OF_FORMAT_1))?;
            connection.run("INSERT INTO filterc.migrations VALUES ($1)", &[&number])?;
        }
        if found < NAMES_TABLES {
            datasets::name_all(connection)?;
        }
        let key = "INSERT INTO filterc.settings VALUES ('link_key', $1) ON CONFLICT DO NOTHING";
        connection.run(key, &[&Some(&random_key()?[..])])
    })
}

fn prepare(connection: &Connection) -> Result<()> {
    let encoding: Option<String> =
        connection.value("SELECT current_setting('server_encoding')", &[])?;
    ensure!(encoding.as_deref() == Some("UTF8"), "the database must have the encoding UTF8");
    connection.script("CREATE EXTENSION IF NOT EXISTS vector").context(
        "it needs pgvector; install it, and have a superuser run CREATE EXTENSION vector",
    )?;
    let is_new_enough = "SELECT string_to_array(substring(extversion FROM '^[0-9]+[.][0-9]+'), '.')::integer[] >= $1 FROM pg_extension WHERE extname = 'vector'";
    ensure!(
        connection.value(is_new_enough, &[&PGVECTOR.to_vec()])? == Some(true),
        "it needs pgvector 0.8 or later; install that, and run ALTER EXTENSION vector UPDATE"
    );
    // IF NOT EXISTS would still ask for the right to create schemas.
    let has_schema = "SELECT true FROM pg_namespace WHERE nspname = 'filterc'";
    if connection.value::<bool>(has_schema, &[])?.is_none() {
        connection.script("CREATE SCHEMA filterc")?;
    }
    connection.script(
        "CREATE TABLE filterc.migrations (version integer PRIMARY KEY, applied timestamptz NOT NULL DEFAULT now())",
    )
}
