"""Continuing a model beside a fresh fit.

usage: updates.py TENFILL DATA_DIR

DATA_DIR holds hangzhou_metro.{train,valid,test}.tns.
"""

import statistics
import sys
import tempfile
from pathlib import Path

import numpy as np
from program import Program

REPEATS = 3


def compare_continuing(program: Program, folder: Path) -> None:
    """The old model lacks the last four stations and the last time slice."""
    parts = {name: folder / f"hangzhou_metro.{name}.tns" for name in ("train", "valid", "test")}
    table = np.loadtxt(parts["train"])
    is_old = (table[:, 0] <= table[:, 0].max() - 4) & (table[:, 2] < table[:, 2].max())
    old, new, start = (program.scratch / name for name in ("old.tns", "new.tns", "start.npz"))
    np.savetxt(old, table[is_old], "%g")
    np.savetxt(new, table[~is_old], "%g")
    program.measure("train", old, "-o", start)

    print("hangzhou_metro                 test RMSE   fit ms   whole ms")
    variants: dict[str, list[str | Path]] = {
        "fresh": [parts["train"]],
        "continued on all entries": [parts["train"], "--from", start],
        "continued on the new ones": [new, "--from", start],
    }
    for name, arguments in variants.items():
        runs = [
            program.run("train", *arguments, "--valid", parts["valid"], "--test", parts["test"])
            for _ in range(5 * REPEATS)
        ]
        fit, total = (
            statistics.median(run["seconds"][key] for run in runs) for key in ("fit", "total")
        )
        print(f"{name:30} {runs[0]['test']['rmse']:9.2f} {1e3 * fit:8.1f} {1e3 * total:10.1f}")


def main() -> None:
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    with tempfile.TemporaryDirectory() as scratch:
        program = Program(sys.argv[1], Path(scratch))
        compare_continuing(program, Path(sys.argv[2]))


if __name__ == "__main__":
    main()
