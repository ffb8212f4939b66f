use filterc_backend::Spec;

/// The only list of targets.
pub const ALL: &[Spec] = &[
    filterc_sql::targets::SQLITE,
    filterc_sql::targets::SQLITE_INDEXED,
    filterc_sql::targets::POSTGRES,
    filterc_sql::targets::DUCKDB,
    #[cfg(feature = "tantivy")]
    filterc_tantivy::TARGET,
    filterc_qdrant::DERIVED,
    filterc_qdrant::NATIVE,
    filterc_mongodb::TARGET,
    filterc_opensearch::DERIVED,
    filterc_opensearch::NATIVE,
    filterc_chroma::DERIVED,
    filterc_chroma::NATIVE,
    filterc_lancedb::TARGET,
];

/// The target with this name.
pub fn find(name: &str) -> Option<&'static Spec> {
    ALL.iter().find(|spec| spec.name == name)
}
