//! Damage to a store is noticed, named and repaired.

use std::fs;
use std::path::PathBuf;

use serde_json::json;

use super::health;
use crate::database::connect;
use crate::harness::{Mock, Site, Store, eventually};
use crate::share::erasure::everything;

fn file(site: &Site, folder: &str, extension: &str) -> PathBuf {
    let mut files = fs::read_dir(site.path(folder)).unwrap().map(|file| file.unwrap().path());
    files.find(|path| path.extension().is_some_and(|own| own == extension)).unwrap()
}

/// All but its end, where a file says what it is.
fn zero(path: &PathBuf) {
    let mut bytes = fs::read(path).unwrap();
    let half = bytes.len() / 2;
    bytes[..half].fill(0);
    fs::write(path, bytes).unwrap();
}

#[test]
fn a_damaged_index_fails_searches_and_health_until_it_is_rebuilt() {
    let damages: [(_, fn(&PathBuf)); 5] = [
        ("idx", zero),
        ("fieldnorm", zero),
        ("term", |path| fs::write(path, "").unwrap()),
        ("fast", |path| fs::remove_file(path).unwrap()),
        ("store", zero),
    ];
    let site = Site::new().and_example();
    let server = site.serve(&[]);
    for (extension, damage) in damages {
        site.run(&["check"]).has(0, "handbuch: ok");
        server.keyword("Urlaub").has(0, "Urlaub");
        damage(&file(&site, "data/index-1", extension));
        server.keyword("Urlaub").has(1, "failed on the server");
        assert_eq!(health(&server), 503, "{extension}");
        site.run(&["check"]).has(1, "`filterc-server reindex` rebuilds it").has(1, extension);
        site.run(&["reindex", "--collection", "handbuch"]).has(0, "");
        assert_eq!(health(&server), 200);
    }
    eventually("the repair in the log", || server.log().contains("reindex"));
}

#[test]
fn zeroed_vectors_give_no_wrong_hits() {
    let (site, endpoint) = (Site::new(), Mock::start(|_, body| Mock::embeddings(body)));
    site.write("docs/1.md", "aaaa");
    site.write("docs/2.md", "aabb");
    site.ingest_embedded(&endpoint, &["docs"]).has(0, "2 added");
    zero(&file(&site, "data/index-1/vectors", "v2"));
    assert_eq!(site.run(&["search", "a"]).text.lines().next(), Some("[Source]: 1.md"));
    site.run(&["check"]).has(1, "a file of vectors is damaged");
    site.run(&["reindex", "--collection", "c"]).has(0, "");
    site.run(&["check"]).has(0, "c: ok");
}

#[test]
fn an_index_of_another_time_is_noticed_and_the_next_ingest_mends_it() {
    let line = |content| [json!({"source": "a", "content": content})];
    let (old, site) = (
        Site::new().and_chunks(&line("alt")),
        Site::new().and_chunks(&line("alt")).and_chunks(&line("neu")),
    );
    fs::remove_dir_all(site.path("data/index-1")).unwrap();
    fs::rename(old.path("data/index-1"), site.path("data/index-1")).unwrap();
    site.find("{}").has(2, "does not hold the database's documents");
    site.ingest_chunks(&line("neu"), &[]).has(0, "Building the search index anew");
    site.find("{}").has(0, "neu");
}

#[test]
fn other_ids_with_the_same_sum_are_noticed() {
    let line = |source, content| json!({"source": source, "content": content});
    let first = [line("a", "alt"), line("b", "alt"), line("c", "alt")];
    let (old, site) = (Site::new().and_chunks(&first), Site::new().and_chunks(&first));
    site.ingest_chunks(&[line("a", "neu"), line("b", "alt")], &["--prune"]).has(0, "1 removed");
    fs::remove_dir_all(site.path("data/index-1")).unwrap();
    fs::rename(old.path("data/index-1"), site.path("data/index-1")).unwrap();
    site.run(&["check"]).has(1, "does not hold the database's documents");
}

#[test]
fn after_a_restore_of_the_database_one_collection_does_not_damage_another() {
    let line = |source| [json!({"source": source, "content": "text"})];
    let site = Site::new().and_chunks(&line("kept"));
    let backup = fs::read(site.path("data/store.sqlite")).unwrap();
    site.ingest_chunks(&line("later"), &[]).has(0, "1 added");
    site.write("data/store.sqlite", backup);
    site.write("docs/a.md", "text");
    site.run(&["ingest", "--collection", "other", "--embedder", "none", "docs"]).has(0, "1 added");
    site.run(&["check"]).has(0, "c: ok");
    let found = site.run(&["search", "--collection", "c", "--mode", "keyword", "text"]);
    assert_eq!(found.sources(), ["kept"]);
}

#[test]
fn erasure_does_not_depend_on_the_list_of_an_indexs_files() {
    let line = |source, content| json!({"source": source, "content": content});
    let site = Site::new().and_chunks(&[line("gone", "qzxsecret"), line("kept", "text")]);
    fs::remove_file(site.path("data/index-1/.managed.json")).unwrap();
    site.run(&["delete", "--collection", "c", "gone"]).has(0, "1 documents deleted");
    assert!(!everything(&site, Store::Embedded).contains("qzx"));
    assert_eq!(site.find("{}").sources(), ["kept"]);
}

#[test]
fn an_empty_database_file_is_no_new_store() {
    let site = Site::new().and_example();
    site.write("data/store.sqlite", "");
    site.write("docs/a.md", "text");
    for outcome in [site.run(&["list"]), site.run(&["check"]), site.ingest(&[])] {
        outcome.has(2, "store.sqlite is empty; restore it");
    }
    assert!(site.path("data/index-1/meta.json").exists());
}

#[test]
fn check_finds_lost_chunks_in_postgres() {
    let site = Site::on(Store::Postgres).and_example();
    site.run(&["check"]).has(0, "handbuch: ok");
    connect(&site.address())
        .batch_execute("DELETE FROM filterc.chunks_1 WHERE source = 'it/vpn.md'")
        .unwrap();
    site.run(&["check"]).has(1, "1 documents have lost their chunks");
}

#[test]
fn a_commit_that_failed_does_not_damage_its_index_once_another_collection_grows() {
    let line = |source| [json!({"source": source, "content": "text"})];
    let site = Site::new().and_chunks(&line("kept"));
    // The index is written first, so this stops a commit between the two.
    let fail = "CREATE TRIGGER fail BEFORE INSERT ON documents WHEN new.source = 'lost' BEGIN SELECT raise(abort, 'stop'); END";
    crate::released::execute(&site, Store::Embedded, fail);
    site.ingest_chunks(&[line("kept"), line("lost")].concat(), &[]).has(2, "stop");
    site.write("docs/a.md", "text");
    site.run(&["ingest", "--collection", "other", "--embedder", "none", "docs"]).has(0, "1 added");
    site.run(&["check"]).has(0, "c: ok");
    site.run(&["search", "--collection", "c", "--mode", "keyword", "text"])
        .has(0, "[Source]: kept");
}
