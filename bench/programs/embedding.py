"""Embedding during an ingest beside onnxruntime, on a model that is published for both.

embedding.py FOLDER_OF_BINARIES
"""

import json
import os
import random
import sqlite3
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

import numpy as np
import onnxruntime
from huggingface_hub import hf_hub_download
from tokenizers import Tokenizer

MODEL, AS_ONNX = "sentence-transformers/all-MiniLM-L6-v2", "Xenova/all-MiniLM-L6-v2"
FILES = ["1_Pooling/config.json", "config.json", "sentence_bert_config.json", "model.safetensors"]
CHUNKS, TOKENS, ROUNDS = 256, 128, 2


def ingest(server: str, model: Path, texts: list[str], threads: int) -> tuple[float, Any]:
    """The seconds that a whole run takes, and the vectors that it stored."""
    with tempfile.TemporaryDirectory() as folder:
        lines = [json.dumps({"source": str(n), "content": text}) for n, text in enumerate(texts)]
        Path(folder, "c.jsonl").write_text("\n".join(lines))
        options = ["--data", folder, "--collection", "c", "--model-dir", str(model)]
        start = time.perf_counter()
        subprocess.run(
            [server, "ingest", *options, f"{folder}/c.jsonl"],
            env=os.environ | {"RAYON_NUM_THREADS": str(threads)},
            stdout=subprocess.DEVNULL,
            check=True,
        )
        seconds = time.perf_counter() - start
        stored = sqlite3.connect(f"{folder}/store.sqlite")
        rows = stored.execute("SELECT vector FROM chunks ORDER BY document")
        return seconds, np.array([np.frombuffer(vector, "<f4") for (vector,) in rows])


def run_onnx(session: Any, tokenizer: Any, texts: list[str], batch: int) -> tuple[float, Any]:
    start, means = time.perf_counter(), []
    for at in range(0, len(texts), batch):
        ids = np.array([tokenizer.encode(text).ids for text in texts[at : at + batch]])
        given = {"input_ids": ids, "attention_mask": ids * 0 + 1, "token_type_ids": ids * 0}
        means.extend(session.run(None, given)[0].mean(axis=1))
    return time.perf_counter() - start, means / np.linalg.norm(means, axis=1, keepdims=True)


def main(binaries: str) -> None:
    model = Path([hf_hub_download(MODEL, name) for name in FILES][-1]).parent
    tokenizer = Tokenizer.from_file(hf_hub_download(MODEL, "tokenizer.json"))
    tokenizer.no_padding()
    words = sorted(word for word in tokenizer.get_vocab() if word.isascii() and word.isalpha())
    choose = random.Random(1).choices
    texts = [" ".join(choose(words, k=TOKENS - 2)) for _ in range(CHUNKS)]
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    session = onnxruntime.InferenceSession(hf_hub_download(AS_ONNX, "onnx/model.onnx"), options)

    server = f"{binaries}/filterc-server"
    best: dict[str, float] = {}
    for _ in range(ROUNDS):
        runs = {
            f"onnxruntime, batches of {n}": run_onnx(session, tokenizer, texts, n) for n in (1, 8)
        }
        runs |= {f"ours, {n} of 2 cores": ingest(server, model, texts, n) for n in (1, 2)}
        expected = next(iter(runs.values()))[1]
        # Neither side's time holds loading the model.
        loading = ingest(server, model, ["x"], 1)[0]
        for name, (seconds, vectors) in runs.items():
            if np.abs(vectors - expected).max() > 1e-4:
                sys.exit(f"{name} gives other vectors")
            rate = CHUNKS / (seconds - (loading if name.startswith("ours") else 0))
            best[name] = max(best.get(name, 0), rate)
    peer = max(rate for name, rate in best.items() if not name.startswith("ours"))
    print("| Contender | Chunks a second | Against onnxruntime on one core |\n|---|--:|--:|")
    for name, rate in best.items():
        print(f"| {name} | {rate:.1f} | {rate / peer:.2f} |")


if __name__ == "__main__":
    main(*sys.argv[1:])
