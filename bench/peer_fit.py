"""One fit by another tool, in a process of its own. Prints its test errors and its time as JSON.

usage: peer_fit.py PEER RANK ITERATIONS DATA_DIR/NAME
"""

import json
import sys
import time
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from myfm import MyFMRegressor
from pyarrow import csv
from scipy import sparse
from tensorly import decomposition

Array = Any
Predict = Callable[[Array], Array]
Shape = tuple[int, ...]


def read(path: str) -> tuple[Array, Array]:
    table = csv.read_csv(
        path, csv.ReadOptions(autogenerate_column_names=True), csv.ParseOptions(delimiter=" ")
    )
    *ids, values = (column.to_numpy() for column in table.columns)
    return np.stack(ids) - 1, values.astype(float)


def fit_tensorly(
    method: str, cells: Array, values: Array, shape: Shape, rank: int, iterations: int
) -> Predict:
    # It takes a dense array, whose missing cells are its first guess. Its default start, an
    # SVD, ends worse than a random one on these data, and the non-negative fit diverges from it.
    tensor, mask = np.full(shape, values.mean()), np.zeros(shape)
    tensor[tuple(cells)], mask[tuple(cells)] = values, 1
    model = getattr(decomposition, method)(
        tensor, rank, n_iter_max=iterations, mask=mask, init="random", random_state=0
    )
    return lambda asked: model.to_tensor()[tuple(asked)]


def fit_myfm(cells: Array, values: Array, shape: Shape, rank: int, iterations: int) -> Predict:
    def one_hot(asked: Array) -> Array:
        columns = (asked.T + np.cumsum((0, *shape[:2]))).ravel()
        starts = np.arange(0, len(columns) + 1, 3)
        size = (asked.shape[1], sum(shape))
        return sparse.csr_matrix((np.ones(len(columns)), columns, starts), size)

    model = MyFMRegressor(rank)
    # It drops the first five samples by default, so a shorter run must be told to keep some.
    kept = max(iterations - 5, 1)
    model.fit(one_hot(cells), values, n_iter=iterations, n_kept_samples=kept, group_shapes=shape)
    return lambda asked: model.predict(one_hot(asked))


PEERS: dict[str, Callable[..., Predict]] = {
    "TensorLy CP": partial(fit_tensorly, "parafac"),
    "TensorLy non-negative CP": partial(fit_tensorly, "non_negative_parafac"),
    "myFM": fit_myfm,
}


def main() -> None:
    peer, rank, iterations, data = sys.argv[1:]
    cells, values = read(f"{data}.train.tns")
    test_cells, test_values = read(f"{data}.test.tns")
    shape = tuple(int(last) + 1 for last in np.maximum(cells.max(1), test_cells.max(1)))
    start = time.perf_counter()
    predict = PEERS[peer](cells, values, shape, int(rank), int(iterations))
    seconds = time.perf_counter() - start
    errors = predict(test_cells) - test_values
    rmse, mae = np.sqrt(np.mean(errors**2)), np.mean(np.abs(errors))
    print(json.dumps({"rmse": rmse, "mae": mae, "seconds": seconds}))


if __name__ == "__main__":
    main()
