//! The smallest office files that hold some XML.

use std::io::{Cursor, Write};

const RELATIONS: &str = "http://schemas.openxmlformats.org/officeDocument/2006/relationships";
const SPACES: &str = r#"xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main"
    xmlns:m="http://schemas.openxmlformats.org/officeDocument/2006/math"
    xmlns:r="http://schemas.openxmlformats.org/officeDocument/2006/relationships"
    xmlns:p="http://schemas.openxmlformats.org/presentationml/2006/main"
    xmlns:a="http://schemas.openxmlformats.org/drawingml/2006/main"
    xmlns:c="http://schemas.openxmlformats.org/drawingml/2006/chart"
    xmlns:dgm="http://schemas.openxmlformats.org/drawingml/2006/diagram"
    xmlns:o="urn:schemas-microsoft-com:office:office""#;

pub type Parts = Vec<(String, String)>;

pub fn zipped(parts: Parts) -> Vec<u8> {
    let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, text) in parts {
        archive.start_file(name, zip::write::SimpleFileOptions::default()).unwrap();
        archive.write_all(text.as_bytes()).unwrap();
    }
    archive.finish().unwrap().into_inner()
}

pub fn part(path: &str, root: &str, attributes: &str, content: &str) -> (String, String) {
    (path.to_owned(), format!("<{root} {SPACES} {attributes}>{content}</{root}>"))
}

/// Each has a kind and a target. Their ids are `r0`, `r1` and so on.
pub fn relations(folder: &str, file: &str, targets: &[(&str, &str)]) -> (String, String) {
    let relation = |(id, (kind, target)): (usize, &(&str, &str))| {
        format!(r#"<Relationship Id="r{id}" Type="{RELATIONS}/{kind}" Target="{target}"/>"#)
    };
    let all: String = targets.iter().enumerate().map(relation).collect();
    let space = r#"xmlns="http://schemas.openxmlformats.org/package/2006/relationships""#;
    part(&format!("{folder}_rels/{file}.rels"), "Relationships", space, &all)
}

pub fn package(main: &str, mut parts: Parts) -> Vec<u8> {
    let types = r#"xmlns="http://schemas.openxmlformats.org/package/2006/content-types""#;
    parts.extend([
        relations("", "", &[("officeDocument", main)]),
        part("[Content_Types].xml", "Types", types, ""),
    ]);
    zipped(parts)
}

pub fn docx(body: &str, mut parts: Parts) -> Vec<u8> {
    parts.push(part("word/document.xml", "w:document", "", &format!("<w:body>{body}</w:body>")));
    package("word/document.xml", parts)
}

/// Each slide has attributes and shapes.
pub fn pptx(slides: &[(&str, String)], mut parts: Parts) -> Vec<u8> {
    let paths: Vec<_> = (0..slides.len()).map(|nth| format!("slides/slide{nth}.xml")).collect();
    for (path, (attributes, shapes)) in paths.iter().zip(slides) {
        let tree = format!("<p:cSld><p:spTree>{shapes}</p:spTree></p:cSld>");
        parts.push(part(&format!("ppt/{path}"), "p:sld", attributes, &tree));
    }
    let list: String =
        (0..slides.len()).map(|nth| format!(r#"<p:sldId id="{nth}" r:id="r{nth}"/>"#)).collect();
    parts.push(part(
        "ppt/presentation.xml",
        "p:presentation",
        "",
        &format!("<p:sldIdLst>{list}</p:sldIdLst><p:sldSz cx='900' cy='600'/>"),
    ));
    parts.push(relations(
        "ppt/",
        "presentation.xml",
        &Vec::from_iter(paths.iter().map(|path| ("slide", &**path))),
    ));
    package("ppt/presentation.xml", parts)
}

/// A value may be a number, and may have `=FORMULA` and then `|FORMAT` after it. Merges are ranges such as `A1:B1`.
pub fn xlsx(rows: &[Vec<String>], merges: &[String]) -> Vec<u8> {
    let (mut sheet, mut codes, mut styles) =
        ("<sheetData>".to_owned(), String::new(), "<xf/>".to_owned());
    for (line, row) in (1..).zip(rows) {
        sheet += &format!(r#"<row r="{line}">"#);
        for (column, value) in ('A'..).zip(row).filter(|(_, value)| !value.is_empty()) {
            let (value, code) = value.split_once('|').unwrap_or((value, "General"));
            let style = styles.matches("<xf").count();
            codes += &format!("<numFmt numFmtId='{}' formatCode='{code}'/>", 200 + style);
            styles += &format!("<xf numFmtId='{}'/>", 200 + style);
            let start = format!(r#"<c r="{column}{line}" s="{style}""#);
            sheet += &match (value.split_once('='), value.parse::<f64>()) {
                (Some((value, formula)), _) => {
                    format!("{start}><f>{formula}</f><v>{value}</v></c>")
                }
                (_, Ok(_)) => format!("{start}><v>{value}</v></c>"),
                _ => format!(r#"{start} t="inlineStr"><is><t>{value}</t></is></c>"#),
            };
        }
        sheet += "</row>";
    }
    let merges: String =
        merges.iter().map(|range| format!(r#"<mergeCell ref="{range}"/>"#)).collect();
    let sheet = format!("{sheet}</sheetData><mergeCells>{merges}</mergeCells>");
    let styles = format!("<numFmts>{codes}</numFmts><cellXfs>{styles}</cellXfs>");
    xlsx_of(&sheet, "", &styles, Vec::new())
}

/// From the XML inside its sheet, that after the workbook's list of sheets, and that of its styles.
pub fn xlsx_of(sheet: &str, settings: &str, styles: &str, mut parts: Parts) -> Vec<u8> {
    let space = r#"xmlns="http://schemas.openxmlformats.org/spreadsheetml/2006/main""#;
    let list = format!(r#"<sheets><sheet name="S" sheetId="1" r:id="r0"/></sheets>{settings}"#);
    let mut targets = vec![("worksheet", "worksheets/sheet1.xml"), ("styles", "styles.xml")];
    let optional = [("theme", "theme/theme1.xml"), ("sharedStrings", "sharedStrings.xml")];
    targets
        .extend(optional.iter().filter(|(_, path)| parts.iter().any(|own| own.0.ends_with(path))));
    parts.extend([
        part("xl/worksheets/sheet1.xml", "worksheet", space, sheet),
        part("xl/workbook.xml", "workbook", space, &list),
        part("xl/styles.xml", "styleSheet", space, styles),
        relations("xl/", "workbook.xml", &targets),
    ]);
    package("xl/workbook.xml", parts)
}

/// An A4 page for each content stream, with the font `/F`, the picture `/Scan`, the state `/Faint`,
/// the shading `/Gradient`, and `/Form`, which paints a white box at 60 695.
pub fn pdf(pages: &[String]) -> Vec<u8> {
    pdf_with(pages, "")
}

/// Every page has this annotation.
pub fn pdf_with(pages: &[String], annotation: &str) -> Vec<u8> {
    let kids: String = (0..pages.len()).map(|nth| format!("{} 0 R ", 6 + 2 * nth)).collect();
    let mut objects = vec![
        "<< /Type /Catalog /Pages 2 0 R >>".to_owned(),
        format!("<< /Type /Pages /Kids [{kids}] /Count {} >>", pages.len()),
        "<< /Type /Font /Subtype /Type1 /BaseFont /Helvetica /Encoding /WinAnsiEncoding >>".to_owned(),
        "<< /Subtype /Image /Width 16 /Height 16 /ColorSpace /DeviceGray /BitsPerComponent 8 /Length 256 >>\nstream\n".to_owned()
            + &"x".repeat(256) + "\nendstream",
        "<< /Subtype /Form /BBox [0 0 595 842] /Length 22 >>\nstream\n1 g 60 695 200 20 re f\nendstream".to_owned(),
    ];
    let own = format!("{} 0 R", 6 + 2 * pages.len());
    for content in pages {
        let annotations = if annotation.is_empty() { "" } else { &own };
        let resources = "<< /Font << /F 3 0 R >> /XObject << /Scan 4 0 R /Form 5 0 R >> /ExtGState << /Faint << /ca 0.1 >> >> \
            /Shading << /Gradient << /ShadingType 2 /ColorSpace /DeviceGray /Coords [0 0 595 0] /Extend [true true] \
            /Function << /FunctionType 2 /Domain [0 1] /N 1 >> >> >> >>";
        let next = objects.len() + 2;
        objects.push(format!("<< /Type /Page /Parent 2 0 R /MediaBox [0 0 595 842] /Resources {resources} /Annots [{annotations}] /Contents {next} 0 R >>"));
        objects.push(format!("<< /Length {} >>\nstream\n{content}\nendstream", content.len()));
    }
    objects.push(format!("<< {annotation} >>"));
    let (mut file, mut index) = ("%PDF-1.4\n".to_owned(), "0000000000 65535 f \n".to_owned());
    for (number, object) in (1..).zip(&objects) {
        index += &format!("{:010} 00000 n \n", file.len());
        file += &format!("{number} 0 obj\n{object}\nendobj\n");
    }
    let (size, start) = (objects.len() + 1, file.len());
    format!("{file}xref\n0 {size}\n{index}trailer\n<< /Size {size} /Root 1 0 R >>\nstartxref\n{start}\n%%EOF\n").into_bytes()
}
