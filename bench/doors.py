"""Every command and every Python call, on inputs of many shapes, as one table of milliseconds.

usage: doors.py TENFILL [INPUT...]

It needs the tenfill package. The inputs are those in INPUTS, which it generates; all by default.
A command is timed as a whole process. A Python call that only asks is timed after a first one.
"""

import copy
import statistics
import subprocess
import sys
import tempfile
import time
import warnings
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pandas as pd
import tenfill

Timings = dict[str, float]
MOST_FILLED_CELLS = 50_000_000


def ratings(users: int, rows: int) -> pd.DataFrame:
    """Stars for 2,000 films, in 30 weeks without an order."""
    random, films = np.random.default_rng(0), 2000
    user, film = random.integers(0, users, rows), (films * random.random(rows) ** 2).astype(int)
    taste, style = random.normal(0, 0.4, (users, 4)), random.normal(0, 0.6, (films, 4))
    stars = 3.4 + taste[user, 0] + style[film, 0] + (taste[user] * style[film]).sum(1)
    stars = np.clip(np.round(stars + random.normal(0, 0.7, rows)), 1, 5)
    week = random.integers(0, 30, rows)
    return pd.DataFrame({"user": user, "film": film, "week": week, "value": stars})


def readings(sites: int, variables: int, hours: int) -> pd.DataFrame:
    """A daily rhythm, drifts that the series share, and noise. A fifth is missing."""
    random, series = np.random.default_rng(0), sites * variables
    drifts = random.normal(size=(series, 4)) @ random.normal(size=(4, hours)).cumsum(1) / hours**0.5
    rhythm = random.uniform(1, 3, (series, 1)) * np.sin(np.arange(hours) * np.pi / 12)
    values = (50 + rhythm + drifts + random.normal(0, 0.3, drifts.shape)).round(2)
    row, hour = np.nonzero(random.random(values.shape) < 0.8)
    times = pd.Timestamp("1995-01-01") + pd.to_timedelta(hour, "h")
    site, variable = divmod(row, variables)
    return pd.DataFrame(
        {"site": site, "variable": variable, "time": times, "value": values[row, hour]}
    )


INPUTS: dict[str, Callable[[], pd.DataFrame]] = {
    "tiny": lambda: readings(4, 3, 200),
    "300 users": lambda: ratings(300, 20_000),
    "300,000 users": lambda: ratings(300_000, 600_000),
    "short series": lambda: readings(5000, 10, 24),
    "long series": lambda: readings(2, 2, 250_000),
    "many series": lambda: readings(100, 10, 5000),
}


def seconds_of(call: Callable[[], object], warm: bool = False) -> float:
    """The median of as many runs as fit into a second."""
    if warm:
        call()
    times: list[float] = []
    while sum(times) < 1 and len(times) < 1000:
        start = time.perf_counter()
        call()
        times.append(time.perf_counter() - start)
    return statistics.median(times)


class Input:
    """A table, of which the latest hundredth comes as an update."""

    def __init__(self, table: pd.DataFrame) -> None:
        self.ids = list(table.columns[:-1])
        table = table.drop_duplicates(self.ids)
        self.has_time = "time" in self.ids
        is_new = table.index % 100 == 0
        if self.has_time:
            is_new = table.time >= table.time.quantile(0.99, "higher")
        self.old, self.new = table[~is_new], table[is_new]
        self.asked = self.old.sample(100_000, replace=True, random_state=0)
        self.cells = table[self.ids].nunique().astype(float).prod()
        first = self.old.iloc[0]
        self.fixed = {self.ids[0]: int(first[self.ids[0]]), self.ids[2]: "latest"}


def time_commands(program: str, data: Input, folder: Path) -> Timings:
    parts = {"old": data.old, "new": data.new, "asked": data.asked, "one": data.asked[:1]}
    for name, part in parts.items():
        part.to_csv(folder / f"{name}.csv", index=False, date_format="%Y-%m-%dT%H:%M")
    fixed = " ".join(f"{name}={value}" for name, value in data.fixed.items())
    commands = {
        "info": "info old.csv",
        "train": "train old.csv --test none -o m.npz",
        "train --from": "train new.csv --from m.npz -o n.npz",
        "eval, 100,000": "eval m.npz asked.csv",
        "predict, 1": "predict m.npz one.csv",
        "predict, 100,000": "predict m.npz asked.csv",
        "top": f"top m.npz {fixed}",
        "fill": "fill m.npz -o all.npy" if data.cells <= MOST_FILLED_CELLS else "",
        "forecast": "forecast m.npz" if data.has_time else "",
        "anomalies": "anomalies m.npz",
        "anomalies, new": "anomalies m.npz new.csv",
        "export": "export m.npz -o plain.npz",
    }

    def timed(words: str) -> float:
        command = [program, *words.split()]
        return seconds_of(
            lambda: subprocess.run(command, cwd=folder, check=True, capture_output=True)
        )

    return {f"tenfill {name}": timed(words) for name, words in commands.items() if words}


def time_python(data: Input, folder: Path) -> Timings:
    model, ids, path = tenfill.Completer(), data.ids, folder / "python.npz"
    old, new, asked, one = data.old[ids], data.new[ids], data.asked[ids], data.asked[ids][:1]
    row = one.to_numpy()
    changes: dict[str, Callable[[], object]] = {
        "fit": lambda: model.fit(old, data.old.value),
        "save": lambda: model.save(path),
        "load": lambda: tenfill.load(path),
        "anomalies": model.anomalies,
        "to_tensorly": model.to_tensorly,
    }
    questions: dict[str, Callable[[], object]] = {
        "predict, 1 from an array": lambda: model.predict(row),
        "predict, 1 from a frame": lambda: model.predict(one),
        "predict, 100,000": lambda: model.predict(asked),
        "predict_interval, 100,000": lambda: model.predict_interval(asked),
        "top": lambda: model.top(**data.fixed),  # type: ignore[arg-type]
        "anomalies, new": lambda: model.anomalies(new, data.new.value),
    }
    if data.has_time:
        questions["forecast"] = model.forecast
        wide = data.old.pivot(index="time", columns=ids[:2], values="value")
        changes["complete"] = lambda: tenfill.complete(wide)
    timings = {name: seconds_of(call) for name, call in changes.items()}
    timings |= {name: seconds_of(call, warm=True) for name, call in questions.items()}
    spare = copy.deepcopy(model)
    start = time.perf_counter()
    spare.partial_fit(new, data.new.value)
    timings["partial_fit"] = time.perf_counter() - start
    return {f"Python {name}": seconds for name, seconds in timings.items()}


def main() -> None:
    if len(sys.argv) < 2 or not set(sys.argv[2:]) <= set(INPUTS):
        sys.exit(f"{__doc__}\nINPUTS: {', '.join(INPUTS)}")
    warnings.simplefilter("ignore")
    program, columns = str(Path(sys.argv[1]).resolve()), {}
    for name in sys.argv[2:] or INPUTS:
        data = Input(INPUTS[name]())
        with tempfile.TemporaryDirectory() as scratch:
            timings = time_commands(program, data, Path(scratch)) | time_python(data, Path(scratch))
        columns[name] = {"entries, in thousands": len(data.old) / 1e6} | timings
    table = 1000 * pd.DataFrame(columns)
    print(table.to_string(na_rep="", float_format=lambda ms: f"{ms:.{0 if ms >= 10 else 2}f}"))


if __name__ == "__main__":
    main()
