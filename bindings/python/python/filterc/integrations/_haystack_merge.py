"""Makes `FilterPolicy.MERGE` join filters in filterc's language.

A retriever merges before it calls its store, and keeps only the second of two filters that it does
not recognise. The helpers of that merge are the one place that every retriever passes. Two of
Haystack's own filters are merged as before.
"""

from collections.abc import Callable, Mapping
from typing import Any

from haystack.document_stores.types import filter_policy

from ._common import require
from ._haystack_filters import read_filters

_COMBINERS = (
    "combine_two_logical_filters",
    "combine_init_comparison_and_runtime_logical_filters",
    "combine_runtime_comparison_and_init_logical_filters",
)


def install() -> None:
    require(filter_policy, "is_comparison_filter", "is_logical_filter", *_COMBINERS)
    helpers = vars(filter_policy)
    is_comparison = helpers["is_comparison_filter"]
    is_logical = helpers["is_logical_filter"]

    def is_theirs(filter: Any) -> bool:
        return isinstance(filter, Mapping) and (is_comparison(filter) or is_logical(filter))

    def joining(stock: Callable[..., Any]) -> Callable[..., Any]:
        def combine(first: Any, second: Any, *rest: Any) -> Any:
            if is_theirs(first) and is_theirs(second):
                return stock(first, second, *rest)
            both = read_filters(first).translated() & read_filters(second).translated()
            return both.to_dict()

        return combine

    helpers["is_comparison_filter"] = lambda filter: is_theirs(filter) and is_comparison(filter)
    helpers["is_logical_filter"] = lambda filter: not is_theirs(filter) or is_logical(filter)
    for name in _COMBINERS:
        helpers[name] = joining(helpers[name])
