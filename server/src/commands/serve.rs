use std::ffi::OsString;
use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use clap::{Args, Parser};
use tracing::Level;

use super::ingest;
use super::location::{Location, Named, existing};
use crate::access::Identity;
use crate::log;
use crate::stores::Store;
use crate::tools::{AuditLog, Links, Settings, Tools};
use crate::transport::auth::{self, Authenticator};
use crate::transport::{Server, http, stdio};

/// For each user, where users are told apart.
const CALLS_PER_MINUTE: u32 = 600;

#[derive(Parser)]
#[group(id = "serve")]
pub struct Arguments {
    #[command(flatten)]
    location: Location,
    /// Serve Streamable HTTP at /mcp on this address, instead of standard input and output
    #[arg(long, value_name = "ADDR")]
    listen: Option<String>,
    #[command(flatten)]
    who: Identity,
    #[command(flatten)]
    settings: Settings,
    /// Where the local embedding model lies, if not where it did at ingest
    #[arg(long, value_name = "DIR")]
    model_dir: Option<PathBuf>,
    /// Tool calls a minute for each user; 0 is no limit [default: 600 with authentication, else 0]
    #[arg(long, value_name = "N")]
    rate_limit: Option<u32>,
    /// Let web pages of this origin call the server; may be repeated
    #[arg(long, value_name = "ORIGIN", requires = "listen")]
    allow_origin: Vec<String>,
    /// Add a signed link to the ingested file to each hit
    #[arg(long, requires = "listen")]
    download_links: bool,
    /// The address at which users reach this server, for those links and for sign-in [default: that of --listen]
    #[arg(long, value_name = "URL", requires = "listen")]
    public_url: Option<String>,
    /// How long a link works
    #[arg(long, value_name = "N", default_value_t = 3600)]
    link_seconds: u32,
    /// Append a line of JSON to this file for each answer and download: who was given which sources
    #[arg(long, value_name = "FILE")]
    audit_log: Option<PathBuf>,
    /// How the log on standard error is written
    #[arg(long, value_name = "FORMAT", default_value = "text", env = "FILTERC_LOG_FORMAT")]
    log_format: log::Format,
    #[command(flatten)]
    auth: auth::Options,
}

#[derive(Args)]
pub struct StartArguments {
    /// The documents; the collection gets the folder's name
    folder: PathBuf,
    /// The folder of the store
    #[arg(long, value_name = "DIR", default_value = "filterc-data")]
    data: PathBuf,
    /// The address to serve at
    #[arg(long, value_name = "ADDR", default_value = "127.0.0.1:8765")]
    listen: String,
    #[command(flatten)]
    settings: ingest::Settings,
}

pub fn start(StartArguments { folder, data, listen, settings }: StartArguments) -> Result<()> {
    let path = folder.canonicalize().with_context(|| folder.display().to_string())?;
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let collection = name.replace(|c: char| !c.is_alphanumeric(), "-");
    // Parsed, so that every other option has its default.
    let default_collection = format!("--default-collection={collection}");
    let serving = ["serve", &default_collection, "--listen", &listen, "--data"].map(OsString::from);
    let serving = serving.into_iter().chain([data.clone().into()]);
    ingest::run(ingest::Arguments {
        target: Named { location: Location { data: Some(data), store: None }, collection },
        paths: vec![folder],
        prune: true,
        dry_run: false,
        json: false,
        settings,
    })?;
    run(Arguments::try_parse_from(serving)?)
}

pub fn run(arguments: Arguments) -> Result<()> {
    let Arguments { location, who, settings, .. } = arguments;
    // A client that starts us may never read standard error, and a full pipe would block.
    let level = if arguments.listen.is_some() { Level::INFO } else { Level::WARN };
    log::start(arguments.log_format, level);
    let store: Arc<dyn Store> = location.open()?.into();
    // Closing a connection blocks, which the runtime's threads, as the last owners, must not do.
    std::mem::forget(Arc::clone(&store));
    for name in settings.pin_collection.iter().chain(&settings.default_collection) {
        existing(&*store, name)?;
    }
    let mut tools = Tools::new(store, arguments.model_dir, settings);
    tools.audit = arguments.audit_log.map(AuditLog::new).transpose()?;
    let runtime = tokio::runtime::Runtime::new()?;

    let served = if let Some(address) = &arguments.listen {
        let authenticator = Authenticator::new(arguments.auth, who)?;
        let listener = http::bind(address, &authenticator)?;
        if arguments.download_links {
            let bound = listener.local_addr()?;
            let has_address = arguments.public_url.is_some() || !bound.ip().is_unspecified();
            ensure!(has_address, "links cannot point to {bound}; set --public-url");
            let url = arguments.public_url.clone().unwrap_or(format!("http://{bound}"));
            tools.links = Some(Links::new(&url, &tools.store.link_key()?, arguments.link_seconds)?);
        }
        let usual_rate = if authenticator.is_required() { CALLS_PER_MINUTE } else { 0 };
        let site = http::Site {
            origins: http::Origins::new(&arguments.allow_origin)?,
            server: Server::new(warmed(tools), arguments.rate_limit.unwrap_or(usual_rate)),
            authenticator: Arc::new(authenticator),
            public_url: arguments.public_url,
        };
        runtime.block_on(http::serve(site, listener))
    } else {
        let server = Server::new(warmed(tools), arguments.rate_limit.unwrap_or(0));
        runtime.block_on(stdio::serve(server, who))
    };
    // A thread may still be waiting on standard input.
    runtime.shutdown_background();
    served
}

/// Loads the models in the background, so that neither `initialize` nor the first search waits.
fn warmed(tools: Tools) -> Arc<Tools> {
    let tools = Arc::new(tools);
    let loading = Arc::clone(&tools);
    std::thread::spawn(move || {
        let collections = loading.store.collections().unwrap_or_default();
        for model in collections.iter().flat_map(|collection| &collection.model) {
            if let Err(cause) = loading.embedders.load(model) {
                log::error("An embedding model cannot be loaded", &cause);
            }
        }
    });
    tools
}
