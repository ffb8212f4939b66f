//! The real local model, and OpenAI-compatible endpoints.

use std::path::PathBuf;

use filterc_encoder::{Encoder, dot};
use serde_json::{Value, json};

use crate::harness::{Mock, Site, finish, repository};

fn default_model() -> PathBuf {
    let cache = std::env::var_os("XDG_CACHE_HOME")
        .map_or_else(|| std::env::home_dir().unwrap().join(".cache"), PathBuf::from);
    cache.join("filterc/models/d6cffd338414d6a1c1f5decfad5fec62eebc90d5")
}

#[test]
fn the_default_model_gives_the_reference_vectors_and_finds_by_meaning() {
    let site = Site::new();
    let folder = repository("examples/handbuch");
    // The first run on a machine fetches the model.
    site.run(&["ingest", "--collection", "c", folder.to_str().unwrap()]).has(0, "6 embedded");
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

    let model = default_model();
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

#[test]
fn batches_shrink_to_the_endpoints_limit_and_a_bad_chunk_rejects_only_its_document() {
    let endpoint = Mock::start(|number, body| match body["input"].as_array().unwrap() {
        _ if number == 1 => {
            ("429 Too Many Requests\r\nretry-after: Tue, 03 Mar 2020 10:00:00 GMT", String::new())
        }
        texts if texts.len() > 10 => ("413 Payload Too Large", String::new()),
        texts if texts.iter().any(|text| text.as_str().unwrap().len() > 100) => {
            ("400 Bad Request", "too many tokens".into())
        }
        _ => Mock::embeddings(body),
    });
    let site = Site::new();
    (0..80).for_each(|n| {
        site.write(&format!("docs/{n:02}.txt"), "ab".repeat(if n == 70 { 99 } else { 1 }))
    });
    let prefixes = ["docs", "--query-prefix", "query: ", "--passage-prefix", "passage: "];
    let report = site.ingest_embedded(&endpoint, &prefixes).has(1, "79 added");
    report
        .has(1, "rejected: 70.txt: its chunk 1 cannot be embedded")
        .has(1, "400 Bad Request: too many tokens");
    site.run(&["search", "b"]).has(0, "ab");
    site.run(&["ingest", "--collection", "c", "docs", "--query-prefix", ""])
        .has(2, "other prefixes");

    let requests = endpoint.requests.lock().unwrap();
    let inputs: Vec<_> =
        requests.iter().map(|(_, body)| body["input"].as_array().unwrap()).collect();
    assert_eq!(
        (&inputs[1][0], &inputs[inputs.len() - 1][0]),
        (&json!("passage: ab"), &json!("query: b"))
    );
    assert_eq!(inputs.iter().filter(|texts| texts.len() > 10).count(), 3);
}

#[test]
fn a_retry_after_date_is_heeded() {
    let endpoint = Mock::start(|_, _| {
        ("429 Too Many Requests\r\nretry-after: Fri, 01 Jan 2100 00:00:00 GMT", String::new())
    });
    let site = Site::new();
    site.write("docs/a.md", "text");
    site.ingest_embedded(&endpoint, &["docs"]).has(2, "429");
    assert_eq!(endpoint.requests.lock().unwrap().len(), 1);
}

#[test]
fn a_model_of_todays_layout_loads_with_its_prompts_or_is_refused_by_its_module() {
    let site = Site::new();
    site.write("plain.jsonl", r#"{"source": "a", "content": "passage: Urlaub"}"#);
    site.write("prompted.jsonl", r#"{"source": "a", "content": "Urlaub"}"#);
    site.run(&["ingest", "--collection", "plain", "plain.jsonl"]).has(0, "1 embedded");

    let modules = |last: &str| {
        let module = |kind: &str, path| json!({"path": path, "type": format!("sentence_transformers.modules.{kind}")});
        json!([module("Transformer", ""), module("Pooling", "pool"), module(last, "2")]).to_string()
    };
    site.write("model/modules.json", modules("Normalize"));
    site.write(
        "model/pool/config.json",
        r#"{"embedding_dimension": 384, "pooling_mode": "cls", "include_prompt": true}"#,
    );
    site.write("model/sentence_bert_config.json", r#"{"transformer_task": "feature-extraction"}"#);
    site.write(
        "model/tokenizer_config.json",
        r#"{"model_max_length": 1000000000000000019884624838656}"#,
    );
    site.write(
        "model/config_sentence_transformers.json",
        r#"{"prompts": {"query": "query: ", "document": "passage: "}}"#,
    );
    for name in ["config.json", "tokenizer.json", "model.safetensors"] {
        std::os::unix::fs::symlink(default_model().join(name), site.path("model").join(name))
            .unwrap();
    }
    let ingest = |collection| {
        site.run(&["ingest", "--collection", collection, "--model-dir", "model", "prompted.jsonl"])
    };
    ingest("prompted").has(0, "1 embedded");
    let store = rusqlite::Connection::open(site.path("data/store.sqlite")).unwrap();
    let count = "SELECT count(*), count(DISTINCT vector) FROM chunks";
    assert_eq!(store.query_row(count, [], |row| Ok((row.get(0)?, row.get(1)?))), Ok((2, 1)));

    site.write("model/modules.json", modules("Dense"));
    ingest("dense").has(2, "this model needs the module Dense");
}
