//! Reruns, pruning, crashes, and serving during an ingest.

use std::collections::BTreeMap;
use std::process::{Command, Stdio};
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};
use std::time::{Duration, Instant};

use serde_json::json;

use crate::harness::{BINARY, Mock, Outcome, Server, Site, Store, finish};

const DOCUMENTS: usize = 110;
const CHUNKS: usize = 5;

fn setting(name: &str, default: u64) -> u64 {
    std::env::var(name).map_or(default, |value| value.parse().unwrap())
}

/// A collection with vectors, large enough for an ingest to take three batches.
pub struct Versioned {
    pub site: Site,
    endpoint: Mock,
}

impl Versioned {
    pub fn new(site: Site) -> Self {
        let this = Self { site, endpoint: Mock::start(|_, body| Mock::embeddings(body)) };
        finish(this.ingest(0).args([
            "--embedding-url",
            &this.endpoint.url,
            "--embedding-model",
            "m",
        ]))
        .has(0, "110 added");
        this
    }

    /// The command that brings every document to this version.
    pub fn ingest(&self, version: u64) -> Command {
        let line = |n| json!({"source": format!("d{}", n / CHUNKS), "content": format!("word {n} of {version}"), "metadata": {"v": version}});
        self.site.write(
            "c.jsonl",
            (0..DOCUMENTS * CHUNKS).map(|n| format!("{}\n", line(n))).collect::<String>(),
        );
        self.endpoint.requests.lock().unwrap().clear();
        self.site.command(&["ingest", "--collection", "c", "c.jsonl"])
    }

    /// Asks for all chunks of some document, in the mode that this client likes.
    pub fn search(server: &Server, client: usize, turn: usize) -> Outcome {
        let mode = ["keyword", "similarity", "hybrid"][client % 3];
        let filter = json!({"source": format!("d{}", turn % DOCUMENTS)});
        server.call(
            "search_content",
            json!({"query": "word", "searchMode": mode, "topK": 20, "filter": filter}),
        )
    }
}

pub fn assert_one_whole_document(found: &Outcome) {
    let versions: Vec<_> = found.text.lines().filter(|line| line.starts_with("[v]")).collect();
    assert_eq!(versions, [versions[0]; CHUNKS]);
}

/// Checks that every document is there, in one version, and gives the versions.
pub fn versions(server: &Server) -> BTreeMap<String, String> {
    let all = server.call("find_content_by_metadata", json!({"filter": {}})).has(0, "");
    let chunks: Vec<_> = all
        .sources()
        .into_iter()
        .zip(all.text.lines().filter_map(|line| line.strip_prefix("[v]: ")))
        .collect();
    assert_eq!(chunks.len(), DOCUMENTS * CHUNKS);
    assert!(
        chunks.chunks(CHUNKS).all(|document| document.iter().all(|chunk| *chunk == document[0])),
        "{chunks:?}"
    );
    chunks.into_iter().map(|(source, version)| (source.to_owned(), version.to_owned())).collect()
}

/// Checks that the keyword index, the vectors and the stored text agree on some documents.
pub fn assert_indexes_agree(server: &Server) {
    for (source, version) in versions(server).into_iter().step_by(27) {
        let ending = format!(" of {version}\n");
        for mode in ["keyword", "similarity"] {
            let found = server.call("search_content", json!({"query": "word", "searchMode": mode, "topK": 20, "filter": {"source": source}}));
            assert_eq!(
                (found.sources().len(), found.text.matches(&ending).count()),
                (CHUNKS, CHUNKS),
                "{}",
                found.text
            );
        }
        assert_eq!(
            (server.call("find_content_by_source", json!({"source": source})).text + "\n")
                .matches(&ending)
                .count(),
            CHUNKS
        );
    }
}

pub fn a_rerun_skips_the_unchanged_and_prunes_only_what_is_surely_gone(store: Store) {
    let site = Site::on(store);
    ["docs/a.md", "docs/b.md", "docs/c.md", "elsewhere/d.md"]
        .into_iter()
        .for_each(|name| site.write(name, "text"));
    site.ingest(&["elsewhere"]).has(0, "4 added");
    let server = site.serve(&[]);
    let sources =
        || server.call("find_content_by_metadata", json!({"filter": {}})).sources().join(" ");

    std::fs::remove_file(site.path("docs/a.md")).unwrap();
    site.write("docs/b.md", "");
    site.ingest(&[]).has(1, "1 unchanged, 0 removed, 1 rejected").has(1, "--prune removes");
    assert_eq!(sources(), "c.md d.md");
    site.ingest(&["--prune"]).has(0, "2 removed");
    assert_eq!(sources(), "c.md d.md");

    std::fs::remove_dir_all(site.path("docs")).unwrap();
    site.ingest(&["--prune"]).has(2, "No such file");
    site.write("docs/.keep", "");
    site.ingest(&["--prune"]).has(2, "not mounted");
    site.write("docs/c.md", "text");
    site.ingest(&["--readers", "none"]).has(0, "1 updated");
    assert_eq!(sources(), "d.md");
}

/// `FILTERC_KILLS=50` runs the long form.
pub fn a_kill_at_any_moment_leaves_every_document_whole(store: Store) {
    let (store, mut random) = (Versioned::new(Site::on(store)), fastrand::Rng::with_seed(1));
    let start = Instant::now();
    finish(&mut store.ingest(1)).has(0, "110 updated");
    let (duration, kills) = (start.elapsed(), setting("FILTERC_KILLS", 8));
    for version in 2..2 + kills {
        let mut ingest = store.ingest(version).stdout(Stdio::null()).spawn().unwrap();
        std::thread::sleep(duration.mul_f64(random.f64()));
        ingest.kill().unwrap();
        ingest.wait().unwrap();
        assert_indexes_agree(&store.site.serve(&[]));
    }
    finish(&mut store.ingest(1 + kills)).has(0, "0 rejected");
    assert!(
        versions(&store.site.serve(&[]))
            .values()
            .all(|version| *version == (1 + kills).to_string())
    );
}

/// A limit on the size of files makes writes fail as a full disk does, in the index or the database.
#[test]
fn a_failing_write_leaves_every_document_whole() {
    let store = Versioned::new(Site::new());
    for (version, blocks) in [(1, 70), (2, 130), (3, 300)] {
        store.ingest(version);
        let script = format!(
            "trap '' XFSZ; ulimit -f {blocks}; exec '{BINARY}' ingest --data data --collection c c.jsonl"
        );
        finish(Command::new("sh").args(["-c", &script]).current_dir(store.site.path("")))
            .has(2, "a rerun goes on from here");
        assert_indexes_agree(&store.site.serve(&[]));
    }
    finish(&mut store.ingest(3)).has(0, "0 rejected");
    assert!(versions(&store.site.serve(&[])).values().all(|version| version == "3"));
}

pub fn two_ingests_at_once_take_turns(store: Store) {
    let site = Site::on(store);
    ["docs/a.md", "other/b.md"].into_iter().for_each(|name| site.write(name, "text"));
    std::thread::scope(|scope| {
        for folder in ["docs", "other", "docs", "other"] {
            scope.spawn(|| {
                site.run(&["ingest", "--collection", "c", "--embedder", "none", folder])
                    .has(0, "0 rejected")
            });
        }
    });
    assert_eq!(site.find("{}").sources(), ["a.md", "b.md"]);
}

/// `FILTERC_SOAK_SECONDS=60` with `--nocapture` runs the long form and prints the server's memory.
pub fn many_clients_see_only_whole_documents_during_ingests(store: Store) {
    let store = Versioned::new(Site::on(store));
    let (server, is_done, calls) =
        (store.site.serve(&[]), AtomicBool::new(false), AtomicUsize::new(0));
    let deadline = Instant::now() + Duration::from_secs(setting("FILTERC_SOAK_SECONDS", 3));
    std::thread::scope(|scope| {
        for client in 0..32 {
            let (server, is_done, calls) = (&server, &is_done, &calls);
            scope.spawn(move || {
                while !is_done.load(Relaxed) {
                    let turn = calls.fetch_add(1, Relaxed);
                    assert_one_whole_document(&Versioned::search(server, client, turn).has(0, ""));
                }
            });
        }
        let ingests = scope.spawn(|| {
            for version in (1..).take_while(|_| Instant::now() < deadline) {
                finish(&mut store.ingest(version)).has(0, "110 updated");
                assert!(versions(&server).values().all(|seen| *seen == version.to_string()));
                let status = std::fs::read_to_string(format!("/proc/{}/status", server.child.id()))
                    .unwrap_or_default();
                println!(
                    "{} calls, {}",
                    calls.load(Relaxed),
                    status.lines().find(|line| line.starts_with("RssAnon")).unwrap_or_default()
                );
            }
        });
        let ingested = ingests.join();
        is_done.store(true, Relaxed);
        ingested.unwrap();
    });
}
