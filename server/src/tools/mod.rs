//! The tools that agents call. Each answers in plain text, from one user's view of the store.

mod arguments;
mod audit;
mod blocks;
mod call;
mod datasets;
mod definitions;
mod error;
mod filter_help;
mod fusion;
mod links;
mod search;

use std::cell::RefCell;
use std::collections::BTreeSet;

use serde_json::{Map, Value};

use crate::access::Identity;
use crate::model::Collection;
use arguments::Arguments;
pub use arguments::SearchMode;
pub use audit::AuditLog;
pub use blocks::one_line;
use call::Call;
pub use call::{Settings, Tools};
pub use definitions::definitions;
use error::refuse;
pub use error::{Answer, BUSY, ToolError};
pub use filter_help::schema_of;
pub use fusion::Fusion;
pub use links::Links;

/// The words by which an agent knows not to repeat a call.
const NO_RETRY: &str = "Nicht erneut versuchen";

/// What a call may have to wait for, besides the store.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Need {
    Nothing,
    /// By its number.
    Model(usize),
    Sql,
}

impl Need {
    /// As if all collections had the same model.
    pub fn of(tool: &str, arguments: &Map<String, Value>) -> Self {
        let mode = arguments.get("searchMode").and_then(Value::as_str).unwrap_or_default();
        match tool {
            "execute_sql" => Self::Sql,
            "search_content" if SearchMode::named(mode) != Some(SearchMode::Keyword) => {
                Self::Model(0)
            }
            _ => Self::Nothing,
        }
    }
}

impl Tools {
    pub fn call(
        &self,
        tool: &str,
        arguments: &Map<String, Value>,
        who: &Identity,
        is_abandoned: &dyn Fn() -> bool,
    ) -> Answer {
        let mut offered = definitions(self.settings.describe_filter);
        let definition = offered.find(|own| own.name == tool).ok_or(ToolError::NoSuchTool)?;
        let arguments = Arguments::new(arguments);
        arguments.refuse_lost_filter(tool, &definition.parameter_names())?;
        let collection = self.collection_for(&arguments, who)?;
        let given = RefCell::default();
        let call = Call { tools: self, who, collection, arguments, given, is_abandoned };
        let answer = (definition.run)(&call);
        // A refusal may quote data too.
        self.record(who, &call.collection.name, tool, &call.given.take())?;
        answer
    }

    /// The model that a search needs.
    pub fn model_for(&self, arguments: &Map<String, Value>, who: &Identity) -> Answer<Need> {
        let model = self.collection_for(&Arguments::new(arguments), who)?.model;
        Ok(model.map_or(Need::Nothing, |model| Need::Model(self.embedders.number(&model))))
    }

    fn collection_for(&self, arguments: &Arguments<'_>, who: &Identity) -> Answer<Collection> {
        let name = match &self.settings.pin_collection {
            Some(pinned) => Some(pinned.clone()),
            None => arguments.text("collection")?.or(self.settings.default_collection.clone()),
        };
        self.collection(name.as_deref(), who)
    }

    /// The file behind a document, if the user may read it.
    pub fn download(
        &self,
        collection: &str,
        source: &str,
        who: &Identity,
    ) -> Answer<Option<Vec<u8>>> {
        self.collection(Some(collection), who)?;
        let bytes = self.store.view(collection, who)?.original(source)?;
        if bytes.is_some() {
            self.record(who, collection, "download", &[source.to_owned()].into())?;
        }
        Ok(bytes)
    }

    /// What cannot be recorded is not given.
    fn record(
        &self,
        who: &Identity,
        collection: &str,
        action: &str,
        sources: &BTreeSet<String>,
    ) -> Answer<()> {
        match &self.audit {
            Some(log) if !sources.is_empty() => Ok(log.record(who, collection, action, sources)?),
            _ => Ok(()),
        }
    }

    /// Without a name, the only one that the user may read.
    fn collection(&self, name: Option<&str>, who: &Identity) -> Answer<Collection> {
        let all = self.store.collections()?.into_iter();
        let (mut readable, closed): (Vec<_>, Vec<_>) = all.partition(|own| own.readers.admit(who));
        let is_meant = |collection: &Collection| Some(collection.name.as_str()) == name;
        let only = (name.is_none() && readable.len() == 1).then_some(0);
        if let Some(at) = readable.iter().position(is_meant).or(only) {
            return Ok(readable.swap_remove(at));
        } else if closed.iter().any(is_meant) {
            return refuse(format!(
                "Kein Zugriff auf diese Collection. {NO_RETRY}. (This user has no access to the collection; tell them so.)"
            ));
        } else if readable.is_empty() || self.settings.pin_collection.is_some() {
            return refuse(format!(
                "Keine Collection verfügbar. {NO_RETRY}. (No collection is available to this user; tell them so.)"
            ));
        }
        let problem = name.map_or("Name a `collection`.".to_owned(), |name| {
            format!("There is no collection \"{:.100}\".", one_line(name))
        });
        let names: Vec<_> = readable.iter().map(|collection| collection.name.as_str()).collect();
        refuse(format!("{problem} Available collections: {}", names.join(", ")))
    }
}
