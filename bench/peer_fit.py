"""One run of another tool, in a process of its own. Prints its error and its time as JSON.

usage: peer_fit.py PEER DATA_DIR CASE
"""

import json
import math
import sys
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
from cases import Array, Case
from myfm import MyFMRegressor
from peer_neighbours import boost, interpolate
from scipy import sparse
from tensorly import decomposition

RANK = 20
MOST_DENSE_CELLS = 1e8
MOST_FACTORED_ENTRIES = 1e6  # Beyond this, the default runs of the factor tools take many minutes.


def fit_tensorly(case: Case, array: Array) -> Array:
    # It takes a dense array, whose missing cells are its first guess. Its default start, an
    # SVD, ends worse than a random one on these data.
    guess = np.nan_to_num(array.astype(float), nan=case.given.values.mean())
    model = decomposition.parafac(guess, RANK, mask=~np.isnan(array), init="random", random_state=0)
    return model.to_tensor()[tuple(case.scored.cells)]


def fit_myfm(case: Case, _: None) -> Array:
    def one_hot(cells: Array) -> Array:
        columns = (cells.T + np.cumsum((0, *case.shape[:-1]))).ravel()
        starts = np.arange(0, len(columns) + 1, len(cells))
        size = (cells.shape[1], sum(case.shape))
        return sparse.csr_matrix((np.ones(len(columns)), columns, starts), size)

    model = MyFMRegressor(RANK)
    model.fit(one_hot(case.given.cells), case.given.values.astype(float), group_shapes=case.shape)
    return model.predict(one_hot(case.scored.cells))


def fit_lightgbm(case: Case, array: Array) -> Array:
    """It is told what tenfill has to find out: the time, its period, the units and the gaps."""
    centre, unit = np.zeros(1), np.ones(1)
    if case.spread is not None:
        centre, unit = np.nanmean(array, -1, keepdims=True), case.spread
        array = ((array - centre) / unit).astype(np.float32)
    cells = asked = case.scored.cells
    if case.is_hourly:
        padding = [(0, 0)] * (array.ndim - 1) + [(0, -array.shape[-1] % 24)]
        array = np.pad(array, padding, constant_values=np.nan).reshape(*array.shape[:-1], -1, 24)
        asked = np.vstack([cells[:-1], *divmod(cells[-1], 24)])
    is_folded = case.is_folded or case.is_hourly
    predictions = boost(array, asked, is_folded, 0 if case.is_split else 0.5)
    centre, unit = (np.broadcast_to(one, case.shape)[tuple(cells)] for one in (centre, unit))
    return centre + unit * predictions


PEERS: dict[str, Callable[[Case, Array], Array]] = {
    "interpolation": lambda case, array: interpolate(array, case.scored.cells, case.is_folded),
    "LightGBM": fit_lightgbm,
    "TensorLy CP": fit_tensorly,
    "myFM": fit_myfm,
}


def suits(peer: str, case: Case) -> bool:
    if peer != "myFM" and math.prod(map(float, case.shape)) > MOST_DENSE_CELLS:
        return False
    is_factor_tool = peer in ("TensorLy CP", "myFM")
    return not is_factor_tool or (case.is_split and len(case.given.values) <= MOST_FACTORED_ENTRIES)


def main() -> None:
    peer, folder, name = sys.argv[1:]
    case = Case(Path(folder), name)
    case.read()
    array = None if peer == "myFM" else case.dense()
    start = time.perf_counter()
    predictions = PEERS[peer](case, array)
    seconds = time.perf_counter() - start
    print(json.dumps({"error": case.error(predictions), "seconds": seconds}))


if __name__ == "__main__":
    main()
