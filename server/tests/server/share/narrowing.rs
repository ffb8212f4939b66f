//! What closes or removes comes first, and nothing stands in its way.

use std::process::Stdio;

use super::{Embedder, HR};
use crate::harness::{Site, Store, eventually};

pub fn readers_can_always_be_narrowed(store: Store) {
    let site = Site::on(store);
    site.files(&["s/lost.txt", "s/broken.txt", "s/Dir/a.txt", "s/gone.txt"]);
    site.write("s/lost.txt.meta.json", HR);
    site.sync("s").has(0, "4 added");

    site.write("s/broken.txt.meta.json", "{");
    site.write("s/Dir/.meta.json", r#"{"reader": []}"#);
    site.sync("s").has(1, "closed from everyone to none: Dir/a.txt, broken.txt");
    site.remove("s/Dir/.meta.json");
    site.write("s/broken.txt.meta.json", r#"{"metadata": {}}"#);
    site.sync("s").has(0, "a sidecar could not be read: Dir/a.txt");
    assert_eq!(site.read_by("it"), "broken.txt gone.txt");

    site.remove("s/lost.txt.meta.json");
    site.remove("s/gone.txt");
    site.sync("--readers none s").has(0, "closed from group:hr to none: lost.txt");
    assert_eq!(site.read_by("hr"), "");
}

pub fn a_failing_embedder_stops_only_what_adds_or_opens(store: Store) {
    let (site, embedder) = (Site::on(store), Embedder::start());
    site.files(&["s/a.txt", "s/closed.txt", "s/gone.txt", "s/kept.txt", "s/z emptied.txt"]);
    site.ingest_embedded(&embedder.mock, &["--collection-readers", "group:hr,group:it", "s"])
        .has(0, "5 added");
    site.write("s/a.txt", "a new text");
    site.write("s/closed.txt.meta.json", HR);
    site.write("s/z emptied.txt", "");
    site.remove("s/gone.txt");
    embedder.fail();
    // With the endpoint's flags, which has it asked before any document is.
    site.ingest_embedded(&embedder.mock, &["--prune", "--collection-readers", "everyone", "s"])
        .has(2, "2 removed")
        .has(2, "400");
    assert_eq!([site.read_by("it"), site.read_by("x")], ["a.txt kept.txt", ""]);
    site.sync("--readers group:hr --collection-readers group:it s").has(2, "400");
    assert_eq!([site.read_by("it"), site.read_by("hr")], ["", ""]);
}

pub fn a_revocation_overtakes_a_long_ingest_and_lasts(store: Store) {
    let (site, embedder) = (Site::on(store), Embedder::start());
    site.files(&["s/HR/old.txt", "s/deleted.txt", "s/open.txt"]);
    site.ingest_embedded(&embedder.mock, &["--collection-readers", "group:hr,group:it", "s"])
        .has(0, "3 added");
    site.files(&["s/HR/new.txt"]);
    site.write("s/deleted.txt", "a new version");
    embedder.hang();
    let start = |arguments: &[&str]| {
        let mut command = site.command(&[&["ingest", "--collection", "c"], arguments].concat());
        command.stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap()
    };
    let mut long = start(&["--collection-readers", "everyone", "s"]);
    eventually("the long ingest", || embedder.is_hanging());
    assert_eq!(site.read_by("x"), "", "the collection opens last");

    site.run(&["delete", "--collection", "c", "deleted.txt"]).has(0, "1 documents deleted");
    let mut revoking =
        start(&["--readers", "group:hr", "--collection-readers", "group:it", "s/HR"]);
    eventually("the revocation", || site.read_by("it") == "open.txt");
    // Without its second half, which would mend what the long one got wrong.
    revoking.kill().unwrap();
    revoking.wait().unwrap();
    embedder.work();
    assert!(long.wait().unwrap().success());
    assert_eq!([site.read_by("it"), site.read_by("x")], ["open.txt", ""]);
    site.run(&["list", "--collection", "c"]).has(0, "HR/new.txt\treaders: group:hr");
}

pub fn a_prune_takes_what_is_gone_and_no_more(store: Store) {
    let site = Site::on(store);
    site.files(&["old/a.txt", "old/b.txt", "old/emptied.txt", "old/HR/c.txt"]);
    site.write(
        "old/encrypted.pdf",
        std::fs::read(crate::harness::repository("server/tests/data/office/handbuch.pdf")).unwrap(),
    );
    site.sync("--prefix share old").has(0, "5 added");
    site.sync("--readers group:hr old/HR").has(0, "1 updated");

    site.rename("old", "new");
    std::fs::create_dir(site.path("old")).unwrap();
    site.remove("new/b.txt");
    site.files(&["new/HR/d.txt"]);
    site.write("new/emptied.txt", "");
    site.sync("--prune new").has(1, "removed: share/b.txt, share/emptied.txt");
    site.write(
        "new/encrypted.pdf",
        std::fs::read(crate::harness::repository("server/tests/data/office/encrypted.pdf"))
            .unwrap(),
    );
    site.sync("--prune new").has(1, "removed: share/encrypted.pdf");
    assert_eq!(
        [site.read_by("it"), site.read_by("hr")],
        ["share/a.txt", "share/HR/c.txt share/HR/d.txt share/a.txt"]
    );

    let site = Site::on(store);
    site.files(&["s/a.txt"]);
    (0..51).for_each(|n| site.files(&[&format!("s/Mount/{n}.txt")]));
    site.sync("s").has(0, "52 added");
    site.rename("s/Mount", "s/Renamed");
    site.sync("--prune s").has(0, "51 added, 0 updated, 1 unchanged, 51 removed");
    site.remove("s/Renamed");
    site.sync("--prune s").has(2, "51 of the 52 documents").has(2, "0 removed");
    assert_eq!(site.read_by("it"), "a.txt");
    site.sync("--prune --force-prune s").has(0, "51 removed");
}
