//! What past releases wrote, opened with today's server.

use std::fs;
use std::path::Path;
use std::time::{Duration, SystemTime};

use serde_json::json;

use crate::database::connect;
use crate::harness::{Mock, Site, Store, repository};

pub const V0_1: &str = "server/tests/data/released/0.1.0";
pub const V0_2: &str = "server/tests/data/released/0.2.0";
/// 2026-01-01, which the stored fingerprints include.
const FILE_TIME: Duration = Duration::from_secs(1_767_225_600);
pub const READERS: &str = "hr/gehalt.txt\treaders: group:hr,user:chef\nhr/gesperrt.txt\treaders: none\n\
    it/kosten.csv\treaders: group:staff\nit/vpn.txt\treaders: everyone\nurlaub.md\treaders: group:staff\n";

fn copy(from: &Path, to: &Path) {
    if from.is_file() {
        fs::copy(from, to).unwrap();
        let file = fs::File::options().write(true).open(to).unwrap();
        return file.set_modified(SystemTime::UNIX_EPOCH + FILE_TIME).unwrap();
    }
    fs::create_dir_all(to).unwrap();
    for entry in from.read_dir().unwrap().map(Result::unwrap) {
        copy(&entry.path(), &to.join(entry.file_name()));
    }
}

/// The release's store, with its files in `share`.
pub fn site(release: &str, store: Store) -> Site {
    let site = Site::on(store);
    let release = repository(release);
    copy(&release.join("share"), &site.path("share"));
    match store {
        Store::Embedded => copy(&release.join("embedded-store"), &site.path("data")),
        Store::Postgres => {
            let dump = fs::read_to_string(release.join("postgres-store.sql")).unwrap();
            connect(&site.address()).batch_execute(&dump).unwrap();
        }
    }
    site
}

/// Changes the store behind the server's back.
pub fn execute(site: &Site, store: Store, sql: &str) {
    match store {
        Store::Embedded => rusqlite::Connection::open(site.path("data/store.sqlite"))
            .unwrap()
            .execute_batch(sql)
            .unwrap(),
        Store::Postgres => connect(&site.address())
            .batch_execute(&format!("SET search_path = filterc; {sql}"))
            .unwrap(),
    }
}

pub fn a_store_of_0_1_opens_whole_with_its_readers_and_keys(store: Store) {
    opens_whole(V0_1, store);
}

pub fn a_store_of_0_2_opens_whole_with_its_readers_and_keys(store: Store) {
    opens_whole(V0_2, store);
}

fn opens_whole(release: &str, store: Store) {
    let site = site(release, store);
    let endpoint = Mock::start(|_, body| Mock::embeddings(body));
    let moved = format!("replace(model, 'http://127.0.0.1:8099', '{}')", endpoint.url);
    execute(&site, store, &format!("UPDATE collections SET model = {moved}"));
    let release = repository(release);
    let key = format!("Bearer {}", fs::read_to_string(release.join("api-key.txt")).unwrap().trim());

    let check = || {
        site.run(&["check"]).has(0, "share: ok\nvectors: ok");
        assert_eq!(site.run(&["list", "--collection", "share"]).text, READERS);
        site.run(&["search", "--collection", "share", "--filter", "{}"]).has(1, "Kein Zugriff");
        let server = site.serve(&["--api-keys", release.join("api-keys.jsonl").to_str().unwrap()]);
        let call = |tool, arguments| {
            server.call_with(&[("authorization", key.as_bytes())], tool, arguments)
        };
        let all = call("find_content_by_metadata", json!({"collection": "share", "filter": {}}));
        // 0.1.0 stored no chunk for a table.
        let texts = all.sources().into_iter().filter(|source| *source != "it/kosten.csv");
        assert!(texts.eq(["hr/gehalt.txt", "it/vpn.txt", "urlaub.md"]), "{}", all.text);
        let by_word = json!({"collection": "share", "query": "Gehalt", "searchMode": "keyword", "filter": {"year": {"$gt": 2025}}});
        call("search_content", by_word).has(0, "90.000 Euro").has(0, "[team]: hr");
        call(
            "execute_sql",
            json!({"collection": "share", "sql": "SELECT sum(Kosten) FROM it_kosten"}),
        )
        .has(0, "[1300.4]");
        let by_vector = json!({"collection": "vectors", "query": "bbbb", "topK": 1, "filter": {"n": {"$lt": 11}}});
        call("search_content", by_vector).has(0, "bbb Antwort zwei");
    };
    check();
    // A command that writes migrates the store, and names its tables.
    site.run(&["reindex", "--collection", "share"]).has(0, "");
    check();

    // The first run closes what sidecars had opened further, until they say so expressly.
    let ingest = |options: &[&str]| {
        site.run(&[&["ingest", "--collection", "share", "share"], options].concat())
    };
    fs::remove_file(site.path("share/hr/vertrag.txt.meta.json")).unwrap();
    ingest(&["--dry-run"]).has(0, r#"a sidecar lacks "widen": "share/hr/gehalt.txt""#);
    ingest(&[])
        .has(0, "1 added, 5 updated")
        .has(0, "closed from everyone to group:staff: it/vpn.txt");
    site.run(&["list", "--collection", "share"]).has(0, "hr/vertrag.txt\treaders: none");
    widen(&site, "share/hr/gehalt.txt");
    widen(&site, "share/it/vpn.txt");
    ingest(&[]).has(0, "2 updated, 4 unchanged");
    site.run(&["delete", "--collection", "share", "hr/vertrag.txt"]).has(0, "");
    check();
    // Its files were read again, although they are unchanged.
    let filter = r#"file_format = "csv" and folders = "it""#;
    let found =
        site.run(&["search", "--collection", "share", "--group", "staff", "--filter", filter]);
    found.has(0, "the table it_kosten,");
}

fn widen(site: &Site, file: &str) {
    let sidecar = format!("{file}.meta.json");
    let text = fs::read_to_string(site.path(&sidecar)).unwrap();
    site.write(&sidecar, crate::share::widened(&text, file));
}

pub fn what_a_released_store_left_open_closes_with_the_next_run(store: Store) {
    let site = site(V0_1, store);
    // As if it had been ingested from a recycle bin.
    execute(
        &site,
        store,
        "UPDATE documents SET source = '#recycle/vpn.txt' WHERE source = 'it/vpn.txt'",
    );
    site.remove("share/it/vpn.txt");
    site.remove("share/it/vpn.txt.meta.json");
    site.rename("share/hr/gehalt.txt", "share/moved.txt");
    site.files(&["share/new.txt"]);
    let ingest = |options: &[&str]| {
        site.run(&[&["ingest", "--collection", "share", "share"], options].concat())
    };
    ingest(&["--dry-run"]).has(0, "added for group:staff: new.txt");
    site.run(&["copy", "--collection", "share", "--to", "copy"]).has(0, "5 copied");

    ingest(&[]).has(0, "closed from everyone to none: #recycle/vpn.txt");
    let listed = site.run(&["list", "--collection", "share"]);
    listed.has(0, "moved.txt\treaders: none").has(0, "new.txt\treaders: group:staff");
    ingest(&["--prune"]).has(0, "2 removed");
    site.remove("share/hr/vertrag.txt.meta.json");
    site.run(&["ingest", "--data", "copy", "--collection", "share", "share"]).has(0, "3 added");
    site.run(&["list", "--data", "copy", "--collection", "share"])
        .has(0, "hr/vertrag.txt\treaders: none");
}
