//! HTML's tables, some of which only lay out a page.

use scraper::ElementRef;

use super::styles::Styles;
use crate::tables::grid::MAX_COLUMNS;

pub fn is(element: &ElementRef<'_>, names: &[&str]) -> bool {
    names.contains(&element.value().name())
}

pub fn cells<'a>(row: ElementRef<'a>) -> impl Iterator<Item = ElementRef<'a>> {
    row.child_elements().filter(|cell| is(cell, &["td", "th"]))
}

pub fn is_layout(table: ElementRef<'_>) -> bool {
    let rows = || {
        table.child_elements().flat_map(|part| part.child_elements()).filter(|row| is(row, &["tr"]))
    };
    let has_header = rows().flat_map(cells).any(|cell| is(&cell, &["th"]));
    let holds_page = |inner: ElementRef<'_>| is(&inner, &["table", "h1", "h2", "h3"]);
    let is_declared = matches!(table.attr("role"), Some("presentation" | "none"));
    let has_one_column = || rows().all(|row| cells(row).count() < 2);
    let is_frame = || table.descendent_elements().skip(1).any(holds_page);
    is_declared || !has_header && (has_one_column() || is_frame())
}

/// How many rows or columns an element spans.
pub fn span(element: ElementRef<'_>, attribute: &str) -> usize {
    element.attr(attribute).and_then(|count| count.trim().parse().ok()).unwrap_or(1)
}

pub fn collapsed_columns(table: ElementRef<'_>, styles: &Styles) -> Vec<usize> {
    let is_collapsed = |own| styles.of_element(own).get("visibility") == Some("collapse");
    let mut all = Vec::new();
    for group in table.child_elements().filter(|part| is(part, &["colgroup"])) {
        let mut columns: Vec<_> = group.child_elements().collect();
        if columns.is_empty() {
            columns.push(group);
        }
        for column in columns {
            let width = span(column, "span").min(MAX_COLUMNS);
            all.resize(all.len() + width, is_collapsed(group) || is_collapsed(column));
        }
    }
    (0..all.len()).filter(|column| all[*column]).collect()
}
