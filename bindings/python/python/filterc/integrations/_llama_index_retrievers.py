"""Refuses the keywords that LlamaIndex's retriever would ignore, such as `filter` for `filters`."""

import functools
import inspect
from collections.abc import Callable, Collection
from typing import Any

from llama_index.core import chat_engine
from llama_index.core.query_engine import RetrieverQueryEngine
from llama_index.core.retrievers import VectorIndexRetriever

from ._common import refuse_keywords


def check_keywords(query_keywords: Callable[[Any], Collection[str] | None]) -> None:
    """The index makes the retriever, so the check sits in its constructor.

    `query_keywords` gives those of a vector store, or None for one that is not wrapped.
    """
    stock = VectorIndexRetriever.__init__

    @functools.wraps(stock)
    def checked(self: Any, index: Any, *args: Any, **kwargs: Any) -> None:
        known = query_keywords(getattr(index, "vector_store", None))
        if known is not None:
            if unknown := sorted(kwargs.keys() - _known_keywords()):
                raise TypeError(f"a retriever takes no {', '.join(unknown)}; a filter is `filters`")
            refuse_keywords("vector_store_kwargs", kwargs.get("vector_store_kwargs") or {}, known)
        stock(self, index, *args, **kwargs)

    VectorIndexRetriever.__init__ = checked  # type: ignore[method-assign]


@functools.cache
def _known_keywords() -> set[str]:
    """`as_query_engine` and `as_chat_engine` hand all their keywords to the retriever too."""
    takers: list[Any] = [
        VectorIndexRetriever.__init__,
        RetrieverQueryEngine.from_args,
        chat_engine.ContextChatEngine.from_defaults,
        chat_engine.CondensePlusContextChatEngine.from_defaults,
        chat_engine.CondenseQuestionChatEngine.from_defaults,
        chat_engine.SimpleChatEngine.from_defaults,
    ]
    names = {name for taker in takers for name in inspect.signature(taker).parameters}
    return names | {"vector_store_kwargs"}
