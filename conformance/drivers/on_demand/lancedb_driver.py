# /// script
# dependencies = ["lancedb>=0.42"]
# ///
"""LanceDB, for the target `lancedb`: columns of every width and unit, flat or in a struct."""

import tempfile
from importlib.metadata import version
from typing import Any

import lancedb
import numpy
import pyarrow as pa
from lancedb.index import Bitmap, BTree, LabelList
from serve import TABLE, serve, typed_columns

TYPES = {"float32": pa.float32(), "float64": pa.float64()}
ZONES = [None, "UTC", "Pacific/Chatham"]
NANOSECOND_YEARS = ("1700", "2250")


class LanceDb:
    engine = f"lancedb {version('lancedb')}"

    def __init__(self, target: str) -> None:
        self.options: dict[str, Any] = {}
        self.folder = tempfile.TemporaryDirectory()
        self.database: Any = lancedb.connect(self.folder.name)

    def store(self, request: dict[str, Any]) -> None:
        rows = request["rows"]
        arrays = {
            name: column(entry, [row.get("cells", {}).get(name) for row in rows], at + len(rows))
            for at, (name, entry) in enumerate(typed_columns(request).items())
        }
        # Only the member of a struct can have any name.
        is_nested = bool(arrays) and (len(rows) % 2 == 1 or not all(map(str.isalnum, arrays)))
        self.options = {"payload_key": "metadata" if is_nested else None}
        members = pa.StructArray.from_arrays(list(arrays.values()), list(arrays))
        columns = {"metadata": members} if is_nested else arrays
        data = pa.table({"id": pa.array(range(len(rows)), pa.int32())} | columns)
        self.database.drop_table(TABLE, ignore_missing=True)
        self.table, self.count = self.database.create_table(TABLE, data), len(rows)
        if rows and len(rows) % 3 == 0:
            for name in filter(str.isalnum, list(arrays)[:2]):
                if index := index_for(arrays[name].type, len(rows)):
                    self.table.create_index("metadata." * is_nested + name, config=index)

    def query(self, setup: list[Any], query: Any) -> list[int]:
        found = self.table.search().where(query["sql"]).select(["id"]).limit(self.count + 1)
        ids: list[int] = found.to_arrow()["id"].to_pylist()
        return ids

    def close(self) -> None:
        self.folder.cleanup()


def index_for(arrow_type: Any, choice: int) -> Any:
    is_list = pa.types.is_list(arrow_type)
    item = arrow_type.value_type if is_list else arrow_type
    has_labels = pa.types.is_string(item) or pa.types.is_integer(item)
    if is_list:
        return LabelList() if has_labels else None
    return Bitmap() if has_labels and choice % 4 else BTree()


def column(entry: dict[str, Any], cells: list[Any], choice: int) -> Any:
    if not entry.get("array"):
        return values(entry, cells, choice)
    if entry["type"] in TYPES:
        # These are no values, so they must change no answer.
        cells = [cell and [*cell, ["NaN", "inf", "-inf"][at % 3]] for at, cell in enumerate(cells)]
    items = values(entry, [item for cell in cells for item in cell or []], choice)
    offsets = pa.array(numpy.cumsum([0] + [len(cell or []) for cell in cells]), pa.int32())
    missing = pa.array([cell is None for cell in cells], pa.bool_())
    return pa.ListArray.from_arrays(offsets, items, mask=missing)


def values(entry: dict[str, Any], cells: list[Any], choice: int) -> Any:
    def each(read: Any, arrow_type: Any) -> Any:
        return pa.array([None if cell is None else read(cell) for cell in cells], arrow_type)

    given = [cell for cell in cells if cell is not None]
    match entry["type"]:
        case "boolean":
            return each(lambda cell: cell == "true", pa.bool_())
        case "int64":
            is_small = choice % 2 and all(abs(int(cell)) < 128 for cell in given)
            return each(int, pa.int8() if is_small else pa.int64())
        case "float32" | "float64":
            return each(lambda cell: float(cell) or [0.0, -0.0][choice % 2], TYPES[entry["type"]])
        case "date":
            return each(lambda cell: count(cell, "D"), pa.int32()).cast(pa.date32())
        case "timestamp":
            first, last = NANOSECOND_YEARS
            units = ["us"] + ["ns"] * all(first < cell < last for cell in given)
            units += ["s", "ms"] * ("." not in entry["format"] and "infinity" not in given)
            # A unit may also be coarser than the format, if the values are that round.
            if ".ssssss" in entry["format"] and all(cell.endswith("000Z") for cell in given):
                units += ["ms"] * 3
            unit = units[choice % len(units)]
            counts = each(lambda cell: count(cell, unit), pa.int64())
            return counts.cast(pa.timestamp(unit, ZONES[choice % 3]))
    return each(str, pa.large_string() if choice % 3 == 0 else pa.string())


def count(text: str, unit: str) -> int:
    """Units since 1970. Arrow has no infinity, but years that no timestamp of ours has."""
    instant = numpy.datetime64("20000-01-01" if text == "infinity" else text.rstrip("Z"))
    return int(instant.astype(f"datetime64[{unit}]").astype("int64"))


if __name__ == "__main__":
    serve(LanceDb)
