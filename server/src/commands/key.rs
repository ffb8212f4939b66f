//! `key`: makes, lists and revokes API keys.

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;

use crate::access::Identity;
use crate::terminal::{note, print};
use crate::transport::auth::api_keys::{self, KeyFile};

#[derive(clap::Args)]
#[command(
    mut_arg("user", |user| user.help("Make a key for this user").required_unless_present_any(["list", "revoke"])),
    mut_arg("groups", |groups| groups.help("A group of that user; may be repeated"))
)]
pub struct Arguments {
    /// The file of keys
    #[arg(long, value_name = "FILE")]
    api_keys: PathBuf,
    #[command(flatten)]
    who: Identity,
    /// Print each key's id, user and groups
    #[arg(long, conflicts_with_all = ["user", "groups", "revoke"])]
    list: bool,
    /// Remove the key with this id
    #[arg(long, value_name = "ID", conflicts_with_all = ["user", "groups"])]
    revoke: Option<String>,
}

pub fn run(Arguments { api_keys, who, list, revoke }: Arguments) -> Result<ExitCode> {
    if list {
        let file = KeyFile::read(&api_keys)?;
        file.list().try_for_each(|line| print(&line))?;
        file.faults.iter().for_each(|fault| note(&format!("warning: {fault}")));
        return Ok(u8::from(!file.faults.is_empty()).into());
    }
    match revoke {
        Some(id) => api_keys::revoke(&api_keys, &id)?,
        None => print(&api_keys::issue(&api_keys, who)?)?,
    }
    Ok(ExitCode::SUCCESS)
}
