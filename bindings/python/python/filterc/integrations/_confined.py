"""Which of a store's own filters may run inside a scope.

Engines run a filter on every tenant's records. One that reads another record, or that fails on
some values, would tell of them although no hit does.
"""

import re
from collections.abc import Mapping

from ._requests import untranslatable

STRING = r"'(?:[^'\\]|'')*'"
LITERAL = rf"(?:{STRING}|-?\d+(?:\.\d+)?\b|true\b|false\b)"
NAME = r"(?:[^\W\d]\w*\b|`[^`\\]+`)"
SQL_TEST = (
    rf"(?:[<>!=]?=|<>|[<>])\s*{LITERAL}"
    rf"|(?:NOT\s+)?I?LIKE\s*{STRING}"
    rf"|(?:NOT\s+)?IN\s*\(\s*{LITERAL}(?:\s*,\s*{LITERAL})*\s*\)"
    rf"|(?:NOT\s+)?BETWEEN\s*{LITERAL}\s*AND\s*{LITERAL}"
    r"|IS\s+(?:NOT\s+)?NULL\b"
)
SQL_PART = re.compile(
    r"\s+|--[^\r\n]*|[()]|(?:AND|OR|NOT)\b"
    rf"|(?P<column>{NAME}(?:\.{NAME})*)\s*(?P<test>{SQL_TEST})",
    re.IGNORECASE,
)

GROUPS = {"bool": ("must", "filter", "should", "must_not"), "constant_score": ("filter",)}
GROUPS |= {"nested": ("query",)}
CLAUSES = {"term", "terms", "range", "exists", "ids", "prefix", "wildcard", "regexp"}
CLAUSES |= {"match", "match_phrase", "match_all", "match_none", "geo_distance", "geo_bounding_box"}
# These choose among the terms of the whole index.
SETTINGS_ON_OTHERS = {"fuzziness", "rewrite"}


def check_sql(sql: str, numeric_columns: set[str]) -> None:
    """`numeric_columns` are the paths of numbers and booleans."""
    position = 0
    while position < len(sql):
        part = SQL_PART.match(sql, position)
        if part is None:
            raise untranslatable(
                "inside a scope, LanceDB's SQL may only compare columns with values, since it "
                f"runs on every tenant's rows; found {sql[position : position + 40]!r}"
            )
        literals = re.findall(LITERAL, part["test"] or "", re.IGNORECASE)
        is_textual = all(literal.startswith("'") for literal in literals)
        if not is_textual and part["column"].replace("`", "") not in numeric_columns:
            raise untranslatable(
                f"inside a scope, {part['column']} may only be compared with strings, since "
                "LanceDB would cast every tenant's values"
            )
        position = part.end()


def check_opensearch(clauses: object) -> None:
    for clause in clauses if isinstance(clauses, list | tuple) else [clauses]:
        if not isinstance(clause, Mapping):
            raise untranslatable("inside a scope, an OpenSearch clause must be a mapping")
        for kind, body in clause.items():
            if not isinstance(body, Mapping) or (kind not in GROUPS and kind not in CLAUSES):
                raise _on_others(kind)
            for key, value in body.items():
                if key in GROUPS.get(kind, ()):
                    check_opensearch(value)
                elif isinstance(value, Mapping) and (named := SETTINGS_ON_OTHERS & value.keys()):
                    raise _on_others(f"{kind} with {min(named)}")
                elif isinstance(value, Mapping) and (kind in GROUPS or kind == "terms"):
                    # A look-up, or `inner_hits` with its scripts.
                    raise _on_others(f"{kind} with a mapping for {key}")


def _on_others(name: str) -> Exception:
    return untranslatable(
        f"inside a scope, OpenSearch's `{name}` is refused, since it may depend on other tenants' "
        f"records; use one of {', '.join(sorted(CLAUSES | GROUPS.keys()))}"
    )
