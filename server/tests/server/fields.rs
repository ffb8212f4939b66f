//! The metadata of files, and what the tools say about it.

use serde_json::{Value, json};

use crate::harness::{Site, Store};

pub fn a_table_passes_filters_like_any_document(store: Store) {
    let site = Site::on(store);
    site.write("docs/Vertra\u{308}ge/2025/miete.TXT", "Mietvertrag");
    site.write("docs/Vertra\u{308}ge/fristen.csv", "Partner;Tage\nMeier;30\n");
    site.write("docs/Vertra\u{308}ge/fristen.csv.meta.json", r#"{"metadata": {"team": "recht"}}"#);
    site.write("docs/boni.csv", "Name;Bonus\nMeier;1\n");
    site.write(
        "docs/boni.csv.meta.json",
        r#"{"readers": ["group:hr"], "metadata": {"geheim": 1}}"#,
    );
    site.write("docs/notiz.txt", "Notiz");
    site.ingest(&[]).has(0, "4 added");
    let table = "Vertra\u{308}ge/fristen.csv";
    let text = "Vertra\u{308}ge/2025/miete.TXT";
    for (filter, sources) in [
        (r#"team = "recht""#, &[table][..]),
        (r#"file_format = "csv""#, &[table]),
        (r#"folders = "Verträge""#, &[text, table]),
        (r#"folders = "Verträge" and file_format = "txt""#, &[text]),
        (r#"folders != "Verträge""#, &["notiz.txt"]),
    ] {
        assert_eq!(site.find(filter).sources(), sources, "{filter}");
    }
    site.find(r#"team = "recht""#).has(0, "a sample of the table verträge_fristen");
    site.find(r#"team = "Recht""#).has(0, r#"{"team":"recht"}"#);
    let hint = site.find("gehaim = 1").has(0, "No content matches").text;
    let skill = site.run(&["skill", "--collection", "c"]).has(0, "`team`").text;
    assert!(!(hint + &skill).contains("geheim") && !skill.contains("filterc_table"));
}

pub fn a_search_without_hits_points_to_sql_if_the_user_has_tables(store: Store) {
    let site = Site::on(store);
    let names: String = (0..400).map(|n| format!("Person{n};0800 {n}\n")).collect();
    site.write("docs/telefon.csv", format!("Name;Telefon\n{names}Zwyssig;0800 999\n"));
    site.write("docs/telefon.csv.meta.json", r#"{"readers": ["group:staff"]}"#);
    site.write("docs/notiz.txt", "Notiz");
    site.ingest(&[]).has(0, "2 added");
    let search = |group| site.run(&["search", "--group", group, "Zwyssig"]).has(0, "No content");
    search("staff").has(0, "execute_sql");
    assert!(!search("guests").text.contains("sql"));
}

#[test]
fn german_dates_and_amounts_are_stored_so_that_they_sort() {
    let site = Site::new();
    site.write("docs/neu.md", "---\ndate: 15.03.2026\namount: 12.500,00 €\n---\nneu");
    site.write("docs/alt.md", "---\ndate: 28.02.2019\namount: 980,5\n---\nalt");
    site.write("docs/vage.md", "---\ndate: 01/02/2026\namount: 1.250\nlat: 52.521\n---\nvage");
    for (name, metadata) in [
        ("neu", r#"{"date": "2.1.2026 08:30", "amount": "1.250.000"}"#),
        ("vage", r#"{"date": "28.02.19", "amount": 1.250}"#),
    ] {
        site.write(&format!("docs/{name}.txt"), name);
        site.write(&format!("docs/{name}.txt.meta.json"), format!(r#"{{"metadata": {metadata}}}"#));
    }
    let unread = "a: 28. Februar 2019\nb: 28.2.19\nc: 28.02.2019, 08:30 Uhr\nd: 03/2026";
    site.write("docs/frei.md", format!("---\n{unread}\n---\nfrei"));
    let untouched = json!({"title": "15.03.2026", "version": "10.11.12", "nr": "4711", "ip": "192.168.100.200",
        "at": "2026-03-15T10:00", "share": 0.25, "price": 1.25});
    site.write("docs/so.md", format!("---\n{untouched}\n---\nso"));
    site.ingest(&["--metadata", "stand=31.12.2025"])
        .has(0, "vage.md: `amount`: 1.250 may have a decimal or a thousands separator")
        .has(0, "frei.md: `a`: 28. Februar 2019 stays text, which does not sort as a date")
        .has(0, "frei.md: `b`: 28.2.19 stays text")
        .has(0, "frei.md: `c`: 28.02.2019, 08:30 Uhr stays text")
        .has(0, "frei.md: `d`: 03/2026 stays text")
        .has(0, "vage.md: `date`: 01/02/2026 may have its day or its month first")
        .has(0, "vage.md: `lat`: 52.521 was read as a decimal number")
        .has(0, "vage.txt: in its sidecar, `amount`: 1.250 may have")
        .has(0, "vage.txt: in its sidecar, `date`: 28.02.19 gives no century");
    for (filter, sources) in [
        (r#"date >= "2026-01-01""#, &["neu.md", "neu.txt"][..]),
        (r#"date = "2026-01-02T08:30:00" and stand = "2025-12-31""#, &["neu.txt"]),
        ("amount > 1000", &["neu.md", "neu.txt"]),
        ("amount < 1000", &["alt.md"]),
        (r#"amount = 12500 and amount_unit = "€""#, &["neu.md"]),
        (r#"amount = "1.250""#, &["vage.md", "vage.txt"]),
        (&untouched.to_string(), &["so.md"]),
    ] {
        assert_eq!(site.find(filter).sources(), sources, "{filter}");
    }
}

#[test]
fn a_mail_names_its_attachments() {
    let site = Site::new();
    let mail = "From: a@example.org\nSubject: Post\nContent-Type: multipart/mixed; boundary=b\n\n\
        --b\nContent-Type: text/plain\n\nAnbei.\n--b\nContent-Type: application/pdf\n\
        Content-Disposition: attachment; filename=\"Angebot.pdf\"\n\n%PDF\n--b--\n";
    site.write("docs/post.eml", mail);
    site.ingest(&[]).has(0, "1 added");
    site.run(&["search", "Angebot"]).has(0, "Attachments, which were not read: Angebot.pdf");
    assert_eq!(site.find(r#"attachments = "Angebot.pdf""#).sources(), ["post.eml"]);
}

#[test]
fn the_filters_description_names_fields_that_a_plain_share_has() {
    let site = Site::new();
    site.write("docs/Contracts/a.txt", "Text");
    site.ingest(&[]).has(0, "1 added");
    let server = site.serve(&[]);
    let listed = server.post(&[], r#"{"jsonrpc": "2.0", "id": 1, "method": "tools/list"}"#).text;
    let listed: Value = serde_json::from_str(&listed).unwrap();
    let filter = &listed["result"]["tools"][0]["inputSchema"]["properties"]["filter"];
    let description = filter["description"].as_str().unwrap();
    assert!(description.contains("UTC"));
    let example = &description[description.find('{').unwrap()..=description.find("}.").unwrap()];
    let filter = example.replace("pdf", "txt");
    let found = server.call("find_content_by_metadata", json!({"filter": filter}));
    assert_eq!(found.sources(), ["Contracts/a.txt"]);
}
