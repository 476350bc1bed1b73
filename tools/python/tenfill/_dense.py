"""Completion of a dense array."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _core
from ._completer import Completer

CHUNK_CELLS = 1 << 20


def complete(array: ArrayLike, **parameters: Any) -> NDArray[np.floating[Any]]:
    """Returns a copy of an array of 1 to 8 axes in which each NaN or masked cell is predicted.

    The parameters are those of Completer.
    """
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

    def slice_at(i: int) -> NDArray[np.float64]:
        return result[i : i + 1].astype(np.float64).ravel()

    def read(settings: dict[str, Any]) -> tuple[_core.Tensor, None]:
        return _core.Tensor.of_slices(result.shape, slice_at, settings), None

    completer = Completer(**{"factors_only": True, **parameters})
    cells = result.reshape(-1)
    chunks = [
        (first, cells[first : first + CHUNK_CELLS]) for first in range(0, cells.size, CHUNK_CELLS)
    ]
    if not any(np.isnan(chunk).any() for _, chunk in chunks):
        return result
    model = completer._fit(read, result.size, None, None)._model
    for first, chunk in chunks:
        missing = np.flatnonzero(np.isnan(chunk))
        rows = np.stack(np.unravel_index(first + missing, result.shape), axis=1).astype(np.uint32)
        chunk[missing] = model.predict(model.queries(rows), completer.threads or 0)
    return result
