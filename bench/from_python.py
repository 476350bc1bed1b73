"""A fit from NumPy arrays beside the same fit from the command line: time and memory.

usage: from_python.py TENFILL DATA.tns

It needs the tenfill package. The ids in DATA are integers, separated by one space.
"""

import json
import resource
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd
import tenfill
from program import Program, warm_memory

REPEATS = 3


def fit_from_arrays(folder: Path) -> None:
    cells, values = np.load(folder / "cells.npy"), np.load(folder / "values.npy")
    pages = int(Path("/proc/self/statm").read_text().split()[1])
    warm_memory()
    start = time.perf_counter()
    report = tenfill.Completer(device="cpu").fit(cells, values).report_
    wall = time.perf_counter() - start
    peak = 1024 * int(Path("/proc/self/status").read_text().split("VmHWM:")[1].split()[0])
    print(json.dumps(report | {"wall": wall, "peak": peak - pages * resource.getpagesize()}))


def main() -> None:
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    if sys.argv[1] == "--fit":
        return fit_from_arrays(Path(sys.argv[2]))
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        table = pd.read_csv(sys.argv[2], sep=" ", header=None)
        np.save(folder / "cells.npy", np.ascontiguousarray(table.iloc[:, :3]))
        np.save(folder / "values.npy", table[3].to_numpy())
        print(f"X and y: {table.memory_usage().sum() / 1e6:.0f} MB")
        del table
        program = Program(sys.argv[1], folder)
        options = ("--test", "none", "--device", "cpu")
        pairs = []
        for _ in range(REPEATS):
            warm_memory()
            from_file = program.run("train", sys.argv[2], *options)
            from_arrays = subprocess.check_output([sys.executable, __file__, "--fit", scratch])
            pairs.append((from_file, json.loads(from_arrays)))
    print(f"{'':28} command line    Python  ratio")
    for name, figure in (
        ("fit, s", lambda report: report["seconds"]["fit"]),
        ("whole call, s", lambda report: report["wall"]),
        ("peak beyond X and y, MB", lambda report: report["peak"] / 1e6),
    ):
        line, python = (statistics.median(map(figure, runs)) for runs in zip(*pairs, strict=True))
        print(f"{name:28} {line:12.2f} {python:9.2f} {python / line:6.2f}")


if __name__ == "__main__":
    main()
