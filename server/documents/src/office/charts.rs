//! `anydoc` makes a table of a chart, taking each series' values one after the other. This fills the
//! gaps that would shift them, and writes dates and percentages as the chart does.

use anyhow::Result;
use roxmltree::Node;

use crate::spreadsheet::NumberFormat;
use crate::xml::{Edits, attribute, child, descendant, escape, name, nested};
use crate::{Losses, Package, losses};

const MAX_POINTS: usize = 10_000;

pub fn mend(package: &mut Package, losses: &mut Losses) -> Result<()> {
    let is_chart = |path: &&str| {
        path.rsplit_once("/charts/chart").is_some_and(|(_, rest)| rest.ends_with(".xml"))
    };
    for path in package.names().filter(is_chart).map(str::to_owned).collect::<Vec<_>>() {
        let mut is_read = false;
        package.mend(&path, |node, edits| {
            is_read |= name(node) == "plotArea" && mend_plot(node, edits)
        })?;
        if !is_read {
            losses.unread(losses::CHARTS);
        }
    }
    Ok(())
}

/// Says whether the plot can be read: one table holds only series that share their labels.
fn mend_plot(plot: Node<'_, '_>, edits: &mut Edits) -> bool {
    let nodes: Vec<_> = plot.descendants().filter(|inner| name(*inner) == "ser").collect();
    let series: Option<Vec<_>> = nodes.iter().map(|node| labels_and_values(*node)).collect();
    let series = series.unwrap_or_default();
    if series.is_empty() || series.iter().any(|(labels, _)| *labels != series[0].0) {
        nodes.into_iter().for_each(|node| edits.remove(node));
        return false;
    }
    for (node, (labels, values)) in nodes.into_iter().zip(series) {
        let title = child(node, "tx").and_then(|title| descendant(title, "v")?.text());
        let title = nested(node, &["tx", "v"], title.unwrap_or_default());
        let value = |text: &String| nested(node, &["v"], text);
        let labels: String = labels.iter().map(value).collect();
        let values: String = values.iter().map(value).collect();
        let namespace = escape(node.tag_name().namespace().unwrap_or_default());
        let content = format!("{title}<cat>{labels}</cat><val>{values}</val>");
        edits.replace(node, format!("<ser xmlns=\"{namespace}\">{content}</ser>"));
    }
    true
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
            let at = attribute(point, "idx")?.parse().ok()?;
            let text = child(point, "v")?.text().unwrap_or_default();
            let number = format.as_ref().zip(text.parse().ok());
            let shown = number.map(|(format, number)| format.unmasked(number).text());
            let end = if level == 0 { at + 1 } else { texts.len() };
            own.get_mut(at..end)?.fill(shown.as_deref().unwrap_or(text).to_owned());
        }
        for (text, outer) in texts.iter_mut().zip(own) {
            *text = format!("{outer} {text}").trim().to_owned();
        }
    }
    Some(texts)
}
