import copy
import json
import os
import pickle
import sqlite3
import subprocess

import pytest
from filterc import (
    DocumentError,
    Filter,
    FilterError,
    Postgres,
    Qdrant,
    QdrantNative,
    Sqlite,
    Target,
    Tool,
    targets,
)
from qdrant_client import models

SCHEMA = {"version": 1, "fields": {"type": {"type": "string"}, "page": {"type": "integer"}}}
FILES = {
    "schema": SCHEMA,
    "columns": {"version": 1, "fields": {"type": {"type": "text"}, "page": {"type": "int64"}}},
    "mapping": {"properties": {"type": {"type": "keyword"}, "page": {"type": "long"}}},
}
FILTER = Filter('type in ["memo", "50%"] and page > 9 and page != 12')
SQL_OPTIONS = {"column": "meta", "table": "c", "first_parameter": 3, "schema": SCHEMA}


def command(verb, target, options, last, folder, stdin=None):
    """What the `filterc` command prints for the same request."""
    arguments = [os.environ["FILTERC"], verb, "--target", target, last]
    for name, value in options.items():
        if name in FILES:
            value = folder / f"{name}.json"
            value.write_text(json.dumps(FILES[name]))
        arguments += ["--" + name.replace("_", "-"), str(value)]
    return json.loads(subprocess.check_output(arguments, input=stdin, text=True))


@pytest.mark.parametrize(
    ("name", "target", "options"),
    [
        ("sqlite", Sqlite, {}),
        ("sqlite", Sqlite, SQL_OPTIONS),
        ("postgres", Postgres, {}),
        ("postgres", Postgres, SQL_OPTIONS),
        ("postgres", Postgres, {"placeholders": "percent"}),
        ("qdrant", Qdrant, {}),
        ("qdrant", Qdrant, {"schema": SCHEMA}),
        ("qdrant-native", QdrantNative, {"schema": SCHEMA, "payload_key": "metadata"}),
    ],
)
def test_compiling_gives_what_the_command_gives(name, target, options, tmp_path):
    compiled = target(**options).compile(FILTER)
    as_json = compiled if isinstance(compiled, dict) else compiled._asdict()
    assert as_json == command("compile", name, options, FILTER.to_json(), tmp_path)


@pytest.mark.parametrize(("name", "needs"), [(each["name"], each["needs"]) for each in targets()])
def test_every_target_opens_by_name(name, needs, tmp_path):
    options = {option: FILES[option] for option in ["schema", *needs]}
    document = {"type": "memo", "page": 3}
    target = Target(name, options)
    assert target.compile(FILTER) == command("compile", name, options, FILTER.to_json(), tmp_path)
    stored = command("encode", name, options, "-", tmp_path, json.dumps(document))
    assert target.encode(document).items() <= stored.items()
    assert target.record(document) == stored
    with pytest.raises(ValueError, match="no option `colum`"):
        Target(name, {**options, "colum": "meta"})


def test_the_package_has_the_commands_targets_but_tantivy():
    listed = json.loads(subprocess.check_output([os.environ["FILTERC"], "targets", "--json"]))
    assert targets() == [target for target in listed if target["name"] != "tantivy"]
    assert Target("sqlite").indexes(FILTER, "chunks") == Sqlite().indexes("chunks", FILTER)
    with pytest.raises(ValueError, match="no target `oracle`; there are sqlite"):
        Target("oracle")


@pytest.mark.parametrize("options", [{}, {"max_bound_bytes": 5}])
def test_the_derived_payload_is_the_commands(options, tmp_path):
    document = {"title": "a long enough title", "tags": ["a", 1, True]}
    expected = command("encode", "qdrant", options, "-", tmp_path, json.dumps(document))
    assert {**document, **Qdrant(**options).encode(document)} == expected


def test_encoding_makes_documents_canonical_and_checks_the_schema():
    assert Postgres().encode({"b": 1.0, "a": "ü"}) == '{"a":"ü","b":1}'
    assert QdrantNative(SCHEMA).encode({"page": 3}) == {"page": 3}
    for target in (Sqlite(schema=SCHEMA), Qdrant(schema=SCHEMA), QdrantNative(SCHEMA)):
        with pytest.raises(DocumentError, match="the schema declares") as caught:
            target.encode({"page": "three"})
        assert caught.value.pointer == "/page"


def test_sqlite_uses_the_suggested_index():
    db, target, filter = sqlite3.connect(":memory:"), Sqlite(), Filter("page > 9")
    db.execute("CREATE TABLE chunks (metadata TEXT)")
    db.executescript(";".join(target.indexes("chunks", filter)))
    sql, params = target.compile(filter)
    plan = db.execute(f"EXPLAIN QUERY PLAN SELECT * FROM chunks WHERE {sql}", params).fetchall()
    assert "USING INDEX chunks_metadata_page" in str(plan)


def test_qdrants_client_reads_the_indexes_and_the_filter_for_unencoded_points():
    indexes = Qdrant().indexes(FILTER) + QdrantNative(SCHEMA).indexes(FILTER)
    names = [models.CreateFieldIndex(**index).field_name for index in indexes]
    assert names == ["filterc_v1.tokens", "filterc_v1.order.page", "page", "type"]
    assert models.Filter(**Qdrant().unencoded()).must_not[0].key == "filterc_v1.tokens"


@pytest.mark.parametrize("target", [Qdrant(max_bound_bytes=3), QdrantNative(SCHEMA)])
def test_a_layout_refuses_what_it_cannot_run_exactly(target):
    with pytest.raises(FilterError) as caught:
        target.compile(Filter({"type": {"$gt": "memo"}}))
    assert (caught.value.code, caught.value.pointer) == ("not_expressible", "/type/$gt")


@pytest.mark.parametrize(
    ("target", "options", "words"),
    [
        (Sqlite, {"first_parameter": 0}, "`first_parameter`"),
        (Sqlite, {"first_parameter": True}, "`first_parameter`"),
        (Sqlite, {"column": b"meta"}, "/column"),
        (Postgres, {"placeholders": "qmark"}, "`dollar` or `percent`"),
        (Postgres, {"schema": {"fields": {}}}, "`schema`: missing field `version`$"),
        (Qdrant, {"max_bound_bytes": 257}, "at most 256"),
        (QdrantNative, {"schema": None}, "needs a `schema`"),
    ],
)
def test_a_wrong_option_is_named(target, options, words):
    with pytest.raises(ValueError, match=words):
        target(**options)


def test_only_filters_compile():
    with pytest.raises(TypeError, match="wrap it in Filter"):
        Sqlite().compile({"a": 1})


def test_a_named_class_is_its_target_with_the_same_options():
    filter = Filter("a = 1")
    named, plain = Postgres("m", table="t"), Target("postgres", column="m", table="t")
    assert isinstance(named, Target)
    assert named.compile(filter) == plain.compile(filter)
    assert named.fragments(filter) == plain.fragments(filter)
    assert named.indexes("t", filter) == plain.indexes(filter, "t") != []
    sql, params = condition = plain.compile(filter)
    assert json.loads(json.dumps(condition)) == dict(condition) == {"sql": sql, "params": params}
    assert (condition.sql, condition["sql"], condition[0]) == (sql, sql, sql)
    with pytest.raises(ValueError, match="no option `colum`"):
        Target("postgres", colum="m")


def test_a_set_up_has_its_caveat():
    assert "simple" in Target("mongodb").setup(Filter('a = "x"')).caveat
    assert Sqlite().setup(Filter("a = 1")).caveat is None


@pytest.mark.parametrize(
    "clone", [copy.copy, copy.deepcopy, lambda x: pickle.loads(pickle.dumps(x))]
)
def test_targets_and_tools_can_be_copied(clone):
    filter, schema = Filter("a = 1"), {"version": 1, "fields": {"a": {"type": "integer"}}}
    for target in [Sqlite("m"), QdrantNative(schema), Target("mongodb", payload_key="m")]:
        assert type(clone(target)) is type(target)
        assert clone(target).compile(filter) == clone(target.compile(filter))
    assert clone(Tool(schema, "gemini")).json_schema() == Tool(schema, "gemini").json_schema()


def test_a_superset_leaves_out_only_the_tests_that_the_engine_cannot_run():
    target = Target("chroma-native", schema={"version": 1, "fields": {"type": {"type": "string"}}})
    filter = Filter('type = "memo" and date >= "2024"')
    with pytest.raises(FilterError):
        target.compile(filter)
    assert target.superset(filter) == {"type": {"$eq": "memo"}}
    many = {"$or": [{f"f{at}": 1} for at in range(300)]}
    assert target.superset(Filter({"type": "memo", **many})) == {"type": {"$eq": "memo"}}
