//! Markdown, OKF, text and JSON Lines into a collection.

use serde_json::json;

use crate::harness::{Site, finish};
use crate::updates::Versioned;

fn fields(frontmatter: &str) -> (String, String) {
    const OF_THE_FILE: [&str; 3] = ["[source]: page.md", "[file_format]: md", "[folders]: []"];
    let site = Site::new();
    site.write("docs/page.md", format!("---\n{frontmatter}\n---\nText"));
    let report = site.ingest(&[]).has(0, "1 added").text;
    let found = site.find("{}").text;
    (
        found
            .lines()
            .skip(1)
            .filter(|line| !line.starts_with("[last_modified]: 20") && !OF_THE_FILE.contains(line))
            .collect::<Vec<_>>()
            .join(" "),
        report,
    )
}

#[test]
fn okf_fields_are_derived_in_utc_and_cannot_be_overridden() {
    let frontmatter = "type: Metric\ntags: a, b\ncountry: no\nzip: 01067\nnested: {a: 1}\nsource: x\nokf_trust_tier: x\ntimestamp: 2024-01-01 08:00:00\n\
        stale_after: 2026-12-31\nverified:\n  - {by: 'human:x', at: '2026-07-01T01:00:00+02:00'}\n  - {by: bot, at: '2026-06-30T23:30:00Z'}";
    assert_eq!(
        fields(frontmatter).0,
        "[country]: no [okf_generated_at]: 2024-01-01T08:00:00Z [okf_stale_after]: 2026-12-31T00:00:00Z [okf_status]: stable \
         [okf_trust_tier]: human-reviewed [okf_verified_at]: 2026-06-30T23:30:00Z [stale_after]: 2026-12-31 [tags]: [\"a\",\"b\"] \
         [timestamp]: 2024-01-01 08:00:00 [title]: page [type]: Metric [zip]: 01067"
    );
    assert!(fields("type: T\nverified: {by: bot}").0.contains("machine-confirmed"));
    assert!(fields("type: T\nverified: []").0.contains("unverified"));
    assert_eq!(fields("title: No concept\nokf_status: draft").0, "[title]: No concept");
}

#[test]
fn broken_frontmatter_never_turns_a_draft_into_a_stable_page() {
    let (found, report) = fields(
        "type: T\ntitle: Urlaub: so geht's\nStatus: Draft\nverified:\n  by: human:x\nstale_after: soon",
    );
    assert_eq!(
        found,
        "[Status]: Draft [okf_status]: draft [okf_trust_tier]: human-reviewed [stale_after]: soon [title]: Urlaub: so geht's [type]: T"
    );
    assert!(
        report.contains("not valid YAML") && report.contains("\"soon\", which is no ISO date"),
        "{report}"
    );
}

#[test]
fn the_freshness_filter_gives_the_right_pages_before_and_after_a_date() {
    let site = Site::new().and_example();
    let fresh = |now: &str| {
        site.find(&format!(
            r#"okf_status != "draft" and (not okf_stale_after exists or okf_stale_after > "{now}")"#
        ))
    };
    assert_eq!(
        fresh("2025-12-31T23:59:59Z").sources(),
        ["it/vpn.md", "kostenstellen.csv", "personal/reisekosten-2025.md", "personal/urlaub.md"]
    );
    assert_eq!(
        fresh("2026-01-01T00:00:00Z").sources(),
        ["it/vpn.md", "kostenstellen.csv", "personal/urlaub.md"]
    );
}

#[test]
fn text_reads_alike_however_it_was_saved() {
    let text = "---\ntype: T\nstatus: draft\n---\n# Größe\n\nEin Maß für 5 €.\n";
    let utf16 = |text: &str, bytes: fn(u16) -> [u8; 2]| {
        text.encode_utf16().flat_map(bytes).collect::<Vec<_>>()
    };
    let site = Site::new();
    let variants = [
        format!("\u{feff}{}", text.replace('\n', "\r\n")).into_bytes(),
        format!(
            "\n\n{}",
            text.replace('\n', "\r")
                .replace('ö', "o\u{308}")
                .replace("# Gro\u{308}", "# Grö")
                .replace('ü', "u\u{308}")
        )
        .into_bytes(),
        utf16(&format!("\u{feff}{text}"), u16::to_le_bytes),
        utf16(&format!("\u{feff}{text}"), u16::to_be_bytes),
        encoding_rs::WINDOWS_1252.encode(text).0.into_owned(),
    ];
    variants.iter().enumerate().for_each(|(n, bytes)| site.write(&format!("docs/{n}.MD"), bytes));
    site.write("docs/unmarked.md", utf16(text, u16::to_be_bytes));
    site.ingest(&[])
        .has(1, "4.MD: it is not UTF-8 and was read as Windows-1252")
        .has(1, "UTF-16 without a byte order mark");
    let found = site.find(r#"okf_status = "draft" and title = "Größe""#).text;
    assert_eq!(found.matches("[Content]: # Größe\n\nEin Maß für 5 €.\n").count(), 5, "{found}");
}

#[test]
fn a_folder_gives_only_its_own_documents() {
    let site = Site::new();
    for name in [
        "docs/a/index.md",
        "docs/.hidden/b.md",
        "docs/~$c.docx",
        "docs/d.jsonl",
        "docs/e.png",
        "outside/f.md",
    ] {
        site.write(name, "---\ntype: T\n---\ntext");
    }
    site.write("docs/gone.md.meta.json", "{}");
    site.write("docs/a/index.md.meta.json", "\u{feff}{\"metadata\": {\"team\": \"own\"}}");
    std::os::unix::fs::symlink(site.path("outside"), site.path("docs/link")).unwrap();
    std::os::unix::fs::symlink(site.path("outside/f.md"), site.path("docs/link.md")).unwrap();
    site.ingest(&["--metadata", "team=all", "--metadata", "year=2024"])
        .has(0, "not followed: link, link.md")
        .has(0, "d.jsonl")
        .has(0, "sidecar has no file");
    assert_eq!(site.find("{}").sources(), ["a/index.md"]);
    assert_eq!(
        site.find(
            r#"team = "own" and year = 2024 and last_modified > "2020" and not okf_status exists"#
        )
        .sources()
        .len(),
        1
    );

    site.write("other/a/index.md", "text");
    site.ingest(&["other"]).has(2, "both give the source \"a/index.md\"");
    site.ingest(&["missing"]).has(2, "missing");
}

#[test]
fn a_broken_line_is_named() {
    let site = Site::new();
    site.ingest_chunks(&[json!({"source": "a", "content": "x"}), json!({"content": "y"})], &[])
        .has(2, "line 2: missing field `source`");
    let lines = [
        json!({"source": "a", "content": "x", "metadata": {"f": "\0"}}),
        json!({"source": "b"}),
        json!({"source": "c", "content": "x"}),
    ];
    site.ingest_chunks(&lines, &[])
        .has(1, "a: line 1: the field `f` holds U+0000")
        .has(1, "b: line 2: missing field `content`")
        .has(1, "1 added");
}

#[test]
fn a_lost_index_is_rebuilt_and_a_newer_format_refused() {
    let site = Site::new().and_example();
    site.run(&["list"]).has(0, "handbuch\t6 documents\tkeyword search only");
    std::fs::remove_dir_all(site.path("data/index-1")).unwrap();
    site.find("{}").has(2, "reindex");
    site.run(&["reindex", "--collection", "handbuch"]).has(0, "");
    assert_eq!(site.find("{}").sources().len(), 5);

    rusqlite::Connection::open(site.path("data/store.sqlite"))
        .unwrap()
        .pragma_update(None, "user_version", 99)
        .unwrap();
    site.run(&["list"]).has(2, "it has format 99");
}

#[test]
fn the_files_of_a_killed_commit_do_not_stop_the_next_run() {
    let line = |source, content| json!({"source": source, "content": content});
    let site = Site::new().and_chunks(&[line("a", "old"), line("b", "kept")]);
    let list = "data/index-1/.managed.json";
    let mut files: Vec<String> =
        serde_json::from_slice(&std::fs::read(site.path(list)).unwrap()).unwrap();
    let segment = files.iter().find_map(|file| file.strip_suffix(".idx")).unwrap().to_owned();
    for orphan in (0..100).map(|operation| format!("{segment}.{operation}.del")) {
        site.write(&format!("data/index-1/{orphan}"), "");
        files.push(orphan);
    }
    site.write(list, json!(files).to_string());
    site.ingest_chunks(&[line("a", "new"), line("b", "kept")], &[]).has(0, "1 updated");
    site.find("{}").has(0, "new").has(0, "kept");
}

#[test]
fn the_files_of_vectors_are_only_a_cache() {
    let store = Versioned::new(Site::new());
    let folder = store.site.path("data/index-1/vectors");
    let files = || std::fs::read_dir(&folder).unwrap().map(|file| file.unwrap().path());
    let answer = || store.site.run(&["search", "ab"]).has(0, "word").text;
    let (before, old_files) = (answer(), Vec::from_iter(files()));
    assert!(!old_files.is_empty());
    files().for_each(|file| std::fs::write(file, "cut short").unwrap());
    assert_eq!(answer(), before);
    finish(&mut store.ingest(1)).has(0, "110 updated");
    assert!(files().count() > 0 && files().all(|file| !old_files.contains(&file)));
}

#[test]
fn every_form_of_frontmatter_keeps_a_draft_a_draft() {
    let forms = [
        r#"{"type": "M", "status": "draft"}"#,
        "{type: M,\n status: draft}",
        "  type: M\n  status: draft",
        "  type: M\n  title: a: b\n  status: draft",
        "# a comment\n? type\n: M\n'status': >-\n  draft",
        "old: &state draft\ntype: !!str M\nstatus: *state",
        "base: &base {status: draft}\n<<: *base\ntype: M",
    ];
    let site = Site::new();
    for (n, form) in forms.iter().enumerate() {
        site.write(&format!("docs/{n}.md"), format!("---\n{form}\n---\ntext"));
    }
    site.write("docs/bare.md", "--- # a concept\ntype: M\n---\n");
    site.write("docs/ruled.md", "---\nOnly a rule, and text.\n---\nMore");
    site.ingest(&[]).has(0, "9 added");
    assert_eq!(
        site.find(r#"okf_status != "draft""#).has(0, "Only a rule").sources(),
        ["bare.md", "ruled.md"]
    );
}

#[test]
fn json_lines_read_alike_however_they_were_saved() {
    let lines = "{\"source\": \"a\", \"content\": \"Größe\"}\r\n\r\n{\"source\": \"b\", \"content\": \"x\"}\r\n{\"source\": \"a\", \"content\": \"Maß\"}";
    let marked = format!("\u{feff}{lines}");
    let site = Site::new();
    let ingest = |bytes: Vec<u8>| {
        site.write("c.jsonl", bytes);
        site.run(&["ingest", "--collection", "c", "--embedder", "none", "c.jsonl"])
    };
    ingest(lines.into()).has(0, "2 added");
    ingest(marked.encode_utf16().flat_map(u16::to_le_bytes).collect()).has(0, "2 unchanged");
    ingest(lines.replace("\r\n", "\r").into()).has(0, "2 unchanged");
    ingest(marked.into()).has(0, "2 unchanged");
    ingest(encoding_rs::WINDOWS_1252.encode(lines).0.into()).has(2, "line 1: it is not UTF-8");
    site.find("{}").has(0, "Größe").has(0, "Maß");
}
