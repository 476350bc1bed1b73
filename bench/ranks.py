"""One-thread MPI ranks beside one process, and the cost model of docs/mpi.md beside both.

usage: ranks.py BIN_DIR [ENTRIES]

BIN_DIR holds tenfill and tenfill-mpi. The default of 100M entries needs 4 GB of disk, and 10 GB of
memory. It takes Open MPI's mpirun, and for the slow link iproute2 and user namespaces.
"""

import itertools
import os
import statistics
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from program import Program, Report

CORES = len(os.sched_getaffinity(0))

# TCP through a throttled loopback of its own, which the two directions share.
SLOW_RATE = 250e6
THROTTLE = (
    f"ip link set lo up && tc qdisc add dev lo root tbf rate {2 * SLOW_RATE:.0f}bps burst 256kb"
    ' latency 50ms && exec "$@"'
)
SLOW_LAUNCHER = [
    *["unshare", "--map-root-user", "--net", "sh", "-c", THROTTLE, "sh"],
    *[
        "mpirun",
        "-n",
        "2",
        "--allow-run-as-root",
        "--mca",
        "pml",
        "ob1",
        "--mca",
        "btl",
        "self,tcp",
    ],
    *["--mca", "btl_tcp_if_include", "lo", "--mca", "oob_tcp_if_include", "lo"],
]


@dataclass(frozen=True)
class Method:
    name: str
    options: str
    columns: int  # Of a row, with its padding.
    in_depth: bool = True  # Also over a slow link, and with four ranks.

    def exchanged_floats(self) -> int:
        """For each shared row, if there were very many ranks."""
        if self.name == "als":
            # A triangle of the Gram matrix, the descent direction, the weight, and the solution.
            return self.columns * (self.columns + 1) // 2 + 2 * self.columns + 1
        return 2 * 2 * self.columns  # Tops and bottoms, there and back.

    def bytes_sent(self, shared_rows: float, ranks: int) -> float:
        return 4 * self.exchanged_floats() * shared_rows * (ranks - 1) / ranks


METHODS = [
    Method("mu", "--solver mu --max-iters 20", 24),
    Method("nag", "--solver nag --particles 1 --max-iters 25", 24, in_depth=False),
    Method("als", "--solver als --model full --rank 15 --weights equal --max-iters 5", 32),
]


def iteration_times(report: Report) -> list[float]:
    return [
        (after["seconds"] - before["seconds"]) / (after["iteration"] - before["iteration"])
        for before, after in itertools.pairwise(report["history"])
    ]


def fastest(report: Report) -> float:
    """Whatever disturbs one core holds up all ranks, so the fastest iteration varies least."""
    return min(iteration_times(report))


def shared_rows(report: Report) -> int:
    return int(sum(report["shape"]) - max(report["shape"]))


def work(report: Report, ranks: int) -> list[float]:
    """A rank's entries and rows."""
    return [report["entries"]["train"] / ranks, max(report["shape"]) / ranks + shared_rows(report)]


def generate(folder: Path, scratch: Path, entries: int, sparser: int) -> Path:
    path = scratch / f"{sparser}.tns"
    shape = f"{entries // 20}x{entries // 100}x{entries // 10000}"
    options = ["--shape", shape, "--entries", str(entries // sparser), "--skew", "0.8"]
    subprocess.run([folder / "tenfill", "generate", "-o", path, *options], check=True)
    return path


def train(folder: Path, data: Path, method: Method, launcher: list[str]) -> Report:
    program = Program(
        str(folder / ("tenfill-mpi" if launcher else "tenfill")), data.parent, launcher
    )
    common = ["--threads", "1", "--device", "cpu", "--tol", "0", "--no-refit"]
    return program.run("train", data, *common, *method.options.split())


def launcher_for(ranks: int) -> list[str]:
    """Naming the transport spares Open MPI a fifth of a second in looking for a fast network."""
    return ["mpirun", "-n", str(ranks), "--oversubscribe", "--mca", "pml", "ob1"]


def compare(folder: Path, large: Path, small: Path, method: Method) -> None:
    """The model's two times come from single processes, and memory's rate from two ranks."""
    alone, sparser = (train(folder, data, method, []) for data in (large, small))
    times = np.linalg.solve([work(alone, 1), work(sparser, 1)], [fastest(alone), fastest(sparser)])
    pair = train(folder, large, method, launcher_for(2))
    first = pair["sharing"]["ranks"][0]
    memory_rate = first["bytes_sent"] / first["seconds_exchanging"]
    print(
        f"\n{method.name}: {1e9 * times[0]:.0f} ns an entry, {1e9 * times[1]:.0f} ns a row\n"
        "ranks   GB/s  fastest s  median s  model s  speed-up  MB sent   model  peak MB  share"
        "  whole s  test RMSE"
    )

    def show(report: Report, ranks: int, rate: float) -> None:
        sent = report["sharing"]["ranks"][0]["bytes_sent"] if ranks > 1 else 0
        expected = method.bytes_sent(shared_rows(report), ranks)
        timing = (
            f"{fastest(report):10.2f} {statistics.median(iteration_times(report)):9.2f}"
            f" {times @ work(report, ranks) + expected / rate:8.2f}"
            f" {fastest(alone) / fastest(report):9.2f}"
        )
        print(
            f"{ranks:5} {rate / 1e9:6.2f} {timing if ranks <= CORES else 'too few cores':>39}"
            f" {sent / report['iterations'] / 1e6:8.1f} {expected / 1e6:7.1f}"
            f" {report['peak'] / 1e6:8.0f} {report['peak'] / alone['peak']:6.1%}"
            f" {report['wall']:8.1f} {report['test']['rmse']:10.7f}",
            flush=True,
        )

    show(alone, 1, memory_rate)
    show(pair, 2, memory_rate)
    if method.in_depth:
        show(train(folder, large, method, SLOW_LAUNCHER), 2, SLOW_RATE)
        show(train(folder, large, method, launcher_for(4)), 4, memory_rate)


def project(method: Method, shared: float) -> None:
    """Nothing here is measured: the rates are assumed."""
    entries, long_rows, ranks = 1e10, 1e8, 64
    memory_rate, multiply_rate, link_rate = 2e12, 2e13, 25e9
    columns = method.columns
    visit = (2 * 4 * columns + 12) / memory_rate  # Two rows, and the entry itself.
    row = 8 * 4 * columns / memory_rate
    staged_floats = 2 * 2 * columns  # To the host, and back.
    if method.name == "als":
        visit = max(visit, columns**2 / multiply_rate)
        row += 3 * columns**2 / multiply_rate
        staged_floats = columns * (columns + 4)  # The whole equations, and the row both ways.
    compute = 3 * visit * entries / ranks + row * (long_rows / ranks + shared)
    sent = method.bytes_sent(shared, ranks)
    staging = 4 * staged_floats * shared / link_rate
    print(
        f"{method.name:4} {shared:12,.0f} {1e3 * compute:11.0f} {sent / 1e6:8.0f}"
        f" {1e3 * sent / link_rate:11.0f} {1e3 * staging:11.0f}"
        f" {1e3 * (compute + sent / link_rate + staging):9.0f}"
    )


def main() -> None:
    if len(sys.argv) not in (2, 3):
        sys.exit(__doc__)
    folder = Path(sys.argv[1])
    entries = int(sys.argv[2]) if len(sys.argv) == 3 else 100_000_000
    with tempfile.TemporaryDirectory() as scratch:
        large, small = (generate(folder, Path(scratch), entries, sparser) for sparser in (1, 4))
        for method in METHODS:
            compare(folder, large, small, method)
    print(
        "\nPROJECTION to 10 billion entries on 64 GPUs\n"
        "      shared rows  compute ms  MB sent  network ms  staging ms  total ms"
    )
    for method, shared in itertools.product(METHODS[1:], (1e5, 1e6, 1e7)):
        project(method, shared)


if __name__ == "__main__":
    main()
