"""Whole runs of the program on the CPU: speed, accuracy and scaling, as ratios within one run.

usage: whole_run.py TENFILL RELEASED_TENFILL DATA_DIR

DATA_DIR holds rtdata.txt and wsdream.{train,valid,test}.tns.
"""

import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from program import Program, Report

REPEATS = 3

READ_WITH_PYARROW = """
import sys, time, pyarrow.csv as csv
options = csv.ReadOptions(autogenerate_column_names=True), csv.ParseOptions(delimiter=" ")
for _ in range(2):  # The second read is the yardstick, since the first also waits for new memory.
    start = time.perf_counter()
    csv.read_csv(sys.argv[1], *options)
print(time.perf_counter() - start)
"""


def train(program: Program, *arguments: str | Path) -> Report:
    return program.run("train", *arguments, "--device", "cpu")


def generate(program: Program, shape: str, entries: int) -> Path:
    path = program.scratch / f"{shape}.tns"
    options = ["--shape", shape, "--entries", str(entries), "--skew", "0.8"]
    subprocess.run([program.path, "generate", "-o", path, *options], check=True)
    return path


def read_with_pyarrow(data: Path) -> float:
    return float(subprocess.check_output([sys.executable, "-c", READ_WITH_PYARROW, data]))


def compare_with_pyarrow(program: Program, data: Path, *arguments: str | Path) -> None:
    """`data` is what pyarrow reads, and `arguments` are those of the run."""
    reads, runs = [], []
    for _ in range(REPEATS):
        reads.append(read_with_pyarrow(data))
        runs.append(train(program, *arguments))
    read = statistics.median(reads)
    run = sorted(runs, key=lambda report: report["wall"])[REPEATS // 2]
    stages = ", ".join(f"{stage} {seconds:.2f}" for stage, seconds in run["seconds"].items())
    print(
        " ".join(Path(argument).name for argument in arguments),
        f"\n  {run['wall']:.2f} s, {run['wall'] / read:.2f} times pyarrow's read of"
        f" {read:.2f} s; {run['peak'] / 1e6:.0f} MB\n  {stages}; {run['iterations']} iterations"
        f" of {run['model']}, rank {run['rank']}; test RMSE {run['test']['rmse']:.4f}",
    )


def compare_answers(program: Program, data: Path, test: Path) -> None:
    """Whole processes, on the model that the last run saved."""
    model, filled = program.scratch / "model.npz", program.scratch / "filled.npy"
    read = statistics.median(read_with_pyarrow(data) for _ in range(REPEATS))
    commands: tuple[list[str | Path], ...] = (
        ["eval", model, test, "--device", "cpu"],
        ["fill", model, "-o", filled, "--device", "cpu"],
        ["top", model, "1=7", "3=latest"],
    )
    for command in commands:
        times = []
        for _ in range(REPEATS):
            start = time.perf_counter()
            subprocess.run([program.path, *command], check=True, capture_output=True)
            times.append(time.perf_counter() - start)
        seconds = statistics.median(times)
        print(f"  {command[0]}: {seconds:.2f} s, {seconds / read:.2f} times pyarrow's read")


def compare_with_release(program: Program, released: Program) -> None:
    print("\nThe default on sparse data: now, and in the release")
    for shape, entries in (("500000x100000x1000", 12_500_000), ("300000x2000x30", 600_000)):
        file = generate(program, shape, entries)
        pairs = [[train(one, file) for one in (program, released)] for _ in range(REPEATS)]
        for runs in zip(*pairs, strict=True):
            run = sorted(runs, key=lambda report: report["wall"])[REPEATS // 2]
            print(
                f"  {shape:20} {run['wall']:6.2f} s {run['peak'] / 1e6:6.0f} MB,"
                f" test RMSE {run['test']['rmse']:.4f}"
            )


def first_iteration_at(report: Report, rmse: float) -> int | None:
    return next((p["iteration"] for p in report["history"] if p["valid_rmse"] <= rmse), None)


def compare_solvers(program: Program, folder: Path) -> None:
    data, valid, test = (folder / f"wsdream.{part}.tns" for part in ("train", "valid", "test"))
    variants = (
        "--solver mu --lambda 0.001 --max-iters 400 --tol 0",
        "--solver nag",
        "--extrapolation clipped",
        "--extrapolation velocity",
        "--momentum 0.9 --max-iters 200",
        "--momentum 0.9 --max-iters 200 --extrapolation velocity",
    )
    reports = [train(program, data, "--valid", valid, "--test", test, *v.split()) for v in variants]
    plain = reports[0]["history"][-1]["valid_rmse"]
    print(f"\n{'wsdream':56}  valid   test  iterations  fit s  to {plain:.4f}  to 2.85")
    for variant, report in zip(variants, reports, strict=True):
        print(
            f"{variant:56} {report['valid']['rmse']:.4f} {report['test']['rmse']:.4f}"
            f" {report['iterations']:11} {report['seconds']['fit']:6.2f}"
            f" {first_iteration_at(report, plain)!s:>10} {first_iteration_at(report, 2.85)!s:>8}"
        )


def compare_sizes(program: Program) -> None:
    iterations = 20
    files = (
        generate(program, "50000x10000x100", 1_000_000),
        generate(program, "500000x100000x1000", 10_000_000),
    )
    for solver in ("mu", "nag", "als --model pairwise --weights equal"):
        options = f"--solver {solver} --max-iters {iterations} --tol 0 --no-refit".split()
        runs = [[train(program, file, *options) for file in files] for _ in range(REPEATS)]
        print(f"\nSparse, {solver}: 1M entries, then ten times the entries and ids")
        for name, figure in (
            ("ms per iteration", lambda report: 1e3 * report["seconds"]["fit"] / iterations),
            ("whole run, s", lambda report: report["wall"]),
            ("peak MB", lambda report: report["peak"] / 1e6),
        ):
            small, large = (
                statistics.median(map(figure, size)) for size in zip(*runs, strict=True)
            )
            print(f"  {name:18} {small:8.2f} {large:8.2f} {large / small:6.1f}x")


def write_sensors(path: Path, sensors: int, days: int) -> Path:
    """Hourly readings with a daily rhythm, drifts that sensors share, noise and outages."""
    rng, hours = np.random.default_rng(0), 24 * days
    drifts = rng.normal(size=(sensors, 4)) @ rng.normal(size=(4, hours)).cumsum(1) / hours**0.5
    rhythm = rng.uniform(1, 3, (sensors, 1)) * np.sin(np.arange(hours) * np.pi / 12)
    values = 50 + rhythm + drifts + rng.normal(0, 0.3, (sensors, hours))
    outages = (rng.random((sensors, hours // 6)) < 0.1).repeat(6, 1)
    values[outages | (rng.random(values.shape) < 0.1)] = np.nan
    np.save(path, values.astype(np.float32))
    return path


def compare_sizes_in_time(program: Program) -> None:
    print("\nThe default on sensors x days, then on ten times the sensors, or the days")
    for sensors, days in ((200, 400), (2000, 400), (200, 4000)):
        file = write_sensors(program.scratch / "sensors.npy", sensors, days)
        runs = [train(program, file) for _ in range(REPEATS)]
        seconds, peak = (statistics.median(run[key] for run in runs) for key in ("wall", "peak"))
        print(f"  {sensors:5} x {days:4} {seconds:6.2f} s {peak / 1e6:6.0f} MB")


def main() -> None:
    if len(sys.argv) != 4:
        sys.exit(__doc__)
    folder = Path(sys.argv[3])
    with tempfile.TemporaryDirectory() as scratch:
        program = Program(sys.argv[1], Path(scratch))
        whole = folder / "rtdata.txt"
        data, valid, test = (folder / f"wsdream.{part}.tns" for part in ("train", "valid", "test"))
        compare_with_pyarrow(program, whole, data, valid, "--test", test)
        compare_answers(program, whole, test)
        compare_with_pyarrow(program, whole, whole)
        compare_with_pyarrow(program, whole, whole, "--solver", "nag")
        compare_solvers(program, folder)
        compare_with_release(program, Program(sys.argv[2], Path(scratch)))
        compare_sizes(program)
        compare_sizes_in_time(program)


if __name__ == "__main__":
    main()
