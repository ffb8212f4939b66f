"""LlamaIndex's nodes on their way into and out of a scope."""

from collections.abc import Callable, Sequence
from typing import Any

from llama_index.core.schema import BaseNode, NodeRelationship, RelatedNodeInfo

from ._guard import Guard, detached

# The copy that a vector store filters on has LlamaIndex's own values under these names.
OVERWRITTEN = ("document_id", "doc_id", "ref_doc_id", "_node_content", "_node_type")


def stamped(guard: Guard, nodes: Sequence[BaseNode]) -> list[BaseNode]:
    """Copies with the scope's values, which stay out of the text for models."""
    copies = []
    for node, added in zip(nodes, guard.additions([node.metadata for node in nodes]), strict=True):
        changes = {
            "metadata": detached(node.metadata) | added,
            "excluded_embed_metadata_keys": [*node.excluded_embed_metadata_keys, *added],
            "excluded_llm_metadata_keys": [*node.excluded_llm_metadata_keys, *added],
        }
        copies.append(node.model_copy(update=changes))
    return copies


def shown(guard: Guard, node: BaseNode, is_hidden: Callable[[str], bool]) -> BaseNode:
    """A copy without links to nodes outside the scope. A link holds its target's metadata."""
    if guard.scope.is_unrestricted:
        return node

    def stays(link: RelatedNodeInfo) -> bool:
        # Links are made before their targets get the scope's values.
        if link.metadata and not guard.may_read(guard.scope.values | link.metadata):
            return False
        return not is_hidden(link.node_id)

    links: dict[NodeRelationship, Any] = {}
    for kind, linked in node.relationships.items():
        if isinstance(linked, list):
            links[kind] = list(filter(stays, linked))
        elif stays(linked):
            links[kind] = linked
        elif kind == NodeRelationship.SOURCE:
            links[kind] = RelatedNodeInfo(node_id=linked.node_id)
    return node.model_copy(update={"metadata": detached(node.metadata), "relationships": links})
