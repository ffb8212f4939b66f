"""From a driver's value of a typed column to the value that it stands for in a filter."""

import datetime
import decimal
import math
import struct
import uuid
from collections.abc import Collection, Mapping
from typing import Any


def row_as_metadata(
    row: Mapping[str, Any], types: Mapping[str, str | None], padded: Collection[str] = ()
) -> dict[str, Any]:
    """`types` has each column's type, as a columns file names it. NULL is a missing field."""
    metadata = {}
    for name, held in row.items():
        if name not in types:
            metadata[name] = held
        elif held is not None:
            metadata[name] = _value(held, types[name], name in padded)
    return metadata


def _value(held: Any, column_type: str | None, is_padded: bool) -> Any:
    match held:
        case list():
            return [_value(item, column_type, is_padded) for item in held]
        case str() if is_padded:
            return held.rstrip(" ")
        case datetime.datetime():
            utc = held.astimezone(datetime.timezone.utc) if held.tzinfo else held
            return utc.replace(tzinfo=None).isoformat(timespec="seconds") + "Z"
        case datetime.date() | uuid.UUID():
            return str(held)
        case decimal.Decimal() | float() if not math.isfinite(held):
            return None
        case decimal.Decimal():
            return int(held) if held == int(held) else float(held)
        case float() if column_type == "float32":
            return _shortest_float32(held)
    return held


def _shortest_float32(number: float) -> float:
    for digits in range(1, 10):
        short = float(f"{number:.{digits}g}")
        try:
            if struct.pack("<f", short) == struct.pack("<f", number):
                return short
        except OverflowError:
            continue
    return number
