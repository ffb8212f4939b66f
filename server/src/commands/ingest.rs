use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, Result, bail, ensure};
use clap::{Args, ValueEnum};
use serde_json::{Map, Value};

use super::location::Named;
use crate::access::Readers;
use crate::embedding::{Embedder, Model, Prefixes};
use crate::model::Collection;
use crate::sync::{self, Clear, Embedding, Given, Options, Report};
use crate::terminal;
use filterc_documents::Converter;

#[derive(Args)]
pub struct Arguments {
    #[command(flatten)]
    pub(super) target: Named,
    /// Files, folders, or .jsonl files of ready chunks
    #[arg(required = true, value_name = "PATH")]
    pub paths: Vec<PathBuf>,
    /// Remove documents that came from these paths and are no longer there, instead of closing them
    #[arg(long)]
    pub prune: bool,
    /// Show what would be added, removed, opened and closed, and write nothing
    #[arg(long)]
    pub dry_run: bool,
    /// Print the whole report as JSON
    #[arg(long)]
    pub json: bool,
    #[command(flatten)]
    pub settings: Settings,
}

#[derive(Args)]
pub struct Settings {
    /// Who may read these paths, unless a sidecar narrows that; later runs remember it: user:NAME,group:NAME, everyone or none
    #[arg(long, value_name = "LIST")]
    readers: Option<Readers>,
    /// Who may read the collection at all
    #[arg(long, value_name = "LIST")]
    collection_readers: Option<Readers>,
    /// A field for every chunk; the value is JSON if it parses as such; later runs remember it; may be repeated
    #[arg(long, value_name = "NAME=VALUE", value_parser = field)]
    metadata: Vec<Map<String, Value>>,
    /// Leave out the files and folders that fit this pattern; later runs remember it; may be repeated
    #[arg(long, value_name = "GLOB")]
    exclude: Vec<String>,
    /// Put NAME/ before the sources; later runs remember it
    #[arg(long, value_name = "NAME")]
    prefix: Option<String>,
    /// Prune even if that takes more than half of a path's documents, or a folder looks unmounted
    #[arg(long)]
    force_prune: bool,
    /// Larger files are rejected [default: 100]; later runs remember it
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(1..=900))]
    max_file_mib: Option<u64>,
    /// Also read hidden text, slides, sheets, rows and columns; later runs remember it
    #[arg(long)]
    include_hidden: bool,
    /// Read files of this extension with a program that prints Markdown; {} is the file; name it on each run; may be repeated
    #[arg(long, value_name = "EXT=COMMAND")]
    converter: Vec<Converter>,
    /// Take back what earlier runs saved for these paths, before this run's flags count; may be repeated
    #[arg(long, value_name = "SETTING")]
    clear: Vec<Clear>,
    /// How a new collection is embedded [default: local]; later runs remember it
    #[arg(long)]
    embedder: Option<EmbedderKind>,
    /// local: a sentence-transformers folder to use instead of fetching the default model
    #[arg(long, value_name = "DIR", conflicts_with = "embedding_url")]
    model_dir: Option<PathBuf>,
    /// openai: the endpoint; its key comes from FILTERC_EMBEDDING_API_KEY
    #[arg(long, value_name = "URL", requires = "embedding_model")]
    embedding_url: Option<String>,
    /// openai: the model or deployment
    #[arg(long, value_name = "NAME", requires = "embedding_url")]
    embedding_model: Option<String>,
    /// Put this before each query, as e5 wants "query: " [default: a local model's own prompt]
    #[arg(long, value_name = "TEXT")]
    query_prefix: Option<String>,
    /// Put this before each chunk, as e5 wants "passage: " [default: a local model's own prompt]
    #[arg(long, value_name = "TEXT")]
    passage_prefix: Option<String>,
}

#[derive(Clone, Copy, ValueEnum)]
enum EmbedderKind {
    /// A model that runs here
    Local,
    /// An OpenAI-compatible endpoint, also on Azure
    Openai,
    /// Keyword search only
    None,
}

/// One field, and with an amount perhaps its unit.
fn field(text: &str) -> Result<Map<String, Value>> {
    let (name, value) = text.split_once('=').context("write NAME=VALUE")?;
    filterc::field(name).exists().build().context("no filter could name this field")?;
    ensure!(
        name != "source" && !name.eq_ignore_ascii_case("readers"),
        "`{name}` cannot be set as metadata"
    );
    let value = serde_json::from_str(value).unwrap_or_else(|_| value.into());
    let mut fields = Map::from_iter([(name.to_owned(), value)]);
    for warning in filterc_documents::make_sortable(&mut fields, text) {
        terminal::note(&format!("warning: --metadata {warning}"));
    }
    Ok(fields)
}

pub fn run(arguments: Arguments) -> Result<ExitCode> {
    let Arguments { target, paths, prune, dry_run, json, settings } = arguments;
    let name = target.collection;
    let is_plain = |c: char| c.is_alphanumeric() || "-_. ".contains(c);
    ensure!(
        name.len() <= 128 && !name.trim().is_empty() && name.chars().all(is_plain),
        "a collection's name has up to 128 letters, digits, spaces and -_."
    );
    let address = target.location.address()?;
    let prefix = settings.prefix.as_ref().map(|name| match name.trim_matches('/') {
        "" => String::new(),
        name => format!("{name}/"),
    });
    let mut options = Options {
        collection: name,
        paths: paths.iter().map(|path| Given::new(path)).collect::<Result<_>>()?,
        readers: settings.readers.clone(),
        collection_readers: settings.collection_readers.clone(),
        prefix,
        clear: settings.clear.clone(),
        settings: sync::Settings {
            exclude: settings.exclude.iter().cloned().collect(),
            metadata: settings.metadata.iter().flat_map(Map::clone).collect(),
            max_file_mib: settings.max_file_mib,
            include_hidden: settings.include_hidden,
            converted: settings.converter.iter().map(|own| own.extension.clone()).collect(),
        },
        prune,
        force_prune: settings.force_prune,
        converters: settings.converter.clone(),
        store_folder: None,
    };
    let store = if dry_run {
        address.has_store()?.then(|| address.open()).transpose()?
    } else {
        Some(address.create()?)
    };
    options.store_folder = address.folder().and_then(|folder| folder.canonicalize().ok());

    let mut report = Report::new(dry_run);
    let outcome = match &store {
        Some(store) if !dry_run => {
            sync::run(&**store, &options, &|before| settings.embedding(before), &mut report)
        }
        _ => sync::dry_run(store.as_deref(), &options, &mut report),
    };
    let printed = if json {
        terminal::print_json(&report.to_json(outcome.as_ref().err()))
    } else {
        terminal::print(&report.to_string())
    };
    outcome?;
    printed?;
    Ok(u8::from(report.has_new_rejections()).into())
}

impl Settings {
    fn embedding(&self, before: Option<&Collection>) -> Result<Embedding> {
        let old = before.and_then(|before| before.model.as_ref());
        let prefixes = |own: Prefixes| {
            let usual = old.map_or(own, |old| old.prefixes().clone());
            Prefixes {
                query_prefix: self.query_prefix.clone().unwrap_or(usual.query_prefix),
                passage_prefix: self.passage_prefix.clone().unwrap_or(usual.passage_prefix),
            }
        };
        ensure!(
            old.is_none_or(|old| *old.prefixes() == prefixes(Prefixes::default())),
            "the collection was made with other prefixes; for these, ingest into a new collection"
        );
        let kept = || Ok(Embedding { model: old.cloned(), loaded: None });
        let endpoint = self.embedding_url.clone().zip(self.embedding_model.clone());
        let has_endpoint = matches!(old, Some(Model::Endpoint { .. }));
        let chosen = match (self.embedder, endpoint) {
            (None, None) if before.is_some() && self.model_dir.is_none() => return kept(),
            (Some(EmbedderKind::Openai), None) if has_endpoint => return kept(),
            (None | Some(EmbedderKind::Local), None) => {
                Some(Embedder::local(self.model_dir.clone(), prefixes)?)
            }
            (None | Some(EmbedderKind::Openai), Some((url, name))) => {
                Some(Embedder::endpoint(url, name, prefixes(Prefixes::default()))?)
            }
            (Some(EmbedderKind::None), None) => None,
            _ => bail!("--embedder openai, --embedding-url and --embedding-model go together"),
        };
        let (model, loaded) = chosen.unzip();
        match (before, loaded.as_ref().and_then(Embedder::encoder)) {
            (Some(Collection { name, .. }), _) => ensure!(
                Model::is_same(old, model.as_ref()),
                "the collection {name:?} was made with {}; for another model, ingest into a new collection",
                old.map_or("no model".to_owned(), Model::to_string)
            ),
            // A collection that was made without these steps goes on without them.
            (None, Some(encoder)) => {
                let lacking = encoder.description().lacking.join(" and ");
                ensure!(
                    lacking.is_empty(),
                    "this model needs {lacking}, which we lack; serve it at an endpoint instead"
                );
            }
            (None, None) => {}
        }
        Ok(Embedding { model, loaded })
    }
}
