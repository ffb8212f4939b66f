"""The benchmark's documents in the shapes in which RAG systems export them."""

import json
import random
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

Document = dict[str, Any]

WORDS = (
    "die der und für Vertrag Kündigung gemäß Absatz Rechnung über Mitarbeiter Urlaub wird nach "
    "dem innerhalb Frist Zahlung the of and agreement shall payment within notice policy 2024 30"
).split()
CITIES = ["Köln", "München", "Düsseldorf", "Nürnberg", "Bonn", "Gießen", "Ulm", "Lübeck"]
# Long documents are fewer, so that each file has about the same size.
FEWER_WITH_TEXT, FEWER_WITH_VECTOR = 5, 40


class Shape(NamedTuple):
    name: str
    write: Callable[[list[Document]], str]
    is_array: bool = False
    payload_key: str | None = None


def chunk_text(dice: random.Random) -> str:
    """About 900 bytes in five paragraphs."""
    return "\n".join(" ".join(dice.choices(WORDS, k=28)) + "." for _ in range(5))


def with_text(documents: list[Document]) -> list[Document]:
    dice = random.Random(1)
    return [{"text": chunk_text(dice), **each} for each in documents[::FEWER_WITH_TEXT]]


def with_umlauts(documents: list[Document]) -> list[Document]:
    dice = random.Random(1)
    return [{**each, "city": dice.choice(CITIES), "größe": "mäßig"} for each in documents]


def with_vector(documents: list[Document]) -> list[Document]:
    dice = random.Random(1)
    fewer = documents[::FEWER_WITH_VECTOR]
    return [{**each, "vector": [dice.gauss(0, 0.05) for _ in range(384)]} for each in fewer]


def as_langchain(documents: list[Document]) -> list[Document]:
    return [{"page_content": each.pop("text"), "metadata": each} for each in with_text(documents)]


def compact_lines(documents: list[Document]) -> str:
    encode = json.JSONEncoder(ensure_ascii=False, separators=(",", ":")).encode
    return "".join(encode(each) + "\n" for each in documents)


def python_lines(documents: list[Document]) -> str:
    return "".join(json.dumps(each) + "\n" for each in documents)


SHORT_LINES = Shape("short lines", compact_lines)
SHAPES = [
    SHORT_LINES,
    Shape("short lines with `\\u` escapes", lambda rows: python_lines(with_umlauts(rows))),
    Shape("lines with chunk text", lambda rows: compact_lines(with_text(rows))),
    Shape("the same with `\\u` escapes", lambda rows: python_lines(with_text(rows))),
    Shape(
        "the same, `--payload-key`",
        lambda rows: python_lines(as_langchain(rows)),
        False,
        "metadata",
    ),
    Shape("lines with a vector", lambda rows: python_lines(with_vector(rows))),
    Shape(
        "an array with chunk text",
        lambda rows: json.dumps(with_text(rows), ensure_ascii=False),
        True,
    ),
    Shape("an indented array", lambda rows: json.dumps(rows, indent=2), True),
]


def read(path: Path) -> list[Document]:
    with path.open() as lines:
        return [json.loads(line) for line in lines]
