"""Runs the program under test in a folder of its own."""

import json
import os
import re
import runpy
import subprocess
import tempfile
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
SHARED = Path(os.environ.get("TENFILL_SHARED_DIR", ""))


def examples(page, language):
    """The code blocks of a page of the docs."""
    text = (ROOT / "docs" / page).read_text()
    return re.findall(rf"^```{language}\n(.*?)^```", text, re.DOTALL | re.MULTILINE)


def gaps_of(name):
    """A real array with gaps, and one that has only the values to find."""
    return runpy.run_path(str(SHARED / "data" / "gaps.py"))["load"](name)


class FolderTest(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def run_program(self, arguments):
        command = [os.environ["TENFILL_PROGRAM"], *arguments.split()]
        return subprocess.check_output(command, cwd=self.folder, text=True)

    def train(self, arguments):
        return json.loads(self.run_program(f"train {arguments} -o model.npz --json"))


@unittest.skipUnless(os.environ.get("TENFILL_SHARED_DIR"), "TENFILL_SHARED_DIR is not set")
class ProgramTest(FolderTest):
    """For tests that need the oracles or the real data."""
