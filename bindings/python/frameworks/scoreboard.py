"""Writes the scoreboard and its chart: the required cases on each store, stock and wrapped."""

import json
from collections import Counter
from contextlib import closing
from dataclasses import dataclass
from html import escape
from pathlib import Path
from typing import Any

import haystack_stores
import javascript_stores
import langchain_engines
import langchain_stores
import llama_index_stores
from filterc import testing
from harness import Harness, database

DOCS = Path(__file__).parents[3] / "docs/frameworks"
FAMILIES = (langchain_stores, langchain_engines, llama_index_stores, haystack_stores)
STORES: list[type[Harness]] = [kind for family in FAMILIES for kind in family.STORES]
COLOURS = {"right": "#2e7d32", "silently different": "#c62828", "error": "#9e9e9e"}
Result = dict[str, Any]

PAGE = """# Scoreboard

The {total} required [cases](../targets/conformance.md) that have a valid filter, on each store's
own filters and on the same store wrapped, in [Python](frameworks.md) or
[JavaScript](javascript.md). `scripts/scoreboard` writes this page.

![The table as bars](scoreboard.svg)

| Store | Version | Right | Silently different | Error | Wrapped: right | different | error |
|---|---|--:|--:|--:|--:|--:|--:|
{rows}

**A difference from our rules may be that project's intended meaning**, as SQL's for a missing
field is. It matters to whoever writes one filter for several stores, or lets a model write it.

## One difference each

| Store | The filter | On the document | The store |
|---|---|---|---|
{examples}

## Method

Each filter is translated to the store's own syntax by someone who knows the data: with its
operators for lists, as far as it has any, where a field holds lists; and where it has no "not",
with the opposite operator or a missing field. LangChain.js's memory store takes a function, which
here uses JavaScript's own comparisons.
[The translations](../../bindings/python/frameworks) are short.
An error is any exception, also for a filter that the syntax cannot say. So is, for stock and
wrapped alike, a filter on a field that the store cannot hold, such as one of several types.

The stores on PostgreSQL run on a real server with pgvector, whose collation is English. Qdrant runs
in its client's local mode, which is not the server's engine. No store is wrapped with a
schema. LanceDB is given `prefilter`, and OpenSearch an explicit mapping. MongoDB and OpenSearch run
the filter on a real server that has no vector search, so Atlas's own engine is not measured.
"""


@dataclass
class Score:
    store: Harness
    stock: list[Result]
    wrapped: list[Result]


def valid_cases() -> set[str]:
    """Refusing everything passes just the others."""

    def refuse(filter: str) -> list[int]:
        raise ValueError(filter)

    results = testing.run(lambda documents: None, refuse, level="required").results
    return {result["id"] for result in results if result["outcome"] != "passed"}


def score(store: Harness, valid: set[str]) -> Score:
    def stock_match(filter: str) -> list[int]:
        return store.search(store.store, store.translated(json.loads(filter)), store.count + 1)

    def results(match: testing.Match) -> list[Result]:
        report = testing.run(store.load, match, level="required")
        return [result for result in report.results if result["id"] in valid]

    return Score(store, results(stock_match), results(store.wrapped_match))


def counts(results: list[Result]) -> Counter[str]:
    names = {"passed": "right", "wrong": "silently different"}
    return Counter(names.get(result["outcome"], "error") for result in results)


def row(each: Score) -> str:
    cells = [str(counts(run)[outcome]) for run in (each.stock, each.wrapped) for outcome in COLOURS]
    return f"| {each.store.name} | {each.store.versions()} | {' | '.join(cells)} |"


def example(each: Score) -> str | None:
    wrong = [result for result in each.stock if "document" in result]
    if not wrong:
        return None
    shortest = min(wrong, key=lambda result: len(result["filter"] + str(result["document"])))
    document = shortest["document"]
    verdict = (
        "returns it" if document["index"] in shortest["actual"]["matches"] else "leaves it out"
    )
    metadata = json.dumps(document["metadata"], ensure_ascii=False)
    return f"| {each.store.name} | `{shortest['filter']}` | `{metadata}` | {verdict} |"


def chart(scores: list[Score], total: int) -> str:
    left, width, parts = 350, 450, []
    for at, (outcome, colour) in enumerate(COLOURS.items()):
        x = left + at * 150
        parts.append(f'<rect x="{x}" y="10" width="12" height="12" fill="{colour}"/>')
        parts.append(f'<text x="{x + 18}" y="21">{outcome}</text>')
    for at, each in enumerate(scores):
        top = 40 + at * 48
        parts.append(f'<text x="10" y="{top + 22}">{escape(each.store.name)}</text>')
        for y, label, results in [(top, "stock", each.stock), (top + 19, "wrapped", each.wrapped)]:
            parts.append(f'<text x="{left - 8}" y="{y + 13}" text-anchor="end">{label}</text>')
            start = float(left)
            for outcome, colour in COLOURS.items():
                if count := counts(results)[outcome]:
                    length = width * count / total
                    size = f'width="{length:.1f}" height="17"'
                    parts.append(f'<rect x="{start:.1f}" y="{y}" {size} fill="{colour}"/>')
                    if length > 8 * len(str(count)):
                        place = f'x="{start + 1:.1f}" y="{y + 13}"'
                        parts.append(f'<text {place} fill="#fff">{count}</text>')
                    start += length
    size = f'width="{left + width + 10}" height="{40 + 48 * len(scores)}"'
    head = (
        f'<svg xmlns="http://www.w3.org/2000/svg" {size} font-family="sans-serif" font-size="13">'
    )
    return "\n".join([head, f'<rect {size} fill="#fff"/>', *parts, "</svg>\n"])


def main() -> None:
    valid = valid_cases()
    with database() as url:
        kinds = [kind for kind in STORES if kind.own_language and "with a schema" not in kind.name]
        scores = [score(kind(url), valid) for kind in kinds]
        for in_node in javascript_stores.STORES:
            with closing(in_node(url)) as store:
                scores.append(score(store, valid))
    rows, examples = map(row, scores), filter(None, map(example, scores))
    page = PAGE.format(total=len(valid), rows="\n".join(rows), examples="\n".join(examples))
    (DOCS / "scoreboard.md").write_text(page, encoding="utf-8")
    (DOCS / "scoreboard.svg").write_text(chart(scores, len(valid)), encoding="utf-8")
    print(page)


if __name__ == "__main__":
    main()
