//! The tools that agents call. Each answers in plain text, from one user's view of the store.

mod arguments;
mod audit;
mod blocks;
mod datasets;
mod definitions;
mod filter_help;
mod fusion;
mod links;
mod search;

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::sync::Arc;

use serde_json::{Map, Value};

use crate::access::Identity;
use crate::embedding::Embedders;
use crate::model::Collection;
use crate::store::{Store, Unavailable, View};
use arguments::Arguments;
pub use audit::AuditLog;
pub use blocks::one_line;
pub use definitions::definitions;
pub use filter_help::schema_of;
pub use fusion::Fusion;
pub use links::Links;

pub const BUSY: &str = "The server is busy with calls of this kind. Try again in a few seconds.";
/// The words by which an agent knows not to repeat a call.
const NO_RETRY: &str = "Nicht erneut versuchen";

#[derive(Clone, clap::Args)]
pub struct Settings {
    /// The collection for calls that name none [default: the only one]
    #[arg(long, value_name = "NAME")]
    pub default_collection: Option<String>,
    /// Use this collection for every call, whatever it names
    #[arg(long, value_name = "NAME", conflicts_with = "default_collection")]
    pub pin_collection: Option<String>,
    /// The most chunks in one answer of find_content_by_metadata
    #[arg(long, value_name = "N", default_value_t = 1000, value_parser = clap::value_parser!(u16).range(1..=1000))]
    pub page_size: u16,
    /// End such a page early once it has so many bytes, for clients that cut long answers
    #[arg(long, value_name = "N", default_value_t = 8 << 20)]
    pub page_bytes: usize,
    /// Declare `filter` as a string of JSON, for model providers that refuse free-form objects
    #[arg(long)]
    pub filter_as_string: bool,
    /// Add the tool describe_filter, which lists the fields and values that its user may read
    #[arg(long)]
    pub describe_filter: bool,
    /// How a hybrid search joins its two rankings
    #[arg(long, default_value = "weighted")]
    pub fusion: Fusion,
}

pub struct Tools {
    pub store: Arc<dyn Store>,
    pub embedders: Embedders,
    pub links: Option<Links>,
    pub audit: Option<AuditLog>,
    pub settings: Settings,
}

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
            "search_content" if !mode.trim().eq_ignore_ascii_case("keyword") => Self::Model(0),
            _ => Self::Nothing,
        }
    }
}

pub enum ToolError {
    /// For the agent to read.
    Refused(String),
    /// For the log. It may name paths and addresses, so the agent gets only `summary`.
    Internal {
        summary: &'static str,
        cause: anyhow::Error,
    },
    NoSuchTool,
    /// The call got no turn in time.
    Busy,
}

pub type Answer<T = String> = Result<T, ToolError>;

impl From<anyhow::Error> for ToolError {
    fn from(cause: anyhow::Error) -> Self {
        let summary = match cause.is::<Unavailable>() {
            true => "The database is not available at the moment. Try again in a few seconds.",
            false => "The search failed on the server. Its log has the cause.",
        };
        Self::Internal { summary, cause }
    }
}

impl ToolError {
    /// Whether the same call may work in a moment.
    pub fn may_pass(&self) -> bool {
        matches!(self, Self::Internal { cause, .. } if cause.is::<Unavailable>())
    }
}

fn refuse<T>(message: impl Into<String>) -> Answer<T> {
    Err(ToolError::Refused(message.into()))
}

/// One call, with its collection found and its reader admitted.
struct Call<'a> {
    tools: &'a Tools,
    who: &'a Identity,
    collection: Collection,
    arguments: Arguments<'a>,
    /// The sources that the answer draws on.
    given: RefCell<BTreeSet<String>>,
    is_abandoned: &'a dyn Fn() -> bool,
}

impl Tools {
    pub fn call(
        &self,
        tool: &str,
        arguments: &Map<String, Value>,
        who: &Identity,
        is_abandoned: &dyn Fn() -> bool,
    ) -> Answer {
        let run = match tool {
            "search_content" => search::search_content,
            "find_content_by_source" => search::by_source,
            "find_content_by_metadata" => search::by_metadata,
            "list_datasets" => datasets::list,
            "get_schema" => datasets::schema,
            "execute_sql" => datasets::execute,
            definitions::DESCRIBE_FILTER if self.settings.describe_filter => filter_help::describe,
            _ => return Err(ToolError::NoSuchTool),
        };
        let arguments = Arguments::new(tool, arguments)?;
        let collection = self.collection_for(&arguments, who)?;
        let call = Call {
            tools: self,
            who,
            collection,
            arguments,
            given: RefCell::default(),
            is_abandoned,
        };
        let answer = run(&call);
        // A refusal may quote data too.
        self.record(who, &call.collection.name, tool, &call.given.take())?;
        answer
    }

    /// The model that a search needs.
    pub fn model_for(
        &self,
        tool: &str,
        arguments: &Map<String, Value>,
        who: &Identity,
    ) -> Answer<Need> {
        let model = self.collection_for(&Arguments::new(tool, arguments)?, who)?.model;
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
    pub fn collection(&self, name: Option<&str>, who: &Identity) -> Answer<Collection> {
        let (mut readable, closed): (Vec<_>, Vec<_>) = self
            .store
            .collections()?
            .into_iter()
            .partition(|collection| collection.readers.admit(who));
        let is_meant = |collection: &Collection| Some(collection.name.as_str()) == name;
        if let Some(at) = readable
            .iter()
            .position(is_meant)
            .or((name.is_none() && readable.len() == 1).then_some(0))
        {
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

impl Call<'_> {
    fn gives(&self, source: &str) {
        self.given.borrow_mut().insert(source.to_owned());
    }

    fn view(&self) -> Answer<Box<dyn View + '_>> {
        Ok(self.tools.store.view(&self.collection.name, self.who)?)
    }
}
