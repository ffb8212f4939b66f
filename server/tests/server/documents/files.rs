//! Office files that LibreOffice wrote, and files that cannot be read.

use std::io::Write;

use serde_json::json;

use super::fixture;
use crate::harness::Site;

#[test]
fn headings_tables_umlauts_and_pages_come_through() {
    let site = Site::new();
    for name in
        ["handbuch.docx", "handbuch.odt", "handbuch.source.html", "handbuch.pdf", "folien.pptx"]
    {
        site.write(&format!("docs/{name}"), fixture(name));
    }
    site.ingest(&[]).has(0, "5 added");
    let server = site.serve(&[]);
    let text = |filter| {
        server
            .call("find_content_by_metadata", json!({"filter": filter}))
            .text
            .split(' ')
            .filter(|word| !word.is_empty())
            .collect::<Vec<_>>()
            .join(" ")
    };
    for source in ["handbuch.docx", "handbuch.odt", "handbuch.source.html"] {
        let found = text(json!({"source": source, "title": "Qualitätshandbuch"}));
        for part in [
            "# Qualitätshandbuch\n",
            "Die Prüfung der Maße erfolgt wöchentlich in Köln & Düsseldorf.",
            "| Gehäuse | 42 mm |",
            "## Änderungen\n",
            " Freigabe durch",
        ] {
            assert!(
                found.contains(part) && !found.contains("margin"),
                "{source} lacks {part:?}: {found}"
            );
        }
    }
    for (source, page, parts) in [
        ("handbuch.pdf", 1, ["wöchentlich in Köln", "Gehäuse"]),
        ("handbuch.pdf", 2, ["Änderungen", "Qualitätssicherung"]),
        ("folien.pptx", 1, ["Jahresrückblick", "[Content]"]),
        ("folien.pptx", 2, ["Umsätze in Österreich", "| Süd | 17 |"]),
    ] {
        let found = text(json!({"source": source, "pageNumber": page}));
        assert!(parts.iter().all(|part| found.contains(part)), "{source}, page {page}: {found}");
    }
}

fn zipped(name: &str, pieces: impl Iterator<Item = Vec<u8>>) -> Vec<u8> {
    let mut archive = zip::ZipWriter::new(std::io::Cursor::new(Vec::new()));
    archive
        .start_file(name, zip::write::SimpleFileOptions::default().compression_level(Some(1)))
        .unwrap();
    pieces.for_each(|piece| archive.write_all(&piece).unwrap());
    archive.finish().unwrap().into_inner()
}

#[test]
fn each_unreadable_file_is_listed_with_its_cause_while_the_rest_goes_on() {
    let half = |name| fixture(name)[..3000].to_vec();
    let files = [
        ("scan.pdf", fixture("scan.pdf"), "it has no text, and is probably scanned"),
        ("encrypted.pdf", fixture("encrypted.pdf"), "it is encrypted"),
        ("cut.pdf", half("handbuch.pdf"), "it is no PDF file, or a broken one"),
        ("cut.docx", half("handbuch.docx"), "it is broken"),
        ("slides.docx", fixture("folien.pptx"), "it is broken, or not what its name says"),
        (
            "encrypted.xlsx",
            b"\xD0\xCF\x11\xE0\xA1\xB1\x1A\xE1".to_vec(),
            "it is encrypted with a password, or in an old",
        ),
        (
            "bomb.docx",
            zipped("word/document.xml", std::iter::repeat_n(vec![0; 1 << 20], 257)),
            "it unpacks to more than the limit",
        ),
        (
            "deep.odt",
            zipped(
                "content.xml",
                ["<a>", "</a>"].into_iter().map(|tag| tag.repeat(300_000).into_bytes()),
            ),
            "it",
        ),
        ("blank.html", b"<p> </p><script>x</script>".to_vec(), "it holds no text"),
        ("binary.txt", b"\x7fELF\x02\x01\x01\0".to_vec(), "it holds zero bytes"),
        ("large.txt", vec![b'x'; (4 << 20) + 1], "it has 4194305 bytes, and the limit is 4 MiB"),
    ];
    let site = Site::new();
    site.write("docs/fine.txt", "text");
    files.iter().for_each(|(name, bytes, _)| site.write(&format!("docs/{name}"), bytes));
    let report = site.ingest(&["--max-file-mib", "4"]).has(1, "1 added");
    files.iter().fold(report, |report, (name, _, cause)| {
        report.has(1, &format!("rejected: {name}: {cause}"))
    });
    assert_eq!(site.find("{}").sources(), ["fine.txt"]);
}
