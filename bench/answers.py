"""Forecasts, updates, intervals, anomalies and rankings, through the command line.

usage: answers.py TENFILL DATA_DIR [PART...]

DATA_DIR holds rtdata.txt and gaps/. The parts are those in PARTS, and all by default.
"""

import io
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import pyarrow
from cases import Array, Case, case_names, read_entries
from program import Program, Report
from pyarrow import csv

LEVEL = 0.9


def rmse(predictions: Array, values: Array) -> float:
    return float(np.sqrt(np.mean((predictions - values) ** 2)))


def judge_intervals(answers: dict[str, Array], values: Array) -> tuple[float, float]:
    """The coverage, and the interval score over that of the best constant width."""

    def score(lower: Array, upper: Array) -> float:
        outside = np.maximum(lower - values, 0) + np.maximum(values - upper, 0)
        return float(np.mean(upper - lower + 2 / (1 - LEVEL) * outside))

    middle, lower, upper = answers["prediction"], answers["lower"], answers["upper"]
    reach = np.quantile(np.abs(values - middle), LEVEL)
    coverage = np.mean((lower <= values) & (values <= upper))
    return float(coverage), score(lower, upper) / score(middle - reach, middle + reach)


def observed(array: Array) -> Array:
    return np.argwhere(~np.isnan(array))


class Bench:
    def __init__(self, program: Program, folder: Path) -> None:
        self.program, self.folder = program, folder
        self.model = program.scratch / "model.npz"

    def hangzhou(self) -> Array:
        """Station by numbered slice, with its zeros as values."""
        return np.nan_to_num(np.load(self.folder / "gaps/hangzhou.npz")["values"]).reshape(80, -1)

    def wsdream(self) -> Array:
        entries = read_entries(self.folder / "rtdata.txt")
        array = np.full((142, 4500, 64), np.nan, np.float32)
        array[tuple(entries.cells + 1)] = entries.values
        return array

    def write(self, *columns: Array) -> Path:
        path = self.program.scratch / "table.csv"
        table = pyarrow.table({str(n): column for n, column in enumerate(columns)})
        csv.write_csv(table, path, csv.WriteOptions(include_header=False))
        return path

    def train(self, array: Array, *options: str) -> Report:
        np.save(self.program.scratch / "data.npy", array)
        return self.program.run("train", self.program.scratch / "data.npy", *options)

    def update(self, array: Array, first: int, end: int) -> Report:
        cells = observed(array[..., first:end])
        cells[:, -1] += first
        table = self.write(*cells.T, array[tuple(cells.T)])
        return self.program.run("train", table, "--from", self.model)

    def ask(self, command: str, *arguments: object) -> dict[str, Array]:
        words = [self.program.path, command, str(self.model), *map(str, arguments)]
        table = csv.read_csv(io.BytesIO(subprocess.check_output(words)))
        return {name: table[name].to_numpy() for name in table.column_names}

    def predict(self, cells: Array) -> dict[str, Array]:
        return self.ask("predict", self.write(*cells.T), "--interval", LEVEL)


def rolling_forecasts(bench: Bench) -> None:
    """Over the last seven days: predict some slices, then take them in. Zeros are not scored."""
    array = bench.hangzhou()
    start = array.shape[1] - 7 * 108
    print("hangzhou, slices ahead    RMSE  last week  coverage  interval score")
    for steps in (2, 4, 6):
        bench.train(array[:, :start])
        cells, answers = [], []
        for first in range(start, array.shape[1], steps):
            cells.append(observed(array[:, first : first + steps]) + np.array([0, first]))
            answers.append(bench.predict(cells[-1]))
            bench.update(array, first, first + steps)
        station, time = np.concatenate(cells).T
        scored = array[station, time] != 0
        values = array[station, time][scored]
        joined = {key: np.concatenate([one[key] for one in answers])[scored] for key in answers[0]}
        last_week = rmse(array[station, time - 7 * 108][scored], values)
        coverage, score = judge_intervals(joined, values)
        error = rmse(joined["prediction"], values)
        print(f"{steps:22} {error:7.2f} {last_week:10.2f} {coverage:9.3f} {score:15.2f}")


def next_slice(bench: Bench) -> None:
    """On the series that have an earlier value. The mean's decay is the best for the very slice."""
    array = bench.wsdream()
    print("wsdream, slice    RMSE  weighted mean  coverage  interval score")
    for time in range(56, 64):
        bench.train(array[..., :time])
        pairs = np.argwhere(~np.isnan(array[..., time]) & ~np.isnan(array[..., :time]).all(2))
        series = array[tuple(pairs.T)]
        past, values = series[:, :time], series[:, time]
        answers = bench.predict(np.c_[pairs, np.full(len(pairs), time)])
        decays = np.arange(0.5, 1.001, 0.025)[None] ** np.arange(time)[::-1, None]
        means = np.nan_to_num(past) @ decays / (~np.isnan(past) @ decays)
        best = min(rmse(mean, values) for mean in means.T)
        coverage, score = judge_intervals(answers, values)
        error = rmse(answers["prediction"], values)
        print(f"{time:14} {error:7.3f} {best:14.3f} {coverage:9.3f} {score:15.2f}")


def updates(bench: Bench) -> None:
    """24 updates of one slice each, beside one fit of all. A tenth of the cells is never given."""
    print("                 RMSE, all slices      the last 24   an update over a fit")
    for name, array in (("hangzhou", bench.hangzhou()), ("wsdream", bench.wsdream())):
        hidden = (np.random.default_rng(0).random(array.shape) < 0.1) & ~np.isnan(array)
        given, cells, end = np.where(hidden, np.nan, array), np.argwhere(hidden), array.shape[-1]
        fresh_seconds = bench.train(given)["seconds"]
        fresh = bench.predict(cells)["prediction"]
        bench.train(given[..., : end - 24])
        seconds = [bench.update(given, time, time + 1)["seconds"] for time in range(end - 24, end)]
        updated = bench.predict(cells)["prediction"]
        print(f"{name:10}", end="")
        for part in (slice(None), cells[:, -1] >= end - 24):
            errors = [rmse(values[part], array[hidden][part]) for values in (updated, fresh)]
            print(f"{errors[0]:9.3f} ({errors[0] / errors[1]:.3f})", end="")
        stages = ("prepare", "fit", "correction", "score", "refit")
        one = np.mean([sum(run[stage] for stage in stages) for run in seconds])
        print(f"{1e3 * one:12.0f} ms ({one / sum(fresh_seconds[stage] for stage in stages):.3f})")


def intervals(bench: Bench) -> None:
    print("case                  coverage  interval score")
    scores = []
    for case in (Case(bench.folder, name) for name in case_names(bench.folder)):
        if case.is_split:
            continue
        bench.train(case.dense())
        coverage, score = judge_intervals(bench.predict(case.scored.cells.T), case.scored.values)
        scores.append(score)
        print(f"{case.name:20} {coverage:9.3f} {score:15.2f}")
    print(f"{'geometric mean':30} {np.exp(np.mean(np.log(scores))):15.2f}")


def anomalies(bench: Bench) -> None:
    """One in 200 of the cells above 30 is multiplied by 0.5 or 1.6."""
    for seed in range(3):
        array, random = bench.hangzhou(), np.random.default_rng(seed)
        planted = (array > 30) & (random.random(array.shape) < 0.005)
        array[planted] *= random.choice([0.5, 1.6], planted.sum())
        bench.train(array)
        found = bench.ask("anomalies", "-k", array.size)
        hits = planted[found["id_0"], found["id_1"]]
        precision = (np.cumsum(hits) / np.arange(1, len(hits) + 1))[hits].mean()
        print(f"hangzhou, seed {seed}: average precision {precision:.3f}")


def ranking(bench: Bench) -> None:
    """With 30% observed, each user picks from the services that have a hidden value in a slice."""
    array, random = bench.wsdream(), np.random.default_rng(0)
    given = np.where(random.random(array.shape) < 0.3, array, np.nan)
    print(
        "wsdream, true seconds of the pick         mean, by pair's mean    median, by pair's mean"
    )
    for name, end, time in (("slice 40", 64, 40), ("slice 63", 64, 63), ("the next", 63, 63)):
        known = given[..., :end]
        bench.train(known)
        ranked = bench.ask("top", "1=each", f"3={time}", "-k", array.shape[1])
        places = np.full(array.shape[:2], np.inf)
        places[ranked["id_0"], ranked["id_1"]] = np.arange(len(ranked["id_0"]))
        counts = (~np.isnan(known)).sum(2)
        means = np.where(counts > 0, np.nansum(known, 2) / np.maximum(counts, 1), np.inf)
        is_open = ~np.isnan(array[..., time]) & (np.isnan(given[..., time]) | (time == end))
        for size in (10, 100, 1000, array.shape[1]):
            truths = []
            for user in np.repeat(np.flatnonzero(is_open.any(1)), 20):
                services = random.permutation(np.flatnonzero(is_open[user]))[:size]
                picks = [services[order[user, services].argmin()] for order in (places, means)]
                truths.append(array[user, picks, time])
            figures = (*np.mean(truths, 0), *np.median(truths, 0))
            print(f"{name}, of {size:4} candidates {''.join(f'{x:14.4f}' for x in figures)}")


PARTS = (rolling_forecasts, next_slice, updates, intervals, anomalies, ranking)


def main() -> None:
    by_name = {part.__name__: part for part in PARTS}
    if len(sys.argv) < 3 or not set(sys.argv[3:]) <= set(by_name):
        sys.exit(f"{__doc__}\nPARTS: {' '.join(by_name)}")
    with tempfile.TemporaryDirectory() as scratch:
        bench = Bench(Program(sys.argv[1], Path(scratch)), Path(sys.argv[2]))
        for name in sys.argv[3:] or by_name:
            by_name[name](bench)


if __name__ == "__main__":
    main()
