"""From arrays and data frames to the library's tables, a column at a time."""

import datetime
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from . import _core

CHUNK_ROWS = 1 << 18


def spelling(value: object) -> str:
    """An id as a CSV file would hold it."""
    if isinstance(value, np.datetime64):
        value = pd.Timestamp(value)
    if isinstance(value, datetime.date | datetime.time):
        return value.isoformat()
    return value.decode() if isinstance(value, bytes) else str(value)


def typed(labels: Sequence[str]) -> pd.Index:
    """Labels as integers or times if they all are, and else as the strings that they are."""
    index = pd.Index(labels)
    if index.str.fullmatch(r"0|-?[1-9]\d{0,17}").all():
        return index.astype(np.int64)
    if index.str.fullmatch(r"(19|20|21)\d\d-\d\d-\d\d(T[\d:.]+)?").all():
        times = pd.to_datetime(index, format="ISO8601", errors="coerce")
        return index if times.hasnans else times
    return index


def column_names(table: Any) -> list[str] | None:
    names = list(getattr(table, "columns", ()))
    return names if names and all(isinstance(name, str) for name in names) else None


def id_columns(table: Any, names: Sequence[str] = ()) -> list[Any]:
    """One column for each of `names`, by those if the table has them. Nothing is copied."""
    if not isinstance(table, np.ndarray | pd.DataFrame):
        own_names = column_names(table)
        table = pd.DataFrame({name: table[name] for name in own_names} if own_names else table)
    if isinstance(table, pd.DataFrame) and any(names) and (present := column_names(table)):
        if set(names) <= set(present):
            return [table[name] for name in names]
        if any(name in present and present.index(name) != n for n, name in enumerate(names)):
            raise _core.InputError(f"X has the columns {present}, and the model {list(names)}")
    widths = [len(names)] if names else range(1, _core.max_modes + 1)
    if table.ndim != 2 or table.shape[1] not in widths:
        wanted = len(names) or f"1 to {_core.max_modes}"
        raise _core.InputError(
            f"X must have {wanted} columns of ids, but its shape is {table.shape}"
        )
    cells = table.iloc if isinstance(table, pd.DataFrame) else np.asarray(table)
    return [cells[:, mode] for mode in range(table.shape[1])]


def set_ids(builder: _core.TableBuilder, columns: Sequence[Any]) -> None:
    for mode, column in enumerate(columns):
        if isinstance(column, np.ndarray):
            column = column.astype(column.dtype.newbyteorder("="), copy=False)
        codes, distinct = pd.factorize(column)
        builder.set_ids(mode, codes, [spelling(value) for value in distinct])
        del codes  # Before the next column's are made.


def to_tensor(
    table: Any,
    values: Any,
    settings: dict[str, Any],
    like: _core.Model | None,
    names: Sequence[str],
) -> _core.Tensor:
    columns = id_columns(table, names)
    if np.ma.isMaskedArray(values):
        values = np.ma.filled(values.astype(np.float64), np.nan)
    if not isinstance(values, pd.Series):
        values = np.asarray(values)
        values = values[:, 0] if values.shape[1:] == (1,) else values
    if values.shape != (len(columns[0]),):
        raise _core.InputError(f"X has {len(columns[0])} rows, but y has the shape {values.shape}")
    values = pd.Series(values, copy=False)
    if values.dtype.kind in "cmM":
        raise _core.InputError(f"y must hold real numbers, not {values.dtype}")
    builder = _core.TableBuilder.make(len(values), len(columns), settings, like)
    for first in range(0, len(values), CHUNK_ROWS):
        chunk = values.iloc[first : first + CHUNK_ROWS].to_numpy(np.float64, na_value=np.nan)
        builder.set_values(first, np.ascontiguousarray(chunk))
    set_ids(builder, columns)
    return builder.take_tensor()


def to_queries(table: Any, model: _core.Model) -> _core.Queries:
    columns = id_columns(table, model.id_names)
    as_the_model = dict.fromkeys(("bin", "dates", "signed", "threads"))
    builder = _core.TableBuilder.make(len(columns[0]), len(columns), as_the_model, model)
    set_ids(builder, columns)
    return builder.take_queries()
