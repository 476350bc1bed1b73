"""Loading tables of 10M values beside pyarrow's read of the same CSV, by the command and as frames.

usage: reading.py TENFILL [OTHER_TENFILL [FILE...]]

It needs the tenfill package and Polars. The other program, such as an earlier build, is timed on
the labelled rows and on the further files, whose fields are separated by one space.
"""

import statistics
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any
from unittest import mock

import numpy as np
import polars
import pyarrow
import pyarrow.csv
import tenfill
from program import Program

REPEATS = 5
VALUES = 10_000_000
START = np.datetime64("2024-01-01", "ms")


def log(unit: str) -> pyarrow.Table:
    """Names in random order, and a year of times: days, or distinct ones as text or Unix time."""
    random = np.random.default_rng(0)

    def names(pattern: str, count: int) -> pyarrow.Array:
        distinct = pyarrow.array(map(pattern.format, range(count)))
        return distinct.take(random.integers(count, size=VALUES))

    times = START + np.cumsum(random.integers(1, 6300, VALUES))
    spelt = {"days": times.astype("M8[D]"), "ISO": times, "Unix": times.astype(np.int64)}
    return pyarrow.table(
        {
            "user": names("user-{}", VALUES // 100),
            "service": names("https://api.example.org/v1/{}", VALUES // 10000),
            "time": spelt[unit],
            "ms": random.lognormal(3, 1, VALUES).round(2),
        }
    )


def numbered_log() -> pyarrow.Table:
    random = np.random.default_rng(0)
    user, service = random.integers(0, (100, 50), (VALUES, 2)).T
    seconds = 1_700_000_000 + 3 * random.permutation(VALUES)
    values = random.lognormal(3, 1, VALUES).round(2)
    return pyarrow.table({"user": user, "service": service, "time": seconds, "ms": values})


def wide(series: int) -> pyarrow.Table:
    random = np.random.default_rng(0)
    values = random.lognormal(3, 1, (series, VALUES // series)).round(2)
    gaps = random.random(values.shape) < 0.1
    times = (START + 60_000 * np.arange(values.shape[1])).astype("M8[s]")
    columns = {f"s{n}": pyarrow.array(values[n], mask=gaps[n]) for n in range(series)}
    return pyarrow.table({"time": times, **columns})


class Loaded(Exception):
    """Ends a call from Python where its fit would begin."""


def load_frame(frame: Any, bin_length: str | None, is_wide: bool) -> None:
    with mock.patch("tenfill._core.fit", side_effect=Loaded):
        try:
            if is_wide:
                tenfill.complete(frame, device="cpu")
            else:
                completer = tenfill.Completer(bin=bin_length, device="cpu")
                completer.fit(frame[["user", "service", "time"]], frame["ms"])
        except Loaded:
            return


def report(name: str, calls: dict[str, Callable[[], object]]) -> None:
    """The calls take turns. The first is the yardstick."""
    seconds: dict[str, list[float]] = {key: [] for key in calls}
    for _ in range(REPEATS):
        for key, call in calls.items():
            # A virtual machine is slow to hand out memory that another process has not just freed.
            call()
            start = time.perf_counter()
            call()
            seconds[key].append(time.perf_counter() - start)
    (_, yardstick), *others = ((key, statistics.median(times)) for key, times in seconds.items())
    ratios = "".join(f"  {key} {median / yardstick:.2f}" for key, median in others)
    print(f"{name:28} pyarrow {yardstick:.2f} s{ratios}", flush=True)


def compare(
    name: str, table: pyarrow.Table, bin_length: str | None, programs: list[Program]
) -> None:
    path = programs[0].scratch / "table.csv"
    pyarrow.csv.write_csv(table, path, pyarrow.csv.WriteOptions(quoting_style="none"))
    is_wide = "ms" not in table.column_names
    options = ["--bin", bin_length] if bin_length else []
    frames = {"pandas": table.to_pandas(date_as_object=False), "Polars": polars.from_arrow(table)}
    calls: dict[str, Callable[[], object]] = {"pyarrow": partial(pyarrow.csv.read_csv, path)}
    for key, program in zip(("command", "other"), programs[: 1 if is_wide else 2], strict=False):
        calls[key] = partial(program.measure, "info", path, *options)
    for key, frame in frames.items():
        calls[key] = partial(load_frame, frame, bin_length, is_wide)
    report(name, calls)


def main() -> None:
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    with tempfile.TemporaryDirectory() as scratch:
        programs = [Program(path, Path(scratch)) for path in sys.argv[1:3]]
        for path in map(Path, sys.argv[3:]):
            by_pyarrow = partial(
                pyarrow.csv.read_csv,
                path,
                pyarrow.csv.ReadOptions(autogenerate_column_names=True),
                pyarrow.csv.ParseOptions(delimiter=" "),
            )
            ours, other = (partial(program.measure, "info", path) for program in programs)
            report(path.name, {"pyarrow": by_pyarrow, "command": ours, "other": other})
        compare("labelled, days", log("days"), None, programs)
        compare("labelled, ISO times, 15m", log("ISO"), "15m", programs)
        compare("labelled, Unix times, 15m", log("Unix"), "15m", programs)
        compare("numbered, Unix times, 1h", numbered_log(), "1h", programs)
        for series in (10, 100, 2000):
            compare(f"wide, {series} series", wide(series), None, programs)


if __name__ == "__main__":
    main()
