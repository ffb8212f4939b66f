//! What release f74addf wrote, opened with today's server.

use std::fs;
use std::path::Path;
use std::time::{Duration, SystemTime};

use serde_json::json;

use crate::database::connect;
use crate::harness::{Mock, Site, Store, repository};

const RELEASE: &str = "compatibility/f74addf";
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
pub fn site(store: Store) -> Site {
    let (site, release) = (Site::on(store), repository(RELEASE));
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

pub fn a_released_store_opens_whole_with_its_readers_and_keys(store: Store) {
    let (site, endpoint) = (site(store), Mock::start(|_, body| Mock::embeddings(body)));
    let moved = format!("replace(model, 'http://127.0.0.1:8099', '{}')", endpoint.url);
    execute(&site, store, &format!("UPDATE collections SET model = {moved}"));
    let release = repository(RELEASE);
    let key = format!("Bearer {}", fs::read_to_string(release.join("api-key.txt")).unwrap().trim());

    let check = || {
        assert_eq!(site.run(&["list", "--collection", "share"]).text, READERS);
        site.run(&["search", "--collection", "share", "--filter", "{}"]).has(1, "Kein Zugriff");
        let server = site.serve(&["--api-keys", release.join("api-keys.jsonl").to_str().unwrap()]);
        let call = |tool, arguments| {
            server.call_with(&[("authorization", key.as_bytes())], tool, arguments)
        };
        let all = call("find_content_by_metadata", json!({"collection": "share", "filter": {}}));
        assert_eq!(all.sources(), ["hr/gehalt.txt", "it/vpn.txt", "urlaub.md"]);
        let by_word = json!({"collection": "share", "query": "Gehalt", "searchMode": "keyword", "filter": {"year": {"$gt": 2025}}});
        call("search_content", by_word).has(0, "90.000 Euro").has(0, "[team]: hr");
        call(
            "execute_sql",
            json!({"collection": "share", "sql": "SELECT sum(Kosten) FROM kosten"}),
        )
        .has(0, "[1300.4]");
        let by_vector = json!({"collection": "vectors", "query": "bbbb", "topK": 1, "filter": {"n": {"$lt": 11}}});
        call("search_content", by_vector).has(0, "bbb Antwort zwei");
    };
    check();

    // Its sidecars read as before, and writing to the store changes none of the above.
    fs::remove_file(site.path("share/hr/vertrag.txt.meta.json")).unwrap();
    site.run(&["ingest", "--collection", "share", "share"])
        .has(0, "1 added, 0 updated, 5 unchanged");
    site.run(&["list", "--collection", "share"]).has(0, "hr/vertrag.txt\treaders: user:chef");
    site.run(&["delete", "--collection", "share", "hr/vertrag.txt"]).has(0, "");
    check();
}
