"""Seeded data for the tests of the Python package."""

import numpy as np


def planted(shape=(12, 25, 10), seed=0):
    random = np.random.default_rng(seed)
    return np.einsum("ir,jr,kr->ijk", *(random.uniform(0.3, 1.3, (n, 2)) for n in shape))


def table(seed=0, shape=(12, 25, 10)):
    """Half of the cells in random order, with a noise of 0.02."""
    random, truth = np.random.default_rng(seed), planted(shape, seed)
    cells = random.permutation(np.argwhere(random.random(shape) < 0.5))
    return cells, np.abs(truth[tuple(cells.T)] + 0.02 * random.standard_normal(len(cells)))
