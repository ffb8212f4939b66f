//! The embeddings API of OpenAI, Azure OpenAI, and the servers that copy it.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, anyhow, bail, ensure};
use serde::Deserialize;
use serde_json::json;
use ureq::http::{HeaderMap, StatusCode, Uri};

use crate::http_client;
use crate::log::Quote;

/// A text that every model takes.
pub const PROBE: &str = "test";
const KEY_VARIABLE: &str = "FILTERC_EMBEDDING_API_KEY";
const BATCH: usize = 32;
const ATTEMPTS: u32 = 6;
const TIMEOUT: Duration = Duration::from_secs(60);
const QUERY_TIME: Duration = Duration::from_secs(10);
const MAX_WAIT: Duration = Duration::from_secs(120);

pub struct Endpoint {
    client: ureq::Agent,
    url: String,
    model: String,
    credentials: Option<(&'static str, String)>,
    /// It shrinks to what the endpoint takes.
    batch_size: AtomicUsize,
}

/// An answer that may be about the texts rather than the endpoint.
#[derive(Debug, thiserror::Error)]
#[error("it answered {0}")]
struct Refused(StatusCode);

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
        let uri = url.parse::<Uri>().ok().filter(|uri| uri.scheme().is_some());
        let uri = uri.context("the embedding URL must start with https:// or http://")?;
        ensure!(
            !uri.authority().is_some_and(|authority| authority.as_str().contains('@')),
            "the URL is stored, so put the key into {KEY_VARIABLE}"
        );
        let (base, query) = url.split_at(url.find('?').unwrap_or(url.len()));
        let base = base.trim_end_matches('/').trim_end_matches("/embeddings");
        let url = format!("{base}/embeddings{query}");
        let is_azure = uri.path().contains("/openai/deployments/")
            || uri.host().is_some_and(|host| host.ends_with(".azure.com"));
        let key = std::env::var(KEY_VARIABLE).ok().filter(|key| !key.is_empty());
        let credentials = key.map(|key| {
            if is_azure { ("api-key", key) } else { ("authorization", format!("Bearer {key}")) }
        });
        // A redirect would carry the key to another host.
        let client = http_client::builder(TIMEOUT).max_redirects(0).build().new_agent();
        Ok(Self { client, url, model: model.to_owned(), credentials, batch_size: BATCH.into() })
    }

    /// One vector, in the time that an agent will wait.
    pub fn embed_at_once(&self, text: &str) -> Result<Vec<f32>> {
        let deadline = Instant::now() + QUERY_TIME;
        self.batch(&[text], Some(deadline))?.pop().context("the embedding endpoint gave no vector")
    }

    /// The inner error is the endpoint's refusal of that one text.
    pub fn embed(&self, texts: &[&str]) -> Result<Vec<Result<Vec<f32>>>> {
        let mut outcomes = Vec::new();
        let mut rest = texts;
        while !rest.is_empty() {
            let batch;
            (batch, rest) = rest.split_at(rest.len().min(self.batch_size.load(Relaxed)));
            outcomes.extend(self.in_halves(batch)?);
        }
        Ok(outcomes)
    }

    /// Endpoints word their limits in many ways, so these are found by trying.
    fn in_halves(&self, texts: &[&str]) -> Result<Vec<Result<Vec<f32>>>> {
        let refusal = match self.batch(texts, None) {
            Ok(vectors) => return Ok(vectors.into_iter().map(Ok).collect()),
            Err(error) if error.is::<Refused>() && self.embed_at_once(PROBE).is_ok() => error,
            Err(error) => return Err(error),
        };
        if texts.len() == 1 {
            return Ok(vec![Err(refusal)]);
        }
        let (first, second) = texts.split_at(texts.len().div_ceil(2));
        let mut outcomes = self.in_halves(first)?;
        outcomes.extend(self.embed(second)?);
        if outcomes.iter().all(Result::is_ok) {
            self.batch_size.fetch_min(first.len(), Relaxed);
        }
        Ok(outcomes)
    }

    fn batch(&self, texts: &[&str], deadline: Option<Instant>) -> Result<Vec<Vec<f32>>> {
        let input: Vec<_> = texts.iter().map(|text| text.trim()).collect();
        let request = json!({"model": self.model, "input": input}).to_string();
        let body = self.post(&request, deadline).context("the embedding endpoint failed")?;
        let mut answer: Answer = serde_json::from_slice(&body)
            .context("the embedding endpoint's answer has no embeddings")?;
        let given = answer.data.len();
        let asked = texts.len();
        ensure!(given == asked, "the embedding endpoint gave {given} vectors for {asked} texts");
        answer.data.sort_by_key(|item| item.index);
        answer.data.into_iter().map(|item| filterc_encoder::unit(item.embedding)).collect()
    }

    fn post(&self, body: &str, deadline: Option<Instant>) -> Result<Vec<u8>> {
        let time_left =
            || deadline.map(|deadline| deadline.saturating_duration_since(Instant::now()));
        let mut attempt = 0;
        loop {
            attempt += 1;
            let timeout = time_left().or(Some(TIMEOUT));
            let mut request = self.client.post(&self.url).config().timeout_global(timeout).build();
            if let Some((name, value)) = &self.credentials {
                request = request.header(*name, value);
            }
            let response = request.content_type("application/json").send(body);
            let (problem, asked_to_wait) = match response {
                Ok(mut response) => {
                    let status = response.status();
                    let wait = retry_after(response.headers());
                    let refusal = |body: Vec<u8>| {
                        let quote = Quote(String::from_utf8_lossy(&body).into());
                        anyhow!(quote).context(Refused(status))
                    };
                    let body = response.body_mut().with_config().limit(64 << 20).read_to_vec();
                    match (status.as_u16(), body) {
                        (200, Ok(body)) => return Ok(body),
                        (200, Err(error)) => (error.into(), None),
                        (408 | 429 | 501.., _) => (anyhow!("it answered {status}"), wait),
                        // Some servers answer so to a text that is too long.
                        (500, body) => (refusal(body.unwrap_or_default()), wait),
                        // These answers may repeat a part of the key.
                        (401 | 403, _) => bail!("it answered {status}; check {KEY_VARIABLE}"),
                        (_, body) => return Err(refusal(body.unwrap_or_default())),
                    }
                }
                Err(error) if attempt < 3 => (error.into(), None),
                Err(error) => return Err(error.into()),
            };
            let wait = asked_to_wait.unwrap_or(Duration::from_millis(250 << attempt));
            let attempts = if problem.is::<Refused>() { 3 } else { ATTEMPTS };
            if attempt >= attempts || wait >= time_left().unwrap_or(MAX_WAIT) {
                return Err(problem);
            }
            std::thread::sleep(wait);
        }
    }
}

/// In milliseconds, in seconds, or as a date.
fn retry_after(headers: &HeaderMap) -> Option<Duration> {
    let header = |name| Some(headers.get(name)?.to_str().ok()?.trim());
    let until = |date| {
        let then = jiff::fmt::rfc2822::parse(date).ok()?.timestamp();
        Some(then.duration_since(jiff::Timestamp::now()).as_secs_f64())
    };
    let seconds = match header("retry-after-ms").and_then(|count| count.parse::<f64>().ok()) {
        Some(milliseconds) => milliseconds / 1000.0,
        None => header("retry-after").and_then(|text| text.parse().ok().or_else(|| until(text)))?,
    };
    Duration::try_from_secs_f64(seconds.max(0.0)).ok()
}
