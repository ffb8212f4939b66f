use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, Result, bail, ensure};
use clap::{Args, ValueEnum};
use serde_json::Value;

use super::Named;
use crate::access::Readers;
use crate::embedding::{Embedder, Model};
use crate::ingest::{self, Embedding, Options};
use crate::model::Collection;
use crate::terminal;

#[derive(Args)]
pub struct Arguments {
    #[command(flatten)]
    pub(super) target: Named,
    /// Files, folders, or .jsonl files of ready chunks
    #[arg(required = true, value_name = "PATH")]
    pub paths: Vec<PathBuf>,
    /// Remove documents that came from these paths and are no longer there
    #[arg(long)]
    pub prune: bool,
    #[command(flatten)]
    pub settings: Settings,
}

#[derive(Args)]
pub struct Settings {
    /// Who may read these documents, unless they say so themselves: user:NAME,group:NAME, everyone or none
    #[arg(long, value_name = "LIST")]
    readers: Option<Readers>,
    /// Who may read the collection at all
    #[arg(long, value_name = "LIST")]
    collection_readers: Option<Readers>,
    /// A field for every chunk; the value is JSON if it parses as such; may be repeated
    #[arg(long, value_name = "NAME=VALUE", value_parser = field)]
    metadata: Vec<(String, Value)>,
    /// Larger files are rejected
    #[arg(long, value_name = "N", default_value_t = 100, value_parser = clap::value_parser!(u64).range(1..=900))]
    max_file_mib: u64,
    /// How a new collection is embedded [default: local]; later runs remember it
    #[arg(long)]
    embedder: Option<Kind>,
    /// local: a sentence-transformers folder to use instead of fetching the default model
    #[arg(long, value_name = "DIR", conflicts_with = "embedding_url")]
    model_dir: Option<PathBuf>,
    /// openai: the endpoint; its key comes from FILTERC_EMBEDDING_API_KEY
    #[arg(long, value_name = "URL", requires = "embedding_model")]
    embedding_url: Option<String>,
    /// openai: the model or deployment
    #[arg(long, value_name = "NAME", requires = "embedding_url")]
    embedding_model: Option<String>,
}

#[derive(Clone, Copy, ValueEnum)]
enum Kind {
    /// A model that runs here
    Local,
    /// An OpenAI-compatible endpoint, also on Azure
    Openai,
    /// Keyword search only
    None,
}

fn field(text: &str) -> Result<(String, Value)> {
    let (name, value) = text.split_once('=').context("write NAME=VALUE")?;
    filterc::field(name).exists().build().context("no filter could name this field")?;
    ensure!(!["source", "readers"].contains(&name), "`{name}` cannot be set as metadata");
    Ok((name.to_owned(), serde_json::from_str(value).unwrap_or_else(|_| value.into())))
}

pub fn run(Arguments { target, paths, prune, settings }: Arguments) -> Result<ExitCode> {
    let name = target.collection;
    let is_plain = |c: char| c.is_alphanumeric() || "-_. ".contains(c);
    ensure!(
        name.len() <= 128 && !name.trim().is_empty() && name.chars().all(is_plain),
        "a collection's name has up to 128 letters, digits, spaces and -_."
    );
    let address = target.location.address()?;
    let inputs = ingest::discover(&paths, address.folder(), prune)?;

    let store = address.create()?;
    let mut writer = store.writer()?;
    let before = store.collections()?.into_iter().find(|collection| collection.name == name);
    let embedding = settings.embedding(before.as_ref())?;
    let readers = settings
        .collection_readers
        .or(before.map(|collection| collection.readers))
        .unwrap_or_default();
    writer.save_collection(&Collection {
        name: name.clone(),
        readers,
        model: embedding.model.clone(),
    })?;

    let metadata = settings.metadata.into_iter().collect();
    let options = Options {
        collection: name,
        readers: settings.readers,
        metadata,
        prune,
        max_file_bytes: settings.max_file_mib << 20,
    };
    let report = ingest::run(&*store, &mut *writer, embedding, inputs, &options)
        .and_then(|report| writer.finish().map(|()| report));
    let report = report
        .context("the ingest stopped; every document is whole, and a rerun goes on from here")?;
    terminal::print(&report.to_string())?;
    Ok(u8::from(!report.rejected.is_empty()).into())
}

impl Settings {
    fn embedding(&self, before: Option<&Collection>) -> Result<Embedding> {
        let chosen = match (
            self.embedder,
            self.embedding_url.as_ref().zip(self.embedding_model.as_ref()),
            before,
        ) {
            (None, None, Some(before)) if self.model_dir.is_none() => {
                return Ok(Embedding { model: before.model.clone(), loaded: None });
            }
            (
                Some(Kind::Openai),
                None,
                Some(Collection { model: model @ Some(Model::Endpoint { .. }), .. }),
            ) => {
                return Ok(Embedding { model: model.clone(), loaded: None });
            }
            (None | Some(Kind::Local), None, _) => Some(Embedder::local(self.model_dir.clone())?),
            (None | Some(Kind::Openai), Some((url, name)), _) => {
                Some(Embedder::endpoint(url, name)?)
            }
            (Some(Kind::None), None, _) => None,
            _ => bail!("--embedder openai, --embedding-url and --embedding-model go together"),
        };
        let (model, loaded) = chosen.unzip();
        if let Some(Collection { name, model: old, .. }) = before {
            let is_same = Model::is_same(old.as_ref(), model.as_ref());
            let old = old.as_ref().map_or("no model".to_owned(), Model::to_string);
            ensure!(
                is_same,
                "the collection {name:?} was made with {old}; for another model, ingest into a new collection"
            );
        }
        Ok(Embedding { model, loaded })
    }
}
