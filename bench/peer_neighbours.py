"""The peers that look at a cell's neighbours in time: interpolation, and LightGBM with lags.

Both take a dense array with NaN in its gaps. Time is its last axis or, if folded, its last two.
"""

from typing import Any

import lightgbm
import numpy as np

Array = Any

LAGS = 3
MOST_ROWS = 400_000
MOST_ROUNDS = 8


class Series:
    """Finds the observed values before and after cells that are missing."""

    def __init__(self, array: Array, is_folded: bool) -> None:
        self.shape = array.shape
        self.length = int(np.prod(array.shape[-2 if is_folded else -1 :]))
        self.places = np.flatnonzero(~np.isnan(array))
        self.values = array.ravel()[self.places]

    def neighbours(self, cells: Array, steps: list[int]) -> list[tuple[Array, Array]]:
        """Values and their distances, or NaN. Step 0 is the next value, and -1 the one before."""
        asked = np.ravel_multi_index(cells, self.shape)
        after, found = np.searchsorted(self.places, asked), []
        for step in steps:
            at = np.clip(after + step, 0, len(self.places) - 1)
            exists = (at == after + step) & (self.places[at] // self.length == asked // self.length)
            blank = np.where(exists, np.float32(0), np.float32(np.nan))
            found.append((self.values[at] + blank, np.abs(self.places[at] - asked) + blank))
        return found


def line_between(before: tuple[Array, Array], after: tuple[Array, Array]) -> Array:
    (left, back), (right, ahead) = before, after
    line = (left * ahead + right * back) / (back + ahead)
    return np.where(np.isnan(left), right, np.where(np.isnan(right), left, line))


def interpolate(array: Array, cells: Array, is_folded: bool) -> Array:
    line = line_between(*Series(array, is_folded).neighbours(cells, [-1, 0]))
    return np.where(np.isnan(line), np.nanmean(array), line)


def features(array: Array, cells: Array, is_folded: bool) -> Array:
    """The ids; lags and leads; the next cells on the axis before; moments of fibres and slices."""
    near = Series(array, is_folded).neighbours(cells, list(range(-LAGS, LAGS)))
    before, after = near[LAGS - 1], near[LAGS]
    columns = [*cells, *(value for value, _ in near), before[1], after[1]]
    columns.append(line_between(before, after))
    for step in (-1, 1):
        columns.append(array[(*cells[:-2], (cells[-2] + step) % array.shape[-2], cells[-1])])
    powers = ~np.isnan(array), np.nan_to_num(array), np.nan_to_num(array) ** 2
    axes = set(range(array.ndim))
    for over in {(axis,) for axis in axes} | {tuple(axes - {axis}) for axis in axes}:
        count, total, squares = (power.sum(over, keepdims=True) for power in powers)
        mean = total / np.where(count > 0, count, np.nan)
        for moment in (mean, np.sqrt(np.abs(squares / np.maximum(count, 1) - mean**2))):
            columns.append(np.broadcast_to(moment, array.shape)[tuple(cells)])
    return np.stack(columns, 1, dtype=np.float32)


def hide(array: Array, is_folded: bool, gap_share: float, rng: np.random.Generator) -> Array:
    """A tenth of the observed cells: some in the array's own gaps, moved, and others at random."""
    missing = np.isnan(array)
    gap_numbers = np.cumsum(~missing.ravel(), dtype=np.int32).reshape(array.shape)
    # A blackout of all series is one gap, and is taken whole or not at all.
    is_blackout = missing.all(tuple(range(array.ndim - 1 - is_folded)))
    blackout_numbers = np.cumsum(~is_blackout.ravel(), dtype=np.int32).reshape(is_blackout.shape)
    gap_numbers = np.where(is_blackout, blackout_numbers, gap_numbers)
    axis = -2 if is_folded else -1
    shift = rng.integers(1, array.shape[axis])
    share = gap_share / 10 / max(np.roll(missing, shift, axis)[~missing].mean(), 0.05)
    is_taken = rng.random(gap_numbers.max() + 1, np.float32) < share
    moved = np.roll(missing & is_taken[gap_numbers], shift, axis)
    return ~missing & (moved | (rng.random(array.shape, np.float32) < (1 - gap_share) / 10))


def boost(array: Array, cells: Array, is_folded: bool, gap_share: float) -> Array:
    """`gap_share` of the cells that it learns from are in gaps like the array's own."""
    rng = np.random.default_rng(0)
    tables: list[Array] = []
    targets: list[Array] = []
    stretches: list[Array] = []
    while len(tables) < MOST_ROUNDS and sum(map(len, targets)) < MOST_ROWS:
        hidden = hide(array, is_folded, gap_share, rng)
        places = np.sort(rng.permutation(np.flatnonzero(hidden))[:MOST_ROWS])
        own_cells = np.stack(np.unravel_index(places, array.shape))
        tables.append(features(np.where(hidden, np.nan, array), own_cells, is_folded))
        targets.append(array.ravel()[places])
        stretches.append(places // 48)
    x, y, stops = np.vstack(tables), np.hstack(targets), np.hstack(stretches) % 7 == 0
    model = lightgbm.train(
        {
            "num_leaves": 63,
            "feature_fraction": 0.6,
            "max_bin": 127,
            "verbose": -1,
        },
        lightgbm.Dataset(x[~stops], y[~stops]),
        num_boost_round=1000,
        valid_sets=[lightgbm.Dataset(x[stops], y[stops])],
        callbacks=[lightgbm.early_stopping(40, verbose=False)],
    )
    return model.predict(features(array, cells, is_folded))
