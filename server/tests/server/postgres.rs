//! What only the PostgreSQL store does: restarts, replicas, TLS, migrations and the vector index.

use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};
use std::time::Duration;

use serde_json::json;

use crate::database::{Cluster, PASSWORD, connect};
use crate::harness::{Mock, Site, Store, eventually, finish};
use crate::updates::{Versioned, assert_indexes_agree, assert_one_whole_document, versions};

const AWAY: &str = "The database is not available";

#[test]
fn restarts_under_many_clients_and_an_ingest_lose_nothing() {
    let cluster = Cluster::new();
    let store = Versioned::new(Site::at(cluster.url()));
    let (server, is_done) = (store.site.serve(&[]), AtomicBool::new(false));
    let (answers, refusals) = (AtomicUsize::new(0), AtomicUsize::new(0));
    let health = || server.get(&server.url.replace("/mcp", "/health")).status();
    std::thread::scope(|scope| {
        for client in 0..32 {
            let (server, is_done, answers, refusals) = (&server, &is_done, &answers, &refusals);
            scope.spawn(move || {
                while !is_done.load(Relaxed) {
                    let found = Versioned::search(server, client, answers.load(Relaxed));
                    if found.status == 0 {
                        assert_one_whole_document(&found);
                        answers.fetch_add(1, Relaxed);
                    } else {
                        found.has(1, AWAY);
                        refusals.fetch_add(1, Relaxed);
                    }
                }
            });
        }
        let outages = scope.spawn(|| {
            for (version, mode) in [(1, "fast"), (2, "immediate")] {
                let mut ingest = store.ingest(version);
                let ingest = scope.spawn(move || finish(&mut ingest));
                let first = || server.call("find_content_by_source", json!({"source": "d0"})).text;
                eventually("a first batch", || first().ends_with(&format!("of {version}")));
                let refused = refusals.load(Relaxed);
                cluster.stop(mode);
                eventually("a refusal", || refusals.load(Relaxed) > refused);
                assert_eq!(health(), 503);
                let ingest = ingest.join().unwrap();
                assert!(
                    ingest.status == 0 || ingest.text.contains("database is not available"),
                    "{}",
                    ingest.text
                );

                cluster.start(&[]);
                let answered = answers.load(Relaxed);
                eventually("answers", || answers.load(Relaxed) > answered + 32);
                assert_eq!(health(), 200);
                assert_eq!(versions(&server)["d0"], version.to_string());
                assert_indexes_agree(&server);
                finish(&mut store.ingest(version)).has(0, "0 rejected");
                assert!(versions(&server).values().all(|seen| *seen == version.to_string()));
            }
        });
        let outcome = outages.join();
        is_done.store(true, Relaxed);
        outcome.unwrap();
    });
    assert!(server.log().contains("A tool call failed") && !server.log().contains(PASSWORD));
}

#[test]
fn a_replica_serves_and_follows_its_primary() {
    let primary = Cluster::new();
    let store = Versioned::new(Site::at(primary.url()));
    let replica = primary.replica();
    let reading = Site::at(replica.url());
    let server = reading.serve(&["--download-links"]);
    assert_indexes_agree(&server);
    finish(&mut store.ingest(1)).has(0, "110 updated");
    eventually("the replica", || versions(&server).values().all(|version| version == "1"));
    reading.run(&["delete", "--collection", "c", "d0"]).has(2, "write to the primary");
    reading.run(&["copy", "--collection", "c", "--to", "backup"]).has(0, "110 copied");
}

#[test]
fn tls_checks_the_certificate_and_no_error_shows_the_password() {
    let cluster = Cluster::new();
    let site = Site::at(cluster.url()).and_example();
    let list = |url: &str| {
        let outcome = site.run(&["list", "--store", url]);
        assert!(!outcome.text.contains(PASSWORD), "{}", outcome.text);
        outcome
    };
    let with = |options: &str| format!("{}?{options}", cluster.url());
    list(&with("sslmode=require")).has(2, "TLS");
    cluster.offer_tls();
    let trusting =
        with(&format!("sslmode=verify-full&sslrootcert={}", cluster.path("ca.crt").display()));
    list(&trusting).has(0, "handbuch");
    list(&with("sslmode=require")).has(2, "sslrootcert=FILE");
    list(&trusting.replace("127.0.0.1", "localhost")).has(2, "not valid for name");
    list(&with("sslrootcert=nope.crt")).has(2, "nope.crt");
    list(&with("colour=red")).has(2, "colour");
    list(&cluster.url().replace("postgres://", "mysql://")).has(2, "postgres://USER");
    list(&cluster.url().replace(PASSWORD, "wrong")).has(2, "password authentication failed");
    let bare = cluster.url().replace(&format!(":{PASSWORD}"), "");
    finish(site.command(&["list", "--store", &bare]).env("PGPASSWORD", PASSWORD))
        .has(0, "handbuch");
    assert!(!site.run(&["list", "--help"]).text.contains(PASSWORD));
}

#[test]
fn a_newer_schema_is_refused() {
    let site = Site::on(Store::Postgres).and_example();
    connect(&site.address()).batch_execute("INSERT INTO filterc.migrations VALUES (99)").unwrap();
    site.run(&["list"]).has(2, "it has format 99");
}

/// The counts that rank keywords must be those of a fresh load, whatever came and went.
#[test]
fn keyword_counts_follow_updates() {
    let chunk = |source: &str, content: &str| json!({"source": source, "content": content});
    let kept = [chunk("a", "Haus und Hof"), chunk("b", "Hof Hof Garten")];
    let fresh = Site::on(Store::Postgres).and_chunks(&kept);
    let updated =
        Site::on(Store::Postgres).and_chunks(&[chunk("a", "Haus Keller"), chunk("c", "Dach Hof")]);
    updated.ingest_chunks(&kept, &["--prune"]).has(0, "1 removed");
    let [fresh, updated] = [fresh, updated].map(|site| -> String {
        let all = "SELECT json_object_agg(key, count ORDER BY key)::text FROM filterc.counts_1";
        connect(&site.address()).query_one(all, &[]).unwrap().get(0)
    });
    assert!(fresh.contains(r#""dhof" : 2"#) && fresh == updated, "{fresh}\n{updated}");
}

#[test]
fn a_large_collection_gets_an_index_and_every_filter_still_finds_the_nearest() {
    let mut random = fastrand::Rng::with_seed(1);
    let mut vectors: Vec<_> =
        (0..42_000).map(|_| [(); 4].map(|()| random.i32(-999..999))).collect();
    // In the order of their nearness to the query, so that the answers are plain to see.
    let cosine =
        |v: &[i32; 4]| f64::from(v[0]) / f64::from(v.iter().map(|x| x * x).sum::<i32>()).sqrt();
    vectors.sort_by(|a, b| cosine(b).total_cmp(&cosine(a)));
    let query = json!({"data": [{"index": 0, "embedding": [1, 0, 0, 0]}]}).to_string();
    let (site, endpoint) =
        (Site::on(Store::Postgres), Mock::start(move |_, _| ("200 OK", query.clone())));
    let lines = vectors.iter().enumerate().map(|(n, vector)| {
        let (source, metadata) = (format!("d{}", n / 100), json!({"n": n, "rest": n % 1000}));
        let readers = if n / 100 == 1 { json!(["user:other"]) } else { json!("everyone") };
        format!("{}\n", json!({"source": source, "content": "x", "metadata": metadata, "vector": vector, "readers": readers}))
    });
    site.write("c.jsonl", lines.collect::<String>());
    site.ingest_embedded(&endpoint, &["c.jsonl"]).has(0, "Building the vector index");

    let server = site.serve(&[]);
    for (filter, nearest) in [
        (json!({}), [0, 1, 2]),
        (json!({"n": {"$ne": 1}}), [0, 2, 3]),
        (json!({"n": {"$gte": 99}}), [99, 200, 201]),
        (json!({"rest": 7}), [7, 1007, 2007]),
        (json!({"n": {"$gte": 99, "$lt": 300}}), [99, 200, 201]),
        // Too many for a scan at first, and too far away for the walk through the index.
        (json!({"n": {"$gte": 21_900}}), [21_900, 21_901, 21_902]),
    ] {
        let found =
            server.call("search_content", json!({"query": "a", "topK": 3, "filter": filter}));
        let numbers =
            found.text.lines().filter_map(|line| line.strip_prefix("[n]: ")?.parse().ok());
        assert_eq!(numbers.collect::<Vec<i32>>(), nearest, "{filter}: {}", found.text);
    }
    // The database reports its statistics when a connection closes.
    drop(server);
    let mut database = connect(&site.address());
    let used = "SELECT idx_scan > 0 FROM pg_stat_user_indexes WHERE indexrelname = 'chunks_1_hnsw'";
    eventually("a use of the index", || {
        std::thread::sleep(Duration::from_millis(100));
        database.query_one(used, &[]).unwrap().get(0)
    });
}

#[test]
fn new_readers_rewrite_no_chunk() {
    let site = Site::on(Store::Postgres);
    site.write("docs/a.md", "text");
    let versions = || -> String {
        connect(&site.address())
            .query_one("SELECT string_agg(xmin::text, ' ') FROM filterc.chunks_1", &[])
            .unwrap()
            .get(0)
    };
    site.ingest(&["--readers", "group:a"]).has(0, "1 added");
    let before = versions();
    site.ingest(&["--readers", "group:b"]).has(0, "1 updated");
    assert_eq!(versions(), before);
    assert_eq!(site.run(&["search", "--filter", "{}", "--group", "b"]).sources(), ["a.md"]);
    assert!(site.run(&["search", "--filter", "{}", "--group", "a"]).sources().is_empty());
}

#[test]
fn fields_of_numbers_and_dates_get_an_index_that_refuses_no_document() {
    let line = |n: usize| json!({"source": (n / 100).to_string(), "content": "x", "metadata": {"it's": n, "day": "2026-01-02", "team": "a"}});
    let site = Site::on(Store::Postgres).and_chunks(&(0..5001).map(line).collect::<Vec<_>>());
    let indexes = || -> i64 {
        let select = "SELECT count(*) FROM pg_indexes WHERE indexname ~ '^chunks_1_(text|number)'";
        connect(&site.address()).query_one(select, &[]).unwrap().get(0)
    };
    assert_eq!(indexes(), 2);
    let long: String = std::iter::repeat_with(fastrand::alphanumeric).take(20_000).collect();
    let long = json!({"source": "long", "content": "x", "metadata": {"day": long}});
    let long: Vec<_> = (0..5001).map(line).chain([long]).collect();

    // The ingest must wait for a backup, but searches and removals need not.
    let mut backup = connect(&site.address());
    backup.batch_execute("BEGIN; LOCK filterc.chunks_1 IN ACCESS SHARE MODE").unwrap();
    std::thread::scope(|scope| {
        scope.spawn(|| site.ingest_chunks(&long, &[]).has(0, "1 added"));
        let waiting = "SELECT count(*) > 0 FROM pg_stat_activity
            WHERE datname = current_database() AND wait_event_type = 'Lock'";
        let mut watcher = connect(&site.address());
        eventually("the wait", || watcher.query_one(waiting, &[]).unwrap().get(0));
        site.find(r#"{"it's": 7}"#).has(0, "[source]: 0");
        site.run(&["delete", "--collection", "c", "1"]).has(0, "1 documents deleted");
        drop(backup);
    });
    assert_eq!(indexes(), 1);
}
