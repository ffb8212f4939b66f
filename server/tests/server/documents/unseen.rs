//! Text that no person sees, beside text that only looks like it in the file.
//!
//! Each word that starts with `Geheim` is hidden, and each that starts with `Offen` is not.

use super::build::{Parts, docx, package, part, pdf, pdf_with, pptx, relations, zipped};
use super::{served, shows, text};

const COLOUR: &str = "text in the colour of its background";
const COVERED: &str = "text under a shape";
const DOUBT: &str = "text in the page's colour was read";

/// Each file is built from a source that spells its words. Gives the report.
#[track_caller]
fn check(extension: &str, cases: &[(String, Vec<u8>)]) -> String {
    let names: Vec<_> = (0..cases.len()).map(|nth| format!("{nth}.{extension}")).collect();
    let files: Vec<_> =
        names.iter().zip(cases).map(|(name, case)| (&**name, case.1.clone())).collect();
    let (report, server, _site) = served(&files, &[]);
    let (full_report, full, _full_site) = served(&files, &["--include-hidden"]);
    assert!(!full_report.text.contains("hidden content"), "{}", full_report.text);
    for (name, (source, _)) in names.iter().zip(cases) {
        let words = |start| -> Vec<_> {
            source
                .split(|c: char| !c.is_alphanumeric())
                .filter(|word| word.starts_with(start))
                .collect()
        };
        let hidden = words("Geheim");
        assert!(!words("Offen").is_empty(), "{name}");
        shows(&server, name, &words("Offen"), &["Geheim"]);
        shows(&full, name, &hidden, &[]);
        let is_reported = report.text.contains(&format!(" {name}: hidden content was left out"));
        assert_eq!(is_reported, !hidden.is_empty(), "{name}: {}", report.text);
    }
    report.text
}

fn plain(sources: &[&str]) -> Vec<(String, Vec<u8>)> {
    sources.iter().map(|source| (source.to_string(), source.as_bytes().into())).collect()
}

fn theme(path: &str) -> (String, String) {
    let colours = "<a:clrScheme><a:dk1><a:sysClr val='windowText'/></a:dk1><a:lt1><a:srgbClr val='FFFFFF'/></a:lt1>\
        <a:accent1><a:srgbClr val='1F3864'/></a:accent1></a:clrScheme>";
    let given = "<a:solidFill><a:schemeClr val='phClr'/></a:solidFill>";
    let fills = format!(
        "<a:fillStyleLst>{given}</a:fillStyleLst><a:bgFillStyleLst>{given}</a:bgFillStyleLst>"
    );
    part(path, "a:theme", "", &format!("{colours}{fills}"))
}

#[test]
fn a_comment_in_markdown_is_hidden_unless_it_is_code() {
    let cases = [
        "Offen1 <!-- Geheim1 --> Offen2\n\n<!--\n# Geheim2\n\nGeheim3\n--> Offen3\n\n- Offen4 <!-- Geheim4\n  Geheim5 -->",
        "[//]: # (Geheim1)\n[//]: # (Geheim2\nGeheim3)\n\nOffen1\n\n[comment]: <> (Geheim4)\n[a]: https://example.com/Offen2",
        "<div>Offen1 <!-- Geheim1 --> Offen2</div>\n\n| a |\n|--|\n| <!-- Geheim2 --> |\n\n<!-- Geheim3\n\nGeheim4",
        "`<!-- Offen1 -->`\n\n```\n<!-- Offen2 -->\n[//]: # (Offen3)\n```\n\n    <!-- Offen4 -->\n\n\\<!-- Offen5 --> a <!-- Offen6",
    ];
    assert!(check("md", &plain(&cases)).contains("left out: comments"));
}

#[test]
fn a_web_page_hides_text_in_the_colour_of_its_background() {
    let cases = [
        "<style>div p{display:none} p{display:block}</style><div><p>Geheim1</p></div><p>Offen1",
        "<p style='color:#fff'>Geheim1 <b style='color:red'>Offen1</b> <a href=x>Offen2</a><p><font color=FEFEFE>Geheim2</font>
         <p style='background:black'>Geheim3<p style='color:transparent'>Geheim4<p style='color:rgba(0,0,0,.01)'>Geheim5
         <pre style='color:white;-webkit-text-stroke-width:0px'><code>Geheim6</code></pre><p style='color:#ccc'>Offen3<p style='color:yellow'>Offen4",
        "<style>:root{--a:navy;--b:var(--a)} body{background:var(--b);color:white} .x{color:hsl(240 100% 25%)}
         .y{background-color:red;background:#fff none}</style><p>Offen1<p class=x><i>Geheim1</i><p class=y>Geheim2",
        "<body text=white><table bgcolor=black><tr><td>Offen1<td bgcolor=white>Geheim1<tr><td>a<td>b</table>",
        "<div style='color:#fff'><p style='background:url(a.jpg)'>Offen1<p style='background:linear-gradient(red,blue)'>Offen2
         <p style='text-shadow:0 0 2px #000'>Offen3<p style='background:rgb(0 0 0 / 50%)'>Offen4</p><button>Offen5</button>
         <img alt=Offen6><pre style='background:#000;color:#000'><code style='color:#fff'>Offen7</code></pre>
         <table><col style='background:navy'><tr><td>Offen8</table></div>
         <h1 style='color:transparent;background:linear-gradient(red,blue);background-clip:text'>Offen9</h1>",
        "<style>.hero::before{content:'';position:absolute;inset:0;background:navy} h1{color:#fff}</style>
         <div class=hero><h1>Offen1</h1></div><div><img style='position:absolute'><h1>Offen2</h1></div>
         <div><img><h1 style='position:absolute;top:0'>Offen3</h1></div><h1>Geheim1</h1>",
        "<link rel=stylesheet href=site.css><p style='color:#fff'>Offen1<p class=a style='background:#000'>Offen2
         <div style='background:#fff'><p style='color:#fff'>Geheim1<p class=b style='color:#fff'>Offen3",
    ];
    let report = check("html", &plain(&cases));
    assert!(report.contains(&format!("1.html: hidden content was left out: {COLOUR}")), "{report}");
    assert!(report.contains(&format!("6.html: {DOUBT}")), "{report}");

    let mail = "From: a@example.com\nContent-Type: text/html\n\n<p>Offen1<span style='color:white'>Geheim1</span>
        <span style='color:#000;background:#000'>Geheim2</span><div style='background:#036;color:#fff'>Offen2";
    let with_script = mail.replace("<p>", "<script src=a.js></script><link rel=stylesheet><p>");
    check("eml", &plain(&[mail, &with_script]));
}

#[test]
fn a_word_document_hides_text_in_the_colour_of_its_background() {
    let paragraph = |own: &str, look: &str, text: &str| {
        format!("<w:p><w:pPr>{own}</w:pPr><w:r><w:rPr>{look}</w:rPr><w:t>{text}</w:t></w:r></w:p>")
    };
    let run = |look: &str, text: &str| paragraph("", look, text);
    let white = "<w:color w:val='FFFFFF'/>";
    let black = "<w:color w:val='000000'/>";
    let dark = "<w:shd w:val='clear' w:fill='000000'/>";
    let row = |own: &str, text: &str| {
        format!("<w:tr><w:tc><w:tcPr>{own}</w:tcPr>{}</w:tc></w:tr>", run(white, text))
    };
    let styles = format!(
        "<w:style w:styleId='Weiss'><w:rPr>{white}</w:rPr></w:style>\
         <w:style w:styleId='Band'><w:basedOn w:val='Weiss'/><w:pPr>{dark}</w:pPr></w:style>\
         <w:style w:styleId='Liste'><w:tblStylePr w:type='firstRow'><w:tcPr>{dark}</w:tcPr></w:tblStylePr></w:style>"
    );
    let file = |body: &[String], background: &str| {
        let mut parts: Parts = vec![
            relations("word/", "main.xml", &[("theme", "theme.xml"), ("settings", "settings.xml")]),
            theme("word/theme.xml"),
            part("word/styles.xml", "w:styles", "", &styles),
            part("word/settings.xml", "w:settings", "", "<w:displayBackgroundShape/>"),
        ];
        let content = format!("{background}<w:body>{}</w:body>", body.concat());
        parts.push(part("word/main.xml", "w:document", "", &content));
        (content, package("word/main.xml", parts))
    };
    let text_box = |fill: &str, text: &str| {
        let content = run(white, text);
        format!(
            "<w:p><w:r><w:pict><o:rect fillcolor='{fill}'><o:textbox><w:txbxContent>{content}</w:txbxContent></o:textbox></o:rect></w:pict></w:r></w:p>"
        )
    };
    let cases = [
        file(
            &[
                run(white, "Geheim1"),
                run("<w:color w:val='000000' w:themeColor='background1'/>", "Geheim2"),
                run("<w:highlight w:val='black'/>", "Geheim3"),
                run(&format!("{black}{dark}"), "Geheim4"),
                paragraph(dark, black, "Geheim5"),
                paragraph("<w:pStyle w:val='Weiss'/>", "", "Geheim6"),
                format!(
                    "<w:tbl><w:tblPr><w:tblStyle w:val='Liste'/></w:tblPr>{}</w:tbl>",
                    [
                        row("", "Offen1"),
                        row("", "Geheim7"),
                        row(dark, "Offen2"),
                        row("", "Geheim8")
                    ]
                    .concat()
                ),
                text_box("white", "Geheim9"),
            ],
            "",
        ),
        file(
            &[
                paragraph(dark, white, "Offen1"),
                paragraph(dark, "", "Offen2"),
                paragraph("<w:pStyle w:val='Band'/>", "", "Offen3"),
                run(&format!("{white}<w:highlight w:val='darkBlue'/>"), "Offen4"),
                run(
                    "<w:color w:val='FFFFFF' w:themeColor='background1' w:themeShade='80'/>",
                    "Offen5",
                ),
                run(&format!("{white}<w:outline/>"), "Offen6"),
                paragraph(
                    "<w:shd w:val='clear' w:fill='auto' w:themeFill='accent1'/>",
                    white,
                    "Offen7",
                ),
                text_box("#1f3864 [3204]", "Offen8"),
                run(white, " "),
            ],
            "",
        ),
        file(
            &[run(white, "Offen1"), run("", "Offen2"), run(black, "Geheim1")],
            "<w:background w:color='000000'/>",
        ),
        file(
            &[
                "<w:p><w:r><w:drawing><o:anchor behindDoc='1'/></w:drawing></w:r></w:p>".into(),
                run(white, "Offen1"),
                "<w:p><w:r><w:br w:type='page'/></w:r></w:p>".into(),
                run(white, "Geheim1"),
            ],
            "",
        ),
    ];
    let report = check("docx", &cases);
    assert!(report.contains(&format!("3.docx: {DOUBT}")), "{report}");

    let apart = format!(
        "<w:p><w:r><w:t>12</w:t></w:r><w:r><w:rPr>{white}</w:rPr><w:t>0</w:t></w:r><w:r><w:t>5</w:t></w:r></w:p>"
    );
    let (_, server, _site) = served(&[("a.docx", docx(&apart, Vec::new()))], &[]);
    shows(&server, "a.docx", &["12 5"], &[]);
}

#[test]
fn an_opendocument_text_hides_text_in_the_colour_of_its_background() {
    let file = |more_styles: &str, body: &str| {
        let spaces = ["office", "text", "style"]
            .map(|own| format!("xmlns:{own}='urn:oasis:names:tc:opendocument:xmlns:{own}:1.0'"));
        let style = |name: &str, ink: &str, fill: &str| {
            format!(
                "<style:style style:name='{name}' style:family='paragraph'><style:paragraph-properties background-color='{fill}'/><style:text-properties color='{ink}'/></style:style>"
            )
        };
        let styles = [
            style("weiss", "#ffffff", "transparent"),
            style("band", "#ffffff", "#000080"),
            style("balken", "#000000", "#000000"),
        ]
        .concat();
        let body = body.replace("<p ", "<text:p text:style-name=").replace("</p>", "</text:p>");
        let content = format!(
            "<office:automatic-styles>{styles}{more_styles}</office:automatic-styles><office:body><office:text>{body}</office:text></office:body>"
        );
        (
            body,
            zipped(vec![part(
                "content.xml",
                "office:document-content",
                &spaces.join(" "),
                &content,
            )]),
        )
    };
    let cases = [
        file("", "<p 'weiss'>Geheim1</p><p 'band'>Offen1</p><p 'balken'>Geheim2</p>"),
        file("<style:graphic-properties style:run-through='background'/>", "<p 'weiss'>Offen1</p>"),
    ];
    assert!(check("odt", &cases).contains(&format!("1.odt: {DOUBT}")));
}

fn solid(role: &str) -> String {
    format!("<a:solidFill><a:schemeClr val='{role}'/></a:solidFill>")
}

/// In a strip of the slide, from 0 to 5.
fn shape(strip: usize, fill: &str, look: &str, text: &str) -> String {
    let place =
        format!("<a:xfrm><a:off x='0' y='{}'/><a:ext cx='900' cy='90'/></a:xfrm>", 100 * strip);
    let body = format!(
        "<p:txBody><a:p><a:r><a:rPr>{look}</a:rPr><a:t>{text}</a:t></a:r></a:p></p:txBody>"
    );
    format!(
        "<p:sp><p:nvSpPr><p:cNvPr id='{strip}'/><p:nvPr/></p:nvSpPr><p:spPr>{place}{fill}</p:spPr>{body}</p:sp>"
    )
}

/// One slide, whose master has these shapes and a background in this colour.
fn deck(shapes: &[String], background: &str, decor: &str) -> (String, Vec<u8>) {
    let master = format!(
        "<p:cSld><p:bg><p:bgRef idx='1001'><a:schemeClr val='{background}'/></p:bgRef></p:bg><p:spTree>{decor}</p:spTree></p:cSld>\
         <p:clrMap bg1='lt1' tx1='dk1'/><p:txStyles><p:titleStyle><a:lvl1pPr><a:defRPr>{}</a:defRPr></a:lvl1pPr></p:titleStyle></p:txStyles>",
        solid("bg1")
    );
    let parts = vec![
        relations("ppt/slides/", "slide0.xml", &[("slideLayout", "../layout.xml")]),
        relations("ppt/", "layout.xml", &[("slideMaster", "master.xml")]),
        relations("ppt/", "master.xml", &[("theme", "theme.xml")]),
        part("ppt/layout.xml", "p:sldLayout", "", ""),
        part("ppt/master.xml", "p:sldMaster", "", &master),
        theme("ppt/theme.xml"),
    ];
    (shapes.concat(), pptx(&[("", shapes.concat())], parts))
}

#[test]
fn a_slide_hides_text_in_the_colour_of_its_background_or_under_a_shape() {
    let white = solid("bg1");
    let blue = solid("accent1");
    let title = |strip, text| {
        shape(strip, "", "", text).replace("<p:nvPr/>", "<p:nvPr><p:ph type='title'/></p:nvPr>")
    };
    let faint =
        "<a:solidFill><a:srgbClr val='000000'><a:alpha val='40000'/></a:srgbClr></a:solidFill>";
    let gradient = format!(
        "<a:gradFill><a:gsLst>{}</a:gsLst></a:gradFill>",
        format!("{white}{blue}").replace("solidFill", "gs")
    );
    let moved_down = |inner: String| {
        let place = "<a:off x='0' y='300'/><a:ext cx='900' cy='90'/><a:chOff x='0' y='0'/><a:chExt cx='900' cy='90'/>";
        format!("<p:grpSp><p:grpSpPr><a:xfrm>{place}</a:xfrm></p:grpSpPr>{inner}</p:grpSp>")
    };
    let cases = [
        deck(
            &[
                shape(0, "", &white, "Geheim1"),
                shape(1, &solid("tx1"), "", "Geheim2"),
                title(2, "Geheim3"),
                title(3, "Offen1"),
                shape(4, &blue, &white, "Offen2"),
            ],
            "bg1",
            &shape(3, &blue, "", ""),
        ),
        deck(
            &[shape(0, "", &white, "Offen1"), title(1, "Offen2"), shape(2, "", &blue, "Geheim1")],
            "accent1",
            "",
        ),
        deck(
            &[
                shape(0, "", "", "Offen1"),
                shape(1, "", "", "Geheim1"),
                shape(1, &white, "", "Offen2"),
                shape(2, "", "", "Geheim2"),
                shape(2, &gradient, "", ""),
                shape(3, "", "", "Geheim3"),
                moved_down(shape(0, &blue, "", "")),
            ],
            "bg1",
            "",
        ),
        deck(
            &[
                shape(0, &blue, "", ""),
                shape(0, "", &white, "Offen1"),
                shape(1, "", "", "").replace("p:sp>", "p:pic>"),
                shape(1, "", &white, "Offen2"),
                shape(2, "", "", "Offen3"),
                shape(2, faint, "", ""),
                shape(2, "<a:noFill/>", "", ""),
                shape(2, &format!("<a:prstGeom prst='frame'/>{blue}"), "", ""),
                shape(3, &gradient, &white, "Offen4"),
                shape(4, "", "", "Offen5"),
                shape(4, &blue, "", "").replace("cx='900'", "cx='400'"),
            ],
            "bg1",
            "",
        ),
    ];
    let report = check("pptx", &cases);
    assert!(
        report.contains(&format!("2.pptx: hidden content was left out: {COVERED}\n")),
        "{report}"
    );
    assert!(
        report.contains("3.pptx: on these slides a shape may cover a part of a text"),
        "{report}"
    );
}

fn line(nth: usize, text: &str) -> String {
    format!("BT /F 10 Tf 70 {} Td ({text}) Tj ET\n", 700 - 30 * nth)
}

fn bar(nth: usize) -> String {
    format!("60 {} 200 20 re f\n", 695 - 30 * nth)
}

#[test]
fn a_pdf_hides_text_in_the_colour_of_its_background_or_under_a_shape() {
    let scan = "q 595 0 0 842 0 0 cm /Scan Do Q";
    let pages = [
        "BT /F 10 Tf 70 700 Td (Offen1 ) Tj 1 g (Geheim1 ) Tj 0 g (Offen2) Tj ET".to_owned(),
        format!(
            "{}{}1 g {}0 g {}",
            line(0, "Offen1"),
            line(1, "Geheim1"),
            bar(1),
            line(1, "Offen2")
        ),
        format!(
            "{}0 0 .5 rg {}{}1 g {}",
            line(0, "Offen1"),
            bar(1),
            line(1, "Geheim1"),
            line(2, "Geheim2")
        ),
        format!(
            "{}{}14 w 60 673 m 260 673 l S 3 Tr {}",
            line(0, "Offen1"),
            line(1, "Geheim1"),
            line(5, "Geheim2")
        ),
        format!("{scan} {}3 Tr {}{}", bar(1), line(0, "Offen1"), line(1, "Geheim1")),
        format!("0 1 -1 0 800 0 cm {}0 0 0 0 k {}", line(9, "Offen1"), line(10, "Geheim1")),
        format!(
            "{}{}1 0 0 rg 60 665 200 8 re f 0 0 1 rg 60 673 200 8 re f",
            line(0, "Offen1"),
            line(1, "Geheim1")
        ),
        format!("0 0 .5 rg {}1 g {}1 Tr {}", bar(0), line(0, "Offen1"), line(1, "Offen2")),
        format!("{scan} 1 g {}", line(0, "Offen1")),
        format!("1 g {}3 Tr {}{scan}", line(0, "Offen1"), line(1, "Offen2")),
        format!("{}/Faint gs {}", line(0, "Offen1"), bar(0)),
        format!("{}1 g {}0 g {}", line(0, "Offen1"), bar(0), line(0, "Offen1")),
        format!("{}1 g 50 600 300 200 re 55 605 290 190 re f*", line(0, "Offen1")),
    ];
    let mut cases = pages.map(|page| (page.clone(), pdf(&[page]))).to_vec();
    let divided = format!("{}{}1 g {}", line(0, "Offen-"), line(1, "heit"), line(2, "Geheim1"));
    cases.push(("Offenheit Geheim1".into(), pdf(&[divided])));
    let page = line(0, "Offen1") + &line(1, "Geheim1");
    let shaded = format!("{page}q 60 600 200 85 re W n /Gradient sh Q 1 g {}", line(2, "Offen2"));
    cases.push((shaded.clone(), pdf(&[shaded])));
    let form = format!("{}q 1 0 0 1 0 -30 cm /Form Do Q", line(0, "Offen1") + &line(1, "Geheim1"));
    cases.push((form.clone(), pdf(&[form])));
    cases.push((
        page.clone(),
        pdf_with(&[page], "/Subtype /Square /IC [1 1 1] /Rect [60 665 260 685]"),
    ));
    let page = format!("1 g {}", line(1, "Geheim1"));
    let field = "/Subtype /Widget /FT /Tx /T (a) /V (Offen1) /Rect [205 635 335 655]";
    cases.push((format!("{page}{field}"), pdf_with(&[page], field)));
    let report = check("pdf", &cases);
    assert!(
        report.contains(&format!(" 0.pdf: hidden content was left out: {COLOUR}\n")),
        "{report}"
    );
    assert!(
        report.contains(&format!(" 1.pdf: hidden content was left out: {COVERED}\n")),
        "{report}"
    );
}

#[test]
fn a_page_with_too_many_shapes_to_check_is_read_with_a_warning() {
    let slide = shape(0, &solid("bg1"), "", "a").repeat(10_001);
    let (report, server, _site) = served(&[("a.pptx", pptx(&[("", slide)], Vec::new()))], &[]);
    assert!(text(&server, "a.pptx").contains("a\n\na"));
    report.has(0, "too intricate to be checked for text that no one sees: 1");
}
