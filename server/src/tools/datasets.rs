//! The three tools for tables.

use std::fmt::Write as _;

use serde_json::json;

use super::{Answer, Call, one_line, refuse};
use crate::sandbox;
use crate::store::View;
use crate::tables::query::{self, Request};
use crate::tables::{self, Dataset, Kind, quoted};

const MAX_SQL_CHARS: usize = 100_000;
const NO_TABLES: &str = "This collection has no tables.";

fn named(view: &dyn View) -> Answer<Vec<(String, Dataset)>> {
    let datasets = view.datasets()?;
    Ok(tables::names(&datasets).into_iter().zip(datasets).collect())
}

fn summary((name, Dataset { source, heading, .. }): &(String, Dataset)) -> String {
    let sheet = heading.sheet.as_ref().map(|sheet| format!(", sheet {sheet}")).unwrap_or_default();
    one_line(&format!(
        "{name}: {} rows, {} columns, from {source}{sheet}",
        heading.rows,
        heading.columns.len()
    ))
}

pub fn list(call: &Call<'_>) -> Answer {
    let all = named(&*call.view()?)?;
    all.iter().for_each(|(_, dataset)| call.gives(&dataset.source));
    let lines: Vec<_> = all.iter().map(summary).collect();
    Ok(if lines.is_empty() { NO_TABLES.to_owned() } else { lines.join("\n") })
}

pub fn schema(call: &Call<'_>) -> Answer {
    let (all, wanted) = (named(&*call.view()?)?, call.arguments.text("dataset")?);
    let is_wanted = |(name, dataset): &&(String, Dataset)| {
        wanted
            .as_ref()
            .is_none_or(|wanted| wanted.to_lowercase() == *name || *wanted == dataset.source)
    };
    let mut text = String::new();
    for entry in all.iter().filter(is_wanted) {
        call.gives(&entry.1.source);
        let _ = writeln!(text, "{}", summary(entry));
        for column in &entry.1.heading.columns {
            let detail =
                if column.kind == Kind::Date { Some("ISO date") } else { column.unit.as_deref() };
            let detail = detail.map(|detail| format!(" ({detail})")).unwrap_or_default();
            let _ = writeln!(
                text,
                "  {}",
                one_line(&format!(
                    "{} {}{detail}, such as {}",
                    quoted(&column.name),
                    column.kind.sql(),
                    column.example
                ))
            );
        }
        entry
            .1
            .heading
            .notes
            .iter()
            .for_each(|note| text += &format!("  Note: {}\n", one_line(note)));
        text.push('\n');
    }
    match text.trim_end() {
        "" if all.is_empty() => Ok(NO_TABLES.to_owned()),
        "" => refuse(format!(
            "There is no such dataset. Available: {}",
            all.iter().map(|(name, _)| name.as_str()).collect::<Vec<_>>().join(", ")
        )),
        text => Ok(text.to_owned()),
    }
}

pub fn execute(call: &Call<'_>) -> Answer {
    let sql = call.arguments.required_text("sql", MAX_SQL_CHARS)?;
    let limit = call.arguments.number("limit", 100)?.clamp(1, 10_000) as usize;
    let (view, lower) = (call.view()?, sql.to_lowercase());
    let mut tables = Vec::new();
    // A query can read only a table that it names, so the others go without their rows.
    for (name, dataset) in named(&*view)? {
        let table = if lower.contains(&name) {
            call.gives(&dataset.source);
            view.table(&dataset)?
        } else {
            tables::Table { heading: dataset.heading, rows: Vec::new() }
        };
        tables.push((name, table));
    }
    drop(view);

    let request =
        serde_json::to_vec(&Request { tables, sql, limit }).map_err(anyhow::Error::from)?;
    let answer = match sandbox::run(&query::Query, &request)? {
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
