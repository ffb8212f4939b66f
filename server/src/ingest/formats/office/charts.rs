//! `anydoc` makes a table of a chart, taking each series' values one after the other. This fills the
//! gaps that would shift them, and writes dates and percentages as the chart does.

use anyhow::Result;
use roxmltree::Node;

use crate::ingest::formats::spreadsheet::NumberFormat;
use crate::ingest::formats::xml::{attribute, child, descendant, escape, name, nested};
use crate::ingest::formats::{Losses, Package, losses};

const MAX_POINTS: usize = 10_000;

pub fn mend(package: &mut Package, losses: &mut Losses) -> Result<()> {
    let is_chart = |path: &&str| {
        path.rsplit_once("/charts/chart").is_some_and(|(_, rest)| rest.ends_with(".xml"))
    };
    for path in package.names().filter(is_chart).map(str::to_owned).collect::<Vec<_>>() {
        let mut is_read = false;
        package.mend(&path, |node, edits| {
            if name(node) != "plotArea" {
                return;
            }
            let all: Vec<_> = node.descendants().filter(|inner| name(*inner) == "ser").collect();
            let series: Option<Vec<_>> = all.iter().map(|series| labels_and_values(*series)).collect();
            // One table holds only series that share their labels.
            match series.filter(|series| !series.is_empty() && series.iter().all(|own| own.0 == series[0].0)) {
                None => all.iter().for_each(|series| edits.remove(*series)),
                Some(series) => {
                    is_read = true;
                    for (node, (labels, values)) in all.into_iter().zip(series) {
                        let title = child(node, "tx").and_then(|title| descendant(title, "v")?.text());
                        let namespace = escape(node.tag_name().namespace().unwrap_or_default());
                        let list = |texts: Vec<String>| -> String {
                            texts.iter().map(|text| nested(node, &["v"], text)).collect()
                        };
                        let title = nested(node, &["tx", "v"], title.unwrap_or_default());
                        let (labels, values) = (list(labels), list(values));
                        edits.replace(
                            node,
                            format!("<ser xmlns=\"{namespace}\">{title}<cat>{labels}</cat><val>{values}</val></ser>"),
                        );
                    }
                }
            }
        })?;
        if !is_read {
            losses.unread(losses::CHARTS);
        }
    }
    Ok(())
}

fn labels_and_values(series: Node<'_, '_>) -> Option<(Vec<String>, Vec<String>)> {
    let values = points(child(series, "val").or(child(series, "yVal"))?)?;
    let labels = match child(series, "cat").or(child(series, "xVal")) {
        Some(labels) => points(labels)?,
        None => (1..=values.len()).map(|number| number.to_string()).collect(),
    };
    (!values.is_empty() && labels.len() >= values.len()).then_some((labels, values))
}

/// Labels of several levels are joined, and an outer one holds until the next.
fn points(data: Node<'_, '_>) -> Option<Vec<String>> {
    let code = descendant(data, "formatCode").and_then(|code| code.text());
    let format = code.map(|code| NumberFormat::new(0, Some(code), false));
    let count = descendant(data, "ptCount").and_then(|count| attribute(count, "val")?.parse().ok());
    let mut texts = vec![String::new(); count.filter(|count| *count <= MAX_POINTS)?];
    let lists = data.descendants().filter(|list| child(*list, "pt").is_some());
    for (level, list) in lists.enumerate() {
        let mut own = vec![String::new(); texts.len()];
        for point in list.children().filter(|point| name(*point) == "pt") {
            let (at, text) = (
                attribute(point, "idx")?.parse().ok()?,
                child(point, "v")?.text().unwrap_or_default(),
            );
            let shown = format
                .as_ref()
                .zip(text.parse().ok())
                .map(|(format, number)| format.unmasked(number).text());
            let end = if level == 0 { at + 1 } else { texts.len() };
            own.get_mut(at..end)?.fill(shown.as_deref().unwrap_or(text).to_owned());
        }
        for (text, outer) in texts.iter_mut().zip(own) {
            *text = format!("{outer} {text}").trim().to_owned();
        }
    }
    Some(texts)
}
