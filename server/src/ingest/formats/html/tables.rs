//! HTML's tables, some of which only lay out a page.

use scraper::ElementRef;

use super::{Look, Writer};
use crate::tables::Cell;
use crate::tables::grid::{self, Row};

fn is(element: &ElementRef<'_>, names: &[&str]) -> bool {
    names.contains(&element.value().name())
}

fn cells<'a>(row: ElementRef<'a>) -> impl Iterator<Item = ElementRef<'a>> {
    row.child_elements().filter(|cell| is(cell, &["td", "th"]))
}

pub fn is_layout(table: ElementRef<'_>) -> bool {
    let rows = || {
        table.child_elements().flat_map(|part| part.child_elements()).filter(|row| is(row, &["tr"]))
    };
    let has_header = rows().flat_map(cells).any(|cell| is(&cell, &["th"]));
    let holds_page = |inner: ElementRef<'_>| is(&inner, &["table", "h1", "h2", "h3"]);
    matches!(table.attr("role"), Some("presentation" | "none"))
        || !has_header
            && (rows().all(|row| cells(row).count() < 2)
                || table.descendent_elements().skip(1).any(holds_page))
}

impl Writer<'_> {
    pub(super) fn table(&mut self, table: ElementRef<'_>, look: Look) {
        // The head comes first and the foot last, wherever they stand.
        let mut parts: Vec<_> = table.child_elements().collect();
        let order = ["caption", "thead", "tbody", "tfoot"];
        parts.sort_by_key(|part| order.iter().position(|name| is(part, &[name])));
        let (mut rows, mut header_rows) = (Vec::<Row>::new(), 0);
        for part in parts {
            if is(&part, &["caption"]) {
                self.element(part, look);
            }
            let Some(look) = self.look(part, look).filter(|_| is(&part, &order[1..])) else {
                continue;
            };
            let mut spanning = Vec::new();
            for row in part.child_elements().filter(|row| is(row, &["tr"])) {
                let Some(look) = self.look(row, look) else { continue };
                let is_label = |cell: ElementRef<'_>| {
                    is(&cell, &["th"]) || cell.text().all(|text| text.trim().is_empty())
                };
                let is_head =
                    is(&part, &["thead"]) || cells(row).all(is_label) && cells(row).count() > 1;
                header_rows += usize::from(is_head && header_rows == rows.len() + spanning.len());
                spanning.push(cells(row).filter_map(|cell| self.cell(cell, look)).collect());
            }
            // No cell reaches from one part into the next.
            rows.extend(grid::place(spanning));
        }
        for column in self.collapsed_columns(table) {
            let cells = rows.iter_mut().filter_map(|row| row.cells.get_mut(column));
            cells
                .filter(|cell| cell.is_filled() && self.losses.hides("columns"))
                .for_each(|cell| *cell = Cell::Empty);
        }
        self.block(grid::markdown(rows, header_rows));
    }

    fn collapsed_columns(&self, table: ElementRef<'_>) -> Vec<usize> {
        let is_collapsed = |own| self.styles.of_element(own).get("visibility") == Some("collapse");
        let mut all = Vec::new();
        for group in table.child_elements().filter(|part| is(part, &["colgroup"])) {
            let mut columns: Vec<_> = group.child_elements().collect();
            columns.extend(columns.is_empty().then_some(group));
            for column in columns {
                let span =
                    column.attr("span").and_then(|span| span.trim().parse().ok()).unwrap_or(1);
                all.extend(
                    [is_collapsed(group) || is_collapsed(column)]
                        .repeat(span.min(grid::MAX_COLUMNS)),
                );
            }
        }
        (0..all.len()).filter(|column| all[*column]).collect()
    }

    /// With the rows and the columns that it spans.
    fn cell(&mut self, cell: ElementRef<'_>, look: Look) -> Option<(Cell, usize, usize)> {
        let span = |name| cell.attr(name).and_then(|count| count.trim().parse().ok()).unwrap_or(1);
        let text = match self.look(cell, look) {
            Some(look) => self.apart(|writer| writer.children(cell, look)).join(" "),
            // An invisible cell keeps its place, and one that is not displayed has none.
            None if self.styles.of_element(cell).get("visibility").is_some() => String::new(),
            None => return None,
        };
        let rows = Some(span("rowspan")).filter(|rows| *rows > 0).unwrap_or(usize::MAX);
        Some((Cell::from_text(&text), rows, span("colspan")))
    }
}
