"""The hashes by which LlamaIndex tells whether a source document has changed.

A hash has no metadata, and two tenants may well have a source of the same name. So the docstore's
entry for a source holds one hash for each scope, beside that scope's plain values.
"""

from typing import Any

from ._guard import Guard

Entry = dict[str, Any]

BY_SCOPE = "filterc_v1"
# Equal to no document's hash, so a refresh deletes the scope's old nodes and inserts new ones.
OUTDATED = "outdated"


def own_hash(guard: Guard, entry: Entry) -> str | None:
    """For a source. Without a hash of its own, a scope may still have nodes of it."""
    hashes = entry.get(BY_SCOPE, {})
    if guard.digest in hashes:
        own: str = hashes[guard.digest]["hash"]
        return own
    if any(_overlaps(guard, each) for each in hashes.values()):
        return OUTDATED
    return OUTDATED if entry and not hashes else None


def with_hash(guard: Guard, entry: Entry, new: str | None) -> Entry | None:
    """The entry after the scope has set its hash, or with None removed it."""
    hashes = dict(entry.get(BY_SCOPE, {}))
    if entry and not hashes:
        # It was written without a scope, so the source may be any tenant's.
        hashes[""] = {"hash": OUTDATED, "values": {}}
    for digest, each in hashes.items():
        if _overlaps(guard, each):
            hashes[digest] = each | {"hash": OUTDATED}
    hashes.pop(guard.digest, None)
    if new is not None:
        hashes[guard.digest] = {"hash": new, "values": guard.scope.values}
    return {"doc_hash": OUTDATED, BY_SCOPE: hashes} if hashes else None


def has_other_tenants(guard: Guard, entry: Entry) -> bool:
    return not all(_overlaps(guard, each) for each in entry.get(BY_SCOPE, {}).values())


def _overlaps(guard: Guard, other: Entry) -> bool:
    """Whether both scopes may have written the same nodes, as a tenant and its user may."""
    values = guard.scope.values
    return all(values[name] == other["values"][name] for name in values.keys() & other["values"])
