//! No answer betrays a document that its user may not read.

use serde_json::{Value, json};

use crate::harness::{Mock, Site, Store};

const PRINCIPALS: [&str; 5] = ["user:u0", "user:u1", "user:u2", "group:g0", "group:g1"];

/// Each user's answers must be exactly those of a store that holds only what they may read.
pub fn a_forbidden_document_answers_like_an_absent_one(store: Store) {
    let (mut random, endpoint) =
        (fastrand::Rng::with_seed(1), Mock::start(|_, body| Mock::embeddings(body)));
    let mut documents = Vec::new();
    for n in 0..40 {
        let readers = (random.u8(..4) > 0)
            .then(|| PRINCIPALS.into_iter().filter(|_| random.u8(..4) == 0).collect::<Vec<_>>());
        let metadata = json!({"n": random.u8(..8), format!("field{n}"): format!("Value{n}"), "tags": [format!("t{}", random.u8(..20))]});
        let content = format!("common word{n} {}b", "a".repeat(n));
        let readers = readers.map_or(json!("everyone"), Value::from);
        documents.push(json!({"source": format!("doc{n}"), "content": content, "metadata": metadata, "readers": readers}));
    }
    let site_with = |documents: &[&Value]| {
        let site = Site::on(store);
        site.write(
            "all.jsonl",
            documents.iter().map(|line| format!("{line}\n")).collect::<String>(),
        );
        site.ingest_embedded(&endpoint, &["all.jsonl"]).has(0, "0 rejected");
        site
    };
    let options = ["--page-size", "4", "--rate-limit", "0"];
    let whole = site_with(&documents.iter().collect::<Vec<_>>());
    let whole = whole.serve_behind_proxy(&options);

    for (user, groups) in
        [("u0", ""), ("u1", "g0"), ("u2", "g0,g1"), ("g0", "u1"), ("everyone", "g1")]
    {
        let is_mine = |reader: &Value| {
            *reader == format!("user:{user}")
                || groups.split(',').any(|group| *reader == format!("group:{group}"))
        };
        let readable: Vec<_> = documents
            .iter()
            .filter(|document| {
                document["readers"].as_array().is_none_or(|readers| readers.iter().any(is_mine))
            })
            .collect();
        assert!((5..35).contains(&readable.len()));
        let own = site_with(&readable);
        let own = own.serve_behind_proxy(&options);

        for _ in 0..60 {
            let n = random.usize(..40);
            let conditions = [
                json!({}),
                json!({"n": {"$gte": random.u8(..9)}}),
                json!({format!("field{n}"): {"$exists": random.bool()}}),
                json!({format!("Field{n}"): "x"}),
                json!({format!("field{n}"): format!("value{n}")}),
                json!({"source": format!("doc{n}")}),
                json!({"tags": "t"}),
                json!({"readers": {"$exists": true}}),
                json!({"principals": {"$ne": "x"}}),
            ];
            let [a, b] = [(); 2].map(|()| &conditions[random.usize(..conditions.len())]);
            let filter = [a.clone(), json!({"$and": [a, b]}), json!({"$or": [a, {"$not": b}]})]
                [random.usize(..3)]
            .clone();
            for (tool, arguments) in [
                (
                    "find_content_by_metadata",
                    json!({"filter": filter, "offset": random.usize(..2) * 6}),
                ),
                ("find_content_by_source", json!({"source": format!("doc{n}")})),
                ("search_content", json!({"query": "a".repeat(n + 1), "filter": filter})),
                (
                    "search_content",
                    json!({"query": n.to_string(), "filter": filter, "searchMode": "keyword"}),
                ),
                (
                    "search_content",
                    json!({"query": format!("word{n} common"), "filter": filter, "searchMode": "keyword"}),
                ),
                (
                    "search_content",
                    json!({"query": format!("word{n}"), "filter": filter, "searchMode": "hybrid"}),
                ),
            ] {
                let [actual, expected] = [&whole, &own]
                    .map(|server| server.call_as(user, groups, tool, &arguments).has(0, "").text);
                assert_eq!(actual, expected, "{user}: {tool} {arguments}");
            }
        }
    }
}

pub fn readers_change_only_on_purpose(store: Store) {
    let site = Site::on(store);
    site.write("docs/own.md", "one");
    site.write("docs/own.md.meta.json", r#"{"readers": ["user:a"], "widen": "docs/own.md"}"#);
    site.write("docs/plain.md", "two");
    let readers = || {
        site.run(&["list", "--collection", "c"])
            .text
            .lines()
            .map(|line| line.rsplit(' ').next().unwrap().to_owned())
            .collect::<Vec<_>>()
    };
    site.ingest(&["--readers", "group:g", "--collection-readers", "user:a, group:g"])
        .has(0, "2 added");

    assert_eq!(readers(), ["user:a", "group:g"]);

    // No flags, a lost sidecar and changed files open nothing.
    std::fs::remove_file(site.path("docs/own.md.meta.json")).unwrap();
    site.write("docs/plain.md", "three");
    site.ingest(&[]).has(0, "2 updated");
    assert_eq!(readers(), ["none", "group:g"]);
    site.find("{}").has(1, "Nicht erneut versuchen");
    site.ingest(&["--readers", "everyone"]);
    assert_eq!(readers(), ["user:a", "everyone"]);

    // Nor does going away and coming back.
    site.run(&["delete", "--collection", "c", "own.md"]).has(0, "1 documents deleted");
    site.write("docs/own.md", "four");
    site.ingest(&[]).has(0, "1 added");
    assert_eq!(readers(), ["user:a", "everyone"]);

    // A file that broke is still closed by its new sidecar.
    site.write("docs/plain.md", "");
    site.write("docs/plain.md.meta.json", r#"{"readers": []}"#);
    site.write("docs/own.md.meta.json", r#"{"readers": "everyone"}"#);
    site.ingest(&[]).has(1, "plain.md: it is empty");
    assert_eq!(readers(), ["everyone", "none"]);
}

#[test]
fn doubtful_readers_reject_the_document() {
    for sidecar in [
        "{",
        "",
        "[]",
        r#"{"reader": []}"#,
        r#"{"readers": null}"#,
        r#"{"readers": ["hr"]}"#,
        r#"{"readers": "user:a"}"#,
        r#"{"readers": ["group:hr, group:gf"]}"#,
        r#"{"readers": ["group:hr;gf"]}"#,
        r#"{"readers": ["group:hr group:gf"]}"#,
        r#"{"readers": [], "version": 2}"#,
        r#"{"metadata": {"readers": []}}"#,
    ] {
        let site = Site::new();
        site.write("docs/a.md", "secret");
        site.write("docs/a.md.meta.json", sidecar);
        site.ingest(&[]).has(1, "rejected: a.md: its sidecar cannot be read").has(1, "0 added");
    }
    let line = |source: &str, key: &str, readers: Value| json!({"source": source, "content": "x", key: readers});
    let lines = [
        line("a", "readers", json!([])),
        line("b", "readers", json!("everyone")),
        line("a", "readers", json!("everyone")),
        line("c", "Readers", json!([])),
    ];
    let site = Site::new();
    site.ingest_chunks(&lines, &[])
        .has(1, "a: lines 1 and 3 disagree on its readers")
        .has(1, "c: line 4: unknown field `Readers`");
    assert_eq!(site.find("{}").sources(), ["b"]);
}

pub fn hybrid_does_not_tell_whether_a_closed_document_has_a_word(store: Store) {
    let query = json!({"data": [{"index": 0, "embedding": [1, 0]}]}).to_string();
    let endpoint = Mock::start(move |_, _| ("200 OK", query.clone()));
    let ranking = |secret: &str| {
        let line = |n: usize| {
            let (content, readers) = match n {
                0..9 => ("Wetter", json!("everyone")),
                9 => ("Kantine", json!("everyone")),
                _ => (secret, json!(["user:boss"])),
            };
            let line = json!({"source": n.to_string(), "content": content, "vector": [1, n], "readers": readers});
            format!("{line}\n")
        };
        let site = Site::on(store);
        site.write("c.jsonl", (0..20).map(line).collect::<String>());
        site.ingest_embedded(&endpoint, &["c.jsonl"]).has(0, "20 added");
        site.run(&["search", "--mode", "hybrid", "Kantine Insolvenz"]).has(0, "Kantine").text
    };
    assert_eq!(ranking("Insolvenz"), ranking("Sommerfest"));
}

pub fn the_order_of_hits_tells_nothing_of_closed_documents(store: Store) {
    // Fewer and more closed documents than open ones.
    for closed in [0, 1, 9] {
        for secret in ["Meier", "Schulz"] {
            let line = |source: &str, content: &str| json!({"source": source, "content": content});
            let mut lines = vec![
                line("a", "Meier"),
                line("b", "Schulz"),
                line("c", "Huber"),
                line("d", "Huber"),
            ];
            for n in 0..closed {
                lines.push(
                    json!({"source": n.to_string(), "content": secret, "readers": ["group:hr"]}),
                );
            }
            let site = Site::on(store).and_chunks(&lines);
            let order =
                |query| site.run(&["search", "--mode", "keyword", query]).sources().join(" ");
            assert_eq!(order("Huber Meier"), "a c d", "{closed} times {secret}");
            assert_eq!(order("Huber Schulz"), "b c d", "{closed} times {secret}");
        }
    }
}
