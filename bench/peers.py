"""Test error and fit time beside other tools, on the CPU.

usage: peers.py TENFILL DATA_DIR [PLOT.png]

DATA_DIR holds NAME.{train,valid,test}.tns for each of DATA_SETS.
"""

import json
import math
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from matplotlib import pyplot, ticker
from peer_fit import PEERS
from program import Program, Report

DATA_SETS = (
    "birmingham_parking",
    "hangzhou_metro",
    "hflights_airtime",
    "movietweetings",
    "wsdream10",
    "wsdream",
)
SEEDS = 3
EQUAL_RANK = 20
ITERATIONS = (3, 10, 30, 100)  # The last is every peer's default.
MOST_SECONDS = 75
MOST_DENSE_CELLS = 1e8


@dataclass
class Run:
    tool: str
    rank: int
    iterations: int
    rmse: float
    mae: float
    seconds: float


def run_tenfill(program: Program, data: Path, tool: str, options: str) -> tuple[Run, Report]:
    """The medians over the seeds, and the report of the seed with the median RMSE."""
    files = f"{data}.train.tns", "--valid", f"{data}.valid.tns", "--test", f"{data}.test.tns"
    reports = [
        program.run("train", *files, *f"--device cpu --seed {seed} {options}".split())
        for seed in range(SEEDS)
    ]
    middle = sorted(reports, key=lambda report: report["test"]["rmse"])[SEEDS // 2]
    mae = statistics.median(report["test"]["mae"] for report in reports)
    seconds = statistics.median(r["seconds"]["prepare"] + r["seconds"]["fit"] for r in reports)
    rmse = middle["test"]["rmse"]
    return Run(tool, middle["rank"], middle["iterations"], rmse, mae, seconds), middle


def run_peer(peer: str, rank: int, iterations: int, data: Path) -> Run | None:
    """Nothing if it takes too long or fails."""
    script = Path(__file__).with_name("peer_fit.py")
    command = [sys.executable, str(script), peer, str(rank), str(iterations), str(data)]
    try:
        done = subprocess.run(command, capture_output=True, check=True, timeout=MOST_SECONDS)
    except subprocess.SubprocessError as error:
        cause = "too slow" if isinstance(error, subprocess.TimeoutExpired) else "failed"
        print(f"  {peer}, rank {rank}, {iterations} iterations: {cause}")
        return None
    return Run(peer, rank, iterations, **json.loads(done.stdout))


def peer_runs(peer: str, data: Path, chosen_rank: int) -> Iterator[Run]:
    """Ever longer runs at the equal rank and, if the default ends in time, one at tenfill's."""
    seconds_each = 0.0
    for iterations in ITERATIONS:
        if seconds_each * iterations > MOST_SECONDS:
            return
        if not (run := run_peer(peer, EQUAL_RANK, iterations, data)):
            return
        seconds_each = run.seconds / iterations
        yield run
    if run := run_peer(peer, chosen_rank, ITERATIONS[-1], data):
        yield run


def measure(program: Program, data: Path) -> Iterator[Run]:
    default, report = run_tenfill(program, data, "tenfill", "")
    yield default
    yield run_tenfill(program, data, f"tenfill --rank {EQUAL_RANK}", f"--rank {EQUAL_RANK}")[0]
    yield run_tenfill(program, data, "tenfill --solver nag", "--solver nag")[0]
    for peer in PEERS:
        if peer.startswith("TensorLy") and math.prod(report["shape"]) > MOST_DENSE_CELLS:
            print(f"  {peer}: too many cells for a dense array")
        else:
            yield from peer_runs(peer, data, default.rank)


def plot(results: dict[str, list[Run]], path: str) -> None:
    figure, panels = pyplot.subplots(2, 3, figsize=(11, 6.4), layout="constrained")
    tools = list(dict.fromkeys(run.tool for runs in results.values() for run in runs))
    for panel, (name, runs) in zip(panels.flat, results.items(), strict=True):
        for number, tool in enumerate(tools):
            own = [run for run in runs if run.tool == tool]
            line = [run for run in own if tool not in PEERS or run.rank == EQUAL_RANK]
            style = {"color": f"C{number}", "marker": "." if tool in PEERS else "*", "ms": 11}
            panel.plot([r.seconds for r in line], [r.rmse for r in line], label=tool, **style)
            for run in own[len(line) :]:
                panel.plot(run.seconds, run.rmse, **style, fillstyle="none")
        least = min(run.rmse for run in runs)
        most = min(max(run.rmse for run in runs), 8 * least)
        margin = (most - least) / 12
        panel.set(title=name, xscale="log", ylim=(max(least - margin, 0), most + margin))
        panel.set(xlabel="seconds of the fit", ylabel="test RMSE")
        panel.xaxis.set_major_locator(ticker.LogLocator(subs=(1, 3)))
        panel.xaxis.set_major_formatter("{x:g}")
        panel.xaxis.set_minor_locator(ticker.NullLocator())
        panel.grid(alpha=0.3)
    figure.legend(*panels.flat[0].get_legend_handles_labels(), loc="outside lower center", ncols=6)
    figure.savefig(path, dpi=90)


def main() -> None:
    if len(sys.argv) not in (3, 4):
        sys.exit(__doc__)
    results: dict[str, list[Run]] = {}
    with tempfile.TemporaryDirectory() as scratch:
        program = Program(sys.argv[1], Path(scratch))
        for name in DATA_SETS:
            print(f"\n{name:28} rank  iterations      RMSE       MAE   seconds")
            for run in measure(program, Path(sys.argv[2]) / name):
                results.setdefault(name, []).append(run)
                print(
                    f"  {run.tool:26} {run.rank:4} {run.iterations:11} {run.rmse:9.4f}"
                    f" {run.mae:9.4f} {run.seconds:9.2f}",
                    flush=True,
                )
    if len(sys.argv) == 4:
        plot(results, sys.argv[3])


if __name__ == "__main__":
    main()
