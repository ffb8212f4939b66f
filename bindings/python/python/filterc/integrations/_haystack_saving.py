"""Saves a scope with its store, among the store's own parameters.

Retrievers load a store through its stock class, so that learns to wrap it again. In a program that
has not imported the wrapper, the unknown parameter is an error, so no store loses its scope.
"""

import json
from collections.abc import Callable
from typing import Any

from .. import Filter, Scope
from ._common import full_name

_PARAMETER = "filterc_scope"


def saved(store: Any, known: type, scope: Scope) -> dict[str, Any]:
    stock = type(store)
    if stock is not known:
        raise NotImplementedError(
            f"filterc cannot save a scope with {full_name(stock)}, which may load without it"
        )
    # As text, which no loader takes for a component.
    filter = None if scope.is_unrestricted else scope.filter.to_json()
    text = json.dumps({"filter": filter, "schemas": list(map(json.loads, scope._schemas))})
    data: dict[str, Any] = store.to_dict()
    return data | {"init_parameters": data["init_parameters"] | {_PARAMETER: text}}


def load_scopes(stock: Any, wrap: Callable[[Any, Scope], Any]) -> None:
    own = stock.from_dict.__func__

    def from_dict(cls: type, data: dict[str, Any]) -> Any:
        parameters = dict(data.get("init_parameters", {}))
        if _PARAMETER not in parameters:
            return own(cls, data)
        scope = _scope(json.loads(parameters.pop(_PARAMETER)))
        return wrap(own(cls, data | {"init_parameters": parameters}), scope)

    stock.from_dict = classmethod(from_dict)


def _scope(saved: dict[str, Any]) -> Scope:
    filter = saved["filter"]
    scope = Scope.unrestricted() if filter is None else Scope(Filter.from_json(filter))
    for schema in saved["schemas"]:
        scope = scope.narrow(Scope.unrestricted(schema=schema))
    return scope
