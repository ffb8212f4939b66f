//! Text to vectors. A collection remembers its [`Model`], and nothing ever stands in for it.

mod endpoint;
mod local;

use std::fmt;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use anyhow::{Result, ensure};
use filterc_encoder::Encoder;
use serde::{Deserialize, Serialize};

use endpoint::Endpoint;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "lowercase")]
pub enum Model {
    /// Runs here. Without a folder it is the default model, in the cache.
    Local { weights_sha256: String, folder: Option<PathBuf>, dimensions: usize },
    /// An OpenAI-compatible endpoint. Its key comes from the environment and is never stored.
    Endpoint { url: String, name: String, dimensions: usize },
}

pub enum Embedder {
    Local(Box<Encoder>),
    Endpoint(Endpoint),
}

impl Model {
    pub fn dimensions(&self) -> usize {
        let (Self::Local { dimensions, .. } | Self::Endpoint { dimensions, .. }) = self;
        *dimensions
    }

    /// Whether the two give the same vectors, wherever they are.
    pub fn is_same(a: Option<&Self>, b: Option<&Self>) -> bool {
        a.map(Self::dimensions) == b.map(Self::dimensions)
            && match a.zip(b) {
                Some((
                    Self::Local { weights_sha256: a, .. },
                    Self::Local { weights_sha256: b, .. },
                ))
                | Some((Self::Endpoint { name: a, .. }, Self::Endpoint { name: b, .. })) => a == b,
                Some(_) => false,
                None => true,
            }
    }
}

impl fmt::Display for Model {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Local { folder: Some(folder), .. } => {
                write!(f, "the model in {}", folder.display())
            }
            Self::Local { .. } => f.write_str(local::DEFAULT_NAME),
            Self::Endpoint { name, .. } => write!(f, "{name} at an endpoint"),
        }
    }
}

impl Embedder {
    /// The model in a folder, or the default one, which is fetched if need be.
    pub fn local(folder: Option<PathBuf>) -> Result<(Model, Self)> {
        let folder = folder.map(std::path::absolute).transpose()?;
        let (weights_sha256, encoder) = local::load(folder.as_deref())?;
        Ok((
            Model::Local { weights_sha256, folder, dimensions: encoder.dimensions() },
            Self::Local(Box::new(encoder)),
        ))
    }

    /// Asks the endpoint once, to fail early and to learn the length of its vectors.
    pub fn endpoint(url: &str, name: &str) -> Result<(Model, Self)> {
        let embedder = Self::Endpoint(Endpoint::new(url, name)?);
        let dimensions = embedder.embed(&["test"])?.first().map_or(0, Vec::len);
        Ok((Model::Endpoint { url: url.to_owned(), name: name.to_owned(), dimensions }, embedder))
    }

    /// `moved_to` is where a local model lies now, if not where it did.
    pub fn open(model: &Model, moved_to: Option<&PathBuf>) -> Result<Self> {
        match model {
            Model::Endpoint { url, name, .. } => Ok(Self::Endpoint(Endpoint::new(url, name)?)),
            Model::Local { folder, .. } => {
                let (found, embedder) = Self::local(moved_to.or(folder.as_ref()).cloned())?;
                ensure!(
                    Model::is_same(Some(&found), Some(model)),
                    "{found} is not the model that the collection was made with"
                );
                Ok(embedder)
            }
        }
    }

    /// The model itself, if it runs here.
    pub fn encoder(&self) -> Option<&Encoder> {
        match self {
            Self::Local(encoder) => Some(encoder),
            Self::Endpoint(_) => None,
        }
    }

    /// One unit vector per text.
    pub fn embed(&self, texts: &[&str]) -> Result<Vec<Vec<f32>>> {
        match self {
            Self::Local(encoder) => encoder.embed(texts),
            Self::Endpoint(endpoint) => endpoint.embed(texts),
        }
    }
}

/// The models of a running server, each loaded when it is first needed.
#[derive(Default)]
pub struct Embedders {
    moved_to: Option<PathBuf>,
    loaded: Mutex<Vec<(Model, Arc<Embedder>)>>,
}

impl Embedders {
    pub fn new(moved_to: Option<PathBuf>) -> Self {
        Self { moved_to, loaded: Mutex::default() }
    }

    pub fn get(&self, model: &Model) -> Result<Arc<Embedder>> {
        let mut loaded = self.loaded.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some((_, embedder)) = loaded.iter().find(|(known, _)| known == model) {
            return Ok(Arc::clone(embedder));
        }
        let embedder = Arc::new(Embedder::open(model, self.moved_to.as_ref())?);
        loaded.push((model.clone(), Arc::clone(&embedder)));
        Ok(embedder)
    }
}

/// An HTTP client that trusts the system's certificates, and leaves status codes to its caller.
pub fn http_client(timeout: Duration) -> ureq::config::ConfigBuilder<ureq::typestate::AgentScope> {
    let tls =
        ureq::tls::TlsConfig::builder().root_certs(ureq::tls::RootCerts::PlatformVerifier).build();
    ureq::Agent::config_builder()
        .tls_config(tls)
        .http_status_as_error(false)
        .timeout_global(Some(timeout))
}
