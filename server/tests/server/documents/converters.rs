//! The admin's own programs.

use std::os::unix::fs::PermissionsExt;

use super::{fixture, shows};
use crate::harness::{Site, finish, repository};

fn script(site: &Site, name: &str, body: &str) {
    site.write(name, format!("#!/bin/sh\n{body}\n"));
    std::fs::set_permissions(site.path(name), PermissionsExt::from_mode(0o755)).unwrap();
}

#[test]
fn a_converter_gets_the_file_and_no_secret_and_its_failure_loses_nothing() {
    let site = Site::new();
    script(
        &site,
        "my pages",
        r#"cat "$1"; printf '\fSeite zwei%s\f' "$FILTERC_EMBEDDING_API_KEY""#,
    );
    script(&site, "broken", "echo 'no licence' >&2; exit 3");
    site.write("docs/a $(b); c.scan", "# Titel\nSeite eins");
    site.write("docs/d.pdf", "kein PDF");
    let converters = ["--converter", "SCAN='./my pages' {}", "--converter", "pdf=cat"];
    let mut ingest = site.command(
        &[&["ingest", "--collection", "c", "--embedder", "none", "docs"], &converters[..]].concat(),
    );
    finish(ingest.env("FILTERC_EMBEDDING_API_KEY", "secret")).has(0, "2 added");
    site.find(r#"pageNumber = 2 and title = "Titel""#).has(0, "[Content]: Seite zwei\n");
    site.ingest(&converters).has(0, "2 unchanged");

    site.ingest(&["--prune"]).has(0, "2 unchanged").has(0, "stays as it is: a $(b); c.scan, d.pdf");
    site.ingest(&["--prune", "--converter", "scan=./broken"])
        .has(1, "exit status: 3: no licence; its earlier version stays");
    site.ingest(&["--prune", "--converter", "scan=./missing"])
        .has(1, "./missing cannot be started");
    site.ingest(&["--converter", "scan=yes"]).has(1, "prints more than 100 MiB");
    site.ingest(&["--converter", "scan=cat {} | sort"]).has(2, "no shell runs the command");
    assert_eq!(site.find("{}").sources().len(), 3);

    // A replaced picture does not keep its old text.
    site.write("docs/d.pdf", "ein anderes");
    site.ingest(&["--prune"]).has(1, "d.pdf: it needs --converter pdf=COMMAND").has(1, "0 removed");
    assert!(!site.find("{}").sources().contains(&"d.pdf"));
    site.ingest(&converters).has(0, "1 updated");
    site.find("{}").has(0, "ein anderes");
    site.ingest(&["--prune", "--clear", "converter"]).has(1, "2 removed");
}

#[test]
#[ignore = "on demand: scripts/test --test server -- --ignored tesseract"]
fn tesseract_reads_a_german_scan() {
    let site = Site::new();
    site.write("vertrag.pdf", fixture("vertrag.pdf"));
    std::fs::create_dir(site.path("docs")).unwrap();
    let mut picture = std::process::Command::new("pdftoppm");
    let picture = picture
        .args(["-png", "-singlefile", "-r", "200", "vertrag.pdf", "docs/a"])
        .current_dir(site.path(""));
    assert!(picture.status().is_ok(), "install poppler-utils, tesseract-ocr and tesseract-ocr-deu");
    site.write("docs/b.pdf", fixture("vertrag.pdf"));
    let recipe = format!("pdf={} {{}}", repository("examples/ocr-pdf").display());
    site.ingest(&["--converter", "png=tesseract {} stdout -l deu", "--converter", &recipe])
        .has(0, "2 added");
    for source in ["a.png", "b.pdf"] {
        shows(
            &site.serve(&[]),
            source,
            &["Fahrlässigkeit", "Gilt nicht für Sonderanfertigungen"],
            &[],
        );
    }
}
