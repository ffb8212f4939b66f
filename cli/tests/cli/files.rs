//! Files as people save them.

use crate::{Scratch, filterc, with_input};

const FIRST: &str = r#"{"city":"Köln \"a b\" \\","n":1.0}"#;
const SECOND: &str = r#"{"city":"😀","n":[1,2]}"#;

fn encodings(text: &str) -> Vec<Vec<u8>> {
    let utf16 =
        |text: &str, bytes: fn(u16) -> [u8; 2]| text.encode_utf16().flat_map(bytes).collect();
    let marked = format!("\u{feff}{text}");
    let mut all = vec![
        text.into(),
        marked.clone().into(),
        text.replace('\n', "\r\n").into(),
        text.replace('\n', "\r").into(),
    ];
    for bytes in [u16::to_le_bytes, u16::to_be_bytes] {
        all.extend([utf16(&marked, bytes), utf16(text, bytes)]);
    }
    all
}

#[test]
fn documents_read_alike_in_every_layout_and_encoding() {
    let pretty = |document: &str| {
        document.replace('{', "{\n  ").replace(r#","n":"#, ",\n  \"n\": ").replace('}', "\n}")
    };
    let layouts = [
        format!("{FIRST}\n{{}}\n{SECOND}"),
        format!("\n{FIRST}  \n\n \t\n{{}}\n\u{feff}{SECOND}\n\n"),
        format!("[{FIRST},{{}},{SECOND}]"),
        format!("[\n{},\n{}\n]\n", pretty(FIRST), pretty(SECOND)),
        format!("{}\n{}\n", pretty(FIRST), pretty(SECOND)),
    ];
    for bytes in layouts.iter().flat_map(|layout| encodings(layout)) {
        assert_eq!(
            with_input(&["match", "n = 1"], &bytes).success(),
            format!("{FIRST}\n{SECOND}\n"),
            "{}",
            bytes.escape_ascii()
        );
    }
    for empty in ["", "\n", "[]", "\u{feff}"] {
        assert_eq!(with_input(&["match", "true", "--count"], empty).success(), "0\n");
    }
}

#[test]
fn documents_may_straddle_any_buffer_boundary() {
    let text: String = (0..9000)
        .map(|n| format!("{{\"ä\":-{n}.5e1,\"s\":\"{}\\u00e4😀\"}}\r\n", "ü".repeat(n % 13)))
        .collect();
    let text = format!("{text}{{\"long\":\"{}\"}}\r\n", "x".repeat(500_000));
    for bytes in [&encodings(&text)[0], &encodings(&text)[4]] {
        assert_eq!(
            filterc(&["match", "true", Scratch::new(bytes).path(), "--count"]).success(),
            "9001\n"
        );
    }
    filterc(&["match", "false", Scratch::new(text + "x").path()]).fails(2, "line 9002:");
}

#[test]
fn filter_files_read_alike_in_every_encoding() {
    for text in ["{\n  \"city\": \"😀\"\n}\n\n", "\ncity = \"😀\"\nand n > 1\n"] {
        for bytes in encodings(text) {
            let file = Scratch::new(bytes);
            assert_eq!(
                with_input(&["match", &format!("@{}", file.path())], SECOND).success(),
                format!("{SECOND}\n")
            );
        }
    }
    let run = with_input(&["check", "-"], b"{\"city\": \"K\xf6ln\"}");
    run.fails(1, "error[syntax]");
    run.fails(1, "Windows-1252");
    with_input(&["check", "-"], "[".repeat(1_000_000)).fails(1, "error[limit_exceeded]");
    with_input(&["check", "-"], " ".repeat(5_000_000)).fails(1, "4 MiB");
}

#[test]
fn a_broken_file_names_the_line_and_the_cause() {
    for (bytes, cause) in [
        (&b"{}\n\n{\"a\": 1\n{}\n"[..], "line 3: the document is not valid JSON"),
        (
            b"{}\r{}\r{\"a\": }\r",
            "line 3: the document is not valid JSON: expected value (column 7)",
        ),
        (b"{}\n{\"a\": 1", "line 2: the document is not valid JSON: the file ends inside it"),
        (b"{\n\"a\": 1,\n}", "line 1: the document is not valid JSON: trailing comma (line 3)"),
        (
            b"{}\n{\"a\": \"K\xf6ln\"}\n",
            "line 2: the text is not UTF-8 (byte 0xF6); it may be Windows-1252",
        ),
        (b"{}\n{\"a\": 1e999}\n", "line 2: the document is not valid JSON: number out of range"),
        (b"{}\n[1]\n", "line 2: expected a document"),
        (b"{},\n{}\n", "line 1: expected a document"),
        (
            b"name;city\n",
            "line 1: expected a document, which is a JSON object in { }, found `name;city`",
        ),
        (b"[{},\n1]", "line 2: expected a document"),
        (b"[{},\n]", "line 2: expected a document"),
        (b"[{}\n{}]", "line 2: expected `,` or `]`"),
        (b"[{}", "line 1: the file ends inside the array"),
        (b"[{}]\n{}", "line 2: expected nothing after the array"),
        (b"\xff\xfe{\0}\0\n\0\0\xd8{\0", "broken UTF-16 in line 2"),
        (b"\xff\xfe\0\0{\0\0\0", "UTF-32"),
        (b"\x1f\x8b\x08\0", "gzip"),
        (b"\xfd7zXZ\0", "xz"),
        (b"BZh91AY", "bzip2"),
        (b"\x28\xb5\x2f\xfd", "zstd"),
        (b"PAR1\x15\x04", "Parquet"),
        (b"{}\n{\"a\": NaN}\n", "line 2: the document is not valid JSON: NaN and Infinity"),
        (b"{\"a\": [-Infinity]}\n", "NaN and Infinity"),
    ] {
        with_input(&["match", "false"], bytes).fails(2, cause);
    }
    with_input(&["match", "false"], format!("{{\"a\": {}", "[".repeat(100_000))).fails(2, "line 1");
}

/// Lines are tested in blocks on several threads, until one needs the general reader.
#[test]
fn a_large_file_keeps_its_order_and_its_line_numbers() {
    let lines: Vec<_> =
        (0..30_000).map(|n| format!(r#"{{"n":{n},"rest":{},"pad":"{:40}"}}"#, n % 3, "")).collect();
    let wanted = |end: usize| {
        String::from_iter(lines[..end].iter().step_by(3).map(|line| format!("{line}\n")))
    };
    let with = |odd: &str| {
        let text = format!("{}\n{odd}\n{}\n", lines[..9000].join("\n"), lines[9000..].join("\n"));
        let file = Scratch::new(text);
        filterc(&["match", "rest = 0", file.path()])
    };
    for odd in ["", "{\n}", "{} {}"] {
        assert!(with(odd).success() == wanted(30_000), "{odd:?}");
    }
    let broken = with(r#"{"rest": 1, "pad": tru}"#);
    assert!(
        broken.stderr.contains("line 9001: the document is not valid JSON"),
        "{}",
        broken.stderr
    );
    assert!(broken.stdout == wanted(9000));
}

/// The scanner leaves some documents to the parser, and each command must see those alike.
#[test]
fn rare_documents_count_like_any_other_in_a_large_array() {
    let deep = format!("{}{}", "[".repeat(100), "]".repeat(100));
    let document = |n: usize| match n % 1000 {
        1 => format!(r#"{{"m": {{"n": {n}, "deep": {deep}}}}}"#),
        2 => format!(r#"{{"text": "\u0000", "m": {{"n": {n}, "gr\u00f6\u00dfe": 1e100}}}}"#),
        3 => format!(r#"{{"m": {{"other": 1}}, "m": {{"n": "x", "n": {n}}}}}"#),
        _ => format!(r#"{{"text": "a\nb\ud83d\ude00", "m": {{"n": {n}, "k{n}": "\u00e4"}}}}"#),
    };
    let documents: Vec<_> = (0..12_000).map(document).collect();
    let file = Scratch::new(format!("[\n{}\n]", documents.join(",\n")));
    let run =
        |arguments: &[&str]| filterc(&[arguments, &[file.path(), "--payload-key=m"]].concat());

    assert_eq!(run(&["match", "--count", "n >= 0"]).success(), "12000\n");
    assert_eq!(run(&["match", r#"k11999 = "ä""#]).success(), format!("{}\n", documents[11_999]));
    assert!(run(&["explain", r#"{"größe": {"$gt": 1}}"#, "--docs"]).success().contains("12 of"));
    let fields = &run(&["schema"]).json()["fields"];
    assert_eq!([&fields["n"]["type"], &fields["größe"]["type"]], ["integer", "number"]);
    assert!(fields.get("other").is_none() && fields.get("k11999").is_some());

    let schema = Scratch::new(r#"{"version": 1, "fields": {"k11999": {"type": "integer"}}}"#);
    let breach = "line 12001: the field `k11999` holds";
    run(&["match", "false", "--schema", schema.path()]).fails(2, breach);
    run(&["explain", "n = 1", "--schema", schema.path(), "--docs"]).fails(0, breach);
}

#[test]
fn a_frameworks_export_is_read_under_its_key_and_pointed_out_without() {
    let lines = [
        r#"{"page_content": "a\u0000", "metadata": {"city": "Köln"}}"#,
        r#"{"page_content": "b", "metadata": {"city": "Bonn"}}"#,
        r#"{"page_content": "c"}"#,
    ];
    let run = |arguments: &[&str]| {
        with_input(&[arguments, &["--payload-key", "metadata"]].concat(), lines.join("\n"))
    };
    assert_eq!(run(&["match", r#"city = "Köln""#]).success(), format!("{}\n", lines[0]));
    assert_eq!(
        run(&["match", r#"city != "Köln""#, "--engine", "sqlite", "--count"]).success(),
        "2\n"
    );
    assert_eq!(run(&["schema"]).json()["fields"], serde_json::json!({"city": {"type": "string"}}));
    assert!(
        run(&["encode", "--target", "postgres"]).success().starts_with("{\"city\":\"Köln\"}\n")
    );
    assert!(run(&["explain", "city exists", "--docs", "-"]).success().contains("2 of 3"));

    for command in [
        &["match", "city != 1"][..],
        &["schema"],
        &["encode", "--target", "qdrant"],
        &["explain", "city = 1", "--docs", "-"],
    ] {
        with_input(command, lines[1])
            .fails(0, "one level down; to read it there, pass --payload-key metadata");
    }
    assert_eq!(with_input(&["match", "page_content exists"], lines[1]).stderr, "");
    with_input(&["match", "a != 1", "--payload-key", "meta"], lines[1])
        .fails(2, "none of the first documents has `meta`");
    with_input(&["schema", "--payload-key", "m"], r#"{"m": "{}"}"#)
        .fails(2, "line 1: `m` holds a string");
}

#[test]
fn each_document_that_breaks_a_schema_is_named() {
    let schema = crate::Scratch::new(r#"{"version": 1, "fields": {"level": {"type": "integer"}}}"#);
    let check = |lines| with_input(&["schema", "--check", schema.path()], lines);
    assert!(check("{\"level\": 1}\n{}").success().contains("obeys"));
    let broken = check("{\"level\": null}\n{}\n{\"level\": \"2\"}");
    broken.fails(1, "line 1: ");
    broken.fails(1, "line 3: ");
}
