//! The three tools for tables.

use std::collections::BTreeSet;

use filterc_documents::{Column, ColumnType};
use serde_json::json;

use super::call::Call;
use super::error::{Answer, refuse};
use super::{blocks, one_line};
use crate::model::Hit;
use crate::sandbox;
use crate::stores::View;
use crate::tables::names::{self, Named};
use crate::tables::query::Query;
use crate::tables::tokens::{self, Token};
use crate::tables::{self, Dataset, Selection, quoted};

const MAX_SQL_CHARS: usize = 100_000;
const NO_TABLES: &str = "This collection has no tables.";
const PAST_THE_END: &str = "There are no more tables: the offset is past the end.";
/// How many tables a page has at most.
const LISTED: usize = 200;
const DESCRIBED: usize = 20;
/// SQLite's own lists of tables.
const CATALOGS: [&str; 2] = ["sqlite_schema", "sqlite_master"];

fn select(view: &dyn View, selection: Selection<'_>) -> Answer<Vec<Named>> {
    Ok(names::select(selection, &|selection| view.datasets(selection))?)
}

fn resolve(view: &dyn View, names: &[String]) -> Answer<Vec<Named>> {
    Ok(names::resolve(names, &|selection| view.datasets(selection))?)
}

fn summary(Named { name, dataset: Dataset { source, heading, .. } }: &Named) -> String {
    let sheet = heading.sheet.as_ref().map(|sheet| format!(", sheet {sheet}")).unwrap_or_default();
    let size = format!("{} rows, {} columns", heading.rows, heading.columns.len());
    blocks::content(&one_line(&format!("{name}: {size}, from {source}{sheet}")))
}

fn description(table: &Named) -> String {
    let heading = &table.dataset.heading;
    let column = |Column { name, kind, unit, example, .. }: &Column| {
        let detail = if *kind == ColumnType::Date { Some("ISO date") } else { unit.as_deref() };
        let detail = detail.map(|detail| format!(" ({detail})")).unwrap_or_default();
        format!("{} {}{detail}, such as {example}", quoted(name), tables::sql_type(*kind))
    };
    let notes = heading.all_notes().map(|note| format!("Note: {note}"));
    let lines = heading.columns.iter().map(column).chain(notes);
    lines.fold(summary(table), |text, line| text + "\n  " + &one_line(&line))
}

/// Puts the line that leads there before each hit that stands for a table.
pub fn add_pointers(view: &dyn View, hits: &mut [Hit]) -> Answer<()> {
    let position = |hit: &Hit| hit.metadata[tables::POINTER].as_u64();
    let for_tables = hits.iter().filter(|hit| position(hit).is_some());
    let sources: Vec<_> = for_tables.map(|hit| hit.source.clone()).collect();
    if sources.is_empty() {
        return Ok(());
    }
    for Named { name, dataset } in select(view, Selection::Of(&sources))? {
        let is_it = |hit: &&mut Hit| {
            hit.source == dataset.source && position(hit) == Some(dataset.position.into())
        };
        let rows = dataset.heading.rows;
        let pointer = format!(
            "This is only a sample of the table {name}, which has {rows} rows. Read it with get_schema and execute_sql.\n"
        );
        hits.iter_mut().filter(is_it).for_each(|hit| hit.text.insert_str(0, &pointer));
    }
    Ok(())
}

/// Shows the tables from the call's offset on, with `between` between them.
fn page(call: &Call<'_>, most: usize, show: fn(&Named) -> String, between: &str) -> Answer {
    let settings = &call.tools.settings;
    let offset = call.arguments.offset()?;
    let most = most.min(settings.page_size.into());
    let view = call.view()?;
    let found = select(&*view, Selection::Page { offset, limit: most + 1 })?;
    if found.is_empty() {
        return Ok(if view.has_tables()? { PAST_THE_END } else { NO_TABLES }.to_owned());
    }
    let mut page = Vec::new();
    let mut bytes = 0;
    for table in found.iter().take(most) {
        let text = show(table);
        bytes += text.len() + between.len();
        if bytes > settings.page_bytes && !page.is_empty() {
            break;
        }
        call.gives(&table.dataset.source);
        page.push(text);
    }
    if page.len() < found.len() {
        let next = offset + page.len();
        page.push(format!("There are more tables. Call again with offset={next}"));
    }
    Ok(page.join(between))
}

pub fn list(call: &Call<'_>) -> Answer {
    page(call, LISTED, summary, "\n")
}

pub fn schema(call: &Call<'_>) -> Answer {
    let Some(wanted) = call.arguments.text("dataset")? else {
        return page(call, DESCRIBED, description, "\n\n");
    };
    let view = call.view()?;
    let mut found = resolve(&*view, &[wanted.to_lowercase()])?;
    if found.is_empty() {
        found = select(&*view, Selection::Of(&crate::names::spellings(&wanted)))?;
    }
    if found.is_empty() {
        return no_such_dataset(&*view);
    }
    found.iter().for_each(|table| call.gives(&table.dataset.source));
    Ok(found.iter().map(description).collect::<Vec<_>>().join("\n\n"))
}

fn no_such_dataset(view: &dyn View) -> Answer {
    let first = select(view, Selection::Page { offset: 0, limit: DESCRIBED + 1 })?;
    let mut names: Vec<_> = first.iter().map(|table| table.name.as_str()).collect();
    if names.is_empty() {
        return Ok(NO_TABLES.to_owned());
    } else if let Some(last) = names.get_mut(DESCRIBED) {
        *last = "and more, which list_datasets names";
    }
    refuse(format!("There is no such dataset. Available: {}", names.join(", ")))
}

pub fn execute(call: &Call<'_>) -> Answer {
    let sql = call.arguments.required_text("sql", MAX_SQL_CHARS)?;
    let limit = call.arguments.number("limit", 100)?.clamp(1, 10_000) as usize;
    let view = call.view()?;
    // A query can read only a table that it names. SQLite takes a string for a name too.
    let words = tokens::split(&sql).into_iter().filter_map(|token| match token {
        Token::Word(word) | Token::Text(word) => Some(word.to_lowercase()),
        _ => None,
    });
    let words = Vec::from_iter(words.collect::<BTreeSet<_>>());
    let mut filled = resolve(&*view, &words)?;
    filled.sort_by_key(|table| std::cmp::Reverse(table.dataset.heading.rows));
    let mut empty = Vec::new();
    if words.iter().any(|word| CATALOGS.contains(&word.as_str())) {
        empty = select(&*view, Selection::Page { offset: 0, limit: usize::MAX })?;
        empty.retain(|table| !words.contains(&table.name));
    }
    filled.iter().chain(&empty).for_each(|table| call.gives(&table.dataset.source));
    let headings = |tables: &[Named]| {
        tables.iter().map(|table| (table.name.clone(), table.dataset.heading.clone())).collect()
    };
    let query = Query { filled: headings(&filled), empty: headings(&empty), sql, limit };
    // The view ends with the copying, and not with the query.
    let feed = move |input: &mut dyn std::io::Write| {
        filled.iter().try_for_each(|table| view.copy_table(&table.dataset, input))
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
    let notes = answer.notes.iter().map(|(table, note)| format!("Note on {table}: {note}"));
    let lines = rows.map(|row| row.to_string()).chain([count]).chain(notes);
    Ok(lines.map(|line| one_line(&line)).collect::<Vec<_>>().join("\n"))
}
