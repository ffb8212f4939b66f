//! Documents and tables are found by their names.

use serde_json::json;

use super::{served, shows};
use crate::harness::{Mock, Site, Store};

#[test]
fn a_name_is_found_by_its_words_and_opens_however_its_umlauts_are_composed() {
    let stored = "Büro/Reisekosten_U\u{308}bersicht.md";
    let (_, server, site) = served(
        &[
            (stored, "# Regeln\nWir erstatten Bahnfahrten.".into()),
            ("Ra\u{308}ume.csv", "n\n1\n".into()),
        ],
        &[],
    );
    assert_eq!(server.keyword("Übersicht Reisekosten").sources(), [stored]);
    for source in
        [stored, "Büro/Reisekosten_Übersicht.md", "Bu\u{308}ro/Reisekosten_U\u{308}bersicht.md"]
    {
        shows(&server, source, &["Bahnfahrten"], &[]);
    }
    server.call("get_schema", json!({"dataset": "Räume.csv"})).has(0, "räume: 1 rows");
    site.run(&["delete", "--collection", "c", "Büro/Reisekosten_Übersicht.md"])
        .has(0, "1 documents deleted");
}

pub fn a_search_points_to_a_fitting_table_that_the_user_may_read(store: Store) {
    let (site, endpoint) = (Site::on(store), Mock::start(|_, body| Mock::embeddings(body)));
    site.write("docs/urlaub.md", "aaaa");
    site.write("docs/it/Notfallkontakte.csv", "Dienst;Telefon\nbbbbbbbb;0800 1\nHeizung;0800 2\n");
    site.write("docs/hr/Notfallkontakte.csv", "Name;Telefon\nVorstand;0800 3\n");
    site.write("docs/hr.meta.json", r#"{"readers": ["group:hr"]}"#);
    site.ingest_embedded(&endpoint, &["docs"]).has(0, "3 added");
    let server = site.serve(&[]);
    for (query, mode) in
        [("Notfallkontakte", "keyword"), ("Heizung", "hybrid"), ("bbbb", "similarity")]
    {
        let found = server.call("search_content", json!({"query": query, "searchMode": mode}));
        let found = found.has(
            0,
            "table it_notfallkontakte, which has 2 rows. Read it with get_schema and execute_sql.",
        );
        assert_eq!(found.sources()[0], "it/Notfallkontakte.csv");
        assert!(
            !found.text.contains("hr") && !found.text.contains("filterc_table"),
            "{}",
            found.text
        );
    }
    server
        .call("find_content_by_source", json!({"source": "it/Notfallkontakte.csv"}))
        .has(1, "holds tables");
    site.serve(&["--group", "hr"]).keyword("Vorstand").has(0, "table hr_notfallkontakte");
}
