//! Cells in the colour of their fill are left out, and no sum hides that.

use serde_json::json;

use super::build::{Parts, part, relations, xlsx_of};
use super::{fixture, rows, served};

const UNKNOWN: &str = "null and in no sum: cells whose content a person cannot see";

#[test]
fn an_unseen_cell_is_unknown_in_each_format_of_a_spreadsheet() {
    for format in ["xlsx", "xls", "ods"] {
        let files = [(&*format!("f.{format}"), fixture(&format!("farben.{format}")))];
        let (report, server, _site) = served(&files, &[]);
        assert_eq!(
            rows(&server, "SELECT * FROM f"),
            r#"["Name","Wert","Notiz"] ["a",5,null] ["b",null,null] [null,900,null]"#,
            "{format}"
        );
        let sum = json!({"sql": "SELECT sum(Wert) FROM f"});
        server.call("execute_sql", &sum).has(0, "[905]").has(0, UNKNOWN);
        let report = report.has(0, "left out: text in the colour of its background");
        let shown =
            report.text + &server.call("get_schema", "{}").text + &server.keyword("Name").text;
        assert!(!shown.contains("Geheim"), "{shown}");

        let (_, server, _site) = served(&files, &["--include-hidden"]);
        assert!(!server.call("execute_sql", &sum).has(0, "[975]").text.contains("Note"));
    }
}

/// A workbook whose cell A2 has this content and style, below a plain header and above a plain 5.
#[derive(Default)]
struct Case<'a> {
    ink: &'a str,
    fill: &'a str,
    format: &'a str,
    cell: &'a str,
    after_cells: &'a str,
    palette: &'a str,
    table_style: &'a str,
}

impl Case<'_> {
    fn file(&self) -> Vec<u8> {
        let Self { ink, fill, format, after_cells, palette, table_style, .. } = self;
        let cell = if self.cell.is_empty() { "><v>70</v>" } else { self.cell };
        let sheet = format!(
            r#"<sheetData><row r="1"><c r="A1" t="inlineStr"><is><t>Wert</t></is></c></row>
            <row r="2"><c r="A2" s="1" {cell}</c></row><row r="3"><c r="A3"><v>5</v></c></row></sheetData>{after_cells}"#
        );
        let pattern = if fill.is_empty() { "none" } else { "solid" };
        let styles = format!(
            r#"<numFmts><numFmt numFmtId="200" formatCode="{format}General"/></numFmts>
            <fonts><font/><font><color {ink}/></font></fonts>
            <fills><fill/><fill><patternFill patternType="{pattern}"><fgColor {fill}/></patternFill></fill></fills>
            <cellXfs><xf/><xf numFmtId="200" fontId="1" fillId="1"/></cellXfs>
            <colors><indexedColors>{palette}</indexedColors></colors>"#
        );
        let colours = r#"<a:themeElements><a:clrScheme><a:dk1><a:sysClr val="windowText"/></a:dk1>
            <a:lt1><a:sysClr val="window"/></a:lt1><a:accent1><a:srgbClr val="4472C4"/></a:accent1></a:clrScheme></a:themeElements>"#;
        let white = r#"<r><t>Offen</t></r><r><rPr><color theme="0"/></rPr><t> Geheim</t></r>"#;
        let space = r#"xmlns="http://schemas.openxmlformats.org/spreadsheetml/2006/main""#;
        let mut parts: Parts = vec![
            part("xl/theme/theme1.xml", "a:theme", "", colours),
            part(
                "xl/sharedStrings.xml",
                "sst",
                space,
                &format!("<si><t>x</t></si><si>{white}</si>"),
            ),
        ];
        if !table_style.is_empty() {
            let style = format!(r#"<tableStyleInfo name="{table_style}"/>"#);
            parts.push(part("xl/tables/table1.xml", "table", r#"ref="A1:A3""#, &style));
            parts.push(relations(
                "xl/worksheets/",
                "sheet1.xml",
                &[("table", "../tables/table1.xml")],
            ));
        }
        xlsx_of(&sheet, "", &styles, parts)
    }
}

#[test]
fn a_cells_colours_count_however_the_workbook_names_them() {
    let painted = |ink, fill| Case { ink, fill, ..Case::default() };
    let white = || painted(r#"rgb="00FFFFFF""#, "");
    let rule = |range| format!(r#"<conditionalFormatting sqref="{range}"/>"#);
    let (rule_here, rule_elsewhere) = (rule("C1 A:A"), rule("A3:B9"));
    let shared = r#"t="s"><v>1</v>"#;
    let inline =
        r#"t="inlineStr"><is><r><t>Geheim </t></r><r><rPr><b/></rPr><t>Offen</t></r></is>"#;
    let hidden = "[5]";
    let seen = "[70] [5]";
    let cases = [
        (white(), hidden),
        (painted(r#"theme="0""#, ""), hidden),
        (painted(r#"theme="1" tint="0.99""#, ""), hidden),
        (painted(r#"theme="1""#, r#"indexed="8""#), hidden),
        (painted(r#"auto="1""#, r#"theme="1""#), hidden),
        (painted(r#"indexed="9""#, r#"theme="0""#), hidden),
        (painted(r#"theme="4""#, r#"rgb="FF4472C4""#), hidden),
        (
            Case { palette: r#"<rgbColor rgb="FFFFFFFF"/>"#, ..painted(r#"indexed="0""#, "") },
            hidden,
        ),
        (Case { format: "[White]", ..Case::default() }, hidden),
        (Case { after_cells: &rule_elsewhere, ..white() }, hidden),
        (Case { table_style: "TableStyleMedium2", ..white() }, hidden),
        (painted(r#"theme="0""#, r#"theme="4""#), seen),
        (painted(r#"theme="0" tint="-0.5""#, ""), seen),
        (painted(r#"theme="4""#, r#"theme="4" tint="0.8""#), seen),
        (painted(r#"indexed="9""#, r#"indexed="18""#), seen),
        (Case { format: "[Red]", ..white() }, seen),
        (Case { after_cells: &rule_here, ..white() }, seen),
        (Case { table_style: "TableStyleDark1", ..white() }, seen),
        (Case { cell: shared, ..Case::default() }, r#"["Offen"] ["5"]"#),
        (
            Case { cell: shared, fill: r#"theme="4""#, ..Case::default() },
            r#"["Offen Geheim"] ["5"]"#,
        ),
        (Case { cell: inline, ..white() }, r#"["Offen"] ["5"]"#),
    ];
    let names: Vec<_> = (0..cases.len()).map(|n| format!("t{n}.xlsx")).collect();
    let files: Vec<_> =
        names.iter().zip(&cases).map(|(name, case)| (&**name, case.0.file())).collect();
    let (report, server, _site) = served(&files, &[]);
    for (n, (_, expected)) in cases.iter().enumerate() {
        let select = format!("SELECT * FROM t{n}");
        assert_eq!(rows(&server, &select), format!(r#"["Wert"] {expected}"#), "case {n}");
        let answer = server.call("execute_sql", json!({"sql": select})).text;
        assert_eq!(answer.contains(UNKNOWN), *expected == hidden, "case {n}: {answer}");
    }
    report.has(0, "t16.xlsx: text in the page's colour was read");
}
