"""One column of ids, from NumPy or from any kind of frame, by the quickest way for its type."""

import datetime
from dataclasses import dataclass
from importlib.util import find_spec
from typing import Any

import narwhals.stable.v2 as nw
import numpy as np
import pandas as pd
from numpy.typing import NDArray

from . import _core

SAMPLE_ROWS = 200
TICKS_PER_SECOND = {"s": 1, "ms": 10**3, "us": 10**6, "ns": 10**9}


def spelling(value: object) -> str:
    """An id as a CSV file would hold it. Only a string keeps a spelling of its own."""
    if isinstance(value, np.datetime64):
        value = pd.Timestamp(value)
    if isinstance(value, datetime.date | datetime.time):
        return value.isoformat()
    if isinstance(value, datetime.timedelta):
        return str(pd.Timedelta(value))
    if isinstance(value, float | np.floating) and abs(float(value)) < 2**53 and value.is_integer():
        return str(int(value))
    return value.decode() if isinstance(value, bytes) else str(value)


def ticks_of(times: NDArray[np.datetime64]) -> tuple[NDArray[np.int64], int]:
    """The times as counts from 1970, and how many of those make a second."""
    unit, count = np.datetime_data(times.dtype)
    unit = unit if unit in TICKS_PER_SECOND and count == 1 else "s"
    return np.ascontiguousarray(times, f"M8[{unit}]").view(np.int64), TICKS_PER_SECOND[unit]


@dataclass
class AnyIds:
    """Of any type. Each distinct id is spelt once."""

    values: Any
    is_text: bool = False

    def __len__(self) -> int:
        return len(self.values)

    def sample(self) -> list[str]:
        return [spelling(value) for value in self.values[:SAMPLE_ROWS]]

    def send(self, builder: _core.TableBuilder, mode: int) -> None:
        codes, distinct = pd.factorize(self.values)
        builder.set_ids(mode, codes, [spelling(value) for value in distinct])


class Integers(AnyIds):
    def send(self, builder: _core.TableBuilder, mode: int) -> None:
        builder.set_integers(mode, np.ascontiguousarray(self.values, np.int64))


class ArrowStrings(AnyIds):
    def send(self, builder: _core.TableBuilder, mode: int) -> None:
        _, starts, utf8 = self.values.buffers()
        builder.set_texts(
            mode,
            np.frombuffer(starts, np.int64)[self.values.offset :][: len(self) + 1],
            np.frombuffer(utf8 or b"", np.uint8),
        )


@dataclass
class Times(AnyIds):
    """`values` are on the clock as written. With a zone, `utc` has the same moments in UTC."""

    utc: NDArray[np.datetime64] | None = None

    def sample(self) -> list[str]:
        return ["1970-01-01"]

    def send(self, builder: _core.TableBuilder, mode: int) -> None:
        if builder.schema.bin_seconds and builder.schema.time_mode == mode:
            clock, per_second = ticks_of(self.values)
            utc = clock[:0] if self.utc is None else ticks_of(self.utc)[0]
            builder.set_times(mode, clock, utc, per_second)
            return
        moments = self.values if self.utc is None else self.utc
        codes, ticks = pd.factorize(moments.view(np.int64))
        distinct = ticks.view(moments.dtype)
        codes = (
            np.where(np.isnat(distinct)[codes], -1, codes) if np.isnat(distinct).any() else codes
        )
        distinct = distinct.astype(np.promote_types(moments.dtype, "M8[s]"))
        texts = np.datetime_as_string(distinct, timezone="naive" if self.utc is None else "UTC")
        builder.set_ids(mode, codes, texts.tolist())


def array_ids(array: NDArray[Any]) -> AnyIds:
    array = array.astype(array.dtype.newbyteorder("="), copy=False)
    if array.dtype.kind == "M":
        return Times(array)
    if array.dtype.kind in "iu" and np.can_cast(array.dtype, np.int64):
        return Integers(array)
    return AnyIds(array, is_text=array.dtype.kind in "OSTU")


def arrow_strings(series: nw.Series[Any]) -> ArrowStrings | None:
    """None if they are no strings after all, if one is missing, or if pyarrow is."""
    if find_spec("pyarrow") is None:
        return None
    import pyarrow as pa

    try:
        array = series.to_arrow().cast(pa.large_string())
    except (pa.ArrowException, UnicodeError):
        return None
    array = array.combine_chunks() if isinstance(array, pa.ChunkedArray) else array
    return None if array.null_count else ArrowStrings(array, is_text=True)


def series_ids(series: nw.Series[Any]) -> AnyIds:
    native, dtype = series.to_native(), series.dtype
    is_pandas = isinstance(native, pd.Series)
    if isinstance(dtype, nw.Datetime) and dtype.time_zone is not None:
        utc = series.dt.convert_time_zone("UTC").dt.replace_time_zone(None)
        return Times(series.dt.replace_time_zone(None).to_numpy(), utc=utc.to_numpy())
    if isinstance(dtype, nw.Categorical | nw.Enum) and not is_pandas:
        series = series.cast(nw.String)
    if series.dtype == nw.String and len(series) and (strings := arrow_strings(series)):
        return strings
    if isinstance(dtype, nw.Date):
        return Times(series.to_numpy())
    if isinstance(dtype, nw.Datetime) or (dtype.is_numeric() and not series.null_count()):
        return array_ids(series.to_numpy())
    values = native.array if is_pandas else np.array(series.to_list(), object)
    return AnyIds(values, is_text=not dtype.is_numeric())


def pandas_ids(series: pd.Series) -> AnyIds:
    """narwhals takes longer to wrap a column than a few rows take to predict."""
    if isinstance(series.dtype, np.dtype) and series.dtype.kind in "iuM":
        return array_ids(series.to_numpy())
    if len(series) <= SAMPLE_ROWS and isinstance(series.dtype, pd.StringDtype):
        return AnyIds(series.to_numpy(object), is_text=True)
    return series_ids(nw.from_native(series, series_only=True))
