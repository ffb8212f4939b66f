//! The three tools for tables.

use std::fmt::Write as _;

use filterc_documents::{Column, ColumnType};
use serde_json::json;

use super::call::Call;
use super::error::{Answer, refuse};
use super::one_line;
use crate::model::Hit;
use crate::stores::View;
use crate::tables::query::Query;
use crate::tables::{self, Dataset, quoted};
use crate::{names, sandbox};

const MAX_SQL_CHARS: usize = 100_000;
const NO_TABLES: &str = "This collection has no tables.";

fn named(view: &dyn View) -> Answer<Vec<(String, Dataset)>> {
    let datasets = view.datasets()?;
    Ok(tables::names(&datasets).into_iter().zip(datasets).collect())
}

fn summary((name, Dataset { source, heading, .. }): &(String, Dataset)) -> String {
    let sheet = heading.sheet.as_ref().map(|sheet| format!(", sheet {sheet}")).unwrap_or_default();
    let size = format!("{} rows, {} columns", heading.rows, heading.columns.len());
    one_line(&format!("{name}: {size}, from {source}{sheet}"))
}

/// For each hit that stands for a table, the line that leads there.
pub fn pointers(view: &dyn View, hits: &[Hit]) -> Answer<Vec<Option<String>>> {
    let position = |hit: &Hit| hit.metadata[tables::POINTER].as_u64();
    let all =
        if hits.iter().any(|hit| position(hit).is_some()) { named(view)? } else { Vec::new() };
    let pointer = |hit: &Hit| {
        let position = position(hit)?;
        let is_it = |(_, own): &&(String, Dataset)| {
            own.source == hit.source && u64::from(own.position) == position
        };
        let (name, Dataset { heading, .. }) = all.iter().find(is_it)?;
        Some(format!(
            "This is only a sample of the table {name}, which has {} rows. Read it with get_schema and execute_sql.",
            heading.rows
        ))
    };
    Ok(hits.iter().map(pointer).collect())
}

pub fn list(call: &Call<'_>) -> Answer {
    let all = named(&*call.view()?)?;
    all.iter().for_each(|(_, dataset)| call.gives(&dataset.source));
    let lines: Vec<_> = all.iter().map(summary).collect();
    Ok(if lines.is_empty() { NO_TABLES.to_owned() } else { lines.join("\n") })
}

pub fn schema(call: &Call<'_>) -> Answer {
    let all = named(&*call.view()?)?;
    let wanted = call.arguments.text("dataset")?;
    let is_wanted = |(name, dataset): &&(String, Dataset)| {
        wanted.as_ref().is_none_or(|wanted| {
            wanted.to_lowercase() == *name || names::are_same(wanted, &dataset.source)
        })
    };
    let mut text = String::new();
    for entry @ (_, Dataset { source, heading, .. }) in all.iter().filter(is_wanted) {
        call.gives(source);
        let _ = writeln!(text, "{}", summary(entry));
        for Column { name, kind, unit, example } in &heading.columns {
            let detail = if *kind == ColumnType::Date { Some("ISO date") } else { unit.as_deref() };
            let detail = detail.map(|detail| format!(" ({detail})")).unwrap_or_default();
            let sql_type = tables::sql_type(*kind);
            let line = format!("{} {sql_type}{detail}, such as {example}", quoted(name));
            let _ = writeln!(text, "  {}", one_line(&line));
        }
        for note in &heading.notes {
            let _ = writeln!(text, "  Note: {}", one_line(note));
        }
        text.push('\n');
    }
    if all.is_empty() {
        return Ok(NO_TABLES.to_owned());
    } else if text.is_empty() {
        let names: Vec<_> = all.into_iter().map(|(name, _)| name).collect();
        return refuse(format!("There is no such dataset. Available: {}", names.join(", ")));
    }
    Ok(text.trim_end().to_owned())
}

pub fn execute(call: &Call<'_>) -> Answer {
    let sql = call.arguments.required_text("sql", MAX_SQL_CHARS)?;
    let limit = call.arguments.number("limit", 100)?.clamp(1, 10_000) as usize;
    let view = call.view()?;
    let lower = sql.to_lowercase();
    // A query can read only a table that it names, so the others go without their rows.
    let (mut filled, empty): (Vec<_>, Vec<_>) =
        named(&*view)?.into_iter().partition(|(name, _)| lower.contains(name));
    filled.sort_by_key(|(_, dataset)| std::cmp::Reverse(dataset.heading.rows));
    filled.iter().for_each(|(_, dataset)| call.gives(&dataset.source));
    let headings = |tables: &[(String, Dataset)]| {
        tables.iter().map(|(name, dataset)| (name.clone(), dataset.heading.clone())).collect()
    };
    let query = Query { filled: headings(&filled), empty: headings(&empty), sql, limit };
    // The view ends with the copying, and not with the query.
    let feed = move |input: &mut dyn std::io::Write| {
        filled.iter().try_for_each(|(_, dataset)| view.copy_table(dataset, input))
    };
    let answer = match sandbox::run(&query, feed, call.is_abandoned)? {
        Ok(answer) => answer,
        Err(cause) => return refuse(format!("The query failed: {}", one_line(&cause.to_string()))),
    };
    let rows = [json!(answer.columns)].into_iter().chain(answer.rows.iter().map(|row| json!(row)));
    let count = match (answer.rows.len(), answer.has_more) {
        (count, true) => format!("These are the first {count} rows; there are more."),
        (1, false) => "1 row.".to_owned(),
        (count, false) => format!("{count} rows."),
    };
    Ok(rows.map(|row| one_line(&row.to_string())).chain([count]).collect::<Vec<_>>().join("\n"))
}
