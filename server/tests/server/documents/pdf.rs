//! What only the places of a PDF's glyphs and lines say.

use super::build::{pdf, pdf_with};
use super::{fixture, served, shows};

fn at(x: usize, y: usize, text: &str) -> String {
    format!("BT /F 10 Tf {x} {y} Td ({text}) Tj ET\n")
}

#[test]
fn ruled_tables_hyphens_and_marks_come_through() {
    let (_, server, _site) = served(&[("a.pdf", fixture("vertrag.pdf"))], &[]);
    let parts = [
        "Frist ~~14~~ 30 Tage¹",
        "500¹ je Tonne CO₂",
        "Bedingungen <https://example.com/agb>",
        "Fahrlässigkeit\n\n| Land | Stadt | Tagegeld | Hotel |\n|---|---|---|---|\n| Schweiz gesamt | Schweiz gesamt | 64 | 180 |\n\
         | Norwegen | Oslo |  | 75 |\n\
         | Norwegen | Bergen und die umliegenden Gemeinden an der Küste | nur gegen Vorlage der Belege im Original | 90 |",
        "Fracht- und Lagerkosten. Fragen an reise-stelle@example.com oder an die Buchhaltung.",
    ];
    shows(&server, "a.pdf", &parts, &["grenze"]);
}

#[test]
fn two_columns_stay_apart_and_a_table_without_lines_is_announced() {
    let column = |x, word: &str| -> String {
        (0..20)
            .map(|n| at(x, 760 - 12 * n, &format!("{word} Spalte mit ganz gewohntem Text {n}")))
            .collect()
    };
    let row = |y, cells: [&str; 3]| -> String {
        [70, 220, 370].into_iter().zip(cells).map(|(x, text)| at(x, y, text)).collect()
    };
    let table = row(700, ["Stadt", "Hotel", "Essen"])
        + &row(685, ["Wien", "120", "40"])
        + &row(670, ["Bern", "150", "45"]);
    let (report, server, _site) =
        served(&[("a.pdf", pdf(&[column(70, "Linke") + &column(320, "Rechte"), table]))], &[]);
    let text = super::text(&server, "a.pdf");
    assert!(text.rfind("Linke") < text.find("Rechte"), "{text}");
    report.has(0, "without marks for empty cells: 2\n");
}

#[test]
fn a_font_may_have_a_negative_size() {
    let page = "BT /F -10 Tf -1 0 0 -1 70 700 Tm (Rechnung) Tj ET".to_owned();
    let (_, server, _site) = served(&[("a.pdf", pdf(&[page]))], &[]);
    shows(&server, "a.pdf", &["Rechnung"], &[]);
}

#[test]
fn a_scan_is_not_taken_for_its_stamp() {
    let scan = "q 595 0 0 842 0 0 cm /Scan Do Q\n".to_owned();
    let stamped = scan.clone() + &at(40, 15, "Gescannt am 03.03.2026");
    let recognised: String =
        (0..10).map(|n| at(70, 700 - 12 * n, "Dieser Text wurde von der OCR erkannt.")).collect();
    let files = [
        ("stamped.pdf", pdf(std::slice::from_ref(&stamped))),
        ("mixed.pdf", pdf(&[at(70, 700, "Anschreiben"), stamped, scan.clone()])),
        ("ocr.pdf", pdf(&[format!("{scan}3 Tr {recognised}")])),
    ];
    let (report, server, _site) = served(&files, &[]);
    shows(&server, "ocr.pdf", &["von der OCR erkannt"], &[]);
    assert!(!report.text.contains("ocr.pdf"), "{}", report.text);
    report
        .has(1, "rejected: stamped.pdf: it has no text, and is probably scanned")
        .has(1, "mixed.pdf: these pages have large pictures or are scans, of which only the text on top was read: 2\n")
        .has(1, "mixed.pdf: these pages have no text and may be pictures: 3\n");
}

#[test]
fn a_filled_field_inside_a_ruled_table_is_kept() {
    let cells = [
        (60, 690, "Feld"),
        (200, 690, "Wert"),
        (60, 660, "Ort"),
        (200, 660, "Graz"),
        (60, 630, "Kunde"),
    ];
    let page: String = cells
        .map(|(x, y, text)| format!("{x} {y} 140 30 re S\n{}", at(x + 5, y + 10, text)))
        .concat();
    let field = "/Subtype /Widget /FT /Tx /T (kunde) /V (Beispiel GmbH) /Rect [205 635 335 655]";
    let (_, server, _site) = served(&[("a.pdf", pdf_with(&[page], field))], &[]);
    shows(&server, "a.pdf", &["Kunde", "Beispiel GmbH"], &[]);
}

#[test]
fn text_under_a_black_bar_is_left_out_and_text_on_any_other_box_is_not() {
    let line = at(70, 700, "Gehalt: 88888 Euro");
    let bar = "104 697 30 12 re f";
    let files = [
        ("a.pdf", pdf(&[format!("{line}0 g {bar}")])),
        (
            "b.pdf",
            pdf(&[format!(
                "q 2 0 0 2 0 0 cm 0 0 0 1 k 52 348.5 m 67 348.5 l 67 354.5 l 52 354.5 l f Q {line}"
            )]),
        ),
        (
            "c.pdf",
            pdf_with(
                std::slice::from_ref(&line),
                "/Subtype /Square /IC [0 0 0] /Rect [104 697 134 709]",
            ),
        ),
        (
            "d.pdf",
            pdf_with(
                &[format!("{line}{bar}")],
                "/Subtype /Link /A << /S /URI /URI (mailto:a@example.com) >> /Rect [104 697 134 709]",
            ),
        ),
        ("light.pdf", pdf(&[format!("0 g 60 697 200 12 re f 1 g {line}")])),
        ("faint.pdf", pdf(&[format!("q /Faint gs {bar} Q {line}")])),
        ("shaded.pdf", pdf(&[format!("q /DeviceRGB cs 0.9 0.9 0.9 sc {bar} Q {line}")])),
        ("card.pdf", pdf(&[format!("q 0 0 595 842 re f 1 g 60 690 200 30 re f Q {line}")])),
        ("frame.pdf", pdf(&[format!("59 689 202 32 re 60 690 200 30 re f* {line}")])),
        ("clipped.pdf", pdf(&[format!("q 0 0 9 9 re W n {bar} Q {line}")])),
    ];
    let (report, server, _site) = served(&files, &[]);
    for (nth, (name, _)) in files.iter().enumerate() {
        let is_hidden = nth < 4;
        shows(
            &server,
            name,
            &[if is_hidden { "Gehalt: █ Euro" } else { "Gehalt: 88888 Euro" }],
            &[],
        );
        assert_eq!(report.text.contains(&format!(" {name}: hidden content")), is_hidden, "{name}");
    }
    let (_, server, _site) = served(&files[..1], &["--include-hidden"]);
    shows(&server, "a.pdf", &["88888"], &[]);
}

#[test]
fn a_table_that_goes_on_keeps_its_header_on_the_next_page() {
    let table = |top: usize, rows: [[&str; 2]; 2]| {
        let cell = |nth: usize| {
            let (x, y) = (60 + 140 * (nth % 2), top - 30 * (nth / 2));
            format!("{x} {y} 140 30 re S\n{}", at(x + 5, y + 10, rows[nth / 2][nth % 2]))
        };
        (0..4).map(cell).collect::<String>()
    };
    let pages = [
        table(160, [["Ort", "Leitung"], ["Graz", "Einkauf"]]),
        table(700, [["Linz", "Lager"], ["Wien", "Versand"]]) + &at(70, 500, "Schluss"),
        table(700, [["Raum", "Zweck"], ["Keller", "Archiv"]]),
    ];
    let (_, server, _site) = served(&[("a.pdf", pdf(&pages))], &[]);
    shows(
        &server,
        "a.pdf",
        &["| Ort | Leitung |\n|---|---|\n| Linz | Lager |", "| Raum | Zweck |\n|---|---|"],
        &[],
    );
}
