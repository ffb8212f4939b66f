//! What is deleted is gone from the store.

use std::path::Path;

use super::HR;
use crate::database::connect;
use crate::harness::{Site, Store};

fn bytes_below(path: &Path) -> Vec<u8> {
    match path.read_dir() {
        Ok(entries) => entries.flat_map(|entry| bytes_below(&entry.unwrap().path())).collect(),
        Err(_) => std::fs::read(path).unwrap(),
    }
}

/// Every byte of the data folder, or every row of the database.
pub fn everything(site: &Site, store: Store) -> String {
    let Store::Postgres = store else {
        return String::from_utf8_lossy(&bytes_below(&site.path("data"))).to_lowercase();
    };
    let rows = "SELECT schema_to_xml('filterc', true, false, '')::text";
    connect(&site.address()).query_one(rows, &[]).unwrap().get::<_, String>(0).to_lowercase()
}

pub fn deleted_text_leaves_no_trace_and_its_name_can_be_forgotten(store: Store) {
    let site = Site::on(store);
    (0..60)
        .for_each(|n| site.write(&format!("s/{n}.txt"), format!("filler {n} ").repeat(40 * n + 1)));
    site.write("s/kuendigung.txt", "qzxdraft");
    site.write("s/kuendigung.txt.meta.json", HR);
    site.write("s/pruned.csv", "name,note\nqzxcell,1\n");
    site.sync("s").has(0, "62 added");
    site.write("s/kuendigung.txt", "qzxfinal ".repeat(2000));
    site.sync("s").has(0, "1 updated");
    let server = site.serve(&["--group", "hr"]);
    server.keyword("qzxfinal").has(0, "kuendigung.txt");
    assert!(["qzxfinal", "qzxcell"].iter().all(|word| everything(&site, store).contains(word)));

    site.run(&["delete", "--collection", "c", "kuendigung.txt"]).has(0, "1 documents deleted");
    assert!(
        !["qzxf", "qzxd", "final", "xdra"]
            .iter()
            .any(|word| everything(&site, store).contains(word))
    );
    site.rename("s/kuendigung.txt", "kept.txt");
    ["s/kuendigung.txt.meta.json", "s/pruned.csv"].iter().for_each(|name| site.remove(name));
    site.sync("--prune s").has(0, "1 removed");
    assert!(!["qzx", "pruned"].iter().any(|word| everything(&site, store).contains(word)));

    assert!(everything(&site, store).contains("kuendigung"));
    site.run(&["forget", "--collection", "c", "--removed"]).has(0, "1 names forgotten");
    assert!(!everything(&site, store).contains("kuendigung"));
    server.keyword("filler").has(0, "[Source]");
    site.rename("kept.txt", "s/back.txt");
    site.sync("s").has(0, "0 added");
    site.sync("--clear deleted s").has(0, "restricted under another name: back.txt");

    site.run(&["delete", "--collection", "c", "--all"]).has(0, "61 documents deleted");
    assert!(!everything(&site, store).contains("filler"));
}
