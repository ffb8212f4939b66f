"""A MongoDB-like filter language for document metadata, with one meaning on every engine."""

from ._comparison import Comparison, Relation
from ._errors import (
    Diagnostic,
    DocumentError,
    FilterError,
    FilterWarning,
    Fix,
    OverBudgetError,
    ScopeError,
    ScopeWarning,
    UntranslatableError,
)
from ._explanation import Clause, Counts, Explanation
from ._filter import Filter
from ._index import Index
from ._scope import Scope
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
from ._translate import Dialect, Difference, Translation, translate

__all__ = [
    "Clause",
    "Comparison",
    "Condition",
    "Counts",
    "Diagnostic",
    "Dialect",
    "Difference",
    "DocumentError",
    "DuckDB",
    "Explanation",
    "Filter",
    "FilterError",
    "FilterWarning",
    "Fix",
    "Index",
    "OverBudgetError",
    "Postgres",
    "Qdrant",
    "QdrantNative",
    "Scope",
    "ScopeError",
    "ScopeWarning",
    "Setup",
    "Relation",
    "Sqlite",
    "Target",
    "Tool",
    "Translation",
    "UntranslatableError",
    "infer_schema",
    "targets",
    "translate",
]
