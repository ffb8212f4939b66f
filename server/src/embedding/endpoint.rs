//! The embeddings API of OpenAI, Azure OpenAI, and the servers that copy it.

use std::time::Duration;

use anyhow::{Context, Result, anyhow, bail, ensure};
use serde::Deserialize;
use serde_json::json;
use ureq::http::Uri;

use crate::log::Quote;

const KEY_VARIABLE: &str = "FILTERC_EMBEDDING_API_KEY";
const BATCH: usize = 32;
const ATTEMPTS: u32 = 6;
const TIMEOUT: Duration = Duration::from_secs(60);
const MAX_WAIT: Duration = Duration::from_secs(120);

pub struct Endpoint {
    client: ureq::Agent,
    url: String,
    model: String,
    credentials: Option<(&'static str, String)>,
}

#[derive(Deserialize)]
struct Answer {
    data: Vec<Embedding>,
}

#[derive(Deserialize)]
struct Embedding {
    #[serde(default)]
    index: usize,
    embedding: Vec<f32>,
}

impl Endpoint {
    /// `url` is the API's base, such as `…/v1`, or the whole address of its `embeddings` route.
    pub fn new(url: &str, model: &str) -> Result<Self> {
        let uri: Uri = url
            .parse()
            .ok()
            .filter(|uri: &Uri| uri.scheme().is_some())
            .context("the embedding URL must start with https:// or http://")?;
        ensure!(
            !uri.authority().is_some_and(|authority| authority.as_str().contains('@')),
            "the URL is stored, so put the key into {KEY_VARIABLE}"
        );
        let (base, query) = url.split_at(url.find('?').unwrap_or(url.len()));
        let url = format!(
            "{}/embeddings{query}",
            base.trim_end_matches('/').trim_end_matches("/embeddings")
        );

        let is_azure = uri.path().contains("/openai/deployments/")
            || uri.host().is_some_and(|host| host.ends_with(".azure.com"));
        let key = std::env::var(KEY_VARIABLE).ok().filter(|key| !key.is_empty());
        let credentials = key.map(|key| {
            if is_azure { ("api-key", key) } else { ("authorization", format!("Bearer {key}")) }
        });
        // A redirect would carry the key to another host.
        let client = super::http_client(TIMEOUT).max_redirects(0).build().new_agent();
        Ok(Self { client, url, model: model.to_owned(), credentials })
    }

    pub fn embed(&self, texts: &[&str]) -> Result<Vec<Vec<f32>>> {
        let mut vectors = Vec::new();
        for batch in texts.chunks(BATCH) {
            let input: Vec<_> = batch.iter().map(|text| text.trim()).collect();
            let body = self
                .post(&json!({"model": self.model, "input": input}).to_string())
                .context("the embedding endpoint failed")?;
            let mut answer: Answer = serde_json::from_slice(&body)
                .context("the embedding endpoint's answer has no embeddings")?;
            ensure!(
                answer.data.len() == batch.len(),
                "the embedding endpoint gave {} vectors for {} texts",
                answer.data.len(),
                batch.len()
            );
            answer.data.sort_by_key(|item| item.index);
            for item in answer.data {
                vectors.push(filterc_encoder::unit(item.embedding)?);
            }
        }
        Ok(vectors)
    }

    fn post(&self, body: &str) -> Result<Vec<u8>> {
        let mut attempt = 0;
        loop {
            attempt += 1;
            let request = self
                .credentials
                .iter()
                .fold(self.client.post(&self.url), |request, (name, value)| {
                    request.header(*name, value)
                });
            let (problem, asked_to_wait) = match request.content_type("application/json").send(body)
            {
                Ok(mut response) => {
                    let header = |name| {
                        response.headers().get(name)?.to_str().ok()?.trim().parse::<f64>().ok()
                    };
                    let seconds =
                        header("retry-after-ms").map(|ms| ms / 1000.0).or(header("retry-after"));
                    let status = response.status();
                    match (
                        status.as_u16(),
                        response.body_mut().with_config().limit(64 << 20).read_to_vec(),
                    ) {
                        (200, Ok(body)) => return Ok(body),
                        (200, Err(error)) => (error.into(), None),
                        (408 | 429 | 500.., _) => (
                            anyhow!("it answered {status}"),
                            seconds.and_then(|seconds| Duration::try_from_secs_f64(seconds).ok()),
                        ),
                        // These answers may repeat a part of the key.
                        (401 | 403, _) => bail!("it answered {status}; check {KEY_VARIABLE}"),
                        (_, body) => {
                            let quote =
                                Quote(String::from_utf8_lossy(&body.unwrap_or_default()).into());
                            return Err(quote).context(format!("it answered {status}"));
                        }
                    }
                }
                Err(error) if attempt < 3 => (error.into(), None),
                Err(error) => return Err(error.into()),
            };
            let wait = asked_to_wait.unwrap_or(Duration::from_millis(250 << attempt));
            if attempt == ATTEMPTS || wait > MAX_WAIT {
                return Err(problem);
            }
            std::thread::sleep(wait);
        }
    }
}
