//! The store and the collection that a command is about.

use std::ffi::OsStr;
use std::path::PathBuf;

use anyhow::{Context, Result, bail, ensure};
use clap::Args;

use crate::access::Identity;
use crate::model::Collection;
use crate::stores::{Address, Store};

#[derive(Args, Clone)]
#[group(required = true, multiple = true)]
pub struct Location {
    /// The folder of the embedded store
    #[arg(long, value_name = "DIR", env = "FILTERC_DATA")]
    pub data: Option<PathBuf>,
    /// A store in PostgreSQL instead, as postgres://USER:PASSWORD@HOST/DATABASE
    #[arg(long, value_name = "URL", env = "FILTERC_STORE", hide_env_values = true)]
    pub store: Option<String>,
}

#[derive(Args)]
pub struct Named {
    #[command(flatten)]
    pub location: Location,
    /// The name of the collection
    #[arg(long, value_name = "NAME")]
    pub collection: String,
}

impl Location {
    /// A flag overrides the other's variable. Two of the same rank are an error.
    pub fn address(&self) -> Result<Address> {
        let is_flag =
            |given: &OsStr, variable| std::env::var_os(variable).is_none_or(|set| set != given);
        match (&self.data, &self.store) {
            (Some(data), None) => Ok(Address::new(data.clone())),
            (None, Some(url)) => Ok(Address::Database(url.clone())),
            (Some(data), Some(url)) => {
                let has_data_flag = is_flag(data.as_ref(), "FILTERC_DATA");
                let has_one_flag = has_data_flag != is_flag(url.as_ref(), "FILTERC_STORE");
                ensure!(
                    has_one_flag,
                    "give --data (FILTERC_DATA) or --store (FILTERC_STORE), not both"
                );
                Ok(if has_data_flag {
                    Address::new(data.clone())
                } else {
                    Address::Database(url.clone())
                })
            }
            (None, None) => bail!("give --data or --store"),
        }
    }

    pub fn open(&self) -> Result<Box<dyn Store>> {
        self.address()?.open()
    }
}

impl Named {
    pub fn open(&self) -> Result<(Box<dyn Store>, Collection)> {
        let store = self.location.open()?;
        let collection = existing(&*store, &self.collection)?;
        Ok((store, collection))
    }

    /// For what shows a collection's fields and values to its users.
    pub fn open_for(&self, who: &Identity) -> Result<(Box<dyn Store>, Collection)> {
        let (store, collection) = self.open()?;
        let readers = &collection.readers;
        ensure!(
            readers.admit(who),
            "this shows what its users may read; name one of {readers} with --user or --group"
        );
        Ok((store, collection))
    }
}

pub fn named_or_all(store: &dyn Store, name: Option<&str>) -> Result<Vec<Collection>> {
    match name {
        Some(name) => Ok(vec![existing(store, name)?]),
        None => store.collections(),
    }
}

/// For an admin, who may know of every collection.
pub fn existing(store: &dyn Store, name: &str) -> Result<Collection> {
    let all = store.collections()?;
    let names: Vec<_> = all.iter().map(|collection| collection.name.as_str()).collect();
    let missing = format!("there is no collection {name:?}; there are: {}", names.join(", "));
    all.into_iter().find(|collection| collection.name == name).context(missing)
}
