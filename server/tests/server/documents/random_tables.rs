//! Random tables with merges, as DOCX, HTML and XLSX: each value must be found under its heading.

use fastrand::Rng;
use serde_json::{Value, json};

use super::build::{docx, xlsx};
use super::{served, text};

const TABLES: u64 = 60;

/// With the rows and columns that it spans, at its row and column.
struct Cell {
    text: String,
    at: (usize, usize),
    span: (usize, usize),
}

struct Table {
    cells: Vec<Cell>,
    names: Vec<String>,
    depth: usize,
    height: usize,
    is_declared: bool,
}

impl Cell {
    fn covers(&self, row: usize, column: usize) -> bool {
        (self.at.0..self.at.0 + self.span.0).contains(&row)
            && (self.at.1..self.at.1 + self.span.1).contains(&column)
    }
}

impl Table {
    /// Two columns of labels, and then columns of numbers, some under a common heading.
    fn random(rng: &mut Rng) -> Self {
        let groups: Vec<_> =
            [1, 1].into_iter().chain((0..rng.usize(1..4)).map(|_| rng.usize(1..4))).collect();
        let depth = if groups.iter().any(|width| *width > 1) { 2 } else { 1 };
        let (mut cells, mut names) = (Vec::new(), Vec::new());
        for (group, width) in groups.into_iter().enumerate() {
            let (text, at) = (format!("Gruppe{group}"), (0, names.len()));
            for part in (0..width).filter(|_| width > 1) {
                cells.push(Cell {
                    text: format!("Teil{part}"),
                    at: (1, names.len()),
                    span: (1, 1),
                });
                names.push(format!("{text} Teil{part}"));
            }
            names.extend((width == 1).then(|| text.clone()));
            cells.push(Cell { text, at, span: (if width == 1 { depth } else { 1 }, width) });
        }
        let most = if rng.bool() { 8 } else { 90 };
        let height = depth + rng.usize(2..most);
        for (row, column) in
            (depth..height).flat_map(|row| (0..names.len()).map(move |column| (row, column)))
        {
            if cells.iter().any(|cell: &Cell| cell.covers(row, column)) {
                continue;
            }
            let is_free = !cells.iter().any(|cell| cell.covers(row, 1));
            let across = if column == 0 && is_free && rng.u8(..4) == 0 { 2 } else { 1 };
            let (text, span) = match column {
                0 | 1 => {
                    (format!("Ort{row}x{column}"), (rng.usize(1..4).min(height - row), across))
                }
                _ if column > 2 && rng.u8(..4) == 0 => (String::new(), (1, 1)),
                _ => (rng.u32(10_000..99_999).to_string(), (1, 1)),
            };
            cells.push(Cell { text, at: (row, column), span });
        }
        cells.sort_by_key(|cell| cell.at);
        Self { cells, names, depth, height, is_declared: rng.bool() }
    }

    fn cell(&self, row: usize, column: usize) -> &Cell {
        self.cells.iter().find(|cell| cell.covers(row, column)).unwrap()
    }

    fn expected(&self) -> Vec<Vec<String>> {
        let row =
            |row| (0..self.names.len()).map(|column| self.cell(row, column).text.clone()).collect();
        (self.depth..self.height).map(row).collect()
    }

    fn html(&self) -> Vec<u8> {
        let mut page = "<table>".to_owned();
        for row in 0..self.height {
            page += "<tr>";
            for Cell { text, at, span: (down, across) } in
                self.cells.iter().filter(|cell| cell.at.0 == row)
            {
                let tag =
                    if self.is_declared && (row < self.depth || at.1 == 0) { "th" } else { "td" };
                page += &format!("<{tag} rowspan={down} colspan={across}>{text}");
            }
        }
        page.into()
    }

    fn docx(&self) -> Vec<u8> {
        let mut body = String::new();
        for row in 0..self.height {
            let header = if self.is_declared && row < self.depth { "<w:tblHeader/>" } else { "" };
            body += &format!("<w:tr><w:trPr>{header}</w:trPr>");
            for column in
                (0..self.names.len()).filter(|column| self.cell(row, *column).at.1 == *column)
            {
                let Cell { text, at, span } = self.cell(row, column);
                let (merge, text) =
                    if at.0 == row { ("restart", &**text) } else { ("continue", "") };
                let merge = if span.0 > 1 {
                    format!(r#"<w:vMerge w:val="{merge}"/>"#)
                } else {
                    String::new()
                };
                body += &format!(
                    r#"<w:tc><w:tcPr><w:gridSpan w:val="{}"/>{merge}</w:tcPr><w:p><w:r><w:t>{text}</w:t></w:r></w:p></w:tc>"#,
                    span.1
                );
            }
            body += "</w:tr>";
        }
        docx(&format!("<w:tbl>{body}</w:tbl>"), Vec::new())
    }

    fn xlsx(&self) -> Vec<u8> {
        let (mut rows, mut merges) =
            (vec![vec![String::new(); self.names.len()]; self.height], Vec::new());
        let name =
            |row: usize, column: usize| format!("{}{}", char::from(b'A' + column as u8), row + 1);
        for Cell { text, at: (row, column), span } in &self.cells {
            rows[*row][*column].clone_from(text);
            let last = name(row + span.0 - 1, column + span.1 - 1);
            merges.extend((*span != (1, 1)).then(|| format!("{}:{last}", name(*row, *column))));
        }
        xlsx(&rows, &merges)
    }
}

#[test]
fn each_value_stands_under_its_heading() {
    let tables: Vec<_> = (0..TABLES).map(|seed| Table::random(&mut Rng::with_seed(seed))).collect();
    let mut files = Vec::new();
    for (seed, table) in tables.iter().enumerate() {
        let formats = [("html", table.html()), ("docx", table.docx()), ("xlsx", table.xlsx())];
        files.extend(formats.map(|(format, bytes)| (format!("t{seed}x.{format}"), bytes)));
    }
    let files: Vec<_> = files.iter().map(|(name, bytes)| (&**name, bytes.clone())).collect();
    let (_, server, _site) = served(&files, &[]);

    for (seed, table) in tables.iter().enumerate() {
        for source in ["html", "docx"].map(|format| format!("t{seed}x.{format}")) {
            let mut rows = Vec::new();
            for chunk in text(&server, &source).split("\n\n") {
                let cells = |line: &str| {
                    line.split('|')
                        .skip(1)
                        .take(table.names.len())
                        .map(|cell| cell.trim().to_owned())
                        .collect()
                };
                let lines: Vec<Vec<_>> = chunk.lines().map(cells).collect();
                assert_eq!(lines[0], table.names, "{source}:\n{chunk}");
                rows.extend(lines.into_iter().skip(2));
            }
            assert_eq!(rows, table.expected(), "{source}");
        }

        let answer = server
            .call("execute_sql", json!({"sql": format!("SELECT * FROM t{seed}x")}))
            .has(0, "")
            .text;
        let shown = |value: Value| {
            value.as_str().map_or_else(|| value.to_string().replace("null", ""), str::to_owned)
        };
        let lines = answer.lines().map_while(|line| serde_json::from_str::<Vec<Value>>(line).ok());
        let rows: Vec<Vec<_>> = lines.map(|row| row.into_iter().map(shown).collect()).collect();
        assert_eq!((&rows[0], &rows[1..]), (&table.names, &table.expected()[..]), "t{seed}x.xlsx");
    }
}
