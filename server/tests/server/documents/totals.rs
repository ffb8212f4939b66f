//! No row is lost on a guess, and what may spoil a sum is told with it.

use fastrand::Rng;
use filterc_documents::{Format, Reader};
use serde_json::json;

use super::build::{Parts, part, relations, xlsx, xlsx_of};
use super::sheets::column;
use super::{fixture, rows, served};
use crate::harness::{Outcome, Server};

fn sum(server: &Server, from: &str) -> Outcome {
    let sql = format!("SELECT CAST(sum(Wert) AS INTEGER) AS s FROM {from}");
    server.call("execute_sql", json!({"sql": sql}))
}

/// An empty note stands for none.
#[track_caller]
fn check_sums(extension: &str, cases: &[(Vec<u8>, i32, &str)]) {
    let names: Vec<_> = (0..cases.len()).map(|n| format!("t{n}.{extension}")).collect();
    let files: Vec<_> =
        names.iter().zip(cases).map(|(name, case)| (&**name, case.0.clone())).collect();
    let (_, server, _site) = served(&files, &[]);
    for (n, (_, expected, note)) in cases.iter().enumerate() {
        let answer = sum(&server, &format!("t{n}")).text;
        let is_right = answer.starts_with(&format!("[\"s\"]\n[{expected}]\n1 row."));
        let is_told = answer.contains(note) && answer.contains("Note on") != note.is_empty();
        assert!(is_right && is_told, "case {n} should give {expected} and {note:?}: {answer}");
    }
}

#[test]
fn a_row_is_left_out_only_if_its_label_and_the_arithmetic_agree() {
    let kept = "may be a total or part of one, but was kept as rowid";
    let cases = [
        ("a;100\nb;250\nErgebnis;350", 350, "line 4 (Ergebnis 350) is a total"),
        ("a;100\nb;250\nSumme 2026;350", 350, "is a total"),
        ("a;100 EUR\nb;250 EUR\nNetto;350 EUR", 350, "is a total"),
        ("a;100\nSumme:;100", 100, "is a total"),
        ("Insgesamt;350\na;100\nb;250", 350, "line 2 (Insgesamt 350) is a total"),
        ("a;1\nb;2\nNord gesamt;3\nc;4\nSüd gesamt;4\nGesamt;7", 7, "line 6 (Süd gesamt 4) is a"),
        ("a;10\nb;25\nÜbertrag;35\nÜbertrag;35\nc;7", 42, "is a total"),
        ("a;100\nb;200\nNetto;300\nUSt 19 %;57\nBrutto;357", 300, "57) is the tax on a total"),
        ("a;100\nb;200\nSumme;300\nMwSt. 7%;7\nMwSt. 19%;38\nEndbetrag;345", 300, "the tax"),
        ("a;100\nb;200\nNetto;300\nUSt;57", 357, "(USt 57) may be a total or part of one"),
        ("a;100\nb;200\nZwischensumme;300\nVersand;5\nSumme;305", 305, "is a total"),
        ("Miete;100\nUmsatzsteuer;57\nSumme;157", 157, "is a total"),
        ("Vertrieb;50000\nIT;20000\nEinkauf;20000\nPersonal;10000", 100_000, kept),
        ("a;100\nb;250\nc;1.000,50\nKonzern;1.350,50", 2701, "kept as rowid 4"),
        ("a;100\nb;250\n;350", 700, kept),
        ("a;100\nb;250\n\n;80", 430, ""),
        ("a;100\nSumme;70\nb;250", 420, "kept as rowid 2"),
        ("a;100\nb;250\nSumme;900", 1250, kept),
        ("Umsatz;500\nKosten;300\nErgebnis;200", 1000, kept),
        ("Nord gesamt;100\nSüd gesamt;100\nWest gesamt;200", 400, kept),
        ("Aral;100\nTotal Tankstelle;100", 200, kept),
        ("Grundschule;100\nGesamtschule Nord;100", 200, ""),
        ("a;100\nDatenübertragung;100", 200, ""),
        ("Aldi;100\nNetto Markt;100", 200, ""),
        ("a;1\nb;2\nc;3\nd;4", 10, ""),
    ];
    check_sums(
        "csv",
        &cases.map(|(rows, sum, note)| (format!("Name;Wert\n{rows}").into(), sum, note)),
    );
}

#[test]
fn a_line_that_may_hold_a_record_is_kept() {
    let kept = "may be a total or part of one, but was kept as rowid";
    let cases = [
        ("Datum;Laden;Wert\n2.1.2026;Aldi;20\n3.1.2026;Netto;20", 40, kept),
        ("Datum;Zweck;Wert\n2.1.2026;a;20\n3.1.2026;b;5\n4.1.2026;Übertrag Sparbuch;25", 50, kept),
        ("Nr;Tankstelle;Wert\n1;Aral;20\n2;Shell;10\n3;Total;77", 107, kept),
        ("Name;Wert;;Ausgabe;Plan;Ist\na;10;;x;3;4\nb;25;;y;1;1\nc;70;;Summe;4;5", 105, kept),
        ("Name;Wert;;Ausgabe;Plan\na;10;;x;3\nb;25;;y;1\nSumme;35;;Summe;4", 35, "is a total"),
        ("Name;;Wert\na;;10\nb;;25\nSumme;;35", 35, "is a total"),
    ];
    check_sums("csv", &cases.map(|(text, sum, note)| (text.into(), sum, note)));
}

#[test]
fn what_may_spoil_a_sum_is_told_with_its_rowids() {
    let groups: String = (0..7).map(|n| format!("a;{}\nb;25\n;{}\n", 10 + n, 35 + n)).collect();
    let text = "stays text, so its sums and ranges are wrong";
    let cases = [
        (&*groups, 532, "2 more rows may be totals, but were kept: rowid 18, 21"),
        ("a;10\nb;30\nSumme;40\nDurchschnitt;20", 60, "that total are those with rowid <= 2"),
        ("Personal;350\na;100\nb;250\nSachen;70\nc;70", 840, "(Sachen 70) may be a total"),
        ("a;1.200\nb;offen\nc;strittig", 1, text),
        ("a;100,50 S\nb;20,00 H", 120, text),
        ("a;10.2025\nb;01.2026", 11, "10.2025 was not read as a date"),
        ("a;500,50 Euro\nb;–200,50 Euro", 300, ""),
    ];
    check_sums(
        "csv",
        &cases.map(|(rows, sum, note)| (format!("Name;Wert\n{rows}").into(), sum, note)),
    );
    let below_two = |formula| column(&[("a", "10"), ("b", "30"), ("c", formula)]);
    check_sums(
        "xlsx",
        &[
            (below_two("20=AVERAGE(B2:B3)"), 60, "kept as rowid 3"),
            (below_two("20=B3-B2"), 60, "kept as rowid 3"),
            (below_two("30=SUM(B3)"), 70, ""),
            (below_two("60=B3*2"), 100, ""),
            (below_two("7=SUM(Vorjahr!B2:B3)"), 47, ""),
            (below_two("30=SUBTOTAL(9,B3)"), 40, "is a total"),
        ],
    );
}

#[test]
fn the_header_is_found_below_an_invoices_head_and_above_a_wider_table() {
    let wider = "Zahlung;Betrag;Bank;Ort\nRate;;1;y\nRest;;2;y";
    let cases = [
        (
            "Rechnung;R17;;Datum;1. März 2026\n\nPos;Text;Menge;Preis;Wert\n1;a;2;5;10\n2;b;1;8;8"
                .to_owned(),
            18,
            "line 1 (Rechnung R17",
        ),
        (
            "Gesamt;;42\n\nKunde;Ort;Wert\na;x;10\nb;y;32".to_owned(),
            42,
            "line 1 (Gesamt 42) stands",
        ),
        (
            format!("Budget;;;\nName;Wert;;\na;100;;\nb;;;\nc;40;;\nd;offen;;\n\n{wider}"),
            140,
            "another table",
        ),
    ];
    check_sums("csv", &cases.map(|(text, sum, note)| (text.into(), sum, note)));
}

#[test]
fn no_record_is_lost_in_ten_thousand_tables_of_round_amounts() {
    let names = [
        "Vertrieb",
        "IT",
        "Einkauf",
        "Personal",
        "Gesamtschule Nord",
        "Konsum",
        "Summerschool",
        "Ergebnisrechnung",
        "Zusammenarbeit",
        "Datenübertragung",
        "Netto Markt",
        "Totalschaden",
        "Umsatzsteuer",
        "Gesamtbetriebsrat",
        "",
    ];
    let reader = Reader { format: Format::Csv, include_hidden: false };
    for seed in 0..10_000 {
        let mut random = Rng::with_seed(seed);
        let step = [1, 50, 1_000, 10_000][random.usize(..4)];
        let width = random.usize(1..4);
        let line = |name: &str, amounts: &[i64]| {
            amounts.iter().fold(name.to_owned(), |line, amount| format!("{line};{amount}")) + "\n"
        };
        let mut csv = format!("Bereich;{}\n", ["Plan", "Ist", "Vorjahr"][..width].join(";"));
        let mut records = Vec::new();
        for _ in 0..random.usize(2..9) {
            let amounts: Vec<_> = (0..width).map(|_| step * random.i64(1..6)).collect();
            csv += &line(names[random.usize(..names.len())], &amounts);
            csv.extend((random.u8(..10) == 0).then_some('\n'));
            records.push(amounts);
        }
        if random.bool() {
            let sum = |column| records.iter().map(|amounts: &Vec<i64>| amounts[column]).sum();
            csv += &line("Summe", &Vec::from_iter((0..width).map(sum)));
        }
        let table = reader.read(csv.clone().into()).unwrap().tables.remove(0);
        let read: Vec<_> = table.into_rows().map(|row| row[1..].to_vec()).collect();
        assert_eq!(json!(read), json!(records), "{csv}");
    }
}

#[test]
fn a_second_table_is_told_with_the_rows_of_the_first() {
    let first = "a;100\nb;200\nc;40";
    let files = [
        format!("Name;Wert\n{first}\n\nZahlung;Betrag\nRate;70\nRest;5"),
        format!("Name;Wert\n{first}\nSumme;340\n\nVorjahr\nName;Wert\nx;75"),
        format!("Name;Wert;;\n{first}\n\nZahlung;Betrag;Bank;Ort\nRate;70;x;y\nRest;5;x;y"),
    ];
    let names = ["t0.csv", "t1.csv", "t2.csv"];
    let files: Vec<_> = names.into_iter().zip(files.map(Vec::from)).collect();
    let (_, server, _site) = served(&files, &[]);
    for table in ["t0", "t1", "t2"] {
        let answer = sum(&server, table).has(0, "[415]").has(0, "may start another table").text;
        let condition = answer.split("those with ").nth(1).unwrap().lines().next().unwrap();
        sum(&server, &format!("{table} WHERE {condition}")).has(0, "[340]");
    }
}

/// Below the header `Name`, `Wert`: each row's attributes, its name, and the rest of its second cell.
fn sheet(rows: &[(&str, &str, &str)]) -> String {
    let header = ("", "Name", r#"t="inlineStr"><is><t>Wert</t></is>"#);
    let row = |(line, (attributes, name, cell)): (usize, &(&str, &str, &str))| {
        let name = format!(r#"<c r="A{line}" t="inlineStr"><is><t>{name}</t></is></c>"#);
        format!(r#"<row r="{line}" {attributes}>{name}<c r="B{line}" {cell}</c></row>"#)
    };
    let rows: String = (1..).zip([header].iter().chain(rows)).map(row).collect();
    format!("<sheetData>{rows}</sheetData>")
}

const HIDDEN: &str = r#"hidden="1""#;

#[test]
fn a_formula_tells_a_total_whatever_its_label() {
    let subtotals = [
        ("a", "10"),
        ("b", "20"),
        ("Nord", "999=SUM(B2:B3)"),
        ("Süd", "7=SUBTOTAL(9,$B$6:$B$7)"),
        ("c", "3"),
        ("d", "4"),
        ("Gesamtmiete", "50=B2*5"),
    ];
    let invoice = [
        ("a", "100"),
        ("b", "200"),
        ("Netto", "300=SUM(B2:B3)"),
        ("USt", "57=B4*0.19"),
        ("Zu zahlen", "357=B4+B5"),
    ];
    let with_side_sum =
        [["Name", "Wert", "Rest"], ["a", "1", "9=SUM(C3:C4)"], ["b", "20", "4"], ["c", "30", "5"]];
    let collapsed = sheet(&[
        (HIDDEN, "a", "><v>1</v>"),
        (HIDDEN, "b", "><v>4</v>"),
        ("", "Nord", "><f>SUM(B2:B3)</f><v>5</v>"),
        ("", "c", "><v>20</v>"),
    ]);
    check_sums(
        "xlsx",
        &[
            (column(&subtotals), 87, "(Süd 7) is a total"),
            (column(&invoice), 300, "(USt 57) is the tax"),
            (
                xlsx(&with_side_sum.map(|row| row.map(String::from).to_vec()), &[]),
                51,
                "kept as rowid 1",
            ),
            (xlsx_of(&collapsed, "", "", Vec::new()), 25, "hidden rows were left out: 2"),
        ],
    );
}

#[test]
fn rows_under_a_filter_are_data_and_other_hidden_ones_are_not() {
    for format in ["xlsx", "xls", "ods"] {
        let files = [(&*format!("u.{format}"), fixture(&format!("filter.{format}")))];
        let (_, server, _site) = served(&files, &[]);
        let answer = server.call("execute_sql", json!({"sql": "SELECT sum(Betrag) FROM u"}));
        answer.has(0, "[12110]").has(0, "are included: 2").has(0, "hidden rows were left out: 1");
    }

    let total = ("", "Ergebnis", "><f>SUBTOTAL(109,T[Wert])</f><v>110</v>");
    let rows = [("", "a", "><v>110</v>"), (HIDDEN, "b", "><v>12000</v>"), total];
    let filter = r#"<autoFilter ref="A1:B3"><filterColumn colId="0"><filters><filter val="a"/></filters></filterColumn></autoFilter>"#;
    let table: Parts = vec![
        relations("xl/worksheets/", "sheet1.xml", &[("table", "../tables/table1.xml")]),
        part("xl/tables/table1.xml", "table", r#"ref="A1:B4" totalsRowCount="1""#, filter),
    ];
    let followed_by = |rest: &str| xlsx_of(&(sheet(&rows[..2]) + rest), "", "", Vec::new());
    let saved_view =
        format!("<customSheetViews><customSheetView>{filter}</customSheetView></customSheetViews>");
    check_sums(
        "xlsx",
        &[
            (xlsx_of(&sheet(&rows), "", "", table), 12110, "(Ergebnis 110) is a total"),
            (followed_by(r#"<autoFilter ref="A1:B3"/>"#), 110, "hidden rows were left out: 1"),
            (followed_by(&saved_view), 110, "hidden rows were left out: 1"),
        ],
    );
}

#[test]
fn a_value_that_is_not_known_is_told_and_never_zero() {
    let beside_five = |cell, settings| {
        xlsx_of(&sheet(&[("", "a", "><v>5</v>"), ("", "b", cell)]), settings, "", Vec::new())
    };
    let on_load = r#"<calcPr fullCalcOnLoad="1"/>"#;
    let never =
        "has 1 unknown value, which is null and in no sum: formulas that were never calculated";
    let zero = "><f>B2*2</f><v>0</v>";
    let cases = [
        (beside_five("><f>B2*2</f><v></v>", ""), 5, never),
        (beside_five("><f>B2*2</f><v/>", ""), 5, never),
        (beside_five("><f>B2*2</f>", ""), 5, never),
        (beside_five(zero, on_load), 5, never),
        (beside_five("><f>B2*2</f><v>10</v>", on_load), 15, ""),
        (beside_five("><f>B2-5</f><v>0</v>", ""), 5, ""),
        (beside_five(r#"t="str"><f>IF(B2,"",1)</f><v></v>"#, ""), 5, ""),
        (beside_five(r#"t="e"><f>1/0</f><v>#DIV/0!</v>"#, ""), 5, "errors such as #DIV/0!"),
        (column(&[("a", "5"), ("b", "7|;;;")]), 5, "cells whose content a person cannot see"),
    ];
    check_sums("xlsx", &cases);
    let (_, server, _site) = served(&[("a.xlsx", beside_five(zero, on_load))], &[]);
    assert_eq!(rows(&server, "SELECT min(Wert) AS m FROM a"), r#"["m"] [5]"#);
}

#[test]
fn a_few_words_leave_a_column_its_type_and_can_be_found() {
    let csv = "Kunde;Betrag;Fällig;Haus\na;12.500,00;01.06.2025;1\nb;3.200,50;offen;2\nc;980,00;02.01.2026;3a\nd;strittig;31.05.2025;4";
    let (_, server, _site) = served(&[("f.csv", csv.into()), ("a.txt", "Text".into())], &[]);
    let sql = |sql: &str| server.call("execute_sql", json!({"sql": sql}));
    let answer = sql("SELECT sum(Betrag) FROM f").has(0, "[16680.5]");
    let answer =
        answer.has(0, r#"words such as "strittig", which are in the column "Betrag_text""#);
    assert!(!answer.text.contains("offen"), "{}", answer.text);
    assert!(!sql("SELECT count(*) FROM f").has(0, "[4]").text.contains("Note"));
    for (condition, found) in [
        ("Betrag > 5000", r#"["a"]"#),
        ("Betrag_text = 'strittig'", r#"["d"]"#),
        ("Fällig >= '2025-06-01'", r#"["a"] ["c"]"#),
        ("Haus = '3a'", r#"["c"]"#),
    ] {
        let select = format!("SELECT Kunde FROM f WHERE {condition}");
        assert_eq!(rows(&server, &select), format!(r#"["Kunde"] {found}"#));
    }
    assert_eq!(server.keyword("strittig").sources(), ["f.csv"]);
}
