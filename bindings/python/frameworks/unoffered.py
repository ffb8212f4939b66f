"""The public members of each store that its wrapper refuses. The histories play the others."""

_FROM_TEXTS = "from_texts afrom_texts from_documents afrom_documents"


def _split(names: dict[str, str], common: str = "") -> dict[str, list[str]]:
    return {store: f"{own} {common}".split() for store, own in names.items()}


LANGCHAIN = _split(
    {
        "InMemoryStore": "",
        "InMemoryVectorStore": "dump load",
        "PGVector": """
            create_collection acreate_collection get_collection aget_collection delete_collection
            adelete_collection create_tables_if_not_exists acreate_tables_if_not_exists drop_tables
            adrop_tables create_vector_extension acreate_vector_extension from_embeddings
            afrom_embeddings from_existing_index afrom_existing_index distance_strategy
            connection_string_from_db_params get_connection_string""",
        "PGVectorStore": """
            create create_sync get aget get_table_name apply_hybrid_search_index
            aapply_hybrid_search_index apply_vector_index aapply_vector_index drop_vector_index
            adrop_vector_index is_valid_index ais_valid_index reindex areindex""",
        "QdrantVectorStore": """
            CONTENT_KEY METADATA_KEY SPARSE_VECTOR_NAME VECTOR_NAME client construct_instance
            from_existing_collection sparse_embeddings""",
        "Chroma": """
            add_images encode_image delete_collection reset_collection fork get hybrid_search
            similarity_search_by_image similarity_search_by_image_with_relevance_score
            similarity_search_with_vectors update_document update_documents""",
        "LanceDB": "add_images encode_image create_index get_table results_to_docs",
        "MongoDBAtlasVectorSearch": """
            bulk_embed_and_insert_texts close collection create_vector_search_index
            from_connection_string""",
        "OpenSearchVectorSearch": """
            create_index delete_index index_exists from_embeddings afrom_embeddings
            configure_search_pipelines get_search_pipeline_info search_pipeline_exists""",
    },
    _FROM_TEXTS,
)

LLAMA_INDEX = _split(
    {
        "SimpleVectorStore": "get from_namespaced_persist_dir from_persist_dir from_persist_path",
        "PGVectorStore": "close from_params",
        "SimpleDocumentStore": "from_dict from_persist_dir from_persist_path",
    },
    "to_dict",
)

HAYSTACK = _split(
    {
        "InMemoryDocumentStore": "storage save_to_disk load_from_disk",
        "PgvectorDocumentStore": "delete_table delete_table_async",
    },
    "from_dict",
)
