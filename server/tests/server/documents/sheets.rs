//! Workbooks and CSV files, whose sums must be right.

use serde_json::json;

use super::build::xlsx;
use super::{fixture, rows, served};

const FORMATS: [&str; 3] = ["xlsx", "xls", "ods"];

#[test]
fn a_budget_reads_alike_in_each_format_of_a_spreadsheet() {
    for format in FORMATS {
        let files = [(&*format!("b.{format}"), fixture(&format!("budget.{format}")))];
        let (report, server, _site) = served(&files, &[]);
        assert_eq!(
            rows(&server, "SELECT * FROM b_budget"),
            r#"["Bereich","Stelle","Umsatz Plan","Umsatz Ist","Anteil"] ["Einkauf","01067",100.0,100.0,7.0] ["Einkauf","01069",200.0,200.0,19.5] ["Einkauf","01097",300.0,300.0,29.0] ["Vertrieb","04109",50.5,50.5,10.0]"#,
            "{format}"
        );
        let schema = server
            .call("get_schema", "{}")
            .has(0, "\"Umsatz Ist\" REAL (€)")
            .has(0, "\"Anteil\" REAL (%)");
        assert!(
            !schema.text.contains("Gehalt") && !schema.text.contains("Bonus"),
            "{}",
            schema.text
        );
        let rooms = rows(&server, "SELECT * FROM b_räume");
        assert!(rooms.contains(r#"["~~Keller~~","2030-12-31"]"#), "{format}: {rooms}");
        let report = match format {
            "xls" => report.has(0, "not read: struck or raised parts"),
            _ => {
                assert!(rooms.contains("Lager ~~nicht~~ beheizt, 500¹"), "{format}: {rooms}");
                report
            }
        };
        let report =
            report.has(0, "hidden rows were left out: 1").has(0, "hidden columns were left out: 1");
        report.has(0, "line 8 (Ergebnis 5650.5").has(0, "sheet \"Boni\": it is hidden");

        let (_, server, _site) = served(&files, &["--include-hidden"]);
        assert_eq!(
            rows(&server, "SELECT sum(Gehalt) AS s, (SELECT * FROM b_boni) AS b FROM b_budget"),
            r#"["s","b"] [365000,9000]"#
        );
    }
}

pub fn column(cells: &[(&str, &str)]) -> Vec<u8> {
    let rows = [&[("Name", "Wert")], cells].concat();
    xlsx(
        &Vec::from_iter(rows.iter().map(|(name, value)| vec![name.to_string(), value.to_string()])),
        &[],
    )
}

#[test]
fn a_cell_shows_what_its_format_shows() {
    let masked = [
        (r#"4711|"***""#, "***"),
        (r#"4711|"vertraulich";"vertraulich""#, "vertraulich"),
        (r#"0|"ja";;"nein""#, "nein"),
        (r#"4711|"""#, ""),
        ("4711|;;;", ""),
        ("-4711|0;", ""),
        ("geheim|0;-0;0;", ""),
        (r#"offen|"***""#, "offen"),
    ];
    let signed =
        [(r"5|\-0.00", -5), ("-5|0;[Red]0", -5), (r#"0|0;-0;"-""#, 0), (r#"5|0" St.;x""#, 5)];
    let files = [
        ("a.xlsx", column(&masked.map(|(cell, _)| ("x", cell)))),
        ("b.xlsx", column(&signed.map(|(cell, _)| ("x", cell)))),
    ];
    let (report, server, _site) = served(&files, &[]);
    let expected = masked.map(|(_, shown)| json!([shown]).to_string()).join(" ");
    assert_eq!(
        rows(&server, "SELECT ifnull(Wert, '') AS w FROM a"),
        format!(r#"["w"] {expected}"#)
    );
    let expected = signed.map(|(_, shown)| format!("[{shown}]")).join(" ");
    assert_eq!(rows(&server, "SELECT Wert FROM b"), format!(r#"["Wert"] {expected}"#));
    assert!(
        !report
            .has(0, "a.xlsx: hidden content was left out: cells")
            .text
            .contains("b.xlsx: hidden")
    );
}

#[test]
fn a_merged_amount_counts_once() {
    let cells = [["Bereich", "Miete"], ["Einkauf", "900"], ["Lager", ""]]
        .map(|row| row.map(String::from).to_vec());
    let (report, server, _site) = served(&[("a.xlsx", xlsx(&cells, &["B2:B3".into()]))], &[]);
    assert_eq!(
        rows(&server, "SELECT * FROM a"),
        r#"["Bereich","Miete"] ["Einkauf",900] ["Lager",null]"#
    );
    report.has(0, "as in line 3, stands only in the first");
}

#[test]
fn an_export_that_is_only_named_like_a_workbook_is_read_as_what_it_is() {
    let files = [
        ("a.xls", "Ort\tPreis\nGraz\t70\n".into()),
        ("b.xls", "<table><tr><td>Ort<td>Preis<tr><td>Linz<td>80</table>".into()),
    ];
    let (_, server, _site) = served(&files, &[]);
    assert_eq!(rows(&server, "SELECT Preis FROM a"), r#"["Preis"] [70]"#);
    super::shows(&server, "b.xls", &["| Linz | 80 |"], &[]);
}
