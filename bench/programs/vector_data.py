"""Seeded vectors and texts, and an embedding endpoint that knows them."""

import json
import socket
import subprocess
import sys
import threading
from collections.abc import Iterator
from typing import Any

import numpy as np

DIMENSIONS, TOPICS, LATENT, QUERIES = 384, 200, 48, 50
BUCKETS = 1000


def draw(count: int, seed: int) -> tuple[Any, Any]:
    """Small whole numbers that cluster by topic, as embeddings do, and each row's topic."""
    world, random = np.random.default_rng(0), np.random.default_rng(seed)
    centres = world.standard_normal((TOPICS, LATENT), np.float32)
    axes = world.standard_normal((LATENT, DIMENSIONS), np.float32)
    topics = random.integers(TOPICS, size=count)
    latent = centres[topics] + random.standard_normal((count, LATENT), np.float32)
    noise = 4 * random.standard_normal((count, DIMENSIONS), np.float32)
    return np.rint(2 * (latent @ axes + noise)), topics


def unit(vectors: Any) -> Any:
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)


def queries() -> Any:
    return unit(draw(QUERIES, seed=1)[0])


def batches(count: int) -> Iterator[tuple[range, Any, list[dict[str, int]]]]:
    """Ids, vectors and metadata. `bucket` is independent of the vector, and `topic` is not."""
    for start in range(0, count, 50_000):
        ids = range(start, min(count, start + 50_000))
        vectors, topics = draw(len(ids), seed=2 + start)
        buckets = np.random.default_rng(start).integers(BUCKETS, size=len(ids))
        pairs = zip(buckets.tolist(), topics.tolist(), strict=True)
        yield ids, vectors, [{"bucket": bucket, "topic": topic} for bucket, topic in pairs]


def vocabulary() -> list[str]:
    """Made-up words, the commonest first."""
    random = np.random.default_rng(0)
    syllables = [first + second for first in "bdfghklmnprstwz" for second in "aeiou"]
    words = ("".join(random.choice(syllables, size=random.integers(3, 5))) for _ in range(40_000))
    return list(dict.fromkeys(words))[:30_000]


def texts(count: int, length: int, seed: int) -> list[str]:
    """Of about `length` words each, whose frequencies follow Zipf's law."""
    words, random = np.array(vocabulary()), np.random.default_rng(seed)
    weights = 1 / (np.arange(len(words)) + 3)
    drawn = random.choice(len(words), size=(count, 3 * length // 2), p=weights / weights.sum())
    lengths = random.integers(length // 2, 3 * length // 2 + 1, size=count)
    return [" ".join(words[row[:own]]) for row, own in zip(drawn, lengths, strict=True)]


def read_message(stream: Any) -> bytes:
    """The body of the next HTTP request or response; empty at the end."""
    length = 0
    while line := stream.readline().strip():
        if line.lower().startswith(b"content-length:"):
            length = int(line[15:])
    return bytes(stream.read(length))


class Endpoint:
    """Embeds the text `7` as the seventh query, in a process of its own."""

    def __init__(self) -> None:
        self.process = subprocess.Popen([sys.executable, __file__], stdout=subprocess.PIPE)
        assert self.process.stdout
        port = int(self.process.stdout.readline())
        self.url = f"http://127.0.0.1:{port}/v1"
        self.stream = socket.create_connection(("127.0.0.1", port)).makefile("rwb")

    def __enter__(self) -> "Endpoint":
        return self

    def __exit__(self, *_: object) -> None:
        self.process.kill()

    def embed(self, query: int) -> Any:
        body = b'{"input": ["%d"]}' % query
        self.stream.write(b"POST / HTTP/1.1\r\ncontent-length: %d\r\n\r\n%b" % (len(body), body))
        self.stream.flush()
        return np.array(json.loads(read_message(self.stream))["data"][0]["embedding"], np.float32)


def serve() -> None:
    bodies = [json.dumps({"data": [{"index": 0, "embedding": row}]}) for row in queries().tolist()]
    answers = [f"HTTP/1.1 200 OK\r\ncontent-length: {len(b)}\r\n\r\n{b}".encode() for b in bodies]

    def answer(connection: socket.socket) -> None:
        stream = connection.makefile("rb")
        while body := read_message(stream):
            text = json.loads(body)["input"][0]
            connection.sendall(answers[int(text) if text.isdigit() else 0])

    listener = socket.create_server(("127.0.0.1", 0))
    print(listener.getsockname()[1], flush=True)
    while True:
        threading.Thread(target=answer, args=(listener.accept()[0],), daemon=True).start()


if __name__ == "__main__":
    serve()
