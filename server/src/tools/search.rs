//! The three tools that find text, and the one that describes their filter.

use filterc::Filter;
use filterc::explain::Analysis;

use super::call::Call;
use super::error::{Answer, ToolError, refuse};
use super::{SearchMode, blocks, datasets, filter_help, fusion};
use crate::model::{ChunkId, Hit};
use crate::names;
use crate::stores::View;
use crate::tables::{self, Selection};

const ONLY_TABLES: &str =
    "This collection holds only tables. Use the tools list_datasets, get_schema and execute_sql.";
const HOLDS_TABLES: &str =
    "This file holds tables. Read them with list_datasets, get_schema and execute_sql.";
const NOTHING_FOUND: &str = "No content was found. Try other words or another searchMode.";
const MAY_BE_IN_TABLES: &str = "A search sees only a sample of each table. To look through all rows, use list_datasets, get_schema and execute_sql with LIKE.";
const PAST_THE_END: &str = "No more content matches this filter: the offset is past the end.";
const MAX_QUERY_CHARS: usize = 4_000;
const MAX_SOURCE_CHARS: usize = 4_000;
/// A page that ends early for its size has fetched at most so many chunks in vain.
const HITS_AT_ONCE: usize = 50;

pub fn search_content(call: &Call<'_>) -> Answer {
    let query = call.arguments.required_text("query", MAX_QUERY_CHARS)?;
    let limit = call.arguments.number("topK", 5)?.clamp(1, 20) as usize;
    let filter = call.arguments.filter(false)?;
    let mode = call.arguments.text("searchMode")?;
    let has_vectors = call.collection.model.is_some();
    let usual = if has_vectors { SearchMode::Similarity } else { SearchMode::Keyword };
    let Some(mode) = mode.as_deref().map_or(Some(usual), SearchMode::named) else {
        return refuse("`searchMode` must be similarity, keyword or hybrid.");
    };
    let vector = (mode != SearchMode::Keyword).then(|| embed(call, &query)).transpose()?;

    let view = call.view()?;
    let found = match vector {
        None => {
            view.by_keywords(&query, &filter, limit)?.into_iter().map(|(chunk, _)| chunk).collect()
        }
        Some(vector) if mode == SearchMode::Similarity => {
            view.by_similarity(&vector, &filter, limit)?
        }
        Some(vector) => call.tools.settings.fusion.fuse(
            view.by_keywords(&query, &filter, fusion::DEPTH)?,
            view.by_similarity(&vector, &filter, fusion::DEPTH)?,
            limit,
        ),
    };
    if found.is_empty() {
        check_for_text(&*view)?;
        let mut answer = nothing(&*view, &filter, NOTHING_FOUND)?;
        answer.extend(view.has_tables()?.then(|| format!("\n{MAY_BE_IN_TABLES}")));
        return Ok(answer);
    }
    let hits = fetch(&*view, &found)?;
    hits.iter().for_each(|hit| call.gives(&hit.source));
    let mut blocks: Vec<_> = hits.iter().map(|hit| block(call, hit, true)).collect();
    if hits.iter().all(is_table) && !view.has_text()? {
        return refuse(format!("{ONLY_TABLES} These may fit:\n\n{}", blocks.join("\n\n")));
    }
    let mut analysis = Analysis::new(&filter);
    hits.iter().for_each(|hit| analysis.add(&hit.metadata));
    blocks.extend(filter_help::moved_bounds(analysis));
    Ok(blocks.join("\n\n"))
}

pub fn by_source(call: &Call<'_>) -> Answer {
    let source = call.arguments.required_text("source", MAX_SOURCE_CHARS)?;
    let view = call.view()?;
    for source in names::spellings(&source) {
        let texts = view.texts(&source)?;
        if !view.datasets(Selection::Of(std::slice::from_ref(&source)))?.is_empty() {
            return refuse(HOLDS_TABLES);
        } else if !texts.is_empty() {
            call.gives(&source);
            let texts: Vec<_> = texts.iter().map(|text| blocks::content(text)).collect();
            return Ok(texts.join("\n\n"));
        }
    }
    check_for_text(&*view)?;
    Ok("No document has this source. The name must be exactly as a search result shows it."
        .to_owned())
}

pub fn by_metadata(call: &Call<'_>) -> Answer {
    let filter = call.arguments.filter(true)?;
    let offset = call.arguments.offset()?;
    let view = call.view()?;
    let settings = &call.tools.settings;
    let found = view.by_metadata(&filter, offset, usize::from(settings.page_size) + 1)?;
    if found.is_empty() {
        return nothing(&*view, &filter, PAST_THE_END);
    }

    let mut page = Vec::new();
    let mut bytes = 0;
    let mut analysis = Analysis::new(&filter);
    'page: for some in found[..found.len().min(settings.page_size.into())].chunks(HITS_AT_ONCE) {
        for hit in fetch(&*view, some)? {
            let block = block(call, &hit, false);
            bytes += block.len() + 2;
            // One chunk always fits, or paging could never get past it.
            if bytes > settings.page_bytes && !page.is_empty() {
                break 'page;
            }
            call.gives(&hit.source);
            if page.len() < HITS_AT_ONCE {
                analysis.add(&hit.metadata);
            }
            page.push(block);
        }
    }
    let shown = page.len();
    page.extend(filter_help::moved_bounds(analysis));
    if shown < found.len() {
        page.push(format!("More chunks match. Call again with offset={}", offset + shown));
    }
    Ok(page.join("\n\n"))
}

pub fn describe_filter(call: &Call<'_>) -> Answer {
    Ok(filter_help::describe(&*call.view()?)?)
}

fn embed(call: &Call<'_>, query: &str) -> Answer<Vec<f32>> {
    let Some(model) = &call.collection.model else {
        check_for_text(&*call.view()?)?;
        return refuse("This collection has no embeddings. Search it with searchMode keyword.");
    };
    let summary = "The embedding model is not available. searchMode keyword works without it.";
    call.tools.embedders.query(model, query).map_err(|cause| ToolError::Internal { summary, cause })
}

fn block(call: &Call<'_>, hit: &Hit, with_source: bool) -> String {
    let links = call.tools.links.as_ref().filter(|_| hit.has_original);
    let link = links.map(|links| links.sign(&call.collection.name, &hit.source, call.who));
    blocks::block(hit, with_source, link)
}

/// The answer when there is nothing to show: a hint if the filter is the cause, else `otherwise`.
fn nothing(view: &dyn View, filter: &Filter, otherwise: &str) -> Answer {
    let is_cause = *filter != Filter::default() && view.by_metadata(filter, 0, 1)?.is_empty();
    Ok(if is_cause { filter_help::no_match(filter, view)? } else { otherwise.to_owned() })
}

fn is_table(hit: &Hit) -> bool {
    hit.metadata.get(tables::POINTER).is_some()
}

/// The hits, of which those that stand for a table say how to read it.
fn fetch(view: &dyn View, chunks: &[ChunkId]) -> Answer<Vec<Hit>> {
    let mut hits = view.hits(chunks)?;
    datasets::add_pointers(view, &mut hits)?;
    Ok(hits)
}

fn check_for_text(view: &dyn View) -> Answer<()> {
    if view.has_text()? || !view.has_tables()? { Ok(()) } else { refuse(ONLY_TABLES) }
}
