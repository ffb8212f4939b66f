//! Text documents, slides, pages and mail.

use serde_json::json;

use super::build::{docx, part, pptx, relations};
use super::{fixture, served, shows};

const CONTRACTS: [&str; 4] = ["vertrag.docx", "vertrag.odt", "vertrag.rtf", "vertrag.doc"];

#[test]
fn a_contract_reads_alike_in_each_format_of_a_word_processor() {
    let files = CONTRACTS.map(|name| (name, fixture(name)));
    let (mut report, server, _site) = served(&files, &[]);
    for name in CONTRACTS {
        let parts = [
            "Frist ~~14~~ 30 Tage[^1]",
            "[^1]: Gilt nicht für Sonderanfertigungen.",
            "Pauschale 500¹ je Tonne",
            "Rabatt nach Absprache",
            "[die Bedingungen](https://example.com/agb)",
            "# § 2 Haftung\n\n## 2.1 Umfang",
            "b) Fahrlässigkeit",
            "| Land | Stadt | Tagegeld | Hotel |\n|---|---|---|---|\n| Schweiz gesamt | Schweiz gesamt | 64 | 180 |\n\
             | Norwegen | Oslo |  | 75 |\n| Norwegen | Bergen",
        ];
        shows(&server, name, &parts, &["grenze", "E4711"]);
        report = report.has(0, &format!("{name}: hidden content was left out: text"));
    }
    for name in &CONTRACTS[..3] {
        shows(&server, name, &["CO₂", "Filter 5 µm", "Eilig ☐ ja ☒ nein"], &[]);
    }
    for name in &CONTRACTS[..2] {
        shows(&server, name, &["Versichert ☐ ja ☒ nein"], &[]);
    }
    // LibreOffice writes no state into RTF.
    report
        .has(0, "vertrag.doc: not read: check boxes, symbols")
        .has(0, "vertrag.rtf: not read: check boxes");
    assert_eq!(server.keyword("§ 2").sources().len(), 4);

    let (report, server, _site) = served(&files, &["--include-hidden"]);
    assert!(!report.text.contains("hidden"), "{}", report.text);
    for name in CONTRACTS {
        shows(&server, name, &["Rabatt Verhandlungsgrenze Schmerzgrenze nach"], &[]);
    }
}

#[test]
fn what_only_word_writes_is_read_too() {
    let run = |content: &str| format!("<w:r>{content}</w:r>");
    let text = |text: &str| run(&format!(r#"<w:t xml:space="preserve">{text}</w:t>"#));
    let row = |a, b| {
        format!(
            "<w:tr><w:tc><w:p>{}</w:p></w:tc><w:tc><w:p>{}</w:p></w:tc></w:tr>",
            text(a),
            text(b)
        )
    };
    let body = [
        format!(
            "<w:p>{}<m:oMath><m:f><m:num><m:r><m:t>1</m:t></m:r></m:num><m:den><m:r><m:t>12</m:t></m:r></m:den></m:f></m:oMath></w:p>",
            text("Anteil ")
        ),
        format!(
            "<w:p>{}{}{}</w:p>",
            text("5 "),
            run(r#"<w:rPr><w:rFonts w:ascii="Symbol"/></w:rPr><w:t>m</w:t>"#),
            text("m")
        ),
        format!(
            "<w:p>{}{}</w:p>",
            run(r#"<w:sym w:font="Wingdings" w:char="F0FE"/>"#),
            text(" erledigt")
        ),
        format!(
            "<w:p>{}<w:del>{}</w:del><w:ins>{}</w:ins></w:p>",
            text("Frist "),
            run("<w:delText>14</w:delText>"),
            text("30")
        ),
        format!(
            "<w:p>{}</w:p>",
            run(&format!(
                "<w:pict><w:txbxContent><w:p>{}</w:p></w:txbxContent></w:pict>",
                text("Kasten")
            ))
        ),
        format!(
            "<w:tbl>{}<w:sdt><w:sdtContent>{}</w:sdtContent></w:sdt></w:tbl>",
            row("Ort", "Preis"),
            row("Graz", "70")
        ),
        format!(
            "<w:p>{}</w:p>",
            run(r#"<w:object><o:OLEObject ProgID="Excel.Sheet.12"/></w:object>"#)
        ),
        format!(
            "<w:p>{}{}</w:p>",
            text("Nur 19"),
            run(r#"<w:rPr><w:position w:val="8"/></w:rPr><w:t>99</w:t>"#)
        ),
        r#"<w:altChunk r:id="r0"/>"#.to_owned(),
    ];
    let parts = vec![
        relations("word/", "document.xml", &[("aFChunk", "anlage.html")]),
        (
            "word/anlage.html".to_owned(),
            "<html><p>Anlage <s>nicht</s> gültig</p></html>".to_owned(),
        ),
    ];
    let check_box = |state| {
        format!(
            r"{{\field{{\*\fldinst FORMCHECKBOX {{\*\formfield{{\fftype1\ffres{state}\ffdefres0}}}}}}{{\fldrslt}}}}"
        )
    };
    let rtf = format!(
        r"{{\rtf1\ansi {}ja {}nein\par Frist {{\deleted 14}}30 Gr\'f6\'dfe \v geheim\v0 offen 19{{\up8 99}} {{\up8 netto}}{{\field{{\*\fldinst FORMDROPDOWN}}}}}}",
        check_box(25),
        check_box(1)
    );
    let (report, server, _site) =
        served(&[("a.docx", docx(&body.concat(), parts)), ("b.doc", rtf.into())], &[]);
    let parts = [
        "Anteil 1/12",
        "5 µm",
        "☑ erledigt",
        "Frist 30",
        "Kasten",
        "Nur 19⁹⁹",
        "| Graz | 70 |",
        "Anlage ~~nicht~~ gültig",
    ];
    shows(&server, "a.docx", &parts, &["14"]);
    shows(&server, "b.doc", &["☐ ja ☒ nein", "Frist 30 Größe offen 19⁹⁹ netto"], &[]);
    report.has(0, "a.docx: not read: embedded objects").has(0, "b.doc: not read: form fields");
}

#[test]
fn slides_have_their_charts_and_labelled_notes_but_nothing_hidden() {
    let shape = |about: &str, runs: &str| {
        format!(
            "<p:sp><p:nvSpPr><p:cNvPr {about}/></p:nvSpPr><p:txBody><a:p>{runs}</a:p></p:txBody></p:sp>"
        )
    };
    let run = |look: &str, text: &str| format!("<a:r><a:rPr {look}/><a:t>{text}</a:t></a:r>");
    let frame = |content: &str| {
        format!("<p:graphicFrame><a:graphic>{content}</a:graphic></p:graphicFrame>")
    };
    let points = |values: &[(usize, &str)]| -> String {
        let point =
            |(at, value): &(usize, &str)| format!(r#"<c:pt idx="{at}"><c:v>{value}</c:v></c:pt>"#);
        format!(
            r#"<c:numCache><c:ptCount val="3"/>{}</c:numCache>"#,
            values.iter().map(point).collect::<String>()
        )
    };
    let (labels, values) =
        (points(&[(0, "Nord"), (1, "Süd"), (2, "West")]), points(&[(0, "12"), (2, "31")]));
    let chart = format!(
        "<c:plotArea><c:ser><c:tx><c:v>Umsatz</c:v></c:tx><c:cat>{labels}</c:cat><c:val>{values}</c:val></c:ser></c:plotArea>"
    );
    let first = [
        run("", "Preis "),
        run(r#"strike="sngStrike""#, "400"),
        run("", "500"),
        run(r#"baseline="30000""#, "1"),
    ];
    let placed = |x: i32, text| {
        let place = format!(
            r#"<p:spPr><a:xfrm><a:off x="{x}" y="0"/><a:ext cx="100" cy="50"/></a:xfrm></p:spPr><p:txBody>"#
        );
        shape("", &run("", text)).replace("<p:txBody>", &place)
    };
    let beside = [placed(-50, "Am Rand"), placed(-200, "Geparkt"), placed(950, "Geparkt")].concat();
    let slides = [
        ("", shape("", &first.concat()) + &shape(r#"hidden="1""#, &run("", "Marge")) + &beside),
        (r#"show="0""#, shape("", &run("", "Stellenabbau"))),
        ("", frame(r#"<c:chart r:id="r0"/>"#) + &frame(r#"<dgm:relIds r:dm="r1"/>"#)),
        ("", frame("<p:oleObj/>")),
    ];
    let notes = |nth: usize, text| {
        let path = format!("notesSlides/notes{nth}.xml");
        [
            part(&format!("ppt/{path}"), "p:notes", "", &shape("", &run("", text))),
            relations(
                "ppt/slides/",
                &format!("slide{nth}.xml"),
                &[("notesSlide", &format!("../{path}"))],
            ),
        ]
    };
    let mut parts = [notes(0, "Nicht unter 450 gehen"), notes(1, "Betriebsrat")].concat();
    parts.extend([
        relations(
            "ppt/slides/",
            "slide2.xml",
            &[("chart", "../charts/chart1.xml"), ("diagramData", "../diagrams/data1.xml")],
        ),
        part("ppt/charts/chart1.xml", "c:chartSpace", "", &chart),
        part("ppt/charts/chartEx2.xml", "c:chartSpace", "", ""),
        part(
            "ppt/diagrams/data1.xml",
            "dgm:dataModel",
            "",
            "<dgm:pt><dgm:t>Freigabe</dgm:t></dgm:pt>",
        ),
    ]);
    let (report, server, _site) = served(&[("a.pptx", pptx(&slides, parts))], &[]);
    let parts = [
        "Preis ~~400~~ 500¹",
        "> Speaker notes:\n> \n> Nicht unter 450",
        "| Süd |  |\n| West | 31 |",
        "- Freigabe",
        "Am Rand",
    ];
    shows(&server, "a.pptx", &parts, &["Marge", "Geparkt", "Stellenabbau", "Betriebsrat"]);
    server.keyword("Freigabe").has(0, "[pageNumber]: 3");
    let report =
        report.has(0, "left out: shapes, slides").has(0, "not read: charts, embedded objects");
    report.has(0, "no text and may be pictures: 4\n");
}

#[test]
fn a_web_page_reads_as_a_browser_shows_it() {
    let page = r##"<style>/* } */ .intern, .tab {display: none} .tab.open {display: block}
        @media print { p {display: none} } .alt {text-decoration: line-through}</style>
        <p>Frist <del>14</del><ins>30</ins> Tage, <s>nicht</s> <span class=alt>kündbar</span>, 500<sup>1</sup>, H<sub>2</sub>O
        <p style="DISPLAY: none">Geheim1<p hidden>Geheim2<p class=intern>Geheim3<!-- Geheim4 --><p class="tab open">Offen
        <p><input type=checkbox>ja <input type=checkbox checked>nein <a href="https://example.com/x">Formular</a>
        <ol type=a start=2><li>Vorsatz</ol>
        <p>Regel<sup><a href="#n">7</a></sup></p><ol><li id=n>Nur werktags</ol><iframe src=x></iframe>
        <table><tr><th>Stadt<th>Hotel<th>Essen<tr><th>Wien<td>120<td>40<tr style="display:none"><td>Geheim5</table>
        <table><thead><tr><th rowspan=2>Ort<th colspan=2>Umsatz<tr><th>Plan<th>Ist</thead>
            <tr><td rowspan=2>Bern<td>1<td>2<tr><td><td>4</table>
        <table><tr><td>Raum<td>Plätze<tr><td>A|1<td>12</table>
        <table><tr><td><h2>Im Rahmen</h2><td><table><tr><td>x<td>1<tr><td>y<td>2</table></table>"##;
    let (report, server, _site) = served(&[("a.html", page.into())], &[]);
    let parts = [
        "Frist ~~14~~ 30 Tage, ~~nicht~~ ~~kündbar~~, 500¹, H₂O",
        "Offen",
        "☐ ja ☒ nein [Formular](https://example.com/x)",
        "b. Vorsatz",
        "Regel[^7]",
        "[^7]: Nur werktags",
        "| Stadt | Hotel | Essen |\n|---|---|---|\n| Wien | 120 | 40 |",
        "| Ort | Umsatz Plan | Umsatz Ist |\n|---|---|---|\n| Bern | 1 | 2 |\n| Bern |  | 4 |",
        "| Raum | Plätze |\n|---|---|\n| A\\|1 | 12 |",
        "## Im Rahmen\n\n|  |  |\n|---|---|\n| x | 1 |",
    ];
    shows(&server, "a.html", &parts, &["Geheim"]);
    report.has(0, "hidden content was left out: text").has(0, "not read: embedded objects");
}

#[test]
fn every_usual_way_to_hide_text_in_css_counts() {
    let page = r#"<style>:root {--aus: none} @layer basis { .a {display: none} }
        @media screen
        and (min-width: 600px) { .b {display: none} } @media (max-width: 400px) { p {display: none} }
        .c { display: none; .x {color: red} } .d { & > b, i {display: none} } .e {display: var(--aus)}
        .ein {opacity: 0; animation: ein 1s forwards}</style>
        <p class=a>Geheim<p class=b>Geheim<p class=c>Geheim<p class=d>Offen1 <b>Geheim</b><i>Geheim</i><p class=e>Geheim
        <p style="opacity:0">Geheim<p class=ein>Offen2<p style="max-height:0px;overflow:hidden">Geheim
        <p style="position:absolute;left:-9999px">Geheim<p style="font-size:0">Geheim<b style="font-size:9pt">Offen3</b>
        <table><col><col style="visibility:collapse"><col><tr><th>Ort<th>Geheim<th>Preis<tr><td>Graz<td>Geheim<td>70</table>
        <p><span style="display:block">12</span><span>34</span><p style="display:flex"><b>56</b><b>78</b>
        <ol reversed><li>Silber<li>Gold</ol>"#;
    let (_, server, _site) = served(&[("a.html", page.into())], &[]);
    let parts = [
        "Offen1",
        "Offen2",
        "Offen3",
        "| Graz |  | 70 |",
        "12\n\n34",
        "56 78",
        "2. Silber\n1. Gold",
    ];
    shows(&server, "a.html", &parts, &["Geheim"]);
}

#[test]
fn css_is_parsed_and_weighed_as_in_a_browser() {
    let page = r#"<style><!-- div p.a {display: none} p.a {display: block}
        .b::before {content: "}"} .c {background: url("a;b/*"); display: /* x */ none}
        a:hover, .d {display: none ! IMPORTANT} [title="a,b"] {display: none}
        .e { b:first-child {display: none} i {display: none} } :where(#f) {display: none} p.f {display: block}
        --></style>
        <div><p class=a>Geheim</div><p class=a>Offen1<p class=c>Geheim<p class=d style="display: block">Geheim
        <p title="a,b">Geheim<p class=e><b>Geheim</b><i>Geheim</i><p><i>Offen2</i><p id=f class=f>Offen3"#;
    let deep = format!("<style>{}</style><p>Offen", "a{".repeat(100_000));
    let (_, server, _site) = served(&[("a.html", page.into()), ("b.html", deep.into())], &[]);
    shows(&server, "a.html", &["Offen1", "Offen2", "Offen3"], &["Geheim"]);
    shows(&server, "b.html", &["Offen"], &[]);
}

#[test]
fn a_chunk_has_the_header_of_its_table_and_the_footnotes_of_its_rules() {
    let rows: String =
        (1..=121).map(|n| format!("<tr><td>Stadt{n}x<td>{n}<td>Frühstück inklusive")).collect();
    let table = format!("<table><tr><th>Stadt<th>Hotel<th>Hinweis{rows}</table>");
    let long_row = format!(
        "| Ort | Text | Preis |\n|--|--|--|\n| Linz | {} Schluss | 80 |\n",
        "Ein Satz. ".repeat(300)
    );
    let filler = "Weitere Regeln folgen hier in aller Breite.\n\n".repeat(200);
    let rules =
        format!("Rückgabe binnen 14 Tagen.[^1]\n\n{filler}[^1]: Nicht bei Sonderanfertigungen.\n");
    let (_, server, _site) =
        served(&[("a.html", table.into()), ("b.md", long_row.into()), ("c.md", rules.into())], &[]);
    let best = |query| {
        server.call("search_content", json!({"query": query, "searchMode": "keyword", "topK": 1}))
    };
    let last =
        best("Stadt121x").has(0, "[Content]: | Stadt | Hotel | Hinweis |\n|---|---|---|\n| Stadt");
    assert!(!last.text.contains("Stadt1x"));
    best("Schluss").has(0, "| Ort | Text | Preis |\n|--|--|--|\n| | ");
    best("Rückgabe").has(0, "[^1]: Nicht bei Sonderanfertigungen.");
}

#[test]
fn a_mail_has_its_sender_date_and_subject_as_metadata() {
    let mail = "From: Einkauf <Einkauf@Example.com>\r\nTo: lager@example.com\r\nCc: qs@example.com\r\nDate: Tue, 3 Mar 2026 00:30:00 +0100\r\n\
        Subject: =?ISO-8859-1?Q?Gr=F6=DFe?= der Lieferung\r\nContent-Type: multipart/mixed; boundary=b\r\n\r\n\
        --b\r\nContent-Type: text/html; charset=iso-8859-1\r\nContent-Transfer-Encoding: quoted-printable\r\n\r\n\
        <p>Es sind <s>3</s>5 St=FCck.</p>\r\n\
        --b\r\nContent-Type: application/pdf\r\nContent-Disposition: attachment; filename=schein.pdf\r\n\r\nx\r\n--b--\r\n";
    let (report, server, site) = served(
        &[
            ("a.eml", mail.into()),
            ("b.eml", "no mail".into()),
            ("c.eml", mail.replace("\r\n", "\r").into()),
        ],
        &[],
    );
    shows(
        &server,
        "a.eml",
        &["From: Einkauf <Einkauf@Example.com>", "Cc: qs@example.com", "Es sind ~~3~~ 5 Stück."],
        &[],
    );
    let filter = r#"from = "einkauf@example.com" and date = "2026-03-02T23:30:00Z" and subject = "Größe der Lieferung""#;
    assert_eq!(site.find(filter).sources(), ["a.eml", "c.eml"]);
    report.has(1, "the attachment schein.pdf was not read").has(1, "b.eml: it is no e-mail");
}
