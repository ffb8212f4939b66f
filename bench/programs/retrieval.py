#!/usr/bin/env python3
"""Prints MRR@10 and recall@10 per search mode.

    scripts/retrieval-scores.py SERVER CHUNKS.jsonl QUESTIONS.jsonl [URL]

SERVER is the filterc-server binary. A question is {"query", "source"}. With the URL of a scratch
database, the store is PostgreSQL.
"""

import json
import re
import subprocess
import sys
import tempfile
from typing import Any


def main(binary: str, chunks: str, questions_file: str, url: str = "") -> None:
    with open(questions_file, encoding="utf-8-sig") as lines:
        questions = [json.loads(line) for line in lines if line.strip()]
    with tempfile.TemporaryDirectory() as data:
        store = ["--store", url] if url else ["--data", data]
        subprocess.run([binary, "ingest", *store, "--collection", "scores", chunks], check=True)
        command = [binary, "serve", *store, "--pin-collection", "scores"]
        with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as server:

            def request(method: str, params: dict[str, Any]) -> Any:
                assert server.stdin and server.stdout
                message = {"jsonrpc": "2.0", "id": 1, "method": method, "params": params}
                server.stdin.write(json.dumps(message).encode() + b"\n")
                server.stdin.flush()
                return json.loads(server.stdout.readline())["result"]

            def reciprocal_rank(question: dict[str, str], mode: str) -> float:
                arguments = {"query": question["query"], "searchMode": mode, "topK": 10}
                result = request("tools/call", {"name": "search_content", "arguments": arguments})
                sources = re.findall(r"^\[Source\]: (.*)$", result["content"][0]["text"], re.M)
                wanted = question["source"]
                return 1 / (sources.index(wanted) + 1) if wanted in sources else 0

            client = {"name": "scores", "version": "1"}
            greeting = {"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": client}
            request("initialize", greeting)
            for mode in ("similarity", "keyword", "hybrid"):
                ranks = [reciprocal_rank(question, mode) for question in questions]
                mrr, recall = sum(ranks) / len(ranks), sum(map(bool, ranks)) / len(ranks)
                print(f"{mode}: MRR@10 {mrr:.3f}, recall@10 {recall:.3f}, {len(ranks)} questions")


if __name__ == "__main__":
    main(*sys.argv[1:])
