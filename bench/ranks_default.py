"""The default run on one to four MPI ranks of one thread each: error, time and memory.

usage: ranks_default.py TENFILL_MPI DATA_DIR

DATA_DIR is that of peers.py. It takes Open MPI's mpirun.
"""

import sys
import tempfile
from pathlib import Path

import numpy as np
from cases import Case
from program import Program, Report, warm_memory
from ranks import CORES, launcher_for

REPEATS = 3


def default_run(mpi_program: str, scratch: Path, case: Case, ranks: int) -> Report:
    """The run of median time, if there are enough cores to time it."""
    program = Program(mpi_program, scratch, launcher_for(ranks))
    files: list[str | Path] = [case.file("train"), case.file("valid"), "--test", case.file("test")]
    if not case.is_split:
        files = [scratch / "given.npy"]
        np.save(files[0], case.dense())
    count = REPEATS if ranks <= CORES else 1
    runs = []
    for _ in range(count):
        warm_memory()
        runs.append(program.run("train", *files, "--threads", "1", "--device", "cpu"))
    return sorted(runs, key=lambda report: report["wall"])[count // 2]


def main() -> None:
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    print(f"{'':16} ranks  test RMSE   ratio  seconds  speed-up  peak MB  share")
    with tempfile.TemporaryDirectory() as scratch:
        for name in ("wsdream", "hangzhou_metro", "chicago.point40"):
            case = Case(Path(sys.argv[2]), name)
            runs = [default_run(sys.argv[1], Path(scratch), case, n) for n in range(1, 5)]
            for ranks, run in enumerate(runs, 1):
                rmse, alone = run["test"]["rmse"], runs[0]
                timing = f"{run['wall']:8.2f} {alone['wall'] / run['wall']:9.2f}"
                print(
                    f"{name:16} {ranks:5} {rmse:#10.5g} {rmse / alone['test']['rmse']:7.4f}"
                    f" {timing if ranks <= CORES else 'too few cores':>18}"
                    f" {run['peak'] / 1e6:8.0f} {run['peak'] / alone['peak']:6.0%}",
                    flush=True,
                )


if __name__ == "__main__":
    main()
