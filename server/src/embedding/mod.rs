//! Text to vectors. A collection remembers its [`Model`], and nothing ever stands in for it.

mod endpoint;
mod local;
mod shared;

use std::fmt;
use std::path::PathBuf;

use anyhow::{Result, ensure};
use filterc_encoder::Encoder;
use serde::{Deserialize, Serialize};

use endpoint::{Endpoint, PROBE};
pub use shared::Embedders;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "lowercase")]
pub enum Model {
    /// Runs here. Without a folder it is the default model, in the cache.
    Local {
        weights_sha256: String,
        folder: Option<PathBuf>,
        dimensions: usize,
        #[serde(flatten)]
        prefixes: Prefixes,
    },
    /// An OpenAI-compatible endpoint. Its key comes from the environment and is never stored.
    Endpoint {
        url: String,
        name: String,
        dimensions: usize,
        #[serde(flatten)]
        prefixes: Prefixes,
    },
}

/// What some models want before each text. A collection of format 1 has none.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Prefixes {
    pub query_prefix: String,
    pub passage_prefix: String,
}

pub struct Embedder {
    engine: Engine,
    pub prefixes: Prefixes,
}

enum Engine {
    Local(Box<Encoder>),
    Endpoint(Endpoint),
}

impl Model {
    pub fn dimensions(&self) -> usize {
        let (Self::Local { dimensions, .. } | Self::Endpoint { dimensions, .. }) = self;
        *dimensions
    }

    pub fn prefixes(&self) -> &Prefixes {
        let (Self::Local { prefixes, .. } | Self::Endpoint { prefixes, .. }) = self;
        prefixes
    }

    /// Whether the two give the same vectors, wherever they are.
    pub fn is_same(a: Option<&Self>, b: Option<&Self>) -> bool {
        let (Some(a), Some(b)) = (a, b) else { return a == b };
        let is_named_alike = match (a, b) {
            (Self::Local { weights_sha256: a, .. }, Self::Local { weights_sha256: b, .. })
            | (Self::Endpoint { name: a, .. }, Self::Endpoint { name: b, .. }) => a == b,
            _ => false,
        };
        is_named_alike && a.dimensions() == b.dimensions() && a.prefixes() == b.prefixes()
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
    /// The model in a folder, or the default one, which is fetched if need be. `choose` gets the
    /// prefixes that the model asks for.
    pub fn local(
        folder: Option<PathBuf>,
        choose: impl FnOnce(Prefixes) -> Prefixes,
    ) -> Result<(Model, Self)> {
        let folder = folder.map(std::path::absolute).transpose()?;
        let (weights_sha256, encoder) = local::load(folder.as_deref())?;
        let own = encoder.description();
        let prefixes = choose(Prefixes {
            query_prefix: own.query_prompt.clone(),
            passage_prefix: own.passage_prompt.clone(),
        });
        let dimensions = encoder.dimensions();
        let model = Model::Local { weights_sha256, folder, dimensions, prefixes: prefixes.clone() };
        Ok((model, Self { engine: Engine::Local(Box::new(encoder)), prefixes }))
    }

    /// Asks the endpoint once, to fail early and to learn the length of its vectors.
    pub fn endpoint(url: String, name: String, prefixes: Prefixes) -> Result<(Model, Self)> {
        let endpoint = Endpoint::new(&url, &name)?;
        let dimensions =
            endpoint.embed(&[PROBE])?.pop().transpose()?.map_or(0, |vector| vector.len());
        let model = Model::Endpoint { url, name, dimensions, prefixes: prefixes.clone() };
        Ok((model, Self { engine: Engine::Endpoint(endpoint), prefixes }))
    }

    /// `moved_to` is where a local model lies now, if not where it did.
    pub fn open(model: &Model, moved_to: Option<&PathBuf>) -> Result<Self> {
        let prefixes = model.prefixes().clone();
        match model {
            Model::Endpoint { url, name, .. } => {
                Ok(Self { engine: Engine::Endpoint(Endpoint::new(url, name)?), prefixes })
            }
            Model::Local { folder, .. } => {
                let (found, embedder) =
                    Self::local(moved_to.or(folder.as_ref()).cloned(), |_| prefixes)?;
                let is_same = Model::is_same(Some(&found), Some(model));
                ensure!(is_same, "{found} is not the model that the collection was made with");
                Ok(embedder)
            }
        }
    }

    /// The model itself, if it runs here.
    pub fn encoder(&self) -> Option<&Encoder> {
        match &self.engine {
            Engine::Local(encoder) => Some(encoder),
            Engine::Endpoint(_) => None,
        }
    }

    /// A unit vector.
    pub fn query(&self, text: &str) -> Result<Vec<f32>> {
        let text = format!("{}{}", self.prefixes.query_prefix, text.trim());
        match &self.engine {
            Engine::Local(encoder) => Ok(encoder.embed(&[&text])?.pop().unwrap_or_default()),
            Engine::Endpoint(endpoint) => endpoint.embed_at_once(&text),
        }
    }

    /// For each text a unit vector, or why an endpoint has refused it.
    pub fn passages(&self, texts: &[&str]) -> Result<Vec<Result<Vec<f32>>>> {
        let prefix = &self.prefixes.passage_prefix;
        let texts: Vec<_> = texts.iter().map(|text| format!("{prefix}{}", text.trim())).collect();
        let texts: Vec<_> = texts.iter().map(String::as_str).collect();
        match &self.engine {
            Engine::Local(encoder) => Ok(encoder.embed(&texts)?.into_iter().map(Ok).collect()),
            Engine::Endpoint(endpoint) => endpoint.embed(&texts),
        }
    }
}
