//! Finds, fetches and loads a model that runs here.

use std::env;
use std::fs;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use filterc_encoder::Encoder;

use crate::crypto::digest;
use crate::{http_client, terminal};

pub const DEFAULT_NAME: &str = "ibm-granite/granite-embedding-107m-multilingual";
const REVISION: &str = "d6cffd338414d6a1c1f5decfad5fec62eebc90d5";
const WEIGHTS: &str = "model.safetensors";

const WEIGHTS_SHA256: &str = "ae6f20cc5dc433041118c900b652d87532e1335dade78c37765f0b94d1161283";
/// Each file of the default model, with its size and SHA-256.
const FILES: [(&str, u64, &str); 5] = [
    ("config.json", 697, "aa3b6a5d1d6efeacdb844fb8ba773556463af2195003ad5e70a6f014d11be9cf"),
    (
        "1_Pooling/config.json",
        191,
        "7fae3727656cff4a760964a58f1e4b31695c97c75d2e26346df32a87d494bbca",
    ),
    (
        "sentence_bert_config.json",
        54,
        "ed20daeb5b882c3e1f116ce7b3d53e6643d11063aa9baaa31f5ae91770cfad8f",
    ),
    (
        "tokenizer.json",
        9_081_382,
        "7fc9e475f2ac473f070052d92b0c46ec2b91d9cd672935feb6fd837a65d33f78",
    ),
    (WEIGHTS, 214_000_232, WEIGHTS_SHA256),
];

/// The model with the SHA-256 of its weights, which is how a collection knows it.
pub fn load(folder: Option<&Path>) -> Result<(String, Encoder)> {
    let path = folder.map_or_else(fetch_default, |folder| Ok(folder.to_owned()))?;
    let load = || {
        let weights = fs::read(path.join(WEIGHTS)).context(WEIGHTS)?;
        let sha256 = digest(&weights);
        let is_sound = folder.is_some() || sha256 == WEIGHTS_SHA256;
        ensure!(is_sound, "{WEIGHTS} is damaged; delete it, and it is fetched again");
        Ok((sha256, Encoder::load(&path, &weights)?))
    };
    load().with_context(|| format!("cannot load the embedding model in {}", path.display()))
}

fn fetch_default() -> Result<PathBuf> {
    let cache = env::var_os("XDG_CACHE_HOME").map(PathBuf::from);
    let cache = cache.or_else(|| Some(env::home_dir()?.join(".cache")));
    let cache =
        cache.context("there is no home folder to keep the model in; set XDG_CACHE_HOME")?;
    let folder = cache.join("filterc/models").join(REVISION);
    let missing = || FILES.iter().filter(|(name, ..)| !folder.join(name).is_file());
    if missing().next().is_some() {
        fs::create_dir_all(folder.join("1_Pooling"))?;
        let fetching = fs::File::create(folder.join("fetch.lock"))?;
        fetching.lock()?;
        for (name, size, sha256) in missing() {
            fetch(name, *size, sha256, &folder).with_context(|| {
                format!("cannot fetch {name} of {DEFAULT_NAME}; without network, pass --model-dir or --embedder none")
            })?;
        }
    }
    Ok(folder)
}

/// A file gets its name only once its checksum is right.
fn fetch(name: &str, size: u64, sha256: &str, folder: &Path) -> Result<()> {
    let hub = env::var("HF_ENDPOINT").unwrap_or_else(|_| "https://huggingface.co".into());
    let client = http_client::builder(Duration::from_secs(3600));
    let client = client.timeout_connect(Some(Duration::from_secs(30))).build().new_agent();
    if name == WEIGHTS {
        let size = size / 1_000_000;
        terminal::note(&format!("Fetching {DEFAULT_NAME} ({size} MB) into {}.", folder.display()));
    }
    let hub = hub.trim_end_matches('/');
    let response = client.get(format!("{hub}/{DEFAULT_NAME}/resolve/{REVISION}/{name}")).call()?;
    ensure!(response.status().is_success(), "the hub answered {}", response.status());

    let mut bytes = Vec::new();
    let progress = terminal::progress(size, "{wide_bar} {bytes}/{total_bytes} {eta}");
    let body = response.into_body().into_reader().take(size + 1);
    progress.wrap_read(body).read_to_end(&mut bytes)?;
    ensure!(digest(&bytes) == sha256, "its checksum is wrong");
    let partial = folder.join("fetching");
    fs::write(&partial, bytes)?;
    Ok(fs::rename(partial, folder.join(name))?)
}
