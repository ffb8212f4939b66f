//! Tantivy beyond the cases: segments, merges, deletes and scores.

use filterc::{Canonical, Filter};
use filterc_conformance::generate::Scenario;
use filterc_conformance::reference;
use filterc_tantivy::FilterField;
use serde_json::{Value, json};
use tantivy::collector::{Count, DocSetCollector, TopDocs};
use tantivy::indexer::NoMergePolicy;
use tantivy::query::{Query, TermQuery};
use tantivy::schema::{FAST, INDEXED, IndexRecordOption, Schema, TEXT};
use tantivy::{DocAddress, Index, IndexWriter, Searcher, TantivyDocument, Term};

fn index(documents: &[Value], segment_size: usize) -> IndexWriter {
    let mut schema = Schema::builder();
    let (id, body) =
        (schema.add_u64_field("id", FAST | INDEXED), schema.add_text_field("body", TEXT));
    let field = FilterField::add_to(&mut schema);
    let mut writer: IndexWriter =
        Index::create_in_ram(schema.build()).writer_with_num_threads(1, 20_000_000).unwrap();
    writer.set_merge_policy(Box::new(NoMergePolicy));
    for (at, metadata) in documents.iter().enumerate() {
        let mut document = TantivyDocument::new();
        document.add_u64(id, at as u64);
        document
            .add_text(body, if at % 7 == 0 { "rare ".repeat(1 + at % 5) } else { "common".into() });
        field.write(&mut document, &Canonical::new(metadata.clone()).unwrap());
        writer.add_document(document).unwrap();
        if (at + 1) % segment_size == 0 {
            writer.commit().unwrap();
        }
    }
    writer.commit().unwrap();
    writer
}

fn id_of(searcher: &Searcher, address: DocAddress) -> usize {
    searcher
        .segment_reader(address.segment_ord)
        .fast_fields()
        .u64("id")
        .unwrap()
        .first(address.doc_id)
        .unwrap() as usize
}

#[test]
fn answers_stay_exact_across_segments_deletes_and_merges() {
    let scenarios: Vec<_> = Scenario::stream(5).take(40).collect();
    let documents: Vec<_> =
        scenarios.iter().flat_map(|scenario| scenario.documents.clone()).collect();
    let mut writer = index(&documents, 128);
    let index = writer.index().clone();
    let field = FilterField::open(&index.schema()).unwrap();
    let check = |is_alive: fn(&usize) -> bool, segments: usize| {
        let searcher = index.reader().unwrap().searcher();
        assert_eq!(searcher.segment_readers().len(), segments);
        for filter in scenarios.iter().flat_map(|scenario| &scenario.filters) {
            let query = field.compile(&Filter::from_value(filter).unwrap());
            let (found, count) = searcher.search(&query, &(DocSetCollector, Count)).unwrap();
            let mut ids: Vec<_> =
                found.into_iter().map(|address| id_of(&searcher, address)).collect();
            ids.sort_unstable();
            let expected: Vec<_> =
                reference::select(filter, &documents).into_iter().filter(is_alive).collect();
            assert_eq!((count, ids), (expected.len(), expected), "{filter}");
        }
    };
    check(|_| true, 3);
    for id in (0..documents.len() as u64).step_by(3) {
        writer.delete_term(Term::from_field_u64(index.schema().get_field("id").unwrap(), id));
    }
    writer.commit().unwrap();
    check(|id| id % 3 != 0, 3);
    writer.merge(&index.searchable_segment_ids().unwrap()).wait().unwrap();
    check(|id| id % 3 != 0, 1);
}

#[test]
fn a_filter_leaves_the_scores_of_a_text_query_alone() {
    let documents: Vec<_> = (0..1000).map(|n| json!({"n": n, "even": n % 2 == 0})).collect();
    let index = index(&documents, 600).index().clone();
    let (searcher, field) =
        (index.reader().unwrap().searcher(), FilterField::open(&index.schema()).unwrap());
    let text = || {
        Box::new(TermQuery::new(
            Term::from_field_text(index.schema().get_field("body").unwrap(), "rare"),
            IndexRecordOption::WithFreqs,
        ))
    };
    let ranked = |query: &dyn Query| {
        searcher.search(query, &TopDocs::with_limit(1000).order_by_score()).unwrap()
    };

    for text_form in ["even = true", "n > 130 and n != 700 and n < 900"] {
        let filter = Filter::parse(text_form).unwrap();
        let passes = |address| filter.matcher().matches(&documents[id_of(&searcher, address)]);
        let (kept, dropped): (Vec<_>, Vec<_>) =
            ranked(&*text()).into_iter().partition(|(_, address)| passes(*address));
        assert_eq!(ranked(&field.restrict(text(), &filter)), kept);

        let query = field.compile(&filter);
        assert!(
            kept.iter()
                .all(|(_, address)| query.explain(&searcher, *address).unwrap().value() == 0.0)
        );
        assert!(dropped.iter().all(|(_, address)| query.explain(&searcher, *address).is_err()));
    }
}

#[test]
fn an_index_without_this_version_of_the_field_does_not_open() {
    assert!(
        FilterField::open(&Schema::builder().build())
            .unwrap_err()
            .to_string()
            .contains("filterc_v1")
    );
}
