//! The peer has a typed field per metadata field: terms for keywords, fast fields for ranges.

use std::ops::Bound::{Excluded, Included, Unbounded};

use filterc::schema::TimestampFormat;
use filterc_tantivy::FilterField;
use tantivy::query::{
    AllQuery, BooleanQuery, EnableScoring, ExistsQuery, Occur, RangeQuery, TermQuery, TermSetQuery,
};
use tantivy::schema::{FAST, IndexRecordOption, STRING, Schema};
use tantivy::{Index, TantivyDocument, Term};

use crate::Result;
use crate::data::{APRIL, Collection, MARCH, NOW, Query, long_list};
use crate::measure::{compare, peer_and_ours};

type Boxed = Box<dyn tantivy::query::Query>;

fn seconds(text: &str) -> i64 {
    TimestampFormat::of(text).and_then(|format| format.parse(text)).unwrap_or_default() / 1_000_000
}

fn hand_written(query: Query, schema: &Schema) -> Result<Boxed> {
    let terms = |name, values: &[&str]| -> Result<Boxed> {
        let field = schema.get_field(name)?;
        let term = |value: &&str| {
            Box::new(TermQuery::new(Term::from_field_text(field, value), IndexRecordOption::Basic))
                as Boxed
        };
        Ok(Box::new(BooleanQuery::union(values.iter().map(term).collect())))
    };
    let number =
        |name, value| schema.get_field(name).map(|field| Term::from_field_i64(field, value));
    let time = |name, text| number(name, seconds(text));
    Ok(match query {
        Query::Equality => terms("team", &["team-7"])?,
        Query::In => terms("team", &["team-7", "team-21", "team-35"])?,
        Query::InTags => terms("tags", &["tag-7", "tag-21"])?,
        Query::NumberRange => {
            Box::new(RangeQuery::new(Excluded(number("amount", 980_000)?), Unbounded))
        }
        Query::DateRange => Box::new(RangeQuery::new(
            Included(time("date", MARCH)?),
            Excluded(time("date", APRIL)?),
        )),
        Query::LongList => {
            let field = schema.get_field("source")?;
            Box::new(TermSetQuery::new(
                long_list().iter().map(|source| Term::from_field_text(field, source)),
            ))
        }
        Query::Freshness => {
            let without = |base: Boxed, excluded: Boxed| {
                Box::new(BooleanQuery::new(vec![(Occur::Must, base), (Occur::MustNot, excluded)]))
            };
            let missing = without(
                Box::new(AllQuery),
                Box::new(ExistsQuery::new("okf_stale_after".into(), false)),
            );
            let later =
                Box::new(RangeQuery::new(Excluded(time("okf_stale_after", NOW)?), Unbounded));
            without(
                Box::new(BooleanQuery::union(vec![missing, later])),
                terms("okf_status", &["draft"])?,
            )
        }
    })
}

pub fn run(collection: &Collection) -> Result<()> {
    let mut schema = Schema::builder();
    let ours = FilterField::add_to(&mut schema);
    let keywords = ["team", "tags", "okf_status", "source"]
        .map(|name| (name, schema.add_text_field(name, STRING)));
    let numbers =
        ["amount", "date", "okf_stale_after"].map(|name| (name, schema.add_i64_field(name, FAST)));
    let schema = schema.build();
    let index = Index::create_in_ram(schema.clone());
    let mut writer = index.writer_with_num_threads(1, 2_000_000_000)?;
    for metadata in &collection.documents {
        let mut document = TantivyDocument::new();
        ours.write(&mut document, metadata);
        for (name, field) in keywords {
            let value = &metadata.as_value()[name];
            let items = value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice);
            items
                .iter()
                .filter_map(|item| item.as_str())
                .for_each(|text| document.add_text(field, text));
        }
        for (name, field) in numbers {
            let value = &metadata.as_value()[name];
            value
                .as_i64()
                .or(value.as_str().map(seconds))
                .into_iter()
                .for_each(|number| document.add_i64(field, number));
        }
        writer.add_document(document)?;
    }
    writer.commit()?;
    let searcher = index.reader()?.searcher();

    for query in Query::ALL {
        let all = [hand_written(query, &schema)?, ours.compile(&query.filter()?)];
        // Visits every match; counting could be answered from the term dictionary.
        compare("tantivy", query.name(), peer_and_ours(all.len()), |at| {
            let (weight, mut count) =
                (all[at].weight(EnableScoring::disabled_from_searcher(&searcher))?, 0);
            for segment in searcher.segment_readers() {
                weight.for_each_no_score(segment, &mut |docs| count += docs.len() as u64)?;
            }
            Ok(count)
        })?;
    }
    Ok(())
}
