//! The dialects that can be asked for by name.

use super::reader::{Read, Reader};
use super::{haystack, langchain, langchain_js, llama_index, mongodb, qdrant};
use crate::syntax::Node;

/// The filter language of another system.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Dialect {
    /// The `$` operators of LangChain's stores, with the dates that self-query writes.
    LangChain,
    /// The operators of `PGVectorStore` in LangChain.js, which have no `$`.
    LangChainJs,
    /// LlamaIndex's `MetadataFilters`.
    LlamaIndex,
    /// Haystack's conditions.
    Haystack,
    /// Qdrant's `Filter`.
    Qdrant,
    /// MongoDB's query documents.
    MongoDb,
}

impl Dialect {
    /// The name of each.
    pub const NAMES: [&str; 6] =
        ["langchain", "langchain-js", "llama-index", "haystack", "qdrant", "mongodb"];

    /// The dialect with this name.
    pub fn from_name(name: &str) -> Option<Self> {
        let all = [
            Self::LangChain,
            Self::LangChainJs,
            Self::LlamaIndex,
            Self::Haystack,
            Self::Qdrant,
            Self::MongoDb,
        ];
        all.into_iter().zip(Self::NAMES).find_map(|(dialect, own)| (own == name).then_some(dialect))
    }

    pub(crate) fn label(self) -> String {
        let language = match self {
            Self::LangChain => "LangChain's filter",
            Self::LangChainJs => "LangChain.js's filter",
            Self::LlamaIndex => "LlamaIndex's filters",
            Self::Haystack => "Haystack's conditions",
            Self::Qdrant => "Qdrant's filter",
            Self::MongoDb => "MongoDB's query",
        };
        format!("read as {language}")
    }

    pub(crate) fn read(self, reader: &mut Reader<'_>, node: &Node<'_>) -> Read {
        match self {
            Self::LangChain => langchain::read(reader, node),
            Self::LangChainJs => langchain_js::read(reader, node),
            Self::LlamaIndex => llama_index::read(reader, node),
            Self::Haystack => haystack::read(reader, node),
            Self::Qdrant => qdrant::read(reader, node),
            Self::MongoDb => mongodb::read(reader, node),
        }
    }
}
