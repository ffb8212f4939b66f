//! A nightly run is safe whichever flags it gets, and does no more work than it must.

use std::os::unix::fs::PermissionsExt;

use serde_json::{Value, json};

use super::{Embedder, HR};
use crate::harness::{Site, Store, finish};

pub fn a_run_without_flags_repeats_the_last_one(store: Store) {
    let site = Site::on(store);
    site.files(&["s/HR/Alt/a.txt", "s/IT/HR/b.txt", "s/IT/c.txt", "s/Privat/d.txt"]);
    site.write("s/IT/e.html", "<p>shown</p><p hidden>concealed</p>");
    site.write("s/IT/large.txt", "x ".repeat(1 << 20));
    site.sync("--exclude Personal s").has(2, "--exclude Personal fits nothing");
    let flags = "--metadata status=archiv --include-hidden --max-file-mib 1";
    site.sync(&format!("--exclude s/HR {flags} s")).has(1, "4 added");
    let absolute = site.path("s/Privat");
    site.sync(&format!("--exclude {} s", absolute.display())).has(0, "to none: Privat/d.txt");

    for path in ["s", "s/HR", "s/HR/Alt/a.txt", "s/IT", "--prune s"] {
        site.sync(path).has(0, "0 added, 0 updated");
        assert_eq!(site.read_by("x"), "IT/HR/b.txt IT/c.txt IT/e.html");
    }
    assert_eq!(site.find(r#"status != "archiv""#).sources(), [""; 0]);
    site.find("{}").has(0, "concealed");
    let saved = r#"--exclude /HR --exclude /Privat --metadata status="archiv" --max-file-mib 1 --include-hidden"#;
    site.run(&["list"]).has(0, saved);

    // An exclusion need fit only when it is first given, and follows its folder to a new name.
    site.rename("s/Privat", "s/Persönlich");
    site.sync("--exclude s/Privat s").has(0, "restricted under another name: Persönlich/d.txt");

    site.remove("s/IT/large.txt");
    site.sync("--metadata status=neu s/IT").has(0, "3 updated");
    site.sync("--clear exclude --clear metadata --clear include-hidden --clear max-file-mib s")
        .has(0, "1 added");
    assert_eq!(site.find("not status exists").sources(), ["HR/Alt/a.txt"]);
    assert!(!site.find("{}").text.contains("concealed"));
    assert_eq!(site.run(&["list"]).text.matches("saved for").count(), 1);
}

#[test]
fn the_operators_metadata_and_exclusions_win_in_json_lines_too() {
    let site = Site::new();
    let line = |source| json!({"source": source, "content": "x", "metadata": {"status": "neu"}});
    let lines = [line("a"), line("HR/b")];
    site.ingest_chunks(&lines, &["--metadata", "status=archiv", "--exclude", "hr"])
        .has(0, "1 added");
    site.ingest_chunks(&lines, &[]).has(0, "1 unchanged");
    site.write("docs/c.md", "---\nstatus: neu\n---\ntext");
    site.ingest(&["--metadata", "status=archiv"]).has(0, "1 added");
    assert_eq!(site.find(r#"status = "archiv""#).sources(), ["a", "c.md"]);
}

pub fn what_is_gone_or_deleted_is_not_served(store: Store) {
    let site = Site::on(store);
    site.files(&["s/deleted.txt", "s/emptied.txt", "s/Only/gone.txt", "s/kept.txt"]);
    site.sync("s").has(0, "4 added");
    site.run(&["delete", "--collection", "c", "deleted.txt"]).has(0, "1 documents deleted");
    site.write("s/emptied.txt", "");
    site.rename("s/Only/gone.txt", "away.txt");
    site.sync("s").has(1, "closed from everyone to none: Only/gone.txt, emptied.txt");
    assert_eq!(site.read_by("x"), "kept.txt");

    site.files(&["s/deleted.txt"]);
    site.rename("away.txt", "s/Only/gone.txt");
    site.sync("--prune s").has(0, "removed: emptied.txt").has(0, "0 chunks written");
    site.rename("s/deleted.txt", "s/renamed.txt");
    site.run(&["forget", "--collection", "c", "--removed"]).has(0, "forgotten");
    site.sync("s").has(0, "0 added");
    assert_eq!(site.read_by("x"), "Only/gone.txt kept.txt");
    site.write("s/renamed.txt", "a new version");
    site.sync("s").has(0, "1 added");
}

pub fn a_missing_mount_changes_nothing(store: Store) {
    let site = Site::on(store);
    site.files(&["s/HR/a.txt", "s/IT/b.txt"]);
    site.write("s/HR/.meta.json", HR);
    site.sync("s").has(0, "2 added");
    let listed = || site.run(&["list", "--collection", "c"]).text;
    let before = listed();
    for mount in ["s", "s/HR"] {
        site.rename(mount, "away");
        site.write(&format!("{mount}/NOT_MOUNTED"), "");
        for options in ["s", "--prune s", "--dry-run s"] {
            site.sync(options).has(2, "not mounted").has(2, "0 removed");
            assert_eq!(listed(), before);
        }
        site.remove(mount);
        site.rename("away", mount);
        site.sync("--prune s").has(0, "2 unchanged");
    }

    // It holds up no revocation elsewhere.
    site.rename("s/HR", "away");
    std::fs::create_dir(site.path("s/HR")).unwrap();
    site.write("s/IT/.meta.json", HR);
    site.sync("s").has(2, "closed from everyone to group:hr: IT/b.txt");
    site.sync("--prune --force-prune s").has(0, "removed: HR/a.txt");

    // A folder that was moved is no drive, although an empty one has taken its name.
    site.rename("s/IT", "s/Archiv");
    std::fs::create_dir(site.path("s/IT")).unwrap();
    site.sync("--prune s").has(0, "removed: IT/b.txt");

    // Nor is a new folder in the place of one that is known to be deleted.
    site.files(&["s/c.txt"]);
    site.remove("s/Archiv");
    site.sync("s").has(0, "to none: Archiv/b.txt");
    std::fs::create_dir(site.path("s/Archiv")).unwrap();
    site.sync("s").has(0, "1 unchanged");
}

#[test]
fn what_is_saved_into_a_bare_mount_point_is_not_read() {
    let site = Site::new();
    site.files(&["s/HR/a.txt", "s/b.txt"]);
    site.sync("s").has(0, "2 added");
    // Mounting needs root, so the store is told that the folder was a mount.
    let sql = r#"UPDATE notes SET value = replace(value, '"is_mount":false', '"is_mount":true') WHERE key LIKE '%/HR'"#;
    crate::released::execute(&site, Store::Embedded, sql);
    site.remove("s/HR/a.txt");
    site.files(&["s/HR/stray.txt"]);
    site.sync("--prune s").has(2, "not mounted");
    assert_eq!(site.read_by("x"), "HR/a.txt b.txt");
    site.remove("s/HR");
    site.sync("--prune s").has(2, "0 removed");
}

pub fn a_moved_file_keeps_its_metadata_and_vectors_and_is_reported(store: Store) {
    let site = Site::on(store);
    let embedder = Embedder::start();
    site.files(&["s/a.txt", "s/HR/b.txt", "s/HR/c.txt", "s/Alt/d.txt"]);
    site.write("s/a.txt.meta.json", r#"{"metadata": {"status": "archiv"}}"#);
    site.write("s/HR/.meta.json", HR);
    site.ingest_embedded(&embedder.mock, &["s"]).has(0, "4 embedded");
    site.sync("--metadata status=archiv s/Alt").has(0, "1 updated");

    site.rename("s/a.txt", "s/renamed.txt");
    site.rename("s/Alt", "s/Älter");
    site.rename("s/HR/b.txt", "s/b.txt");
    embedder.fail();
    let report: Value =
        serde_json::from_str(&site.sync("--json --prune s").has(0, "").text).unwrap();
    assert_eq!(
        report["opened"],
        json!([{"source": "b.txt", "from": ["group:hr"], "to": "everyone"}])
    );
    assert_eq!(report["embedded"], 0);
    site.sync("s").has(0, "4 unchanged");
    assert_eq!(site.find(r#"status = "archiv""#).sources(), ["renamed.txt", "Älter/d.txt"]);
}

pub fn a_backup_follows_deletions(store: Store) {
    let site = Site::on(store);
    site.files(&["s/a.txt", "s/b.txt"]);
    site.sync("s").has(0, "2 added");
    let back_up = |options: &[&str]| {
        site.run(&[&["copy", "--collection", "c", "--to", "backup"], options].concat())
    };
    back_up(&[]).has(0, "2 copied");
    site.run(&["delete", "--collection", "c", "b.txt"]).has(0, "1 documents deleted");
    for _night in 0..2 {
        back_up(&[]).has(0, "1 unchanged, 1 closed");
    }
    assert_eq!(site.run(&["search", "--data", "backup", "--filter", "{}"]).sources(), ["a.txt"]);
    back_up(&["--prune"]).has(0, "1 removed");
}

/// The shell's count of the bytes that it has read includes those of its finished children.
#[test]
#[cfg(target_os = "linux")]
fn an_unchanged_share_is_not_read_and_a_broken_file_fails_once() {
    const SIZE: usize = 6 << 20;
    let site = Site::new();
    site.write("s/a.txt", format!("text{}", " ".repeat(SIZE)));
    site.write("s/broken.pdf", "x".repeat(SIZE));
    // A file's times are trusted only once they are older than any file system's tick.
    std::thread::sleep(std::time::Duration::from_millis(3_100));
    site.sync("s").has(1, "1 added");
    let script = format!(
        "'{}' ingest --data data --collection c s && cat /proc/$$/io",
        crate::harness::BINARY
    );
    let mut shell = std::process::Command::new("sh");
    let rerun = finish(shell.args(["-c", &script]).current_dir(site.path("")))
        .has(0, "rejected: broken.pdf");
    let read = rerun.text.lines().find_map(|line| line.strip_prefix("rchar: ")).unwrap();
    assert!(read.parse::<usize>().unwrap() < SIZE / 2, "{read}");

    // Also with the same size and time.
    let modified = site.path("s/a.txt").metadata().unwrap().modified().unwrap();
    site.write("s/a.txt", format!("next{}", " ".repeat(SIZE)));
    std::fs::File::open(site.path("s/a.txt")).unwrap().set_modified(modified).unwrap();
    site.write("s/broken.pdf", "y");
    site.sync("s").has(1, "1 updated");
}

#[test]
fn stores_and_backups_are_their_owners_alone() {
    let site = Site::new();
    let mode = |name: &str| site.path(name).metadata().unwrap().permissions().mode() & 0o777;
    let open = |name: &str| {
        std::fs::set_permissions(site.path(name), PermissionsExt::from_mode(0o755)).unwrap()
    };
    site.files(&["s/a.txt", "backup/someone else's.txt"]);
    std::fs::create_dir(site.path("data")).unwrap();
    ["data", "backup"].into_iter().for_each(open);
    site.sync("s").has(0, "1 added");
    site.run(&["copy", "--collection", "c", "--to", "backup"]).has(0, "1 copied");
    let ours = ["data", "data/store.sqlite", "data/index-1"];
    assert_eq!(ours.map(mode), [0o700, 0o600, 0o700]);
    assert_eq!(
        ["backup", "backup/store.sqlite", "backup/index-1"].map(mode),
        [0o755, 0o600, 0o700]
    );
    ours.into_iter().for_each(open);
    site.run(&["list"]).has(0, "1 documents");
    assert_eq!(ours.map(mode), [0o700; 3]);
}

#[test]
fn a_failed_merge_shows_in_health() {
    let site = Site::new().and_example();
    let server = site.serve(&[]);
    let health =
        || server.get(&server.url.replace("/mcp", "/health")).body_mut().read_to_string().unwrap();
    site.write("data/index-1/failed-merge.txt", "No space left");
    assert_eq!(health(), r#"{"status":"degraded"}"#);
    crate::harness::eventually("the log", || server.log().contains("No space left"));
    site.run(&["check"]).has(1, "a merge of the search index failed");
    site.run(&["reindex", "--collection", "handbuch"]).has(0, "");
    assert_eq!(health(), r#"{"status":"ok"}"#);
}
