"""A MongoDB-like filter language for document metadata, with one meaning on every engine."""

from ._errors import Diagnostic, DocumentError, FilterError, Fix
from ._explanation import Clause, Counts, Explanation
from ._filter import Filter
from ._targets import (
    Condition,
    DuckDB,
    Postgres,
    Qdrant,
    QdrantNative,
    Setup,
    Sqlite,
    Target,
    targets,
)
from ._tool import Tool, infer_schema

__all__ = [
    "Clause",
    "Condition",
    "Counts",
    "Diagnostic",
    "DocumentError",
    "DuckDB",
    "Explanation",
    "Filter",
    "FilterError",
    "Fix",
    "Postgres",
    "Qdrant",
    "QdrantNative",
    "Setup",
    "Sqlite",
    "Target",
    "Tool",
    "infer_schema",
    "targets",
]
