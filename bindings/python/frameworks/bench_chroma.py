"""Searches among 100,000 records in Chroma: stock, wrapped, and wrapped with a schema."""

import datetime
import math
import random
import sys
import time
from typing import Any

from chromadb.config import Settings
from filterc import Filter, infer_schema
from filterc.integrations.langchain import wrap
from langchain_chroma import Chroma

RECORDS = 100_000
DIMENSIONS = 8
BATCH = 5_000
HITS = 10
TURNS = 3
# Each in our language, and as Chroma's own if it has one.
FILTERS: list[tuple[str, Any]] = [
    ('type = "memo"', {"type": "memo"}),
    ("n >= 200 and n < 400", {"$and": [{"n": {"$gte": 200}}, {"n": {"$lt": 400}}]}),
    ("n >= 200 and n < 201", {"$and": [{"n": {"$gte": 200}}, {"n": {"$lt": 201}}]}),
    ('date >= "2024"', None),
]


def main() -> None:
    chance = random.Random(1)
    types = ["memo", "invoice", "contract", "note", "policy"]
    days = [str(datetime.date(2015, 1, 1) + datetime.timedelta(days)) for days in range(4_000)]
    vectors: Any = [[chance.random() for _ in range(DIMENSIONS)] for _ in range(RECORDS)]
    metadata: Any = [
        {"type": chance.choice(types), "n": chance.randrange(1_000), "date": chance.choice(days)}
        for _ in range(RECORDS)
    ]
    stock = Chroma("bench", client_settings=Settings(anonymized_telemetry=False))
    ids = list(map(str, range(RECORDS)))
    for start in range(0, RECORDS, BATCH):
        part = slice(start, start + BATCH)
        stock._collection.add(ids[part], vectors[part], metadata[part], ids[part])

    query = [0.5] * DIMENSIONS
    ranked = sorted(range(RECORDS), key=lambda at: math.dist(vectors[at], query))
    declared = wrap(stock, schema=infer_schema(metadata[:BATCH]))
    print("| Filter | Stock ms | Wrapped ms | With a schema ms |\n|---|--:|--:|--:|")
    for text, own in FILTERS:
        filter = Filter(text)
        expected = [str(at) for at in ranked if filter.matches(metadata[at])][:HITS]
        contenders: dict[str, Any] = {
            "wrapped": (wrap(stock), filter),
            "schema": (declared, filter),
        }
        if own is not None:
            contenders["stock"] = (stock, own)
        best = dict.fromkeys(contenders, math.inf)
        for _ in range(TURNS):
            for name, (store, given) in contenders.items():
                begun = time.perf_counter()
                hits = store.similarity_search_by_vector(query, HITS, filter=given)
                best[name] = min(best[name], 1000 * (time.perf_counter() - begun))
                if [hit.id for hit in hits] != expected:
                    sys.exit(f"{name}: wrong hits for {text}")
        cells = [
            f"{best[name]:.0f}" if name in best else "" for name in ("stock", "wrapped", "schema")
        ]
        print(f"| `{text}` | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
