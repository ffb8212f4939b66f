"""MRR@10 for each search mode, on both stores, with the default model.

    retrieval.py FOLDER_OF_BINARIES CHUNKS.jsonl QUESTIONS.jsonl…

A question is {"query", "source"}.
"""

import json
import re
import subprocess
import sys
import tempfile
from pathlib import Path

from serving import Client, scratch_database


def mean_reciprocal_rank(client: Client, questions: list[dict[str, str]], mode: str) -> float:
    total = 0.0
    for question in questions:
        found = client.call("search_content", query=question["query"], searchMode=mode, topK=10)
        sources = re.findall(r"^\[Source\]: (.*)$", found, re.M)
        if question["source"] in sources:
            total += 1 / (sources.index(question["source"]) + 1)
    return total / len(questions)


def main(binaries: str, chunks: str, *sets: str) -> None:
    server = f"{binaries}/filterc-server"
    with tempfile.TemporaryDirectory() as data, scratch_database() as url:
        for command in (["ingest", chunks], ["copy", "--to", url]):
            subprocess.run([server, *command, "--data", data, "--collection", "c"], check=True)
        print("\n| Questions | Store | similarity | keyword | hybrid | plain fusion |")
        print("|---|---|--:|--:|--:|--:|")
        for store, address in {"embedded": data, "PostgreSQL": url}.items():
            weighted = Client([server, "serve", "--data", address])
            plain = Client([server, "serve", "--data", address, "--fusion", "plain"])
            runs = [(weighted, mode) for mode in ("similarity", "keyword", "hybrid")]
            for path in map(Path, sets):
                lines = path.read_text(encoding="utf-8-sig").splitlines()
                questions = [json.loads(line) for line in lines if line.strip()]
                scores = [
                    f"{mean_reciprocal_rank(client, questions, mode):.3f}"
                    for client, mode in [*runs, (plain, "hybrid")]
                ]
                print(f"| {path.stem} | {store} | {' | '.join(scores)} |", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
