//! Who may read what. Readers are kept apart from metadata, so no filter can reach them.

use std::collections::BTreeSet;
use std::fmt;
use std::str::FromStr;

use anyhow::{Context, Error, Result, ensure};
use serde::{Deserialize, Serialize};
use serde_json::Value;

const MAX_NAME_BYTES: usize = 256;

/// Who is asking. The default is nobody in particular, who reads only what everyone may.
#[derive(Clone, Debug, Default, Serialize, Deserialize, clap::Args)]
pub struct Identity {
    /// Act as this user
    #[arg(long, value_name = "NAME", value_parser = one_name)]
    pub user: Option<String>,
    /// Act as a member of this group; may be repeated
    #[arg(long = "group", value_name = "NAME", value_parser = one_name)]
    #[serde(default)]
    pub groups: Vec<String>,
    /// The API key that they came with, by the start of its hash.
    #[arg(skip)]
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub key: Option<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "Value", into = "Value")]
pub enum Readers {
    #[default]
    Everyone,
    /// `user:NAME` and `group:NAME`. Empty means no one.
    Only(BTreeSet<String>),
}

/// What every identity has, and what [`Readers::Everyone`] asks for.
const EVERYONE: &str = "everyone";

/// Refuses a list where one name belongs. A directory's name such as `CN=HR,DC=firma` is one.
pub fn one_name(name: &str) -> Result<String> {
    let is_distinguished = name.replace("\\,", "").split(',').all(|part| part.contains('='));
    let has_comma = name.contains(',') && !is_distinguished;
    let has_prefix =
        [" user:", " group:", ",user:", ",group:"].iter().any(|own| name.contains(own));
    let is_list = has_comma || has_prefix || name.contains([';', '\n']);
    ensure!(!is_list, "{name:?} looks like several names; give each by itself");
    Ok(name.to_owned())
}

impl Identity {
    pub fn is_anonymous(&self) -> bool {
        self.user.is_none() && self.groups.is_empty()
    }
    /// Something is readable if one of these is among its [`Readers::principals`].
    pub fn principals(&self) -> Vec<String> {
        let user = self.user.iter().map(|user| format!("user:{user}"));
        let groups = self.groups.iter().map(|group| format!("group:{group}"));
        user.chain(groups).chain([EVERYONE.to_owned()]).collect()
    }
}

impl Readers {
    pub const NONE: Self = Self::Only(BTreeSet::new());

    /// Those whom both name. That may leave out someone whom both admit, but never adds anyone.
    pub fn and(&self, other: &Self) -> Self {
        match (self, other) {
            (Self::Everyone, only) | (only, Self::Everyone) => only.clone(),
            (Self::Only(a), Self::Only(b)) => Self::Only(a & b),
        }
    }

    /// Whether `other` admits all whom these do.
    pub fn is_within(&self, other: &Self) -> bool {
        self.and(other) == *self
    }

    pub fn principals(&self) -> Vec<&str> {
        match self {
            Self::Everyone => vec![EVERYONE],
            Self::Only(readers) => readers.iter().map(String::as_str).collect(),
        }
    }

    /// The reverse of [`principals`](Self::principals).
    pub fn from_principals(principals: BTreeSet<String>) -> Self {
        if principals.contains(EVERYONE) { Self::Everyone } else { Self::Only(principals) }
    }

    pub fn admit(&self, who: &Identity) -> bool {
        let allowed = self.principals();
        who.principals().iter().any(|principal| allowed.contains(&principal.as_str()))
    }

    /// For what a person has written. Stores may hold names that this refuses.
    pub fn checked(self) -> Result<Self> {
        self.principals().into_iter().try_for_each(|name| one_name(name).map(drop))?;
        Ok(self)
    }

    fn only<'a>(entries: impl Iterator<Item = &'a str>) -> Result<Self> {
        let checked = |entry: &str| {
            let name =
                entry.strip_prefix("user:").or(entry.strip_prefix("group:")).unwrap_or_default();
            let is_plain = name == name.trim() && !name.contains('\0');
            let fits = (1..=MAX_NAME_BYTES).contains(&name.len());
            ensure!(is_plain && fits, "{entry:?} is no reader; write user:NAME or group:NAME");
            Ok(entry.to_owned())
        };
        entries.map(checked).collect::<Result<_>>().map(Self::Only)
    }
}

/// On the command line: `everyone`, `none`, or readers with commas.
impl FromStr for Readers {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        match text {
            EVERYONE => Ok(Self::Everyone),
            "none" => Ok(Self::NONE),
            list => Self::only(list.split(',').map(str::trim))?.checked(),
        }
    }
}

/// In a file: `"everyone"` or a list.
impl TryFrom<Value> for Readers {
    type Error = Error;

    fn try_from(value: Value) -> Result<Self> {
        if value == EVERYONE {
            return Ok(Self::Everyone);
        }
        let list: Vec<String> = serde_json::from_value(value).ok().context(
            r#"readers must be a list such as ["user:NAME", "group:NAME"], or "everyone""#,
        )?;
        Self::only(list.iter().map(String::as_str))
    }
}

impl From<Readers> for Value {
    fn from(readers: Readers) -> Self {
        match readers {
            Readers::Everyone => EVERYONE.into(),
            Readers::Only(list) => list.into_iter().collect(),
        }
    }
}

impl fmt::Display for Readers {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let principals = self.principals();
        f.write_str(&if principals.is_empty() { "none".to_owned() } else { principals.join(",") })
    }
}
