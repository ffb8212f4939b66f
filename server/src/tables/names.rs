//! A table's name in SQL. It is given once and stored, so that no later file takes it.
//!
//! A name that is taken gets a tag, as in `umsatz__3f9c2a`. But a tag must not betray a closed table.
//! So it is stored only if everyone may read the older table. Otherwise both store the same name, and
//! only those who may read both see the younger with its tag.

use std::collections::HashMap;

use anyhow::Result;
use filterc_documents::Heading;
use unicode_normalization::UnicodeNormalization;

use super::{Dataset, Name, Selection};
use crate::access::Readers;
use crate::crypto::digest;
use crate::model::Document;

/// No name from a file has two underscores in a row.
const BEFORE_TAG: &str = "__";

/// Finds stored tables: those of one user, or all of a collection.
pub type Find<'a> = &'a dyn Fn(Selection<'_>) -> Result<Vec<Dataset>>;

/// A table with the name by which its user knows it.
pub struct Named {
    pub name: String,
    pub dataset: Dataset,
}

/// The words of a file's path, and of a sheet's name if it has several, as SQL takes them without quotes.
fn plain(source: &str, heading: &Heading, tables_in_file: usize) -> String {
    let file = source.rsplit_once('.').map_or(source, |(stem, _)| stem);
    let sheet = heading.sheet.as_deref().filter(|_| tables_in_file > 1).unwrap_or_default();
    let whole: String = format!("{file} {sheet}").to_lowercase().nfc().collect();
    let words: Vec<_> =
        whole.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).collect();
    let first = words.first().copied().unwrap_or_default();
    let is_plain = first.starts_with(char::is_alphabetic) && first != "sqlite";
    format!("{}{}", if is_plain { "" } else { "t_" }, words.join("_"))
}

/// The tag is made of nothing but the table's own place.
fn tagged(name: &str, source: &str, position: u32, heading: &Heading) -> String {
    let sheet = heading.sheet.as_deref().filter(|_| position > 0).unwrap_or_default();
    format!("{name}{BEFORE_TAG}{:.6}", digest(format!("{source}\0{sheet}").as_bytes()))
}

fn with_tag(Dataset { name, source, position, heading, .. }: &Dataset) -> String {
    tagged(&name.text, source, *position, heading)
}

/// The tables that have each name.
#[derive(Default)]
struct Register(HashMap<String, Vec<Holder>>);

struct Holder {
    rank: i32,
    is_open: bool,
}

impl Register {
    fn add(&mut self, name: &Name, is_open: bool) {
        self.0.entry(name.text.clone()).or_default().push(Holder { rank: name.rank, is_open });
    }

    fn new_name(&self, plain: String, source: &str, position: u32, heading: &Heading) -> Name {
        let holders = |name: &str| self.0.get(name).into_iter().flatten();
        let is_known_to_all = holders(&plain).any(|holder| holder.is_open);
        let text = if is_known_to_all { tagged(&plain, source, position, heading) } else { plain };
        let rank = holders(&text).map(|holder| holder.rank + 1).max().unwrap_or(0);
        Name { text, rank }
    }
}

/// For each document that is about to be stored, the names of its tables.
pub fn give(documents: &[Document], find_any: Find<'_>) -> Result<Vec<Vec<Name>>> {
    let mut sources = Vec::new();
    let mut wanted = Vec::new();
    for Document { entry, content } in documents {
        for table in &content.tables {
            sources.push(entry.source.clone());
            wanted.push(plain(&entry.source, &table.heading, content.tables.len()));
        }
    }
    if sources.is_empty() {
        return Ok(vec![Vec::new(); documents.len()]);
    }
    let earlier = find_any(Selection::Of(&sources))?;
    let mut register = Register::default();
    for other in find_any(Selection::Named(&wanted))? {
        if !sources.contains(&other.source) {
            register.add(&other.name, other.is_open);
        }
    }
    let is_open = |document: &Document| document.entry.grant.readers == Readers::Everyone;
    let kept: Vec<_> = documents.iter().map(|document| kept_names(document, &earlier)).collect();
    for (document, names) in documents.iter().zip(&kept) {
        names.iter().flatten().for_each(|name| register.add(name, is_open(document)));
    }

    let mut all = Vec::new();
    for (document @ Document { entry, content }, kept) in documents.iter().zip(kept) {
        let mut names = Vec::new();
        for ((position, table), kept) in (0..).zip(&content.tables).zip(kept) {
            names.push(kept.unwrap_or_else(|| {
                let plain = plain(&entry.source, &table.heading, content.tables.len());
                let name = register.new_name(plain, &entry.source, position, &table.heading);
                register.add(&name, is_open(document));
                name
            }));
        }
        all.push(names);
    }
    Ok(all)
}

/// What a document's tables were called in the store that they are copied from, or in its last version.
fn kept_names(Document { entry, content }: &Document, earlier: &[Dataset]) -> Vec<Option<Name>> {
    let earlier: Vec<_> = earlier.iter().filter(|old| old.source == entry.source).collect();
    let is_only_table = earlier.len() == 1 && content.tables.len() == 1;
    let kept = content.tables.iter().map(|table| {
        let same =
            earlier.iter().find(|old| is_only_table || old.heading.sheet == table.heading.sheet);
        table.name.clone().or_else(|| Some(same?.name.clone()))
    });
    kept.collect()
}

/// A table of a store from before format 4, which kept no names.
pub struct Unnamed {
    pub source: String,
    pub position: u32,
    pub heading: Heading,
    pub is_open: bool,
}

/// Names them as if they had arrived in their order, which is that of source and position.
pub fn give_all(tables: Vec<Unnamed>) -> Vec<Dataset> {
    let mut tables_in_file = HashMap::<_, usize>::new();
    for table in &tables {
        *tables_in_file.entry(table.source.clone()).or_default() += 1;
    }
    let mut register = Register::default();
    let named = tables.into_iter().map(|Unnamed { source, position, heading, is_open }| {
        let plain = plain(&source, &heading, tables_in_file[&source]);
        let name = register.new_name(plain, &source, position, &heading);
        register.add(&name, is_open);
        Dataset { source, position, heading, name, is_open }
    });
    named.collect()
}

fn eldest<'a>(name: &str, datasets: &'a [Dataset]) -> Option<&'a Dataset> {
    datasets.iter().filter(|own| own.name.text == name).min_by_key(|own| own.name.rank)
}

/// The selected tables, as one user knows them.
pub fn select(selection: Selection<'_>, find_readable: Find<'_>) -> Result<Vec<Named>> {
    let datasets = find_readable(selection)?;
    let names: Vec<_> = datasets.iter().map(|own| own.name.text.clone()).collect();
    let mut namesakes = HashMap::<_, Vec<_>>::new();
    for namesake in find_readable(Selection::Named(&names))? {
        namesakes.entry(namesake.name.text.clone()).or_default().push(namesake);
    }
    let named = datasets.into_iter().map(|dataset| {
        let text = &dataset.name.text;
        let eldest = namesakes.get(text).and_then(|all| eldest(text, all));
        let is_eldest = eldest
            .is_some_and(|own| own.source == dataset.source && own.position == dataset.position);
        Named { name: if is_eldest { text.clone() } else { with_tag(&dataset) }, dataset }
    });
    Ok(named.collect())
}

/// The tables that one user means by these names, in lower case. A name with its tag always works.
pub fn resolve(names: &[String], find_readable: Find<'_>) -> Result<Vec<Named>> {
    let untagged = names.iter().filter_map(|name| Some(name.rsplit_once(BEFORE_TAG)?.0.to_owned()));
    let stored: Vec<_> = untagged.chain(names.iter().cloned()).collect();
    let candidates = find_readable(Selection::Named(&stored))?;
    let tagged: HashMap<_, _> = candidates.iter().map(|own| (with_tag(own), own)).collect();
    let named = names.iter().filter_map(|name| {
        let dataset = eldest(name, &candidates).or(tagged.get(name).copied())?;
        Some(Named { name: name.clone(), dataset: dataset.clone() })
    });
    Ok(named.collect())
}
