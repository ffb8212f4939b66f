use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Context, Result, bail};
use clap::{Args, Parser};
use tracing::Level;

use super::{Location, Named, existing, ingest};
use crate::access::Identity;
use crate::embedding::Embedders;
use crate::log;
use crate::store::Store;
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
    let collection = path
        .file_name()
        .unwrap_or_default()
        .to_string_lossy()
        .replace(|c: char| !c.is_alphanumeric(), "-");
    let serving = [
        "serve".as_ref(),
        "--data".as_ref(),
        data.as_os_str(),
        "--listen".as_ref(),
        listen.as_ref(),
        format!("--default-collection={collection}").as_ref(),
    ]
    .map(std::ffi::OsString::from);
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
    let audit = arguments.audit_log.map(AuditLog::new).transpose()?;
    let mut tools = Tools {
        store,
        embedders: Embedders::new(arguments.model_dir),
        links: None,
        audit,
        settings,
    };
    let runtime = tokio::runtime::Runtime::new()?;

    let served = if let Some(address) = &arguments.listen {
        let authenticator = Authenticator::new(arguments.auth, who)?;
        let listener = http::bind(address, &authenticator)?;
        if arguments.download_links {
            let base_url = match (arguments.public_url.clone(), listener.local_addr()?) {
                (Some(url), _) => url,
                (None, bound) if bound.ip().is_unspecified() => {
                    bail!("links cannot point to {bound}; set --public-url")
                }
                (None, bound) => format!("http://{bound}"),
            };
            tools.links =
                Some(Links::new(&base_url, &tools.store.link_key()?, arguments.link_seconds)?);
        }
        let rate = arguments.rate_limit.unwrap_or(if authenticator.is_required() {
            CALLS_PER_MINUTE
        } else {
            0
        });
        let site = http::Site {
            origins: http::Origins::new(&arguments.allow_origin)?,
            server: Server::new(warmed(tools), rate),
            authenticator: Arc::new(authenticator),
            public_url: arguments.public_url,
        };
        runtime.block_on(http::serve(site, listener))
    } else {
        runtime.block_on(stdio::serve(
            Server::new(warmed(tools), arguments.rate_limit.unwrap_or(0)),
            who,
        ))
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
        for model in loading
            .store
            .collections()
            .unwrap_or_default()
            .iter()
            .filter_map(|collection| collection.model.as_ref())
        {
            if let Err(cause) = loading.embedders.load(model) {
                log::error("An embedding model cannot be loaded", &cause);
            }
        }
    });
    tools
}
