"""A user's program on the Python package of release f74addf."""

import pickle
import sqlite3

from filterc import (
    Condition,
    DocumentError,
    Filter,
    FilterError,
    Postgres,
    Qdrant,
    QdrantNative,
    Sqlite,
)

DOCUMENTS = [{"page": 9}, {"page": 10}, {"page": 11, "status": "draft"}]
SCHEMA = {"version": 1, "fields": {"page": {"type": "integer"}, "status": {"type": "string"}}}

wanted = Filter.from_json('{"status": {"$ne": "draft"}}') & Filter("page > 9")
assert [wanted.matches(document) for document in DOCUMENTS] == [False, True, False]
assert Filter(wanted.to_dict()) == Filter(str(wanted)) == pickle.loads(pickle.dumps(wanted))
assert list(wanted.fields) == ["page", "status"]

explanation = wanted.explain(documents=DOCUMENTS, language="de")
assert explanation.meaning and not explanation.warnings
assert explanation.counts is not None and explanation.counts.matches == 1

try:
    Filter({"a": {"$nin": [1]}})
    raise AssertionError("the filter is invalid")
except FilterError as error:
    assert (error.code, error.pointer) == ("unsupported_operator", "/a/$nin")
    assert error.diagnostics[0].fixes[0].filter.to_json() == '{"$not":{"a":{"$in":[1]}}}'

db, sqlite = sqlite3.connect(":memory:"), Sqlite("meta", table="c", first_parameter=2)
db.execute("CREATE TABLE chunks (id INTEGER PRIMARY KEY, meta TEXT)")
db.executemany("INSERT INTO chunks VALUES (?, ?)", enumerate(map(sqlite.encode, DOCUMENTS)))
db.executescript(";".join(sqlite.indexes("chunks", wanted)))
sql, params = condition = sqlite.compile(wanted)
assert condition == Condition(sql, params) == (sql, params) and isinstance(params, list)
assert condition._asdict() == {"sql": sql, "params": params}
rows = db.execute(f"SELECT id FROM chunks c WHERE id >= ?1 AND {sql}", [0, *params])
assert rows.fetchall() == [(1,)]

postgres = Postgres(column="meta", placeholders="percent", schema=SCHEMA)
sql, params = postgres.compile(wanted)
assert sql.count("%s") == len(params) > 0 and all(isinstance(param, str) for param in params)
assert "$1" in Postgres().compile(wanted).sql
try:
    postgres.encode({"page": "ten"})
    raise AssertionError("the document breaks the schema")
except DocumentError as error:
    assert error.pointer == "/page"

qdrant = Qdrant(max_bound_bytes=40, schema=SCHEMA)
assert list(qdrant.encode(DOCUMENTS[0])) == ["filterc_v1"]
assert "filterc_v1.tokens" in str(qdrant.compile(wanted)) and qdrant.unencoded()["must_not"]
assert qdrant.indexes(wanted)[0] == {"field_name": "filterc_v1.tokens", "field_schema": "keyword"}
native = QdrantNative(SCHEMA, payload_key="metadata")
assert native.compile(wanted)["must"][0]["key"] == "metadata.page"
assert native.encode(DOCUMENTS[0]) == DOCUMENTS[0]

print("the Python program of f74addf runs")
