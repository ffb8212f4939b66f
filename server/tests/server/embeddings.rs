//! The real local model, and OpenAI-compatible endpoints.

use std::path::PathBuf;

use filterc_encoder::{Encoder, dot};
use serde_json::{Value, json};

use crate::harness::{Mock, Site, finish, repository};

#[test]
fn the_default_model_gives_the_reference_vectors_and_finds_by_meaning() {
    let site = Site::new();
    let folder = repository("examples/handbuch");
    // The first run on a machine fetches the model.
    site.run(&["ingest", "--collection", "c", folder.to_str().unwrap()]).has(0, "5 embedded");
    let server = site.serve(&[]);
    let search = |arguments: Value| server.call("search_content", arguments).has(0, "");
    assert_eq!(
        search(json!({"query": "How many days off do employees get?"})).sources()[0],
        "personal/urlaub.md"
    );
    assert_eq!(
        search(json!({"query": "Was kostet ein Hotel?", "searchMode": "hybrid"})).sources()[0],
        "personal/reisekosten-2025.md"
    );
    assert_eq!(
        search(json!({"query": "Urlaub", "topK": 2, "filter": {"tags": {"$ne": "urlaub"}}}))
            .sources()
            .len(),
        2
    );

    let cache = std::env::var_os("XDG_CACHE_HOME")
        .map_or_else(|| std::env::home_dir().unwrap().join(".cache"), PathBuf::from);
    let model = cache.join("filterc/models/d6cffd338414d6a1c1f5decfad5fec62eebc90d5");
    let encoder =
        Encoder::load(&model, &std::fs::read(model.join("model.safetensors")).unwrap()).unwrap();
    for reference in
        serde_json::from_str::<Vec<Value>>(include_str!("../data/granite-reference-vectors.json"))
            .unwrap()
    {
        let expected: Vec<f32> = serde_json::from_value(reference["vector"].clone()).unwrap();
        let cosine =
            dot(&encoder.embed(&[reference["text"].as_str().unwrap()]).unwrap()[0], &expected);
        assert!(cosine > 0.9999, "{cosine} for {}", reference["text"]);
    }

    // A long document, with the same model read from a folder, is cut at headings into chunks that fit.
    let section = |n| {
        format!(
            "## Abschnitt {n}\n\n{}\n\n",
            format!("Regel {n} betrifft die Donaudampfschifffahrt. ").repeat(20)
        )
    };
    site.write("long.md", (0..4).map(section).collect::<String>());
    site.run(&["ingest", "--collection", "c", "--model-dir", model.to_str().unwrap(), "long.md"])
        .has(0, "4 chunks");
    let found =
        server.call("find_content_by_metadata", json!({"filter": {"source": "long.md"}})).text;
    let chunks: Vec<_> = found
        .split("[Content]: ")
        .skip(1)
        .map(|block| block.split("\n[").next().unwrap())
        .collect();
    assert!(
        chunks
            .iter()
            .all(|chunk| chunk.starts_with("## Abschnitt") && encoder.count_tokens(chunk) <= 384),
        "{chunks:?}"
    );
}

#[test]
fn a_download_with_the_wrong_checksum_is_not_kept() {
    let (site, hub) = (Site::new(), Mock::start(|_, _| ("200 OK", "something else".into())));
    site.write("docs/a.md", "text");
    let mut ingest = site.command(&["ingest", "--collection", "c", "docs"]);
    finish(ingest.env("HF_ENDPOINT", &hub.url).env("XDG_CACHE_HOME", site.path("cache")))
        .has(2, "checksum is wrong");
    assert_eq!(site.run(&["list"]).text, "");
}

#[test]
fn an_endpoint_gets_batches_retries_and_only_what_changed() {
    let endpoint = Mock::start(|number, body| match number {
        1 => ("429 Too Many Requests\r\nretry-after: 0", String::new()),
        2 => ("503 Service Unavailable\r\nretry-after-ms: 5", String::new()),
        _ => Mock::embeddings(body),
    });
    let site = Site::new();
    let write = |last: &str| {
        let lines =
            (1..=40).map(|n| json!({"source": "many", "content": format!("b{}", "a".repeat(n))}));
        let more = [
            json!({"source": "many", "content": last}),
            json!({"source": "given", "content": "x", "vector": [-3, 0]}),
        ];
        site.write(
            "c.jsonl",
            lines.chain(more).map(|line| format!("{line}\n")).collect::<String>(),
        );
    };
    let ingest = |options: &[&str]| {
        finish(
            site.command(&[&["ingest", "--collection", "c", "c.jsonl"], options].concat())
                .env("FILTERC_EMBEDDING_API_KEY", "k3y"),
        )
    };
    let azure = format!("{}/openai/deployments/d?api-version=1", endpoint.url);
    write("bbb");
    ingest(&["--embedding-url", &azure, "--embedding-model", "m"]).has(0, "41 embedded");
    write("bbbb");
    ingest(&[]).has(0, "1 updated, 1 unchanged").has(0, " 1 embedded");
    {
        let requests = endpoint.requests.lock().unwrap();
        assert_eq!(
            requests
                .iter()
                .map(|(_, body)| body["input"].as_array().unwrap().len())
                .collect::<Vec<_>>(),
            [1, 32, 32, 32, 9, 1]
        );
        assert!(
            requests[0].0.starts_with("post /openai/deployments/d/embeddings?api-version=1 ")
                && requests[0].0.contains("api-key: k3y")
        );
    }
    site.run(&["search", "b", "--top-k", "1"]).has(0, "[Content]: bbbb\n");

    ingest(&["--embedding-url", &format!("{}/v1/", endpoint.url), "--embedding-model", "other"])
        .has(2, "was made with m at an endpoint");
    assert!(
        endpoint.requests.lock().unwrap().last().unwrap().0.contains("authorization: bearer k3y")
    );
    ingest(&["--embedder", "none"]).has(2, "was made with");
}

#[test]
fn a_failing_endpoint_is_an_error_and_never_a_fallback() {
    let endpoint = Mock::start(|number, body| {
        if number < 2 {
            Mock::embeddings(body)
        } else {
            ("401 Unauthorized", "key k3y is wrong".into())
        }
    });
    let site = Site::new();
    site.write("docs/a.md", "text");
    site.ingest_embedded(&endpoint, &["docs"]).has(0, "1 added");
    let server = site.serve(&[]);
    let refusal = server
        .call("search_content", json!({"query": "text", "searchMode": "hybrid"}))
        .has(1, "model is not available");
    assert!(!refusal.text.contains("127.0.0.1"));
    site.write("docs/a.md", "new");
    assert!(!site.run(&["ingest", "--collection", "c", "docs"]).has(2, "401").text.contains("k3y"));
    server.keyword("text").has(0, "[Content]: text");
}
