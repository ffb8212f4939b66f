"""The output runs unchanged on each driver, though names and values look like placeholders."""

import asyncio
import json
import os
import sqlite3
from decimal import Decimal

import asyncpg
import duckdb
import psycopg
import pytest
import sqlalchemy
from filterc import DuckDB, Filter, FilterError, Postgres, Sqlite

ODD = "a :b%?$1"
COLUMNS = {
    "version": 1,
    "rest": {"column": "metadata", "type": "json"},
    "fields": {
        "year": {"type": "int64"},
        "title": {"type": "text"},
        "created": {"type": "timestamp", "format": "YYYY-MM-DDTHH:MM:SSZ"},
    },
}
ROWS = [
    (0, 1, ODD, "2024-01-01 00:00:00", {ODD: ODD}),
    (1, 2, "b", "2023-12-31 23:59:59", {ODD: [5, 0.1]}),
    (2, 3, None, None, {}),
]
CASES = [
    ({ODD: ODD}, [0]),
    ({ODD: {"$exists": True}}, [0, 1]),
    ({ODD: {"$gt": 1, "$lt": 0.2}}, [1]),
    ({ODD: {"$ne": 0.1}}, [0, 2]),
]
TYPED_CASES = [
    *CASES,
    ({"title": ODD, ODD: ODD}, [0]),
    ({"year": {"$gt": 1.5}, "title": {"$ne": "b"}}, [2]),
    ({"created": {"$gte": "2024"}}, [0]),
]
LAYOUTS = pytest.mark.parametrize(
    ("options", "cases"), [({}, CASES), ({"columns": COLUMNS}, TYPED_CASES)], ids=["json", "typed"]
)


def table(json_type):
    def constant(value):
        text = json.dumps(value) if isinstance(value, dict) else value
        return "NULL" if value is None else f"'{text}'"

    rows = ", ".join(f"({', '.join(map(constant, row))})" for row in ROWS)
    return (
        "CREATE TEMPORARY TABLE docs "
        f"(id int, year smallint, title varchar, created timestamp, metadata {json_type});"
        f"INSERT INTO docs VALUES {rows}"
    )


def check(target, cases, run):
    for filter, expected in cases:
        sql, params = target.compile(Filter(filter))
        rows = run(f"SELECT id FROM docs WHERE {sql} ORDER BY id", params)
        assert [id for (id,) in rows] == expected, filter


@pytest.fixture
def postgres(options):
    with psycopg.connect(os.environ["FILTERC_POSTGRES_URL"]) as connection:
        connection.execute(table("json" if options else "jsonb"))
        connection.commit()
        yield connection


@LAYOUTS
@pytest.mark.parametrize("placeholders", ["percent", "pyformat"])
def test_psycopg(postgres, placeholders, options, cases):
    check(Postgres(placeholders=placeholders, **options), cases, postgres.execute)


@LAYOUTS
def test_a_driver_that_replaces_every_question_mark(postgres, options, cases):
    def run(sql, params):
        return postgres.execute(sql.replace("?", "%s"), params)

    check(Postgres(placeholders="question", **options), cases, run)


@LAYOUTS
def test_asyncpg(options, cases):
    async def run(sql, params):
        connection = await asyncpg.connect(os.environ["FILTERC_POSTGRES_URL"])
        await connection.execute(table("json" if options else "jsonb"))
        rows = await connection.fetch(sql, *params)
        await connection.close()
        return rows

    check(Postgres(**options), cases, lambda sql, params: asyncio.run(run(sql, params)))


@LAYOUTS
def test_sqlalchemy_text_and_fragments(postgres, options, cases):
    engine = sqlalchemy.create_engine("postgresql+psycopg://", creator=lambda: postgres)
    target = Postgres(placeholders="named", **options)
    with engine.connect() as connection:
        check(target, cases, lambda sql, params: connection.execute(sqlalchemy.text(sql), params))
    for filter, expected in cases:
        pieces = target.fragments(Filter(filter))
        select = f"SELECT id FROM docs WHERE {'%s'.join(pieces[::2])} ORDER BY id"
        assert [id for (id,) in postgres.execute(select, pieces[1::2])] == expected


@LAYOUTS
@pytest.mark.parametrize("placeholders", ["numbered", "question", "named"])
def test_sqlite3(placeholders, options, cases):
    connection = sqlite3.connect(":memory:")
    connection.executescript(table("text"))
    check(Sqlite(placeholders=placeholders, **options), cases, connection.execute)
    if placeholders == "named":
        with sqlalchemy.create_engine("sqlite://", creator=lambda: connection).connect() as alchemy:
            target = Sqlite(placeholders=placeholders, **options)
            check(target, cases, lambda sql, params: alchemy.execute(sqlalchemy.text(sql), params))


@LAYOUTS
@pytest.mark.parametrize("placeholders", ["numbered", "question", "named"])
def test_duckdb_on_a_parquet_file(placeholders, options, cases, tmp_path):
    connection = duckdb.connect(config={"autoinstall_known_extensions": False})
    connection.execute(f"{table('json')}; COPY docs TO '{tmp_path}/docs.parquet'; DROP TABLE docs")
    connection.execute(f"CREATE VIEW docs AS FROM '{tmp_path}/docs.parquet'")
    target = DuckDB(placeholders=placeholders, **options)
    check(target, cases, lambda sql, params: connection.execute(sql, params).fetchall())


@pytest.mark.parametrize(
    ("stored", "entry", "passes", "fails"),
    [
        ("'nan'::DOUBLE", "float64", "x exists", "x > 5"),
        ("18446744073709551615::UBIGINT", "int64", "x > 1e19", "x <= 9223372036854775807"),
        ("9007199254740993::BIGINT", "int64", "x > 9007199254740992.0", "x = 9007199254740992"),
        ("5::TINYINT", "int64", "x in [5, 70000]", "x > 70000"),
        ("19.99::DECIMAL(4, 2)", "decimal", "x < 19.990000000000002", "x > 19.99"),
        ("'A' COLLATE NOCASE", "text", 'x < "a"', 'x = "a"'),
        ("'infinity'::DATE", "date", "x exists", 'x > "2024"'),
        (
            "'2024-01-01 00:00:00.999999999'::TIMESTAMP_NS",
            None,
            'x > "1000"',
            'x > "2024-01-01 00:00:01"',
        ),
        ("'2024-01-01 00:00:00'::TIMESTAMP_S", None, 'x < "2024-01-01 00:00:00.001"', 'x > "2025"'),
    ],
)
def test_duckdbs_other_types(stored, entry, passes, fails):
    timestamp = {"type": "timestamp", "format": "YYYY-MM-DD HH:MM:SS.sss"}
    target = DuckDB(
        columns={"version": 1, "fields": {"x": {"type": entry} if entry else timestamp}}
    )
    connection = duckdb.connect()
    connection.execute(f"CREATE TABLE docs AS SELECT {stored} AS x")
    for text, count in [(passes, 1), (fails, 0)]:
        sql, params = target.compile(Filter(text))
        assert len(connection.execute(f"FROM docs WHERE {sql}", params).fetchall()) == count, text
        with pytest.raises(duckdb.BinderException):
            connection.execute(f"FROM (SELECT 1 AS y) WHERE {sql}", params)


def test_a_field_without_a_column_is_refused_and_explained():
    columns = {"version": 1, "fields": COLUMNS["fields"]}
    with pytest.raises(FilterError) as caught:
        Postgres(columns=columns).compile(Filter({"yaer": {"$ne": 1}}))
    assert (caught.value.code, caught.value.pointer) == ("not_expressible", "/yaer/$ne")
    (warning,) = Filter({"yaer": 1}).explain(columns=COLUMNS).warnings
    assert warning.fixes[0].filter == Filter({"year": 1})


def duckdb_rows(source, entries, filter):
    sql, params = DuckDB(columns={"version": 1, "fields": entries}).compile(Filter(filter))
    return duckdb.execute(f"SELECT count(*) FROM ({source}) AS t WHERE {sql}", params).fetchone()[0]


@pytest.mark.parametrize("name", ["user", "USER", "current_date", "t", "other"])
@pytest.mark.parametrize("test", ['!= "x"', "exists"])
def test_a_column_that_duckdb_lacks_is_an_error_whatever_its_name(name, test):
    entries = {name: {"type": "text"}}
    assert duckdb_rows(f"SELECT 'a' AS \"{name}\"", entries, f"{name} {test}") == 1
    with pytest.raises(duckdb.Error):
        duckdb_rows("SELECT 1 AS id", entries, f"{name} {test}")


@pytest.mark.parametrize("is_list", [False, True])
@pytest.mark.parametrize(
    ("width", "scale"), [(4, 2), (15, 0), (15, 9), (15, 15), (18, 3), (38, 38)]
)
def test_duckdb_orders_decimals_of_any_width(width, scale, is_list):
    spelled = [f"{sign}{digits}e-{scale}" for sign in "+-" for digits in (0, 1, 1005, "9" * width)]
    stored = [f"{Decimal(each):f}" for each in spelled]
    cell = f"[n::DECIMAL({width}, {scale})]" + ("" if is_list else "[1]")
    source = f"SELECT {cell} AS n FROM (SELECT unnest({stored}) AS n)"
    entries = {"n": {"type": "decimal", "array": is_list}}
    for bound in [*map(float, stored), 10.051, 1e-22, 0.1 + 0.2, 2**53 - 1, -999999999999999.0]:
        for operator in ("$gt", "$lte"):
            filter = {"n": {operator: bound}}
            expected = Filter(filter).select({"n": float(each)} for each in stored)
            assert duckdb_rows(source, entries, filter) == len(expected), filter


def test_a_duckdb_column_of_another_type_is_an_error():
    with pytest.raises(duckdb.Error, match="does not fit"):
        duckdb_rows("SELECT ['draft'] AS status", {"status": {"type": "text"}}, 'status != "draft"')
    duckdb.execute("CREATE OR REPLACE TYPE mood AS ENUM ('a', 'b')")
    for value in ["'a'::mood", "'a' COLLATE nocase"]:
        assert duckdb_rows(f"SELECT {value} AS s", {"s": {"type": "enum"}}, 's != "A"') == 1


@pytest.mark.parametrize("unit", ["TIMESTAMP_S", "TIMESTAMP_MS", "TIMESTAMP"])
def test_duckdb_compares_the_last_day_in_any_unit(unit):
    entries = {"at": {"type": "timestamp", "format": "YYYY-MM-DDTHH:MM:SS.sssZ"}}
    source = f"SELECT '9999-12-31'::{unit} AS \"at\""
    assert duckdb_rows(source, entries, 'at > "2024-01-01T00:00:00.5"') == 1
    assert duckdb_rows(source, entries, 'at < "9999"') == 0


@pytest.mark.parametrize(("filter", "rows"), [("n > -5", 2), ("n in [-1, 5]", 1), ("n < 0", 0)])
def test_duckdb_compares_its_largest_integers_with_negative_ones(filter, rows):
    source = f"SELECT unnest(['5', '{2**128 - 1}'])::UHUGEINT AS n"
    assert duckdb_rows(source, {"n": {"type": "int64"}}, filter) == rows
