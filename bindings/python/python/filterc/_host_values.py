"""Python's values that JSON lacks, but that stand for one of its values."""

import datetime
import enum
import sys
import time
import uuid

_EPOCH = datetime.datetime(1970, 1, 1, tzinfo=datetime.timezone.utc)


def plain(value: object) -> object:
    """The value that a date, a UUID, an enum's member or a NumPy scalar stands for.

    Any other value is returned as it is. So is a `datetime`, whose text depends on its field.
    """
    if isinstance(value, enum.Enum):
        value = value.value
    value = _from_numpy(value)
    if isinstance(value, datetime.date) and not isinstance(value, datetime.datetime):
        return value.isoformat()
    if isinstance(value, uuid.UUID):
        return str(value)
    return value


def _from_numpy(value: object) -> object:
    # Whoever has such a value has imported NumPy.
    numpy = sys.modules.get("numpy")
    if numpy is None or not isinstance(value, numpy.generic):
        return value
    if value.dtype.kind in "biuf":
        return value.item()
    if value.dtype.kind == "M":
        # In finer units, and past the year 9999, `item` gives a bare count.
        is_day = numpy.datetime_data(value.dtype)[0] == "D"
        moment = (value if is_day else value.astype("datetime64[us]")).item()
        return moment if isinstance(moment, datetime.date) else value
    return value


def in_utc(moment: datetime.datetime) -> datetime.datetime:
    """One without a zone counts as UTC, as it does in a table's column."""
    if moment.utcoffset() is None:
        return moment.replace(tzinfo=datetime.timezone.utc)
    return moment.astimezone(datetime.timezone.utc)


def utc_text(moment: datetime.datetime) -> str:
    return in_utc(moment).isoformat(timespec="microseconds")


def clock_micros(now: datetime.datetime | None) -> int:
    """Microseconds since 1970, by default of the present."""
    if now is None:
        return time.time_ns() // 1000
    if not isinstance(now, datetime.datetime):
        raise TypeError(f"`now` must be a datetime, not {type(now).__name__}")
    return (in_utc(now) - _EPOCH) // datetime.timedelta(microseconds=1)
