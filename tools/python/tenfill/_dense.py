"""Completion of a dense array."""

import warnings
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _core
from ._columns import ticks_of
from ._completer import Completer

CHUNK_CELLS = 1 << 21
MOST_CHUNKS = 4


@dataclass
class TimeAxis:
    axis: int
    times: NDArray[np.datetime64]  # In UTC, if they have a zone.


def fill_in_place(
    array: NDArray[np.floating[Any]], parameters: dict[str, Any], time: TimeAxis | None = None
) -> None:
    """Replaces each NaN of a row-major array by its prediction."""
    if time is None or np.isnat(time.times).any():
        return _fill(array, parameters)
    if (time.times[1:] > time.times[:-1]).all():
        return _fill(array, parameters, time)
    order = np.argsort(time.times, kind="stable")
    times = time.times[order]
    # A time that comes twice, as an hour does in autumn, cannot name a slice.
    labelled = TimeAxis(time.axis, times) if (times[1:] > times[:-1]).all() else None
    in_order = np.ascontiguousarray(array.take(order, time.axis))
    _fill(in_order, parameters, labelled)
    np.moveaxis(array, time.axis, 0)[order] = np.moveaxis(in_order, time.axis, 0)


def _fill(
    array: NDArray[np.floating[Any]],
    parameters: dict[str, Any],
    time: TimeAxis | None = None,
) -> None:
    def slice_at(i: int) -> NDArray[np.float64]:
        return array[i : i + 1].astype(np.float64, copy=False).ravel()

    def read(settings: dict[str, Any]) -> tuple[_core.Tensor, None]:
        tensor = _core.Tensor.of_slices(array.shape, slice_at, settings)
        if time is not None:
            tensor.label_times(time.axis, *ticks_of(time.times))
        return tensor, None

    completer = Completer(**parameters)
    cells = array.reshape(-1)
    # Each call sets the correction up anew, so even a large array takes only a few.
    length = max(CHUNK_CELLS, cells.size // MOST_CHUNKS + 1)
    chunks = [(first, cells[first : first + length]) for first in range(0, cells.size, length)]
    if not any(np.isnan(chunk).any() for _, chunk in chunks):
        return
    ready = completer._fit(read, array.size, None, None)._ready
    unknown = 0
    for first, chunk in chunks:
        missing = np.flatnonzero(np.isnan(chunk))
        rows = np.stack(np.unravel_index(first + missing, array.shape), axis=1).astype(np.uint32)
        answers = _core.answer(ready, completer._model.queries(rows), None, completer.threads or 0)
        chunk[missing] = answers.predictions()
        unknown += answers.unknown
    if unknown:
        warnings.warn(
            f"{unknown} gaps lie in a slice without any value, and so rest on the others alone",
            stacklevel=2,
        )


def complete_array(
    array: ArrayLike, parameters: dict[str, Any], time: TimeAxis | None = None
) -> NDArray[np.floating[Any]]:
    source: Any = np.ma.asanyarray(array)
    if not 1 <= source.ndim <= _core.max_modes or source.dtype.kind not in "biuf":
        raise _core.InputError(
            f"the array must be real and have 1 to {_core.max_modes} axes, "
            f"not be {source.dtype} of shape {source.shape}"
        )
    result = np.array(
        source.data, source.dtype if source.dtype.kind == "f" else np.float64, order="C"
    )
    if np.ma.is_masked(source):
        result[source.mask] = np.nan
    fill_in_place(result, parameters, time)
    return result
