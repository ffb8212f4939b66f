use filterc::schema::Schema;
use filterc::{Canonical, Filter};
use filterc_tantivy::FilterField;
use filterc_targets::Spec;
use tantivy::collector::DocSetCollector;
use tantivy::directory::RamDirectory;
use tantivy::query::Query;
use tantivy::{Index, ReloadPolicy, Searcher, TantivyDocument};

use super::store::check_unencoded;
use super::{EngineError, Settings, Store};
use crate::Failure;
use crate::dirty::DirtyCollection;

/// One segment, so a document's id is its position.
struct InRam {
    field: FilterField,
    searcher: Searcher,
}

/// Tantivy's queries are Rust values, so this harness calls the compiler itself.
pub fn open(_: &'static Spec, _: &Settings) -> Result<Box<dyn Store>, Failure> {
    Ok(Box::new(InRam::build(&[], &[]).map_err(Failure::crashed)?))
}

impl InRam {
    fn build(documents: &[Canonical], unencoded: &[usize]) -> tantivy::Result<Self> {
        let mut schema = tantivy::schema::Schema::builder();
        let field = FilterField::add_to(&mut schema);
        let mut writer = Index::builder()
            .schema(schema.build())
            .single_segment_index_writer(RamDirectory::create(), 1 << 20)?;
        for (position, metadata) in documents.iter().enumerate() {
            let mut document = TantivyDocument::new();
            if !unencoded.contains(&position) {
                field.write(&mut document, metadata);
            }
            writer.add_document(document)?;
        }
        let reader: tantivy::IndexReader =
            writer.finalize()?.reader_builder().reload_policy(ReloadPolicy::Manual).try_into()?;
        Ok(Self { field, searcher: reader.searcher() })
    }

    fn search(&self, query: &dyn Query) -> Result<Vec<usize>, Failure> {
        let found = self.searcher.search(query, &DocSetCollector).map_err(Failure::crashed)?;
        Ok(found.into_iter().map(|address| address.doc_id as usize).collect())
    }
}

impl Store for InRam {
    fn load(&mut self, documents: Vec<Canonical>, _: &Schema) -> Result<(), Failure> {
        *self = Self::build(&documents, &[]).map_err(Failure::crashed)?;
        Ok(())
    }

    fn load_dirty(
        &mut self,
        documents: Vec<Canonical>,
        collection: &DirtyCollection,
    ) -> Result<(), Failure> {
        *self = Self::build(&documents, &collection.unencoded()).map_err(Failure::crashed)?;
        check_unencoded(self.search(&self.field.unencoded())?, collection)
    }

    fn select(&mut self, filter: &Filter) -> Result<Vec<usize>, EngineError> {
        Ok(self.search(&self.field.compile(filter))?)
    }
}
