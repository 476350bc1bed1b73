"""`complete`: an array, a wide frame, a series or a DataArray comes back without its gaps."""

import sys
import warnings
from collections.abc import Callable, Iterable, Sequence
from typing import Any, TypeVar, overload

import narwhals.stable.v2 as nw
import numpy as np
import pandas as pd
from numpy.typing import NDArray

from . import _core
from ._completer import Completer
from ._dense import TimeAxis, complete_array, fill_in_place
from ._tables import as_frame

Table = TypeVar("Table")


@overload
def complete(
    array: NDArray[Any] | Sequence[Any], **parameters: Any
) -> NDArray[np.floating[Any]]: ...
@overload
def complete(array: Table, **parameters: Any) -> Table: ...
def complete(array: Any, **parameters: Any) -> Any:
    """Returns a copy in which each NaN, null or masked cell is predicted, and nothing else changes.

    It takes an array of 1 to 8 axes, an xarray DataArray, a Series, or a wide frame from pandas,
    Polars or Arrow: one with a row for each time and a column for each series. The parameters are
    those of Completer. `time` names the column or the dimension that has the times.
    """
    xarray = sys.modules.get("xarray")
    if xarray is not None and isinstance(array, xarray.DataArray):
        return complete_data_array(array, parameters)
    if xarray is not None and isinstance(array, xarray.Dataset):
        raise _core.InputError("pass one variable, or call dataset.map(tenfill.complete)")
    if isinstance(array, pd.Series):
        return complete_pandas(array.to_frame(), parameters).iloc[:, 0].rename(array.name)
    if isinstance(array, pd.DataFrame):
        return complete_pandas(array, parameters)
    series = nw.from_native(array, series_only=True, pass_through=True)
    if isinstance(series, nw.Series):
        return complete_frame(series.to_frame(), parameters).get_column(series.name).to_native()
    if (frame := as_frame(array)) is not None:
        result = complete_frame(frame, parameters)
        native = result.to_native()
        # What pandas noted in an Arrow table would turn the filled floats back into integers.
        is_stale = result.implementation.is_pyarrow() and result.schema != frame.schema
        return native.replace_schema_metadata() if is_stale else native
    return complete_array(array, parameters)


def as_times(values: Any) -> NDArray[np.datetime64] | None:
    """In UTC; None unless they are times, or their ISO 8601 text."""
    index = pd.Index(values)
    if index.inferred_type not in ("datetime64", "datetime", "date", "period", "string"):
        return None
    if isinstance(index, pd.PeriodIndex):
        index = index.to_timestamp()
    times = pd.to_datetime(index, utc=True, format="ISO8601", errors="coerce")
    return None if times.hasnans else np.asarray(times.tz_localize(None))


def time_place(names: Sequence[Any], parameters: dict[str, Any]) -> int | None:
    """Takes `time` out of the parameters, if it names one of these."""
    if (name := parameters.get("time")) in (None, "none"):
        return None
    if name not in names:
        raise _core.InputError(f"time must be one of {list(names)}, not {name!r}")
    return list(names).index(parameters.pop("time"))


def complete_data_array(array: Any, parameters: dict[str, Any]) -> Any:
    named = time_place(array.dims, parameters)
    time = None
    for axis, name in enumerate(array.dims):
        if named in (None, axis) and name in array.indexes:
            times = as_times(array.indexes[name])
            time = time if times is None else TimeAxis(axis, times)
    if named is not None:
        parameters["time"] = str(named + 1)
    return array.copy(data=complete_array(array.to_numpy(), parameters, time))


def is_long(
    texts: list[Any], times: NDArray[np.datetime64] | None, numbers: Callable[[], Iterable[Any]]
) -> bool:
    """Whether a column of text tells apart rows that have one time, which may be a whole number."""
    if not texts:
        return False
    steps = [times] if times is not None else [one for one in numbers() if one.dtype.kind in "iu"]
    return any(
        2 * len(pd.unique(step)) <= len(step)
        and (times is not None or not pd.MultiIndex.from_arrays([*texts, step]).has_duplicates)
        for step in steps
    )


def fill_by_levels(
    values: NDArray[np.float64], index: pd.MultiIndex, parameters: dict[str, Any]
) -> None:
    """Each level of the rows is an id, and the column is one more."""
    cells = values.reshape(-1)
    if not (gaps := np.isnan(cells)).any():
        return
    levels = [index.get_level_values(n) for n in range(index.nlevels)]
    column, row = np.divmod(np.arange(len(cells)), len(index))
    ids = pd.DataFrame(dict(enumerate([column, *(level[row] for level in levels)])))
    completer = Completer(**{"factors_only": True, **parameters}).fit(ids, cells)
    cells[gaps] = completer.predict(ids[gaps])


def fill_columns(
    names: Sequence[Any],
    are_numbers: Sequence[bool],
    column: Callable[[int], Any],
    block: Callable[[list[int]], NDArray[np.float64]],
    row_labels: Any,
    parameters: dict[str, Any],
) -> tuple[list[int], NDArray[np.float64]]:
    """The places of the columns that had gaps, and their filled values in a row for each.

    `column` gives one column, and `block` a new array of several, with a row for each of them.
    """
    named = time_place(names, parameters)
    series = [n for n, is_number in enumerate(are_numbers) if is_number and n != named]
    others = [n for n, is_number in enumerate(are_numbers) if not is_number and n != named]
    if not series:
        raise _core.InputError("there is no column of numbers to fill")
    if parameters.get("bin") is not None:
        raise _core.InputError("bin is for long tables; resample the frame instead")
    times = as_times(row_labels if named is None else column(named))
    for place in others if named is None and times is None else ():
        if (times := as_times(column(place))) is not None:
            others.remove(place)
            break
    if is_long([column(n) for n in others], times, lambda: map(column, series)):
        raise _core.InputError(
            "the times repeat, so this is a long table; pivot it to a column for each series, or "
            "fit a Completer to its ids and its value"
        )
    if with_gaps := [names[n] for n in others if pd.isna(column(n)).any()]:
        warnings.warn(f"{with_gaps} do not hold numbers, so their gaps stay", stacklevel=4)

    values = np.ascontiguousarray(block(series))
    has_gaps = np.isnan(values).any(axis=1)
    if isinstance(row_labels, pd.MultiIndex):
        fill_by_levels(values, row_labels, parameters)
    else:
        fill_in_place(values, parameters, None if times is None else TimeAxis(1, times))
    return np.array(series)[has_gaps].tolist(), values if has_gaps.all() else values[has_gaps]


def complete_pandas(frame: pd.DataFrame, parameters: dict[str, Any]) -> pd.DataFrame:
    types = list(frame.dtypes)

    def is_number(place: int) -> bool:
        if types[place] != np.dtype(object):
            return types[place].kind in "iuf"
        kind = pd.api.types.infer_dtype(frame.iloc[:, place], skipna=True)
        return kind in ("floating", "integer", "mixed-integer-float", "empty")

    if parameters.get("time") is not None and parameters["time"] == frame.index.name:
        del parameters["time"]
    places, values = fill_columns(
        frame.columns,
        [is_number(place) for place in range(len(types))],
        lambda place: frame.iloc[:, place],
        lambda places: frame.iloc[:, places].to_numpy(np.float64, copy=True, na_value=np.nan).T,
        frame.index,
        parameters,
    )
    if all(own == types[0] for own in types) and types[0] in (np.float32, np.float64):
        # One block is far quicker than many columns.
        block = frame.to_numpy(copy=True)
        block[:, places] = values.T
        return pd.DataFrame(block, frame.index, frame.columns, copy=False).__finalize__(frame)
    filled = dict(zip(places, values, strict=True))

    def new_column(place: int) -> Any:
        if place not in filled:
            return frame.iloc[:, place].array
        # A float keeps its type. Whole numbers with a gap become floats.
        own = types[place]
        whole = np.float64 if isinstance(own, np.dtype) else "Float64"
        return pd.Series(filled[place], copy=False).astype(own if own.kind == "f" else whole).array

    result = pd.DataFrame({place: new_column(place) for place in range(len(types))}, frame.index)
    return result.set_axis(frame.columns, axis=1).__finalize__(frame)


def complete_frame(frame: nw.DataFrame[Any], parameters: dict[str, Any]) -> nw.DataFrame[Any]:
    names, types = frame.columns, frame.schema.dtypes()
    columns = list(frame.iter_columns())
    # A reader takes a column that is empty throughout as text, or gives it no type.
    are_numbers = [one.dtype.is_numeric() or one.null_count() == len(one) for one in columns]
    places, values = fill_columns(
        names,
        are_numbers,
        lambda place: columns[place].to_numpy(),
        lambda places: np.stack([columns[n].cast(nw.Float64).to_numpy() for n in places]),
        (),
        parameters,
    )
    for place, row in zip(places, values, strict=True):
        dtype = types[place] if types[place].is_float() else nw.Float64
        columns[place] = nw.new_series(names[place], row, backend=frame.implementation).cast(dtype)
    return frame.with_columns(columns[place] for place in places) if places else frame.clone()
