"""Completion of a dense array."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _core
from ._completer import Completer
from ._tables import MODES

CHUNK_CELLS = 1 << 20


def complete(array: ArrayLike, **parameters: Any) -> NDArray[np.floating[Any]]:
    """Returns a copy of a three-way array in which each NaN or masked cell is predicted.

    The parameters are those of Completer, except that the rank is chosen unless it is given.
    """
    source: Any = np.ma.asanyarray(array)
    if source.ndim != MODES or source.dtype.kind not in "biuf":
        raise _core.InputError(
            f"the array must be 3-dimensional and real, not {source.dtype} of shape {source.shape}"
        )
    result = np.array(
        source.data, source.dtype if source.dtype.kind == "f" else np.float64, order="C"
    )
    if np.ma.is_masked(source):
        result[source.mask] = np.nan

    def read(_: object) -> tuple[_core.Tensor, None]:
        return _core.Tensor.of_slices(
            result.shape, lambda i: result[i].astype(np.float64).ravel()
        ), None

    completer = Completer(**{"rank": "auto", **parameters})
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
