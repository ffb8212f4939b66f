//! What an admin has for looking before and after a run.

use serde_json::{Value, json};

use super::erasure::everything;
use super::{HR, OPEN};
use crate::harness::{Site, Store, repository};

pub fn a_dry_run_tells_what_the_run_then_does(store: Store) {
    let site = Site::on(store);
    site.files(&[
        "s/closes.txt",
        "s/opens.txt",
        "s/gone.txt",
        "s/Archiv/2020/old.txt",
        "s/Sub/x.TMP.txt",
    ]);
    site.write("s/opens.txt.meta.json", HR);
    site.sync("--dry-run s").has(0, "added for group:hr: opens.txt");
    site.run(&["list"]).has(2, "there is no store");
    site.sync("s").has(0, "5 added");

    site.write("s/closes.txt.meta.json", HR);
    site.write("s/opens.txt.meta.json", OPEN);
    site.remove("s/gone.txt");
    site.files(&["s/new.txt"]);
    site.write(
        "s/scan.pdf",
        std::fs::read(repository("server/tests/data/office/scan.pdf")).unwrap(),
    );
    let report = |more: &str| -> Value {
        let arguments = format!("--json --prune --exclude archiv/ --exclude *.tmp.txt {more}s");
        serde_json::from_str(&site.sync(&arguments).has(1, "").text).unwrap()
    };
    let before = everything(&site, store);
    let mut foretold = report("--dry-run ");
    assert!(everything(&site, store) == before);
    let done = report("");
    assert_eq!(done["added"], json!([{"source": "new.txt", "readers": "everyone"}]));
    assert_eq!(done["removed"], json!(["Archiv/2020/old.txt", "Sub/x.TMP.txt", "gone.txt"]));
    assert_eq!(
        done["closed"],
        json!([{"source": "closes.txt", "from": "everyone", "to": ["group:hr"]}])
    );
    assert_eq!(done["opened"][0]["source"], "opens.txt");
    (foretold["dry_run"], foretold["chunks"]) = (false.into(), done["chunks"].clone());
    assert_eq!(foretold, done);

    site.write("s/new.txt", "");
    let known = |report: &Value| {
        Vec::from_iter(
            report["rejected"].as_array().unwrap().iter().map(|one| one["known"] == true),
        )
    };
    assert_eq!([known(&done), known(&report(""))], [vec![false], vec![false, true]]);
}

#[test]
fn list_shows_what_one_person_reads() {
    let site = Site::new();
    site.files(&["s/a.txt", "s/b.txt"]);
    site.write("s/b.txt.meta.json", HR);
    site.sync("--collection-readers user:anna s").has(0, "2 added");
    let list = |who: &[&str]| site.run(&[&["list", "--collection", "c"], who].concat()).text;
    assert_eq!(
        list(&["--user", "anna", "--group", "hr"]),
        "a.txt\treaders: everyone\nb.txt\treaders: group:hr\n"
    );
    assert_eq!(
        list(&["--user", "anna", "--group", "HR"]),
        "a.txt\treaders: everyone\nnote: the reader group:hr differs from group:HR only in case, and names are exact\n"
    );
    assert!(list(&["--user", "Anna"]).starts_with("note: they may not read the collection c"));
    site.run(&["list", "--user", "anna"]).has(0, "c\t1 documents");
}

#[test]
fn the_audit_log_has_every_source_that_was_given_or_none_is() {
    let site = Site::new();
    site.write("s/a.txt", "the secret word");
    site.write("s/t.csv", "n,m\n1,2\n");
    site.sync("--readers group:hr s").has(0, "2 added");
    std::fs::create_dir(site.path("log")).unwrap();
    let server = site.serve_behind_proxy(&["--audit-log", "log/audit", "--download-links"]);
    let call = |groups, tool, arguments| server.call_as("anna", groups, tool, arguments);
    let found = call("hr", "search_content", json!({"query": "secret", "searchMode": "keyword"}));
    server.get(found.text.lines().find_map(|line| line.strip_prefix("[Download Link]: ")).unwrap());
    call("it", "find_content_by_source", json!({"source": "a.txt"})).has(0, "No document");
    call("hr", "find_content_by_source", json!({"source": "a.txt"}));
    call("hr", "find_content_by_metadata", json!({"filter": {}}));
    call("hr", "execute_sql", json!({"sql": "SELECT n FROM t"}));

    let log = std::fs::read_to_string(site.path("log/audit")).unwrap();
    let gist = |line: &str| {
        let line: Value = serde_json::from_str(line).unwrap();
        format!("{} {} {}", line["user"], line["action"], line["sources"]).replace('"', "")
    };
    let expected = [
        "anna search_content [a.txt]",
        "anna download [a.txt]",
        "anna find_content_by_source [a.txt]",
        "anna find_content_by_metadata [a.txt,t.csv]",
        "anna execute_sql [t.csv]",
    ];
    assert_eq!(log.lines().map(gist).collect::<Vec<_>>(), expected);
    assert!(!log.contains("secret"));
    site.remove("log");
    call("hr", "find_content_by_source", json!({"source": "a.txt"})).has(1, "failed on the server");
}
