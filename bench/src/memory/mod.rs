//! Filters in memory. Each contender has the documents in its own best form, and gives a bitset.

mod columns;
mod contender;
mod datalogic;
mod values;
mod wirefilter;

use std::time::Instant;

use filterc::Canonical;
use filterc_memory::{Index, Prepared};

use crate::Result;
use crate::data::{Collection, Query};
use crate::measure::compare;
use contender::{Contender, bitset};

/// datalogic-rs goes through a long list for every document, which takes minutes beyond this.
const DATALOGIC_LONG_LIST: usize = 200_000;

pub fn run(Collection { documents, .. }: &Collection) -> Result<()> {
    let texts: Vec<_> = documents.iter().map(Canonical::to_string).collect();
    let prepared: Vec<_> = documents.iter().map(Prepared::new).collect();
    let mut index = Index::new();
    let start = Instant::now();
    documents.iter().for_each(|document| _ = index.insert(document));
    let inserting = start.elapsed();
    let columns = columns::Columns::new(documents);
    let arena = datalogic_rs::bumpalo::Bump::new();
    let scheme = wirefilter::scheme()?;
    let logic_documents = datalogic::documents(&texts, &arena)?;
    let contexts = wirefilter::documents(documents, &scheme)?;

    for query in
        [Query::Equality, Query::InTags, Query::DateRange, Query::Freshness, Query::LongList]
    {
        let filter = query.filter()?;
        let matcher = filter.matcher();
        let mut contenders: Vec<(&str, Contender<'_>)> = vec![
            ("hand-written on `Value`", values::hand_written(query, documents)),
            ("ours on `Value`", Box::new(|| bitset(documents, |one| matcher.matches(one)))),
            ("wirefilter", wirefilter::contender(query, &scheme, &contexts)?),
            ("ours on `Prepared`", Box::new(|| bitset(&prepared, |one| matcher.matches(one)))),
            ("hand-written columns", columns.contender(query)),
            ("our `Index`", Box::new(|| index.select(&filter).into_words())),
        ];
        if !matches!(query, Query::LongList) || documents.len() <= DATALOGIC_LONG_LIST {
            contenders.push(("datalogic-rs", datalogic::contender(query, &logic_documents)?));
        }
        let names: Vec<_> = contenders.iter().map(|(name, _)| *name).collect();
        compare("memory", query.name(), &names, |at| Ok(contenders[at].1()))?;
    }

    let each = |total: usize| total / documents.len().max(1);
    println!(
        "\nA document has {} bytes as JSON and {} in the index, and takes {} ns to insert.",
        each(texts.iter().map(String::len).sum()),
        each(index.memory_usage()),
        each(inserting.as_nanos() as usize),
    );
    Ok(())
}
