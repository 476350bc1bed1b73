"""From arrays and data frames to the library's tables, a column at a time."""

from collections.abc import Sequence
from typing import Any

import narwhals.stable.v2 as nw
import numpy as np
import pandas as pd

from . import _core
from ._columns import AnyIds, array_ids, pandas_ids, series_ids

CHUNK_ROWS = 1 << 18
NO_VALUES = pd.Series(name="")


def typed(labels: Sequence[str]) -> pd.Index:
    """Labels as integers or times if they all are, and else as the strings that they are."""
    index = pd.Index(labels)
    if index.str.fullmatch(r"0|-?[1-9]\d{0,17}").all():
        return index.astype(np.int64)
    if index.str.fullmatch(r"(19|20|21)\d\d-\d\d-\d\d(T[\d:.]+)?").all():
        times = pd.to_datetime(index, format="ISO8601", errors="coerce")
        return index if times.hasnans else times
    return index


def as_frame(table: Any) -> nw.DataFrame[Any] | None:
    """Any data frame but pandas', which may have names that narwhals does not take."""
    if isinstance(table, np.ndarray | pd.DataFrame | pd.Series):
        return None
    frame = nw.from_native(table, pass_through=True)
    if isinstance(frame, nw.LazyFrame):
        raise _core.InputError("the frame is lazy; collect it first")
    if isinstance(frame, nw.DataFrame):
        return frame
    is_arrow_table = hasattr(table, "__arrow_c_stream__") and hasattr(table, "schema")
    return nw.from_arrow(table, backend="pyarrow") if is_arrow_table else None


def places_by_name(present: Sequence[str], names: Sequence[str]) -> list[int]:
    """A name in another case counts only if no column has it exactly."""
    places = []
    for name in names:
        found = [n for n, own in enumerate(present) if own == name]
        found = found or [n for n, own in enumerate(present) if own.lower() == name.lower()]
        if len(found) != 1:
            raise _core.InputError(
                f"X has the columns {list(present)}, and the model {list(names)}; rename them, or "
                "pass an array to match them by position"
            )
        places += found
    return places


def id_columns(table: Any, names: Sequence[str] = ()) -> tuple[list[AnyIds], list[str]]:
    """The columns and their names: one for each of `names`, by those if the table has any."""
    frame = as_frame(table)
    if frame is None and not isinstance(table, np.ndarray):
        table = pd.DataFrame(table)
    shape = table.shape if frame is None else frame.shape
    present = list(getattr(table, "columns", ()) if frame is None else frame.columns)
    present = present if all(isinstance(name, str) for name in present) else []
    if present and names and all(names):
        places = places_by_name(present, names)
    elif len(shape) == 2 and shape[1] in ([len(names)] if names else range(1, _core.max_modes + 1)):
        places = list(range(shape[1]))
    else:
        wanted = len(names) or f"1 to {_core.max_modes}"
        raise _core.InputError(f"X must have {wanted} columns of ids, but its shape is {shape}")

    is_named_once = len(set(present)) == shape[1]

    def column(place: int) -> AnyIds:
        if frame is not None:
            return series_ids(frame.get_column(present[place]))
        if isinstance(table, pd.DataFrame):
            return pandas_ids(table[present[place]] if is_named_once else table.iloc[:, place])
        return array_ids(np.asarray(table)[:, place])

    own_names = [present[place] if present else "" for place in places]
    return [column(place) for place in places], list(names) if any(names) else own_names


def to_values(values: Any, rows: int) -> pd.Series:
    """y as one column, in which NaN, a null and a masked value are all missing."""
    if np.ma.isMaskedArray(values):
        values = np.ma.filled(values.astype(np.float64), np.nan)
    name = getattr(values, "name", None)
    if not isinstance(values, pd.Series):
        values = np.asarray(values)
        values = values[:, 0] if values.shape[1:] == (1,) else values
    if values.shape != (rows,):
        raise _core.InputError(f"X has {rows} rows, but y has the shape {values.shape}")
    if values.dtype.kind in "cmM":
        raise _core.InputError(f"y must hold real numbers, not {values.dtype}")
    return pd.Series(values, name=name if isinstance(name, str) else "", copy=False)


def build(
    table: Any, values: Any, settings: dict[str, Any], like: _core.Schema | None
) -> _core.TableBuilder:
    """Queries have no values."""
    columns, names = id_columns(table, like.id_names if like else ())
    rows = len(columns[0])
    y = NO_VALUES if values is None else to_values(values, rows)
    samples = [(name, ids.sample(), ids.is_text) for name, ids in zip(names, columns, strict=True)]
    value_name = like.value_name if like and any(like.id_names) else y.name if any(names) else ""
    builder = _core.TableBuilder.make(rows, samples, value_name, settings, like)
    for first in range(0, len(y), CHUNK_ROWS):
        chunk = y.iloc[first : first + CHUNK_ROWS].to_numpy(np.float64, na_value=np.nan)
        builder.set_values(first, np.ascontiguousarray(chunk))
    for mode, ids in enumerate(columns):
        ids.send(builder, mode)
    return builder


def to_tensor(
    table: Any, values: Any, settings: dict[str, Any], like: _core.Schema | None
) -> _core.Tensor:
    return build(
        table, np.asarray(None) if values is None else values, settings, like
    ).take_tensor()


def to_queries(table: Any, like: _core.Schema, threads: int | None) -> _core.Queries:
    return build(table, None, {"threads": threads}, like).take_queries()
