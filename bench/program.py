"""Runs the program as a user would, and measures the whole process."""

import json
import subprocess
import sys
import time
from collections.abc import Sequence
from pathlib import Path
from typing import Any

Report = dict[str, Any]


def warm_memory() -> None:
    """A virtual machine gives idle memory back to its host, and is then slow to get it again.

    That would count against whichever run happens to come after a pause.
    """
    subprocess.run([sys.executable, "-c", "import numpy; numpy.ones(250_000_000)"], check=True)


class Program:
    def __init__(self, path: str, scratch: Path, launcher: Sequence[str] = ()) -> None:
        self.path, self.scratch, self.launcher = path, scratch, launcher

    def run(self, *arguments: str | Path) -> Report:
        """Measures a command that saves a model."""
        return self.measure(*arguments, "-o", self.scratch / "model.npz")

    def measure(self, *arguments: str | Path) -> Report:
        """A command's JSON report, with `wall` seconds and the largest `peak` bytes added."""
        # A child of this process would inherit its peak, so GNU time stands in between.
        peak = self.scratch / "peak"
        peak.unlink(missing_ok=True)
        command = [*self.launcher, "time", "-f", "%M", "-a", "-o", peak, self.path, *arguments]
        start = time.perf_counter()
        report: Report = json.loads(subprocess.check_output([*command, "--json"]))
        kilobytes = max(map(int, peak.read_text().split()))
        return report | {"wall": time.perf_counter() - start, "peak": 1024 * kilobytes}
