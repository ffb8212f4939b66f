//! What looks like an attempt to restrict closes until it is understood.

use super::{HR, OPEN, widened};
use crate::harness::{Site, Store};

#[test]
fn a_misnamed_or_orphaned_sidecar_closes_what_it_may_be_meant_for() {
    let site = Site::new();
    site.files(&["s/HR/a.txt", "s/HR/Sub/b.txt", "s/open.txt"]);
    site.write("s/HR/package.json", r#"{"name": "Adobe Reader"}"#);
    site.write("s/HR/.DS_Store", "");
    site.write("s/HR/._a.txt.meta.json", "\0");
    site.sync("s").has(0, "3 added");
    let for_folder = [
        "meta.json",
        ".meta.jsn",
        "_metadata.JSON",
        "readers.yaml",
        "meta.json.txt",
        "typo.txt.meta.json",
    ];
    let for_file =
        ["a.txt.metadata.json", "a.meta.json", "a.txt.json", "a.txt.meta", "A_meta.json"];
    for (names, still_open) in [(&for_folder[..], "open.txt"), (&for_file, "HR/Sub/b.txt open.txt")]
    {
        for name in names {
            let stray = format!("s/HR/{name}");
            site.write(&stray, HR);
            site.sync("s").has(1, &format!("{name} looks like a sidecar"));
            assert_eq!(site.read_by("hr"), still_open, "{name}");
            site.remove(&stray);
        }
    }
    site.write("s/HR/meta.json", HR);
    site.sync("s").has(1, "2 rejected");
    site.sync("s/HR/Sub").has(1, "1 rejected");
    site.rename("s/HR/meta.json", "s/HR/.meta.json");
    site.sync("s").has(0, "opened from none to group:hr: HR/Sub/b.txt, HR/a.txt");
}

#[test]
fn a_new_store_does_not_open_a_file_that_was_renamed_without_its_sidecar() {
    let site = Site::new();
    site.files(&["s/HR/renamed.txt", "s/open.txt"]);
    site.write("s/HR/gehalt.txt.meta.json", HR);
    for _night in 0..2 {
        site.sync("s").has(1, "gehalt.txt.meta.json looks like a sidecar");
        assert_eq!(site.read_by("it"), "open.txt");
    }
    site.rename("s/HR/gehalt.txt.meta.json", "s/HR/renamed.txt.meta.json");
    site.sync("s").has(0, "1 added");
    assert_eq!([site.read_by("it"), site.read_by("hr")], ["open.txt", "HR/renamed.txt open.txt"]);
}

#[test]
fn readers_in_frontmatter_close_the_document() {
    let site = Site::new();
    site.files(&["s/a.md", "s/open.md"]);
    site.sync("s").has(0, "2 added");
    site.write("s/a.md", "---\nreaders: [group:hr]\n---\nsecret");
    site.write("s/b.md", "---\ntitle: a: b\nReaders: hr\n---\nsecret");
    site.write("s/c.md", "---\naccess:\n  readers: hr\n---\nsecret");
    site.sync("s").has(1, "move them into a sidecar").has(1, "3 rejected");
    assert_eq!(site.read_by("it"), "open.md");
}

pub fn a_copied_folder_opens_nothing(store: Store) {
    let site = Site::on(store);
    site.files(&["s/HR/a.txt", "s/Flag/b.txt", "s/All/c.txt"]);
    site.write("s/.meta.json", r#"{"readers": []}"#);
    site.write("s/HR/.meta.json", widened(HR, "s/HR"));
    site.write("s/All/.meta.json", OPEN);
    site.sync("s").has(0, r#"a sidecar lacks "widen": "s/All""#);
    site.sync("--readers group:hr s/Flag").has(0, "1 updated");
    assert_eq!(site.read_by("it"), "");

    let sidecars = [OPEN.to_owned(), widened(OPEN, "All"), widened(OPEN, "s/All")];
    for sidecar in sidecars {
        for folder in ["s/All", "s/HR/All", "s/Flag/All", "s/All - Kopie"] {
            site.write(&format!("{folder}/.meta.json"), &sidecar);
            site.files(&[&format!("{folder}/c.txt")]);
        }
        site.sync("s").has(0, "0 rejected");
        assert!(["", "All/c.txt"].contains(&site.read_by("it").as_str()));
    }
    assert_eq!(site.read_by("it"), "All/c.txt");
    assert_eq!(site.read_by("hr"), "All/c.txt Flag/All/c.txt Flag/b.txt HR/All/c.txt HR/a.txt");
}

#[test]
fn a_folder_stays_closed_if_it_loses_its_sidecar_its_name_and_its_texts_at_once() {
    let site = Site::new();
    site.files(&["s/HR/a.txt"]);
    site.write("s/HR/.meta.json", HR);
    site.sync("s").has(0, "1 added");
    site.remove("s/HR/.meta.json");
    site.rename("s/HR", "s/Personal");
    site.write("s/Personal/a.txt", "edited");
    site.sync("s").has(0, "1 added");
    assert_eq!([site.read_by("it"), site.read_by("hr")], ["", "Personal/a.txt"]);
}
