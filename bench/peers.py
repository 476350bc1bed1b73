"""Error and time beside other tools, on the CPU.

usage: peers.py TENFILL DATA_DIR [PLOT.png]

docs/performance.md says what DATA_DIR holds.
"""

import json
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path
from statistics import geometric_mean, median

import numpy as np
from cases import Case, case_names
from matplotlib import pyplot
from peer_fit import PEERS, suits
from program import Program

SEEDS = 3


@dataclass
class Run:
    error: float
    seconds: float
    honesty: float = 1  # The MAE that tenfill printed, over the true one.


def run_tenfill(program: Program, case: Case, seed: int) -> Run:
    """Its time is that of whole processes, with their reading and saving."""
    options = "--device", "cpu", "--seed", str(seed)
    if case.is_split:
        files = case.file("train"), case.file("valid"), "--test", case.file("test")
        report = program.run("train", *files, *options)
        return Run(report["test"]["rmse"], report["wall"])
    given, filled = program.scratch / "given.npy", program.scratch / "filled.npy"
    np.save(given, case.dense())
    start = time.perf_counter()
    report = program.run("train", given, *options)
    fill = program.path, "fill", report["output"], "-o", filled
    subprocess.run(fill, check=True, capture_output=True)
    seconds = time.perf_counter() - start
    predictions = np.load(filled)[tuple(case.scored.cells)]
    true_mae = np.abs(predictions - case.scored.values).mean()
    return Run(case.error(predictions), seconds, report["test"]["mae"] / true_mae)


def run_peer(peer: str, case: Case) -> Run:
    script = Path(__file__).with_name("peer_fit.py")
    done = subprocess.run(
        [sys.executable, script, peer, case.folder, case.name], capture_output=True, check=True
    )
    return Run(**json.loads(done.stdout))


@dataclass
class Row:
    name: str
    own: Run
    peers: dict[str, Run]

    @property
    def strongest(self) -> str:
        return min(self.peers, key=lambda peer: self.peers[peer].error)

    @property
    def error_ratio(self) -> float:
        return self.own.error / self.peers[self.strongest].error

    def speed_up(self, peer: str) -> float:
        return self.peers[peer].seconds / self.own.seconds


def measure(program: Program, case: Case) -> Row:
    runs = [vars(run_tenfill(program, case, seed)).values() for seed in range(SEEDS)]
    own = Run(*map(median, zip(*runs, strict=True)))
    return Row(case.name, own, {peer: run_peer(peer, case) for peer in PEERS if suits(peer, case)})


def plot(rows: list[Row], path: str) -> None:
    figure, panels = pyplot.subplots(1, 2, figsize=(10, 6.4), sharey=True, layout="constrained")
    names = [f"{row.name}, against {row.strongest}" for row in rows]
    errors = [row.error_ratio for row in rows]
    seconds = [1 / row.speed_up(row.strongest) for row in rows]
    for panel, shares, title in zip(panels, (errors, seconds), ("error", "time"), strict=True):
        panel.bar_label(panel.barh(names, shares), fmt="%.2f", padding=3, fontsize=8)
        panel.axvline(1, color="black", linewidth=1)
        panel.set(title=f"tenfill's {title} over the strongest peer's")
        panel.margins(x=0.1, y=0.01)
    panels[0].invert_yaxis()
    panels[1].set(xscale="log", xlim=(0.05, 40))
    figure.savefig(path, dpi=90)


def main() -> None:
    if len(sys.argv) not in (3, 4):
        sys.exit(__doc__)
    folder, rows = Path(sys.argv[2]), []
    print(
        f"{'error (seconds)':26}", *(f"{tool:>17}" for tool in ("tenfill", *PEERS)), "printed/true"
    )
    with tempfile.TemporaryDirectory() as scratch:
        for name in case_names(folder):
            case = Case(folder, name)
            rows.append(row := measure(Program(sys.argv[1], Path(scratch)), case))
            runs = (row.own, *map(row.peers.get, PEERS))
            cells = (f"{run.error:#9.4g} ({run.seconds:5.2f})" if run else " " * 17 for run in runs)
            honesty = "" if case.is_split else f"{row.own.honesty:.2f}"
            print(f"{name:21}{case.metric:5}", *cells, honesty, flush=True)
    errors = geometric_mean(row.error_ratio for row in rows)
    speed_up = geometric_mean(row.speed_up("LightGBM") for row in rows if "LightGBM" in row.peers)
    print(
        f"Geometric means: {errors:.3f} of the least error, {speed_up:.2f} times LightGBM's speed"
    )
    if len(sys.argv) == 4:
        plot(rows, sys.argv[3])


if __name__ == "__main__":
    main()
