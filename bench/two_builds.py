"""Plain models in two builds of tenfill: whether they are the same, and the time of a whole run.

usage: two_builds.py OLD_TENFILL NEW_TENFILL DATA_DIR
"""

import statistics
import sys
import tempfile
from pathlib import Path

from program import Program

REPEATS = 9
DATA = ("hangzhou_metro", "movietweetings", "wsdream10", "wsdream")
MODELS = ("--solver nag", "--model cp --solver als", "--preset m5")


def compare(programs: list[Program], data: Path, options: str) -> None:
    # The builds take turns, so that whatever disturbs the machine meets both.
    rounds = [
        [program.run("train", data, *options.split()) for program in programs]
        for _ in range(REPEATS)
    ]
    old, new = rounds[0]
    same = all(old[part] == new[part] for part in ("valid", "test"))
    seconds = statistics.median(runs[1]["wall"] for runs in rounds)
    ratio = statistics.median(runs[1]["wall"] / runs[0]["wall"] for runs in rounds)
    print(f"{data.name:28}{options:26}{'same' if same else 'OTHER':>8}{seconds:10.3f}{ratio:10.3f}")


def main() -> None:
    if len(sys.argv) != 4:
        sys.exit(__doc__)
    print(f"{'':54}{'scores':>8}{'new, s':>10}{'new/old':>10}")
    with tempfile.TemporaryDirectory() as scratch:
        programs = [Program(path, Path(scratch)) for path in sys.argv[1:3]]
        for name in DATA:
            for options in MODELS:
                compare(programs, Path(sys.argv[3], f"{name}.train.tns"), options)


if __name__ == "__main__":
    main()
